"""One job of the workflow, as it was planned."""

from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

from hmmvc_core.corpus.input_file import Files


@dataclass(frozen=True, kw_only=True)
class Job:
    """A rule with all that determines its output.

    Its name ends in a hash of just that, so an output that exists is up to date, whatever its age.
    """

    name: str  # RULE/LABEL.HASH, and with .h5 its output's path in the work folder.
    title: str  # Tells people, and the next run, which job this is.
    code: str
    params: dict[str, Any] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    inputs: dict[str, list[str]] = field(default_factory=dict)  # Other jobs' names, by role.
    seconds: float = 0.0  # Of the speech that it works on, which sizes its resources.

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]

    @property
    def upstream(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.inputs.values() for name in names))

    @property
    def settings(self) -> dict[str, Any]:
        """The params, with those that are groups of settings spelt out."""
        groups = (v if isinstance(v, dict) else {k: v} for k, v in self.params.items())
        return {name: value for group in groups for name, value in group.items()}


Plan = dict[str, Job]  # By name; a job comes after all that it needs.


def hash_in(name: str) -> str:
    return name.rpartition(".")[2]


def lineage(plan: Plan, name: str) -> list[dict[str, Any]]:
    """The settings and input hashes of a job and all before it, without any path."""
    needs, unseen = {}, [name]
    while unseen:
        each = unseen.pop()
        needs[each] = plan[each].upstream
        unseen += [needed for needed in plan[each].upstream if needed not in needs]
    return [
        {
            "stage": job.rule,
            "code": job.code,
            "settings": job.settings,
            "inputs": {stem: file.sha256 for stem, file in job.files.items()},
        }
        for job in (plan[each] for each in TopologicalSorter(needs).static_order())
    ]
