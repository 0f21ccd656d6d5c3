"""Find which frames of two speakers are the same sound, when they say different things.

This follows INCA (Erro, Moreno and Bonafonte, 2010): pair each frame with its nearest neighbours
in the other voice, learn a conversion from those pairs, and pair again through it. Three things
keep that loop from settling on its first mistakes. Frames are compared with their surroundings.
They are compared in both voices, each converted into the other. And every frame of either speaker
chooses partners, so that no sound is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.alignment.neighbours import Matches, nearest
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.hmm.ergodic import ErgodicHMM, fit_ergodic
from hmmvc_core.hmm.gaussians import Gaussians, weighted_moments
from hmmvc_core.mapping.assembly import FramePairing
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import averaged
from hmmvc_core.mapping.linear import LinearMaps
from hmmvc_core.mapping.pairing import AUDIBLE_DB
from hmmvc_core.mapping.sampling import subsample, subsample_utterances
from hmmvc_core.mapping.warping import warping_matrix
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features

# Speech without a partner is not worth its cost if it is both this short and this small a share.
_STRAY_SECONDS, _STRAY_SHARE = 30, 0.25

# Each stage's states, its rounds, and how many frames of each voice choose partners in a round.
# Simple conversions come first, since a rich one would learn the early mistakes.
_STAGES = (1, 3, 3000), (8, 2, 4000), (24, 3, 6000)
_WARPS = np.linspace(-0.24, 0.24, 13)  # All-pass constants: from a child to a man, and back.
_WARP_CHOOSERS = 1500
_LEARNING_FRAMES = 60_000  # Of each voice, which the conversions are learned from.
_GROUP_FRAMES = 120_000  # The search is quadratic, so more speech is paired in groups of this size.
_HMM_FRAMES, _HMM_ITERATIONS = 25_000, 4
_FRAMES_PER_STATE = 300  # Little speech gets fewer states.
_TEMPERATURE = 4.0  # Frames overlap, so plain posteriors are too sure.
_PRIOR_FRAMES = 30.0
_NEIGHBOURS = 10
_STEP = 3  # Neighbouring frames are nearly alike, so only every such frame is paired.

# How a frame is described: its first cepstra, power and voicing, averaged around each offset.
_CEPSTRA = 14
_LIFTER = 0.3  # As a power of the coefficient's number.
_POWER_WEIGHT, _VOICING_WEIGHT = 0.025, 0.3
_QUIETEST_DB = -35.0
_CONTEXT = {-12: 0.6, -6: 0.8, 0: 1.0, 6: 0.8, 12: 0.6}
_AVERAGED_FRAMES = 5
_DIMENSIONS = 48  # The principal components that are searched.


@dataclass(frozen=True, eq=False, kw_only=True)
class _Speech:
    """Utterances of one speaker, end to end."""

    utterances: Sequence[Features]
    prosody: Floats  # (T, 2) weighted power and voicing.
    cepstra: Floats  # (T, D)
    audible: Ints  # The frames that take part.

    @classmethod
    def of(cls, utterances: Sequence[Features]) -> Self:
        power_db = np.concatenate([each.power_db for each in utterances])
        voiced = np.concatenate([each.f0 > 0 for each in utterances])
        prosody = [_POWER_WEIGHT * np.maximum(power_db, _QUIETEST_DB), _VOICING_WEIGHT * voiced]
        return cls(
            utterances=utterances,
            prosody=np.column_stack(prosody).astype(np.float32),
            cepstra=np.concatenate([each.cepstra for each in utterances], dtype=np.float32),
            audible=np.flatnonzero(power_db > AUDIBLE_DB),
        )

    @property
    def inputs(self) -> Floats:
        """(T, 2 + D) what a conversion reads."""
        return np.hstack([self.prosody, self.cepstra])

    def posteriors(self, hmm: ErgodicHMM) -> Floats:
        return np.concatenate(
            [hmm.posteriors(each.cepstra, temperature=_TEMPERATURE) for each in self.utterances]
        )

    def choosers(self, limit: int, rng: np.random.Generator) -> Ints:
        """At most `limit` evenly spaced audible frames, from a random start."""
        step = min(max(_STEP, len(self.audible) / limit), len(self.audible))
        places = np.arange(int(len(self.audible) / step)) + rng.random()
        return self.audible[(step * places).astype(int)]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Guide:
    """A conversion from one voice to the other: `lse`, which also reads power and voicing."""

    hmm: ErgodicHMM
    maps: LinearMaps

    def convert(self, speech: _Speech) -> Floats:
        return self.maps.blend(speech.inputs, speech.posteriors(self.hmm))


def unpaired_sources(
    sources: Sequence[Features], targets: Sequence[Features], known: Sequence[Pair]
) -> list[int]:
    """Say which of all the source's utterances `pair_frames` should find partners for.

    They are those without a true pair. If only the target has speech to spare, they are all, so
    that this speech is used too. If the true pairs hold nearly everything, there are none.
    """
    paired = {utterance for pair in known for utterance in (pair.source, pair.target)}

    def has_spare(utterances: Sequence[Features]) -> bool:
        spare = sum(len(each) for each in utterances if each not in paired)
        used = sum(map(len, utterances)) - spare
        return spare > min(_STRAY_SECONDS * FRAMES_PER_SECOND, _STRAY_SHARE * used)

    if has_spare(sources):
        return [index for index, source in enumerate(sources) if source not in paired]
    return list(range(len(sources))) if has_spare(targets) else []


def pair_frames(
    sources: Sequence[Features],
    targets: Sequence[Features],
    *,
    known: Sequence[Pair] = (),
    seed: int = 0,
    mapper: Mapper = serial,
) -> FramePairing:
    """Find partners among the target's frames for the source's, in time linear in the speech.

    Args:
        sources: The source's utterances that have no counterpart.
        targets: All the target's utterances.
        known: Sentences that both speakers read, if any. They guide the rest.
        seed: Starts the HMMs, and picks the frames that are learned from.
        mapper: Spreads the work.
    """
    guides = _learn_guides(sources, targets, known, np.random.default_rng(seed), mapper)
    source_groups, target_groups = _groups(sources), _groups(targets)
    tasks = [
        (group, target_groups[number % len(target_groups)])
        for number, group in enumerate(source_groups)
    ]
    return FramePairing(matches=Matches.joined(mapper(partial(_match_groups, guides), tasks)))


def _learn_guides(
    sources: Sequence[Features],
    targets: Sequence[Features],
    known: Sequence[Pair],
    rng: np.random.Generator,
    mapper: Mapper,
) -> list[_Guide]:
    """Return the conversions from the source and from the target, refined in turn with pairs."""
    known = subsample(known, _LEARNING_FRAMES) if known else []
    voices = [
        _Speech.of(
            [*(pair.source for pair in known), *subsample_utterances(sources, _LEARNING_FRAMES)]
        ),
        _Speech.of(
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
            matches = _match(voices, converted, choosers, mapper)
            matches = Matches.joined([matches, *certain])
            maps = [
                _fit_maps(voices[0], posteriors[0], matches, voices[1]),
                _fit_maps(voices[1], posteriors[1], matches.reversed(), voices[0]),
            ]
            converted = [
                each.blend(voice.inputs, weights)
                for each, voice, weights in zip(maps, voices, posteriors, strict=True)
            ]
    return [_Guide(hmm=hmm, maps=each) for hmm, each in zip(hmms, maps, strict=True)]


def _known_matches(known: Sequence[Pair]) -> list[Matches]:
    """The paths of true pairs, into their utterances laid end to end."""
    matches, starts = [], np.zeros(2, int)
    for pair in known:
        path = pair.path + starts
        matches.append(Matches.from_rows(path[:, 0], path[:, 1:], np.full(len(path), 1 / _STEP)))
        starts += len(pair.source), len(pair.target)
    return matches


def _warped(voices: Sequence[_Speech], rng: np.random.Generator) -> list[Floats]:
    """The first conversions: the frequency warp that brings the voices closest, and back."""
    source, target = voices
    choosers = [voice.choosers(_WARP_CHOOSERS, rng) for voice in voices]

    def converted(warp: float) -> list[Floats]:
        orders = source.cepstra.shape[1], target.cepstra.shape[1]
        return [
            source.cepstra @ warping_matrix(warp, *orders),
            target.cepstra @ warping_matrix(-warp, *orders[::-1]),
        ]

    def distance(warp: float) -> float:
        x, y = _descriptions(voices, converted(warp), choosers)
        return float(nearest(x, y, 1)[1].mean() + nearest(y, x, 1)[1].mean())

    return converted(min(_WARPS, key=distance))


def _states(n_states: int, task: tuple[_Speech, np.random.Generator]) -> tuple[ErgodicHMM, Floats]:
    """Return an HMM of a voice, and the (T, K) posteriors of its frames."""
    voice, rng = task
    sequences = [each.cepstra for each in subsample_utterances(voice.utterances, _HMM_FRAMES)]
    n_states = min(n_states, 1 + sum(map(len, sequences)) // _FRAMES_PER_STATE)
    hmm = fit_ergodic(sequences, n_states=n_states, rng=rng, iterations=_HMM_ITERATIONS)
    return hmm, voice.posteriors(hmm)


def _fit_maps(voice: _Speech, posteriors: Floats, matches: Matches, other: _Speech) -> LinearMaps:
    """Solve each state's least squares from a voice's frames to their partners."""
    partners, weights = matches.assembled(other.cepstra, len(posteriors), reach=0)
    rows, inputs = np.flatnonzero(weights), voice.inputs
    moments = weighted_moments(
        np.hstack([inputs[rows], partners[rows]]), posteriors[rows] * weights[rows, None]
    )
    joint = Gaussians.from_moments(moments, prior_frames=_PRIOR_FRAMES)
    return LinearMaps.from_joint(joint, inputs.shape[1])


def _match(
    voices: Sequence[_Speech],
    converted: Sequence[Floats],
    choosers: Sequence[Ints],
    mapper: Mapper = serial,
) -> Matches:
    """Let the given frames of both voices choose partners among each other."""
    x, y = _descriptions(voices, converted, choosers)
    (ahead, ahead_weights), (back, back_weights) = mapper(_choose, [(x, y), (y, x)])
    # Each voice has half of the say, however much speech it has.
    return Matches.joined(
        [
            Matches.from_rows(choosers[0], choosers[1][ahead], ahead_weights / 2),
            Matches.from_rows(
                choosers[1], choosers[0][back], back_weights * len(x) / len(y) / 2
            ).reversed(),
        ]
    )


def _choose(descriptions: tuple[Floats, Floats]) -> tuple[Ints, Floats]:
    """Return each query's nearest rows of the bank, and weights for them that add up to one."""
    rows, distances = nearest(*descriptions, _NEIGHBOURS)
    further = distances - distances[:, :1]
    weights = np.exp(-further / max(further[:, -1].mean(), 1e-12))
    return rows, weights / weights.sum(axis=1, keepdims=True)


