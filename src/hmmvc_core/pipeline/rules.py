"""An experiment as Snakemake's rules see it."""

import math
import os
import re
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient
from snakemake.logging import logger

from hmmvc_core.config.checking import checked
from hmmvc_core.errors import InputError, explain
from hmmvc_core.pipeline.experiment import Experiment, locked
from hmmvc_core.pipeline.running import load_script, running
from hmmvc_core.pipeline.schedulers import import_scheduler
from hmmvc_core.plan.job import Job, lineage
from hmmvc_core.storage.ledger import WORK

_SECONDS_PER_THREAD = 20
_MAX_THREADS = 16

Lookup = Callable[[Any], Any]  # Snakemake calls it with a job's wildcards.


class Jobs:
    """Looks up the inputs, params and resources of the job that a rule's wildcard names."""

    def __init__(self, config: dict[str, Any], config_file: str | None, cores: int) -> None:
        try:
            self._experiment = _experiment(config, config_file, cores)
            import_scheduler(self._experiment.options["workers"])
        except (InputError, OSError) as error:
            raise WorkflowError(explain(error)) from None
        folder, plan = self._experiment.folder, self._experiment.plan
        self._by_wildcard = {name.partition("/")[2]: job for name, job in plan.items()}
        self._is_saved = False
        self.work, self.goal_name = Path(os.path.relpath(folder / WORK)), self._experiment.goal.name
        self.goal = f"{os.path.relpath(folder)}/{WORK}/{self.goal_name}.h5"
        # A target may name the run's folder in either way. A brace would end the wildcard.
        pattern = "|".join(map(re.escape, [os.path.relpath(folder), str(folder)]))
        self.folder_pattern = pattern.replace(r"\{", r"\x7b").replace(r"\}", r"\x7d")

    def files(self, role: str) -> Lookup:
        """Other jobs' outputs. Their age does not matter, since their names say what they hold."""
        return lambda wildcards: [
            ancient(self._path(name)) for name in self._job(wildcards).inputs.get(role, [])
        ]

    def param(self, name: str) -> Lookup:
        """A setting, or a group of them; config/settings.py says which are in each group."""
        return lambda wildcards: self._job(wildcards).params[name]

    def recordings(self, wildcards: Any) -> Any:
        """The user's files, with the hashes that stand in for their times."""
        return self._job(wildcards).files

    def code(self, wildcards: Any) -> str:
        return self._job(wildcards).code

    def lineage(self, wildcards: Any) -> Any:
        return lineage(self._experiment.plan, self._job(wildcards).name)

    def threads(self, wildcards: Any) -> int:
        seconds = self._job(wildcards).seconds
        return max(1, min(math.ceil(seconds / _SECONDS_PER_THREAD), _MAX_THREADS))

    def scaled(self, base: int, *, per_hour: int) -> Callable[..., int]:
        """A resource that grows with the job's hours of speech, and with each further attempt."""
        return lambda wildcards, attempt: (
            attempt * math.ceil(base + per_hour * self._job(wildcards).seconds / 3600)
        )

    def overwrite(self, wildcards: Any) -> bool:
        return self._experiment.options["overwrite"]

    def if_stale(self, wildcards: Any) -> list[str]:
        """Snakemake remakes a target that exists only if an input is newer, as this file is."""
        return [] if Path(self.goal).exists() else [self._new_file.name]

    def start(self) -> None:
        """Take the folder and save the plan, unless the hmmvc command has done so."""
        if self._experiment.manifest:
            self._lock = locked(self._experiment.folder)
            self._save()

    def run(
        self,
        script: str,
        wildcards: Any,
        input: Any,
        output: Any,
        params: Any,
        threads: int,
        log: Any,
    ) -> None:
        """Run a script in this process. One of its own would spend a second on imports."""
        self._save()  # A workflow that imports this one never calls `start`.
        files = SimpleNamespace(**{name: list(map(Path, paths)) for name, paths in input.items()})
        workers, title = self._experiment.options["workers"], self._job(wildcards).title
        try:
            with running(title, Path(log[0]), workers, threads) as (mapper, notes):
                notes.append(load_script(script).main(files, Path(output[0]), params, mapper))
        except (InputError, OSError) as error:
            raise WorkflowError(explain(error)) from None

    @cached_property
    def _new_file(self) -> IO[bytes]:
        return tempfile.NamedTemporaryFile()

    def _save(self) -> None:
        if not self._is_saved:
            self._is_saved = True
            self._experiment.save()

    def _path(self, name: str) -> str:
        return os.path.relpath(self._experiment.work.output(name))

    def _job(self, wildcards: Any) -> Job:
        return self._by_wildcard.get(wildcards.get("job")) or self._experiment.goal


def _experiment(given: dict[str, Any], config_file: str | None, cores: int) -> Experiment:
    if given == {"planned": True}:  # By the hmmvc command, which runs Snakemake in RUN/.hmmvc.
        return Experiment.saved(Path.cwd().parent)
    base = Path(config_file).parent if config_file else Path()
    config = checked({"output": "results"} | given, base=base, name=str(config_file or "config"))
    experiment = Experiment.planned(config, Path(config.output or ""), cores)
    for reason in experiment.reasons():
        logger.info(reason)
    return experiment
