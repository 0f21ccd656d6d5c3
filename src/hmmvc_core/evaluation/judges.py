"""Pretrained models that stand in for listeners: words, identity and naturalness.

Each function takes waveforms at `RATE`, and spreads those that are not in the cache over a mapper.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, Protocol

import numpy as np

from hmmvc_core import pretrained
from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation import naturalness, recognition, speakers
from hmmvc_core.evaluation.recognition import DEFAULT_MODEL
from hmmvc_core.evaluation.results import Scoresheet
from hmmvc_core.hashes import digest
from hmmvc_core.parallel import Mapper, batches, serial

RATE = recognition.RATE
CAVEAT = "The judges' scores are pretrained models' predictions, not listeners' ratings."
TARGET_RECORDINGS = 50  # So many of the target's recordings define its voice.
_REVISION = 2  # Raise it when an edit here changes a judge's scores, to empty users' caches.
_SAVED_EVERY = 32  # Utterances, so that an interrupted run keeps most of its work.

# The libraries on which each judge's scores depend, by the name that imports and installs them.
_LIBRARIES = {
    "wer": ("jiwer", "torch", "transformers"),
    "similarity": ("resemblyzer", "librosa", "torch"),
    "predicted_mos": ("distillmos", "xls_r_sqa", "torch"),
}
JUDGES = tuple(_LIBRARIES)


class Cache(Protocol):
    """Plain values by key. A dictionary will do."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, value: Any, /) -> None: ...


def require_extra(judges: Iterable[str] = JUDGES) -> None:
    """Say how to install these judges' libraries, unless they are there."""
    for judge in judges:
        pretrained.require_extra(f"The judge `{judge}`", _LIBRARIES[judge])


def identity(judge: str, recogniser: str = DEFAULT_MODEL) -> dict[str, str | int]:
    """All that a judge's scores depend on besides the audio and the text. It loads no model."""
    require_extra([judge])
    models = {"wer": recogniser, "similarity": "Resemblyzer", "predicted_mos": "Distill-MOS"}
    versions = {library: version(library) for library in _LIBRARIES[judge]}
    versions |= {"files": pretrained.folder_version(recogniser)} if judge == "wer" else {}
    return {"model": models[judge], "revision": _REVISION, **versions}


def wer(
    waves: Sequence[Floats],
    texts: Sequence[str],
    *,
    recogniser: str = DEFAULT_MODEL,
    cache: Cache | None = None,
    mapper: Mapper = serial,
) -> Scoresheet:
    """The share of the texts' words that a recogniser gets wrong."""
    judge, spoken = identity("wer", recogniser), list(zip(waves, texts, strict=True))
    keys = [_key(judge, wave, text) for wave, text in spoken]
    counts = _cached(partial(_count_errors, recogniser), spoken, keys, cache, mapper)
    errors, words = np.array(counts, float).T
    return Scoresheet(
        scores={"word_errors": errors, "words": words},
        summary={"wer": float(errors.sum() / max(words.sum(), 1))},
    )


def similarity(
    waves: Sequence[Floats],
    targets: Sequence[Floats],
    *,
    cache: Cache | None = None,
    mapper: Mapper = serial,
) -> Scoresheet:
    """The cosine between each utterance's speaker and the speaker of the `targets`."""
    judge, both = identity("similarity"), [*waves, *targets]
    embeddings = _cached(_embed, both, [_key(judge, wave) for wave in both], cache, mapper)
    return _sheet(
        "similarity", speakers.cosines(embeddings[: len(waves)], embeddings[len(waves) :])
    )


def predicted_mos(
    waves: Sequence[Floats], *, cache: Cache | None = None, mapper: Mapper = serial
) -> Scoresheet:
    """The opinion score, from 1 to 5, that a model predicts for each utterance."""
    judge = identity("predicted_mos")
    keys = [_key(judge, wave) for wave in waves]
    scores = _cached(naturalness.predicted_mos, waves, keys, cache, mapper)
    return _sheet("predicted_mos", np.array(scores))


def _count_errors(recogniser: str, spoken: tuple[Floats, str]) -> tuple[int, int]:
    wave, text = spoken
    return recognition.word_errors(text, recognition.transcribe(wave, recogniser), recogniser)


def _embed(wave: Floats) -> list[float]:
    return speakers.speaker_embedding(wave).tolist()


def _key(judge: dict[str, str | int], wave: Floats, text: str = "") -> str:
    return digest(judge, hashlib.sha256(wave.astype(np.float32).tobytes()).hexdigest(), text)


def _cached(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    keys: Sequence[str],
    cache: Cache | None,
    mapper: Mapper,
) -> list[Any]:
    cache = {} if cache is None else cache
    found = {key: cache.get(key) for key in keys}
    missing = {key: item for key, item in zip(keys, items, strict=True) if found[key] is None}
    for batch in batches(list(missing), _SAVED_EVERY):
        for key, value in zip(
            batch, mapper(function, [missing[key] for key in batch]), strict=True
        ):
            found[key] = cache[key] = value
    return [found[key] for key in keys]


def _sheet(name: str, scores: Floats) -> Scoresheet:
    return Scoresheet(scores={name: scores}, summary={name: float(scores.mean())})
