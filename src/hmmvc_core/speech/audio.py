"""Reading recordings, however they were saved."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr
from numpy.typing import ArrayLike

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.speech.channels import mixing_weights

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".rf64", ".bwf", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf"}
    | {".sph", ".nist", ".flac", ".wv", ".ape", ".ogg", ".oga", ".opus", ".spx", ".mp2", ".mp3"}
    | {".m4a", ".m4b", ".aac", ".qta", ".3ga", ".amr", ".awb", ".wma", ".ac3", ".mka", ".weba"}
    | {".mp4", ".m4v", ".mov", ".3gp", ".3gpp", ".3g2", ".webm", ".mkv", ".avi", ".wmv", ".flv"}
    | {".ogv", ".mpg", ".mpeg", ".mts", ".m2ts"}
)
FILE_RATES = 8_000, 192_000
MAX_SECONDS = 4 * 3600
MAX_CORPUS_SECONDS = 20 * 60  # For one recording of a corpus; `convert` takes longer ones.
_MAX_CHANNELS = 64
_HIGHEST_PEAK = 2.0  # Floats can go far past full scale, where the limiter would crush the output.

_Blocks = Callable[[], Iterable[Floats]]  # Each call starts on (samples, channels) blocks anew.


@dataclass(frozen=True, eq=False)
class Audio:
    """A mono waveform."""

    wave: Floats
    rate: int
    recorded_rate: int  # Its rate before any resampling.


def read_audio(
    source: Path | BinaryIO, rate: int | None = None, *, max_seconds: float = MAX_SECONDS
) -> Audio:
    """Read the whole of a recording as mono float32, at `rate` or else at its own.

    An open file must be able to seek.
    """
    from hmmvc_core.speech.decoding import Decoder  # FFmpeg is slow to load.

    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        decoder = Decoder(file, max_seconds)
        _check_rate(decoder.rate, decoder.name)
        return _mono(decoder.blocks, decoder.channels, decoder.rate, rate)


def as_audio(samples: ArrayLike, own_rate: int, rate: int | None = None) -> Audio:
    """Treat (samples,) or (samples, channels) numbers as `read_audio` treats a file's."""
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or not array.size or array[0].size > _MAX_CHANNELS:
        raise InputError(
            f"need audio of shape (samples,) or (samples, channels); got {array.shape}"
        )
    # 64-bit integers have no usual full scale.
    if array.dtype.kind not in "fi" or array.dtype == np.int64 or not np.isfinite(array).all():
        raise InputError("need audio of finite floats, or of signed integers of up to 32 bits")
    _check_rate(own_rate, "audio")
    full_scale = 2 ** (8 * array.itemsize - 1) if array.dtype.kind == "i" else 1
    block = array.reshape(len(array), -1).astype(np.float32) / np.float32(full_scale)
    return _mono(lambda: [block], block.shape[1], int(own_rate), rate)


def resample(wave: Floats, rate: int, new_rate: int) -> Floats:
    """Return the waveform at another rate."""
    return wave if rate == new_rate else soxr.resample(wave, rate, new_rate)


def _mono(blocks: _Blocks, channels: int, own_rate: int, rate: int | None) -> Audio:
    weights = mixing_weights(blocks(), own_rate) if channels > 1 else None
    mixed = (block[:, 0] if weights is None else block.dot(weights) for block in blocks())
    rate = rate or own_rate
    if rate == own_rate:
        parts = list(mixed)
    else:
        stream = soxr.ResampleStream(own_rate, rate, 1)
        parts = [stream.resample_chunk(block) for block in mixed]
        parts.append(stream.resample_chunk(np.zeros(0, np.float32), last=True))
    wave = np.concatenate(parts) if any(map(len, parts)) else np.zeros(1, np.float32)
    if (peak := max(wave.max(), -wave.min())) > _HIGHEST_PEAK:
        wave /= peak
    return Audio(wave, rate, own_rate)


def _check_rate(rate: int, name: object) -> None:
    if not FILE_RATES[0] <= rate <= FILE_RATES[1]:
        raise InputError(
            f"{name}: its sample rate is {rate} Hz. "
            f"Use a recording of {FILE_RATES[0]} to {FILE_RATES[1]} Hz."
        )
