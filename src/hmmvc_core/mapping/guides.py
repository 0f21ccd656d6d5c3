"""Learning to convert two voices into each other, from speech that is not the same sentences.

This follows INCA (Erro, Moreno and Bonafonte, 2010): pair each frame with its nearest neighbours
in the other voice, learn a conversion from those pairs, and pair again through it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hmmvc_core.alignment.neighbours import Matches
from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.ergodic import ErgodicHMM, fit_ergodic
from hmmvc_core.hmm.gaussians import Gaussians, weighted_moments
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.likeness import CHOOSER_STEP, SpeakerFrames, match_frames, mean_distance
from hmmvc_core.mapping.linear import LinearMaps
from hmmvc_core.mapping.sampling import subsample, subsample_utterances
from hmmvc_core.mapping.warping import warping_matrix
from hmmvc_core.parallel import Mapper
from hmmvc_core.speech.features import Features

# Each stage's states, its rounds, and how many frames of each voice choose partners in a round.
# Simple conversions come first, since a rich one would learn the early mistakes.
_STAGES = (1, 3, 3000), (8, 2, 4000), (24, 3, 6000)
_WARPS = np.linspace(-0.24, 0.24, 13)  # All-pass constants: from a child to a man, and back.
_WARP_CHOOSERS = 1500
_LEARNING_FRAMES = 60_000  # Of each voice, which the conversions are learned from.
_HMM_FRAMES, _HMM_ITERATIONS = 25_000, 4
_FRAMES_PER_STATE = 300  # Little speech gets fewer states.
_TEMPERATURE = 4.0  # Frames overlap, so plain posteriors are too sure.
_PRIOR_FRAMES = 30.0


@dataclass(frozen=True, eq=False, kw_only=True)
class InterimConversion:
    """A conversion from one voice to the other: `lse`, which also reads power and voicing."""

    hmm: ErgodicHMM
    maps: LinearMaps

    def convert(self, speech: SpeakerFrames) -> Floats:
        return self.maps.blend(_inputs(speech), _posteriors(speech, self.hmm))


def learn_guides(
    sources: Sequence[Features],
    targets: Sequence[Features],
    known: Sequence[Pair],
    rng: np.random.Generator,
    mapper: Mapper,
) -> list[InterimConversion]:
    """Return the conversions from the source and from the target, refined in turn with pairs."""
    known = subsample(known, _LEARNING_FRAMES) if known else []
    voices = [
        SpeakerFrames.of(
            [*(pair.source for pair in known), *subsample_utterances(sources, _LEARNING_FRAMES)]
        ),
        SpeakerFrames.of(
            [*(pair.target for pair in known), *subsample_utterances(targets, _LEARNING_FRAMES)]
        ),
    ]
    certain = _known_matches(known)
    converted = _warped(voices, rng)
    for n_states, n_rounds, n_choosers in _STAGES:
        tasks = list(zip(voices, rng.spawn(2), strict=True))
        hmms, posteriors = zip(*mapper(partial(_states, n_states), tasks), strict=True)
        for _ in range(n_rounds):
            choosers = [voice.choosers(n_choosers, rng) for voice in voices]
            matches = match_frames(voices, converted, choosers, mapper)
            matches = Matches.joined([matches, *certain])
            maps = [
                _fit_maps(voices[0], posteriors[0], matches, voices[1]),
                _fit_maps(voices[1], posteriors[1], matches.reversed(), voices[0]),
            ]
            converted = [
                each.blend(_inputs(voice), weights)
                for each, voice, weights in zip(maps, voices, posteriors, strict=True)
            ]
    return [InterimConversion(hmm=hmm, maps=each) for hmm, each in zip(hmms, maps, strict=True)]


def _known_matches(known: Sequence[Pair]) -> list[Matches]:
    """The paths of true pairs, into their utterances laid end to end."""
    matches, starts = [], np.zeros(2, int)
    for pair in known:
        path = pair.path + starts
        matches.append(
            Matches.from_rows(path[:, 0], path[:, 1:], np.full(len(path), 1 / CHOOSER_STEP))
        )
        starts += len(pair.source), len(pair.target)
    return matches


def _warped(voices: Sequence[SpeakerFrames], rng: np.random.Generator) -> list[Floats]:
    """The first conversions: the frequency warp that brings the voices closest, and back."""
    source, target = voices
    choosers = [voice.choosers(_WARP_CHOOSERS, rng) for voice in voices]

    def converted(warp: float) -> list[Floats]:
        orders = source.cepstra.shape[1], target.cepstra.shape[1]
        return [
            source.cepstra @ warping_matrix(warp, *orders),
            target.cepstra @ warping_matrix(-warp, *orders[::-1]),
        ]

    return min(map(converted, _WARPS), key=lambda both: mean_distance(voices, both, choosers))


def _states(
    n_states: int, task: tuple[SpeakerFrames, np.random.Generator]
) -> tuple[ErgodicHMM, Floats]:
    """Return an HMM of a voice, and the (T, K) posteriors of its frames."""
    voice, rng = task
    sequences = [each.cepstra for each in subsample_utterances(voice.utterances, _HMM_FRAMES)]
    n_states = min(n_states, 1 + sum(map(len, sequences)) // _FRAMES_PER_STATE)
    hmm = fit_ergodic(sequences, n_states=n_states, rng=rng, iterations=_HMM_ITERATIONS)
    return hmm, _posteriors(voice, hmm)


def _fit_maps(
    voice: SpeakerFrames, posteriors: Floats, matches: Matches, other: SpeakerFrames
) -> LinearMaps:
    """Solve each state's least squares from a voice's frames to their partners."""
    partners, weights = matches.assembled(other.cepstra, len(posteriors), reach=0)
    rows, inputs = np.flatnonzero(weights), _inputs(voice)
    moments = weighted_moments(
        np.hstack([inputs[rows], partners[rows]]), posteriors[rows] * weights[rows, None]
    )
    joint = Gaussians.from_moments(moments, prior_frames=_PRIOR_FRAMES)
    return LinearMaps.from_joint(joint, inputs.shape[1])


def _inputs(voice: SpeakerFrames) -> Floats:
    """(T, 2 + D) what a conversion reads."""
    return np.hstack([voice.prosody, voice.cepstra])


def _posteriors(voice: SpeakerFrames, hmm: ErgodicHMM) -> Floats:
    return np.concatenate(
        [hmm.posteriors(each.cepstra, temperature=_TEMPERATURE) for each in voice.utterances]
    )
