"""A trained autoregressive HMM. Generating with it loads no training code, and so no compiler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hmmvc_core.arhmm.durations import Durations
from hmmvc_core.arhmm.generation import mean_tracks
from hmmvc_core.arhmm.outputs import Outputs
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arhmm.settings import STATES, TreeSettings, VoiceSettings
from hmmvc_core.arhmm.trees import Branch, Tree, leaves_of
from hmmvc_core.arhmm.utterances import Tracks, Utterance
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.parallel import batches

if TYPE_CHECKING:
    from hmmvc_core.arhmm.alignment import Alignment

RECURSIVE_STREAMS = "mcep", "aperiodicity", "log_f0"
_REACH = 400  # Frames. Paths that stray two seconds from the label add nothing to the sum.
_LABELS_AT_ONCE = 200  # Bounds the memory that matching their patterns takes.


@dataclass(frozen=True, eq=False, kw_only=True)
class AutoregressiveHMM:
    """Distributions of frames and durations, and the trees that tie contexts to them."""

    settings: VoiceSettings
    system: TreeSettings  # As it was asked for.
    mdl_factor: float | None  # Of the mel-cepstral trees, given or chosen; None with a threshold.
    questions: Questions  # Only those that the trees ask.
    trees: dict[str, tuple[Tree, ...]]  # One a state for each of `outputs`; one for "duration".
    outputs: dict[str, Outputs]  # The `RECURSIVE_STREAMS` and "voicing".
    durations: Durations
    curve: Floats  # Nats a training frame at each E-step; the last is this model's own.

    def __post_init__(self) -> None:
        if self.outputs.keys() != {*RECURSIVE_STREAMS, "voicing"}:
            raise ValueError(f"these are not the streams of a voice: {[*self.outputs]}")
        wanted = {name: (STATES, len(each.weights)) for name, each in self.outputs.items()}
        wanted["duration"] = 1, len(self.durations.mean)
        found = {
            name: (len(trees), sum(tree.n_leaves for tree in trees))
            for name, trees in self.trees.items()
        }
        if found != wanted:
            raise ValueError(f"need these counts of trees and leaves: {wanted}; got {found}")
        asked = max(tree.question.max() for trees in self.trees.values() for tree in trees)
        if asked >= len(self.questions):
            raise ValueError(f"a tree asks question {asked} of {len(self.questions)}")

    @property
    def order(self) -> int:
        """The highest mel-cepstral coefficient that is modelled."""
        return len(self.outputs["mcep"].regression.mean) - 1

    @property
    def leaves(self) -> int:
        """How many leaves the mel-cepstral trees have in all."""
        return len(self.outputs["mcep"].weights)

    @property
    def train_logprob(self) -> float:
        """The log probability of the training data, in nats a frame."""
        return float(self.curve[-1])

    def described_trees(self) -> dict[str, tuple[Branch, ...]]:
        """Each stream's trees in plain values. The duration tree's frames are phones."""
        return {
            name: tuple(tree.described(self.questions.names) for tree in trees)
            for name, trees in self.trees.items()
        }

    def prompts(self, labels: Sequence[Label]) -> list[Prompt]:
        """Look up many labels in the trees at once, which costs little more than one."""
        groups = map(self._look_up, batches(labels, _LABELS_AT_ONCE))
        return [prompt for group in groups for prompt in group]

    def mean_durations(self, prompt: Prompt) -> Floats:
        """(N, STATES) in frames."""
        return self.durations.mean[prompt.leaves["duration"][:, 0]]

    def generate(self, prompt: Prompt, lengths: Ints, pulls: Mapping[str, float]) -> Tracks:
        """Return each stream's mean track, for states that last (N, STATES) frames.

        `pulls` is, by stream, the share of the way that a frame moves toward its leaf's mean.
        """
        leaves = {name: prompt.leaves[name].ravel() for name in self.outputs}
        streams = [
            (self.outputs[name], leaves[name], pulls.get(name, 0.0)) for name in RECURSIVE_STREAMS
        ]
        tracks = dict(zip(RECURSIVE_STREAMS, mean_tracks(streams, lengths.ravel()), strict=True))
        voicing = self.outputs["voicing"]
        shares = voicing.regression.unscaled(voicing.weights[leaves["voicing"], :, 0])
        return tracks | {"voicing": np.repeat(shares, lengths.ravel(), axis=0)}

    def align(self, utterance: Utterance, prompt: Prompt) -> "Alignment":
        """Sum over the state paths of an utterance's mel-cepstra."""
        from hmmvc_core.arhmm.alignment import align  # Imports numba, which speaking does not need.

        return align(
            utterance,
            outputs=self.outputs["mcep"],
            output_leaves=prompt.leaves["mcep"],
            durations=self.durations,
            duration_leaves=prompt.leaves["duration"][:, 0],
            guide=utterance.ends,
            reach=_REACH,
        )

    def _look_up(self, labels: Sequence[Label]) -> list[Prompt]:
        answers = self.questions.answer([context for label in labels for context in label.contexts])
        leaves = {name: leaves_of(trees, answers) for name, trees in self.trees.items()}
        ends = np.cumsum([len(label.contexts) for label in labels])
        return [
            Prompt(
                label=label,
                answers=answers[start:end],
                leaves={name: rows[start:end] for name, rows in leaves.items()},
            )
            for label, start, end in zip(labels, [0, *ends], ends, strict=False)
        ]
