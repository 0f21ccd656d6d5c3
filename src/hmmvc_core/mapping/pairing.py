"""Match the frames of parallel utterances, and notice pairs that are not the same sentence.

How far apart two recordings are says little about their words, as it also depends on the voices
and the noise. So each pair is its own control: one sentence aligns far better with the other
recording than with that recording played backwards, while two sentences align equally badly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import compress

import numpy as np

from hmmvc_core.alignment.dtw import path_distances, warping_path
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.context import averaged
from hmmvc_core.mapping.lse import LeastSquares
from hmmvc_core.mapping.sampling import evenly_spaced
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Features

PASSES = 3
AUDIBLE_DB = -30.0  # Below the scoring threshold, so that weak consonants are learned too.
_GUIDE_STATES = 8
_GUIDE_ITERATIONS = 4
_GUIDE_FRAMES = 50_000

# Of the cost forwards over the cost backwards: about 0.7 for one sentence, and 1 for two.
_SURELY_SAME, _DIFFERENT = 0.78, 0.87
_NOISE_ALLOWANCE = (-22.0, -6.0), (0.0, 0.11)  # Noise this loud raises the ratio by this much.
_UNUSUAL = 0.2  # Above the median: where most pairs match closely, less is evidence enough.
_CHECKED_STEPS = 6000  # Of a path: half a minute at most.
_CHECKED_CEPSTRA = 12  # The higher ones tell speakers apart more than sounds.
_POOLED_FRAMES = 4
_FEWEST_FRAMES = 120  # A single word may well sound the same backwards.
_LEAST_STRUCTURE = 1.2
_FEWEST_SURE = 0.1  # As a share. With fewer, and most pairs wrong, the rest passed by chance.
_LEAST_POWER_RANGE_DB = 4.0
_POWER_WINDOW = 0, 21  # Averaged over this, the power of steady noise hardly varies.

_Utterances = tuple[Features, Features]  # The source's and the target's.


class NotParallelError(InputError):
    """All pairs, or nearly all, are different sentences."""


class Mismatch(StrEnum):
    """Why two utterances cannot be compared. Each value completes "not scored, as ..."."""

    SENTENCES = "the two recordings are evidently different sentences"
    SILENT_SPEECH = "the recording to be scored is silent"
    SILENT_TARGET = "the target's recording is silent"


@dataclass(frozen=True, eq=False, kw_only=True)
class PairAlignment:
    """How the frames of N pairs match."""

    paths: tuple[Ints, ...]  # Each (L, 2), into the unwarped utterances; pauses are left out.
    matched: Bools  # (N,) False where the two are evidently different sentences.

    def pairs(self, sources: Sequence[Features], targets: Sequence[Features]) -> list[Pair]:
        """The pairs that are fit to train on."""
        return list(compress(map(Pair, sources, targets, self.paths), self.matched))


def align(
    sources: Sequence[Features],
    targets: Sequence[Features],
    *,
    passes: int = PASSES,
    approximate: bool = False,
    mapper: Mapper = serial,
) -> PairAlignment:
    """Align by DTW; every pass after the first converts the source by the pass before.

    Raises:
        NotParallelError: If all pairs, or nearly all, are different sentences.
    """
    utterances = list(zip(sources, targets, strict=True))
    # Numba loads under a lock, at which every worker but one would hold its core and wait.
    warping_path(sources[0].cepstra[:1], targets[0].cepstra[:1])
    ratios = np.array(mapper(partial(_cost_ratio, None), utterances))
    trusted = ratios <= max(_SURELY_SAME, np.quantile(ratios, 0.25))
    guide = _guide(list(compress(utterances, trusted)), None, approximate, mapper)
    # Doubtful pairs get a second hearing, through a mapping that cannot have learned them.
    ratios[~trusted] = mapper(partial(_cost_ratio, guide), list(compress(utterances, ~trusted)))
    matched = ratios < _limit(ratios)
    if np.mean(matched) < 0.5 and np.mean(ratios <= _SURELY_SAME) < _FEWEST_SURE:
        raise NotParallelError(
            f"in {np.sum(~matched)} of the {len(ratios)} training pairs, the two recordings are "
            "evidently different sentences. Check that recordings which are paired hold the same "
            "words, or train on them as unpaired."
        )
    for _ in range(2, passes):
        guide = _guide(list(compress(utterances, matched)), guide, approximate, mapper)
    paths = mapper(partial(_path, guide if passes > 1 else None, approximate), utterances)
    return PairAlignment(paths=tuple(paths), matched=matched)


def mismatches(pairs: Sequence[_Utterances], mapper: Mapper = serial) -> list[Mismatch | None]:
    """Say of each (speech, target) pair why it must not be scored, or None if it may be.

    The speech may be converted or not. Give the source where it is known, since a conversion with
    no trace of its words left looks like another sentence.
    """
    if not pairs:
        return []
    ratios = np.array(mapper(partial(_cost_ratio, None), pairs))
    # Where most pairs are wrong, a doubtful one has probably passed by chance.
    limit = _SURELY_SAME if np.sum(ratios > _DIFFERENT) > len(pairs) / 2 else _limit(ratios)
    return [
        _silence(*pair) or (Mismatch.SENTENCES if ratio > limit else None)
        for pair, ratio in zip(pairs, ratios, strict=True)
    ]


def _limit(ratios: Floats) -> float:
    """The ratio above which one of these pairs is two sentences."""
    return float(np.clip(np.median(ratios) + _UNUSUAL, _SURELY_SAME, _DIFFERENT))


def _silence(speech: Features, target: Features) -> Mismatch | None:
    if _is_silent(target):
        return Mismatch.SILENT_TARGET
    return Mismatch.SILENT_SPEECH if _is_silent(speech) else None


def _is_silent(utterance: Features) -> bool:
    """Whether an utterance is as steady as silence, hum or noise."""
    if not utterance.power_db.any():  # Features from elsewhere have no power.
        return len(utterance) > 1 and np.allclose(
            utterance.cepstra, utterance.cepstra[0], atol=1e-3
        )
    power_db = averaged(utterance.power_db, _POWER_WINDOW)
    return bool(np.ptp(np.quantile(power_db, [0.1, 0.99])) < _LEAST_POWER_RANGE_DB)


def _cost_ratio(guide: LeastSquares | None, utterances: _Utterances) -> float:
    """The cost of aligning a pair over that of aligning it backwards, less what noise explains.

    It is 0 for recordings that are too short or too featureless to tell.
    """
    (source, target), (source_end, target_end) = utterances, _checked_lengths(utterances)
    converted = guide.convert(source) if guide else source.cepstra
    noise_db = max(float(np.quantile(u.power_db, 0.1)) for u in utterances)
    x = _outline(converted[:source_end], source.power_db[:source_end], noise_db)
    y = _outline(target.cepstra[:target_end], target.power_db[:target_end], noise_db)
    if max(len(x), len(y)) * _POOLED_FRAMES < _FEWEST_FRAMES:
        return 0.0
    if not (_has_structure(x) or _has_structure(y)):
        return 0.0
    forwards, backwards = (path_distances(x, z, warping_path(x, z)).sum() for z in (y, y[::-1]))
    return float(forwards / max(backwards, 1e-12) - np.interp(noise_db, *_NOISE_ALLOWANCE))


def _checked_lengths(utterances: _Utterances) -> Sequence[int]:
    """How many frames of each to compare: all, or those up to one place in long recordings."""
    lengths = [len(utterance) for utterance in utterances]
    if max(lengths) <= _CHECKED_STEPS:
        return lengths
    path = _path(None, False, utterances, stride=_POOLED_FRAMES)
    return (path[: _CHECKED_STEPS // _POOLED_FRAMES][-1] + 1).tolist()


def _outline(cepstra: Floats, power_db: Floats, noise_db: float) -> Floats:
    """The coarse course of what stands out from the noise, without the recording's own colour."""
    threshold_db = np.clip(noise_db + 3, AUDIBLE_DB, -6)
    heard = power_db >= min(threshold_db, power_db.max())
    frames = np.column_stack([power_db / 10, cepstra[:, :_CHECKED_CEPSTRA]])[heard]
    centred = frames - frames.mean(axis=0)
    pooled = np.add.reduceat(centred, np.arange(0, len(frames), _POOLED_FRAMES))
    return pooled / max(pooled.std(), 1e-12)  # A muffled conversion varies less than its target.


