"""Training a `Refiner`, from nothing or from another speaker's.

An hour of speech is little for a network, so most of the choices here hold back overfitting.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arhmm.model import AutoregressiveHMM
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import Rows, fit_network
from hmmvc_core.parallel import Mapper
from hmmvc_core.synthesis.examples import Example
from hmmvc_core.synthesis.refiner import (
    REFINED_STREAMS,
    ContextEncoder,
    Predictor,
    Refiner,
    track_columns,
)

_USUAL_FRAMES = 300_000  # About 500 sentences.
_COMPONENTS = 224
_TRIVIAL_GAIN = 100.0  # Nats.
_NOISE_ROWS = 8192
_FEWEST_STEPS = 50
# The errors that count alike in the loss. All cepstra but c0 share one, as in the distortion.
_UNITS = {"c0": 0.6, "cepstra": 0.3, "aperiodicity": 6.0, "log_f0": 0.12, "voicing": 0.6}
_DURATION_UNITS = 1.0, 1.0, 1.0, 1.0, 1.0, 0.25  # Of each state, and of the phone.


@dataclass(frozen=True, kw_only=True)
class _Schedule:
    """How one `Predictor` is trained."""

    members: int = 2
    width: int
    layers: int
    steps: int
    noise: float
    weight_decay: float
    learning_rate: float = 3e-3
    rate_exponent: float = 0.0  # Below the usual amount of speech, the rate follows this power.

    def scaled(self, data_ratio: float) -> Self:
        """The schedule for `data_ratio` times the usual amount of speech."""
        return replace(
            self,
            width=32 * int(np.clip(round(self.width * data_ratio**0.25 / 32), 2, 16)),
            steps=max(_FEWEST_STEPS, round(self.steps * data_ratio**0.75)),
            weight_decay=min(self.weight_decay / data_ratio**0.5, 1.0),
            learning_rate=self.learning_rate * min(data_ratio, 1.0) ** self.rate_exponent,
        )


_FRAMES = _Schedule(width=256, layers=3, steps=5000, noise=0.7, weight_decay=0.2)
_DURATIONS = _Schedule(width=128, layers=2, steps=1000, noise=0.7, weight_decay=0.5)
# A high learning rate on a few sentences makes a network forget the sounds that those lack.
_ADAPTED_FRAMES = replace(
    _FRAMES, noise=1.1, weight_decay=1.0, learning_rate=1e-3, rate_exponent=0.5
)
_ADAPTED_DURATIONS = replace(_DURATIONS, weight_decay=5.0, learning_rate=1e-3)


def train_refiner(
    hmm: AutoregressiveHMM, examples: Sequence[Example], base: Refiner | None, mapper: Mapper
) -> Refiner:
    """Fit a refiner to examples. Given `base`, go on from its networks and stay near them."""
    data_ratio = sum(example.lengths.sum() for example in examples) / _USUAL_FRAMES
    encoder = base.encoder if base else _encoder(hmm, examples)
    for_frames = _fit_predictor(
        _frame_task(encoder, examples),
        (_ADAPTED_FRAMES if base else _FRAMES).scaled(data_ratio),
        base.for_frames if base else None,
        mapper,
    )
    for_durations = _fit_predictor(
        _duration_task(encoder, examples),
        (_ADAPTED_DURATIONS if base else _DURATIONS).scaled(data_ratio),
        base.for_durations if base else None,
        mapper,
    )
    refiner = Refiner(
        encoder=encoder,
        for_durations=for_durations,
        for_frames=for_frames,
        order=examples[0].natural["mcep"].shape[1] - 1,
        duration_gain=1.0,
    )
    natural = predicted = 1.0  # Frames of speech; never zero.
    for each in examples:
        spoken = ~each.prompt.silent
        natural += each.lengths[spoken].sum()
        predicted += refiner.durations(each.prompt.answers, each.mean_durations)[spoken].sum()
    return replace(refiner, duration_gain=float(natural / predicted))


def _encoder(hmm: AutoregressiveHMM, examples: Sequence[Example]) -> ContextEncoder:
    """Weight each question by what the trees gained from it, and keep the principal components."""
    gains = np.zeros(len(hmm.questions))
    for tree in (*hmm.trees["mcep"], *hmm.trees["duration"], *hmm.trees["voicing"]):
        np.add.at(gains, tree.question[~tree.is_leaf], tree.gain[~tree.is_leaf])
    weights = (0.5 + np.log1p(gains / _TRIVIAL_GAIN)).astype(np.float32)
    answers = np.concatenate([example.prompt.answers for example in examples])
    mean = answers.mean(axis=0, dtype=np.float32)
    weighted = (answers - mean) * weights
    variances, directions = np.linalg.eigh(weighted.T @ weighted / len(weighted))
    kept = np.flatnonzero(variances > 1e-3)[::-1][:_COMPONENTS]
    # Whitening only halfway leaves the rare distinctions smaller than the training noise.
    deviations = np.sqrt(variances[kept])
    scale = np.sqrt(deviations * deviations.sum() / max(len(kept), 1))
    projection = (weights[:, None] * directions[:, kept] / scale).astype(np.float32)

    tracks = np.concatenate([track_columns(example.generated) for example in examples])
    track_scale = tracks.std(axis=0) + 1e-3
    track_scale[:-2] = np.sqrt(track_scale[:-2] * _UNITS["cepstra"])  # Halfway again.
    return ContextEncoder(
        projection=projection,
        centre=mean @ projection,
        track_mean=tracks.mean(axis=0),
        track_scale=track_scale,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _FrameInputs:
    """A matrix whose rows are put together on demand, since a phone's frames share most columns."""

    phones: Floats  # (P, K)
    phone_of_frame: Ints  # (T,)
    own: Floats  # (T, I - K)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.own), self.phones.shape[1] + self.own.shape[1]

    def __getitem__(self, rows: Ints) -> Floats:
        return np.hstack([self.phones[self.phone_of_frame[rows]], self.own[rows]])


