"""Print the word error rate of each folder of speech. Needs the `wer` extra.

python benchmarks/intelligibility.py TRANSCRIPTS FOLDER...
"""

from pathlib import Path

import click

from hmmvc_core.corpus.names import find_audio
from hmmvc_core.errors import InputError
from hmmvc_core.evaluation.recognition import DEFAULT_MODEL, RATE, Recogniser, word_errors
from hmmvc_core.files import read_text
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.speech.audio import read_audio


@click.command()
@click.argument("transcripts", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="A Whisper model.")
def main(transcripts: Path, folders: tuple[Path, ...], model: str) -> None:
    """Score the sentences that TRANSCRIPTS and all FOLDERS have in common."""
    try:
        texts = parse_transcripts(read_text(transcripts), str(transcripts))
        recordings = {folder: find_audio(folder) for folder in folders}
        stems = sorted(set(texts).intersection(*recordings.values()))
        if not stems:
            raise InputError(f"{transcripts}: none of its sentences is in every folder.")
        recognise = Recogniser(model)
        for folder, paths in recordings.items():
            counts = [
                word_errors(texts[stem], recognise(read_audio(paths[stem], RATE).wave))
                for stem in stems
            ]
            errors, words = map(sum, zip(*counts, strict=True))
            click.echo(
                f"{folder}: {errors / max(words, 1):.1%} "
                f"({errors} errors in {words} words of {len(stems)} sentences)"
            )
    except InputError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
