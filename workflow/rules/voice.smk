rule labels:
    """Read the labels or derive them from text, and answer the questions."""
    input:
        jobs.inputs,
    output:
        jobs.output("labels"),
    priority: 100  # It is quick, and may find faults in the input.
    threads: 1
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=5),
    run:
        jobs.run(wildcards, threads)


rule monophones:
    """Train a model of each phone by EM, which aligns the corpus."""
    input:
        jobs.inputs,
    output:
        jobs.output("monophones"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=2000),
        runtime=jobs.scaled(10, per_hour=20),
    run:
        jobs.run(wildcards, threads)


rule cluster:
    """Untie, grow the decision trees and re-estimate, twice over; save the voice."""
    input:
        jobs.inputs,
    output:
        jobs.output("cluster"),
    priority: jobs.priority
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=4000),
        runtime=jobs.scaled(10, per_hour=40),
    run:
        jobs.run(wildcards, threads)


rule synthesise:
    """Speak the test set, and take its log probability."""
    input:
        jobs.inputs,
    output:
        jobs.output("synthesise"),
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1500),
        runtime=jobs.scaled(5, per_hour=15),
    run:
        jobs.run(wildcards, threads)


rule export_labels:
    """Write the state-level labels of the corpus."""
    input:
        jobs.inputs,
    output:
        jobs.output("export_labels"),
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=5),
    run:
        jobs.run(wildcards, threads)


rule voice_report:
    """Write the voice's tables and page."""
    input:
        jobs.inputs,
    output:
        jobs.output("voice_report"),
    threads: 1
    resources:
        mem_mb=jobs.scaled(1500, per_hour=50),
        runtime=jobs.scaled(10, per_hour=1),
    run:
        jobs.run(wildcards, threads)
