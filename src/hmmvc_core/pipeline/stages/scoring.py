"""A system's output as scoresheets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.variance import usual_variance
from hmmvc_core.corpus.input_file import Files, InputFile
from hmmvc_core.corpus.names import remark
from hmmvc_core.evaluation.distortion import Scores, compare, compare_audio, summarise
from hmmvc_core.evaluation.results import Scoresheet
from hmmvc_core.evaluation.voice_distance import voice_distance
from hmmvc_core.mapping.pairing import Mismatch, mismatches
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.features import SCORING, Features
from hmmvc_core.speech.recordings import analyse_recording

NO_SCORES = Scoresheet(scores={}, summary={"mcd_db": np.nan, "gv_ratio": np.nan})

# From a column's name to the measure that it holds.
_ON_FEATURES = {"mcd_db": "mcd_db", "gv_ratio": "gv_ratio"}
_ON_AUDIO = {
    "audio_mcd_db": "mcd_db",
    "audio_gv_ratio": "gv_ratio",
    "audio_gv_lowest": "gv_lowest",
    "f0_error_cent": "f0_error_cent",
    "f0_correlation": "f0_correlation",
    "vuv_error": "vuv_error",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """A system's scores, with remarks on the utterances that were left out."""

    sheet: Scoresheet
    remarks: tuple[str, ...] = ()


def on_features(speech: Speech, targets: Mapping[str, Features], mapper: Mapper) -> Scoresheet:
    """Score the cepstra as the model gave them."""
    references = [targets[stem] for stem in speech.stems]
    utterances = list(zip(speech.cepstra, speech.power_db, references, strict=True))
    return _sheet(mapper(_compare_cepstra, utterances), _ON_FEATURES)


def on_audio(
    speech: Speech, files: Files, targets: Mapping[str, Features], mapper: Mapper
) -> Scoresheet:
    """Score the waveforms against the target's recordings, whose features are known."""
    rows = [(speech.audio(s, SCORING.rate), files[s], targets[s]) for s in speech.stems]
    return _sheet(mapper(_compare_audio, rows), _ON_AUDIO)


def without_pairs(spoken: Mapping[str, Features], targets: Sequence[Features]) -> Scoresheet:
    """Score how like the target's voice some speech is, where the target says other things."""
    levels = [level for target in targets if (level := target.pitch_level) is not None]
    own = np.array([each.pitch_level or np.nan for each in spoken.values()])
    offsets = 12 * (own - (np.median(levels) if levels else np.nan))
    variance = usual_variance(targets)
    ratios = np.array([np.mean(usual_variance([each]) / variance) for each in spoken.values()])
    voiced = offsets[np.isfinite(offsets)]
    return Scoresheet(
        stems=tuple(spoken),
        scores={"audio_gv_ratio": ratios, "pitch_offset_semitones": offsets},
        summary=NO_SCORES.summary
        | {
            "audio_gv_ratio": float(ratios.mean()),
            "voice_distance": voice_distance(list(spoken.values()), targets),
            "pitch_offset_semitones": float(voiced.mean()) if len(voiced) else np.nan,
        },
    )


def analysed(speech: Speech, mapper: Mapper) -> dict[str, Features]:
    """The features of the waveforms, analysed as the targets were."""
    sounds = [speech.audio(stem, SCORING.rate) for stem in speech.stems]
    found = mapper(partial(analyse_recording, analysis=SCORING), sounds)
    return dict(zip(speech.stems, found, strict=True))


def comparable(
    spoken: Mapping[str, Features], targets: Mapping[str, Features], mapper: Mapper
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The stems whose targets hold the same sentences, and remarks that name the others."""
    pairs = [(features, targets[stem]) for stem, features in spoken.items()]
    faults = dict(zip(spoken, mismatches(pairs, mapper), strict=True))
    stems = {kind: [s for s in faults if faults[s] == kind] for kind in (None, *Mismatch)}
    remarks = (remark(f"Not scored, as {kind}", stems[kind]) for kind in Mismatch if stems[kind])
    return tuple(stems[None]), tuple(remarks)


def log_probabilities(speech: Speech) -> Scoresheet:
    """A voice's log probability of the recordings, in nats a frame."""
    nats, frames = np.array([(each["nats"], each["frames"]) for each in speech.measures]).T
    return Scoresheet(
        scores={"test_logprob": nats / frames, "frames": frames},
        summary={"test_logprob": nats.sum() / frames.sum()},
    )


def _compare_cepstra(utterance: tuple[Floats, Floats, Features]) -> Scores:
    cepstra, power_db, target = utterance
    return compare(replace(Features.from_frames(cepstra), power_db=power_db), target)


def _compare_audio(row: tuple[Audio, InputFile, Features]) -> Scores:
    audio, file, analysed = row
    return compare_audio(audio, file.audio(SCORING.rate), analysed)


def _sheet(scores: list[Scores], columns: Mapping[str, str]) -> Scoresheet:
    summary = summarise(scores)
    return Scoresheet(
        scores={
            column: np.array([getattr(score, measure) for score in scores])
            for column, measure in columns.items()
            if hasattr(scores[0], measure)
        },
        summary={column: summary[measure] for column, measure in columns.items()},
    )
