"""An experiment in its folder: planned from a config, then run job by job by Snakemake."""

import json
import threading
from dataclasses import dataclass
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Self

from filelock import FileLock, Timeout

from hmmvc_core import progress
from hmmvc_core.cores import Claim
from hmmvc_core.errors import InputError, explain
from hmmvc_core.files import replacing
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.fingerprints import script_of
from hmmvc_core.pipeline.job import InputFile, Job, Plan, RunningJob, output_path
from hmmvc_core.pipeline.plan.conversion import plan_conversion
from hmmvc_core.pipeline.plan.inputs import Inputs
from hmmvc_core.pipeline.plan.outputs import check_outside_inputs, plan_outputs
from hmmvc_core.pipeline.plan.planner import Planner
from hmmvc_core.pipeline.plan.reasons import reasons
from hmmvc_core.pipeline.plan.survey import Survey
from hmmvc_core.pipeline.plan.voice import plan_voice
from hmmvc_core.storage.ledger import WORK, Ledger
from hmmvc_core.workers import Workers, all_cores, import_scheduler, pin_blas

_importing = threading.Lock()  # Two threads that import one package can see it half made.


@dataclass(frozen=True)
class Experiment:
    """A plan, and the folder that it fills."""

    folder: Path
    workers: Config
    plan: Plan

    @classmethod
    def planned(cls, config: Config, *, cores: int | None = None, dry_run: bool = False) -> Self:
        """Check the inputs and plan the jobs. Unless this is a dry run, take the folder too."""
        folder = Path(config["output"])
        check_outside_inputs(folder, config)
        import_scheduler(config["workers"])
        Ledger.of(folder)  # Refuses a folder that holds something else.
        if not dry_run:
            _claim(folder)
        planner = Planner(config)
        with progress.bar("Check the inputs") as on_progress:
            mapper = Workers(cores or all_cores(), on_progress=on_progress)
            inputs = Inputs(config, survey := Survey(folder / WORK / "manifest.json", mapper))
            if config["conversion"]:
                plan_conversion(planner, inputs)
            if config["voice"]:
                plan_voice(planner, inputs)
        inputs.stop_at_problems()
        if not dry_run:
            survey.save()
        plan_outputs(planner, survey.seen.values(), Ledger.of(folder))
        return cls(folder, config["workers"], planner.plan)

    @classmethod
    def saved(cls, folder: Path) -> Self:
        """The experiment that last started in a folder; its plan is empty if none did."""
        path = folder / WORK / "plan.json"
        saved = json.loads(path.read_bytes()) if path.exists() else {"workers": {}, "jobs": []}
        jobs = (
            Job(**job | {"files": {stem: InputFile(**f) for stem, f in job["files"].items()}})
            for job in saved["jobs"]
        )
        return cls(folder, saved["workers"], {job.name: job for job in jobs})

    def save(self) -> None:
        """Leave the plan for jobs that run elsewhere, and for the next run to compare with."""
        content = {"workers": self.workers, "jobs": list(self.plan.values())}
        with replacing(self.work / "plan.json") as scratch:
            scratch.write_text(json.dumps(content, default=vars))

    @property
    def work(self) -> Path:
        return self.folder / WORK

    @property
    def goal(self) -> Job:
        return next(reversed(self.plan.values()))

    def pending(self) -> list[Job]:
        """The jobs that must run to reach the goal, in order."""
        wanted, pending = {self.goal.name}, []
        for job in reversed(self.plan.values()):
            if job.name in wanted and not output_path(self.work, job.name).exists():
                wanted.update(job.upstream)
                pending.append(job)
        return pending[::-1]

    def reasons(self) -> list[str]:
        """What would run, and why."""
        return reasons(self.pending(), self.plan, self.saved(self.folder).plan)

    def execute(self, name: str, threads: int, claim: Claim) -> None:
        """Run one job's script in this thread."""
        job = self.plan[name]
        notes: list[str] = []
        pin_blas()
        try:
            with claim.working(), progress.bar(job.title) as on_progress:
                script = _script(job.stage)
                mapper = Workers(threads, self.workers, on_progress, claim)
                script.main(
                    RunningJob(
                        job=job, plan=self.plan, work=self.work, mapper=mapper, note=notes.append
                    )
                )
        except (InputError, OSError) as error:
            failures(self.folder).append(explain(error))
            raise InputError(explain(error)) from None
        progress.console.print("done ", job.title, *(f"({note})" for note in notes), style="dim")


@cache
def failures(folder: Path) -> list[str]:
    """What this process's jobs in a folder have failed with, since Snakemake only logs it."""
    return []


@cache
def lock_of(folder: Path) -> FileLock:
    """This process's lock on a folder. The system releases it however the process ends."""
    return FileLock(folder / WORK / "lock", thread_local=False)


def _claim(folder: Path) -> None:
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock_of(folder).acquire(blocking=False)
    except Timeout as error:
        raise InputError(
            f"{folder}: another run is using this folder. Wait for it, or choose another folder."
        ) from error


@cache
def _script(stage: str) -> ModuleType:
    loader = SourceFileLoader(f"hmmvc_script_{stage}", str(script_of(stage)))
    module = ModuleType(loader.name)
    with _importing:
        loader.exec_module(module)
    return module
