"""Running Snakemake on a config, with one message if it fails and a summary if it does not."""

import io
import os
import signal
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryFile

import click
from platformdirs import user_cache_path

from hmmvc_core import progress
from hmmvc_core.cli.summary import print_summary
from hmmvc_core.config.settings import Config
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.pipeline.experiment import Experiment, locked
from hmmvc_core.pipeline.installation import ROOT, SNAKEFILE, WORKFLOW
from hmmvc_core.pipeline.running import PROBLEM_MARK
from hmmvc_core.pipeline.schedulers import import_scheduler
from hmmvc_core.workers import all_cores

_DRY_RUN = {"-n", "--dry-run", "--dryrun"}


def launch(config: Config, output: Path, cores: int | None, snakemake_args: Sequence[str]) -> None:
    cores, on_close = cores or all_cores(), click.get_current_context().call_on_close
    if any(word.startswith("--config") or word == "-C" for word in snakemake_args):
        raise InputError("Snakemake cannot change the config after `--`. Edit the config file.")
    if not snakemake_args:  # With them, Snakemake may have cluster jobs to cancel first.
        usual = signal.signal(signal.SIGINT, _stop_now)
        on_close(lambda: signal.signal(signal.SIGINT, usual))
    import_scheduler(config.workers.model_dump())
    experiment = Experiment.planned(config, output.resolve(), cores)
    if snakemake_args and _DRY_RUN.issuperset(snakemake_args):
        click.echo("\n".join(experiment.reasons()) or "Nothing to do: all is up to date.")
        return
    on_close(locked(experiment.folder).release)
    experiment.save()
    _provide_cache(experiment.work.path / ".cache")
    if snakemake_args:
        if not _snakemake(experiment, cores, _resolved(snakemake_args)):
            raise click.ClickException("Snakemake failed; its messages above say why.")
    elif experiment.pending():
        _run_quietly(experiment, cores)
    else:
        progress.console().print("Nothing to do: all is up to date.")
    if not experiment.pending():
        print_summary(experiment, output)


def _provide_cache(spare: Path) -> None:
    """Snakemake stops if it cannot write to the user's cache folder, as in many containers."""
    try:
        TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)).close()
    except OSError:
        os.environ.setdefault("HF_HOME", str(user_cache_path("huggingface")))  # It is still read.
        os.environ["XDG_CACHE_HOME"] = str(spare)


def _run_quietly(experiment: Experiment, cores: int) -> None:
    """Show the jobs' own progress, warnings and problems instead of Snakemake's messages."""
    logs = [experiment.work.log(job.name) for job in experiment.pending()]
    for log in logs:
        log.unlink(missing_ok=True)
    with redirect_stderr(io.StringIO()) as said, warnings.catch_warnings():
        warnings.showwarning = _show_warning
        if _execute(experiment, cores):
            return
    texts = (log.read_text("utf-8") for log in logs if log.exists())
    problems = (text.partition(f"\n{PROBLEM_MARK}")[2].strip() for text in texts)
    raise_all(list(dict.fromkeys(filter(None, problems))))
    raise click.ClickException(f"the workflow failed. Snakemake said:\n{said.getvalue()}")


def _execute(experiment: Experiment, cores: int) -> bool:
    """Run by Snakemake's API, which reads no profile, with the settings of our own."""
    from snakemake.api import SnakemakeApi
    from snakemake.scheduling.greedy import SchedulerSettings
    from snakemake.settings import types as settings

    quiet = {settings.Quietness.RULES, settings.Quietness.PROGRESS}
    with SnakemakeApi(settings.OutputSettings(quiet=quiet)) as api:
        try:
            api.workflow(
                resource_settings=settings.ResourceSettings(cores=cores),
                config_settings=settings.ConfigSettings(config={"planned": True}),
                snakefile=SNAKEFILE,
                workdir=experiment.work.path,
            ).dag().execute_workflow(
                execution_settings=settings.ExecutionSettings(
                    lock=False, ignore_incomplete=True, keep_metadata=False, use_threads=True
                ),
                scheduling_settings=settings.SchedulingSettings(scheduler="greedy"),
                scheduler_settings=SchedulerSettings(),
            )
        except Exception as error:
            api.print_exception(error)
            return False
    return True


def _snakemake(experiment: Experiment, cores: int, arguments: Sequence[str]) -> bool:
    from snakemake.cli import main

    # From the work folder, no path that Snakemake sees holds a user's braces or spaces.
    ours = ["--config", "planned=True", "--directory", experiment.work.path]
    ours += ["--snakefile", SNAKEFILE, "--workflow-profile", ROOT / "profiles" / "default"]
    # Otherwise Snakemake would take a profile from the environment.
    ours += [] if "--profile" in arguments else ["--profile", "none"]
    try:
        main([*map(str, ours), "--cores", str(cores), *arguments])
    except SystemExit as exit:
        return not exit.code
    return True


def _resolved(arguments: Sequence[str]) -> list[str]:
    """The arguments, with `--profile slurm` leading to the profile that comes with hmmvc."""
    words = [part for a in arguments for part in a.split("=", int(a.startswith("--profile=")))]
    profiles = {path.name: str(path) for path in (WORKFLOW / "profiles").iterdir()}
    return [
        profiles.get(word, word)
        if before == "--profile" and not any(Path(word).glob("*.yaml"))
        else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def _show_warning(message: object, *_: object, **__: object) -> None:
    progress.console().print(f"Warning: {message}", style="yellow")


def _stop_now(*_: object) -> None:
    """Jobs are threads, which cannot be interrupted; but a run survives being cut off."""
    progress.console().show_cursor()
    os.write(2, b"\nInterrupted. The same command resumes the run.\n")
    os._exit(128 + signal.SIGINT)
