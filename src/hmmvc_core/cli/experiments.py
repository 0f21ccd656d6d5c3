"""The commands that write or read a config and run the workflow on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hmmvc_core.cli import options
from hmmvc_core.cli.options import PATH, ListsCommand
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.methods import DEFAULT_METHOD, METHODS

_run_folder = options.output("RUN", "The folder for the model, the audio and the report.")
_corpus_options = options.together(
    _run_folder,
    click.option("--train", type=int, metavar="N", help="Train on the first N.  [default: all]"),
    click.option(
        "--test", type=int, metavar="N", help="Hold out the last N.  [default: a tenth, at most 50]"
    ),
    click.option("--train-list", metavar="FILE", help="Train on the names in this file."),
    click.option("--test-list", metavar="FILE", help="Hold out the names in this file."),
    click.option("--f0-method", metavar="dio|harvest", help="The pitch tracker.  [default: dio]"),
    click.option("--export", is_flag=True, help="Also write features, alignments and states."),
    options.cores,
)


@click.command(cls=ListsCommand)
@click.argument("source", metavar="SOURCE_DIR")
@click.argument("target", metavar="TARGET_DIR")
@click.option(
    "--method",
    multiple=True,
    metavar="M...",
    help=f"Any of {', '.join(METHODS)}.  [default: {DEFAULT_METHOD}]",
)
@click.option("--states", type=int, multiple=True, metavar="K...", help="HMM states, or Gaussians.")
@click.option("--seed", type=int, multiple=True, metavar="N...", help="For the random start.")
@click.option("--compare", multiple=True, metavar="DIR", help="Another system's audio to score.")
@options.rendering
@_corpus_options
def train(**given: Any) -> None:
    """Train a converter on two folders of the same sentences, paired by file name."""
    _run_section("conversion", **given)


@click.command(cls=ListsCommand)
@click.argument("audio", metavar="AUDIO_DIR")
@click.option("--labels", metavar="DIR", help="HTS label files, or one master label file.")
@click.option("--questions", metavar="FILE", help="HTS questions about the labels.")
@click.option("--transcripts", metavar="FILE", help="The text of each recording, for no labels.")
@click.option("--language", metavar="CODE", help="Of the transcripts.  [default: en-us]")
@click.option(
    "--mdl",
    type=float,
    multiple=True,
    metavar="F...",
    help="MDL factors; smaller grows larger trees.  [default: chosen on validation data]",
)
@click.option("--threshold", type=float, multiple=True, metavar="NATS...", help="Instead of --mdl.")
@click.option(
    "--trees",
    multiple=True,
    metavar="KIND...",
    help="autoregressive (the default), or the baselines standard-small and standard-large.",
)
@click.option("--depth", type=int, metavar="K", help="Past frames that predict one.  [default: 3]")
@_corpus_options
def voice(**given: Any) -> None:
    """Build a synthetic voice from one speaker's recordings, with labels or transcripts."""
    _run_section("voice", **given)


@click.command()
@click.argument("config", type=PATH)
@click.argument("snakemake_args", nargs=-1, metavar="[-- SNAKEMAKE_ARGS]")
@options.output("RUN", "The folder for the results.  [default: the config's]", required=False)
@options.cores
def run(
    config: Path, snakemake_args: Sequence[str], output: Path | None, cores: int | None
) -> None:
    """Run the experiment in a config file. `-- -n` says what would run, and why."""
    from hmmvc_core.cli.launch import launch
    from hmmvc_core.pipeline.config import read_config

    settings = read_config(config)
    if not (output := output or settings["output"]):
        raise InputError(f"{config}: it names no `output` folder. Give one with -o.")
    launch(settings, Path(output), cores, snakemake_args)


@click.command()
@_run_folder
@options.cores
@click.pass_context
def demo(ctx: click.Context, output: Path, cores: int | None) -> None:
    """Train a converter and a voice on the bundled corpus of synthetic speech."""
    from hmmvc_core.installation import ROOT

    ctx.invoke(run, config=ROOT / "config.yaml", output=output, cores=cores, snakemake_args=())


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Write DIR/config.yaml, with every setting explained."""
    from hmmvc_core.files import replacing
    from hmmvc_core.installation import WORKFLOW

    path = folder / "config.yaml"
    if path.exists():
        raise InputError(f"{path}: it exists already. Edit it, or choose another folder.")
    with replacing(path) as scratch:
        scratch.write_bytes((WORKFLOW / "config.template.yaml").read_bytes())
    click.echo(f"Wrote {path}. Edit it, then use `hmmvc run` on it.")


def _run_section(
    name: str, output: Path, cores: int | None, f0_method: str | None, export: bool, **given: Any
) -> None:
    from hmmvc_core.cli.launch import launch
    from hmmvc_core.pipeline.config import complete

    section = {key: list(v) or None if isinstance(v, tuple) else v for key, v in given.items()}
    config = {name: section, "analysis": {"f0_method": f0_method}, "export": export}
    launch(complete(config, base=Path(), name="options"), output, cores, ())
