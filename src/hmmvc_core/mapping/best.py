"""`best`: several HMMs of the source, each with linear maps and a small network, averaged.

The paper blends linear maps of one frame by the states' posteriors. Here a network also reads
those posteriors, together with the frame's surroundings, and takes over as the data grow. Minutes
of speech are too few for a network, so what matters most is the noise that it is trained under.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.hmm.ergodic import ErgodicHMM, fit_ergodic
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.context import Window, averaged
from hmmvc_core.mapping.linear import LinearMaps, least_squares
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import fit_network
from hmmvc_core.mapping.reading import InputEncoder, Span
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.speech.features import Features

_USUAL_FRAMES = 70_000  # Of matched speech: about 150 sentences.
_SCARCE_FRAMES, _AMPLE_FRAMES = 20_000, 55_000
_MAX_EXAMPLES = 400_000  # For each member; an example takes under a kilobyte.
_STEPS_GROWTH = 0.75  # As a power of the amount of data.
_FEWEST_STEPS = 60
_MAX_WEIGHT_DECAY = 0.8
_LINEAR_FRAMES = 5_000  # With this many, the linear maps have a third of the say.
_HMM_FRAMES = 30_000
_HMM_ITERATIONS = 4
_TEMPERATURE = 4.0  # Overlapping frames are not independent, so plain posteriors are too sure.
_PRIOR_FRAMES = 100.0
_LINEAR_SMOOTHING = 0, 5
_NOISE_ROWS = 4096

_CORE_SPANS = (0, 1, 1.0), (0, 101, 1.0), (-3, 3, 1.0), (3, 3, 1.0)
_SPANS = *_CORE_SPANS, (-8, 5, 0.5), (8, 5, 0.5), (-16, 9, 0.25), (16, 9, 0.25)
# With few sentences, far context would only tell them apart.
_NEAR_SPANS = *_CORE_SPANS, (-8, 7, 0.25), (8, 7, 0.25)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What `best` is made of. benchmarks/ablation.py takes away one thing at a time."""

    members: int = 2
    hidden: tuple[int, ...] = (160, 160, 160)
    steps: int = 1750
    spans: tuple[Span, ...] = _SPANS
    state_windows: tuple[Window, ...] = ((0, 1), (-8, 7), (8, 7))
    frame_noise: float = 0.75  # Drawn anew for every input.
    channel_noise: float = 0.4  # Shared by all spans, as another microphone's colour would be.
    weight_decay: float = 0.45
    linear_share: float = 0.0

    @classmethod
    def for_pairs(cls, pairs: Sequence[Pair]) -> Self:
        """The recipe that suits this much data."""
        frames = min(sum(len(_one_match_each(pair.path)) for pair in pairs), _MAX_EXAMPLES)
        plenty = frames / _USUAL_FRAMES
        return cls(
            # On less data members differ more, and each is quicker to train.
            members=cls.members if frames > _AMPLE_FRAMES else 2 * cls.members,
            steps=max(_FEWEST_STEPS, round(cls.steps * plenty**_STEPS_GROWTH)),
            spans=cls.spans if frames > _SCARCE_FRAMES else _NEAR_SPANS,
            weight_decay=min(cls.weight_decay / plenty**0.5, _MAX_WEIGHT_DECAY),
            linear_share=1 / (2 + frames / _LINEAR_FRAMES),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Member:
    """One HMM, and two mappings that read it."""

    hmm: ErgodicHMM
    maps: LinearMaps
    network: Network


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(Mapping):
    """The mean over members of their linear maps and their networks, each by its share."""

    reader: InputEncoder
    members: tuple[Member, ...]
    linear_share: float

    @classmethod
    def fit(cls, training: Training, recipe: Recipe | None = None) -> Self:
        recipe = recipe or Recipe.for_pairs(training.pairs)
        encoder = InputEncoder.fit(
            subsample(training.pairs, _USUAL_FRAMES),
            spans=recipe.spans,
            state_windows=recipe.state_windows,
        )
        pairs = subsample(training.pairs, _MAX_EXAMPLES * recipe.members)
        fit_member = partial(
            _fit_member, pairs, training.states, training.diagonal, recipe, encoder
        )
        members = training.mapper(fit_member, training.rng().spawn(recipe.members))
        return cls(reader=encoder, members=tuple(members), linear_share=recipe.linear_share)

    def convert(self, source: Features) -> Floats:
        surroundings = self.reader.surroundings(source)
        linear, learned = [], []
        for member in self.members:
            posteriors = _posteriors(member.hmm, source.cepstra)
            linear.append(member.maps.blend(source.cepstra, posteriors))
            learned.append(member.network.predict(self.reader.inputs(surroundings, posteriors)))
        by_maps = averaged(np.mean(linear, axis=0), _LINEAR_SMOOTHING)
        by_networks = self.reader.target_mean + self.reader.target_scale * np.mean(learned, axis=0)
        return self.linear_share * by_maps + (1 - self.linear_share) * by_networks

    def source_hmm(self) -> ErgodicHMM:
        return self.members[0].hmm


def _fit_member(
    pairs: Sequence[Pair],
    states: int,
    diagonal: bool,
    recipe: Recipe,
    encoder: InputEncoder,
    rng: np.random.Generator,
) -> Member:
    sample = subsample([pairs[index] for index in rng.permutation(len(pairs))], _HMM_FRAMES)
    hmm = fit_ergodic(
        [pair.source.cepstra for pair in sample],
        n_states=states,
        rng=rng,
        diagonal=diagonal,
        iterations=_HMM_ITERATIONS,
    )
    maps = least_squares(sample, partial(_posteriors, hmm), prior_frames=_PRIOR_FRAMES)
    inputs, targets = _examples(pairs, encoder, hmm, rng)
    network = fit_network(
        inputs,
        (targets - encoder.target_mean) / encoder.target_scale,
        noise=encoder.noise(
            _NOISE_ROWS, states, rng, frame=recipe.frame_noise, channel=recipe.channel_noise
        ),
        hidden=recipe.hidden,
        steps=recipe.steps,
        weight_decay=recipe.weight_decay,
        rng=rng,
    )
    return Member(hmm=hmm, maps=maps, network=network)


def _posteriors(hmm: ErgodicHMM, cepstra: Floats) -> Floats:
    return hmm.posteriors(cepstra, temperature=_TEMPERATURE)


def _examples(
    pairs: Sequence[Pair], encoder: InputEncoder, hmm: ErgodicHMM, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the inputs and targets of matched source frames, or of a sample of them."""
    matches = [_one_match_each(pair.path) for pair in pairs]
    share = _MAX_EXAMPLES / sum(map(len, matches))
    matches = [rows[rng.random(len(rows)) < share] for rows in matches]
    ends = np.cumsum([len(rows) for rows in matches])
    inputs = np.empty((ends[-1], encoder.width(len(hmm.initial))), np.float32)
    for pair, rows, part in zip(pairs, matches, np.split(inputs, ends[:-1]), strict=True):
        posteriors = _posteriors(hmm, pair.source.cepstra)
        part[:] = encoder.inputs(encoder.surroundings(pair.source), posteriors)[rows[:, 0]]
    targets = [pair.target.cepstra[rows[:, 1]] for pair, rows in zip(pairs, matches, strict=True)]
    return inputs, np.concatenate(targets)


def _one_match_each(path: Ints) -> Ints:
    """Keep the middle step of each source frame's run: a mean of its matches would be blurred."""
    _, first, count = np.unique(path[:, 0], return_index=True, return_counts=True)
    return path[first + count // 2]
