"""`hmmvc score`: any system's audio against the target speaker's recordings."""

import json
import math
from pathlib import Path

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH


@click.command()
@click.argument("converted", type=PATH)
@click.argument("target", type=PATH)
@click.option(
    "--judges",
    "with_judges",
    is_flag=True,
    help="Add speaker similarity and naturalness, as pretrained models predict them.",
)
@click.option(
    "--transcripts", type=PATH, metavar="FILE_OR_DIR", help="Add a recogniser's word errors."
)
@click.option(
    "--recogniser", metavar="MODEL", help="A Whisper or CTC model.  [default: openai/whisper-base]"
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.cores
def score(
    converted: Path,
    target: Path,
    with_judges: bool,
    transcripts: Path | None,
    recogniser: str | None,
    as_json: bool,
    cores: int | None,
) -> None:
    """Score any system's audio against the target speaker's recordings.

    Each is a folder or one recording. Distortion is measured between recordings of the same name;
    the other scores need no pairs.
    """
    from hmmvc_core.cli.scoring import Comparison
    from hmmvc_core.evaluation import judges

    if recogniser and not transcripts:
        raise click.UsageError("--recogniser needs --transcripts, to know what was said.")
    judges.require_extra(
        ["similarity", "predicted_mos"] * with_judges + ["wer"] * bool(transcripts)
    )
    comparison = Comparison(converted, target, transcripts, cores)
    figures = comparison.measured()
    if transcripts:
        figures |= comparison.word_errors(recogniser)
    if with_judges:
        figures |= comparison.judged()
    known = {
        name: None if math.isnan(value) else round(value, 3) for name, value in figures.items()
    }
    caveat = {"note": judges.CAVEAT} if with_judges or transcripts else {}
    lines = [f"{name:<16}{'-' if value is None else value}" for name, value in known.items()]
    click.echo(json.dumps(known | caveat) if as_json else "\n".join([*lines, *caveat.values()]))
