"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hmmvc_core.conversion.rendering import RENDERERS

PATH = click.Path(path_type=Path)

Decorator = Callable[[Callable[..., Any]], Any]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output(metavar: str, help: str, *, required: bool = True) -> Decorator:
    return click.option("-o", "--output", type=PATH, required=required, metavar=metavar, help=help)


cores = click.option(
    "--cores", type=click.IntRange(1, 4096), metavar="N", help="How many to use.  [default: all]"
)
rendering = together(
    click.option(
        "--pitch-shift", type=float, metavar="SEMITONES", help="Beyond the target's pitch."
    ),
    click.option("--target-tempo", is_flag=True, default=None, help="Speak at the target's rate."),
    click.option(
        "--keep-melody",
        is_flag=True,
        default=None,
        help="Keep the recording's own notes, moved by whole octaves toward the target.",
    ),
    click.option(
        "--renderer",
        type=click.Choice(RENDERERS),
        help="hybrid keeps what it can of the waveform; world is the vocoder.  "
        "[default: the model's]",
    ),
    click.option(
        "--differential",
        is_flag=True,
        default=None,
        help="Filter the recording instead of using the vocoder; for voices of similar pitch.",
    ),
)