@dataclass(frozen=True, eq=False, kw_only=True)
class _Task:
    """What one `Predictor` has to learn."""

    inputs: Rows
    targets: Floats  # (N, O)
    units: Floats  # (O,) errors of these sizes count alike.
    noiseless: slice  # Of the inputs' columns.


def _frame_task(encoder: ContextEncoder, examples: Sequence[Example]) -> _Task:
    phones = np.concatenate([encoder.phones(each.prompt.answers) for each in examples])
    lengths = np.concatenate([each.lengths.sum(axis=1) for each in examples])
    own = [np.hstack([encoder.timing(e.lengths), encoder.track(e.generated)]) for e in examples]
    # A speaker's pitch drifts from one recording to the next, which no label can tell.
    levels = np.array([np.median(each.natural["log_f0"]) for each in examples])
    targets = list(map(_frame_targets, examples, levels - np.median(levels)))
    n_cepstra, n_bands = (examples[0].natural[name].shape[1] for name in ("mcep", "aperiodicity"))
    n_timing = encoder.timing(examples[0].lengths).shape[1]
    return _Task(
        inputs=_FrameInputs(
            phones=phones,
            phone_of_frame=np.repeat(np.arange(len(phones)), lengths),
            own=np.concatenate(own),
        ),
        targets=np.concatenate(targets),
        units=np.repeat([*_UNITS.values()], [1, n_cepstra - 1, n_bands, 1, 1]),
        noiseless=slice(phones.shape[1], phones.shape[1] + n_timing),
    )


def _frame_targets(example: Example, pitch_drift: float) -> Floats:
    tracks = example.natural | {"log_f0": example.natural["log_f0"] - pitch_drift}
    return np.hstack([tracks[stream] for stream in REFINED_STREAMS], dtype=np.float32)


def _duration_task(encoder: ContextEncoder, examples: Sequence[Example]) -> _Task:
    rows = [encoder.for_durations(each.prompt.answers, each.mean_durations) for each in examples]
    lengths = np.concatenate([each.lengths for each in examples])
    return _Task(
        inputs=np.concatenate(rows),
        targets=np.log1p(np.column_stack([lengths, lengths.sum(axis=1)])),
        units=np.array(_DURATION_UNITS),
        noiseless=slice(0),
    )


def _fit_predictor(
    task: _Task, schedule: _Schedule, base: Predictor | None, mapper: Mapper
) -> Predictor:
    mean, scale = task.targets.mean(axis=0, dtype=float).astype("f4"), task.units.astype("f4")
    task = replace(task, targets=((task.targets - mean) / scale).astype("f4"))
    starts = base.networks if base else (None,) * schedule.members
    networks = mapper(partial(_fit_member, task, schedule), [*enumerate(starts)])
    return Predictor(networks=tuple(networks), mean=mean, scale=scale)


def _fit_member(task: _Task, schedule: _Schedule, member: tuple[int, Network | None]) -> Network:
    seed, start = member
    rng = np.random.default_rng(seed)
    noise = schedule.noise * rng.standard_normal((_NOISE_ROWS, task.inputs.shape[1]), np.float32)
    noise[:, task.noiseless] = 0
    return fit_network(
        task.inputs,
        task.targets,
        hidden=(schedule.width,) * schedule.layers,
        steps=schedule.steps,
        weight_decay=schedule.weight_decay,
        learning_rate=schedule.learning_rate,
        noise=noise,
        start=start,
        rng=rng,
    )
