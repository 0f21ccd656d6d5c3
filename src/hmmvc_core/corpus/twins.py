"""Finding copies and takes of one recording, which must not straddle the split."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.corpus.input_file import Files, InputFile
from hmmvc_core.corpus.matching import without_take

_POINTS = 96
_SAME_SECONDS = 0.1  # Lossy codecs pad a recording by up to this much.
_SAME_CORRELATION = 0.95
_MOST_TAKES = 8


def contour(wave: Floats) -> str:
    """A recording's level at a few points in time, as text."""
    power = np.square(np.resize(wave, max(len(wave), _POINTS)), dtype=np.float32)
    edges = np.linspace(0, len(power), _POINTS + 1).astype(int)
    level = (np.add.reduceat(power, edges[:-1]) / np.diff(edges)) ** 0.25
    return (255 * level / max(level.max(), 1e-9)).astype(np.uint8).tobytes().hex()


def twins(training: Files, tested: Files) -> set[str]:
    """The training stems that are named as takes of a tested one, or that sound like one."""
    named = _named_takes(training, tested)
    if not (training and tested):
        return named
    (ours, our_seconds), (theirs, their_seconds) = map(_shapes, (training, tested))
    as_long = np.abs(our_seconds[:, None] - their_seconds) < _SAME_SECONDS
    alike = (as_long & (ours @ theirs.T > _SAME_CORRELATION)).any(axis=1)
    return named | {
        stem for stem, is_twin in zip(training, np.ravel(alike), strict=True) if is_twin
    }


def _named_takes(training: Files, tested: Files) -> set[str]:
    files = training | tested
    names = {(_recording(stem, file), file.path) for stem, file in files.items()}
    counts = Counter(name for name, _ in names)
    # Where many files share a name, as `talk1 (1)` to `talk1 (40)` do, the marks number sentences.
    most = min(_MOST_TAKES, len(names) - 1)
    takes = {_recording(stem, file): file.path for stem, file in tested.items()}
    return {
        stem
        for stem, file in training.items()
        if takes.get(name := _recording(stem, file), file.path) != file.path
        and counts[name] <= most
    }


def _recording(stem: str, file: InputFile) -> str:
    """What the takes of one recording are called, and the pieces of each."""
    return without_take(stem if file.start is None else re.sub(r"-\d{4,}$", "", stem))


def _shapes(files: Files) -> Iterable[Floats]:
    """Contours of unit length about their means, and durations."""
    levels = np.array([list(bytes.fromhex(file.contour)) for file in files.values()], float)
    levels -= levels.mean(axis=1, keepdims=True)
    lengths = np.maximum(np.linalg.norm(levels, axis=1, keepdims=True), 1e-9)
    return levels / lengths, np.array([file.seconds for file in files.values()])
