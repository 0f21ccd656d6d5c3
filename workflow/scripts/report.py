"""Write a conversion experiment's tables and page."""

from collections.abc import Iterator
from dataclasses import replace

from hmmvc_core.alignment.dtw import warping_path
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages import reporting
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import read_features
from hmmvc_core.report.contents import Curve, Example
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(job: RunningJob) -> None:
    converter = load_model(job.inputs("fit")[0], ConversionModel)
    mapping, hmm = converter.mapping, converter.mapping.source_hmm()
    sources, targets = (read_features(job.inputs(side)) for side in ("source", "target"))
    alignments = (store.read(path, AlignedCorpus) for path in job.inputs("align"))
    results = reporting.results(job)
    remarks: list[str] = []
    for index, result in enumerate(results):
        if states := result.settings["states"]:  # Other systems' audio has no training to tell of.
            aligned = next(alignments)
            results[index] = replace(
                result, summary={"train_pairs": aligned.n_pairs} | result.summary
            )
            remarks += aligned.remarks(int(states))

    def examples() -> Iterator[Example]:
        for example in reporting.examples(job):
            source, target = sources[example.stem], targets[example.stem]
            path = warping_path(mapping.convert(source), target.cepstra)
            posteriors = hmm.posteriors(source.cepstra) if hmm else None
            yield replace(example, path=path, posteriors=posteriors)

    reporting.write_report(
        job,
        remarks,
        extras={},
        results=results,
        examples=list(examples()),
        curves=[Curve(title="Baum-Welch", quantity="nats a frame", values=hmm.curve)]
        if hmm
        else [],
        scoring_rate=None if job.settings["of_features"] else converter.target.rate,
    )
