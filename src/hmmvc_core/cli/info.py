"""`hmmvc info`: what a model is, and what made it."""

import json
from pathlib import Path

import click

from hmmvc_core.cli.options import PATH


@click.command()
@click.argument("model", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print all of it, with the inputs' hashes.")
def info(model: Path, as_json: bool) -> None:
    """Say what a model is, and what made it. MODEL is a file, or a run's folder."""
    from hmmvc_core.api.description import describe, steps
    from hmmvc_core.storage.models import ModelFile

    file = ModelFile.read(model)
    facts = describe(file.kind, file.tree, file.provenance) | {"format": file.format}
    if as_json:
        click.echo(json.dumps(facts | {"provenance": file.provenance}))
        return
    versions = ", ".join(" ".join(each) for each in file.provenance["versions"].items())
    lines = [f"{name:<16}{value}" for name, value in (facts | {"made_with": versions}).items()]
    lines += ["", "Made by these steps:"]
    for step, settings in steps(file.provenance):
        shown = ", ".join(f"{name}={value}" for name, value in settings.items())
        lines.append(f"  {step:<14}{shown}".rstrip())
    for line in lines:  # The file may be a stranger's, and must not steer the terminal.
        click.echo("".join(filter(str.isprintable, line)))
