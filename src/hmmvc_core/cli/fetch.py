"""hmmvc fetch."""

from pathlib import Path

import click

from hmmvc_core.cli import options


@click.group()
def fetch() -> None:
    """Download a speech corpus."""


@fetch.command()
@click.argument("speakers", nargs=-1, required=True)
@options.output("DIR", "The folder that gets one folder for each speaker.")
@click.option("--mirror", metavar="URL", help="Another address that serves the same archives.")
def arctic(speakers: tuple[str, ...], output: Path, mirror: str | None) -> None:
    """Download SPEAKERS of CMU ARCTIC, such as slt and bdl, with their prompts."""
    from hmmvc_core.corpus.fetch import fetch_arctic

    for folder in fetch_arctic(speakers, output, mirror):
        click.echo(click.format_filename(folder))
