"""Put the outputs in the run's folder, and clear away what is stale."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.pipeline.work_folder import WorkFolder
from hmmvc_core.storage import store
from hmmvc_core.storage.ledger import Ledger
from hmmvc_core.storage.origins import origins_in


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    def groups() -> Iterator[dict[str, bytes]]:
        for path, source in zip(params.paths, input.results, strict=True):
            if path.endswith(".h5"):
                yield {path: source.read_bytes()}
            else:
                yield {
                    path + name: data for name, data in store.read(source, Bundle).files().items()
                }
        yield {"run.json": json.dumps(params.record, indent=1).encode()}

    work = WorkFolder(output.parents[1].resolve())
    ledger = Ledger.of(work.path.parent)
    ledger.origins = origins_in(params.record)
    ledger.publish(groups(), **params.ledger, overwrite=params.overwrite)
    work.drop_orphans(f"publish/{output.stem}")
    store.write(output, Bundle.of({}))
