"""What the reports of a converter and of a voice gather alike."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from hmmvc_core.config.reading import as_yaml
from hmmvc_core.corpus.names import only
from hmmvc_core.evaluation.results import Result, Scoresheet
from hmmvc_core.installation import versions
from hmmvc_core.pipeline.stages.records import Bundle, Speech
from hmmvc_core.pipeline.stages.scoring import Scored
from hmmvc_core.report.contents import Contents, Excerpt
from hmmvc_core.report.render import render
from hmmvc_core.speech.audio import Audio
from hmmvc_core.storage import store


class Reporter:
    """Reads a report job's inputs, which the plan lists system by system, and writes its files."""

    def __init__(self, input: Any, params: Any) -> None:
        self.input, self.params = input, params
        self.remarks: list[str] = [*params.page["remarks"]]
        self._systems = {_key(s["name"], s["settings"]): s for s in params.systems}
        self.examples = list(self._examples())

    def files(self, result: Result, role: str) -> list[Path]:
        """A system's own files in one of the job's inputs."""
        places = self._systems[_key(result.name, result.settings)]["inputs"]
        return [getattr(self.input, role)[index] for index in places.get(role, [])]

    def results(self) -> Iterator[Result]:
        """Each system's scores, under its name and planned settings. Their remarks are kept."""
        for system in self.params.systems:
            planned = Result(**only(system, ["name", "role", "settings"]), scores={}, summary={})
            scored = store.read(self.files(planned, "scores")[0], Scored)
            judged = (store.read(path, Scoresheet) for path in self.files(planned, "judgements"))
            self.remarks += scored.remarks if planned.role in ("system", "rival") else ()
            yield Result(**vars(planned) | vars(reduce(_joined, judged, scored.sheet)))

    def write(self, output: Path, extras: Mapping[str, bytes], **contents: Any) -> None:
        page, remarks = self.params.page, list(dict.fromkeys(self.remarks))
        text = "".join(f"{remark}\n" for remark in remarks).encode(errors="replace")
        files = render(
            Contents(
                title=page["heading"],
                examples=self.examples,
                speech=self._speech,
                remarks=[remark.partition("\n")[0] for remark in remarks],
                train_seconds={s["name"]: s["train_seconds"] for s in self.params.systems},
                synthetic=page["config"]["synthetic"],
                judges=page["judges"],
                other_files={**extras, "remarks.txt": text} if remarks else extras,
                config=as_yaml(page["config"]),
                versions=versions(),
                **contents,
            )
        )
        store.write(output, Bundle.of(files))

    def _examples(self) -> Iterator[Excerpt]:
        is_voice = "speakers" not in self.params.systems[0]["settings"]
        for speakers, texts in self.params.page["examples"].items():
            for stem, text in texts.items():
                source, target, sample = (
                    self._recording(f"{speakers}/{side}/{stem}")
                    for side in ("source", "target", "sample")
                )
                yield Excerpt(
                    stem=stem,
                    speakers=None if is_voice else speakers,
                    transcript=text,
                    source=source,
                    target=target or sample,
                    is_paired=not sample,
                )

    def _recording(self, name: str) -> Audio | None:
        file = self.params.recordings.get(name)
        return file.audio() if file and file.rate else None

    def _speech(self, result: Result, stems: Sequence[str]) -> dict[str, Audio]:
        records = [store.read(path, Speech) for path in self.files(result, "speech")]
        return {stem: s.audio(stem) for s in records for stem in stems if s.has_audio(stem)}


def _key(name: str, settings: Mapping[str, Any]) -> tuple[Any, ...]:
    """Baselines have one name for every pair of speakers."""
    return name, settings.get("method"), settings.get("speakers")


def _joined(sheet: Scoresheet, other: Scoresheet) -> Scoresheet:
    """Both sheets' scores, for every stem that either has; NaN where one lacks it."""
    stems = tuple(dict.fromkeys([*other.stems, *sheet.stems]))
    scores = {}
    for part in (sheet, other):
        for name, values in part.scores.items():
            by_stem = dict(zip(part.stems, values, strict=True))
            scores[name] = np.array([by_stem.get(stem, np.nan) for stem in stems])
    return Scoresheet(stems=stems, scores=scores, summary=sheet.summary | other.summary)
