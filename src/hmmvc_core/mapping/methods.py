"""The conversion methods by name: built in, installed as entry points, or named as module:Class.

A new built-in method is one file and one line here. Nothing here imports NumPy.
"""

import dataclasses
import importlib
import inspect
import pkgutil
import re
import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hmmvc_core.errors import InputError

if TYPE_CHECKING:
    from hmmvc_core.mapping.base import Mapping

MAX_STATES = 256
ENTRY_POINTS = "hmmvc.methods"
SETTINGS = "states", "seed", "diagonal", "iterations"  # The fields of `Training` that users set.
_AMPLE_PAIRS = 150
_LOCATION = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


@dataclass(frozen=True)
class Method:
    """Where a method lives, and what the workflow must know without importing it."""

    name: str  # As users type it, and as its models record it.
    location: str  # "package.module:Class"
    shares_hmm: bool = False  # Whether it is built on `Training.source_hmm`.
    needs_source: bool = True  # False if it learns from the target's recordings alone.
    settings: tuple[str, ...] = SETTINGS  # Those that it uses.
    states: int = 30  # With ample data, unless the user says otherwise.
    fewest_states: int | None = None  # If given, fewer pairs get fewer states, down to this.
    iterations: int = 20  # Of EM, at most, unless the user says otherwise.
    memorises: bool = False  # Whether its training sentences come out with more variance.
    # A plug-in's class. It is kept, since one that a notebook defines cannot be imported.
    plug_in: "type[Mapping] | None" = field(default=None, repr=False)

    @property
    def module(self) -> str:
        return self.location.partition(":")[0]

    @property
    def source_file(self) -> str | None:
        """The file that defines a plug-in; None for a built-in method."""
        return inspect.getfile(self.plug_in) if self.plug_in else None

    def default_states(self, n_pairs: int) -> int:
        """How many states the method has when the user names no number."""
        if self.fewest_states is None:
            return self.states
        return max(self.fewest_states, round(self.states * min(1, n_pairs / _AMPLE_PAIRS) ** 0.5))

    def load(self) -> "type[Mapping]":
        return self.plug_in or pkgutil.resolve_name(self.location)


def _built_in(name: str, location: str, *, ignores: str = "", **traits: Any) -> Method:
    settings = tuple(setting for setting in SETTINGS if setting not in ignores.split())
    return Method(name, f"{__package__}.{location}", settings=settings, **traits)


METHODS = {
    method.name: method
    for method in (
        _built_in("lse", "lse:LeastSquares", shares_hmm=True),
        _built_in("lse-exact", "lse_exact:ExactLeastSquares", shares_hmm=True),
        _built_in("ml", "ml:MaximumLikelihood", shares_hmm=True),
        _built_in("viterbi", "viterbi:BestPath", shares_hmm=True),
        _built_in("gmm", "gmm:SourceMixture"),
        _built_in("joint-gmm", "joint_gmm:JointMixture", ignores="diagonal"),
        _built_in(
            "trajectory-gmm",
            "trajectory_gmm:Trajectory",
            ignores="diagonal",
            states=32,
            fewest_states=2,
        ),
        _built_in("ar", "ar:Autoregressive", shares_hmm=True),
        _built_in(
            "best",
            "best:ResidualNetwork",
            shares_hmm=True,
            states=16,
            fewest_states=8,
            iterations=6,  # It only needs a rough HMM.
            memorises=True,
        ),
        _built_in(
            "match",
            "match:FrameMatching",
            ignores="states seed diagonal iterations",
            needs_source=False,
            memorises=True,
        ),
    )
}
DEFAULT_METHOD = "best"
ANY_SPEAKER_METHOD = "match"  # The default where there is no source.
DEFAULT_ENCODER = "facebook/wav2vec2-base-960h"
_RETIRED = (_built_in("best-0.1", "ensemble:Ensemble"),)  # Only old models name these.


def find_method(method: str | type) -> Method:
    """The method that a user names: by its name, as "package.module:Class", or by its class."""
    if isinstance(method, type):
        location = f"{method.__module__}:{method.__qualname__}"
        return _built_in_method(location) or _plug_in(location, method)
    if (found := installed_method(method)) and found not in _RETIRED:
        return found
    if not _LOCATION.fullmatch(method):
        names = ", ".join([*METHODS, *_entry_points()])
        raise InputError(
            f"there is no method {method!r}. Choose from {names}, or name your own as "
            "package.module:Class."
        )
    if "" not in sys.path:  # The working directory; last, so that it hides no library.
        sys.path.append("")
    importlib.invalidate_caches()
    return _plug_in(method, _imported(method))


def installed_method(name: str) -> Method | None:
    """The built-in method or entry point with this name or location, if there is one."""
    if method := _built_in_method(name):
        return method
    for installed, location in _entry_points().items():
        if name in (installed, location):
            return _plug_in(installed, _imported(location))
    return None


def _built_in_method(name: str) -> Method | None:
    known = *METHODS.values(), *_RETIRED
    return next((each for each in known if name in (each.name, each.location)), None)


def _entry_points() -> dict[str, str]:
    from importlib.metadata import entry_points  # Slow to import, and seldom needed.

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def _imported(location: str) -> Any:
    try:
        return pkgutil.resolve_name(location)
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise InputError(
            f"the method {location} cannot be imported: {type(error).__name__}: {error}. Its "
            "module must be installed, on PYTHONPATH or in the working directory, and must run."
        ) from error


def _plug_in(name: str, kind: Any) -> Method:
    """Describe a user's class, which may set a few traits as class attributes."""
    from hmmvc_core.mapping.base import Mapping

    is_mapping = isinstance(kind, type) and issubclass(kind, Mapping)
    if not is_mapping or not dataclasses.is_dataclass(kind) or inspect.isabstract(kind):
        raise InputError(
            f"{name} is not a method. It must be a dataclass that inherits from hmmvc.Mapping, "
            "and has `fit` and `convert`."
        )
    return Method(
        name,
        f"{kind.__module__}:{kind.__qualname__}",  # type: ignore[union-attr]
        shares_hmm=getattr(kind, "shares_hmm", Method.shares_hmm),
        states=getattr(kind, "default_states", Method.states),
        memorises=getattr(kind, "memorises", Method.memorises),
        plug_in=kind,  # type: ignore[arg-type]
    )
