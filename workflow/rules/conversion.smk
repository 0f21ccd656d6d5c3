rule align:
    """Match the frames of each pair by DTW, again after a first conversion."""
    input:
        jobs.inputs,
    output:
        jobs.output("align"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=5),
    run:
        jobs.run(wildcards, threads)


rule hmm:
    """Fit an ergodic HMM to the source speaker by Baum-Welch."""
    input:
        jobs.inputs,
    output:
        jobs.output("hmm"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=10),
    run:
        jobs.run(wildcards, threads)


rule fit:
    """Fit one method's mapping, and save it with the rest of the voice as a model."""
    input:
        jobs.inputs,
    output:
        jobs.output("fit"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=600),
        runtime=jobs.scaled(10, per_hour=20),
    run:
        jobs.run(wildcards, threads)


rule convert:
    """Convert the test set."""
    input:
        jobs.inputs,
    output:
        jobs.output("convert"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1500),
        runtime=jobs.scaled(5, per_hour=15),
    run:
        jobs.run(wildcards, threads)


rule export:
    """Write converted features, warping paths and state sequences."""
    input:
        jobs.inputs,
    output:
        jobs.output("export"),
    threads: 1
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=2),
    run:
        jobs.run(wildcards, threads)


rule report:
    """Write the conversion experiment's tables and page."""
    input:
        jobs.inputs,
    output:
        jobs.output("report"),
    threads: 1
    resources:
        mem_mb=jobs.scaled(1500, per_hour=50),
        runtime=jobs.scaled(10, per_hour=1),
    run:
        jobs.run(wildcards, threads)
