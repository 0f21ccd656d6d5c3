"""Reading recordings, however they were saved."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".rf64", ".flac", ".aif", ".aiff", ".aifc"}
    | {".ogg", ".oga", ".opus", ".mp3", ".au", ".caf", ".sph"}
)
FILE_RATES = 8_000, 192_000
MAX_SECONDS = 4 * 3600
MAX_CORPUS_SECONDS = 20 * 60  # For one recording of a corpus; `convert` takes longer ones.
_MAX_CHANNELS = 64
_BLOCK_SAMPLES = 2**18
# libsndfile reads a cut-off file without complaint, but its log tells.
_SHORT_DATA = re.compile(r"(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)")
_BROKEN_OGG = "Junk after the last page", "lacks an end-of-stream bit"
_STREAMED_BYTES = 0x7F00_0000  # A writer that cannot seek promises at least this much.

_Blocks = Callable[[], Iterable[Floats]]  # Each call starts on (samples, channels) blocks anew.


@dataclass(frozen=True, eq=False)
class Audio:
    """A mono waveform."""

    wave: Floats
    rate: int
    recorded_rate: int  # Its rate before any resampling.


def read_audio(path: Path, rate: int | None = None, *, max_seconds: float = MAX_SECONDS) -> Audio:
    """Read any recording as mono float32, at `rate` or else at its own."""
    with _opened(path, max_seconds) as file:
        return _mono(partial(_blocks, file, path), file.channels, file.samplerate, rate)


def as_audio(samples: ArrayLike, own_rate: int, rate: int | None = None) -> Audio:
    """Treat (samples,) or (samples, channels) numbers as `read_audio` treats a file's."""
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or not array.size or array[0].size > _MAX_CHANNELS:
        raise InputError(
            f"need audio of shape (samples,) or (samples, channels); got {array.shape}"
        )
    if array.dtype.kind not in "fi" or not np.isfinite(array).all():
        raise InputError("need audio of finite floats or of signed integers")
    _check_rate(own_rate, "audio")
    full_scale = 2 ** (8 * array.itemsize - 1) if array.dtype.kind == "i" else 1
    block = array.reshape(len(array), -1).astype(np.float32) / np.float32(full_scale)
    return _mono(lambda: [block], block.shape[1], int(own_rate), rate)


def resample(wave: Floats, rate: int, new_rate: int) -> Floats:
    """Return the waveform at another rate."""
    return wave if rate == new_rate else soxr.resample(wave, rate, new_rate)


def _mono(blocks: _Blocks, channels: int, own_rate: int, rate: int | None) -> Audio:
    weights = _channel_weights(blocks) if channels > 1 else np.ones(1, np.float32)
    mixed = (block.dot(weights) for block in blocks())
    if not rate or rate == own_rate:
        return Audio(np.concatenate(list(mixed)), own_rate, own_rate)
    stream = soxr.ResampleStream(own_rate, rate, 1)
    parts = [stream.resample_chunk(block) for block in mixed]
    parts.append(stream.resample_chunk(np.zeros(0, np.float32), last=True))
    wave = np.concatenate(parts)
    return Audio(wave if len(wave) else np.zeros(1, np.float32), rate, own_rate)


@contextmanager
def _opened(path: Path, max_seconds: float) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(os.fsencode(path)) as file:
            _check_header(file, path, max_seconds)
            yield file
    except soundfile.LibsndfileError as error:
        with path.open("rb") as content:  # Unlike libsndfile, this says why a file is unreadable.
            cause = "it is damaged, truncated or not audio" if content.read(1) else "it is empty"
        raise InputError(
            f"{path}: {cause} ({error.error_string.rstrip('.')}). Replace or remove it."
        ) from error


def _check_header(file: soundfile.SoundFile, path: Path, max_seconds: float) -> None:
    short = _SHORT_DATA.search(file.extra_info)
    if short and int(short[2]) + 8 < int(short[1]) < _STREAMED_BYTES:
        raise _truncated(path)
    _check_rate(file.samplerate, path)
    if all(sign in file.extra_info for sign in _BROKEN_OGG):
        raise _truncated(path)
    if file.frames > max_seconds * file.samplerate:
        raise InputError(
            f"{path}: it lasts {-(-file.frames // file.samplerate // 60)} minutes, over the limit "
            f"of {max_seconds / 60:.0f}. Cut it into shorter recordings."
        )
    if file.frames == 0:
        raise InputError(f"{path}: it is empty (it holds no samples). Replace or remove it.")


def _check_rate(rate: int, name: object) -> None:
    if not FILE_RATES[0] <= rate <= FILE_RATES[1]:
        raise InputError(
            f"{name}: its sample rate is {rate} Hz. "
            f"Use a recording of {FILE_RATES[0]} to {FILE_RATES[1]} Hz."
        )


def _blocks(file: soundfile.SoundFile, path: Path) -> Iterator[Floats]:
    file.seek(0)
    n_read = 0
    while len(block := file.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
        if not np.isfinite(block).all():
            raise InputError(f"{path}: it holds NaN or infinite samples. Export it again.")
        n_read += len(block)
        yield block
    if n_read < 0.9 * file.frames:  # An MP3 header may only estimate the length.
        raise _truncated(path)


def _channel_weights(blocks: _Blocks) -> Floats:
    """A mix as loud as the loudest channel, in which inverted channels do not cancel."""
    centred = (block - block.mean(axis=0, dtype=np.float64) for block in blocks())
    scatter = np.sum([block.T @ block for block in centred], axis=0)
    loudest = scatter.diagonal().argmax()
    signs = np.where(scatter[loudest] < 0, -1.0, 1.0)
    mixed_power = signs @ scatter @ signs
    gain = np.sqrt(scatter[loudest, loudest] / mixed_power) if mixed_power > 0 else 0.0
    return (gain * signs).astype(np.float32)


def _truncated(path: Path) -> InputError:
    return InputError(f"{path}: it is truncated (it ends before its header says). Copy it again.")
