import numpy as np
import pytest

from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.filtering import Framing, minimum_phase
from hmmvc_core.speech.synthesiser import Synthesiser, pulse_train
from hmmvc_core.speech.world import ANALYSIS_RMS


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100])
@pytest.mark.parametrize("n_samples", [1, 81, 5000])
def test_frames_add_up_to_the_waveform_that_they_came_from(rate, n_samples):
    framing, wave = Framing(rate), np.random.default_rng(0).normal(size=n_samples)
    frames = np.arange(int(n_samples / framing.hop) + 2)
    added = framing.overlap_added(framing.spectra(wave, frames), frames, n_samples)
    np.testing.assert_allclose(added, wave, atol=1e-5)


def test_minimum_phase_reflects_a_zero_into_the_unit_circle():
    log_power = np.log(np.abs(np.fft.rfft([0.5, 1], 512)) ** 2)
    response = np.fft.irfft(minimum_phase(log_power[None])[0])
    np.testing.assert_allclose(response, np.pad([1, 0.5], (0, 510)), atol=1e-5)


@pytest.mark.parametrize("hertz", [55.0, 123.4, 987.0])
def test_the_pulses_are_a_sum_of_equal_harmonics(hertz):
    phase, room = 2 * np.pi * hertz * np.arange(1, 801) / 16_000, 8000 / hertz
    harmonics = np.arange(1, int(room) + 1)
    expected = np.cos(np.outer(phase, harmonics)) @ np.minimum(room - harmonics, 1)
    pulses = pulse_train(np.full(10, hertz), Framing(16_000), 800)
    np.testing.assert_allclose(pulses, expected * np.sqrt(2 / room), atol=2e-3)


@pytest.mark.parametrize("hertz", [0.0, 80.0, 300.0])
def test_speech_has_the_power_that_was_asked_for(hertz):
    wave = Synthesiser().synthesise(
        f0=np.full(200, hertz),
        mcep=np.zeros((200, 25)),
        aperiodicity=np.full((200, 1), -10.0),
        analysis=Analysis(),
        power_db=np.full(200, 6.0),
    )
    assert 20 * np.log10(wave.std() / ANALYSIS_RMS) == pytest.approx(6, abs=0.5)
