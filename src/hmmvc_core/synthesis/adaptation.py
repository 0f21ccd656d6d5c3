"""Turning a voice into another speaker's, from a minute or more of speech.

The base voice's HMM stays as it is. It aligns the new recordings through a `SpeakerTransform`, and
the base voice's networks are then trained further, to turn its track into the new speaker's.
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
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.synthesiser import Synthesiser
from hmmvc_core.synthesis.building import calibrated
from hmmvc_core.synthesis.examples import examples_of
from hmmvc_core.synthesis.refiner_training import train_refiner
from hmmvc_core.synthesis.transform import SpeakerTransform
from hmmvc_core.synthesis.voice import VoiceModel

_ITERATIONS = 6
_TRANSFORM_UTTERANCES = 60  # Ample for its few hundred parameters.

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
    voice = replace(
        base,
        analysis=analysis,
        hmm=replace(base.hmm, curve=aligned.curve),
        refiner=train_refiner(base.hmm, examples, base.refiner, mapper),
        variance_gain=np.ones(analysis.order + 1),
        synthesiser=Synthesiser(),
        transform=aligned.transform,
    )
    return calibrated(voice, examples)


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
