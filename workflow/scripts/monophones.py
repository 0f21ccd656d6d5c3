"""Train a model of each phone by EM, which aligns the corpus."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.monophones import train_monophones
from hmmvc_core.arhmm.settings import VoiceSettings
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_corpus
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    store.write(output, train_monophones(read_corpus(input), VoiceSettings(**params.model), mapper))
