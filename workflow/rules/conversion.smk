rule align:
    """Match the frames of each pair by DTW, again after a first conversion."""
    input:
        source=jobs.files("source"),
        target=jobs.files("target"),
    output:
        alignment=WORK / "align/{job}.h5",
    log:
        WORK / "logs/align/{job}.log",
    benchmark:
        WORK / "benchmarks/align/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=5),
    params:
        stems=jobs.param("stems"),
        warping=jobs.param("warping"),
    run:
        jobs.run("scripts/align.py", wildcards, input, output, params, threads, log)


rule pair:
    """Pair by likeness the frames that have no true pair, and sum up the training set."""
    input:
        source=jobs.files("source"),
        target=jobs.files("target"),
        pairs=jobs.files("pairs"),
    output:
        alignment=WORK / "pair/{job}.h5",
    log:
        WORK / "logs/pair/{job}.log",
    benchmark:
        WORK / "benchmarks/pair/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=600),
        runtime=jobs.scaled(5, per_hour=5),
    params:
        sources=jobs.param("sources"),
        targets=jobs.param("targets"),
    run:
        jobs.run("scripts/pair.py", wildcards, input, output, params, threads, log)


rule hmm:
    """Fit an ergodic HMM to the source speaker by Baum-Welch."""
    input:
        source=jobs.files("source"),
        target=jobs.files("target"),
        alignment=jobs.files("alignment"),
    output:
        hmm=WORK / "hmm/{job}.h5",
    log:
        WORK / "logs/hmm/{job}.log",
    benchmark:
        WORK / "benchmarks/hmm/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=10),
    params:
        training=jobs.param("training"),
    run:
        jobs.run("scripts/hmm.py", wildcards, input, output, params, threads, log)


rule fit:
    """Fit one method's mapping, and save it with the rest of the voice as a model."""
    input:
        source=jobs.files("source"),
        target=jobs.files("target"),
        alignment=jobs.files("alignment"),
        hmm=jobs.files("hmm"),
    output:
        model=WORK / "fit/{job}.h5",
    log:
        WORK / "logs/fit/{job}.log",
    benchmark:
        WORK / "benchmarks/fit/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=600),
        runtime=jobs.scaled(10, per_hour=20),
    params:
        method=jobs.param("method"),
        training=jobs.param("training"),
        features=jobs.param("features"),
        lineage=jobs.lineage,
    run:
        jobs.run("scripts/fit.py", wildcards, input, output, params, threads, log)


rule match:
    """Encode the target's frames, and save them as a model that converts any speaker."""
    input:
        target=jobs.files("target"),
    output:
        model=WORK / "match/{job}.h5",
    log:
        WORK / "logs/match/{job}.log",
    benchmark:
        WORK / "benchmarks/match/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(3000, per_hour=200),
        runtime=jobs.scaled(15, per_hour=2),
    params:
        recordings=jobs.recordings,
        encoder=jobs.param("encoder"),
        lineage=jobs.lineage,
    run:
        jobs.run("scripts/match.py", wildcards, input, output, params, threads, log)


rule convert:
    """Convert the test set."""
    input:
        model=jobs.files("model"),
        source=jobs.files("source"),
    output:
        speech=WORK / "convert/{job}.h5",
    log:
        WORK / "logs/convert/{job}.log",
    benchmark:
        WORK / "benchmarks/convert/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1500),
        runtime=jobs.scaled(5, per_hour=15),
    params:
        recordings=jobs.recordings,
        method=jobs.param("method"),
        rendering=jobs.param("rendering"),
    run:
        jobs.run("scripts/convert.py", wildcards, input, output, params, threads, log)


rule export:
    """Write converted features, warping paths and state sequences."""
    input:
        model=jobs.files("model"),
        source=jobs.files("source"),
        alignment=jobs.files("alignment"),
    output:
        files=WORK / "export/{job}.h5",
    log:
        WORK / "logs/export/{job}.log",
    benchmark:
        WORK / "benchmarks/export/{job}.tsv"
    threads: 1
    resources:
        mem_mb=jobs.scaled(1000, per_hour=400),
        runtime=jobs.scaled(5, per_hour=2),
    params:
        recordings=jobs.recordings,
        method=jobs.param("method"),
        features=jobs.param("features"),
    run:
        jobs.run("scripts/export.py", wildcards, input, output, params, threads, log)


rule report:
    """Write the conversion experiment's tables and page."""
    input:
        scores=jobs.files("scores"),
        judgements=jobs.files("judgements"),
        speech=jobs.files("speech"),
        models=jobs.files("models"),
        alignments=jobs.files("alignments"),
        sources=jobs.files("sources"),
        references=jobs.files("references"),
    output:
        files=WORK / "report/{job}.h5",
    log:
        WORK / "logs/report/{job}.log",
    benchmark:
        WORK / "benchmarks/report/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=50),
        runtime=jobs.scaled(10, per_hour=1),
    params:
        recordings=jobs.recordings,
        systems=jobs.param("systems"),
        page=jobs.param("page"),
    run:
        jobs.run("scripts/report.py", wildcards, input, output, params, threads, log)
