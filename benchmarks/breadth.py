"""Each feature through each interface, on 10 sentences and on 100 that nothing was tuned on."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import soundfile
from corpora import RATE, SCRATCH, Data, fresh
from measuring import HMMVC, ROOT, SNAKEMAKE, measure, publish

from hmmvc_core.speech.audio import read_audio, resample
from hmmvc_core.speech.wav import write_audio

SIZES = 10, 100
CD_RATE = 44_100
INTERFACES = "Command", "Snakemake", "Python"
_FIRST = 160  # The sentences between the standard case's training set and the development set.

Command = list[object]
Ways = Iterator[tuple[str, str, Command]]  # A feature, an interface, and the command.


@dataclass(frozen=True)
class Inputs:
    """bdl as the source and slt as the target, in the forms that the features take."""

    folder: Path

    @classmethod
    def made(cls, data: Data, size: int) -> Self:
        folder, prompts = fresh("inputs"), data.prompts
        slt, bdl = (sorted(speaker.iterdir())[_FIRST:] for speaker in data.speakers)
        sets = {"source": bdl[:size], "target": slt[:size], "other": slt[size : 2 * size]}
        for name, paths in sets.items():
            (folder / name).mkdir(parents=True)
            for path in paths:
                shutil.copy(path, folder / name)
        waves = {name: {p.stem: read_audio(p).wave / 2 for p in sets[name]} for name in sets}
        at_cd_rate = {
            name: {stem: resample(wave, RATE, CD_RATE) for stem, wave in waves[name].items()}
            for name in sets
        }
        for name in "source", "other":
            write_audio(folder / f"{name}.m4a", at_cd_rate[name].values(), CD_RATE)
        for name in "source", "target":
            (folder / f"stereo-{name}").mkdir()
            for stem, wave in at_cd_rate[name].items():
                stereo = np.column_stack([wave, 0.9 * wave])
                soundfile.write(folder / f"stereo-{name}/{stem}.wav", stereo, CD_RATE)
        for stem, wave in at_cd_rate["source"].items():
            write_audio(folder / f"m4a/{stem}.m4a", [wave], CD_RATE)
        source = waves["source"]
        write_audio(folder / "book/1.flac", source.values(), RATE)
        (folder / "book/1.txt").write_text(" ".join(prompts[stem] for stem in source))
        (folder / "texts.tsv").write_text("".join(f"{stem}\t{prompts[stem]}\n" for stem in source))
        bills = (f"Dr. Ng paid ${3 * n}.50 on May {n % 28 + 1}, {1900 + n}." for n in range(size))
        (folder / "bills.txt").write_text("\n".join(bills))
        return cls(folder)

    def __truediv__(self, name: str) -> Path:
        return self.folder / name


def command(*arguments: object) -> Command:
    return [HMMVC, *arguments, "-o", fresh("breadth")]


def snakemake(output: Path, **sections: object) -> Command:
    config = SCRATCH / "config.json"
    config.write_text(json.dumps({**sections, "output": output}, default=str))
    return [SNAKEMAKE, "--cores", "all", "-s", ROOT / "Snakefile", "--configfile", config]


def python(*arguments: object) -> Command:
    return [sys.executable, Path(__file__).with_name("in_python.py"), *arguments]


def converters(inputs: Inputs) -> Ways:
    for title, action, source, target in [
        ("Training on pairs", "paired", "source", "target"),
        ("The same from 44.1 kHz stereo WAV", "paired", "stereo-source", "stereo-target"),
        ("Training on different sentences", "unpaired", "source", "other"),
        ("The same from two long m4a files", "unpaired", "source.m4a", "other.m4a"),
        ("Training `match`", "match", None, "target"),
    ]:
        speakers = {"source": source, "target": target}
        folders = {role: inputs / name for role, name in speakers.items() if name}
        yield title, "Command", command("train", *folders.values(), "--test", 0)
        yield title, "Snakemake", snakemake(fresh("breadth"), conversion=folders | {"test": 0})
        yield title, "Python", python(action, *folders.values())
    title, model = "Converting m4a files", SCRATCH / "converter"
    yield title, "Command", command("convert", model, inputs / "m4a")
    yield title, "Python", python("convert", model, inputs / "m4a")


def voices(inputs: Inputs) -> Ways:
    base, audio, texts = SCRATCH / "voice", inputs / "source", inputs / "texts.tsv"
    title, options = "Adapting a voice", ["--transcripts", texts, "--adapt", base, "--test", 0]
    section = {"audio": audio, "transcripts": texts, "adapt": base, "test": 0}
    yield title, "Command", command("voice", audio, *options)
    yield title, "Snakemake", snakemake(fresh("breadth"), voice=section)
    yield title, "Python", python("adapt", base, audio, texts)
    title, book = "A voice from one long recording", inputs / "book"
    section = {"audio": book, "transcripts": book, "test": 0}
    yield title, "Command", command("voice", book, "--transcripts", book, "--test", 0)
    yield title, "Snakemake", snakemake(fresh("breadth"), voice=section)
    title = "Saying prices and dates"
    yield title, "Command", command("say", base, inputs / "bills.txt")
    yield title, "Python", python("say", base, inputs / "bills.txt")


def evaluation(inputs: Inputs, data: Data, size: int) -> Ways:
    """The judges hear a fifth as many sentences, since they are slow."""
    run, speakers = fresh("judged"), {"source": data.speakers[1], "target": data.speakers[0]}
    section = speakers | {"train": 10, "test": size // 5}
    section["transcripts"] = texts = data / "arctic/txt.done.data"
    measure(*snakemake(run, conversion=section))
    for interface in INTERFACES[:2]:
        for finished in [*run.glob(".hmmvc/report/*"), *run.glob(".hmmvc/publish/*")]:
            finished.unlink()
        again = snakemake(run, conversion=section)
        yield (
            "The report",
            interface,
            [HMMVC, "run", again[-1]] if interface == "Command" else again,
        )
    judging = ["score", run / "converted", data.speakers[0], "--judges", "--transcripts", texts]
    yield "The three judges", "Command", [HMMVC, *judging]
    yield "The three judges", "Snakemake", snakemake(run, conversion=section, judges=True)


def main(data: Data) -> None:
    source, target = data.speakers[::-1]
    measure(HMMVC, "train", source, target, "--train", 50, "--test", 0, "-o", fresh("converter"))
    measure(HMMVC, *data.from_transcripts, "--train", 100, "--test", 0, "-o", fresh("voice"))
    seconds: dict[str, dict[str, list[str]]] = {}
    for size in SIZES[0], *SIZES:  # The first round compiles code, and is not reported.
        inputs, no_cache = Inputs.made(data, size), {"XDG_CACHE_HOME": str(fresh("cache"))}
        for ways in converters(inputs), voices(inputs), evaluation(inputs, data, size):
            for title, interface, words in ways:
                cost = measure(*words, env=no_cache | _models() if "score" in words else None)
                seconds.setdefault(title, {}).setdefault(interface, []).append(f"{cost.cpu_s:.1f}")
                print(title, interface, size, *cost.cells(), flush=True)
    rows = [
        [title, *(" / ".join(found.get(interface, [])[1:]) for interface in INTERFACES)]
        for title, found in seconds.items()
    ]
    publish("performance.md", "breadth", [["CPU s, small / ten times", *INTERFACES], *rows])


def _models() -> dict[str, str]:
    """Keeps the downloaded models in view when the cache of judgements is moved."""
    from huggingface_hub.constants import HF_HOME

    return {"HF_HOME": HF_HOME}