def _descriptions(
    voices: Sequence[_Speech], converted: Sequence[Floats], choosers: Sequence[Ints]
) -> list[Floats]:
    """Describe frames of both speakers as they sound in the source's voice and in the target's."""
    source, target = voices
    lifters = np.concatenate([_lifter(voice) for voice in voices])
    versions = (source.cepstra, converted[0]), (converted[1], target.cepstra)
    described = []
    for voice, both, frames in zip(voices, versions, choosers, strict=True):
        cepstra = np.hstack([version[:, :_CEPSTRA] for version in both])
        # Standardising gives converted cepstra back the variance that regression took.
        spread = np.maximum(cepstra[voice.audible].std(axis=0), 1e-9)
        sound = np.hstack(
            [np.sqrt(2, dtype=np.float32) * voice.prosody, cepstra * (lifters / spread)]
        )
        sound = averaged(sound - sound[voice.audible].mean(axis=0), (0, _AVERAGED_FRAMES))
        context = [
            weight * sound.take(frames + offset, axis=0, mode="clip")
            for offset, weight in _CONTEXT.items()
        ]
        described.append(np.hstack(context))
    _, axes = np.linalg.eigh(sum(each.T @ each / len(each) for each in described))
    return [each @ axes[:, -_DIMENSIONS:] for each in described]


