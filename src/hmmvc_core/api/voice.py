"""Synthetic voices, for text and for labels."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.model import AnyPath, Model, Sound
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_text
from hmmvc_core.labels.hts import SILENCES, Label, parse_label
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.wav import limited, write_wav
from hmmvc_core.synthesis.voice import VoiceModel

_PIECE_PHONES = 200  # A longer label is spoken in pieces, which bounds the memory.
_FRONT_END_MARK = "/LL:"


class Script(NamedTuple):
    """A label that the voice has looked up in its trees."""

    name: str  # For messages.
    prompt: Prompt


class Voice(Model[VoiceModel]):
    """Speaks in one speaker's voice."""

    kind = VoiceModel

    def say(self, text: str) -> Sound:
        """Speak a text, with a voice that was built from transcripts."""
        return self._sound(self.label(text))

    def say_label(self, content: str) -> Sound:
        """Speak the content of an HTS label file, with a voice that was built from such labels."""
        return self._sound(parse_label(content, "the label"))

    def label(self, text: str) -> Label:
        """The label that this voice would speak for a text."""
        if not self.provenance["language"]:
            raise InputError(
                "this voice was built from HTS labels, so it cannot read text. Give it label "
                "files, or build a voice with --transcripts."
            )
        return label_text(text, self.provenance["language"])

    def scripts(self, labels: Mapping[str, Label]) -> list[Script]:
        """Prepare named labels for `say_to_file`."""
        return list(map(Script, labels, self.parameters.prompts([*labels.values()])))

    @one_blas_thread()
    def say_to_file(self, script: Script, output: AnyPath) -> None:
        """Speak a label of any length into a WAV file."""
        write_wav(Path(output), self._pieces(script), self.parameters.analysis.output_rate)

    @one_blas_thread()
    def _sound(self, label: Label) -> Sound:
        [script], rate = self.scripts({"the label": label}), self.parameters.analysis.output_rate
        return Sound(np.concatenate([limited(piece, rate) for piece in self._pieces(script)]), rate)

    def _pieces(self, script: Script) -> Iterator[Floats]:
        self._check(script)
        analysis, phones, start = self.parameters.analysis, script.prompt.label.phones, 0
        while start < len(phones):
            end = start + 2 * _PIECE_PHONES
            if end < len(phones):
                late = range(start + _PIECE_PHONES, end)
                end = next((index + 1 for index in late if phones[index] in SILENCES), end)
            wave = self.parameters.speak(script.prompt[start:end])
            yield resample(wave, analysis.rate, analysis.output_rate)
            start = end

    def _check(self, script: Script) -> None:
        name, label, leaves = script.name, script.prompt.label, script.prompt.leaves
        if self.provenance["language"] and _FRONT_END_MARK not in label.contexts[0]:
            raise InputError(f"{name}: this voice was built from transcripts. Use --text.")
        questions, sample = self.parameters.hmm.questions, label.contexts[:_PIECE_PHONES]
        all_alike = not any(np.ptp(rows, axis=0).any() for rows in leaves.values())
        if all_alike and len(questions) > len(sample) and not questions.answer(sample).any():
            raise InputError(
                f"{name}: none of this voice's questions fits it. Use labels of the kind that the "
                "voice was built from."
            )
