"""Where a run's files go, and the checks that none lands on a user's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hmmvc_core.errors import InputError
from hmmvc_core.hashes import digest
from hmmvc_core.installation import versions
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.job import InputFile
from hmmvc_core.pipeline.plan.planner import Planner
from hmmvc_core.storage.ledger import Ledger


def plan_outputs(planner: Planner, files: Iterable[InputFile], ledger: Ledger) -> None:
    """Plan the last job, which publishes what the others made from these files."""
    inputs = {file.path: file.sha256 for file in files}
    ours = {str(ledger.folder / name) for name in ledger.hashes}
    if both := ours & inputs.keys():
        raise InputError(
            f"{min(both)}: this input is an output of the same folder, and would be replaced. "
            "Copy it elsewhere, or choose another output folder."
        )
    record = {"config": planner.stated_config(), "versions": versions(), "inputs": inputs}
    outputs = digest(planner.outputs, record)
    edition = ledger.edition_for(outputs)
    if edition != ledger.edition:  # Better now than after the work.
        ledger.check_free(["run.json", *_foreseen_files(planner)])
    planner.add(
        "publish",
        "Write the outputs",
        needs={"outputs": [planner.plan[name] for _, name in planner.outputs]},
        paths=[path for path, _ in planner.outputs],
        record=record,
        edition=edition,
        outputs=outputs,
    )


def check_outside_inputs(folder: Path, config: Config) -> None:
    conversion, voice = config["conversion"] or {}, config["voice"] or {}
    for section in (voice, conversion, *(conversion.get("speakers") or [])):
        named = (section.get(key) for key in ("audio", "labels", "source", "target"))
        for path in filter(None, [*named, *section.get("compare", [])]):
            if folder.is_relative_to(path):
                raise InputError(
                    f"{folder}: it is inside the input folder {path}. Choose an output folder "
                    "outside the inputs."
                )


def _foreseen_files(planner: Planner) -> Iterator[str]:
    """The run's files, as far as the plan alone can name them."""
    for path, name in planner.outputs:
        job = planner.plan[name]
        if job.stage in ("report", "voice_report"):
            yield from (path + file for file in ("report.html", "metrics.csv", "scores.csv"))
        elif job.stage in ("convert", "synthesise"):
            yield from (f"{path}{stem}.wav" for stem in job.files)
        elif not path.endswith("/"):
            yield path
