"""Training pairs for sentences that the target never said, assembled from frames that it did."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hmmvc_core.alignment.neighbours import Matches
from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.pairing import AUDIBLE_DB
from hmmvc_core.speech.features import Features

_REACH = 4  # Frames on either side of a match that come with it.
_NOISE_DB = -0.5  # Aperiodicity above this only says that a frame is unvoiced.
_RANGE_QUANTILES = 0.15, 0.85
_MAX_RANGE_GAIN = 3.0


@dataclass(frozen=True, eq=False, kw_only=True)
class FramePairing:
    """Which frames of the target sound like each frame of the source."""

    matches: Matches  # Into each speaker's utterances, laid end to end.

    def pairs(self, sources: Sequence[Features], targets: Sequence[Features]) -> list[Pair]:
        """Pair each source with the target's version of it, which matches it frame for frame.

        The utterances are those that were given to `pair_frames`, in the same order.
        """
        ends = np.cumsum([len(source) for source in sources])

        def assembled(frames: list[Floats]) -> list[Floats]:
            bank = np.concatenate(frames)
            means, weights = self.matches.assembled(bank, ends[-1], reach=_REACH)
            means[weights == 0] = means[weights > 0].mean(axis=0)  # Pauses, which no path holds.
            return np.split(means, ends[:-1])

        mceps = assembled([target.mcep for target in targets])
        excitations = assembled([_excitation(target) for target in targets])
        versions = map(partial(_version, targets[0]), sources, mceps, excitations)
        return [
            Pair(source, version, np.column_stack([np.flatnonzero(_audible(source))] * 2))
            for source, version in zip(sources, _pitched(versions, sources, targets), strict=True)
        ]


def _audible(utterance: Features) -> Bools:
    return utterance.power_db > AUDIBLE_DB


def _excitation(target: Features) -> Floats:
    """(T, 3 + B) power, voicing, whether aperiodicity is known, and its bands where it is."""
    bands = np.zeros((len(target), target.aperiodicity.shape[1]), np.float32)
    known = np.zeros(len(target), bool)
    if step := target.aperiodicity_step:
        known[::step] = target.aperiodicity.mean(axis=1) < _NOISE_DB
        bands[known] = target.aperiodicity[known[::step]]
    return np.column_stack([target.power_db, target.f0 > 0, known, bands])


def _version(like: Features, source: Features, mcep: Floats, excitation: Floats) -> Features:
    """The target's version of a source, with an F0 of one where it is voiced."""
    (power_db, voicing, known), bands = excitation[:, :3].T, excitation[:, 3:]
    has_bands = bool(like.aperiodicity_step)
    return Features(
        f0=(_audible(source) & (voicing > 0.5)).astype(np.float32),
        mcep=mcep,
        power_db=np.where(_audible(source), power_db, source.power_db),
        aperiodicity=bands / np.maximum(known, 1e-12)[:, None] if has_bands else like.aperiodicity,
        aperiodicity_step=int(has_bands),
        bandwidth_hz=like.bandwidth_hz,
    )


def _pitched(
    versions: Iterable[Features], sources: Sequence[Features], targets: Sequence[Features]
) -> Iterator[Features]:
    """Give each version its source's melody, at the target's level and range.

    The pitch of matched frames would not do: it belongs to the sentences that they came from.
    """
    levels = [level for target in targets if (level := target.pitch_level) is not None]
    level_hz = 2 ** float(np.median(levels)) if levels else 0.0
    gain = min(_melodic_range(targets) / max(_melodic_range(sources), 1e-6), _MAX_RANGE_GAIN)
    for version, source in zip(versions, sources, strict=True):
        melody = replace(version, f0=version.f0 * 2 ** (gain * source.intonation()))
        yield replace(melody, f0=melody.f0 * level_hz / 2 ** (melody.pitch_level or 0))


def _melodic_range(utterances: Sequence[Features]) -> float:
    """The usual width of an utterance's melody, in octaves."""
    contours = [np.log2(each.f0[each.f0 > 0]) for each in utterances if each.f0.any()]
    widths = [np.ptp(np.quantile(contour, _RANGE_QUANTILES)) for contour in contours]
    return float(np.mean(widths)) if widths else 0.0
