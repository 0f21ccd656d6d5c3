"""The commands that use a finished model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH

destination_options = options.together(
    options.output(
        "OUT",
        "A folder; one file (.wav, .flac, .mp3, .opus, .ogg, .m4a); or - for standard output.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace files that came from elsewhere."),
)


@click.command()
@click.argument("model", type=PATH)
@click.argument("inputs", type=PATH, nargs=-1, required=True, metavar="INPUT...")
@destination_options
@options.rendering
@click.option("--method", metavar="MODULE:CLASS", help="Your own method, if it trained the model.")
@options.cores
def convert(
    model: Path,
    inputs: Sequence[Path],
    output: Path,
    overwrite: bool,
    method: str | None,
    cores: int | None,
    **how: Any,
) -> None:
    """Convert recordings into the target's voice.

    MODEL is a model file or a run's folder. Each INPUT is a recording, a folder of them, or - for
    standard input.
    """
    from hmmvc_core.api.converter import Converter
    from hmmvc_core.cli.batch import Destination, Product
    from hmmvc_core.conversion.rendering import Rendering

    converter = Converter.load(model, method=method)
    rendering = Rendering(**{name: value for name, value in how.items() if value is not None})
    destination = Destination(
        output, overwrite=overwrite, cores=cores, suffix=converter.output_suffix
    )
    files = destination.find(inputs, converter.input_suffixes)
    # One recording is spread over the cores piece by piece.
    inner = destination.cores if len(files) == 1 else 1
    convert_file = partial(converter.convert_file, how=rendering, cores=inner)
    products = {stem: Product(path, partial(convert_file, path)) for stem, path in files.items()}
    destination.write("Converting", products)
