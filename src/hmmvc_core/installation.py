"""Where the workflow lives, and which versions are installed."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the Snakefile, the workflow and the demo; a checkout keeps them at its root.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
WORKFLOW = ROOT / "workflow"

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
    "pysptk": "pysptk",
    "pyworld": "pyworld",
    "scipy": "scipy",
    "soundfile": "soundfile",
    "soxr": "soxr",
}


@cache
def versions() -> dict[str, str]:
    """The versions of hmmvc, and of those libraries on which results depend that are installed."""
    found = {}
    for name in ["hmmvc", *LIBRARIES.values()]:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
