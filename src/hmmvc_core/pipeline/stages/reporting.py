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
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Bundle, Scored, Speech
from hmmvc_core.report.contents import MAX_CLIPS, Clip, Contents, Example
from hmmvc_core.report.render import render
from hmmvc_core.speech import pitch, world
from hmmvc_core.speech.audio import Audio, read_audio, resample
from hmmvc_core.speech.features import MIN_RATE, Analysis
from hmmvc_core.storage import store

_CLIP_SECONDS = 20


def files_of(system: Any, role: str, input: Any) -> list[Path]:
    """A system's own files in one of the report's inputs."""
    return [getattr(input, role)[index] for index in system["inputs"].get(role, [])]


def results(input: Any, params: Any) -> tuple[list[Result], list[str]]:
    """Each system's scores, under its name and planned settings, and the remarks on them."""
    found, remarks = [], []
    for system in params.systems:
        scored = store.read(files_of(system, "scores", input)[0], Scored)
        verdicts = (store.read(path, Scoresheet) for path in files_of(system, "judgements", input))
        sheet = reduce(_joined, verdicts, scored.sheet)
        found.append(Result(**only(system, ["name", "role", "settings"]), **vars(sheet)))
        remarks += scored.remarks if system["role"] in ("system", "rival") else ()
    return found, remarks


def examples(input: Any, params: Any, mapper: Mapper) -> list[Example]:
    """The sentences to hear: the source if there is one, the systems, and then the target."""
    speakers, texts = next(iter(params.page["examples"].items()))
    heard = [s for s in params.systems if s["settings"].get("speakers", speakers) == speakers]
    systems = {
        system["name"]: store.read(path, Speech)
        for system in heard[: MAX_CLIPS - 2]
        for path in files_of(system, "speech", input)
        if system["role"] in ("system", "rival")
    }

    def recorded(side: str, stem: str) -> Iterator[tuple[str, Audio]]:
        if (file := params.recordings.get(f"{speakers}/{side}/{stem}")) and file.rate:
            yield side.title(), read_audio(file.unchanged())

    def example(stem: str) -> Example:
        made = [(name, s.audio(stem)) for name, s in systems.items() if s.has_audio(stem)]
        clips = mapper(_clip, [*recorded("source", stem), *made, *recorded("target", stem)])
        return Example(stem=stem, transcript=texts[stem], clips=clips)

    return [example(stem) for stem in texts]


def _joined(sheet: Scoresheet, other: Scoresheet) -> Scoresheet:
    """Both sheets' scores, for every stem that either has; NaN where one lacks it."""
    stems = tuple(dict.fromkeys([*other.stems, *sheet.stems]))
    scores = {}
    for part in (sheet, other):
        for name, values in part.scores.items():
            by_stem = dict(zip(part.stems, values, strict=True))
            scores[name] = np.array([by_stem.get(stem, np.nan) for stem in stems])
    return Scoresheet(stems=stems, scores=scores, summary=sheet.summary | other.summary)


def write_report(
    output: Path, params: Any, remarks: Sequence[str], extras: Mapping[str, bytes], **contents: Any
) -> None:
    remarks = list(dict.fromkeys([*params.page["remarks"], *remarks]))
    files = render(
        Contents(
            title=params.page["heading"],
            remarks=[remark.partition("\n")[0] for remark in remarks],
            synthetic=params.page["config"]["synthetic"],
            config=as_yaml(params.page["config"]),
            versions=versions(),
            **contents,
        )
    )
    if remarks:
        files["remarks.txt"] = "".join(f"{remark}\n" for remark in remarks).encode(errors="replace")
    store.write(output, Bundle.of({**files, **extras}))


def _clip(labelled: tuple[str, Audio]) -> Clip:
    label, audio = labelled
    wave = audio.wave[: _CLIP_SECONDS * audio.rate]
    f0 = pitch.track_f0(world.levelled(resample(wave, audio.rate, MIN_RATE)), Analysis())
    return Clip(label=label, wave=wave, rate=audio.rate, f0=f0)
