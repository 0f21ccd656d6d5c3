"""What analysis yields, and the settings that it follows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats

FRAMES_PER_SECOND = 200
MIN_RATE = 16_000  # WORLD's aperiodicity is unusable below 12 kHz.
MAX_RATE = 48_000
SPEECH_THRESHOLD_DB = -20.0
TARGET_APERIODICITY_STEP = 16  # A converter learns its target's from every such frame,
VOICE_APERIODICITY_STEP = 4  # and a voice its own.
PASSBAND = 0.9  # The share of the band that resamplers and lossy codecs leave intact.
_CODEC_CUTOFF_HZ = 15_000.0
_SCORING_FLOOR_HZ = 71 / 2**0.5  # One of DIO's bands below WORLD's default, for deep voices.

# From each rate upward: the cepstral order, and the warping that best follows the mel scale.
_CEPSTRA = {16_000: (24, 0.42), 22_050: (32, 0.455), 32_000: (36, 0.504), 44_100: (40, 0.55)}


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """How one speaker's recordings are analysed."""

    rate: int = MIN_RATE
    bandwidth_hz: float = MAX_RATE  # Above it, the envelope is held level.
    f0_floor_hz: float = 71.0
    f0_ceil_hz: float = 800.0
    f0_method: str = "dio"

    def __post_init__(self) -> None:
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise ValueError(f"rate must be from {MIN_RATE} to {MAX_RATE} Hz; got {self.rate}")
        if not 20 <= self.f0_floor_hz < self.f0_ceil_hz <= 2000:
            raise ValueError(f"impossible F0 range: {self.f0_floor_hz} to {self.f0_ceil_hz} Hz")

    @property
    def order(self) -> int:
        return self._cepstra[0]

    @property
    def alpha(self) -> float:
        return self._cepstra[1]

    @property
    def output_rate(self) -> int:
        """The rate that speech of this bandwidth is written at."""
        return min(self.rate, round(2 * self.bandwidth_hz / PASSBAND))

    @classmethod
    def for_output(cls, rate: int, *, f0_method: str = "dio") -> Self:
        """The analysis of a voice that is to be heard at a rate."""
        if rate < MIN_RATE:
            return cls(bandwidth_hz=PASSBAND * rate / 2, f0_method=f0_method)
        return cls(rate=rate, f0_method=f0_method)

    @classmethod
    def for_scoring(cls, rate: int, file_rates: Collection[int]) -> Self:
        """The analysis under which recordings of any voices, made at these rates, compare."""
        analysis = cls(rate=max(rate, MIN_RATE), f0_floor_hz=_SCORING_FLOOR_HZ)
        return analysis.within(*file_rates)

    def for_source(self) -> Self:
        """The same without the top of the band, which depends on how a file was saved."""
        return self._below(min(PASSBAND * self.rate / 2, _CODEC_CUTOFF_HZ))

    def within(self, *file_rates: int) -> Self:
        """The same, kept out of the band that resampling from these rates leaves empty."""
        if set(file_rates) <= {self.rate}:
            return self
        return self._below(PASSBAND * min(self.rate, *file_rates) / 2)

    def _below(self, bandwidth_hz: float) -> Self:
        return replace(self, bandwidth_hz=min(self.bandwidth_hz, bandwidth_hz))

    @property
    def _cepstra(self) -> tuple[int, float]:
        return _CEPSTRA[max(rate for rate in _CEPSTRA if rate <= self.rate)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Features:
    """One utterance, in frames of 5 ms."""

    f0: Floats  # (T,) in Hz; 0 where unvoiced.
    mcep: Floats  # (T, 1 + D) mel-cepstra c0 to cD.
    power_db: Floats  # (T,) against the utterance's mean power.
    aperiodicity: Floats  # (ceil(T / step), B) band aperiodicity in dB; no rows if step is 0.
    aperiodicity_step: int = 1
    bandwidth_hz: float = MAX_RATE  # Above it, the envelope was held level.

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
