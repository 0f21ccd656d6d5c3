"""Writing audio that never clips: WAV, or a compressed format by the name's ending."""

import io
import struct
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arrays import Floats
from hmmvc_core.files import writing

PEAK = 0.98
# By the name's ending: FFmpeg's container and encoder, and bits a second.
_COMPRESSED = {
    ".flac": ("flac", "flac", 0),
    ".mp3": ("mp3", "libmp3lame", 96_000),
    ".opus": ("opus", "libopus", 64_000),
    ".ogg": ("ogg", "libopus", 64_000),
    ".m4a": ("ipod", "aac", 96_000),
}
OUTPUT_SUFFIXES = ".wav", *_COMPRESSED
_UNKNOWN_SIZE = 2**32 - 1
_QUIET_RMS = 0.005  # Below it, 16 bits would add audible noise.
_LIMITER_BLOCK_S = 0.005
_LIMITER_REACH = 4  # Blocks over which the gain falls before a peak, and recovers after it.


def limited(wave: Floats, rate: int) -> Floats:
    """Turn the waveform down smoothly around any peak that would clip, and nowhere else."""
    if np.abs(wave).max(initial=0) <= PEAK:
        return wave
    block, reach = round(_LIMITER_BLOCK_S * rate), _LIMITER_REACH
    starts = np.arange(0, len(wave), block)
    needed = PEAK / np.maximum(np.maximum.reduceat(np.abs(wave), starts), PEAK)
    # The minimum reaches one block further than the mean, so no sample gets more than it needs.
    lowest = sliding_window_view(np.pad(needed, 2 * reach + 1, "edge"), 2 * reach + 3).min(axis=1)
    gains = sliding_window_view(lowest, 2 * reach + 1).mean(axis=1)
    return wave * np.interp(np.arange(len(wave)), starts, gains)


def is_quiet(wave: Floats) -> bool:
    """Whether a waveform needs 24 bits."""
    mean_square = np.einsum("i,i->", wave, wave, dtype=float) / max(len(wave), 1)
    return bool(mean_square < _QUIET_RMS**2)


def wav_bytes(wave: Floats, rate: int, *, quiet: bool = False) -> bytes:
    """The content of a WAV file."""
    content = io.BytesIO()
    write_audio(content, [wave], rate, quiet=quiet)
    return content.getvalue()


def write_audio(
    target: Path | BinaryIO, pieces: Iterable[Floats], rate: int, *, quiet: bool = False
) -> None:
    """Write consecutive pieces of a waveform, holding only one at a time.

    A stream gets WAV, each piece as soon as it is made. `quiet` asks for 24 bits instead of 16.
    """
    suffix = target.suffix.lower() if isinstance(target, Path) else ".wav"
    waves = (limited(piece, rate) for piece in pieces)
    with writing(target) as file:
        if suffix in _COMPRESSED:
            _encode(file, waves, rate, suffix, quiet)
        else:
            _write_wav(file, waves, rate, width=3 if quiet else 2)


def _write_wav(file: BinaryIO, waves: Iterable[Floats], rate: int, *, width: int) -> None:
    def header(size: int) -> bytes:
        whole = min(36 + size + size % 2, _UNKNOWN_SIZE)
        form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate * width, width, 8 * width)
        return struct.pack("<4sI8s20s4sI", b"RIFF", whole, b"WAVEfmt ", form, b"data", size)

    size = 0
    file.write(header(_UNKNOWN_SIZE))
    for wave in waves:
        samples = _integers(wave, 8 * width).view(np.uint8).reshape(-1, 4)
        size += file.write(samples[:, :width].tobytes())
        file.flush()
    if file.seekable():
        file.seek(-size - len(header(size)), io.SEEK_CUR)
        file.write(header(size))
        file.seek(size, io.SEEK_CUR)
        file.write(bytes(size % 2))


def _encode(file: BinaryIO, waves: Iterable[Floats], rate: int, suffix: str, quiet: bool) -> None:
    import av  # It is slow to load, and WAV does without it.

    kind, codec, bit_rate = _COMPRESSED[suffix]
    allowed = av.Codec(codec, "w").audio_rates or [rate]
    # Encoded in memory, since FFmpeg cannot pass on the error of a full disk.
    content = io.BytesIO()
    with av.open(content, "w", kind, options={"fflags": "+bitexact"}) as container:
        track = container.add_stream(codec, min(r for r in allowed if r >= rate), layout="mono")
        assert isinstance(track, av.AudioStream)
        track.bit_rate = min(bit_rate, 4 * rate)
        if codec == "flac" and quiet:
            track.format = av.AudioFormat("s32")
        start = 0
        for wave in filter(len, waves):
            frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
            frame.rate, frame.pts, frame.time_base = rate, start, Fraction(1, rate)
            start += len(wave)
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
    file.write(content.getbuffer())


def _integers(wave: Floats, bits: int) -> np.ndarray:
    return np.floor(wave * 2 ** (bits - 1)).astype("<i4")
