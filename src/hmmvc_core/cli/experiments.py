"""The commands that write or read a config and run the workflow on it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH
from hmmvc_core.cli.setting_options import SectionCommand
from hmmvc_core.errors import InputError

_run_folder = options.output("RUN", "The folder for the model, the audio and the report.")
_overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace another experiment's outputs, and edited ones."
)


@click.command(cls=SectionCommand, section="conversion")
@click.argument("source", metavar="[SOURCE]")
@click.argument("target", metavar="TARGET", required=False)
@_run_folder
@options.cores
def train(source: str, target: str | None, **given: Any) -> None:
    """Train a converter to TARGET's voice, from SOURCE's or else from anyone's.

    Each is a folder or one recording, of any sentences. Files of the same name are used as pairs.
    Without SOURCE, it needs the `neural` extra.
    """
    given |= {"target": source} if target is None else {"source": source, "target": target}
    _run_section(train, **given)


@click.command(cls=SectionCommand, section="voice")
@click.argument("audio", metavar="AUDIO_DIR")
@_run_folder
@options.cores
def voice(**given: Any) -> None:
    """Build a synthetic voice from one speaker's recordings, with labels or transcripts."""
    _run_section(voice, **given)


@click.command()
@click.argument("config", type=PATH)
@click.argument("snakemake_args", nargs=-1, metavar="[-- SNAKEMAKE_ARGS]")
@options.output("RUN", "The folder for the results.  [default: the config's]", required=False)
@_overwrite
@options.cores
def run(
    config: Path,
    snakemake_args: Sequence[str],
    output: Path | None,
    overwrite: bool,
    cores: int | None,
) -> None:
    """Run the experiment in a config file. `-- -n` says what would run, and why."""
    from hmmvc_core.cli.launch import launch
    from hmmvc_core.config.reading import read_config

    settings = read_config(config)
    if not (folder := output or settings.output):
        raise InputError(f"{config}: it names no `output` folder. Give one with -o.")
    settings = settings.model_copy(update={"overwrite": overwrite or settings.overwrite})
    launch(settings, Path(folder), cores, snakemake_args)


@click.command()
@_run_folder
@_overwrite
@options.cores
@click.pass_context
def demo(ctx: click.Context, **given: Any) -> None:
    """Train a converter and a voice on the bundled corpus of synthetic speech."""
    from hmmvc_core.pipeline.installation import ROOT

    ctx.invoke(run, config=ROOT / "config.yaml", snakemake_args=(), **given)


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Write DIR/config.yaml, with every setting explained, and its schema for editors."""
    from hmmvc_core.config.template import SCHEMA_FILE, schema, template
    from hmmvc_core.files import replacing

    path = folder / "config.yaml"
    if path.exists():
        raise InputError(f"{path}: it exists already. Edit it, or choose another folder.")
    for file, text in {path: template(), folder / SCHEMA_FILE: json.dumps(schema())}.items():
        if not file.exists():
            with replacing(file) as scratch:
                scratch.write_text(text, "utf-8")
    click.echo(f"Wrote {path}. Edit it, then use `hmmvc run` on it.")


@click.command()
@click.argument("folder", type=PATH, metavar="RUN")
def clean(folder: Path) -> None:
    """Delete the intermediates that a run's present config does not use."""
    from hmmvc_core.pipeline.experiment import Experiment, locked

    if not Experiment.saved(folder).plan:
        raise InputError(
            f"{folder}: no run of this version of hmmvc has started there. Check the path, or "
            "run the experiment again first."
        )
    click.get_current_context().call_on_close(locked(folder).release)
    experiment = Experiment.saved(folder)
    used = {*experiment.plan, *experiment.work.published()}  # The last plan may be a dry run's.
    click.echo(f"Freed {experiment.work.keep_only(used) / 1e6:.1f} MB.")


def _run_section(command: Any, output: Path, cores: int | None, **given: Any) -> None:
    from hmmvc_core.cli.launch import launch
    from hmmvc_core.config.checking import checked

    launch(checked(command.config(given), base=Path(), name="options"), output, cores, ())
