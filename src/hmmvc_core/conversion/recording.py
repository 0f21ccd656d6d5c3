"""Converting a whole recording, of any length, at its own loudness."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.parallel import Mapper, batches, serial
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import Audio, resample
from hmmvc_core.speech.features import Features

MAX_PIECE_S = 20
_MIN_PIECE_S = 8
_PAUSES_PER_SECOND = 10  # A cut goes in the middle of the quietest stretch of this length.
_FADES_PER_SECOND = 50
_PIECES_AT_ONCE = 16


def converted_pieces(
    converter: ConversionModel, audio: Audio, how: Rendering, mapper: Mapper = serial
) -> Iterator[Floats]:
    """Yield the converted recording in consecutive pieces, at `converter.target.output_rate`.

    A long recording is cut in its pauses, and each piece fades into the next.
    """
    overlap, fade = (r // _FADES_PER_SECOND for r in (audio.rate, converter.target.output_rate))
    pieces = [audio.wave[start : end + overlap] for start, end in pairwise(_cuts(audio))]
    tail: Floats = np.zeros(0)
    for group in batches(pieces, _PIECES_AT_ONCE):
        for piece in mapper(partial(_convert_piece, converter, audio.recorded_rate, how), group):
            rising = np.linspace(0, 1, len(tail))
            piece[: len(tail)] = rising * piece[: len(tail)] + (1 - rising) * tail
            body, tail = np.split(piece, [len(piece) - fade * (len(pieces) > 1)])
            yield body
    yield tail


def speak(
    converter: ConversionModel, wave: Floats, source: Features, cepstra: Floats, how: Rendering
) -> Floats:
    """Render one utterance as loud as it came in and, unless its tempo changes, as long."""
    rendered = converter.render(wave, source, cepstra, how)
    if not how.target_tempo:
        rendered = np.pad(rendered[: len(wave)], (0, max(0, len(wave) - len(rendered))))
    rendered = resample(rendered, converter.target.rate, converter.target.output_rate)
    level = rendered.std() if len(rendered) else 0
    return rendered * (wave.std(dtype=float) / level if level > 0 else 0)


def _convert_piece(
    converter: ConversionModel, recorded_rate: int, how: Rendering, wave: Floats
) -> Floats:
    source = converter.envelope.widened(world.analyse(wave, converter.source.within(recorded_rate)))
    return speak(converter, wave, source, converter.mapping.convert(source), how)


def _cuts(audio: Audio) -> list[int]:
    wave, rate = audio.wave, audio.rate
    pause, cuts = rate // _PAUSES_PER_SECOND, [0]
    while len(wave) - cuts[-1] > MAX_PIECE_S * rate:
        first = cuts[-1] + _MIN_PIECE_S * rate
        last = min(cuts[-1] + MAX_PIECE_S * rate, len(wave) - _MIN_PIECE_S * rate)
        stretches = wave[first : last - (last - first) % pause].reshape(-1, pause)
        cuts.append(first + int(stretches.var(axis=1).argmin()) * pause + pause // 2)
    return [*cuts, len(wave)]
