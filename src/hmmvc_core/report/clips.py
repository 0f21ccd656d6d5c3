"""The audio of a page: embedded while there is room, and then played from the files beside it."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
import soundfile

from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation.results import Result, Setting
from hmmvc_core.report.charts import MAX_SECONDS, line, spectrogram
from hmmvc_core.report.conditions import Condition
from hmmvc_core.report.contents import Contents, Excerpt
from hmmvc_core.report.formats import data_uri
from hmmvc_core.speech import pitch
from hmmvc_core.speech.audio import Audio, resample
from hmmvc_core.speech.features import FRAMES_PER_SECOND, MAX_RATE, MIN_RATE, Analysis
from hmmvc_core.speech.wav import PEAK

_MAX_EXAMPLES = 12
_MAX_CLIPS = 72
_MAX_SAMPLES = 3_000_000  # Of all clips together: 8 MB in the page even if nothing compresses.
_RMS = 0.07
_RIVALS_AT_FIRST = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Talker:
    """What the reader can choose to hear: a speaker, or a condition with one of its seeds."""

    kind: str  # Such as "Source" or "Converted".
    name: str = ""
    is_chosen: bool = False
    results: Sequence[Result] = ()  # One for each speaker pair.

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}".strip()


@dataclass(frozen=True, kw_only=True)
class Clip:
    """One talker's version of a sentence, ready for the page."""

    audio: str
    spectrogram: str
    f0: str  # An SVG path.
    seconds: float
    is_cut: bool


@dataclass(frozen=True, kw_only=True)
class ClipSet:
    """An example, ready for the page. Talkers are known by their places in the playlist."""

    example: Excerpt
    clips: dict[int, Clip]
    files: dict[int, str]  # The relative addresses of those that the page had no room for.
    f0_range: tuple[float, float]


@dataclass(frozen=True)
class Playlist:
    """All that a page can play."""

    talkers: Sequence[Talker]
    sentences: Sequence[ClipSet]


def playlist(contents: Contents) -> Playlist:
    """Embed the speakers, the leader and the rivals, and then the others from the best down."""
    source = Talker(kind="Source", is_chosen=True)
    target = Talker(kind="Recorded" if contents.is_voice else "Target", is_chosen=True)
    talkers = [source, *_talkers(contents), target]
    examples = _spread(contents.examples)
    heard: dict[Excerpt, dict[int, Audio]] = {
        example: {
            i: audio
            for i, audio in [(0, example.source), (len(talkers) - 1, example.target)]
            if audio
        }
        for example in examples
    }
    files: dict[Excerpt, dict[int, str]] = {example: {} for example in examples}

    # Only our own systems have files beside the page, so the others cannot wait for room.
    def can_wait(talker: Talker) -> bool:
        return not talker.is_chosen and talker.results[0].role == "system"

    folder, has_room = "synthesized" if contents.is_voice else "converted", True
    for index, talker in sorted(enumerate(talkers[1:-1], 1), key=lambda item: can_wait(item[1])):
        for result in talker.results:
            own = [each for each in examples if each.speakers == result.settings.get("speakers")]
            has_room = has_room and _has_room([a for each in heard.values() for a in each.values()])
            if has_room or not can_wait(talker):
                speech = contents.speech(result, [example.stem for example in own])
                for example in own:
                    if example.stem in speech:
                        heard[example][index] = speech[example.stem]
            else:
                for example in own:
                    files[example][index] = quote(
                        f"systems/{result.name}/{folder}/{example.stem}.wav", errors="replace"
                    )

    limit_s = _longest_that_fits([audio for each in heard.values() for audio in each.values()])
    sentences = [_sentence(each, heard[each], files[each], limit_s) for each in examples]
    return Playlist(talkers, [sentence for sentence in sentences if sentence.clips])


def _talkers(contents: Contents) -> list[Talker]:
    study = contents.study
    others = study.having("rival")[:_RIVALS_AT_FIRST] or study.having("system")[1:2]
    talkers = []
    for condition in (*study.ranked, *study.having("resynthesised")):
        seeds = condition.levels("seed")
        for seed in seeds:
            kind, name = _naming(contents, condition)
            talkers.append(
                Talker(
                    kind=kind,
                    name=name + f", seed {seed}" * (len(seeds) > 1),
                    is_chosen=seed == seeds[0] and condition in (study.leader, *others),
                    results=[r for r in condition.results if r.settings.get("seed") == seed],
                )
            )
    return talkers


