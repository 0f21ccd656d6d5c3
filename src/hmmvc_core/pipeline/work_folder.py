"""The intermediates in RUN/.hmmvc, and when they are deleted."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmmvc_core.corpus.survey import Manifest
from hmmvc_core.files import SCRATCH_PATTERN, replacing
from hmmvc_core.plan.job import Plan


@dataclass(frozen=True)
class WorkFolder:
    """Keeps the outputs of earlier plans too, so that going back to one recomputes nothing."""

    path: Path

    def output(self, name: str) -> Path:
        return self.path / f"{name}.h5"

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def manifest(self) -> Manifest:
        return Manifest(self.path / "manifest.json")

    def finished(self) -> list[str]:
        """The names of the jobs whose outputs are here."""
        return sorted(f"{path.parent.name}/{path.stem}" for path in self.path.glob("*/*.h5"))

    def read(self, name: str) -> dict[str, Any]:
        """One of the folder's JSON files; empty if it is missing or damaged."""
        with suppress(FileNotFoundError, ValueError):
            return json.loads((self.path / name).read_bytes())
        return {}

    def write(self, name: str, content: dict[str, Any]) -> None:
        with replacing(self.path / name) as scratch:
            scratch.write_text(json.dumps(content, default=vars))

    def enter(self, plan: Plan) -> None:
        """Note which files and jobs each job is made from."""
        entries = {
            name: [[file.sha256 for file in job.files.values()], job.upstream]
            for name, job in plan.items()
        }
        self.write("sources.json", self.read("sources.json") | entries)

    def drop_orphans(self, goal: str) -> None:
        """Delete all that was made from a file that has since been removed or changed."""
        present, kept = self.manifest().present(), set[str]()
        for name, (hashes, upstream) in self.read("sources.json").items():
            if present.issuperset(hashes) and kept.issuperset(upstream):
                kept.add(name)
        self.keep_only({name for name in kept if name == goal or not name.startswith("publish/")})

    def published(self) -> list[str]:
        """The names of the jobs that the files in the run's folder came from."""
        sources = self.read("sources.json")
        names = dict.fromkeys(name for name in self.finished() if name.startswith("publish/"))
        for name in reversed(sources):  # A job was entered after those that it needs.
            names |= dict.fromkeys(sources[name][1] if name in names else [])
        return list(names)

    def keep_only(self, names: Collection[str]) -> int:
        """Delete the files of all other jobs, and what kills left. Return the bytes freed."""
        files = [
            path
            for pattern in ("*/*.h5", "logs/*/*.log", "benchmarks/*/*.tsv")
            for path in self.path.glob(pattern)
            if f"{path.parent.name}/{path.stem}" not in names
        ]
        if any(path.parent.name == "judge" for path in files):  # It holds speakers' embeddings.
            files += self.path.glob("judge/cache/*")
        files += [*self.path.glob(SCRATCH_PATTERN), *self.path.glob(f"*/{SCRATCH_PATTERN}")]
        freed = sum(path.stat().st_size for path in files)
        for path in files:
            path.unlink(missing_ok=True)
        sources = self.read("sources.json")
        self.write("sources.json", {name: sources[name] for name in sources if name in names})
        return freed
