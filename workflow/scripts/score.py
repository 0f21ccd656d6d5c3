"""Score one system's test set, on its features and on its audio."""

from pathlib import Path
from typing import Any

from hmmvc_core.corpus.names import only
from hmmvc_core.evaluation.results import Scoresheet
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages import scoring
from hmmvc_core.pipeline.stages.records import (
    Scored,
    Speech,
    read_features,
    read_format,
)
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    if not input.speech:
        store.write(output, Scored(sheet=scoring.NO_SCORES))
        return
    speech, targets = store.read(input.speech[0], Speech), read_features(input.audio_reference)
    # A rival has no source here, so its own speech shows which sentence it says.
    spoken = read_features(input.source) or scoring.analysed(speech, mapper)
    stems, remarks = scoring.comparable(only(spoken, speech.stems), targets, mapper)
    speech, sheet = speech.only(stems), Scoresheet(stems=stems, scores={}, summary={})
    if stems and speech.measures:
        sheet |= scoring.log_probabilities(speech)
    if stems and speech.cepstra:
        sheet |= scoring.on_features(speech, read_features(input.reference), mapper)
    if stems and not read_format(input.audio_reference):
        sheet |= scoring.on_audio(speech, params.recordings, targets, mapper)
    store.write(output, Scored(sheet=sheet if stems else scoring.NO_SCORES, remarks=remarks))
