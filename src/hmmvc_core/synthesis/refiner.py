"""Networks that refine an HMM's durations and frames. Using them needs only NumPy."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arhmm.utterances import Tracks
from hmmvc_core.arrays import Bools, Floats, Ints, check_shapes
from hmmvc_core.mapping.network import Network

REFINED_STREAMS = "mcep", "aperiodicity", "log_f0", "voicing"


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictor:
    """The mean of several networks, which work on standardised outputs."""

    networks: tuple[Network, ...]
    mean: Floats  # (O,)
    scale: Floats  # (O,)

    def __post_init__(self) -> None:
        (widths,) = {network.widths for network in self.networks}
        check_shapes(self, {"O": widths[-1]}, mean="O", scale="O")

    def predict(self, inputs: Floats) -> Floats:
        """Map (T, I) inputs to (T, O) outputs."""
        outputs = np.mean([network.predict(inputs) for network in self.networks], axis=0)
        return outputs * self.scale + self.mean

    def mapped(self, columns: slice, matrix: Floats) -> Self:
        """The predictor whose outputs in `columns`, less their mean, are these times `matrix`."""
        scale = self.scale[columns]
        networks = [replace(each, parameters=each.parameters.copy()) for each in self.networks]
        for network in networks:
            for layer in network.layers[-2:]:  # The last layer, and the linear path.
                layer[:, columns] = layer[:, columns] * scale @ matrix / scale
        return replace(self, networks=tuple(networks))


@dataclass(frozen=True, eq=False, kw_only=True)
class ContextEncoder:
    """What the networks read, each at about unit variance."""

    projection: Floats  # (Q, K) from a phone's answers to their principal components.
    centre: Floats  # (K,)
    track_mean: Floats  # (D + 2,) of the HMM's mel-cepstra, log F0 and voicing.
    track_scale: Floats  # (D + 2,)
    # A tap is an offset in frames, and how many of the HMM's cepstra are read there.
    taps: tuple[tuple[int, int], ...] = ((-4, 13), (4, 13), (-10, 8), (10, 8))
    state_bumps: int = 8  # How many inputs code a frame's place among its phone's states,
    phone_bumps: int = 3  # and its place in the phone's time.
    edge_frames: float = 4.0  # How far from a phone's ends their inputs reach.
    usual_frames: float = 3.0  # Of a state.
    longest_frames: int = 80  # Longer states and phones read as this long.

    def __post_init__(self) -> None:
        check_shapes(self, projection="Q K", centre="K", track_mean="D", track_scale="D")

    def phones(self, answers: Bools) -> Floats:
        """Map (N, Q) answers to (N, K) inputs."""
        return answers @ self.projection - self.centre

    def for_durations(self, answers: Bools, durations: Floats) -> Floats:
        """Return each phone's inputs, given the HMM's (N, STATES) mean durations."""
        columns = self.phones(answers), self._log(durations), self._log(durations.mean(axis=1))
        return np.column_stack(columns).astype(np.float32)

    def timing(self, lengths: Ints) -> Floats:
        """Each frame's place in its state and phone, and the lengths of those around it."""
        phone_lengths = lengths.sum(axis=1)
        state, in_state = _places(lengths.ravel())
        phone, in_phone = _places(phone_lengths)
        own_state, own_phone = lengths.ravel()[state], phone_lengths[phone]
        neighbours = np.pad(phone_lengths, 1)[np.add.outer(phone, [0, 1, 2])]
        columns = (
            _bumps((state % STATES + in_state / own_state) / STATES, self.state_bumps),
            _bumps(in_phone / own_phone, self.phone_bumps),
            3 * np.exp(-np.column_stack([in_phone, own_phone - in_phone]) / self.edge_frames),
            self._log(np.column_stack([own_state, lengths[phone], neighbours / STATES])),
        )
        return np.hstack(columns, dtype=np.float32)

    def track(self, generated: Tracks) -> Floats:
        """The HMM's output at each frame and around it."""
        frames = (track_columns(generated) - self.track_mean) / self.track_scale
        times = np.arange(len(frames))
        around = [
            frames[:, :count].take(times + by, axis=0, mode="clip") for by, count in self.taps
        ]
        return np.hstack([frames, *around], dtype=np.float32)

    def _log(self, frames: Floats | Ints) -> Floats:
        return 2 * np.log((1 + np.minimum(frames, self.longest_frames)) / (1 + self.usual_frames))


@dataclass(frozen=True, eq=False, kw_only=True)
class Refiner:
    """Predicts durations and frames anew, from the contexts and from what the HMM made of them."""

    encoder: ContextEncoder
    for_durations: Predictor  # ln(1 + frames) of each state, and of the whole phone.
    for_frames: Predictor  # The `REFINED_STREAMS`, side by side.
    order: int  # Of its mel-cepstra.
    duration_gain: float  # A mean of logarithms falls short of the mean duration.

    def __post_init__(self) -> None:
        encoder, one_phone = self.encoder, np.ones((1, STATES), np.int64)
        answers = np.zeros((1, len(encoder.projection)), bool)
        track = np.zeros((STATES, len(encoder.track_mean)))
        generated: Tracks = {"mcep": track[:, 2:], "log_f0": track[:, :1], "voicing": track[:, :1]}
        # Inputs or outputs of the wrong width raise a ValueError here.
        self.durations(answers, one_phone.astype(float))
        self.tracks(answers, one_phone, generated)

    def durations(self, answers: Bools, durations: Floats) -> Floats:
        """Refine the HMM's (N, STATES) mean durations."""
        logs = self.for_durations.predict(self.encoder.for_durations(answers, durations))
        states, phones = np.hsplit(np.expm1(logs.clip(0.1, 7), dtype=float), [STATES])
        return self.duration_gain * phones * states / states.sum(axis=1, keepdims=True)

    def tracks(self, answers: Bools, lengths: Ints, generated: Tracks) -> Tracks:
        """Refine what the HMM generated for states of these (N, STATES) lengths."""
        encoder = self.encoder
        phones = np.repeat(encoder.phones(answers), lengths.sum(axis=1), axis=0)
        inputs = np.hstack([phones, encoder.timing(lengths), encoder.track(generated)])
        parts = np.hsplit(self.for_frames.predict(inputs), [self.order + 1, -2, -1])
        return dict(zip(REFINED_STREAMS, parts, strict=True))


def track_columns(generated: Tracks) -> Floats:
    """(T, D + 2) the streams of the HMM that the networks read."""
    return np.hstack([generated[stream] for stream in ("mcep", "log_f0", "voicing")])


def _places(lengths: Ints) -> tuple[Ints, Floats]:
    """For each frame of runs of these lengths, its run, and how far into it its centre lies."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) + 0.5 - (np.cumsum(lengths) - lengths)[run]


def _bumps(share: Floats, count: int) -> Floats:
    """Code (T,) numbers from 0 to 1 by (T, count) overlapping triangles."""
    return 3 * (
        np.maximum(1 - np.abs(share[:, None] * (count - 1) - np.arange(count)), 0) - 1 / count
    )
