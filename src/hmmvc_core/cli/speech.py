"""The commands that use a finished model, or score anyone's audio."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH
from hmmvc_core.errors import InputError, raise_all

_audio_folder = options.output("DIR", "The folder for the audio, which is named STEM.wav.")


@click.command()
@click.argument("model", type=PATH)
@click.argument("inputs", type=PATH, nargs=-1, required=True, metavar="INPUT...")
@_audio_folder
@options.rendering
@options.cores
def convert(
    model: Path, inputs: Sequence[Path], output: Path, cores: int | None, **how: Any
) -> None:
    """Convert recordings, given as files or folders, into the target's voice."""
    from hmmvc_core.api.converter import Converter
    from hmmvc_core.cli.batch import Batch
    from hmmvc_core.conversion.rendering import Rendering

    converter = Converter.load(model)
    rendering = Rendering(**{name: value for name, value in how.items() if value is not None})
    batch = Batch(output, cores, suffix=converter.output_suffix)
    files = batch.find(inputs, converter.input_suffixes)
    # A few long recordings are spread over the cores piece by piece.
    inner = batch.cores if len(files) == 1 else 1
    batch.write("Converting", partial(converter.convert_file, how=rendering, cores=inner), files)


@click.command()
@click.argument("model", type=PATH)
@click.argument("labels", type=PATH, nargs=-1, metavar="[LABEL_FILE...]")
@click.option("--text", multiple=True, help="What to say, instead of label files; gives text.wav.")
@_audio_folder
@options.cores
def say(
    model: Path, labels: Sequence[Path], text: Sequence[str], output: Path, cores: int | None
) -> None:
    """Speak text, or HTS label files, in a synthetic voice."""
    from hmmvc_core.api.voice import Voice
    from hmmvc_core.cli.batch import Batch
    from hmmvc_core.corpus.label_files import LABEL_SUFFIXES, read_labels

    if bool(labels) == bool(text):
        raise click.UsageError("Give either label files or --text.")
    voice, batch = Voice.load(model), Batch(output, cores, suffix=".wav")
    spoken = {f"text-{n}" if n > 1 else "text": voice.label(each) for n, each in enumerate(text, 1)}
    found, problems = read_labels(batch.find(labels, LABEL_SUFFIXES))
    batch.problems += problems
    spoken |= {f"{path} ({stem})": label for stem, (path, label) in found.items()}
    scripts = dict(zip(found or spoken, voice.scripts(spoken), strict=True))
    batch.write("Speaking", voice.say_to_file, scripts)


@click.command()
@click.argument("converted", type=PATH, metavar="CONVERTED_DIR")
@click.argument("target", type=PATH, metavar="TARGET_DIR")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.cores
def score(converted: Path, target: Path, as_json: bool, cores: int | None) -> None:
    """Score any system's audio against the target speaker's recordings of the same names."""
    from hmmvc_core.api.scores import score_files
    from hmmvc_core.cli.batch import attempt_all
    from hmmvc_core.corpus.names import find_audio, listed, match_stems
    from hmmvc_core.evaluation.distortion import summarise
    from hmmvc_core.speech.features import MIN_RATE

    ours, theirs = find_audio(converted), find_audio(target)
    if not (partners := match_stems(ours, theirs)):
        raise InputError(f"{converted}: no file has a namesake in {target}. Name them alike.")
    if alone := [stem for stem in ours if stem not in partners]:
        click.echo(f"Warning: Left out, without a partner: {listed(alone, 1000)}.", err=True)
    pairs = [(ours[stem], theirs[other]) for stem, other in partners.items()]
    scores, problems = attempt_all("Scoring", score_files, pairs, cores)
    raise_all(problems)
    means = {name: None if math.isnan(v) else round(v, 3) for name, v in summarise(scores).items()}
    figures = {"utterances": len(scores), "rate_hz": MIN_RATE, **means}
    lines = (f"{name:<15}{'-' if value is None else value}" for name, value in figures.items())
    click.echo(json.dumps(figures) if as_json else "\n".join(lines))
