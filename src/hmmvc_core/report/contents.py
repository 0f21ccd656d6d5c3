"""What a report shows. `report.render.render` turns it into files.

Pass whatever there is: the report thins, shortens and caps all of it to stay small.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.evaluation.results import Result

# The page has room for no more, so there is no need to read more.
MAX_EXAMPLES = 4
MAX_CLIPS = 6  # Of one example. Beyond it, those before the last are left out.
OWN_TREES = "autoregressive"  # The `trees` setting of a voice that reuses no other model's trees.


@dataclass(frozen=True, eq=False, kw_only=True)
class Clip:
    """One version of a sentence."""

    label: str  # "Source", a system's name or "Target".
    wave: Floats
    rate: int
    f0: Floats | None = None  # (T,) in Hz, in frames of 5 ms; 0 where unvoiced.


@dataclass(frozen=True, eq=False, kw_only=True)
class Example:
    """One sentence to hear and to look into."""

    stem: str
    transcript: str | None = None
    clips: Sequence[Clip] = ()
    posteriors: Floats | None = None  # (T, K) state posteriors of the source.
    path: Ints | None = None  # (L, 2) aligned source and target frames.


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """One quantity after each training iteration."""

    title: str  # Such as "Baum-Welch, 30 states".
    quantity: str  # Such as "nats a frame".
    values: Sequence[float] | Floats


@dataclass(frozen=True, kw_only=True)
class Node:
    """A split, or a leaf if it has no question."""

    frames: float
    question: str | None = None
    gain: float = 0.0  # In nats.
    yes: int = -1  # The children's places in `TreeView.nodes`.
    no: int = -1


@dataclass(frozen=True, kw_only=True)
class TreeView:
    """One decision tree of the main voice."""

    name: str  # Such as "cepstra, state 3".
    nodes: Sequence[Node]  # The root comes first.


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    """Everything that one report shows.

    Results with a `leaves` setting are voices. Those whose `trees` is `OWN_TREES` form the curve
    of the clustering plot, on which an `mdl_factor` of 1 is the MDL point; the others are marked
    as reused-tree baselines. An utterance's `test_logprob` is per frame, and `frames` weighs it.
    """

    results: Sequence[Result]  # At least one; the first is the main system.
    title: str = ""  # Such as "slt to bdl".
    examples: Sequence[Example] = ()
    curves: Sequence[Curve] = ()
    trees: Sequence[TreeView] = ()
    remarks: Sequence[str] = ()  # Warnings, such as pairs that were left out.
    synthetic: bool = False  # Whether the corpus is synthetic speech.
    scoring_rate: int | None = None  # In Hz.
    config: str = ""  # YAML.
    versions: Mapping[str, str] = field(default_factory=dict)
