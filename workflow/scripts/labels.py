"""Read a set's labels, or derive them and their questions from its transcripts."""

from pathlib import Path
from typing import Any

from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelling import from_label_files, from_transcripts
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    partners = {stem: partner for stem, partner, _ in params.utterances}
    if language := params.text["language"]:
        seconds = {stem: seconds for stem, _, seconds in params.utterances}
        labels = from_transcripts(params.files, partners, seconds, language, params.with_questions)
    else:
        labels = from_label_files(params.files, partners, params.with_questions)
    store.write(output, labels)
