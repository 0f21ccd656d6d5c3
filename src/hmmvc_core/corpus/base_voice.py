"""The voice that a corpus adapts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmmvc_core.config.voice import Synthesis
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.inputs import Inputs
from hmmvc_core.errors import InputError
from hmmvc_core.labels.questions import Questions
from hmmvc_core.speech.features import Analysis
from hmmvc_core.storage.models import ModelFile
from hmmvc_core.synthesis.voice import VoiceModel

BASE = "base"  # Its name among a job's files.


@dataclass(frozen=True, kw_only=True)
class BaseVoice:
    """What planning needs to know of a model file."""

    file: InputFile
    analysis: Analysis
    questions: Questions
    provenance: dict[str, Any]


def survey_base(inputs: Inputs, section: Synthesis) -> BaseVoice | None:
    """Open the voice to adapt, if there is one, and check that it reads what the corpus has."""
    if not section.adapt:
        return None
    model = ModelFile.read(Path(section.adapt))
    voice, language = model.build(VoiceModel), model.provenance["language"]
    if bool(language) == bool(section.labels):
        kind = "transcripts" if language else "labels"
        raise InputError(f"{model.path}: it was built from {kind}. Adapt it with `{kind}` too.")
    if "language" in section.changed() and section.language != [language]:
        raise InputError(
            f"{model.path}: it speaks {language}, and adapting keeps that. Leave out `language`."
        )
    return BaseVoice(
        file=inputs.look({BASE: model.path}, [BASE])[BASE],
        analysis=voice.analysis,
        questions=voice.hmm.questions,
        provenance=model.provenance,
    )
