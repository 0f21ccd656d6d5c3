rule features:
    """Analyse a shard of recordings, reusing what was analysed before."""
    output:
        shard=WORK / "features/{job}.h5",
    log:
        WORK / "logs/features/{job}.log",
    benchmark:
        WORK / "benchmarks/features/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=30),
    params:
        recordings=jobs.recordings,
        recipe=jobs.param("recipe"),
        code=jobs.code,
    run:
        jobs.run("scripts/features.py", wildcards, input, output, params, threads, log)
