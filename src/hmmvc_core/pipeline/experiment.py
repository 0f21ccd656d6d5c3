"""An experiment in its folder: planned from a config, without writing anything until it starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from hmmvc_core import progress
from hmmvc_core.config.settings import Config
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus import survey
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.inputs import Inputs
from hmmvc_core.corpus.parallel_corpus import survey_pairs
from hmmvc_core.errors import InputError
from hmmvc_core.evaluation import judges
from hmmvc_core.pipeline.installation import WORKFLOW
from hmmvc_core.pipeline.outputs import check_outside_inputs, plan_outputs
from hmmvc_core.pipeline.work_folder import WorkFolder
from hmmvc_core.plan.conversion import conversion_points, plan_conversion
from hmmvc_core.plan.fingerprints import Fingerprints
from hmmvc_core.plan.job import Job, Plan
from hmmvc_core.plan.planner import Planner
from hmmvc_core.plan.reasons import reasons
from hmmvc_core.storage.ledger import WORK, Ledger
from hmmvc_core.workers import Workers


@dataclass(frozen=True)
class Experiment:
    """A plan, and the folder that it fills."""

    folder: Path
    plan: Plan
    options: dict[str, Any]  # The settings that change no result: `workers` and `overwrite`.
    manifest: survey.Manifest | None = None  # Given until the plan is saved.

    @classmethod
    def planned(cls, config: Config, folder: Path, cores: int) -> Self:
        """Check the inputs and the folder, and plan the jobs."""
        check_outside_inputs(folder, config)
        ledger, work = Ledger.of(folder), WorkFolder(folder / WORK)
        code = Fingerprints(WORKFLOW / "scripts", manifest := work.manifest())
        planner = Planner(config, code, work.finished())
        with progress.bar("Check the inputs") as on_progress:
            seen = survey.Survey(manifest, code.of, Workers(cores, on_progress))
            _plan_sections(planner, Inputs(config, seen))
        plan_outputs(planner, seen.seen.values(), ledger)
        options = config.model_dump(include={"workers", "overwrite"})
        return cls(folder, planner.plan, options, manifest)

    @classmethod
    def saved(cls, folder: Path) -> Self:
        """The experiment that last started in a folder; its plan is empty if none did."""
        saved = WorkFolder(folder / WORK).read("plan.json")
        jobs = (
            Job(**job | {"files": {stem: InputFile(**f) for stem, f in job["files"].items()}})
            for job in saved.get("plan", [])
        )
        return cls(folder, {job.name: job for job in jobs}, saved.get("options", {}))

    def save(self) -> None:
        """Leave the plan for jobs that run elsewhere, and for the next run to compare with."""
        if self.manifest:
            self.manifest.save()
            self.work.enter(self.plan)
            self.work.write("plan.json", {"options": self.options, "plan": [*self.plan.values()]})

    @property
    def work(self) -> WorkFolder:
        return WorkFolder(self.folder / WORK)

    @property
    def goal(self) -> Job:
        return next(reversed(self.plan.values()))

    def pending(self) -> list[Job]:
        """The jobs that must run to reach the goal, in order."""
        wanted, pending = {self.goal.name}, []
        for job in reversed(self.plan.values()):
            if job.name in wanted and not self.work.output(job.name).exists():
                wanted.update(job.upstream)
                pending.append(job)
        return pending[::-1]

    def reasons(self) -> list[str]:
        """What would run, and why."""
        return reasons(self.pending(), self.plan, self.saved(self.folder).plan)


def locked(folder: Path) -> FileLock:
    """Take a folder's lock. The system releases it however the process ends."""
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / WORK / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise InputError(
            f"{folder}: another run is using this folder. Wait for it, or choose another folder."
        ) from error
    return lock


def _plan_sections(planner: Planner, inputs: Inputs) -> None:
    config, conversion, voice = planner.config, planner.config.conversion, planner.config.voice
    wanted = judges.JUDGES if config.judges else ["wer"] * bool(config.recogniser)
    inputs.attempt(lambda: judges.require_extra(wanted))
    if conversion:
        sweep = conversion_points(config, conversion)
        inputs.attempt(lambda: [Rendering(**conversion.param("rendering", p)) for p in sweep])
        corpora = survey_pairs(inputs, conversion, sweep)
        if not inputs.problems:
            plan_conversion(planner, corpora, sweep)
    if voice:
        from hmmvc_core.corpus.labelled_corpus import survey_speaker  # Slow to import.
        from hmmvc_core.plan.voice import plan_voice, voice_points

        sweep = voice_points(config, voice)
        corpus = inputs.attempt(lambda: survey_speaker(inputs, voice))
        if corpus and not inputs.problems:
            plan_voice(planner, corpus, sweep)
    inputs.stop_at_problems()
