"""Grow one system's decision trees, re-estimate, and save the voice as a model."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.settings import TreeSettings
from hmmvc_core.arhmm.training import Monophones, train_voice
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_corpus
from hmmvc_core.storage import store
from hmmvc_core.storage.models import save_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    monophones, trees = store.read(input.monophones[0], Monophones), TreeSettings(**params.trees)
    voice = train_voice(read_corpus(input), monophones, trees, mapper)
    save_model(output, voice, language=params.text["language"], jobs=params.lineage)
