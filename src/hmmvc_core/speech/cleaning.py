"""Reducing a recording's hum, clipping, reverberation and noise. A clean one is left as it is."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.parallel import Mapper, batches, serial
from hmmvc_core.speech.activity import widened
from hmmvc_core.speech.clipping import surely_clipped
from hmmvc_core.speech.fourier import Spectra, from_spectra, power_of, to_spectra
from hmmvc_core.speech.hum import without_hum

_SEGMENT_S = 20  # It bounds memory, and is long enough to learn a room from.
_SEGMENTS_AT_ONCE = 16
_FADES_PER_SECOND = 2
_LEAST_POWER_KEPT = 1 / 3  # Any less, and the voice itself went. In a hall, half is kept.

# What a recording needs shows in these bands, in frames 16 ms apart.
_BAND_EDGES_HZ = np.array([250, 500, 875, 1375, 2125, 3125, 4700])
_FEWEST_FRAMES = 50
_FEWEST_WITH_PAUSE = 80  # In less, the quietest frames may well be speech.
_HELD_FRAMES, _HELD_DB = 10, 3.0  # Speech changes by twice as much in this time, even in a hall.
_FLOOR_QUANTILE = 0.08
_FALL_FRAMES, _DRY_FALL_DB = 3, 18.5  # Without a room, some loud sounds fall further so soon.
# How far the noise is under the loud sounds, and its gain. Any lower would take weak consonants.
_NOISE_DEPTH_DB, _NOISE_GAIN_DB = (28.0, 31.0), (-9.0, 0.0)
_FLOOR_BIAS = 1.7  # The mean of smoothed noise over its `_FLOOR_QUANTILE`.

# A room is predicted in frames 16 ms apart too.
_DELAY, _TAPS, _ITERATIONS = 2, 16, 2
_HIGHEST_HZ = 8000  # Above it, air and walls soon absorb the sound.
_BINS_AT_ONCE = 32
_LEAST_CONTRAST_DB = 0.3  # Taking out a room lowers the quiet frames more than the loud ones.

_SPARSE_THRESHOLDS = np.geomspace(1e-2, 1e-6, 30, dtype=np.float32)  # Of the highest power.


def cleaned(wave: Floats, rate: int, mapper: Mapper = serial) -> Floats:
    """Return a waveform with less hum, clipping, reverberation and noise; or the same one."""
    wave = without_hum(wave, rate)
    count, fade = len(wave) // (_SEGMENT_S * rate) + 1, rate // _FADES_PER_SECOND
    spans = list(pairwise(np.linspace(0, len(wave), count + 1).astype(int)))
    result = wave
    for group in batches(spans, _SEGMENTS_AT_ONCE):
        segments = [wave[max(start - fade, 0) : end + fade] for start, end in group]
        for (start, end), change in zip(
            group, mapper(partial(_change, rate), segments), strict=True
        ):
            if change is None:
                continue
            # Each segment's change fades in as its neighbour's fades out.
            first, ends = max(start - fade, 0), (float(start == 0), 1, 1, float(end == len(wave)))
            corners = first, first + 2 * fade, end - fade, end + fade
            share = np.interp(first + np.arange(len(change)), np.sort(corners), ends)
            result = wave.copy() if result is wave else result
            result[first : end + fade] += share * change
    return result


def declipped(wave: Floats, rate: int) -> Floats:
    """Restore any peaks that were cut off, and keep the waveform's power.

    Speech has few strong bins, and clipping adds weak ones. So the weak are shrunk, less and less,
    while the samples that were not clipped are put back each time.
    """
    high, low = surely_clipped(wave)
    if not (high.any() or low.any()):
        return wave
    transform, restored = _Transform.with_window(0.064, rate, overlap=4), wave
    for threshold in _SPARSE_THRESHOLDS:
        power = power_of(spectra := transform.spectra(restored)) + 1e-30
        sparse = transform.wave(spectra * (1 - threshold * power.max() / power).clip(0), len(wave))
        restored = np.where(high & (sparse > wave) | low & (sparse < wave), sparse, wave)
    return restored * float(wave.std() / restored.std())


def dereverberated(wave: Floats, rate: int) -> Floats:
    """Subtract what each bin's past predicts, by weighted prediction error (Nakatani et al., 2010).

    The last 32 ms are not used, since they predict the speech itself.
    """
    transform = _Transform.with_window(0.064, rate, overlap=4)
    spectra = transform.spectra(wave)
    for low in range(0, min(spectra.shape[1], _HIGHEST_HZ * transform.size // rate), _BINS_AT_ONCE):
        bins = slice(low, low + _BINS_AT_ONCE)
        spectra[:, bins] = _prediction_error(spectra[:, bins].T).T
    return transform.wave(spectra, len(wave))


def denoised(wave: Floats, rate: int, least_gain_db: float) -> Floats:
    """Apply a Wiener filter, which takes each bin's quietest level for noise."""
    transform = _Transform.with_window(0.032, rate, overlap=4)
    spectra = transform.spectra(wave)
    power = _smoothed(_smoothed(power_of(spectra), 3).T, 3).T + 1e-30
    sustained = _smoothed(power, 5)[transform.near_speech(power)]
    noise = _FLOOR_BIAS * _smoothed(np.quantile(sustained, _FLOOR_QUANTILE, axis=0), 3)
    gains = np.maximum(1 - noise / power, 10 ** (least_gain_db / 20))
    return transform.wave(spectra * gains, len(wave))


