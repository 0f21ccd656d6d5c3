"""Converting a whole recording, of any length, at its own loudness."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.mapping.context import averaged
from hmmvc_core.parallel import Mapper, batches, serial
from hmmvc_core.speech.audio import Audio, resample
from hmmvc_core.speech.pieces import Piece, divide

_FADES_PER_SECOND = 50
_PIECES_AT_ONCE = 16
_PHRASE_FRAMES = 601
_PAUSE_POWER = 0.02  # Below it the gain stays as it is, or a pause would get its noise back.


@dataclass(frozen=True, eq=False)
class ConvertedPiece:
    """A piece in the target's voice, with its margins."""

    piece: Piece
    cepstra: Floats  # As the mapping gave them.
    wave: Floats


def convert_recording(
    model: ConversionModel, audio: Audio, how: Rendering, mapper: Mapper = serial
) -> Iterator[Floats]:
    """Yield the converted recording in consecutive pieces, at `model.target.output_rate`.

    `audio` is at `model.source.rate`.
    """
    return joined(convert_pieces(model, audio, how, mapper), model.target.output_rate)


def convert_pieces(
    model: ConversionModel, audio: Audio, how: Rendering, mapper: Mapper = serial
) -> Iterator[ConvertedPiece]:
    """Divide a recording, and convert a few pieces at a time."""
    for group in batches(divide(audio, model.source, mapper), _PIECES_AT_ONCE):
        yield from mapper(partial(_convert, model, how), group)


def joined(pieces: Iterable[ConvertedPiece], rate: int) -> Iterator[Floats]:
    """Yield each piece without its margins, fading in from the one before."""
    tail: Floats = np.zeros(0)
    for converted in pieces:
        piece, spoken = converted.piece, converted.wave
        before, after = (round(n * len(spoken) / len(piece.audio.wave)) for n in piece.margins)
        start = _in_phase(spoken, before, tail) if piece.starts_in_voice else before
        body, rest = np.split(spoken[start:], [len(spoken) - before - after])
        rising = np.linspace(0, 1, len(tail))
        body[: len(tail)] = rising * body[: len(tail)] + (1 - rising) * tail
        tail = rest[: min(rate // _FADES_PER_SECOND, after)]
        yield body


def _convert(model: ConversionModel, how: Rendering, piece: Piece) -> ConvertedPiece:
    """Speak a piece as loud as it came in and, unless its tempo changes, as long."""
    wave, source = piece.audio.wave, piece.features(model.source)
    restored = model.mapping.restored(model.envelope.widened(source), wave)
    cepstra = model.mapping.convert(restored)
    spoken = model.render(wave, source, cepstra, how, restored)
    if not how.target_tempo:
        spoken = np.pad(spoken[: len(wave)], (0, max(0, len(wave) - len(spoken))))
    spoken = resample(spoken, model.target.rate, model.target.output_rate)
    return ConvertedPiece(piece, cepstra, _as_loud_as(wave, spoken, len(source)))


def _as_loud_as(wave: Floats, spoken: Floats, n_frames: int) -> Floats:
    """Give speech a waveform's loudness, phrase by phrase, which the predicted power evens out."""
    if len(spoken) < 2 or not (spoken.any() and wave.any()):
        return np.zeros(len(spoken))
    gains = np.sqrt(_phrase_power(wave, n_frames) / _phrase_power(spoken, n_frames))
    spoken = spoken * np.interp(np.linspace(0, n_frames - 1, len(spoken)), range(n_frames), gains)
    return spoken * (wave.std(dtype=float) / spoken.std())


def _phrase_power(wave: Floats, n_frames: int) -> Floats:
    """The (T,) power around each frame, against the mean."""
    squares = np.square(wave, dtype=float)
    power = np.add.reduceat(squares, np.arange(n_frames) * len(wave) // n_frames)
    around = averaged(np.pad(power / power.mean(), 1), (0, _PHRASE_FRAMES))
    return around[1:-1] + _PAUSE_POWER


def _in_phase(wave: Floats, start: int, tail: Floats) -> int:
    """The sample, at or just before `start`, from which a waveform best goes on as `tail` does."""
    earliest = start - len(tail)
    return earliest + int(np.correlate(wave[earliest : start + len(tail)], tail).argmax())
