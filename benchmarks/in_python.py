"""Use the Python API as a notebook would: in_python.py ACTION PATH..."""

import sys
from pathlib import Path

import hmmvc


def files(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def paired(source: Path, target: Path) -> None:
    hmmvc.train(files(source), files(target))


def unpaired(source: Path, target: Path) -> None:
    hmmvc.train(files(source), files(target), paired=False)


def match(target: Path) -> None:
    hmmvc.train_any_speaker(files(target))


def convert(model: Path, folder: Path) -> None:
    converter = hmmvc.Converter.load(model)
    for path in files(folder):
        converter.convert_file(path, folder.with_name("converted") / f"{path.stem}.wav")


def adapt(model: Path, folder: Path, table: Path) -> None:
    texts = [line.split("\t")[1] for line in table.read_text().splitlines()]
    hmmvc.adapt_voice(hmmvc.Voice.load(model), files(folder), texts)


def say(model: Path, text: Path) -> None:
    hmmvc.Voice.load(model).say(text.read_text())


if __name__ == "__main__":
    actions = {action.__name__: action for action in (paired, unpaired, match, convert, adapt, say)}
    actions[sys.argv[1]](*map(Path, sys.argv[2:]))
