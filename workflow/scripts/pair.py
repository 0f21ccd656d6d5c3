"""Find partners among the target's frames for the speech that has no true pair."""

from pathlib import Path
from typing import Any

from hmmvc_core.corpus.speaker_remarks import speaker_remarks
from hmmvc_core.mapping.unpaired import pair_frames, unpaired_sources
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus, NamedAlignment, read_speakers
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> str:
    sources, targets = read_speakers(input, params.sources, params.targets)
    by_name = store.read(input.pairs[0], NamedAlignment) if input.pairs else NamedAlignment()
    known, recorded = by_name.pairs(sources, targets), [*targets.values()]
    stems = [params.sources[i] for i in unpaired_sources([*sources.values()], recorded, known)]
    unpaired = [sources[stem] for stem in stems]
    corpus = AlignedCorpus(
        sources=tuple(sources),
        targets=tuple(targets),
        by_name=by_name,
        unpaired=tuple(stems),
        pairing=pair_frames(unpaired, recorded, known=known, mapper=mapper) if stems else None,
        n_frames=sum(len(pair.path) for pair in known) + sum(map(len, unpaired)),
        findings=(*speaker_remarks("Source", sources), *speaker_remarks("Target", targets)),
    )
    store.write(output, corpus)
    return f"{len(known)} true pairs, {len(stems)} unpaired" if sources else "no source needed"
