"""What an experiment found out about one system."""

from dataclasses import dataclass
from typing import Literal

from hmmvc_core.arrays import Floats

Setting = str | int | float | None
# A rival is audio from elsewhere. The last two are baselines: the source as it was recorded, and
# the target's own speech passed through the renderer.
Role = Literal["system", "rival", "unconverted", "resynthesised"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scoresheet:
    """Scores on a test set."""

    stems: tuple[str, ...] = ()  # The N test utterances; there may be none.
    scores: dict[str, Floats]  # Each (N,).
    summary: dict[str, float]  # Over all of them, in the order of metrics.csv's columns.

    def __or__(self, other: "Scoresheet") -> "Scoresheet":
        return Scoresheet(
            stems=self.stems,
            scores=self.scores | other.scores,
            summary=self.summary | other.summary,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Scoresheet):
    """One system's scores, under its name and settings.

    A converter's settings are `method`, `speakers`, `states`, `train_pairs`, `seed` and whatever
    else the sweep varies. A rival or a baseline has only `speakers`, and its name as `method`. A
    voice's settings are `trees`, `mdl_factor`, `threshold` and `leaves`.

    `report.metrics` lists the scores. Any of them may be absent or NaN.
    """

    name: str  # The system's folder in RUN/systems.
    settings: dict[str, Setting]
    role: Role = "system"
