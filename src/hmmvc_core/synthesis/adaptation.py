"""Turning a voice into another speaker's, from a minute or more of speech.

The base voice's HMM stays as it is, and aligns the new recordings through a `SpeakerTransform`. A
linear map then takes the base voice's networks most of the way to the new speaker, and further
training the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.corpus import Labelled, utterances_of
from hmmvc_core.arhmm.em import nats_per_frame
from hmmvc_core.arhmm.model import AutoregressiveHMM
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arhmm.screening import Segmentation
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.mapping.warping import closest_warping
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.synthesiser import Synthesiser
from hmmvc_core.synthesis.building import calibrated
from hmmvc_core.synthesis.examples import Example, examples_of
from hmmvc_core.synthesis.refiner import Refiner
from hmmvc_core.synthesis.refiner_training import train_refiner
from hmmvc_core.synthesis.transform import SpeakerTransform
from hmmvc_core.synthesis.voice import VoiceModel

_ITERATIONS = 6
_TRANSFORM_UTTERANCES = 60  # Ample for its few hundred parameters.
_WARPING_PRIOR = 330.0  # The ridge that holds the regression to the warping, in squared cepstra.

_Prompted = tuple[Utterance, Prompt]


@dataclass(frozen=True, eq=False, kw_only=True)
class AlignedSpeaker(Segmentation):
    """A new speaker's recordings under another's HMM. The curve ends with their log probability."""

    transform: SpeakerTransform


def align_speaker(
    base: VoiceModel, labelled: Labelled, analysis: Analysis, mapper: Mapper = serial
) -> AlignedSpeaker:
    """Align recordings that were analysed as `settings.voice_analysis` says, and check them."""
    hmm, utterances = base.hmm, utterances_of(labelled, analysis)
    prompts = hmm.prompts([utterance.label for utterance in utterances])
    prompted = list(zip(utterances, prompts, strict=True))
    transform = _fit_transform(hmm, prompted[:: -(-len(prompted) // _TRANSFORM_UTTERANCES)], mapper)
    alignments = mapper(partial(_align, hmm, transform), prompted)
    curve = np.array([nats_per_frame(alignments) + transform.log_jacobian])
    return AlignedSpeaker.screened(utterances, alignments, mapper, curve=curve, transform=transform)


def adapt_voice(
    base: VoiceModel,
    labelled: Labelled,
    analysis: Analysis,
    aligned: AlignedSpeaker,
    mapper: Mapper = serial,
) -> VoiceModel:
    """Make the new speaker's voice, which needs nothing of `base` afterwards."""
    examples = examples_of(base.hmm, base.pulls, utterances_of(labelled, analysis), aligned.ends)
    start = base.refiner and mapped_refiner(base.refiner, examples)
    voice = replace(
        base,
        analysis=analysis,
        hmm=replace(base.hmm, curve=aligned.curve),
        refiner=train_refiner(base.hmm, examples, start, mapper),
        variance_gain=np.ones(analysis.order + 1),
        synthesiser=Synthesiser(),
        transform=aligned.transform,
    )
    return calibrated(voice, examples)


def mapped_refiner(refiner: Refiner, examples: Sequence[Example]) -> Refiner:
    """Map a refiner's cepstra to the new speaker's, by a regression that leans to a warping.

    A warping of the frequency axis keeps all sounds apart, those that the examples lack too.
    """
    tracks = [refiner.tracks(e.prompt.answers, e.lengths, e.generated) for e in examples]
    speech = np.concatenate([example.speech for example in examples])
    if not speech.any():
        return refiner
    own, new = (
        np.concatenate([each["mcep"][:, 1:] for each in side], dtype=float)[speech]
        for side in (tracks, [example.natural for example in examples])
    )
    own, new = own - own.mean(axis=0), new - new.mean(axis=0)
    prior = _WARPING_PRIOR * np.eye(refiner.order)
    matrix = np.linalg.solve(own.T @ own + prior, own.T @ new + prior @ closest_warping(own, new))
    cepstra = slice(1, 1 + refiner.order)
    return replace(refiner, for_frames=refiner.for_frames.mapped(cepstra, matrix))


def _fit_transform(
    hmm: AutoregressiveHMM, prompted: Sequence[_Prompted], mapper: Mapper
) -> SpeakerTransform:
    """Alternate between aligning and fitting, from a match of the means and variances.

    Leaves act as plain Gaussians here. Their filters would predict any smooth speech well, and so
    say little about how one speaker's spectra map to the other's.
    """
    outputs = hmm.outputs["mcep"].static()
    static, regression = replace(hmm, outputs=hmm.outputs | {"mcep": outputs}), outputs.regression
    means, variances = regression.unscaled(outputs.means), outputs.variance * regression.scale**2
    frames = np.concatenate([utterance.tracks["mcep"] for utterance, _ in prompted])
    scale = regression.scale / np.maximum(frames.std(axis=0), 1e-3)
    transform = SpeakerTransform(
        matrix=np.diag(scale), offset=regression.mean - scale * frames.mean(axis=0)
    )
    for _ in range(_ITERATIONS):
        alignments = mapper(partial(_align, static, transform), prompted)
        frames, leaves = map(np.concatenate, zip(*map(_paired, prompted, alignments), strict=True))
        transform = transform.improved(frames, means[leaves], variances[leaves])
    return transform


def _align(hmm: AutoregressiveHMM, transform: SpeakerTransform, prompted: _Prompted) -> Alignment:
    return hmm.align(transform.applied(prompted[0]), prompted[1])


def _paired(prompted: _Prompted, alignment: Alignment) -> tuple[Floats, Ints]:
    """Return an utterance's frames, and the leaf of each."""
    (utterance, prompt), path = prompted, Alignment.certain(alignment.ends)
    return utterance.tracks["mcep"][path.frames], prompt.leaves["mcep"].ravel()[path.states]