def _lifter(voice: _Speech) -> Floats:
    """How much each of a voice's first cepstra counts, once it is standardised."""
    spread = voice.cepstra[voice.audible, :_CEPSTRA].std(axis=0)
    weights = spread * np.arange(1, len(spread) + 1, dtype=np.float32) ** _LIFTER
    return weights / max(np.linalg.norm(weights), 1e-9)


_Group = tuple[Sequence[Features], Ints]  # Utterances, and where their frames stand among all.


def _groups(utterances: Sequence[Features]) -> list[_Group]:
    """Deal utterances out like cards, so that each group is a fair sample."""
    ends = np.cumsum([len(each) for each in utterances])
    places = np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1])
    count = min(len(utterances), -(-ends[-1] // _GROUP_FRAMES))
    return [
        (utterances[first::count], np.concatenate(places[first::count])) for first in range(count)
    ]


def _match_groups(guides: Sequence[_Guide], groups: tuple[_Group, _Group]) -> Matches:
    """Match a group of the source's utterances with one of the target's."""
    voices = [_Speech.of(utterances) for utterances, _ in groups]
    converted = [guide.convert(voice) for guide, voice in zip(guides, voices, strict=True)]
    matches = _match(voices, converted, [voice.audible[::_STEP] for voice in voices])
    (_, source_places), (_, target_places) = groups
    return replace(
        matches, frames=source_places[matches.frames], partners=target_places[matches.partners]
    )
