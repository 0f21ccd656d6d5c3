"""An experiment as Snakemake's rules see it."""

import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient
from snakemake.logging import logger

from hmmvc_core.cores import Claim, Cores
from hmmvc_core.errors import InputError, explain
from hmmvc_core.pipeline.config import Config, complete
from hmmvc_core.pipeline.experiment import Experiment
from hmmvc_core.pipeline.job import Job, Plan, output_path
from hmmvc_core.workers import import_scheduler

_SECONDS_PER_THREAD = 20
_MAX_THREADS = 16
_MAX_OVERLAPPED_SECONDS = 3600  # Of speech. Larger jobs side by side would take too much memory.
_GIL_TURN_S = 1e-4  # At Python's 5 ms, one job's imports would stall the other's short NumPy calls.


class Jobs:
    """Gives each rule the inputs, resources and script of the job that its wildcard names."""

    def __init__(self, workflow: Any, config: Config, config_file: Path | None) -> None:
        try:
            self._experiment = _experiment(workflow, config, config_file)
        except (InputError, OSError) as error:
            raise WorkflowError(explain(error)) from None
        self._work = Path(os.path.relpath(self._experiment.work))
        self._by_hash = {name.partition("/")[2]: job for name, job in self._experiment.plan.items()}
        self.goal = str(output_path(self._work, self._experiment.goal.name))
        self._chains = _chains(self._experiment.plan)
        self._workflow, self._is_module = workflow, not workflow.modifier.is_main_snakefile()
        self._cores = Cores(workflow.resource_settings.cores or 1)

    def output(self, stage: str) -> str:
        return str(output_path(self._work, f"{stage}/{{hash,[0-9a-f]+}}"))

    def inputs(self, wildcards: Any) -> list[Any]:
        """What the job needs. Their age does not matter, since their names say what they hold."""
        names = self._job(wildcards).upstream
        return [ancient(str(output_path(self._work, name))) for name in names]

    def threads(self, wildcards: Any) -> int:
        """What the job reserves. Where jobs share the cores it is half, so that they overlap."""
        seconds = self._job(wildcards).seconds
        wanted = min(math.ceil(seconds / _SECONDS_PER_THREAD), _MAX_THREADS)
        if self._shares_cores and seconds < _MAX_OVERLAPPED_SECONDS:
            wanted = min(wanted, self._cores.total // 2)
        return max(wanted, 1)

    def priority(self, wildcards: Any) -> int:
        """The longest chain goes first, which keeps the other jobs for filling its gaps."""
        return self._chains[self._job(wildcards).name]

    def scaled(self, base: int, *, per_hour: int) -> Callable[..., int]:
        """A resource that grows with the job's hours of speech, and with each further attempt."""

        def amount(wildcards: Any, attempt: int) -> int:
            return attempt * math.ceil(base + per_hour * self._job(wildcards).seconds / 3600)

        return amount

    def run(self, wildcards: Any, threads: int) -> None:
        """Run workflow/scripts/STAGE.py in this process, which spares each job its imports."""
        sys.setswitchinterval(_GIL_TURN_S)
        job, limits = self._job(wildcards), self._workflow.resource_settings
        cores = self._cores if self._shares_cores else Cores(threads)
        if not limits.max_threads and job.stage not in limits.overwrite_threads:
            threads = min(cores.total, _MAX_THREADS)  # It may use more than it has reserved.
        try:
            self._experiment.execute(job.name, threads, Claim(cores, self.priority(wildcards)))
        except InputError as error:
            raise WorkflowError(str(error)) from None

    @property
    def _shares_cores(self) -> bool:
        """Whether the run's jobs are all hmmvc's, and all threads of this process."""
        workflow = self._workflow
        if self._is_module or workflow.dryrun or not workflow.execution_settings:
            return False
        return workflow.is_main_process and workflow.local_exec and workflow.use_threads

    def _job(self, wildcards: Any) -> Job:
        return self._by_hash[wildcards.hash]


def _chains(plan: Plan) -> dict[str, int]:
    """For each job, how many must run after it, one by one."""
    chains = dict.fromkeys(plan, 0)
    for job in reversed(plan.values()):
        for name in job.upstream:
            chains[name] = max(chains[name], chains[job.name] + 1)
    return chains


def _experiment(workflow: Any, config: Config, config_file: Path | None) -> Experiment:
    base = config_file.parent if config_file else Path()
    config = complete({"output": "results"} | config, base=base, name=str(config_file or "config"))
    if not workflow.is_main_process:  # A job on a cluster follows the plan that was submitted.
        import_scheduler(config["workers"])
        return Experiment.saved(Path(config["output"]))
    dry_run = workflow.output_settings.dryrun
    cores = workflow.resource_settings.cores
    experiment = Experiment.planned(config, cores=cores, dry_run=dry_run)
    for reason in experiment.reasons():
        logger.info(reason)
    if not dry_run:
        experiment.save()
    return experiment
