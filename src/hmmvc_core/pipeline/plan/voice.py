"""The jobs of a voice. Systems that differ in their trees share all that comes before them."""

from typing import Any

from hmmvc_core.errors import InputError
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.job import Job
from hmmvc_core.pipeline.plan.inputs import Inputs, distinct, only
from hmmvc_core.pipeline.plan.labelled_corpus import survey_speaker
from hmmvc_core.pipeline.plan.planner import EXAMPLES, MAX_SYSTEMS, Planner
from hmmvc_core.speech.features import MIN_RATE, VOICE_APERIODICITY_STEP, Analysis

_MODEL_SETTINGS = "depth", "regression", "shrink", "alignment", "iterations"


def plan_voice(planner: Planner, inputs: Inputs) -> None:
    section = planner.config["voice"]
    systems = _systems(section)
    corpus = inputs.attempt(lambda: survey_speaker(inputs, section))
    if inputs.problems or not corpus:
        return
    name, split = corpus.name, corpus.split
    training, tested = only(corpus.recordings, split.train), only(corpus.recordings, split.test)
    language = None if section["labels"] else section["language"]

    def labels(title: str, stems: list[str], **settings: Any) -> list[Job]:
        files = only(corpus.label_files, stems) | corpus.shared_files
        settings["partners"] = list(only(corpus.partners, stems).items())
        if language:
            settings["seconds"] = {stem: corpus.recordings[stem].seconds for stem in stems}
        details = {"files": files, "language": language, **settings}
        return [planner.add("labels", f"Label {name}'s {title}", **details)] if stems else []

    analysis, pitch_range = planner.analysis(training), planner.pitch_range(name, training)
    how: Config = {"pitch_range": pitch_range, "analysis": analysis}
    data = {"labels": labels("training set", split.train, questions=True)}
    test_data = {"labels": labels("test set", split.test, questions=False)}
    data["features"] = planner.features(
        f"{name} for a voice", training, aperiodicity_step=VOICE_APERIODICITY_STEP, **how
    )
    test_data["features"] = planner.features(f"{name}'s test set for a voice", tested, **how)
    rates = {analysis.output_rate, *(file.rate for file in tested.values())}
    references = {
        "reference": test_data["features"],
        "audio_reference": planner.features(
            f"{name}'s test set", tested, analysis=Analysis.for_scoring(MIN_RATE, rates)
        ),
    }
    settings = only(section, _MODEL_SETTINGS)
    monophones = planner.add("monophones", f"Train {name}'s monophones", needs=data, **settings)

    root = "voice/" if planner.config["conversion"] else ""
    jobs: dict[str, list[Job]] = {"cluster": [], "speech": [], "score": []}
    for system, trees in systems.items():
        needs = data | {"monophones": [monophones]}
        voice = planner.add(
            "cluster", f"Cluster {system}", needs=needs, trees=trees, language=language
        )
        outputs, speech = {"model.h5": voice}, []
        if tested:
            needs = test_data | {"voice": [voice]}
            speech = [planner.add("synthesise", f"Speak with {system}", files=tested, needs=needs)]
            outputs["synthesized/"] = speech[0]
        if planner.config["export"]:
            needs = {role: data[role] + test_data[role] for role in data} | {"voice": [voice]}
            outputs["exported/"] = planner.add("export_labels", f"Export {system}", needs=needs)
        planner.publish_system(root, system, not jobs["cluster"], outputs)
        jobs["cluster"].append(voice)
        jobs["speech"] += speech
        jobs["score"].append(
            planner.score(system, references | {"speech": speech}, corpus.transcripts)
        )

    shown = split.test[:EXAMPLES]
    report = planner.add(
        "voice_report",
        "Write the voice's report",
        files={f"target/{stem}": tested[stem] for stem in shown},
        needs=jobs | {"labels": data["labels"], "monophones": [monophones]},
        systems=[{"name": system, "settings": trees} for system, trees in systems.items()],
        heading=f"{name}'s voice",
        heard=list(systems) if tested else [],
        examples={stem: corpus.transcripts.get(stem) for stem in shown},
        remarks=corpus.remarks,
        config=planner.stated_config(),
    )
    planner.publish(root, report)


def _systems(section: Config) -> dict[str, Config]:
    """By name, the fields of each system's `TreeSettings`."""
    penalties = [("mdl", {"mdl_factor": float(value)}) for value in dict.fromkeys(section["mdl"])]
    penalties += [
        ("threshold", {"threshold": float(v)}) for v in dict.fromkeys(section["threshold"])
    ]
    kinds = list(dict.fromkeys(section["trees"]))
    names, systems = [], []
    for kind in kinds:
        # Beside a sweep of autoregressive trees, a baseline keeps its own size.
        swept = kind == "autoregressive" or "autoregressive" not in kinds
        for word, penalty in penalties if swept and penalties else [("", {})]:
            names.append("_".join([kind, *(f"{word}-{value:g}" for value in penalty.values())]))
            systems.append({"trees": kind, "mdl_factor": None, "threshold": None} | penalty)
    if len(systems) > MAX_SYSTEMS:
        raise InputError(f"voice: the sweep has over {MAX_SYSTEMS} systems. Split it.")
    return dict(zip(distinct(names), systems, strict=True))
