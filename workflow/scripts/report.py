"""Write a conversion experiment's tables and page."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.alignment.dtw import warping_path
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages import reporting
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import Speech, read_features
from hmmvc_core.report.contents import Curve, Example
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    converter = load_model(
        input.models[0], ConversionModel, params.systems[0]["settings"]["method"]
    )
    hmm = converter.mapping.source_hmm()
    sources, targets = read_features(input.sources[:1]), read_features(input.references[:1])
    results, remarks = reporting.results(input, params)
    for index, result in enumerate(results):
        if states := result.settings.get(
            "states"
        ):  # Other systems' audio has no training to tell of.
            [path] = reporting.files_of(params.systems[index], "alignments", input)
            aligned = store.read(path, AlignedCorpus)
            results[index] = replace(
                result, summary={"train_pairs": aligned.n_pairs} | result.summary
            )
            remarks += aligned.remarks(int(states))

    def examples() -> Iterator[Example]:
        for example in reporting.examples(input, params, mapper):
            source, target = sources[example.stem], targets[example.stem]
            speech = store.read(input.speech[0], Speech).only([example.stem])
            path = warping_path(speech.cepstra[0], target.cepstra)
            posteriors = hmm.posteriors(source.cepstra) if hmm else None
            yield replace(example, path=path, posteriors=posteriors)

    reporting.write_report(
        output,
        params,
        remarks,
        extras={},
        results=[result for result in results if result.role in ("system", "rival")],
        examples=list(examples()),
        curves=[Curve(title="Baum-Welch", quantity="nats a frame", values=hmm.curve)]
        if hmm
        else [],
        scoring_rate=None if params.page["of_features"] else converter.target.rate,
    )
