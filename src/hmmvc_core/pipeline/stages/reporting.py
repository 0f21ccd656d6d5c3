"""What the reports of a converter and of a voice gather alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hmmvc_core.evaluation.results import Result, Scoresheet
from hmmvc_core.installation import versions
from hmmvc_core.pipeline.config import as_yaml
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.records import Bundle, Speech
from hmmvc_core.report.contents import MAX_CLIPS, Clip, Contents, Example
from hmmvc_core.report.render import render
from hmmvc_core.speech import pitch, world
from hmmvc_core.speech.audio import Audio, read_audio, resample
from hmmvc_core.speech.features import MIN_RATE, Analysis
from hmmvc_core.storage import store

_CLIP_SECONDS = 20
_CLIP_ANALYSIS = Analysis.for_scoring(MIN_RATE, ())


def results(job: RunningJob) -> list[Result]:
    """Each system's scores, under its name and planned settings."""
    sheets = (store.read(path, Scoresheet) for path in job.inputs("score"))
    systems = zip(job.settings["systems"], sheets, strict=True)
    return [Result(**system, **vars(sheet)) for system, sheet in systems]


def examples(job: RunningJob) -> list[Example]:
    """The sentences to hear: the source if there is one, the systems, and then the target."""
    heard = list(zip(job.settings["heard"], job.inputs("speech"), strict=True))[: MAX_CLIPS - 2]
    systems = {name: store.read(path, Speech) for name, path in heard}

    def recorded(side: str, stem: str) -> Iterator[tuple[str, Audio]]:
        if (file := job.files.get(f"{side}/{stem}")) and file.rate:
            yield side.title(), read_audio(file.unchanged())

    def example(stem: str) -> Example:
        made = [(name, s.audio(stem)) for name, s in systems.items() if s.has_audio(stem)]
        clips = job.mapper(_clip, [*recorded("source", stem), *made, *recorded("target", stem)])
        return Example(stem=stem, transcript=job.settings["examples"][stem], clips=clips)

    return [example(stem) for stem in job.settings["examples"]]


def write_report(
    job: RunningJob, remarks: Sequence[str], extras: Mapping[str, bytes], **contents: Any
) -> None:
    remarks = list(dict.fromkeys([*job.settings["remarks"], *remarks]))
    files = render(
        Contents(
            title=job.settings["heading"],
            remarks=remarks,
            synthetic=job.settings["config"]["synthetic"],
            config=as_yaml(job.settings["config"]),
            versions=versions(),
            **contents,
        )
    )
    if remarks:
        files["remarks.txt"] = "".join(f"{remark}\n" for remark in remarks).encode(errors="replace")
    job.write(Bundle.of({**files, **extras}))


def _clip(labelled: tuple[str, Audio]) -> Clip:
    label, audio = labelled
    wave = audio.wave[: _CLIP_SECONDS * audio.rate]
    f0 = pitch.track_f0(world.levelled(resample(wave, audio.rate, MIN_RATE)), _CLIP_ANALYSIS)
    return Clip(label=label, wave=wave, rate=audio.rate, f0=f0)