def _naming(contents: Contents, condition: Condition) -> tuple[str, str]:
    if condition.is_baseline:
        return condition.title, ""
    if condition.role == "rival":
        return "Rival", condition.name
    kind = "Synthesised" if contents.is_voice else "Converted"
    is_alone = len(contents.study.ranked) == len(condition.levels("seed")) == 1
    return (kind, "") if is_alone else (f"{kind} by", condition.name)


def _spread(examples: Sequence[Excerpt]) -> list[Excerpt]:
    """Keep every speaker pair's first sentence before any pair's second."""
    by_speakers: dict[Setting, list[Excerpt]] = defaultdict(list)
    for example in examples:
        by_speakers[example.speakers].append(example)
    each = max(_MAX_EXAMPLES // max(len(by_speakers), 1), 1)
    return [example for own in by_speakers.values() for example in own[:each]]


def _n_samples(clips: Sequence[Audio], limit_s: float) -> float:
    return sum(min(len(a.wave) / a.rate, limit_s) * min(a.rate, MAX_RATE) for a in clips)


def _has_room(clips: Sequence[Audio]) -> bool:
    """Whether one more system would surely fit."""
    return len(clips) < _MAX_CLIPS and _n_samples(clips, MAX_SECONDS) < 0.8 * _MAX_SAMPLES


def _longest_that_fits(clips: Sequence[Audio]) -> float:
    limit_s = MAX_SECONDS
    while _n_samples(clips, limit_s) > _MAX_SAMPLES:
        limit_s *= 0.9
    return limit_s


def _sentence(
    example: Excerpt, heard: dict[int, Audio], files: dict[int, str], limit_s: float
) -> ClipSet:
    heard = {i: a for i, a in sorted(heard.items()) if len(a.wave) >= a.rate / FRAMES_PER_SECOND}
    levelled = {index: _levelled(audio, limit_s) for index, audio in heard.items()}
    tracks = {index: _f0(audio) for index, audio in levelled.items()}
    span_s = max((len(audio.wave) / audio.rate for audio in levelled.values()), default=0)
    low, high = _f0_range(list(tracks.values()))
    clips = {}
    for index, audio in levelled.items():
        flac = io.BytesIO()
        soundfile.write(flac, audio.wave, audio.rate, "PCM_16", format="FLAC")
        f0 = np.where(tracks[index] > 0, tracks[index], np.nan)
        clips[index] = Clip(
            audio=data_uri("audio/flac", flac.getvalue()),
            spectrogram=spectrogram(audio, span_s),
            f0=line(
                np.arange(len(f0)) / FRAMES_PER_SECOND / span_s,
                np.log(f0 / low) / np.log(high / low),
            ),
            seconds=len(audio.wave) / audio.rate,
            is_cut=len(heard[index].wave) / heard[index].rate > limit_s,
        )
    return ClipSet(example=example, clips=clips, files=files, f0_range=(low, high))


def _levelled(audio: Audio, limit_s: float) -> Audio:
    """The louder of two clips tends to sound better, so all get one level."""
    rate = min(audio.rate, MAX_RATE)
    kept = np.nan_to_num(np.asarray(audio.wave[: round(limit_s * audio.rate)], np.float64))
    wave = resample(kept, audio.rate, rate)
    return Audio(wave / max(wave.std() / _RMS, np.abs(wave).max() / PEAK, 1e-9), rate, rate)


def _f0(audio: Audio) -> Floats:
    return pitch.track_f0(resample(audio.wave, audio.rate, MIN_RATE), Analysis(rate=MIN_RATE))


def _f0_range(tracks: Sequence[Floats]) -> tuple[float, float]:
    """One axis for all the clips, so that their tracks can be compared."""
    f0 = np.concatenate([[0.0], *tracks])
    low, high = np.percentile(f0[f0 > 0] if np.any(f0 > 0) else [100, 200], [1, 99])
    low, high = 0.9 * low, 1.4 * high  # The axis's upper label needs room.
    return max(10 * np.floor(low / 10), 10), 10 * np.ceil(high / 10)
