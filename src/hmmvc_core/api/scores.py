"""Scoring one utterance against the target speaker's recording of the same sentence."""

from pathlib import Path

from numpy.typing import ArrayLike

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.evaluation.distortion import Scores, compare
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import MAX_CORPUS_SECONDS, Audio, as_audio, read_audio
from hmmvc_core.speech.features import MIN_RATE, Analysis


@one_blas_thread()
def score(converted: tuple[ArrayLike, int], target: tuple[ArrayLike, int]) -> Scores:
    """Compare two (waveform, rate) pairs, at 16 kHz whatever their own rates."""
    return _score(as_audio(*converted, MIN_RATE), as_audio(*target, MIN_RATE))


def score_files(paths: tuple[Path, Path]) -> Scores:
    """Compare the converted recording with the target's."""
    return _score(*(read_audio(path, MIN_RATE, max_seconds=MAX_CORPUS_SECONDS) for path in paths))


def _score(converted: Audio, target: Audio) -> Scores:
    analysis = Analysis.for_scoring(MIN_RATE, [converted.recorded_rate, target.recorded_rate])
    return compare(world.analyse(converted.wave, analysis), world.analyse(target.wave, analysis))
