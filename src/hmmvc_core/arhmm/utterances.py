"""Labelled speech as training sees it: tracks of frames, and a first guess at their states."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.labels.hts import SILENCES, Label
from hmmvc_core.speech.features import Features

Tracks = dict[str, Floats]  # By stream, (T, D).

_LOUD_DB = -25.0
_F0_MEDIAN_FRAMES = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Utterance:
    """The T labelled frames of a recording, and its N phones.

    A segmentation is (N, STATES + 1) frames at which things end: each phone's states, and then a
    gap, which is a pause that the label does not mention. Most gaps are empty.
    """

    name: str
    label: Label
    tracks: Tracks
    higher_cepstra: Floats  # (T, H) those above the order that the HMM models.
    loud: Bools  # (T,)
    first_frame: int  # Of the recording.
    silent: Bools  # (N,)
    ends: Ints  # A first segmentation, in which each phone's states are equally long.

    @classmethod
    def of(
        cls,
        features: Features,
        label: Label,
        *,
        order: int,
        name: str = "",
        usual_f0_hz: float = 100.0,
    ) -> Self:
        """Cut out the labelled frames. `usual_f0_hz` stands in where none at all is voiced."""
        silent, loud = silent_phones(label), features.power_db > _LOUD_DB
        if label.boundaries is None:
            boundaries = _flat_start(loud, silent)
        else:
            boundaries = np.minimum(label.boundaries, len(features))
        first = min(int(boundaries[0]), len(features) - 1)
        boundaries[0], boundaries[-1] = first, max(boundaries[-1], first + 1)
        labelled = slice(first, boundaries[-1])
        # Frame j of a phone's n goes to state STATES * j // n.
        shares = -(np.outer(np.diff(boundaries), -np.r_[1 : STATES + 1, STATES]) // STATES)
        tracks = {
            "mcep": features.mcep[:, : order + 1],
            "aperiodicity": _dense_aperiodicity(features),
            "log_f0": _continuous_log_f0(features.f0, usual_f0_hz)[:, None],
            "voicing": (features.f0 > 0).astype(np.float32)[:, None],
        }
        return cls(
            name=name,
            label=label,
            tracks={stream: track[labelled] for stream, track in tracks.items()},
            higher_cepstra=features.mcep[labelled, order + 1 :],
            loud=loud[labelled],
            first_frame=first,
            silent=silent,
            ends=boundaries[:-1, None] - first + shares,
        )

    def __len__(self) -> int:
        return len(self.loud)

    @property
    def timed(self) -> bool:
        return self.label.boundaries is not None


def silent_phones(label: Label) -> Bools:
    """(N,) which phones are pauses."""
    return np.array([phone in SILENCES for phone in label.phones])


def _flat_start(loud: Bools, silent: Bools) -> Ints:
    """Share the loud frames equally among the spoken phones, and leave pauses what lies between."""
    frames = np.flatnonzero(loud)
    if silent.all() or len(frames) == 0:
        return np.linspace(0, len(loud), len(silent) + 1).astype(np.int64)
    spoken = np.append(0, np.cumsum(~silent)) * len(frames) // np.sum(~silent)
    before, after = np.append(0, frames + 1)[spoken], np.append(frames, len(loud))[spoken]
    boundaries = np.where(np.append(silent, False), before, after)
    boundaries[0], boundaries[-1] = 0, len(loud)
    return np.maximum.accumulate(boundaries)


def _dense_aperiodicity(features: Features) -> Floats:
    """Interpolate between the voiced frames that were analysed. Unvoiced frames are all noise."""
    step, voiced = features.aperiodicity_step, features.f0 > 0
    dense = np.zeros((len(features), features.aperiodicity.shape[1]), np.float32)
    known = np.flatnonzero(voiced[::step]) if step else np.arange(0)
    if len(known):
        for band, values in enumerate(features.aperiodicity[known].T):
            dense[voiced, band] = np.interp(np.flatnonzero(voiced), known * step, values)
    return dense


def _continuous_log_f0(f0: Floats, usual_hz: float) -> Floats:
    """Interpolate across unvoiced frames, and drop the tracker's briefest errors."""
    voiced = np.flatnonzero(f0 > 0)
    if len(voiced) == 0:
        return np.full(len(f0), np.log(usual_hz))
    padded = np.pad(np.log(f0[voiced]), _F0_MEDIAN_FRAMES // 2, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _F0_MEDIAN_FRAMES)
    return np.interp(np.arange(len(f0)), voiced, np.median(windows, axis=1))
