"""The closing summary of a run: remarks, scores, and where the files are."""

import csv
from pathlib import Path

from rich.console import Console
from rich.table import Table

from hmmvc_core.evaluation.judges import CAVEAT
from hmmvc_core.pipeline.experiment import Experiment

_MAX_ROWS = 30
_HEADINGS = {
    "system": "system",
    "states": "states",
    "train_pairs": "pairs",
    "leaves": "leaves",
    "test_logprob": "log prob.",
    "mcd_db": "MCD dB",
    "audio_mcd_db": "audio MCD",
    "voice_distance": "voice dist.",
    "audio_gv_ratio": "variance",
    "f0_error_cent": "F0 cents",
    "wer": "WER",
    "similarity": "sim.",
    "predicted_mos": "MOS",
}
_FILES = {"model.h5": "Model", "converted": "Audio", "synthesized": "Audio"}
_FILES |= {"metrics.csv": "Scores", "report.html": "Report"}


def print_summary(experiment: Experiment, output: Path) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    warnings = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    paths = experiment.goal.params["paths"]
    for folder in (output / root for root in ("", "voice/") if root in paths):
        if (folder / "remarks.txt").exists():
            for remark in (folder / "remarks.txt").read_text("utf-8").splitlines():
                if not remark.startswith(" "):  # Such lines list all the names of a long remark.
                    warnings.print(f"Warning: {remark}", style="yellow")
        console.print()
        console.print(_scores(folder / "metrics.csv"))
        console.print(f"\n{(folder / 'verdict.txt').read_text('utf-8')}", soft_wrap=True)
        for name, label in _FILES.items():
            if (folder / name).exists():
                console.print(f"{label:<7}{folder / name}", soft_wrap=True)
    config = experiment.goal.params["record"]["config"]
    if config["judges"] or config["recogniser"]:
        console.print(f"\n{CAVEAT}")
    if config["synthetic"]:
        console.print(
            "\nThis corpus is synthetic speech, so its scores say little about real voices."
        )


def _scores(path: Path) -> Table:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = [column for column in _HEADINGS if any(row.get(column) for row in rows)]
    more = f"and {len(rows) - _MAX_ROWS} more" if len(rows) > _MAX_ROWS else None
    table = Table(caption=more, box=None, pad_edge=False)
    for column in columns:
        side = "left" if column == "system" else "right"
        table.add_column(_HEADINGS[column], justify=side, overflow="fold")  # type: ignore[arg-type]
    for row in rows[:_MAX_ROWS]:
        table.add_row(*(_cell(column, row[column]) for column in columns))
    return table


def _cell(column: str, text: str) -> str:
    try:
        return text if column == "system" or text.isdigit() else f"{float(text):.4g}"
    except ValueError:
        return text
