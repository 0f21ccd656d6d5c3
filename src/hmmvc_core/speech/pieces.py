"""Dividing a recording to convert into pieces that can be analysed one by one."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech import world
from hmmvc_core.speech.activity import frame_power, has_speech, loud_frames, typical_power, widened
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.cleaning import cleaned
from hmmvc_core.speech.cutting import cuts
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Analysis, Features, median_octave
from hmmvc_core.speech.pitch import track_f0
from hmmvc_core.speech.recordings import fitted_to

_MAX_PIECE_S = 20
_MIN_PIECE_S = 8
_LEVEL_STEP_DB = 8.0  # Phrases that differ by more are analysed apart, each at its own level.

# In frames.
_SHORT_MARGIN = 8  # Enough for a window of the analysis, and for a fade.
_LONG_MARGIN = 300  # As far as the prediction of the melody looks.
_SHORTEST_PAUSE = 50
_SHORTEST_PHRASE = 80  # Of voiced frames.


@dataclass(frozen=True, eq=False, kw_only=True)
class Piece:
    """A stretch of a recording, with margins that belong to its neighbours."""

    audio: Audio
    margins: tuple[int, int]  # In samples.
    starts_in_voice: bool  # There was no pause to cut in.
    f0: Floats
    recording_level: float | None  # None if the piece is the whole recording.

    def features(self, analysis: Analysis) -> Features:
        """Analyse the piece with its margins."""
        features = world.analyse(self.audio.wave, fitted_to(analysis, self.audio), f0=self.f0)
        return replace(features, recording_level=self.recording_level)


def divide(audio: Audio, analysis: Analysis, mapper: Mapper = serial) -> list[Piece]:
    """Cut where the loudness changes much, and in enough pauses to keep every piece short."""
    if analysis.cleans:
        audio = replace(audio, wave=cleaned(audio.wave, audio.rate, mapper))
    f0, power = _survey(audio, analysis, mapper)
    sections = [0, *_level_changes(f0, power), len(f0)]
    bounds = [cut for section in pairwise(sections) for cut in _pauses(audio, *section)]
    level = median_octave(f0[loud_frames(power)]) if len(bounds) > 1 else None
    in_voice = widened(f0 > 0, _SHORT_MARGIN)
    margins = {cut: _LONG_MARGIN if in_voice[cut] else _SHORT_MARGIN for cut in bounds}
    pieces = []
    for start, end in pairwise([*bounds, len(f0)]):
        first, last = max(0, start - margins[start]), end + margins.get(end, 0)
        excerpt = _excerpt(audio, first, last)
        own = len(_excerpt(audio, start, end).wave)
        before = len(_excerpt(audio, first, start).wave)
        frames = first + np.arange(len(excerpt.wave) * FRAMES_PER_SECOND // audio.rate + 1)
        pieces.append(
            Piece(
                audio=excerpt,
                margins=(before, len(excerpt.wave) - before - own),
                starts_in_voice=bool(start and in_voice[start]),
                f0=f0.take(frames, mode="clip"),
                recording_level=level,
            )
        )
    return pieces


def _survey(audio: Audio, analysis: Analysis, mapper: Mapper) -> tuple[Floats, Floats]:
    """Return the (T,) F0 and power of a whole recording."""
    n_frames = len(audio.wave) * FRAMES_PER_SECOND // audio.rate + 1
    spans = list(pairwise([*_pauses(audio, 0, n_frames), n_frames]))
    firsts = [max(0, start - _SHORT_MARGIN) for start, _ in spans]
    excerpts = [
        _excerpt(audio, first, end + _SHORT_MARGIN).wave
        for first, (_, end) in zip(firsts, spans, strict=True)
    ]
    tracks = mapper(partial(_f0_and_power, analysis), excerpts)
    f0, power = np.hstack(
        [
            track.take(np.arange(*span) - first, axis=1, mode="clip")
            for track, span, first in zip(tracks, spans, firsts, strict=True)
        ]
    )
    loud = loud_frames(power)
    for (start, end), excerpt in zip(spans, excerpts, strict=True):
        # Alone in an excerpt, hum looks like a held note.
        if not (loud[start:end].any() or has_speech(excerpt, audio.rate)):
            f0[start:end] = 0
    return f0, power


def _f0_and_power(analysis: Analysis, wave: Floats) -> Floats:
    f0 = track_f0(world.levelled(wave, analysis.rate), analysis)
    return np.array([f0, frame_power(wave, analysis.rate)])


def _level_changes(f0: Floats, power: Floats) -> list[int]:
    """The frames, in pauses, after which the speech is much louder or softer than before."""
    voiced = np.flatnonzero(f0)
    phrases = np.split(voiced, np.flatnonzero(np.diff(voiced) > _SHORTEST_PAUSE) + 1)
    phrases = [phrase for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE]
    levels_db = [10 * np.log10(typical_power(power[phrase])) for phrase in phrases]
    changes, first = [], 0
    for index in range(1, len(phrases)):
        if abs(levels_db[index] - levels_db[first]) > _LEVEL_STEP_DB:
            start, end = phrases[index - 1][-1], phrases[index][0]
            sums = np.convolve(power[start:end], np.ones(_SHORTEST_PAUSE // 2), "valid")
            changes.append(int(start + sums.argmin()) + _SHORTEST_PAUSE // 4)
            first = index
    return changes


def _pauses(audio: Audio, start: int, end: int) -> list[int]:
    """The first frames of the pieces between two frames."""
    wave = _excerpt(audio, start, end).wave
    samples = cuts(wave, audio.rate, shortest_s=_MIN_PIECE_S, longest_s=_MAX_PIECE_S)
    return [start + sample * FRAMES_PER_SECOND // audio.rate for sample in samples[:-1]]


def _excerpt(audio: Audio, start: int, end: int) -> Audio:
    first, last = (frame * audio.rate // FRAMES_PER_SECOND for frame in (start, end))
    return replace(audio, wave=audio.wave[first:last])
