"""What can be chosen about how a voice generates speech, and how its recordings are analysed."""

from dataclasses import replace

from hmmvc_core.speech.features import PASSBAND, Analysis

LEAST_MINUTES = 4  # Of speech, for a clear voice that starts from no other.
GENERATIONS = "refined", "pulled", "paper"
_EXTRA_CEPSTRA = 15  # The network predicts this many more than the HMM models.


def voice_analysis(analysis: Analysis, base: Analysis | None = None) -> Analysis:
    """How to analyse a voice's recordings. To adapt a voice, give its analysis as `base`."""
    if base is None:
        return replace(analysis, order=_usual_order(analysis) + _EXTRA_CEPSTRA)
    order = base.order if base.order > _usual_order(base) else voice_analysis(base).order
    if analysis.rate < base.rate:
        analysis = analysis.below(PASSBAND * analysis.rate / 2)
    return replace(analysis, rate=base.rate, alpha=base.alpha, order=order)


def _usual_order(analysis: Analysis) -> int:
    return Analysis(rate=analysis.rate).order
