"""Read a set's labels, or derive them and their questions from its transcripts."""

from pathlib import Path
from typing import Any

from hmmvc_core.labels.lexicon import Lexicon
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelling import from_label_files, from_transcripts
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    said = {stem: each for stem, each, _ in params.utterances}
    if params.text["language"]:
        seconds = {stem: seconds for stem, _, seconds in params.utterances}
        front_end = FrontEnd(params.text["language"], Lexicon(params.text["lexicon"]))
        labels = from_transcripts(params.files, said, seconds, front_end, params.with_questions)
    else:
        labels = from_label_files(params.files, said, params.with_questions)
    store.write(output, labels)
