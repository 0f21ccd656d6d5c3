"""Grow one system's decision trees, and re-estimate its HMM."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.monophones import Monophones
from hmmvc_core.arhmm.settings import TreeSettings
from hmmvc_core.arhmm.training import train_hmm
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_corpus
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    monophones, trees = store.read(input.segmentation[0], Monophones), TreeSettings(**params.trees)
    store.write(output, train_hmm(read_corpus(input), monophones, trees, mapper))
