"""Running Snakemake on a config, with one message if it fails and a summary if it does not."""

import io
import json
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

import click

from hmmvc_core import progress
from hmmvc_core.cli.summary import print_summary
from hmmvc_core.errors import raise_all
from hmmvc_core.files import replacing
from hmmvc_core.installation import SNAKEFILE, WORKFLOW
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.experiment import Experiment, failures, lock_of
from hmmvc_core.workers import all_cores

_DRY_RUN = {"-n", "--dry-run", "--dryrun"}


def launch(config: Config, output: Path, cores: int | None, snakemake_args: Sequence[str]) -> None:
    config = config | {"output": str(output.resolve())}
    cores = cores or all_cores()
    on_close = click.get_current_context().call_on_close
    on_close(lambda: lock_of(output.resolve()).release(force=True))
    if not snakemake_args:  # With them, Snakemake may have cluster jobs to cancel first.
        usual = signal.signal(signal.SIGINT, _stop_now)
        on_close(lambda: signal.signal(signal.SIGINT, usual))
    experiment = Experiment.planned(config, cores=cores, dry_run=bool(_DRY_RUN & {*snakemake_args}))
    if snakemake_args and _DRY_RUN.issuperset(snakemake_args):
        click.echo("\n".join(experiment.reasons()) or "Nothing to do: all is up to date.")
        return
    if snakemake_args:
        if not _snakemake(experiment, config, ["--cores", str(cores), *_resolved(snakemake_args)]):
            raise click.ClickException("Snakemake failed; its messages above say why.")
    elif experiment.pending():
        failures(experiment.folder).clear()
        with redirect_stderr(io.StringIO()) as log:
            succeeded = _snakemake(
                experiment, config, ["--cores", str(cores), "--quiet", "rules", "progress"]
            )
        raise_all(list(dict.fromkeys(failures(experiment.folder))))
        if not succeeded:
            raise click.ClickException(f"the workflow failed. Snakemake said:\n{log.getvalue()}")
    else:
        progress.console.print("Nothing to do: all is up to date.")
    if not experiment.pending():
        print_summary(experiment, output)


def _snakemake(experiment: Experiment, config: Config, arguments: list[str]) -> bool:
    from snakemake.cli import main

    config_file = experiment.work / "config.json"
    with replacing(config_file) as scratch:
        scratch.write_text(json.dumps(config))
    # From the work folder, no path that Snakemake sees holds a user's braces or spaces.
    where = ["--configfile", config_file, "--snakefile", SNAKEFILE, "--directory", experiment.work]
    earlier = set(threading.enumerate())
    try:
        main([*map(str, where), *arguments])
    except SystemExit as exit:
        return not exit.code
    finally:
        for thread in set(threading.enumerate()) - earlier:
            if isinstance(thread, threading.Timer):  # Snakemake's would delay the exit by a second.
                thread.cancel()
    return True


def _resolved(arguments: Sequence[str]) -> list[str]:
    """The arguments, with `--profile slurm` leading to the profile that comes with hmmvc."""
    profiles = {path.name: str(path) for path in (WORKFLOW / "profiles").iterdir()}
    return [
        profiles.get(word, word) if before == "--profile" and not Path(word).is_dir() else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]


def _stop_now(*_: object) -> None:
    """Jobs are threads, which cannot be interrupted; but a run survives being cut off."""
    progress.console.show_cursor()
    os.write(2, b"\nInterrupted. The same command resumes the run.\n")
    os._exit(128 + signal.SIGINT)
