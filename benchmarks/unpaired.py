"""Conversion without shared sentences, beside the same speakers' true pairs.

python benchmarks/unpaired.py DATA [distortions] [judged] [scale]

Without a part, it runs all three. `judged` reads the runs that `distortions` leaves in
results/bench/unpaired. All need the `neural` extra.
"""

import json
import sys
from pathlib import Path

import numpy as np
import soundfile
from corpora import RATE, RECOGNISER, SCRATCH, Data, fresh
from measuring import HMMVC, measure, publish
from quality import cells, headings, metrics

_RUNS = SCRATCH / "unpaired"
_DISTORTIONS = {"mcd_db": ("On features, dB", ".2f"), "audio_mcd_db": ("On audio, dB", ".2f")}
_TEST = 50


def folder_of(name: str, paths: list[Path]) -> Path:
    folder = fresh(f"unpaired/inputs/{name}")
    folder.mkdir(parents=True)
    for path in paths:
        (folder / path.name).symlink_to(path)
    return folder


def joined(name: str, paths: list[Path]) -> Path:
    path = _RUNS / "inputs" / f"{name}.flac"
    soundfile.write(path, np.concatenate([soundfile.read(each)[0] for each in paths]), RATE)
    return path


def distortions(data: Data) -> None:
    """Each case's only shared sentences are the test set's, so that they give a distortion."""
    slt, bdl = (sorted(speaker.iterdir()) for speaker in data.speakers)
    woman, man = (sorted((data / "vcc2016" / name).iterdir()) for name in ("SF1", "SM1"))
    (_RUNS / "inputs").mkdir(parents=True, exist_ok=True)
    arctic, vcc = (slt[-_TEST:], bdl[-_TEST:]), (woman[-54:], man[-54:])
    long_files = [joined("slt", slt[:150])], [joined("bdl", bdl[150:300])]
    cases = {
        "paired": ("slt to bdl, 150 pairs", slt[:150], bdl[:150], arctic),
        "unpaired": ("slt's first 150, bdl's next 150", slt[:150], bdl[150:300], arctic),
        "joined": ("The same, as one file each", *long_files, arctic),
        "vcc-paired": ("SF1 to SM1, 40 pairs", woman[:40], man[:40], vcc),
        "vcc-unpaired": ("SF1's first 40, SM1's next 41", woman[:40], man[40:81], vcc),
        "match": ("`match` on bdl's 150, converting slt", [], bdl[150:300], arctic),
    }
    rows = [["Trained on", *headings(_DISTORTIONS), "CPU s"]]
    for name, (title, sources, targets, test) in cases.items():
        source = folder_of(f"{name}/source", sources + test[0])
        target = folder_of(f"{name}/target", targets + test[1])
        options = ["--test", len(test[0]), "--method", "best" if sources else "match"]
        cost = measure(HMMVC, "train", source, target, *options, "-o", fresh(f"unpaired/{name}"))
        rows.append([title, *cells(metrics(_RUNS / name)[0], _DISTORTIONS), f"{cost.cpu_s:.0f}"])
    publish("unpaired.md", "distortions", rows)


def judged(data: Data) -> None:
    bdl = data.speakers[1]
    words = ["--transcripts", data / "arctic/txt.done.data", "--recogniser", RECOGNISER]
    voice = folder_of("voice", sorted(bdl.iterdir())[:50])
    cases = {
        "150 pairs, converting slt": (_RUNS / "paired/converted", words),
        "Unpaired, converting slt": (_RUNS / "unpaired/converted", words),
        "`match`, converting slt": (_RUNS / "match/converted", words),
    }
    for name in "SF1", "SM1":
        test = folder_of(name, sorted((data / "vcc2016" / name).glob("2*")))
        measure(HMMVC, "convert", _RUNS / "match", test, "-o", fresh(f"unpaired/match-{name}"))
        cases[f"`match`, converting {name}"] = _RUNS / f"match-{name}", []
    rows = [["To bdl", "Word errors, %", "Similarity", "Predicted MOS"]]
    for title, (converted, options) in cases.items():
        command = HMMVC, "score", converted, voice, "--judges", *options, "--json"
        scores = json.loads(measure(*command).printed)
        wer = f"{100 * scores['wer']:.1f}" if options else ""
        rows.append([title, wer, f"{scores['similarity']:.3f}", f"{scores['predicted_mos']:.2f}"])
    publish("unpaired.md", "judged", rows)


def scale(data: Data) -> None:
    """Training alone. Altered copies make up the larger corpus, so it gives no scores."""
    sources, targets = (sorted(folder.iterdir()) for folder in data.copies(1650))
    rows = [["Training", "Sentences of each voice", "CPU s", "Peak MB"]]
    for title, options in {"Unpaired": ["--unpaired"], "`match`": []}.items():
        for count in 150, 1500:
            speakers = [folder_of("scale/source", sources[:count])] if options else []
            speakers.append(folder_of("scale/target", targets[150 : 150 + count]))
            cost = measure(HMMVC, "train", *speakers, *options, "--test", 0, "-o", fresh("case"))
            rows.append([title, f"{count:,}", f"{cost.cpu_s:.0f}", f"{cost.peak_mb:,.0f}"])
    publish("unpaired.md", "scale", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (distortions, judged, scale)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[2:] or parts:
        parts[part](Data(Path(sys.argv[1]).resolve()))
