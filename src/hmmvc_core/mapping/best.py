"""`best`: the source's own spectrum, moved to the target's formants and corrected by a network.

Minutes of speech are too few for a network unless it is trained under heavy noise, and then it
says the average sound wherever it is unsure, and loses words. So the source also reaches the output
by a shortcut, and the network learns only the difference: what the noise hides from it comes
through as it was spoken. The result is averaged with the paper's linear maps, whose errors differ.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any, Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints, check_shapes
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.channel import ChannelEqualiser
from hmmvc_core.mapping.context import Window, averaged
from hmmvc_core.mapping.enhancement import Enhancer
from hmmvc_core.mapping.inputs import InputEncoder, Span
from hmmvc_core.mapping.linear import LinearMaps, least_squares
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import fit_network
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.mapping.warping import closest_warping, fading_lifter
from hmmvc_core.speech.features import Features

_USUAL_FRAMES = 70_000  # Of matched speech: about 150 sentences.
_SCARCE_FRAMES = 20_000
_MAX_FRAMES = 800_000  # Of the source, with its pauses. A frame takes under a kilobyte.
_STEPS_GROWTH = 0.75  # As a power of the amount of data.
_FEWEST_STEPS = 60
_MAX_WEIGHT_DECAY = 0.8
_LINEAR_FRAMES = 60_000  # The shortcut and the linear maps learn from a sample of this size.
_PRIOR_FRAMES = 100.0
_NOISE_ROWS = 4096

_CORE_SPANS = (0, 1, 1.0), (0, 101, 1.0), (-3, 3, 1.0), (3, 3, 1.0)
_SPANS = *_CORE_SPANS, (-8, 5, 0.5), (8, 5, 0.5), (-16, 9, 0.25), (16, 9, 0.25)
# With few sentences, far context would only tell them apart.
_NEAR_SPANS = *_CORE_SPANS, (-8, 7, 0.25), (8, 7, 0.25)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What `best` is made of. benchmarks/ablation.py takes away one thing at a time."""

    hidden: tuple[int, ...] = (96, 96, 96)
    steps: int = 1600
    spans: tuple[Span, ...] = _SPANS
    input_noise: float = 0.5
    weight_decay: float = 0.45
    linear_share: float = 0.5
    shortcut_gain: float = 1.0
    shortcut_cepstra: float = 12.0  # It fades out around here; identity lies in the higher ones.
    enhancer_steps: int = 800
    equalise: bool = True

    @classmethod
    def for_pairs(cls, pairs: Sequence[Pair]) -> Self:
        """The recipe that suits these pairs."""
        frames = sum(len(_one_match_each(pair.path)) for pair in subsample(pairs, _MAX_FRAMES))
        plenty = frames / _USUAL_FRAMES
        recipe = cls(
            steps=max(_FEWEST_STEPS, round(cls.steps * plenty**_STEPS_GROWTH)),
            spans=cls.spans if frames > _SCARCE_FRAMES else _NEAR_SPANS,
            weight_decay=min(cls.weight_decay / plenty**0.5, _MAX_WEIGHT_DECAY),
            enhancer_steps=round(cls.enhancer_steps * plenty**0.5),
        )
        if any(pair.source.power_db.any() for pair in pairs):
            return recipe
        # Users' own features have no power, and need not be spectra at all.
        return replace(recipe, shortcut_gain=0, enhancer_steps=0, equalise=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Shortcut:
    """The source's cepstra, warped to the target's formants and liftered."""

    matrix: Floats  # (inputs, outputs)
    smoothing: Window = 0, 3

    @classmethod
    def fit(cls, pairs: Sequence[Pair], recipe: Recipe) -> Self:
        joint = np.concatenate([pair.joint() for pair in pairs])
        warping = closest_warping(*np.hsplit(joint, [pairs[0].source.cepstra.shape[1]]))
        lifter = recipe.shortcut_gain * fading_lifter(warping.shape[1], recipe.shortcut_cepstra)
        return cls(matrix=warping * lifter)

    def convert(self, source: Features) -> Floats:
        return averaged(source.cepstra, self.smoothing) @ self.matrix


@dataclass(frozen=True, eq=False, kw_only=True)
class ResidualNetwork(Mapping):
    """y = shortcut(x) + network(x and its surroundings), averaged with Eq. 6 of the paper."""

    shortcut: Shortcut
    encoder: InputEncoder
    network: Network
    hmm: ErgodicHMM
    maps: LinearMaps
    linear_share: float
    enhancer: Enhancer | None
    equaliser: ChannelEqualiser | None
    temperature: float = 4.0  # Overlapping frames are not independent: posteriors are too sure.
    linear_smoothing: Window = 0, 5

    def __post_init__(self) -> None:
        self.maps.check_states(self.hmm.emissions)
        _, n_outputs, n_inputs = self.maps.slopes.shape
        check_shapes(self.shortcut, matrix=f"{n_inputs} {n_outputs}")
        if (self.encoder.width, n_outputs) != (self.network.widths[0], self.network.widths[-1]):
            raise ValueError(f"a network of {self.network.widths} does not fit its inputs")

    @classmethod
    def fit(cls, training: Training, recipe: Recipe | None = None) -> Self:
        recipe = recipe or Recipe.for_pairs(training.pairs)
        hmm, pairs = training.source_hmm(), subsample(training.pairs, _MAX_FRAMES)
        equaliser = ChannelEqualiser() if recipe.equalise else None
        if equaliser:
            pairs = [replace(pair, source=equaliser.equalised(pair.source, hmm)) for pair in pairs]
        sample = subsample(pairs, _LINEAR_FRAMES)
        shortcut = Shortcut.fit(sample, recipe)
        network_rng, enhancer_rng = training.rng().spawn(2)
        fits: list[Callable[[], Any]] = [
            partial(_fit_correction, pairs, shortcut, recipe, network_rng),
            partial(_fit_enhancer, [pair.source for pair in pairs], recipe, enhancer_rng),
        ]
        (encoder, network), enhancer = training.mapper(call, fits)
        posteriors = partial(hmm.posteriors, temperature=cls.temperature)
        return cls(
            shortcut=shortcut,
            encoder=encoder,
            network=network,
            hmm=hmm,
            maps=least_squares(sample, posteriors, prior_frames=_PRIOR_FRAMES),
            linear_share=recipe.linear_share,
            enhancer=enhancer,
            equaliser=equaliser,
        )

    def restored(self, source: Features, wave: Floats | None = None) -> Features:
        if self.enhancer:
            source = self.enhancer.enhanced(source)
        return self.equaliser.equalised(source, self.hmm) if self.equaliser else source

    def convert(self, source: Features) -> Floats:
        correction = self.encoder.decoded(self.network.predict(self.encoder.inputs(source)))
        by_network = self.shortcut.convert(source) + correction
        posteriors = self.hmm.posteriors(source.cepstra, temperature=self.temperature)
        by_maps = averaged(self.maps.blend(source.cepstra, posteriors), self.linear_smoothing)
        return self.linear_share * by_maps + (1 - self.linear_share) * by_network

    def source_hmm(self) -> ErgodicHMM:
        return self.hmm


def _fit_correction(
    pairs: Sequence[Pair], shortcut: Shortcut, recipe: Recipe, rng: np.random.Generator
) -> tuple[InputEncoder, Network]:
    """Train a network on what the shortcut leaves of the target's cepstra."""
    paths = (_one_match_each(pair.path) for pair in pairs)
    matches = [(pair, path[:, 0], path[:, 1]) for pair, path in zip(pairs, paths, strict=True)]
    targets = np.concatenate(
        [pair.target.cepstra[j] - shortcut.convert(pair.source)[i] for pair, i, j in matches]
    )
    encoder = InputEncoder.fit(subsample(pairs, _USUAL_FRAMES), targets, spans=recipe.spans)
    inputs = np.empty((len(targets), encoder.width), np.float32)
    ends = np.cumsum([len(i) for _, i, _ in matches])
    for (pair, i, _), rows in zip(matches, np.split(inputs, ends[:-1]), strict=True):
        rows[:] = encoder.inputs(pair.source)[i]
    return encoder, fit_network(
        inputs,
        encoder.encoded(targets),
        noise=recipe.input_noise * rng.standard_normal((_NOISE_ROWS, encoder.width), np.float32),
        hidden=recipe.hidden,
        steps=recipe.steps,
        weight_decay=recipe.weight_decay,
        rng=rng,
    )


def _fit_enhancer(
    sources: Sequence[Features], recipe: Recipe, rng: np.random.Generator
) -> Enhancer | None:
    steps = recipe.enhancer_steps
    return Enhancer.fit(sources, steps=steps, rng=rng) if steps else None


def _one_match_each(path: Ints) -> Ints:
    """Keep the middle step of each source frame's run: a mean of its matches would be blurred."""
    _, first, count = np.unique(path[:, 0], return_index=True, return_counts=True)
    return path[first + count // 2]
