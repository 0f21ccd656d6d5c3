"""Where hmmvc is installed, and with which versions."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).parent

# The libraries on which results depend, by the name under which our code imports them.
LIBRARIES = {
    "av": "av",
    "damga": "damga",
    "espeakng_loader": "espeakng-loader",
    "fastdtw": "fastdtw",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "phonemizer": "phonemizer",
    "praatio": "praatio",
    "pyworld": "pyworld",
    "scipy": "scipy",
    "soundfile": "soundfile",
    "soxr": "soxr",
    "torch": "torch",
    "transformers": "transformers",
}


@cache
def versions() -> dict[str, str]:
    """The versions of hmmvc, and of those libraries on which results depend that are installed."""
    found = {}
    for name in ["hmmvc", *LIBRARIES.values()]:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
