"""Write a converter's features, warping paths and states as NumPy files."""

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.corpus.feature_files import FeatureFormat, npy_bytes
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import Bundle, read_features
from hmmvc_core.storage.models import load_model


def main(job: RunningJob) -> None:
    converter = load_model(job.inputs("fit")[0], ConversionModel)
    aligned, hmm = job.read("align", AlignedCorpus), converter.mapping.source_hmm()
    paths = zip(aligned.stems, aligned.alignment.paths, strict=True)
    arrays: dict[str, Floats | Ints] = {f"paths/{stem}": path for stem, path in paths}
    form = FeatureFormat(**job.settings["features"] or {"energy_column": True})
    for stem, features in read_features(job.inputs("source")).items():
        source = converter.envelope.widened(features)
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
    job.write(Bundle.of({f"{name}.npy": npy_bytes(array) for name, array in arrays.items()}))
