"""A first look at a recording: whether it holds speech, its band, and what spoils it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.activity import band_power, has_speech, speaking_power
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.bandwidth import measure_bandwidth
from hmmvc_core.speech.features import PASSBAND

_USUAL_RATES = 8000, 11_025, 16_000, 22_050, 32_000
_NARROW_HZ = 4000
_NEAR_PEAK = 0.98
_CLIPPED_SHARE = 0.002
_NOISY_DB = -20.0
_NAMES_SHOWN = 5

_ADVICE = {
    "clipped": "clipped, which makes the voice harsh. Record with the gain lower.",
    "noisy": (
        f"noisy: the background is less than {-_NOISY_DB:.0f} dB under the speech. "
        "Record in a quieter place, or nearer to the microphone."
    ),
    "narrow": "of telephone quality, with nothing above 4 kHz. Use the originals, if you have any.",
}


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """What is known of a recording before it is analysed."""

    has_speech: bool
    rate: int  # The lowest that holds its sound, which may be less than it was saved at.
    bandwidth_hz: float
    flaws: tuple[str, ...]  # For `remarks`.


def inspect_recording(audio: Audio) -> Inspection:
    """Look at a recording that was read at its own rate."""
    wave, rate = audio.wave, audio.rate
    bandwidth_hz = min(measure_bandwidth(wave, rate), rate / 2)
    enough = [each for each in _USUAL_RATES if PASSBAND / 2 * each >= bandwidth_hz - 1]
    speech = has_speech(wave, rate)
    flaws = {
        "clipped": speech and _is_clipped(wave),
        "noisy": speech and _is_noisy(wave, rate),
        "narrow": speech and bandwidth_hz <= _NARROW_HZ,
    }
    return Inspection(
        has_speech=speech,
        rate=min([rate, *enough]),
        bandwidth_hz=bandwidth_hz,
        flaws=tuple(flaw for flaw, found in flaws.items() if found),
    )


def remarks(speaker: str, flaws: Mapping[str, Collection[str]]) -> list[str]:
    """Word the flaws of a speaker's recordings, which are given by name: one remark a kind."""
    worded = []
    for flaw, advice in _ADVICE.items():
        if names := [name for name, found in flaws.items() if flaw in found]:
            shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
            verb = "is" if len(names) == 1 else "are"
            worded.append(
                f"{speaker}: {len(names)} of {len(flaws)} recordings ({shown}) {verb} {advice}"
            )
    return worded


def _is_clipped(wave: Floats) -> bool:
    """Whether samples pile up at an extreme, wherever a later gain has put it."""
    at_limits = (wave > _NEAR_PEAK * wave.max()) | (wave < _NEAR_PEAK * wave.min())
    return bool(at_limits.mean() > _CLIPPED_SHARE)


def _is_noisy(wave: Floats, rate: int) -> bool:
    power = band_power(wave, rate, rate // 20, (100, 8000))[:, 0]
    background = np.quantile(power[power > 0], 0.03)
    return bool(background > speaking_power(power) * 10 ** (_NOISY_DB / 10))
