rule collect:
    """Take in another system's audio."""
    output:
        speech=WORK / "collect/{job}.h5",
    log:
        WORK / "logs/collect/{job}.log",
    benchmark:
        WORK / "benchmarks/collect/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=2),
    params:
        recordings=jobs.recordings,
    run:
        jobs.run("scripts/collect.py", wildcards, input, output, params, threads, log)


rule resynthesise:
    """Pass the target's own speech through the renderer, as a baseline."""
    output:
        speech=WORK / "resynthesise/{job}.h5",
    log:
        WORK / "logs/resynthesise/{job}.log",
    benchmark:
        WORK / "benchmarks/resynthesise/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=5),
    params:
        recordings=jobs.recordings,
        analysis=jobs.param("analysis"),
        keeps_waveform=jobs.param("keeps_waveform"),
    run:
        jobs.run("scripts/resynthesise.py", wildcards, input, output, params, threads, log)


rule score:
    """Measure distortion, variance, F0 and voicing error."""
    input:
        speech=jobs.files("speech"),
        source=jobs.files("source"),
        reference=jobs.files("reference"),
        audio_reference=jobs.files("audio_reference"),
    output:
        scores=WORK / "score/{job}.h5",
    log:
        WORK / "logs/score/{job}.log",
    benchmark:
        WORK / "benchmarks/score/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(2000, per_hour=1000),
        runtime=jobs.scaled(10, per_hour=10),
    params:
        recordings=jobs.recordings,
    run:
        jobs.run("scripts/score.py", wildcards, input, output, params, threads, log)


rule judge:
    """Predict word errors, similarity or naturalness by a pretrained model."""
    input:
        speech=jobs.files("speech"),
    output:
        scores=WORK / "judge/{job}.h5",
    log:
        WORK / "logs/judge/{job}.log",
    benchmark:
        WORK / "benchmarks/judge/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(4000, per_hour=1000),
        runtime=jobs.scaled(15, per_hour=60),
    params:
        judge=jobs.param("judge"),
        recordings=jobs.recordings,
        transcripts=jobs.param("transcripts"),
    run:
        jobs.run("scripts/judge.py", wildcards, input, output, params, threads, log)


rule publish:
    """Put the outputs in the run's folder. `update` keeps Snakemake from deleting them first."""
    input:
        results=jobs.files("results"),
        stale=jobs.if_stale,
    output:
        receipt=f"{{run}}/.hmmvc/{jobs.goal_name}.h5",
        model=update("{run}/model.h5"),
        metrics=update("{run}/metrics.csv"),
        report=update("{run}/report.html"),
    log:
        f"{{run}}/.hmmvc/logs/{jobs.goal_name}.log",
    benchmark:
        f"{{run}}/.hmmvc/benchmarks/{jobs.goal_name}.tsv"
    wildcard_constraints:
        run=jobs.folder_pattern,
    localrule: True
    params:
        paths=jobs.param("paths"),
        record=jobs.param("record"),
        ledger=jobs.param("ledger"),
        overwrite=jobs.overwrite,
    run:
        jobs.run("scripts/publish.py", wildcards, input, output, params, threads, log)
