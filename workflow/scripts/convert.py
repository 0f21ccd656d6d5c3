"""Convert the test set."""

from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.converting import convert_utterance
from hmmvc_core.pipeline.stages.records import Speech, read_features, read_format
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    converter = load_model(input.model[0], ConversionModel, params.method)
    sources, form = read_features(input.source), read_format(input.source)
    convert = partial(convert_utterance, converter, Rendering(**params.rendering), form)
    results = mapper(convert, [(params.recordings[stem], sources[stem]) for stem in sources])
    contents, cepstra = zip(*results, strict=True)
    names = [stem + (".npy" if form else ".wav") for stem in sources]
    store.write(
        output,
        Speech.of(
            dict(zip(names, contents, strict=True)),
            stems=tuple(sources),
            cepstra=cepstra,
            power_db=tuple(source.power_db for source in sources.values()),
        ),
    )
