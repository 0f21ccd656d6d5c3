"""`match`: any speaker to the target, from the target's recordings alone.

This is the mapping of Qiao, Saito and Minematsu, y[t] = sum over k of p(k | X) y_k, with every
20 ms of the target's speech as a state. The posteriors come from a pretrained encoder instead of
an HMM of the source, so no source is needed. Its nearest relative is kNN-VC (Baas, van Niekerk and
Kamper, 2023), which blends the encoder's own vectors and needs a neural vocoder to hear them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from hmmvc_core.alignment.neighbours import Matches, nearest
from hmmvc_core.arrays import Floats, Ints, check_shapes
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.context import averaged
from hmmvc_core.mapping.encoder import STEP, SpeechEncoder
from hmmvc_core.mapping.pairing import AUDIBLE_DB
from hmmvc_core.mapping.sampling import evenly_spaced
from hmmvc_core.mapping.warping import closest_warping, fading_lifter
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import FRAMES_PER_SECOND, SPEECH_THRESHOLD_DB, Features

MAX_MINUTES = 20  # Of the target's speech, which bounds the model's size and the search's cost.
_DIMENSIONS = 128
_REHEARSED_FRAMES = 40_000
_OWN_CEPSTRA = 9  # The recording's share fades out around here; identity lies in the higher ones.
_MAX_RISE_DB = 15.0  # Over the recording's own power, so that a wrong match cannot fill a pause.
_STRESS_WINDOW = 0, 81  # About a word.
_STRESS_PRIOR = 0.1  # As a share of the window. With less speech in it, the stress fades out.
_VOICED_ABOVE = 0.35, 0.65  # Of the matched frames, where the recording is voiced and is not.


@dataclass(frozen=True, eq=False, kw_only=True)
class Projection:
    """Turns the encoder's output into keys of unit length, with less of the speaker in them."""

    mean: Floats  # (E,)
    axes: Floats  # (E, K) the principal axes of what varies within an utterance.
    # A recording's mean is its speaker and room, but a short one's is also its words.
    prior_steps: float = 25.0

    def __post_init__(self) -> None:
        check_shapes(self, mean="E", axes="E K")

    @classmethod
    def fit(cls, encodings: Sequence[Floats], utterances: Sequence[Features]) -> Self:
        """Learn from the (N, E) encodings of the target's utterances."""
        means, scatter = [], np.zeros((encodings[0].shape[1],) * 2)
        for encoding, utterance in zip(encodings, utterances, strict=True):
            means.append(_audible(encoding, utterance).mean(axis=0))
            centred = encoding - means[-1]
            scatter += centred.T @ centred
        axes = np.linalg.eigh(scatter).eigenvectors[:, -_DIMENSIONS:]
        return cls(mean=np.mean(means, axis=0), axes=axes.astype(np.float32))

    def keys(self, encoding: Floats, utterance: Features) -> Floats:
        """Map an utterance's (N, E) encoding to (N, K) keys."""
        keys = (encoding - self.mean) @ self.axes
        audible = _audible(keys, utterance)
        keys -= audible.sum(axis=0) / (len(audible) + self.prior_steps)
        return keys / np.maximum(np.linalg.norm(keys, axis=1, keepdims=True), 1e-9)


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameMatching(Mapping):
    """The target's frames, and a key for every `STEP`-th by which to find it."""

    encoder: SpeechEncoder
    projection: Projection
    rate: int  # Of the waveforms.
    keys: Floats  # (M, K)
    places: Ints  # (M,) the frame that each key describes.
    frames: Floats  # (T, 2 + D) power in dB, voicing, and cepstra.
    neighbours: int = 32  # The posteriors of all other states count as zero.
    sharpness: float = 12.0  # Posteriors are a softmax of this times the cosine.
    reach: int = 4  # Frames on either side of a state that come with it.
    own_share: float = 0.2  # Of the recording's own spectrum, which rescues a sound matched badly.

    def __post_init__(self) -> None:
        sizes = {"K": self.projection.axes.shape[1]}
        check_shapes(self, sizes, keys="M K", places="M", frames="T C")

    @classmethod
    def fit(cls, training: Training) -> Self:
        raise InputError(
            "the method `match` learns from the target's audio, not from pairs of features. "
            "Give it recordings, or choose another method."
        )

    def restored(self, source: Features, wave: Floats | None = None) -> Features:
        """Return the recording rebuilt from the target's frames, with its own melody."""
        if wave is None:
            raise InputError("a `match` model converts audio, not features. Give it a recording.")
        keys = self.projection.keys(self.encoder.encode(wave, self.rate), source)
        return _with_own_sounds(self.rebuilt(source, keys), source, self.own_share)

    def convert(self, source: Features) -> Floats:
        return source.cepstra  # `restored` has done the work, since only it gets the waveform.

    def rebuilt(self, source: Features, keys: Floats) -> Features:
        """Replace an utterance's frames by the posterior means of the target's, given its keys."""
        bank, frames = self._single_precision
        states, distances = nearest(keys, bank, self.neighbours)
        # Between unit vectors, the squared distance is 2 - 2 cosine.
        posteriors = np.exp(-self.sharpness * (distances - distances[:, :1]) / 2)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        matches = Matches.from_rows(_places(keys, source), self.places[states], posteriors)
        means, _ = matches.assembled(frames, len(source), reach=self.reach)
        return replace(
            source,
            power_db=_stressed(means[:, 0], source.power_db),
            f0=_revoiced(source.f0, means[:, 1]),
            mcep=np.column_stack([source.mcep[:, 0], means[:, 2:]]),
        )

    @cached_property
    def _single_precision(self) -> tuple[Floats, Floats]:
        """The keys and frames, which are stored in half precision."""
        return self.keys.astype(np.float32), self.frames.astype(np.float32)


