"""The scores of converters and voices on their test sets."""

import csv
from pathlib import Path

import baseline
from corpora import SCRATCH, Data, fresh
from measuring import HMMVC, measure, publish

from hmmvc_core.arhmm.settings import TREES
from hmmvc_core.mapping.methods import METHODS

_AUDIO = {
    "audio_mcd_db": ("On audio, dB", ".2f"),
    "audio_gv_ratio": ("Variance", ".2f"),
    "audio_gv_lowest": ("Lowest variance", ".2f"),
    "f0_error_cent": ("F0 error, cents", ".0f"),
}
_CONVERTER = {"mcd_db": ("On features, dB", ".3f"), **_AUDIO}
_VOICE = {
    "leaves": ("Leaves", ",.0f"),
    "train_logprob": ("Train, nats", ".2f"),
    "test_logprob": ("Test, nats", ".2f"),
    "mcd_db": ("On features, dB", ".2f"),
}


def metrics(run: Path) -> list[dict[str, str]]:
    with (run / "metrics.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cells(row: dict[str, str], columns: dict[str, tuple[str, str]]) -> list[str]:
    return [format(float(row[key]), form) if row[key] else "" for key, (_, form) in columns.items()]


def headings(columns: dict[str, tuple[str, str]]) -> list[str]:
    return [heading for heading, _ in columns.values()]


def standard(data: Data) -> None:
    baseline.standard_case(data)
    methods, run = (
        ["best", *(n for n, each in METHODS.items() if each.needs_source and n != "best")],
        fresh("quality"),
    )
    measure(HMMVC, *data.standard, "--method", *methods, "--compare", baseline.OUTPUT, "-o", run)
    rows = [[f"`{row['method']}`", row["states"], *cells(row, _CONVERTER)] for row in metrics(run)]
    publish("results.md", "standard", [["Method", "States", *headings(_CONVERTER)], *rows])


def other_cases(data: Data) -> None:
    slt, bdl = data.speakers
    woman, man = data / "vcc2016/SF1", data / "vcc2016/SM1"
    cases = {
        "bdl to slt, 150 pairs": [bdl, slt, "--train", 150, "--test", 50],
        "slt to bdl, 10 pairs": [slt, bdl, "--train", 10, "--test", 50],
        "SF1 to SM1, 81 pairs": [woman, man, "--test", 54],
        "SM1 to SF1, 81 pairs": [man, woman, "--test", 54],
    }
    rows = [["Case", "Method", *headings(_CONVERTER)]]
    for case, arguments in cases.items():
        measure(
            HMMVC, "train", *arguments, "--method", "best", "trajectory-gmm", "-o", fresh("case")
        )
        rows += [
            [case, f"`{r['method']}`", *cells(r, _CONVERTER)] for r in metrics(SCRATCH / "case")
        ]
    publish("results.md", "cases", rows)


def voices(data: Data) -> None:
    rows, costs = (
        [["Built from", "Trees", *headings(_VOICE)]],
        [["Voice", "CPU s", "Wall s", "Peak MB"]],
    )
    for name, arguments in {
        "labels": data.from_labels,
        "transcripts": data.from_transcripts,
    }.items():
        cost = measure(HMMVC, *arguments, "--test", 50, "-o", fresh(f"voice-from-{name}"))
        run = SCRATCH / f"voice-from-{name}"
        if name == "labels":
            measure(HMMVC, *arguments, "--test", 50, "--trees", *TREES, "-o", run)
        rows += [[name.title(), row["trees"], *cells(row, _VOICE)] for row in metrics(run)]
        costs.append([f"543 + 50 sentences, from {name}", *cost.cells()])
    publish("results.md", "voices", rows)
    publish("performance.md", "voices", costs)


def main(data: Data) -> None:
    standard(data)
    other_cases(data)
    voices(data)
