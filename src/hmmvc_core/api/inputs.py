"""What the API takes: recordings, as paths or as waveforms with their rates, and arrays."""

from collections.abc import Iterable
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.errors import InputError
from hmmvc_core.speech.audio import MAX_CORPUS_SECONDS, Audio, as_audio, read_audio
from hmmvc_core.speech.features import Features

Recording = str | PathLike[str] | tuple[ArrayLike, int]


def is_recording(value: object) -> bool:
    """Whether this is a path or a (wave, rate) pair."""
    is_pair = isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[1], Real)
    return is_pair or isinstance(value, str | PathLike)


def audio_of(
    recording: Recording,
    rate: int | None = None,
    name: str = "the recording",
    max_seconds: float = MAX_CORPUS_SECONDS,
) -> Audio:
    """Read a recording as mono, at `rate` or else at its own. Messages call an array `name`."""
    if not is_recording(recording):
        raise InputError(
            f"{name}: it is a {type(recording).__name__}. Give a path, or a (wave, rate) pair."
        )
    if isinstance(recording, str | PathLike):
        if not Path(recording).is_file():
            raise InputError(f"{recording}: there is no such file. Check the path.")
        return read_audio(Path(recording), rate, max_seconds=max_seconds)
    wave = array_of(recording[0], name)
    try:
        return as_audio(wave, recording[1], rate)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def features_of(frames: ArrayLike, form: FeatureFormat, name: str) -> Features:
    """Check and wrap a user's own (T, D) features."""
    return form.features(array_of(frames, name), name)


def array_of(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name}: its rows differ in length. Give one array.") from error


def named(recordings: Iterable[Recording], name: str) -> dict[str, Recording]:
    """A list of recordings, by what messages call each."""
    if is_recording(recordings) or not isinstance(recordings, Iterable):
        raise InputError(f"{name}: give a list of recordings, each a path or a (wave, rate) pair.")
    found = {f"{name}[{index}]": recording for index, recording in enumerate(recordings)}
    if not found:
        raise InputError(f"{name}: there are no recordings. Give at least one.")
    return found
