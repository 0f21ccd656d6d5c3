"""What the plans of a converter and of a voice share."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any

from hmmvc_core.config.fields import Point
from hmmvc_core.config.settings import Config
from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.shared_names import SharedNames
from hmmvc_core.errors import InputError
from hmmvc_core.hashes import digest
from hmmvc_core.parallel import batches
from hmmvc_core.plan.fingerprints import Fingerprints
from hmmvc_core.plan.job import Job, Plan, hash_in
from hmmvc_core.speech.features import MAX_RATE, Analysis

MAX_SYSTEMS = 2000


class Planner:
    """Collects jobs, and the places of their outputs."""

    def __init__(self, config: Config, code: Fingerprints, existing: Iterable[str]) -> None:
        """`existing` names the finished jobs, whose labels stay as they are."""
        self.config, self.shared_names, self._code = config, SharedNames(config), code
        self.plan: Plan = {}
        self.outputs: list[tuple[str, str]] = []  # A path in the run's folder, and a job's name.
        self._names = {hash_in(name): name for name in existing}

    def add(
        self,
        rule: str,
        title: str,
        *,
        files: Files | None = None,
        inputs: Mapping[str, Sequence[Job]] | None = None,
        modules: Sequence[str | Path] = (),
        **params: Any,
    ) -> Job:
        """Plan a job, unless an equal one is planned already."""
        files, inputs, code = files or {}, inputs or {}, self._code.of_rule(rule, *modules)
        params = json.loads(json.dumps(params, default=vars))  # As another process would read them.
        names = {role: [job.name for job in jobs] for role, jobs in inputs.items()}
        contents = [(stem, file.key) for stem, file in files.items()]
        upstream = {role: list(map(hash_in, each)) for role, each in names.items()}
        key = digest(rule, code, params, contents, upstream)
        label = "-".join(re.findall(r"[a-z0-9_]+", title.replace("'", "").lower())[1:])[:80]
        upstream_seconds = [sum(job.seconds for job in jobs) for jobs in inputs.values()]
        job = Job(
            name=self._names.setdefault(key, f"{rule}/{label or rule}.{key}"),
            title=title,
            code=code,
            params=params,
            files=files,
            inputs=names,
            seconds=max([sum(file.seconds for file in files.values()), *upstream_seconds]),
        )
        return self.plan.setdefault(job.name, job)

    def publish(self, path: str, job: Job) -> None:
        self.outputs.append((path, job.name))

    def publish_systems(
        self, root: str, systems: dict[str, dict[str, list[Job]]], paths: dict[str, str]
    ) -> None:
        """Put each system's outputs in its own folder, and the first's at the top as well."""
        for number, (name, jobs) in enumerate(systems.items()):
            for folder in [f"{root}systems/{name}/", *[root] * (number == 0)]:
                self.outputs += [
                    (folder + paths[role], job.name) for role in paths for job in jobs.get(role, [])
                ]

    def features(self, title: str, files: Files, **recipe: Any) -> list[Job]:
        """One job for each shard of the files."""
        shards = batches(list(files.items()), self.config.workers.shard_size)
        return [
            self.add(
                "features",
                f"Analyse {title}" + f", shard {number}" * (number > 1),
                files=dict(shard),
                recipe=recipe,
            )
            for number, shard in enumerate(shards, 1)
        ]


def analysis_for(point: Point, *speakers: Files) -> Analysis:
    """How to analyse speech for output at the lower of the speakers' usual rates."""
    usual = min(median_low(file.rate for file in files.values()) for files in speakers)
    return Analysis.for_output(point["rate"] or min(usual, MAX_RATE), f0_method=point["f0_method"])


def distinct_points(section: str, points: Iterable[Point], copies: int = 1) -> list[Point]:
    """The points of a sweep without repeats, unless there are too many."""
    found = list({repr(point): point for point in islice(points, 100 * MAX_SYSTEMS)}.values())
    if len(found) * copies > MAX_SYSTEMS:
        raise InputError(f"{section}: the sweep has over {MAX_SYSTEMS} systems. Split it.")
    return found


def varied(points: Sequence[Point], besides: Sequence[str]) -> list[str]:
    """The settings in which the points differ."""
    names = (name for name in points[0] if name not in besides)
    return [name for name in names if len({point[name] for point in points}) > 1]


def spelt(point: Point, names: Iterable[str]) -> list[str]:
    """The parts of a system's name, such as `states-8`."""
    values = ((name, point[name]) for name in names)
    return [f"{n}-{v:g}" if isinstance(v, float) else f"{n}-{v}".lower() for n, v in values]
