"""Synthetic voices, for text and for labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.inputs import Recording, audio_of
from hmmvc_core.api.model import Model, Sound
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arhmm.trees import Branch
from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_text, nothing_to_say
from hmmvc_core.labels.hts import Label, check_duration, parse_label
from hmmvc_core.labels.lexicon import Lexicon, checked_entries
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.scripts import scripts_in
from hmmvc_core.labels.sentences import sentences_of
from hmmvc_core.labels.textgrids import TimedText
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.speech.wav import limited
from hmmvc_core.synthesis.delivery import Delivery
from hmmvc_core.synthesis.voice import VoiceModel

SPEEDS, MAX_PITCH_SHIFT = (0.25, 4.0), 24.0

_PIECE_PHONES = 200  # A longer label is spoken in pieces, which bounds the memory.
_FRONT_END_MARK = "/LL:"

_Part = tuple[Prompt, Delivery]


class Voice(Model[VoiceModel]):
    """Speaks in one speaker's voice. `speed` multiplies its pace; `pitch_shift` is in semitones."""

    kind = VoiceModel

    @property
    def rate(self) -> int:
        """The sample rate of its speech, in Hz."""
        return self.parameters.analysis.output_rate

    @property
    def language(self) -> str | None:
        """What it reads text in, or None if it was built from HTS labels."""
        return self.provenance.get("language")

    @property
    def trees(self) -> dict[str, tuple[Branch, ...]]:
        """Each stream's decision trees, in plain values."""
        return self.parameters.described_trees()

    def with_lexicon(self, entries: Mapping[str, str]) -> "Voice":
        """The same voice, with these respellings or /phones/ for words, above any that it has."""
        lexicon = {**self._front_end.lexicon.entries, **checked_entries(entries)}
        return replace(self, provenance=self.provenance | {"lexicon": lexicon})

    def say(self, text: str, *, speed: float = 1.0, pitch_shift: float = 0.0) -> Sound:
        """Speak a text, with a voice that was built from transcripts."""
        return self._sound(self.stream(text, speed=speed, pitch_shift=pitch_shift))

    def say_label(self, content: str, *, speed: float = 1.0, pitch_shift: float = 0.0) -> Sound:
        """Speak the content of an HTS label file, with a voice that was built from such labels."""
        [prompt] = self.parameters.prompts([parse_label(content, "the label")])
        return self._sound(self.stream_prompt(prompt, speed=speed, pitch_shift=pitch_shift))

    def stream(
        self, text: str, *, speed: float = 1.0, pitch_shift: float = 0.0
    ) -> Iterator[Floats]:
        """Speak a text of any length at `rate`, each sentence only when it is asked for."""
        return map(self._spoken, self._parts(text, _delivery(speed, pitch_shift)))

    def stream_prompt(
        self, prompt: Prompt, *, speed: float = 1.0, pitch_shift: float = 0.0
    ) -> Iterator[Floats]:
        """The same for a label that `parameters.prompts` has prepared."""
        self._check_label(prompt)
        delivery = _delivery(speed, pitch_shift)
        return (self._spoken((piece, delivery)) for piece in _pieces(prompt))

    def label(self, text: str) -> Label:
        """The label that this voice would be trained with for a text."""
        front_end = self._front_end
        return label_text(text, front_end.language, front_end.lexicon)

    @one_blas_thread()
    def generate(self, text: str) -> Features:
        """The frames from which `say` makes its sound."""
        parts = [self.parameters.generate(*part) for part in self._parts(text, Delivery())]
        return Features(
            f0=np.concatenate([part.f0 for part in parts]),
            mcep=np.concatenate([part.mcep for part in parts]),
            power_db=np.concatenate([part.power_db for part in parts]),
            aperiodicity=np.concatenate([part.aperiodicity for part in parts]),
        )

    @one_blas_thread()
    def align(self, sound: Recording, text: str) -> list[TimedText]:
        """The `start`, `end` and `text` of each phone in a recording of about a sentence."""
        features, prompt = self._prompted(sound, text)
        starts, ends = (
            self.parameters.phone_spans(features, prompt).T / FRAMES_PER_SECOND
        ).tolist()
        return list(map(TimedText, starts, ends, prompt.label.phones))

    @one_blas_thread()
    def log_probability(self, sound: Recording, text: str) -> float:
        """How likely a recording's mel-cepstra are under the HMM, given its text: nats a frame."""
        nats, frames = self.parameters.log_probability(*self._prompted(sound, text))
        return nats / frames

    def _prompted(self, sound: Recording, text: str) -> tuple[Features, Prompt]:
        # The HMM models cepstra of the usual order, though a refiner may generate more.
        analysis, label = replace(self.parameters.analysis, order=0), self.label(text)
        audio = audio_of(sound, analysis.rate)
        check_duration(label, len(audio.wave) / audio.rate, "the text", "its recording")
        return analyse_recording(audio, analysis), self.parameters.prompts([label])[0]

    @property
    def _front_end(self) -> FrontEnd:
        if not self.language:
            raise InputError(
                "this voice was built from HTS labels, so it cannot read text. Give it label "
                "files, or build a voice with --transcripts."
            )
        return FrontEnd(self.language, Lexicon(self.provenance.get("lexicon") or {}))

    def _parts(self, text: str, delivery: Delivery) -> Iterator[_Part]:
        """Refuse at once what cannot be read, and leave all other work until it is needed."""
        front_end = self._front_end
        # The questions name the letters that a voice on letters has heard, among Latin words.
        front_end.check(text, scripts_in("".join(self.parameters.hmm.questions.names)))
        sentences = sentences_of(front_end.phrases(text))
        if (first := next(sentences, None)) is None:
            raise nothing_to_say(text, front_end.language)
        return (
            (self.parameters.prompts([label])[0], replace(delivery, pauses_s=pauses, rising=rising))
            for label, pauses, rising in chain([first], sentences)
        )

    @one_blas_thread()
    def _spoken(self, part: _Part) -> Floats:
        wave = resample(self.parameters.speak(*part), self.parameters.analysis.rate, self.rate)
        return limited(wave, self.rate)

    def _sound(self, pieces: Iterable[Floats]) -> Sound:
        return Sound(np.concatenate(list(pieces)), self.rate)

    def _check_label(self, prompt: Prompt) -> None:
        if self.language and _FRONT_END_MARK not in prompt.label.contexts[0]:
            raise InputError("this voice was built from transcripts. Use --text, or a text file.")
        if prompt.answers.shape[1] > min(len(prompt), _PIECE_PHONES) and not prompt.answers.any():
            raise InputError(
                "none of this voice's questions fits it. Use labels of the kind that the voice "
                "was built from."
            )


def _delivery(speed: float, pitch_shift: float) -> Delivery:
    if not (SPEEDS[0] <= speed <= SPEEDS[1] and abs(pitch_shift) <= MAX_PITCH_SHIFT):
        raise InputError(
            f"need a speed of {SPEEDS[0]} to {SPEEDS[1]:g}, and a pitch shift of at most "
            f"{MAX_PITCH_SHIFT:g} semitones either way; got {speed:g} and {pitch_shift:g}"
        )
    return Delivery(speed=speed, pitch_shift=pitch_shift)


def _pieces(prompt: Prompt) -> Iterator[Prompt]:
    """Cut a long label after its pauses."""
    start, silent = 0, prompt.silent
    while start < len(prompt):
        end = start + 2 * _PIECE_PHONES
        if end < len(prompt):
            end = next((i + 1 for i in range(start + _PIECE_PHONES, end) if silent[i]), end)
        yield prompt[start:end]
        start = end
