"""How far one utterance is from the target speaker's recording of the same sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hmmvc_core.alignment.dtw import path_distances, warping_path
from hmmvc_core.arrays import Floats
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.features import SCORING, Features
from hmmvc_core.speech.recordings import analyse_recording, fitted_to

DB_PER_UNIT = 10 / np.log(10) * np.sqrt(2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    """One utterance's scores."""

    mcd_db: float  # Mel-cepstral distortion over c1 to cD.
    variance_ratios: Floats  # (D,) variance over time, against the target's; 1 is natural.
    f0_error_cent: float  # Median over frames voiced on both sides; NaN if there are none.
    f0_correlation: float  # Of log F0 over the same frames; NaN if either melody is flat.
    vuv_error: float  # Share of frames whose voicing differs.

    @property
    def gv_ratio(self) -> float:
        return float(self.variance_ratios.mean())


def compare(converted: Features, target: Features) -> Scores:
    """Score the speech frames of both utterances along their exact DTW path."""
    x, y = converted.cepstra[converted.speech], target.cepstra[target.speech]
    path = warping_path(x, y)
    f0, target_f0 = converted.f0[converted.speech][path[:, 0]], target.f0[target.speech][path[:, 1]]
    voiced = (f0 > 0) & (target_f0 > 0)
    cents = np.abs(1200 * np.log2(f0[voiced] / target_f0[voiced]))
    return Scores(
        mcd_db=float(DB_PER_UNIT * path_distances(x, y, path).mean()),
        variance_ratios=x.var(axis=0) / np.maximum(y.var(axis=0), 1e-12),
        f0_error_cent=float(np.median(cents)) if voiced.any() else np.nan,
        f0_correlation=_correlation(np.log(f0[voiced]), np.log(target_f0[voiced])),
        vuv_error=float(np.mean((f0 > 0) != (target_f0 > 0))),
    )


def compare_audio(converted: Audio, target: Audio, analysed: Features | None = None) -> Scores:
    """Score two recordings at `SCORING.rate`, within the band that both of them hold.

    `analysed`, the target's features under `SCORING`, saves time if they cover that band exactly.
    """
    analysis = fitted_to(SCORING, converted, target)
    if analysed is None or analysed.bandwidth_hz != analysis.bandwidth_hz:
        analysed = analyse_recording(target, analysis)
    return compare(analyse_recording(converted, analysis), analysed)


def summarise(scores: Sequence[Scores]) -> dict[str, float]:
    """Means over utterances; `gv_lowest` is the ratio of the most smoothed coefficient."""
    ratios = np.mean([score.variance_ratios for score in scores], axis=0, dtype=np.float64)
    return {
        "mcd_db": float(np.mean([score.mcd_db for score in scores])),
        "gv_ratio": float(ratios.mean()),
        "gv_lowest": float(ratios.min()),
        "f0_error_cent": _known_mean([score.f0_error_cent for score in scores]),
        "f0_correlation": _known_mean([score.f0_correlation for score in scores]),
        "vuv_error": float(np.mean([score.vuv_error for score in scores])),
    }


def _correlation(x: Floats, y: Floats) -> float:
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])


def _known_mean(values: Sequence[float]) -> float:
    known = [value for value in values if np.isfinite(value)]
    return float(np.mean(known)) if known else np.nan
