"""Training a converter in memory, from recordings or from your own features."""

import warnings
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.converter import Converter
from hmmvc_core.api.corpus import Recordings, analysed, analysis_for
from hmmvc_core.api.inputs import Recording, array_of, features_of, is_recording
from hmmvc_core.conversion.any_speaker import fit_any_speaker
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.errors import InputError
from hmmvc_core.mapping import pairing
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.encoder import require_extra
from hmmvc_core.mapping.match import kept_utterances
from hmmvc_core.mapping.methods import (
    DEFAULT_ENCODER,
    DEFAULT_METHOD,
    MAX_STATES,
    Method,
    find_method,
)
from hmmvc_core.mapping.unpaired import pair_frames
from hmmvc_core.speech.features import TARGET_APERIODICITY_STEP, Analysis, Features
from hmmvc_core.workers import Workers, all_cores


@one_blas_thread()
def align(sources: Sequence[Features], targets: Sequence[Features]) -> list[Pair]:
    """Match the frames of the same sentences in two voices by DTW, as training does.

    Pairs that are evidently different sentences are left out, with a warning.
    """
    if not all(isinstance(side, list | tuple) for side in (sources, targets)) or not all(
        isinstance(each, Features) for each in (*sources, *targets)
    ):
        raise InputError("need two lists of features, as `analyse` gives them")
    _check_counts(sources, targets)
    if len({each.cepstra.shape[1] for each in (*sources, *targets)}) > 1:
        raise InputError("the features differ in their order. Analyse all at one rate.")
    return _aligned(sources, targets)[0]


@one_blas_thread()
def train(
    sources: Iterable[Recording],
    targets: Iterable[Recording],
    *,
    paired: bool = True,
    method: str | type[Mapping] = DEFAULT_METHOD,
    states: int | None = None,
    seed: int = 0,
    rate: int | None = None,
) -> Converter:
    """Train a converter on recordings, each a path or a (wave, rate) pair.

    Args:
        sources: Recordings of the voice to convert.
        targets: Recordings of the voice to aim at.
        paired: Whether both lists hold the same sentences, in the same order.
        method: A method's name, "package.module:Class", or a subclass of `Mapping`.
        states: How many states or Gaussians; by default the method's own number.
        seed: For the random start.
        rate: Of the output, in Hz; by default the lower of the speakers' own.
    """
    chosen = _chosen(method, states)
    source = Recordings.of(sources, "sources", cut=not paired)
    target = Recordings.of(targets, "targets", cut=not paired)
    if paired:
        _check_counts(source.items, target.items)
    analysis = analysis_for(rate, source, target)
    given = analysed(source.utterances(analysis.rate), analysis.for_source())
    wanted = analysed(target.utterances(analysis.rate), analysis, TARGET_APERIODICITY_STEP)
    if paired:
        pairs, left_out = _aligned(given, wanted)
        training = _training(chosen, pairs, states, seed)
    else:
        pairs = pair_frames(given, wanted, seed=seed, mapper=Workers(all_cores())).pairs(
            given, wanted
        )
        training = replace(_training(chosen, pairs, states, seed), recorded_targets=wanted)
        left_out = []
    model = ConversionModel.fit(method, training, source=analysis.for_source(), target=analysis)
    return Converter(model, _provenance(None, training, left_out))


@one_blas_thread()
def train_any_speaker(
    targets: Iterable[Recording], *, encoder: str = DEFAULT_ENCODER, rate: int | None = None
) -> Converter:
    """Train `match`, which converts any speaker, on the target's recordings alone.

    `encoder` is a pretrained model's name on the hub, or its folder. It needs the `neural` extra.
    """
    require_extra()
    if Path(encoder).is_dir():  # The model must find it from any working directory.
        encoder = str(Path(encoder).resolve())
    target = Recordings.of(targets, "targets", cut=True)
    analysis = analysis_for(rate, target)
    utterances = target.utterances(analysis.rate)
    features = analysed(utterances, analysis, TARGET_APERIODICITY_STEP)
    kept = kept_utterances(features)
    model = fit_any_speaker(
        [utterances[index].wave for index in kept],
        [features[index] for index in kept],
        analysis=analysis,
        encoder=encoder,
        mapper=Workers(all_cores()),
    )
    return Converter(model, {"features": None, "settings": {"encoder": encoder}})


@one_blas_thread()
def fit(
    sources: Sequence[ArrayLike],
    targets: Sequence[ArrayLike],
    *,
    method: str | type[Mapping] = DEFAULT_METHOD,
    states: int | None = None,
    seed: int = 0,
) -> Converter:
    """Fit any method on your own features: a (T, D) array for each utterance of each speaker.

    The two arrays of a sentence may differ in length, since they are aligned first.
    """
    chosen = _chosen(method, states)
    if any(is_recording(side) or any(map(is_recording, side)) for side in (sources, targets)):
        raise InputError("`fit` takes arrays of features. For recordings, use `hmmvc.train`.")
    _check_counts(sources, targets)
    form = FeatureFormat(columns=np.atleast_1d(array_of(sources[0], "sources[0]")).shape[-1])
    source_features, target_features = (
        [features_of(frames, form, f"{name}[{index}]") for index, frames in enumerate(arrays)]
        for name, arrays in (("sources", sources), ("targets", targets))
    )
    pairs, left_out = _aligned(source_features, target_features)
    training = _training(chosen, pairs, states, seed)
    model = ConversionModel.fit(method, training, source=Analysis(), target=Analysis())
    return Converter(model, _provenance(vars(form), training, left_out))


def _chosen(method: str | type, states: int | None) -> Method:
    if states is not None and states not in range(1, MAX_STATES + 1):
        raise InputError(f"states must be from 1 to {MAX_STATES}; got {states}")
    if not (chosen := find_method(method)).needs_source:
        raise InputError(
            f"{chosen.name} learns from the target alone. Use `hmmvc.train_any_speaker`."
        )
    return chosen


def _check_counts(sources: Sized, targets: Sized) -> None:
    if not 0 < len(sources) == len(targets):
        raise InputError(f"need as many targets as sources; got {len(targets)} and {len(sources)}")


def _aligned(
    sources: Sequence[Features], targets: Sequence[Features]
) -> tuple[list[Pair], list[int]]:
    """The pairs to train on, and the indices of the others."""
    alignment = pairing.align(sources, targets, mapper=Workers(all_cores()))
    if left_out := np.flatnonzero(~alignment.matched).tolist():
        warnings.warn(f"left out pairs {left_out}: they are different sentences", stacklevel=4)
    return alignment.pairs(sources, targets), left_out


def _training(method: Method, pairs: Sequence[Pair], states: int | None, seed: int) -> Training:
    states = int(states or method.default_states(len(pairs)))
    return Training(
        pairs=pairs,
        states=states,
        iterations=method.iterations,
        seed=seed,
        mapper=Workers(all_cores()),
    )


def _provenance(features: Any, training: Training, left_out: list[int]) -> dict[str, Any]:
    settings = {"states": training.states, "seed": training.seed, "left_out": left_out}
    return {"features": features, "settings": settings}
