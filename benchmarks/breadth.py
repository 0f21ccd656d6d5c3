"""Every feature, through each interface, on small and large inputs and on other speakers."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from corpora import SCRATCH, Data, analysed, fresh
from measuring import HMMVC, ROOT, SNAKEMAKE, measure, publish

from hmmvc_core.mapping.methods import METHODS

Command = list[object]
Commands = Iterator[tuple[str, Command]]


def run(*arguments: object, name: str = "breadth") -> Command:
    return [HMMVC, *arguments, "-o", fresh(name)]


def snakemake(**sections: object) -> Command:
    config = SCRATCH / "config.json"
    config.write_text(json.dumps({**sections, "output": fresh("breadth")}, default=str))
    return [SNAKEMAKE, "--cores", "all", "-s", ROOT / "Snakefile", "--configfile", config]


def in_python(*arguments: object) -> Command:
    return [sys.executable, Path(__file__).with_name("in_python.py"), *arguments]


def methods(data: Data) -> Commands:
    for method in METHODS:
        yield f"`{method}`", run(*data.standard, "--method", method, name=method)
    yield "All nine in one run", run(*data.standard, "--method", *METHODS)


def converters(data: Data) -> Commands:
    source, target = data.speakers
    standard = snakemake(conversion={"source": source, "target": target, "train": 150, "test": 50})
    yield "Standard case, through `snakemake`", standard
    yield "The same again, with nothing to do", standard
    yield "10 pairs", run("train", source, target, "--train", 9, "--test", 1)
    large, wide = data.copies(2000), data.copies(200, 48_000)
    yield "Ten times the standard case", run("train", *large, "--test", 500, name="large")
    yield "Standard size at 48 kHz", run("train", *wide, "--test", 50, name="wide")
    others = data / "vcc2016/SF1", data / "vcc2016/SM1"
    yield "VCC 2016, 81 + 54 pairs", run("train", *others, "--test", 54)
    folders = [fresh(f"cepstra-{speaker.name}") for speaker in data.speakers]
    for speaker, folder in zip(data.speakers, folders, strict=True):
        folder.mkdir()
        for index, features in enumerate(analysed(speaker, 150)):
            np.save(folder / f"{index:03}.npy", features.cepstra)
    yield "`hmmvc.fit` in Python, 150 pairs of features", in_python("fit", *folders)


def voices(data: Data) -> Commands:
    labelled = {"labels": data / "arctic/slt_labels", "questions": data / "arctic/questions.hed"}
    yield "A voice from 10 transcripts", run(*data.from_transcripts, "--train", 9, "--test", 1)
    sizes = ["--train", 50, "--test", 4]
    yield "A voice from 50 + 4 labels", run(*data.from_labels, *sizes, name="voice")
    section = {"audio": data.speakers[0], **labelled, "train": 50, "test": 4}
    yield "The same through `snakemake`", snakemake(voice=section)
    yield "The same at 48 kHz", snakemake(voice=section, analysis={"rate": 48_000})


def uses(data: Data) -> Commands:
    best, large, wide = SCRATCH / "best", SCRATCH / "large", SCRATCH / "wide"
    speaker, target = data.copies(200)[0], data.speakers[1]
    yield "`convert`, 200 sentences", run("convert", best / "model.h5", speaker)
    yield "The same in Python", in_python("convert", best / "model.h5", speaker)
    yield "The same at 48 kHz", run("convert", wide / "model.h5", data.copies(200, 48_000)[0])
    speaking = SCRATCH / "voice/model.h5", data / "arctic/slt_labels"
    yield "`say`, 593 labels", run("say", *speaking)
    yield "The same in Python", in_python("say", *speaking)
    yield "`score`, 50 sentences", [HMMVC, "score", best / "converted", target]
    yield "The same in Python", in_python("score", best / "converted", target)
    yield "`score`, 500 sentences", [HMMVC, "score", large / "converted", data.copies(2000)[1]]
    listen = "listen", "build", best, SCRATCH / "lse", "--target", target
    yield "`listen build`, two systems", run(*listen)
    for title, folder, command in [
        ("The report alone", best, data.standard),
        ("The same at ten times the size", large, ["train", *data.copies(2000), "--test", 500]),
    ]:
        for report in [*folder.glob(".hmmvc/report/*"), *folder.glob(".hmmvc/publish/*")]:
            report.unlink()
        yield title, [HMMVC, *command, "-o", folder]


def main(data: Data) -> None:
    for name, parts in {"methods": [methods], "breadth": [converters, voices, uses]}.items():
        rows = [[title, *measure(*how).cells()] for part in parts for title, how in part(data)]
        publish("performance.md", name, [["Work", "CPU s", "Wall s", "Peak MB"], *rows])
