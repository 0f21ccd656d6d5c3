rule pitch_range:
    """Find a speaker's F0 range from the first training recordings."""
    input:
        jobs.inputs,
    output:
        jobs.output("pitch_range"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=2),
    run:
        jobs.run(wildcards, threads)


rule features:
    """Analyse a shard of recordings with WORLD, reusing what was analysed before."""
    input:
        jobs.inputs,
    output:
        jobs.output("features"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=30),
    run:
        jobs.run(wildcards, threads)
