"""One job of the workflow: what was planned, and what its script sees."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from hmmvc_core.errors import InputError
from hmmvc_core.files import SCRATCH_PATTERN
from hmmvc_core.hashes import file_digest
from hmmvc_core.parallel import Mapper
from hmmvc_core.storage import store

Record = TypeVar("Record")


@dataclass(frozen=True, kw_only=True)
class InputFile:
    """One of the user's files, as it was when the run was planned."""

    path: str
    sha256: str
    rate: int = 0  # Of a recording.
    seconds: float = 0.0
    columns: int = 0  # Of a feature file.
    sound: str = ""  # A hash of the decoded content, which another container leaves unchanged.
    has_speech: bool = False

    def unchanged(self) -> Path:
        """The path, after checking that it still holds what the run was planned for."""
        if file_digest(Path(self.path)) != self.sha256:
            raise InputError(f"{self.path}: it changed during the run. Run the command again.")
        return Path(self.path)


@dataclass(frozen=True, kw_only=True)
class Job:
    """A stage with all that determines its output.

    Its name is a hash of just that, so an output that exists is up to date, whatever its age.
    """

    name: str  # STAGE/HASH, and with .h5 its output's path in the work folder.
    title: str  # Tells people, and the next run, which job this is.
    code: str
    settings: dict[str, Any] = field(default_factory=dict)
    files: dict[str, InputFile] = field(default_factory=dict)
    needs: dict[str, list[str]] = field(default_factory=dict)  # Other jobs' names, by role.
    seconds: float = 0.0  # Of the speech that it works on; sizes its resources.

    @property
    def stage(self) -> str:
        return self.name.partition("/")[0]

    @property
    def upstream(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.needs.values() for name in names))


Plan = dict[str, Job]  # By name; a job comes after all that it needs.


@dataclass(frozen=True, kw_only=True)
class RunningJob:
    """What a script in workflow/scripts is given."""

    job: Job
    plan: Plan
    work: Path
    mapper: Mapper
    note: Callable[[str], None]  # Adds a few words to the job's line of progress.

    @property
    def settings(self) -> dict[str, Any]:
        return self.job.settings

    @property
    def files(self) -> dict[str, InputFile]:
        return self.job.files

    @property
    def output(self) -> Path:
        return output_path(self.work, self.job.name)

    def inputs(self, role: str) -> list[Path]:
        """The outputs of the jobs that this one needs in a role."""
        return [output_path(self.work, name) for name in self.job.needs.get(role, [])]

    def read(self, role: str, kind: type[Record]) -> Record:
        """The record of the first job in a role."""
        return store.read(self.inputs(role)[0], kind)

    def write(self, record: object) -> None:
        store.write(self.output, record)

    def lineage(self) -> list[dict[str, Any]]:
        """The settings and input hashes of this job and all before it, without any path."""
        names = [self.job.name]
        for name in names:
            names += [needed for needed in self.plan[name].upstream if needed not in names]
        return [
            {
                "stage": job.stage,
                "code": job.code,
                "settings": job.settings,
                "inputs": {name: file.sha256 for name, file in job.files.items()},
            }
            for job in (self.plan[name] for name in reversed(names))
        ]


def output_path(work: Path, name: str) -> Path:
    return work / f"{name}.h5"


def prune(work: Path, plan: Plan) -> None:
    """Delete the intermediates that the plan has no use for, and what killed jobs left."""
    planned = {output_path(work, name) for name in plan}
    for pattern in ("*/*.h5", f"*/{SCRATCH_PATTERN}", SCRATCH_PATTERN):
        for path in set(work.glob(pattern)) - planned:
            path.unlink(missing_ok=True)
