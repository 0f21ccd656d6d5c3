"""What can be chosen about a voice."""

from dataclasses import dataclass

STATES = 5  # Left to right, in every phone.
MAX_DEPTH = 8
REGRESSIONS = "linear", "non-linear"
ALIGNMENTS = "em", "fixed"
# The MDL factors at which the baselines' standard HMMs are clustered.
STANDARD_FACTORS = {"standard-small": 2.0, "standard-large": 1.0}
TREES = "autoregressive", *STANDARD_FACTORS


@dataclass(frozen=True, kw_only=True)
class VoiceSettings:
    """What all the systems of an experiment share. Training gives the same result every time."""

    depth: int = 3  # How many past frames predict the next.
    regression: str = "linear"
    shrink: bool = True  # Toward parents; False gives the paper's plain estimate.
    alignment: str = "em"  # "fixed" cuts each labelled phone into equal states, and keeps them.
    iterations: int = 4  # Of EM in each stage.

    def __post_init__(self) -> None:
        if not 0 <= self.depth <= MAX_DEPTH or self.iterations < 1:
            raise ValueError(f"need a depth of 0 to {MAX_DEPTH} and an iteration; got {self}")
        if self.regression not in REGRESSIONS or self.alignment not in ALIGNMENTS:
            raise ValueError(f"need one of {REGRESSIONS} and one of {ALIGNMENTS}; got {self}")


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    """How one system's mel-cepstral trees are grown.

    With neither `mdl_factor` nor `threshold`, autoregressive trees choose their factor on
    validation data, and standard ones take theirs from `STANDARD_FACTORS`.
    """

    trees: str = "autoregressive"
    mdl_factor: float | None = None
    threshold: float | None = None  # In nats.

    def __post_init__(self) -> None:
        given = [value for value in (self.mdl_factor, self.threshold) if value is not None]
        if self.trees not in TREES or len(given) > 1 or not all(value >= 0 for value in given):
            raise ValueError(f"need one of {TREES} and at most one penalty >= 0; got {self}")
