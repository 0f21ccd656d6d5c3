"""Write a converter's features, warping paths and states as NumPy files."""

from pathlib import Path
from typing import Any

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.corpus.feature_files import FeatureFormat, npy_bytes
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import Bundle, read_features
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    converter = load_model(input.model[0], ConversionModel, params.method)
    aligned, hmm = store.read(input.alignment[0], AlignedCorpus), converter.mapping.source_hmm()
    paths = zip(aligned.by_name.stems, aligned.by_name.alignment.paths, strict=True)
    arrays: dict[str, Floats | Ints] = {f"paths/{stem}": path for stem, path in paths if len(path)}
    form = FeatureFormat(**params.features or {"energy_column": True})
    for stem, features in read_features(input.source).items():
        source = converter.envelope.widened(features)
        file, rate = params.recordings[stem], converter.source.rate
        wave = None if params.features else file.audio(rate).wave
        source = converter.mapping.restored(source, wave)
        cepstra = converter.mapping.convert(source)
        arrays[f"mcep/{stem}"] = form.frames(source, cepstra)
        if converter.speaker:
            spoken = converter.speaker.utterance(source, cepstra)
            arrays |= {
                f"f0/{stem}": spoken.f0,
                f"restored/{stem}": form.frames(source, spoken.cepstra),
            }
        if hmm:
            arrays[f"states/{stem}"] = hmm.best_path(source.cepstra)
    store.write(
        output, Bundle.of({f"{name}.npy": npy_bytes(array) for name, array in arrays.items()})
    )
