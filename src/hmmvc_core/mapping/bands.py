"""An envelope as levels in mel-spaced bands, where noise, rooms and microphones act simply."""

from dataclasses import replace
from functools import cache

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Features

BANDS = 25  # They hold the level and the first 24 cepstra exactly; finer detail is left alone.
CENTRES = ((np.arange(BANDS) + 0.5) * np.pi / BANDS).astype(np.float32)  # On the warped axis.
_DB_PER_NEPER = 20 / float(np.log(10))
# The bands' shares of the spectrum at 16 kHz. Only ratios of power use them, so any rate can.
_WIDTHS = 1 / (1 + 2 * 0.42 * np.cos(CENTRES) + 0.42**2)
_WIDTHS /= _WIDTHS.sum()


def to_power(levels_db: Floats) -> Floats:
    return np.exp(levels_db * (2 / _DB_PER_NEPER))


def to_db(power: Floats) -> Floats:
    return np.log(power + 1e-20) * (_DB_PER_NEPER / 2)


def total_db(levels_db: Floats) -> Floats:
    """The power of all (..., BANDS) levels together."""
    return to_db(to_power(levels_db) @ _WIDTHS)


def envelope_db(cepstra: Floats) -> Floats:
    """Map (..., D) cepstra c1 to cD to (..., BANDS) levels about their mean."""
    cosines = _cosines(cepstra.shape[-1])
    return cepstra.astype(np.float32) @ cosines * _DB_PER_NEPER


def band_levels(utterance: Features) -> Floats:
    """Return (T, BANDS) levels in dB, whose total is each frame's `power_db`."""
    shape = envelope_db(utterance.cepstra)
    return shape + (utterance.power_db - total_db(shape))[:, None].astype(np.float32)


def amplified(utterance: Features, gains_db: Floats) -> Features:
    """Return an utterance after (T, BANDS) or (BANDS,) gains."""
    shape = envelope_db(utterance.cepstra)
    basis = np.vstack([np.full(BANDS, 0.5, np.float32), _cosines(utterance.cepstra.shape[1])])
    return replace(
        utterance,
        mcep=utterance.mcep + gains_db @ basis.T * (2 / BANDS / _DB_PER_NEPER),
        power_db=utterance.power_db + total_db(shape + gains_db) - total_db(shape),
    )


@cache
def _cosines(order: int) -> Floats:
    quefrencies = np.arange(1, order + 1)[:, None]
    return (np.cos(quefrencies * CENTRES) * (quefrencies < BANDS)).astype(np.float32)
