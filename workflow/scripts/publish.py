"""Put the outputs in the run's folder, and clear away what is stale."""

import json
from collections.abc import Iterator

from hmmvc_core.pipeline.job import RunningJob, prune
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.storage import store
from hmmvc_core.storage.ledger import Ledger


def main(job: RunningJob) -> None:
    def groups() -> Iterator[dict[str, bytes]]:
        for path, source in zip(job.settings["paths"], job.inputs("outputs"), strict=True):
            if path.endswith(".h5"):
                yield {path: source.read_bytes()}
            else:
                yield {
                    path + name: data for name, data in store.read(source, Bundle).files().items()
                }
        yield {"run.json": json.dumps(job.settings["record"], indent=1).encode()}

    Ledger.of(job.work.parent).publish(groups(), job.settings["edition"], job.settings["outputs"])
    prune(job.work, job.plan)
    job.write(Bundle.of({}))
