"""Use the Python API on whole folders, an utterance at a time, as a notebook would.

in_python.py convert MODEL AUDIO_DIR
in_python.py say MODEL LABEL_DIR
in_python.py score CONVERTED_DIR TARGET_DIR
in_python.py fit SOURCE_NPY_DIR TARGET_NPY_DIR
"""

import sys
from pathlib import Path

import numpy as np
import soundfile

import hmmvc


def convert(model: Path, folder: Path) -> None:
    converter = hmmvc.Converter.load(model)
    for path in folder.iterdir():
        converter.convert(*soundfile.read(path))


def say(model: Path, folder: Path) -> None:
    voice = hmmvc.Voice.load(model)
    for path in folder.iterdir():
        voice.say_label(path.read_text())


def score(converted: Path, target: Path) -> None:
    for path in converted.iterdir():
        hmmvc.score(soundfile.read(path), soundfile.read(next(target.glob(f"{path.stem}.*"))))


def fit(*folders: Path) -> None:
    hmmvc.fit(*([np.load(path) for path in sorted(folder.iterdir())] for folder in folders))


if __name__ == "__main__":
    action = {"convert": convert, "say": say, "score": score, "fit": fit}[sys.argv[1]]
    action(*map(Path, sys.argv[2:]))
