"""The job that gathers a run's scores, audio and models into its report."""

from collections.abc import Sequence
from typing import Any

from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.names import only
from hmmvc_core.plan.evaluation import Evaluation, System
from hmmvc_core.plan.job import Job
from hmmvc_core.plan.planner import Planner

_EXAMPLES = 3  # Test sentences that a report plays.


def plan_report(
    planner: Planner,
    rule: str,
    title: str,
    systems: Sequence[System],
    test_sets: Sequence[Evaluation],
    **page: Any,
) -> Job:
    """Plan a report. Each system's `inputs` say which files of each of its inputs are its own."""
    inputs: dict[str, dict[str, tuple[int, Job]]] = {}

    def places(role: str, jobs: list[Job]) -> list[int]:
        known = inputs.setdefault(role, {})
        return [known.setdefault(job.name, (len(known), job))[0] for job in jobs]

    # A voice's systems name no pair of speakers, so its baseline must not either.
    unnamed = {} if "speakers" in systems[0].settings else {"speakers": None}
    entries = [
        only(vars(system), ["name", "role"])
        | {"settings": system.settings | (unnamed if system.role != "system" else {})}
        | {"inputs": {role: places(role, jobs) for role, jobs in system.jobs.items()}}
        | {"train_seconds": _train_seconds(system, test_sets)}
        for system in systems
    ]
    page["examples"] = {
        each.name: {stem: each.transcripts.get(stem) for stem in each.stems[:_EXAMPLES]}
        for each in test_sets
    }
    judges = (job.params["judge"] for _, job in inputs.get("judgements", {}).values())
    page["judges"] = {j["name"]: planner.shared_names.shortened(j["model"]) for j in judges}
    return planner.add(
        rule,
        title,
        files={name: file for each in test_sets for name, file in _heard(each).items()},
        inputs={role: [job for _, job in jobs.values()] for role, jobs in inputs.items()},
        systems=entries,
        page={"config": planner.shared_names.config, **page},
    )


def _heard(test_set: Evaluation) -> Files:
    """The recordings to play. A sentence that the target lacks gets a sample of its voice."""
    stems = test_set.stems[:_EXAMPLES]
    lacking = [stem for stem in stems if stem not in test_set.references]
    sides = {
        "source": only(test_set.sources, stems),
        "target": only(test_set.references, stems),
        "sample": dict(zip(lacking, test_set.voice.values(), strict=False)),
    }
    return {
        f"{test_set.name}/{side}/{stem}": file
        for side, files in sides.items()
        for stem, file in files.items()
    }


def _train_seconds(system: System, test_sets: Sequence[Evaluation]) -> float:
    """How much of the target's speech the system learns from."""
    speakers = system.settings.get("speakers", test_sets[0].name)
    [recordings] = (list(each.voice.values()) for each in test_sets if each.name == speakers)
    count = system.settings.get("train_pairs") or system.settings.get("train")
    return sum(file.seconds for file in recordings[:count])
