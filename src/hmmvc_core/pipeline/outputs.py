"""The last job of a plan, and the checks that it replaces nothing that it should not."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hmmvc_core.config.settings import Config
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.shared_names import named_folder
from hmmvc_core.errors import InputError
from hmmvc_core.hashes import digest
from hmmvc_core.installation import versions
from hmmvc_core.plan.planner import Planner
from hmmvc_core.storage.ledger import Ledger
from hmmvc_core.storage.origins import origins_in, replaced_kinds

_OUTPUT_FOLDERS = "converted", "synthesized", "exported", "systems", "voice", "tables", "figures"


def plan_outputs(planner: Planner, files: Iterable[InputFile], ledger: Ledger) -> None:
    """Plan the job that publishes what the others made from these files."""
    hashes, overwrite = {file.path: file.sha256 for file in files}, planner.config.overwrite
    if both := {str(ledger.folder / name) for name in ledger.hashes} & hashes.keys():
        raise InputError(
            f"{min(both)}: this input is an output of the same folder, and would be replaced. "
            "Copy it elsewhere, or choose another output folder."
        )
    names = planner.shared_names
    inputs = {names.of(path): sha256 for path, sha256 in hashes.items()}
    record = {"config": names.config, "versions": versions(), "inputs": inputs}
    if not overwrite and (kinds := replaced_kinds(ledger.origins, origins_in(record))):
        raise InputError(
            f"{ledger.folder}: it holds another experiment's {' and '.join(kinds)}, which this "
            "run would replace. Choose another folder, or give --overwrite."
        )
    outputs = digest(planner.outputs, record)
    edition = ledger.edition_for(outputs)
    if edition != ledger.edition and not overwrite:  # Better now than after the work.
        ledger.check_free(["run.json", *_foreseen_files(planner)])
    planner.add(
        "publish",
        "Write the outputs",
        inputs={"results": [planner.plan[name] for _, name in planner.outputs]},
        paths=[path for path, _ in planner.outputs],
        record=record,
        ledger={"edition": edition, "outputs": outputs},
    )


def check_outside_inputs(folder: Path, config: Config) -> None:
    """Refuse to write among the inputs, whether directly or through a link."""
    named = [config.voice.audio, config.voice.labels] if config.voice else []
    for pair in config.conversion.pairs if config.conversion else []:
        named += [pair.source, pair.target, *(named_folder(rival)[1] for rival in pair.compare)]
    ours = [folder / name for name in _OUTPUT_FOLDERS]
    links = [path for place in ours for path in place.rglob("*") if path.is_symlink()]
    written = [path.resolve() for path in (*ours, *links)]
    for path in map(Path, filter(None, named)):
        if folder.is_relative_to(path):
            raise InputError(
                f"{folder}: it is inside the input folder {path}. Choose an output folder "
                "outside the inputs."
            )
        if any(place.is_relative_to(path) or path.is_relative_to(place) for place in written):
            raise InputError(
                f"{folder}: its outputs would go among the inputs in {path}. Choose another "
                "output folder."
            )


def _foreseen_files(planner: Planner) -> Iterator[str]:
    """The run's files, as far as the plan alone can name them."""
    for path, name in planner.outputs:
        job = planner.plan[name]
        if job.rule in ("report", "voice_report"):
            yield from (path + file for file in ("report.html", "metrics.csv", "scores.csv"))
        elif job.rule in ("convert", "synthesise"):
            yield from (f"{path}{stem}.wav" for stem in job.files)
        elif not path.endswith("/"):
            yield path