def _has_structure(frames: Floats) -> bool:
    """Whether neighbours are more alike than other frames, which is not so of noise or a tone."""
    steps = np.sum(np.diff(frames, axis=0) ** 2)
    return bool(2 * np.sum((frames - frames.mean(axis=0)) ** 2) > _LEAST_STRUCTURE * steps)


def _guide(
    utterances: Sequence[_Utterances],
    earlier: LeastSquares | None,
    approximate: bool,
    mapper: Mapper,
) -> LeastSquares:
    """Align a sample of the pairs through the `earlier` guide, and fit a small mapping to it.

    A strong one would only learn the mistakes of the paths, and repeat them.
    """
    sample = evenly_spaced(utterances, _GUIDE_FRAMES / sum(len(source) for source, _ in utterances))
    paths = mapper(partial(_path, earlier, approximate), sample)
    return LeastSquares.fit(
        Training(
            pairs=[Pair(*pair, path) for pair, path in zip(sample, paths, strict=True)],
            states=_GUIDE_STATES,
            iterations=_GUIDE_ITERATIONS,
            hmm=earlier.hmm if earlier else None,
            mapper=mapper,
        )
    )


def _path(
    guide: LeastSquares | None, approximate: bool, utterances: _Utterances, stride: int = 1
) -> Ints:
    source, target = utterances
    source_frames, target_frames = (
        np.flatnonzero(u.power_db > AUDIBLE_DB)[::stride] for u in utterances
    )
    x: Floats = (guide.convert(source) if guide else source.cepstra)[source_frames]
    y: Floats = target.cepstra[target_frames]
    i, j = warping_path(x - x.mean(axis=0), y - y.mean(axis=0), approximate=approximate).T
    return np.column_stack([source_frames[i], target_frames[j]]).astype(np.int32)
