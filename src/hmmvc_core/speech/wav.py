"""Writing WAV files that never clip."""

import errno
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arrays import Floats
from hmmvc_core.files import replacing

PEAK = 0.98
_SOFTWARE = "hmmvc"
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
    _write(content, [wave], rate, quiet)
    return content.getvalue()


def write_wav(path: Path, pieces: Iterable[Floats], rate: int, *, quiet: bool = False) -> None:
    """Write consecutive pieces of a waveform, holding only one at a time."""
    with replacing(path) as scratch:
        scratch.touch()  # Unlike libsndfile, this says why a place is unwritable.
        try:
            _write(scratch, pieces, rate, quiet)
        except soundfile.LibsndfileError as error:
            raise OSError(errno.ENOSPC, "It could not be written in full", str(path)) from error


def made_by_hmmvc(path: Path) -> bool:
    """Whether a file carries the mark that these functions leave."""
    try:
        with soundfile.SoundFile(path) as file:
            return file.software.startswith(_SOFTWARE)
    except soundfile.LibsndfileError:
        return False


def _write(target: Path | io.BytesIO, pieces: Iterable[Floats], rate: int, quiet: bool) -> None:
    subtype = "PCM_24" if quiet else "PCM_16"
    with soundfile.SoundFile(target, "w", rate, 1, subtype, format="WAV") as file:
        file.software = _SOFTWARE
        for piece in pieces:
            wave = limited(piece, rate)
            # NumPy makes the same 16 bits several times faster than libsndfile.
            file.write(wave if quiet else np.floor(wave * 2**15).astype(np.int16))