@dataclass(frozen=True)
class _Transform:
    """The Fourier transform of overlapping sine windows, and its inverse."""

    hop: int
    overlap: int  # How many windows cover each sample.

    @classmethod
    def with_window(cls, window_s: float, rate: int, *, overlap: int) -> Self:
        return cls(32 * max(1, round(window_s * rate / overlap / 32)), overlap)

    @property
    def size(self) -> int:
        return self.hop * self.overlap

    def spectra(self, wave: Floats) -> Spectra:
        """Return (T, bins). The first and last frames are silent."""
        padded = np.pad(wave.astype(np.float32), (self.size, self.size + self.hop))
        return to_spectra(sliding_window_view(padded, self.size)[:: self.hop] * self._window)

    def wave(self, spectra: Spectra, n_samples: int) -> Floats:
        frames = from_spectra(spectra) * (self._window * (2 / self.overlap))
        rows = np.zeros((len(frames) + self.overlap, self.hop), np.float32)
        for shift, part in enumerate(np.hsplit(frames, self.overlap)):
            rows[shift : shift + len(part)] += part
        return rows.ravel()[self.size :][:n_samples]

    def near_speech(self, power: Floats) -> Bools:
        """Which frames show the background: not long pauses, the ends or digital silence."""
        total = power.sum(axis=1)
        near = widened(total >= total.max() / 100, 12 * self.overlap)
        return near & ~widened(total <= total.max() * 1e-9, self.overlap + 1)

    @property
    def _window(self) -> Floats:
        return np.sin(np.pi * np.arange(self.size, dtype=np.float32) / self.size)


def _change(rate: int, segment: Floats) -> Floats | None:
    """What cleaning adds to a segment, if anything."""
    better = _cleaned_segment(segment, rate)
    return None if better is segment else better - segment


def _cleaned_segment(wave: Floats, rate: int) -> Floats:
    """Try what the levels call for, and keep what helps."""
    levels_db, counted = _band_levels(wave, rate)
    if counted.sum() < _FEWEST_FRAMES:
        return wave
    if (restored := declipped(wave, rate)) is not wave:
        wave, (levels_db, counted) = restored, _band_levels(restored, rate)
    levels_db = levels_db[counted]
    if len(levels_db) < _FEWEST_WITH_PAUSE or _is_held(levels_db):
        return wave
    floor, middle, ceiling = np.quantile(levels_db, [_FLOOR_QUANTILE, 0.65, 0.9], axis=0)
    loud = levels_db >= middle
    falls_db = (levels_db[:-_FALL_FRAMES] - levels_db[_FALL_FRAMES:])[loud[:-_FALL_FRAMES]]
    if len(falls_db) and np.quantile(falls_db, 0.98) < _DRY_FALL_DB:
        dry = dereverberated(wave, rate)
        removed_db = levels_db - _band_levels(dry, rate)[0][counted]
        contrast_db = removed_db.mean() - removed_db[loud].mean()
        if contrast_db > _LEAST_CONTRAST_DB and dry.var() > wave.var() * _LEAST_POWER_KEPT:
            wave = dry
    if gain_db := float(np.interp(np.mean(ceiling - floor), _NOISE_DEPTH_DB, _NOISE_GAIN_DB)):
        quiet = denoised(wave, rate, gain_db)
        if quiet.var() > wave.var() * _LEAST_POWER_KEPT:
            wave = quiet
    return wave


def _is_held(levels_db: Floats) -> bool:
    """Whether most loud sounds last, as sung notes do.

    A held note is as predictable as an echo and as steady as noise, so both remedies would harm it.
    """
    changes_db = np.sqrt(np.mean((levels_db[_HELD_FRAMES:] - levels_db[:-_HELD_FRAMES]) ** 2, 1))
    peaks_db = levels_db[:-_HELD_FRAMES].max(axis=1)
    return bool(np.median(changes_db[peaks_db >= np.median(peaks_db)]) < _HELD_DB)


def _band_levels(wave: Floats, rate: int) -> tuple[Floats, Bools]:
    """Return (T, bands) levels in dB, and which frames are near speech."""
    transform = _Transform.with_window(0.032, rate, overlap=2)
    power = power_of(transform.spectra(wave))
    bands = np.add.reduceat(power, _BAND_EDGES_HZ * transform.size // rate, axis=1)[:, :-1]
    return 10 * np.log10(bands + 1e-30), transform.near_speech(power)


def _prediction_error(tracks: Spectra) -> Spectra:
    """Filter (bins, T) values. Quiet frames weigh most, since the room stands out in them."""
    delayed = np.pad(tracks, ((0, 0), (_DELAY + _TAPS - 1, 0)))
    # As (bins, taps, T), since arithmetic is quickest along a long last axis.
    past = sliding_window_view(delayed, tracks.shape[1], axis=1)[:, :_TAPS].copy()
    conjugate, error = past.conj(), tracks
    for _ in range(_ITERATIONS):
        power = _smoothed(power_of(error), 3)
        power += 1e-4 * power.mean(axis=1, keepdims=True) + 1e-20
        weighted = conjugate * (1 / power).astype(tracks.dtype)[:, None]
        gram = weighted @ past.mT
        ridge = 1e-3 * np.trace(gram, axis1=1, axis2=2).real / _TAPS + 1e-9
        gram += ridge[:, None, None] * np.eye(_TAPS, dtype=np.float32)
        error = tracks - (np.linalg.solve(gram, weighted @ tracks[:, :, None]).mT @ past)[:, 0]
    return error


def _smoothed(rows: Floats, width: int) -> Floats:
    """Each row's mean with its neighbours."""
    offsets = np.arange(width) - width // 2
    return np.mean([rows.take(np.arange(len(rows)) + k, axis=0, mode="clip") for k in offsets], 0)
