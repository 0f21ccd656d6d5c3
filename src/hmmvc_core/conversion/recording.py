"""Converting a whole recording, of any length, at its own loudness."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.parallel import Mapper, batches, serial
from hmmvc_core.speech.audio import Audio, resample
from hmmvc_core.speech.pieces import Piece, divide

_FADES_PER_SECOND = 50
_PIECES_AT_ONCE = 16


def convert_recording(
    model: ConversionModel, audio: Audio, how: Rendering, mapper: Mapper = serial
) -> Iterator[Floats]:
    """Yield the converted recording in consecutive pieces, at `model.target.output_rate`.

    `audio` is at `model.source.rate`. Each piece fades into the next.
    """
    fade = model.target.output_rate // _FADES_PER_SECOND
    tail: Floats = np.zeros(0)
    for group in batches(divide(audio, model.source, mapper), _PIECES_AT_ONCE):
        for piece, spoken in zip(group, mapper(partial(_convert, model, how), group), strict=True):
            before, after = (round(n * len(spoken) / len(piece.audio.wave)) for n in piece.margins)
            start = _in_phase(spoken, before, tail) if piece.starts_in_voice else before
            body, rest = np.split(spoken[start:], [len(spoken) - before - after])
            rising = np.linspace(0, 1, len(tail))
            body[: len(tail)] = rising * body[: len(tail)] + (1 - rising) * tail
            tail = rest[: min(fade, after)]
            yield body


def _convert(model: ConversionModel, how: Rendering, piece: Piece) -> Floats:
    """Speak a piece as loud as it came in and, unless its tempo changes, as long."""
    wave, source = piece.audio.wave, piece.features(model.source)
    restored = model.mapping.restored(model.envelope.widened(source), wave)
    spoken = model.render(wave, source, model.mapping.convert(restored), how, restored)
    if not how.target_tempo:
        spoken = np.pad(spoken[: len(wave)], (0, max(0, len(wave) - len(spoken))))
    spoken = resample(spoken, model.target.rate, model.target.output_rate)
    level = spoken.std() if len(spoken) else 0
    return spoken * (wave.std(dtype=float) / level if level > 0 else 0)


def _in_phase(wave: Floats, start: int, tail: Floats) -> int:
    """The sample, at or just before `start`, from which a waveform best goes on as `tail` does."""
    earliest = start - len(tail)
    return earliest + int(np.correlate(wave[earliest : start + len(tail)], tail).argmax())
