"""Fit an ergodic HMM to the source speaker by Baum-Welch."""

from pathlib import Path
from typing import Any

from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import read_training
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    store.write(output, read_training(input, params, mapper).source_hmm())
