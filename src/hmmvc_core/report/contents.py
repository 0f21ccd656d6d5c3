"""What a report shows. `report.render.render` turns it into files.

Pass whatever there is: the report thins and shortens it to stay small.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.evaluation.results import Result, Setting
from hmmvc_core.report.study import Study
from hmmvc_core.speech.audio import Audio

if TYPE_CHECKING:
    from hmmvc_core.arhmm.trees import Branch

OWN_TREES = "autoregressive"  # The `trees` setting of a voice that reuses no other model's trees.


@dataclass(frozen=True, eq=False, kw_only=True)
class Excerpt:
    """One test sentence to hear."""

    stem: str
    speakers: Setting = None  # As in its systems' settings.
    transcript: str | None = None
    source: Audio | None = None
    target: Audio | None = None
    is_paired: bool = True  # Whether the target says this sentence, and not another.


@dataclass(frozen=True, eq=False, kw_only=True)
class InsideView:
    """How one converter sees one sentence."""

    system: str
    example: Excerpt
    posteriors: Floats | None = None  # (T, K) of the states, given the source.
    transition: Floats | None = None  # (K, K)
    path: Ints | None = None  # (L, 2) aligned source and target frames.


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """One quantity at each training iteration."""

    title: str  # Such as "Baum-Welch".
    system: str
    values: Sequence[float] | Floats
    meaning: str = ""  # What a student should make of it.
    quantity: str = "Log probability (nats/frame)"


@dataclass(frozen=True, kw_only=True)
class NamedTree:
    """One decision tree of the leading voice."""

    name: str  # Such as "Spectrum, state 3".
    root: "Branch"
    unit: str = "frame"  # What its nodes count.


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    """Everything that one report shows."""

    study: Study
    title: str = ""  # Such as "slt to bdl".
    is_voice: bool = False
    is_adapted: bool = False  # Whether the voice was made from another.
    examples: Sequence[Excerpt] = ()
    # Reads a result's audio of these stems, as far as it has any. Not every result is asked.
    speech: Callable[[Result, Sequence[str]], Mapping[str, Audio]] = lambda result, stems: {}
    inside: InsideView | None = None
    curves: Sequence[Curve] = ()
    trees: Sequence[NamedTree] = ()
    remarks: Sequence[str] = ()  # Warnings, such as pairs that were left out.
    train_seconds: Mapping[str, float] = field(default_factory=dict)  # By system.
    moves_pitch: bool = False  # Whether the user asked for another pitch than the target's.
    synthetic: bool = False  # Whether the corpus is synthetic speech.
    scoring_rate: int | None = None  # In Hz.
    judges: Mapping[str, str] = field(default_factory=dict)  # Their models, by score.
    other_reports: Mapping[str, str] = field(default_factory=dict)  # Relative paths, by title.
    other_files: Mapping[str, bytes] = field(default_factory=dict)  # To put beside the page.
    config: str = ""  # YAML.
    versions: Mapping[str, str] = field(default_factory=dict)
