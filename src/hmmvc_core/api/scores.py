"""Scoring one utterance against the target speaker's recording of the same sentence."""

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.inputs import Recording, audio_of
from hmmvc_core.evaluation.distortion import Scores, compare_audio
from hmmvc_core.speech.features import SCORING


@one_blas_thread()
def score(converted: Recording, target: Recording) -> Scores:
    """Compare two recordings, at 16 kHz whatever their own rates."""
    return compare_audio(
        audio_of(converted, SCORING.rate, "converted"), audio_of(target, SCORING.rate, "target")
    )