def kept_utterances(targets: Sequence[Features]) -> list[int]:
    """Which of the target's utterances a model holds: all, or an even sample of `MAX_MINUTES`."""
    share = MAX_MINUTES * 60 * FRAMES_PER_SECOND / sum(map(len, targets))
    return evenly_spaced(range(len(targets)), share)


def fit_matching(
    waves: Sequence[Floats],
    targets: Sequence[Features],
    *,
    rate: int,
    encoder: str,
    mapper: Mapper = serial,
) -> tuple[FrameMatching, list[Pair]]:
    """Learn from the target's `kept_utterances`.

    Returns:
        The mapping, and pairs that show what it does to new speech: some of the utterances, each
        rebuilt from the others and paired with itself.
    """
    network = SpeechEncoder.named(encoder)
    chosen = kept_utterances(targets)
    utterances = [targets[index] for index in chosen]
    encodings = mapper(partial(network.encode, rate=rate), [waves[index] for index in chosen])
    projection = Projection.fit(encodings, utterances)
    keys = list(map(projection.keys, encodings, utterances))
    starts = np.cumsum([0, *map(len, utterances)])
    places = [
        _places(key, utterance) + start
        for key, utterance, start in zip(keys, utterances, starts, strict=False)
    ]
    frames = [np.column_stack([each.power_db, each.f0 > 0, each.cepstra]) for each in utterances]
    mapping = FrameMatching(
        encoder=network,
        projection=projection,
        rate=rate,
        keys=np.concatenate(keys, dtype=np.float16),
        places=np.concatenate(places, dtype=np.int32),
        frames=np.concatenate(frames, dtype=np.float16),
    )
    return mapping, _rehearsals(mapping, utterances, keys)


def _rehearsals(
    mapping: FrameMatching, utterances: Sequence[Features], keys: Sequence[Floats]
) -> list[Pair]:
    owners = np.repeat(np.arange(len(keys)), list(map(len, keys)))
    pairs = []
    share = _REHEARSED_FRAMES / len(mapping.frames)
    for index in evenly_spaced(range(len(utterances)), share):
        target = utterances[index]
        others = (owners != index) | (len(utterances) == 1)
        without = replace(mapping, keys=mapping.keys[others], places=mapping.places[others])
        audible = np.flatnonzero(target.power_db > AUDIBLE_DB)
        source = without.rebuilt(target, keys[index])
        pairs.append(Pair(source, target, np.column_stack([audible, audible])))
    return pairs


def _with_own_sounds(rebuilt: Features, source: Features, share: float) -> Features:
    """Mix in the recording's first cepstra, moved to the target's formants and mean."""
    given, found = source.cepstra[source.speech], rebuilt.cepstra[source.speech]
    own = averaged(source.cepstra, (0, 3)) - given.mean(axis=0)
    own = own @ closest_warping(given, found) + found.mean(axis=0)
    lifter = fading_lifter(own.shape[1], _OWN_CEPSTRA)
    cepstra = rebuilt.cepstra + share * lifter * (own - rebuilt.cepstra)
    return replace(rebuilt, mcep=np.column_stack([rebuilt.mcep[:, 0], cepstra]))


def _stressed(matched_db: Floats, source_db: Floats) -> Floats:
    """The matched frames' power from sound to sound, and the recording's from word to word."""
    power_db = np.minimum(matched_db, source_db + _MAX_RISE_DB)
    speech = np.minimum(power_db, source_db) > SPEECH_THRESHOLD_DB
    both = np.column_stack([speech * (source_db - power_db), speech])
    louder_db, share = averaged(averaged(both, _STRESS_WINDOW), _STRESS_WINDOW).T
    return power_db + louder_db / (share + _STRESS_PRIOR)


def _revoiced(f0: Floats, voicing: Floats) -> Floats:
    """The recording's melody, where the matched frames are voiced. A whisper stays one."""
    if not len(known := np.flatnonzero(f0)):
        return f0
    melody = np.interp(np.arange(len(f0)), known, f0[known]).astype(f0.dtype)
    return melody * (voicing > np.where(f0 > 0, *_VOICED_ABOVE))


def _places(encoding: Floats, utterance: Features) -> Ints:
    """The frame that each row of an encoding describes."""
    return np.minimum(STEP * np.arange(len(encoding)), len(utterance) - 1)


def _audible(encoding: Floats, utterance: Features) -> Floats:
    """The rows of an encoding that are not pauses; at least one."""
    power_db = utterance.power_db[_places(encoding, utterance)]
    return encoding[power_db >= min(AUDIBLE_DB, power_db.max())]
