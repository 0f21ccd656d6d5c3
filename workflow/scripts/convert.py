"""Convert the test set."""

from functools import partial

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.converting import convert_utterance
from hmmvc_core.pipeline.stages.records import Speech, read_features, read_format
from hmmvc_core.storage.models import load_model


def main(job: RunningJob) -> None:
    converter = load_model(job.inputs("fit")[0], ConversionModel)
    sources, form = read_features(job.inputs("source")), read_format(job.inputs("source"))
    convert = partial(convert_utterance, converter, Rendering(**job.settings), form)
    results = job.mapper(convert, [(job.files[stem], sources[stem]) for stem in sources])
    contents, cepstra = zip(*results, strict=True)
    names = [stem + (".npy" if form else ".wav") for stem in sources]
    job.write(
        Speech.of(
            dict(zip(names, contents, strict=True)),
            stems=tuple(sources),
            cepstra=cepstra,
            power_db=tuple(source.power_db for source in sources.values()),
        )
    )
