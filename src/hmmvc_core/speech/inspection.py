"""A first look at a recording: whether it holds speech, its band, and what spoils it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.activity import band_power, has_speech, speaking_power
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.bandwidth import TELEPHONE_HZ, measure_bandwidth
from hmmvc_core.speech.clipping import is_clipped
from hmmvc_core.speech.features import PASSBAND

_USUAL_RATES = 8000, 11_025, 16_000, 22_050, 32_000
_QUIET_DB = 20.0
_BAND_EDGES_HZ = 100, 400, 800, 1600, 2400, 3400, 8000
_WINDOWS_PER_SECOND = 40
_FALL_WINDOWS, _DRY_FALL_DB = 3, 14.0  # Without a room, sounds fall by 20 dB or more in this time.
_NAMES_SHOWN = 5

_ADVICE = {
    "clipped": "clipped, which makes the voice harsh. Record with the gain lower.",
    "noisy": (
        f"noisy: the background is less than {_QUIET_DB:.0f} dB under the speech. "
        "Record in a quieter place, or nearer to the microphone."
    ),
    "reverberant": (
        "reverberant, which blurs the words. Record nearer to the microphone, in a room with "
        "soft furnishings."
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
    return Inspection(
        has_speech=speech,
        rate=min([rate, *enough]),
        bandwidth_hz=bandwidth_hz,
        flaws=_flaws(audio, bandwidth_hz) if speech else (),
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


def _flaws(audio: Audio, bandwidth_hz: float) -> tuple[str, ...]:
    depth_db, fall_db = _surroundings(audio.wave, audio.rate)
    # Noise also ends a fall, but at the background's own level.
    reverberant = fall_db < min(_DRY_FALL_DB, depth_db - 3) and len(audio.wave) > 2 * audio.rate
    flaws = {
        "clipped": is_clipped(audio.wave),
        "noisy": depth_db < _QUIET_DB and not reverberant,
        "reverberant": reverberant,
        "narrow": bandwidth_hz <= TELEPHONE_HZ,
    }
    return tuple(flaw for flaw, found in flaws.items() if found)


def _surroundings(wave: Floats, rate: int) -> tuple[float, float]:
    """Return in dB how far the background is under the speech, and how far loud sounds can fall."""
    power = band_power(wave, rate, rate // _WINDOWS_PER_SECOND, _BAND_EDGES_HZ) + 1e-30
    # Speech leaves each band alone now and then, even if it never pauses.
    background = np.quantile(power, 0.05, axis=0).sum()
    levels_db = 10 * np.log10(power[:, :-1])  # Every recording has these bands.
    loud = levels_db >= np.quantile(levels_db, 0.6, axis=0)
    falls_db = (levels_db[:-_FALL_WINDOWS] - levels_db[_FALL_WINDOWS:])[loud[:-_FALL_WINDOWS]]
    depth_db = 10 * np.log10(speaking_power(power.sum(axis=1)) / background)
    return float(depth_db), float(np.quantile(falls_db, 0.9)) if len(falls_db) else np.inf
