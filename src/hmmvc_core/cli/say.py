"""The command that speaks in a synthetic voice."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH
from hmmvc_core.cli.speech import destination_options
from hmmvc_core.errors import InputError

_TEXT_SUFFIXES = frozenset({".txt", ".md"})


@click.command()
@click.argument("model", type=PATH)
@click.argument("inputs", type=PATH, nargs=-1, metavar="[INPUT...]")
@click.option("--text", multiple=True, help="What to say. In a folder, it gives text.wav.")
@destination_options
@click.option(
    "--speed",
    type=click.FloatRange(0.25, 4),
    default=1.0,
    metavar="X",
    help="Speak X times as fast.",
)
@click.option(
    "--pitch-shift",
    type=click.FloatRange(-24, 24),
    default=0.0,
    metavar="SEMITONES",
    help="Raise or lower the voice.",
)
@click.option(
    "--lexicon", type=PATH, metavar="FILE", help="Words with their respellings, or /IPA phones/."
)
@options.cores
def say(
    model: Path,
    inputs: Sequence[Path],
    text: Sequence[str],
    output: Path,
    overwrite: bool,
    lexicon: Path | None,
    cores: int | None,
    **how: float,
) -> None:
    """Speak text, or HTS labels, in a synthetic voice.

    MODEL is a model file or a run's folder. Each INPUT is a text file, a label file, a folder of
    them, or - for standard input.
    """
    from hmmvc_core.api.voice import Voice
    from hmmvc_core.cli.batch import Destination, Product
    from hmmvc_core.corpus.label_files import LABEL_SUFFIXES, read_labels
    from hmmvc_core.corpus.text_files import read_lexicon, read_own_text
    from hmmvc_core.speech.wav import write_audio

    if bool(inputs) == bool(text):
        raise click.UsageError("Give either --text, or files, or - for standard input.")
    voice = Voice.load(model)
    if lexicon:
        voice = voice.with_lexicon(read_lexicon(lexicon))
    destination = Destination(output, overwrite=overwrite, cores=cores)

    def speak(name: str, stream: Callable[..., Any], what: Any, target: Path | BinaryIO) -> None:
        content = read_own_text(what) if isinstance(what, Path) else what
        try:
            pieces = stream(content, **how)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        write_audio(target, pieces, voice.rate)

    products = {
        f"text-{number}" if number > 1 else "text": Product(
            each, partial(speak, "--text", voice.stream, each)
        )
        for number, each in enumerate(text, start=1)
    }
    suffixes = LABEL_SUFFIXES | _TEXT_SUFFIXES if voice.language else LABEL_SUFFIXES
    label_files = {}
    for stem, path in destination.find(inputs, suffixes).items():
        if voice.language and path.suffix.lower() not in LABEL_SUFFIXES:
            products[stem] = Product(path, partial(speak, str(path), voice.stream, path))
        else:
            label_files[stem] = path
    labels, problems = read_labels(label_files)
    if problems and any(path.suffix.lower() not in LABEL_SUFFIXES for path in label_files.values()):
        problems.append("This voice was built from HTS labels, so it cannot read text.")
    destination.problems += problems
    prompts = voice.parameters.prompts([label for _, label in labels.values()])
    for (stem, (path, _)), prompt in zip(labels.items(), prompts, strict=True):
        write = partial(speak, f"{path} ({stem})", voice.stream_prompt, prompt)
        products[stem] = Product(path, write)
    destination.write("Speaking", products)
