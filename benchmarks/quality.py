"""The distortion of every conversion method on the standard case, beside sprocket's."""

import csv
from pathlib import Path

import baseline
from corpora import Data, fresh
from measuring import HMMVC, measure, publish

from hmmvc_core.mapping.methods import METHODS

_AUDIO = {
    "audio_mcd_db": ("On audio, dB", ".2f"),
    "audio_gv_ratio": ("Variance", ".2f"),
    "audio_gv_lowest": ("Lowest variance", ".2f"),
    "f0_error_cent": ("F0 error, cents", ".0f"),
}
_CONVERTER = {"mcd_db": ("On features, dB", ".3f"), **_AUDIO}


def metrics(run: Path) -> list[dict[str, str]]:
    with (run / "metrics.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cells(row: dict[str, str], columns: dict[str, tuple[str, str]]) -> list[str]:
    return [format(float(row[key]), form) if row[key] else "" for key, (_, form) in columns.items()]


def headings(columns: dict[str, tuple[str, str]]) -> list[str]:
    return [heading for heading, _ in columns.values()]


def main(data: Data) -> None:
    baseline.standard_case(data)
    methods, run = (
        ["best", *(n for n, each in METHODS.items() if each.needs_source and n != "best")],
        fresh("quality"),
    )
    measure(HMMVC, *data.standard, "--method", *methods, "--compare", baseline.OUTPUT, "-o", run)
    rows = [[f"`{row['method']}`", row["states"], *cells(row, _CONVERTER)] for row in metrics(run)]
    publish("results.md", "standard", [["Method", "States", *headings(_CONVERTER)], *rows])
