"""What the plans of a converter and of a voice share."""

import json
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import Any

from hmmvc_core.hashes import digest
from hmmvc_core.parallel import batches
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.fingerprints import code_digest
from hmmvc_core.pipeline.job import Job, Plan
from hmmvc_core.pipeline.plan.inputs import Files
from hmmvc_core.speech.features import MAX_RATE, Analysis

MAX_SYSTEMS = 2000
EXAMPLES = 3  # Test sentences that a report plays.
_RANGE_RECORDINGS = 20


class Planner:
    """Collects jobs, and the places of their outputs."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.plan: Plan = {}
        self.outputs: list[tuple[str, str]] = []  # A path in the run's folder, and a job's name.

    def add(
        self,
        stage: str,
        title: str,
        *,
        files: Files | None = None,
        needs: Mapping[str, Sequence[Job]] | None = None,
        modules: Sequence[str] = (),
        **settings: Any,
    ) -> Job:
        """Plan a job, unless an equal one is planned already."""
        files, needs, code = files or {}, needs or {}, code_digest(stage, *modules)
        settings = json.loads(
            json.dumps(settings, default=vars)
        )  # As any other process reads them.
        names = {role: [job.name for job in jobs] for role, jobs in needs.items()}
        contents = [(stem, file.sha256) for stem, file in files.items()]
        name = f"{stage}/{digest(code, settings, contents, names)}"
        upstream_seconds = [sum(job.seconds for job in jobs) for jobs in needs.values()]
        job = Job(
            name=name,
            title=title,
            code=code,
            settings=settings,
            files=files,
            needs=names,
            seconds=max([sum(file.seconds for file in files.values()), *upstream_seconds]),
        )
        return self.plan.setdefault(name, job)

    def publish(self, path: str, job: Job) -> None:
        self.outputs.append((path, job.name))

    def publish_system(self, root: str, name: str, first: bool, outputs: dict[str, Job]) -> None:
        """Put a system's outputs in its own folder, and the first system's at the top as well."""
        for folder in [f"{root}systems/{name}/", *[root] * first]:
            for path, job in outputs.items():
                self.publish(folder + path, job)

    def analysis(self, *speakers: Files) -> Analysis:
        """How to analyse speech for output at the lower of the speakers' usual rates."""
        usual = min(median_low(file.rate for file in files.values()) for files in speakers)
        settings = self.config["analysis"]
        rate = settings["rate"] or min(usual, MAX_RATE)
        return Analysis.for_output(rate, f0_method=settings["f0_method"])

    def pitch_range(self, title: str, files: Files) -> Job:
        sample = dict(list(files.items())[:_RANGE_RECORDINGS])
        return self.add("pitch_range", f"Find the pitch range of {title}", files=sample)

    def features(
        self, title: str, files: Files, pitch_range: Job | None = None, **settings: Any
    ) -> list[Job]:
        """One job for each shard of the files."""
        shards = batches(list(files.items()), self.config["workers"]["shard_size"])
        return [
            self.add(
                "features",
                f"Analyse {title}" + f", shard {number}" * (number > 1),
                files=dict(shard),
                needs={"pitch_range": [pitch_range]} if pitch_range else {},
                **settings,
            )
            for number, shard in enumerate(shards, 1)
        ]

    def score(self, system: str, needs: Mapping[str, list[Job]], texts: dict[str, str]) -> Job:
        recogniser = self.config["recogniser"]
        words: Config = {"recogniser": recogniser, "transcripts": texts if recogniser else {}}
        return self.add("score", f"Score {system}", needs=needs, **words)

    def stated_config(self) -> Config:
        """The config that outputs record. Who did the work, and where it went, change no result."""
        return {k: v for k, v in self.config.items() if k not in ("workers", "output")}
