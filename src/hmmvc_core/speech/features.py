"""What analysis yields, and the settings that it follows."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats

FRAMES_PER_SECOND = 200
MIN_RATE = 16_000  # WORLD's aperiodicity is unusable below 12 kHz.
MAX_RATE = 48_000
SPEECH_THRESHOLD_DB = -20.0
TARGET_APERIODICITY_STEP = 32  # A converter learns its target's from every such frame,
VOICE_APERIODICITY_STEP = 4  # and a voice its own.
DETAIL_STEP = 16  # The envelope's fine detail is taken at every such frame.
NO_DETAIL = np.zeros((0, 0), np.float32)
PASSBAND = 0.9  # The share of the band that resamplers and lossy codecs leave intact.
_CODEC_CUTOFF_HZ = 15_000.0
F0_METHODS = "correlation", "dio", "harvest"
_MAX_ORDER = 100
_MELODY_OCTAVES = 1.0  # Further from the recording's level, F0 is more often wrong than expressive.

# From each rate upward: the cepstral order, and the warping that best follows the mel scale.
_CEPSTRA = {16_000: (24, 0.42), 22_050: (32, 0.455), 32_000: (36, 0.504), 44_100: (40, 0.55)}


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """How one speaker's recordings are analysed."""

    rate: int = MIN_RATE
    bandwidth_hz: float = MAX_RATE  # Above it, the envelope is held level.
    f0_method: str = F0_METHODS[0]
    cleans: bool = True  # Of hum, noise and reverberation.
    fills_holes: bool = False  # Those that lossy codecs leave in the spectrum.
    order: int = 0  # Of the mel-cepstra; 0 stands for the usual one at this rate,
    alpha: float = 0.0  # and likewise for their warping.

    def __post_init__(self) -> None:
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise ValueError(f"rate must be from {MIN_RATE} to {MAX_RATE} Hz; got {self.rate}")
        if self.f0_method not in F0_METHODS:
            raise ValueError(f"f0_method must be one of {F0_METHODS}; got {self.f0_method!r}")
        if not (0 <= self.order <= _MAX_ORDER and abs(self.alpha) < 1 and self.bandwidth_hz > 0):
            raise ValueError(f"impossible order, warping or bandwidth: {self}")
        order, alpha = _CEPSTRA[max(rate for rate in _CEPSTRA if rate <= self.rate)]
        object.__setattr__(self, "order", self.order or order)
        object.__setattr__(self, "alpha", self.alpha or alpha)

    @property
    def output_rate(self) -> int:
        """The rate that speech of this bandwidth is written at."""
        return min(self.rate, round(2 * self.bandwidth_hz / PASSBAND))

    @classmethod
    def for_output(cls, rate: int, *, f0_method: str = F0_METHODS[0]) -> Self:
        """The analysis of a voice that is to be heard at a rate."""
        if rate < MIN_RATE:
            return cls(bandwidth_hz=PASSBAND * rate / 2, f0_method=f0_method)
        return cls(rate=rate, f0_method=f0_method)

    @classmethod
    def for_scoring(cls, rate: int) -> Self:
        """The analysis under which recordings compare: as they are, and as other tools do it."""
        return cls(rate=max(rate, MIN_RATE), f0_method="dio", cleans=False)

    def for_source(self) -> Self:
        """The same, less dependent on how a file was saved: without holes or the band's top."""
        analysis = self.below(min(PASSBAND * self.rate / 2, _CODEC_CUTOFF_HZ))
        return replace(analysis, fills_holes=True)

    def within(self, *file_rates: int) -> Self:
        """The same, kept out of the band that resampling from these rates leaves empty."""
        if set(file_rates) <= {self.rate}:
            return self
        return self.below(PASSBAND * min(self.rate, *file_rates) / 2)

    def below(self, bandwidth_hz: float) -> Self:
        """The same, within a band."""
        return replace(self, bandwidth_hz=min(self.bandwidth_hz, bandwidth_hz))


SCORING = Analysis.for_scoring(MIN_RATE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Features:
    """One utterance, in frames of 5 ms."""

    f0: Floats  # (T,) in Hz; 0 where unvoiced.
    mcep: Floats  # (T, 1 + D) mel-cepstra c0 to cD.
    power_db: Floats  # (T,) against the mean power, for which long pauses do not count.
    aperiodicity: Floats  # (ceil(T / step), B) band aperiodicity in dB; no rows if step is 0.
    aperiodicity_step: int = 1
    # (ceil(T / DETAIL_STEP), K) unwarped cepstra of what `mcep` leaves of the log envelope.
    detail: Floats = field(default_factory=lambda: NO_DETAIL)
    bandwidth_hz: float = MAX_RATE  # Above it, the envelope was held level.
    recording_level: float | None = None  # The `pitch_level` of a recording that this is part of.

    def __len__(self) -> int:
        return len(self.mcep)

    @property
    def cepstra(self) -> Floats:
        """(T, D) c1 to cD: the envelope's shape without its level, which is what mappings map."""
        return self.mcep[:, 1:]

    @property
    def speech(self) -> Bools:
        """(T,) which frames are loud enough to be scored."""
        return self.power_db > SPEECH_THRESHOLD_DB

    @property
    def pitch_level(self) -> float | None:
        """The median log2 F0 of the whole recording's speech; None if none of it is voiced."""
        if self.recording_level is not None:
            return self.recording_level
        return median_octave(self.f0[self.speech])

    def intonation(self) -> Floats:
        """Return (T,) octaves above the recording's own level, interpolated where unvoiced.

        A speaker's level drifts from one recording to the next, so it says little about the speech.
        """
        voiced, level = np.flatnonzero(self.f0), self.pitch_level
        if level is None or not len(voiced):
            return np.zeros_like(self.f0)
        octaves = np.interp(np.arange(len(self)), voiced, np.log2(self.f0[voiced]) - level)
        return octaves.clip(-_MELODY_OCTAVES, _MELODY_OCTAVES).astype(self.f0.dtype)

    @classmethod
    def from_frames(cls, frames: Floats) -> Self:
        """Wrap (T, D) features from elsewhere: every column is mapped, every frame is speech."""
        zeros = np.zeros(len(frames), np.float32)
        return cls(
            f0=zeros,
            mcep=np.column_stack([zeros, frames]).astype(np.float32),
            power_db=zeros,
            aperiodicity=np.zeros((0, 0), np.float32),
            aperiodicity_step=0,
        )


def median_octave(f0: Floats) -> float | None:
    """The median log2 Hz of the voiced frames; None if there are none."""
    return float(np.median(np.log2(f0[f0 > 0]))) if f0.any() else None
