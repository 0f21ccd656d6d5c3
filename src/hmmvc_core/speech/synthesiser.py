"""Speech from frames: glottal pulses and noise, through the spectral envelope."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.filtering import LOG_POWER_PER_DB, Framing, log_mean_power, minimum_phase
from hmmvc_core.speech.fourier import Spectra
from hmmvc_core.speech.melcepstrum import to_log_spectrum
from hmmvc_core.speech.world import ANALYSIS_RMS, SYNTHESIS_F0_HZ

# WORLD's bands of aperiodicity lie this far apart, between fixed values at both ends.
_BAND_SPACING_HZ = 3000.0
_APERIODICITY_AT_0_HZ_DB = -60.0
_LOG_POWER_LIMIT = 60.0  # Keeps absurd cepstra finite in single precision.


@dataclass(frozen=True, kw_only=True)
class Synthesiser:
    """An alternative to WORLD's synthesis, from the same features."""

    # The glottis opens slowly before each closure, which a minimum-phase filter cannot imitate.
    opening_hz: float = 150.0
    # The analysis smears a recording's rumble over this band wherever there is no voice,
    rumble_hz: tuple[float, float] = 450.0, 900.0
    # so it is cut there: most in pauses, and a little in consonants.
    rumble_cut_db: tuple[float, float] = 15.0, 3.0
    pause_db: tuple[float, float] = -32.0, -18.0

    def synthesise(
        self,
        *,
        f0: Floats,
        mcep: Floats,
        aperiodicity: Floats,
        analysis: Analysis,
        power_db: Floats | None = None,
        detail: Floats | None = None,
    ) -> Floats:
        """Return a waveform of T frames at `analysis.rate`.

        Args:
            f0: (T,) in Hz; 0 where unvoiced.
            mcep: (T, 1 + D) mel-cepstra.
            aperiodicity: (T, B) band aperiodicity in dB.
            analysis: The settings that the features follow.
            power_db: (T,) if given, each frame is scaled to this power, whatever its c0.
            detail: (T, K) what voiced frames have beyond their mel-cepstra, as `Features.detail`.
        """
        framing = Framing(analysis.rate)
        spectra = self.spectra(f0, mcep, aperiodicity, analysis, power_db, detail)
        return framing.overlap_added(spectra, np.arange(len(f0)), int(len(f0) * framing.hop))

    def spectra(
        self,
        f0: Floats,
        mcep: Floats,
        aperiodicity: Floats,
        analysis: Analysis,
        power_db: Floats | None,
        detail: Floats | None,
    ) -> Spectra:
        """Return the (T, bins) spectra that `synthesise` overlaps and adds."""
        framing, frames = Framing(analysis.rate), np.arange(len(f0))
        n_samples, voiced = int(len(f0) * framing.hop), np.flatnonzero(f0)
        log_spectra = to_log_spectrum(mcep.astype(np.float32), analysis, framing.bins)
        log_power = log_mean_power(log_spectra)
        if power_db is None:
            power_db = (log_power - log_mean_power(log_power.T))[:, 0] / LOG_POWER_PER_DB
        else:
            wanted = power_db[:, None] * LOG_POWER_PER_DB + 2 * np.log(ANALYSIS_RMS)
            log_spectra += (wanted - log_power).astype(np.float32)
        if detail is not None:
            log_spectra[voiced] += detail[voiced].astype(np.float32) @ _cosines(
                detail.shape[1], framing.bins
            )

        hz = framing.frequencies_hz
        noisiness = self._without_rumble(power_db, hz)
        noisiness[voiced] = _noisiness(aperiodicity[voiced], hz)
        noise = np.random.default_rng(0).standard_normal(n_samples, np.float32)
        excitation = framing.spectra(noise, frames) * noisiness
        if len(voiced):
            pulses = framing.spectra(pulse_train(f0, framing, n_samples), voiced)
            pulses *= self._opening(hz, analysis.rate)
            excitation[voiced] += pulses * np.sqrt(1 - noisiness[voiced] ** 2)
        excitation *= minimum_phase(log_spectra.clip(-_LOG_POWER_LIMIT, _LOG_POWER_LIMIT))
        return excitation

    def _without_rumble(self, power_db: Floats, hz: Floats) -> Floats:
        """The (T, bins) amplitude of the noise in unvoiced frames."""
        cut_db = np.interp(power_db, self.pause_db, self.rumble_cut_db).astype(np.float32)
        band = np.interp(hz, self.rumble_hz, (1, 0)).astype(np.float32)
        return np.exp(np.outer(cut_db, band * (-LOG_POWER_PER_DB / 2)))

    def _opening(self, hz: Floats, rate: int) -> Spectra:
        """A first-order all-pass filter that runs backward in time."""
        pole, z = np.exp(-2 * np.pi * self.opening_hz / rate), np.exp(2j * np.pi * hz / rate)
        return ((1 - pole / z) / (1 - pole * z)).astype(np.complex64)


def pulse_train(f0: Floats, framing: Framing, n_samples: int) -> Floats:
    """Equal harmonics of (T,) F0 up to half the rate, at unit power, through unvoiced frames too.

    The sum of the first K cosines has a closed form. One more fades in as F0 falls, so that none
    appears with a click.
    """
    voiced = np.flatnonzero(f0)
    cycles = f0[voiced].clip(*SYNTHESIS_F0_HZ) / framing.rate
    cycles = np.interp(np.arange(n_samples), voiced * framing.hop, cycles)  # Per sample.
    turns = np.cumsum(cycles)
    phase = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    phase[phase == 0] = 1e-9
    room = (0.5 / cycles).astype(np.float32)
    count = np.floor(room) - 1
    total = np.sin((count + 0.5) * phase) / (2 * np.sin(phase / 2)) - 0.5
    return (total + (room - count - 1) * np.cos((count + 1) * phase)) * np.sqrt(2 / room)


@cache
def _cosines(n_cepstra: int, bins: int) -> Floats:
    """Maps unwarped cepstra to their log spectrum."""
    return np.fft.hfft(np.eye(n_cepstra), 2 * (bins - 1))[:, :bins].astype(np.float32)


def _noisiness(aperiodicity: Floats, hz: Floats) -> Floats:
    """Map (T, B) band aperiodicity in dB to the (T, bins) amplitude of the noise."""
    n_bands = aperiodicity.shape[1]
    centres = [*_BAND_SPACING_HZ * np.arange(n_bands + 1), hz[-1]]
    shares = np.array([np.interp(hz, centres, row) for row in np.eye(n_bands + 2)], np.float32)
    bands_db = np.minimum(aperiodicity, 0, dtype=np.float32)
    level_db = _APERIODICITY_AT_0_HZ_DB * shares[0] + bands_db @ shares[1:-1]
    return np.exp(level_db * (LOG_POWER_PER_DB / 2))
