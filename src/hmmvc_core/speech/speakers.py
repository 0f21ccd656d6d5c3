"""Noticing that some of a speaker's recordings sound like someone else."""

from collections.abc import Sequence

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.speech.features import Features

_FEWEST_FRAMES = 200  # Voiced ones. With fewer, the words hide the voice.
_FEWEST_UTTERANCES = 4
_MAX_FRAMES = 50_000
_OCTAVE_WEIGHT = 2.5
# Squared distances, in units of the variance of the frames within an utterance.
_TWO_VOICES = 3.0
_CHANCE_FRAMES = 2800.0  # Divided by a group's frames: the most that its words move its mean.
_STARTS, _ROUNDS = 4, 5


def other_voice(utterances: Sequence[Features]) -> Bools:
    """Split the utterances in two by timbre and pitch, and mark the fewer if the two are far apart.

    Another microphone or room can have the same effect as another speaker.
    """
    voiced = [utterance.speech & (utterance.f0 > 0) for utterance in utterances]
    frames = np.array([mask.sum() for mask in voiced])
    judged, other = (
        np.flatnonzero(frames >= _FEWEST_FRAMES).tolist(),
        np.zeros(len(utterances), bool),
    )
    if len(judged) < _FEWEST_UTTERANCES:
        return other
    points = _voices([utterances[i] for i in judged], [voiced[i] for i in judged])
    centred = points - np.median(points, axis=0)
    farthest = np.argsort(-np.linalg.norm(centred, axis=1))[:_STARTS]
    along = centred @ np.linalg.svd(centred, full_matrices=False).Vh[0]
    starts = [along > along.mean(), *(np.arange(len(points)) == index for index in farthest)]
    splits = [_split(points, frames[judged], start) for start in starts if start.any()]
    distance, group = max(splits, key=lambda split: split[0])
    if distance > _TWO_VOICES:
        other[judged] = group if 2 * group.sum() <= len(group) else ~group
    return other


def _voices(utterances: Sequence[Features], voiced: Sequence[Bools]) -> Floats:
    """Return a point for each utterance: its mean cepstra, whitened, and its pitch."""
    means, centred, count = [], [], 0
    for utterance, mask in zip(utterances, voiced, strict=True):
        cepstra = utterance.cepstra[mask]
        means.append(cepstra.mean(axis=0))
        if count < _MAX_FRAMES:
            centred.append(cepstra - means[-1])
            count += len(cepstra)
    covariance = np.cov(np.concatenate(centred).T) + 1e-4 * np.eye(len(means[0]))
    timbre = np.linalg.solve(np.linalg.cholesky(covariance), np.transpose(means)).T
    return np.column_stack([timbre, [_OCTAVE_WEIGHT * (u.pitch_level or 0) for u in utterances]])


def _split(points: Floats, frames: Floats, group: Bools) -> tuple[float, Bools]:
    """Two-means from a first group: the groups' squared distance beyond chance, and one of them."""
    for _ in range(_ROUNDS):
        ours, theirs = (np.average(points[g], 0, frames[g]) for g in (group, ~group))
        nearer = (points - (ours + theirs) / 2) @ (ours - theirs) > 0
        if not 0 < nearer.sum() < len(points) or (nearer == group).all():
            break
        group = nearer
    chance = _CHANCE_FRAMES * (1 / frames[group].sum() + 1 / frames[~group].sum())
    return float(np.sum((ours - theirs) ** 2) - chance), group
