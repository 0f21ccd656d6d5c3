"""A trained voice. Speaking with it loads none of the training code, and so no compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hmmvc_core.arhmm.generation import whole_frames
from hmmvc_core.arhmm.model import AutoregressiveHMM
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arhmm.trees import Branch
from hmmvc_core.arhmm.utterances import Tracks, Utterance
from hmmvc_core.arrays import Bools, Floats, Ints, check_shapes
from hmmvc_core.labels.hts import Label
from hmmvc_core.speech import world
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.melcepstrum import to_log_spectrum
from hmmvc_core.speech.synthesiser import Synthesiser
from hmmvc_core.synthesis.delivery import Delivery
from hmmvc_core.synthesis.refiner import Refiner
from hmmvc_core.synthesis.transform import SpeakerTransform

if TYPE_CHECKING:
    from hmmvc_core.arhmm.alignment import Alignment

AS_TRAINED = Delivery()
_POWER_BINS = 65


@dataclass(frozen=True, eq=False, kw_only=True)
class VoiceModel:
    """An autoregressive HMM with all that it needs to speak and to score speech."""

    tag: ClassVar[str] = "voice"

    analysis: Analysis
    hmm: AutoregressiveHMM
    pulls: dict[str, float]  # See `AutoregressiveHMM.generate`.
    refiner: Refiner | None = None
    variance_gain: Floats  # (1 + D,) restores the global variance of the mel-cepstra.
    voiced_above: float = 0.5
    synthesiser: Synthesiser | None = None  # None stands for WORLD.
    transform: SpeakerTransform | None = None  # In an adapted voice, whose HMM is another's.

    def __post_init__(self) -> None:
        order = self.refiner.order if self.refiner else self.hmm.order
        check_shapes(self, {"D": self.analysis.order + 1}, variance_gain="D")
        if order != self.analysis.order:
            raise ValueError(f"it generates cepstra of order {order}, not {self.analysis.order}")
        if self.refiner and len(self.refiner.encoder.projection) != len(self.hmm.questions):
            raise ValueError("the refiner was trained on other questions than the HMM's")
        if self.transform:
            check_shapes(self.transform, {"D": self.hmm.order + 1}, offset="D")

    @property
    def generation(self) -> str:
        """Which of `settings.GENERATIONS` the voice uses."""
        return "refined" if self.refiner else "pulled" if any(self.pulls.values()) else "paper"

    def described_trees(self) -> dict[str, tuple[Branch, ...]]:
        """Each stream's trees in plain values."""
        return self.hmm.described_trees()

    def prompts(self, labels: Sequence[Label]) -> list[Prompt]:
        """Prepare labels for the other methods. Many cost little more than one."""
        return self.hmm.prompts(labels)

    def speak(self, prompt: Prompt, delivery: Delivery = AS_TRAINED) -> Floats:
        """Return a waveform at `analysis.rate`, at about the level that analysis works at."""
        frames = self.generate(prompt, delivery)
        return (self.synthesiser or world).synthesise(
            f0=frames.f0, mcep=frames.mcep, aperiodicity=frames.aperiodicity, analysis=self.analysis
        )

    def generate(
        self, prompt: Prompt, delivery: Delivery = AS_TRAINED, *, global_variance: bool = True
    ) -> Features:
        """Generate features for any contexts, with the voice's own durations."""
        lengths = self.lengths(prompt, delivery.duration_scale)
        tracks, speech = self._tracks(prompt, lengths)
        mcep = tracks["mcep"]
        if global_variance and speech.any():
            mean = mcep[speech].mean(axis=0)
            mcep[speech] = mean + self.variance_gain * (mcep[speech] - mean)
        f0 = np.where(tracks["voicing"] > self.voiced_above, np.exp(tracks["log_f0"]), 0)[:, 0]
        power = np.exp(to_log_spectrum(mcep, self.analysis, _POWER_BINS)).mean(axis=1)
        frames = Features(
            f0=f0,
            mcep=mcep,
            power_db=10 * np.log10(power / power.mean()),
            aperiodicity=tracks["aperiodicity"],
        )
        return delivery.applied(frames, lengths.sum(axis=1), prompt.silent)

    def tracks(self, prompt: Prompt) -> tuple[Tracks, Bools]:
        """Return each stream as the models predict it, and which frames are not in a pause."""
        return self._tracks(prompt, self.lengths(prompt))

    def _tracks(self, prompt: Prompt, lengths: Ints) -> tuple[Tracks, Bools]:
        tracks = self.hmm.generate(prompt, lengths, self.pulls)
        if self.refiner:
            tracks = self.refiner.tracks(prompt.answers, lengths, tracks)
        return tracks, np.repeat(~prompt.silent, lengths.sum(axis=1))

    def lengths(self, prompt: Prompt, duration_scale: float = 1.0) -> Ints:
        """(N, STATES) how many frames each state is spoken for."""
        durations = self.hmm.mean_durations(prompt)
        if self.refiner:
            durations = self.refiner.durations(prompt.answers, durations)
        return whole_frames(duration_scale * np.maximum(durations, 1))

    def log_probability(self, features: Features, prompt: Prompt) -> tuple[float, int]:
        """Return ln p(mel-cepstra | label) under the HMM, and the number of labelled frames.

        It is summed over state paths, with their duration terms. A label without times covers all
        the frames.
        """
        utterance, alignment = self._aligned(features, prompt)
        log_jacobian = self.transform.log_jacobian if self.transform else 0.0
        return alignment.log_likelihood + len(utterance) * log_jacobian, len(utterance)

    def align(self, features: Features, prompt: Prompt) -> Ints:
        """Return the (N, STATES) frames of the recording at which the states end.

        A skipped state ends where it starts. An unlabelled pause joins the state before it.
        """
        utterance, alignment = self._aligned(features, prompt)
        return np.delete(alignment.ends, STATES - 1, axis=1) + utterance.first_frame

    def phone_spans(self, features: Features, prompt: Prompt) -> Ints:
        """Return each phone's (N, 2) first and end frame. Unlabelled pauses lie between them."""
        utterance, alignment = self._aligned(features, prompt)
        starts = np.append(0, alignment.ends[:-1, STATES])
        return np.column_stack([starts, alignment.ends[:, STATES - 1]]) + utterance.first_frame

    def _aligned(self, features: Features, prompt: Prompt) -> tuple[Utterance, "Alignment"]:
        utterance = Utterance.of(features, prompt.label, order=self.hmm.order)
        if self.transform:
            utterance = self.transform.applied(utterance)
        return utterance, self.hmm.align(utterance, prompt)
