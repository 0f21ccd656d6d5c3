rule labels:
    """Read the labels or derive them from text, and the questions about them."""
    output:
        labels=WORK / "labels/{job}.h5",
    log:
        WORK / "logs/labels/{job}.log",
    benchmark:
        WORK / "benchmarks/labels/{job}.tsv"
    priority: 1  # It is quick, and may find faults in the input.
    threads: 1
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=5),
    params:
        files=jobs.recordings,
        utterances=jobs.param("utterances"),
        text=jobs.param("text"),
        with_questions=jobs.param("with_questions"),
    run:
        jobs.run("scripts/labels.py", wildcards, input, output, params, threads, log)


rule monophones:
    """Train a model of each phone by EM, which aligns the corpus."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
    output:
        segmentation=WORK / "monophones/{job}.h5",
    log:
        WORK / "logs/monophones/{job}.log",
    benchmark:
        WORK / "benchmarks/monophones/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=2000),
        runtime=jobs.scaled(10, per_hour=20),
    params:
        model=jobs.param("model"),
    run:
        jobs.run("scripts/monophones.py", wildcards, input, output, params, threads, log)


rule cluster:
    """Untie, grow the decision trees and re-estimate, twice over."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
        segmentation=jobs.files("segmentation"),
    output:
        hmm=WORK / "cluster/{job}.h5",
    log:
        WORK / "logs/cluster/{job}.log",
    benchmark:
        WORK / "benchmarks/cluster/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=4000),
        runtime=jobs.scaled(10, per_hour=40),
    params:
        trees=jobs.param("trees"),
    run:
        jobs.run("scripts/cluster.py", wildcards, input, output, params, threads, log)


rule refine:
    """Train the networks that refine the HMM's durations and frames; save the voice."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
        hmm=jobs.files("hmm"),
    output:
        model=WORK / "refine/{job}.h5",
    log:
        WORK / "logs/refine/{job}.log",
    benchmark:
        WORK / "benchmarks/refine/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=3000),
        runtime=jobs.scaled(10, per_hour=20),
    params:
        generation=jobs.param("generation"),
        text=jobs.param("text"),
        lineage=jobs.lineage,
    run:
        jobs.run("scripts/refine.py", wildcards, input, output, params, threads, log)


rule align_speaker:
    """Align a new speaker under the HMM of the voice that is to be adapted."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
    output:
        segmentation=WORK / "align_speaker/{job}.h5",
    log:
        WORK / "logs/align_speaker/{job}.log",
    benchmark:
        WORK / "benchmarks/align_speaker/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=2000),
        runtime=jobs.scaled(5, per_hour=15),
    params:
        files=jobs.recordings,
    run:
        jobs.run("scripts/align_speaker.py", wildcards, input, output, params, threads, log)


rule adapt:
    """Train a voice's networks further on the new speaker; save the voice."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
        segmentation=jobs.files("segmentation"),
    output:
        model=WORK / "adapt/{job}.h5",
    log:
        WORK / "logs/adapt/{job}.log",
    benchmark:
        WORK / "benchmarks/adapt/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=3000),
        runtime=jobs.scaled(10, per_hour=20),
    params:
        files=jobs.recordings,
        text=jobs.param("text"),
        lineage=jobs.lineage,
    run:
        jobs.run("scripts/adapt.py", wildcards, input, output, params, threads, log)


rule screen:
    """Find the held-out recordings that do not say their labels, and any other speaker."""
    input:
        labels=jobs.files("labels"),
        features=jobs.files("features"),
        segmentation=jobs.files("segmentation"),
        training=jobs.files("training"),
    output:
        mismatched=WORK / "screen/{job}.h5",
    log:
        WORK / "logs/screen/{job}.log",
    benchmark:
        WORK / "benchmarks/screen/{job}.tsv"
    priority: 1  # It is quick, and may find faults in the input.
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=2),
    params:
        speaker=jobs.param("speaker"),
    run:
        jobs.run("scripts/screen.py", wildcards, input, output, params, threads, log)


rule synthesise:
    """Speak the test set, and take its log probability."""
    input:
        model=jobs.files("model"),
        mismatched=jobs.files("mismatched"),
        labels=jobs.files("labels"),
        features=jobs.files("features"),
    output:
        speech=WORK / "synthesise/{job}.h5",
    log:
        WORK / "logs/synthesise/{job}.log",
    benchmark:
        WORK / "benchmarks/synthesise/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1500),
        runtime=jobs.scaled(5, per_hour=15),
    run:
        jobs.run("scripts/synthesise.py", wildcards, input, output, params, threads, log)


rule export_labels:
    """Write the state-level labels and the TextGrids of the corpus."""
    input:
        model=jobs.files("model"),
        mismatched=jobs.files("mismatched"),
        labels=jobs.files("labels"),
        features=jobs.files("features"),
    output:
        files=WORK / "export_labels/{job}.h5",
    log:
        WORK / "logs/export_labels/{job}.log",
    benchmark:
        WORK / "benchmarks/export_labels/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1000, per_hour=1000),
        runtime=jobs.scaled(5, per_hour=5),
    params:
        places=jobs.param("places"),
    run:
        jobs.run("scripts/export_labels.py", wildcards, input, output, params, threads, log)


rule voice_report:
    """Write the voice's tables and page."""
    input:
        scores=jobs.files("scores"),
        judgements=jobs.files("judgements"),
        speech=jobs.files("speech"),
        models=jobs.files("models"),
        labels=jobs.files("labels"),
        segmentation=jobs.files("segmentation"),
        mismatched=jobs.files("mismatched"),
    output:
        files=WORK / "voice_report/{job}.h5",
    log:
        WORK / "logs/voice_report/{job}.log",
    benchmark:
        WORK / "benchmarks/voice_report/{job}.tsv"
    threads: jobs.threads
    resources:
        mem_mb=jobs.scaled(1500, per_hour=50),
        runtime=jobs.scaled(10, per_hour=1),
    params:
        recordings=jobs.recordings,
        systems=jobs.param("systems"),
        page=jobs.param("page"),
    run:
        jobs.run("scripts/voice_report.py", wildcards, input, output, params, threads, log)
