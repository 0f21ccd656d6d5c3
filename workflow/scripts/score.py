"""Score one system's test set, on its features and on its audio."""

from pathlib import Path
from typing import Any

from hmmvc_core.corpus.names import only
from hmmvc_core.evaluation.results import Scoresheet
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages import scoring
from hmmvc_core.pipeline.stages.records import Speech, read_features, read_format
from hmmvc_core.pipeline.stages.scoring import Scored
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    if not input.speech:
        store.write(output, Scored(sheet=scoring.NO_SCORES))
        return
    speech, targets = store.read(input.speech[0], Speech), read_features(input.audio_reference)
    # Cepstra compare only under one analysis. A rival has no source, so its own speech is checked.
    spoken, references = read_features(input.source), read_features(input.reference)
    checked = (spoken, references) if spoken else (scoring.analysed(speech, mapper), targets)
    paired = [stem for stem in speech.stems if stem in params.recordings]
    stems, remarks = scoring.comparable(only(checked[0], paired), checked[1], mapper)
    if not stems:
        heard = [target for target in targets.values() if target.pitch_level is not None]
        sheet = scoring.NO_SCORES
        if heard and speech.has_audio(speech.stems[0]):
            sheet = scoring.without_pairs(scoring.analysed(speech, mapper), heard)
        store.write(output, Scored(sheet=sheet, remarks=remarks))
        return
    speech, sheet = speech.only(stems), Scoresheet(stems=stems, scores={}, summary={})
    if speech.measures:
        sheet |= scoring.log_probabilities(speech)
    if speech.cepstra:
        sheet |= scoring.on_features(speech, references, mapper)
    if not read_format(input.audio_reference):
        sheet |= scoring.on_audio(speech, params.recordings, targets, mapper)
    store.write(output, Scored(sheet=sheet, remarks=remarks))
