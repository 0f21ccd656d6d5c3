"""A trained voice. Speaking with it loads none of the training code, and so no compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hmmvc_core.arhmm.durations import Durations
from hmmvc_core.arhmm.generation import mean_tracks, stretched, whole_frames
from hmmvc_core.arhmm.models import Outputs, leaves_of
from hmmvc_core.arhmm.settings import STATES, TreeSettings, VoiceSettings
from hmmvc_core.arhmm.trees import Branch, Tree
from hmmvc_core.arhmm.utterances import Utterance, silent_phones
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.parallel import batches
from hmmvc_core.speech import world
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.melcepstrum import to_log_spectrum

if TYPE_CHECKING:
    from hmmvc_core.arhmm.alignment import Alignment

# How far each prediction is pulled toward its leaf's mean. Filters that were fitted to the true
# past lean on it, and on their own past they reach a phone's spectrum too late.
RECURSIVE_STREAMS = {"mcep": 0.2, "aperiodicity": 0.2, "log_f0": 0.0}
_REACH = 400  # Frames. Paths that stray two seconds from the label add nothing to the sum.
_POWER_BINS = 65
_LABELS_AT_ONCE = 200  # Bounds the memory that their answers take.


Leaves = dict[str, Ints]  # By stream, each of N phones' (N, trees) leaves.


@dataclass(frozen=True, eq=False, kw_only=True)
class VoiceModel:
    """An autoregressive HMM with all that it needs to speak and to score speech.

    Methods that take a label look up its `leaves`, unless they are given those of `leaves_for`.
    """

    tag: ClassVar[str] = "voice"

    analysis: Analysis
    settings: VoiceSettings
    system: TreeSettings  # As it was asked for.
    mdl_factor: float | None  # Of the mel-cepstral trees, given or chosen; None with a threshold.
    questions: Questions  # Only those that the trees ask.
    trees: dict[str, tuple[Tree, ...]]  # One a state for each of `outputs`; one for "duration".
    outputs: dict[str, Outputs]  # The `RECURSIVE_STREAMS` and "voicing".
    durations: Durations
    variance_gain: Floats  # (1 + D,) restores the global variance of the mel-cepstra.
    curve: Floats  # Nats a training frame at each E-step; the last is this voice's own.

    @property
    def leaves(self) -> int:
        """How many leaves the mel-cepstral trees have in all."""
        return len(self.outputs["mcep"].weights)

    @property
    def train_logprob(self) -> float:
        """`log_probability` of the training data, in nats a frame."""
        return float(self.curve[-1])

    def described_trees(self) -> dict[str, tuple[Branch, ...]]:
        """Each stream's trees in plain values. The duration tree's frames are phones."""
        return {
            name: tuple(tree.described(self.questions.names) for tree in trees)
            for name, trees in self.trees.items()
        }

    def log_probability(
        self, features: Features, label: Label, leaves: Leaves | None = None
    ) -> tuple[float, int]:
        """Return ln p(mel-cepstra | label), summed over state paths with their duration terms,
        and the number of labelled frames, which is all of them if the label has no times.
        """
        utterance = Utterance.of(features, label)
        alignment = self._alignment(utterance, leaves or self._leaves(label))
        return alignment.log_likelihood, len(utterance)

    def align(self, features: Features, label: Label, leaves: Leaves | None = None) -> Ints:
        """Return the (N, STATES) frames of the recording at which the states end.

        A skipped state ends where it starts. An unlabelled pause joins the state before it.
        """
        utterance = Utterance.of(features, label)
        ends = self._alignment(utterance, leaves or self._leaves(label)).ends
        return np.delete(ends, STATES - 1, axis=1) + utterance.first_frame

    def leaves_for(self, labels: Sequence[Label]) -> list[Leaves]:
        """Look up many labels' leaves at once, which costs little more than one label's."""
        groups = map(self._looked_up, batches(labels, _LABELS_AT_ONCE))
        return [leaves for group in groups for leaves in group]

    def generate(
        self, label: Label, global_variance: bool = True, leaves: Leaves | None = None
    ) -> Features:
        """Generate features for any contexts, with the voice's own durations."""
        f0, mcep, aperiodicity = self._frames(label, leaves or self._leaves(label), global_variance)
        power = np.exp(to_log_spectrum(mcep, self.analysis, _POWER_BINS)).mean(axis=1)
        power_db = 10 * np.log10(power / power.mean())
        return Features(f0=f0, mcep=mcep, power_db=power_db, aperiodicity=aperiodicity)

    def spoken_cepstra(self, label: Label, leaves: Leaves) -> Floats:
        """Generate the mel-cepstra of all but the pauses, without global variance."""
        (mcep, *_), lengths = self._mean_tracks(leaves)
        return mcep[_speech(label, lengths)]

    def speak(self, label: Label, leaves: Leaves | None = None) -> Floats:
        """Return a waveform at `analysis.rate`, at about the level that analysis works at."""
        f0, mcep, aperiodicity = self._frames(
            label, leaves or self._leaves(label), global_variance=True
        )
        return world.synthesise(f0=f0, mcep=mcep, aperiodicity=aperiodicity, analysis=self.analysis)

    def _looked_up(self, labels: Sequence[Label]) -> list[Leaves]:
        answers = self.questions.answer([context for label in labels for context in label.contexts])
        ends = np.cumsum([len(label.contexts) for label in labels])[:-1]
        streams = [np.split(leaves_of(trees, answers), ends) for trees in self.trees.values()]
        return [dict(zip(self.trees, own, strict=True)) for own in zip(*streams, strict=True)]

    def _leaves(self, label: Label) -> Leaves:
        return self.leaves_for([label])[0]

    def _frames(
        self, label: Label, leaves: Leaves, global_variance: bool
    ) -> tuple[Floats, Floats, Floats]:
        """Return F0, mel-cepstra and aperiodicity."""
        (mcep, aperiodicity, log_f0), lengths = self._mean_tracks(leaves)
        if global_variance:
            mcep = stretched(mcep, _speech(label, lengths), self.variance_gain)
        voicing = self.outputs["voicing"]
        chance = voicing.weights[:, 0, 0] * voicing.regression.scale + voicing.regression.mean
        voiced = np.repeat(chance[leaves["voicing"].ravel()] > 0.5, lengths)
        return np.where(voiced, np.exp(log_f0[:, 0]), 0), mcep, aperiodicity

    def _mean_tracks(self, leaves: Leaves) -> tuple[list[Floats], Ints]:
        lengths = whole_frames(self.durations.mean[leaves["duration"]].ravel())
        streams = [
            (self.outputs[name], leaves[name].ravel(), pull)
            for name, pull in RECURSIVE_STREAMS.items()
        ]
        return mean_tracks(streams, lengths), lengths

    def _alignment(self, utterance: Utterance, leaves: Leaves) -> "Alignment":
        from hmmvc_core.arhmm.alignment import align  # Imports numba, which speaking does not need.

        return align(
            utterance,
            outputs=self.outputs["mcep"],
            output_leaves=leaves["mcep"],
            lasting=self.durations,
            duration_leaves=leaves["duration"][:, 0],
            guide=utterance.ends,
            reach=_REACH,
        )


def _speech(label: Label, lengths: Ints) -> Bools:
    return np.repeat(~silent_phones(label), lengths.reshape(-1, STATES).sum(axis=1))
