"""The benchmarks' real speech, and the altered copies that stand in for larger corpora."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from measuring import ROOT

from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis, Features

SCRATCH = ROOT / "results" / "bench"
RATE = 16_000
RECOGNISER = "facebook/wav2vec2-base-960h"  # Unlike Whisper, it does not guess from the context.


def fresh(name: str) -> Path:
    """A folder that does not exist yet."""
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / name


@dataclass(frozen=True)
class Data:
    root: Path

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    @property
    def speakers(self) -> tuple[Path, Path]:
        return self / "arctic/slt", self / "arctic/bdl"

    @property
    def prompts(self) -> dict[str, str]:
        return parse_transcripts((self / "arctic/txt.done.data").read_text(), "the prompts")

    @property
    def standard(self) -> list[object]:
        """The arguments of the standard case."""
        return ["train", *self.speakers, "--train", 150, "--test", 50]

    @property
    def from_labels(self) -> list[object]:
        labels, questions = self / "arctic/slt_labels", self / "arctic/questions.hed"
        return ["voice", self.speakers[0], "--labels", labels, "--questions", questions]

    @property
    def from_transcripts(self) -> list[object]:
        return ["voice", self.speakers[0], "--transcripts", self / "arctic/txt.done.data"]

    def copies(self, count: int) -> list[Path]:
        """Two folders of `count` pairs; each round through the corpus plays at another speed."""
        folders = [SCRATCH / f"copies-{count}" / speaker.name for speaker in self.speakers]
        for speaker, folder in zip(self.speakers, folders, strict=True):
            originals = sorted(speaker.iterdir())
            folder.mkdir(parents=True, exist_ok=True)
            for index in range(len(list(folder.iterdir())), count):
                turn, original = divmod(index, len(originals))
                wave, _ = soundfile.read(originals[original])
                wave = soxr.resample(wave, RATE, RATE * (1 + 0.004 * turn * (-1) ** turn))
                soundfile.write(folder / f"{index:05}.flac", 0.8 * wave, RATE)
        return folders

    def joined(self, speaker: Path, count: int, path: Path) -> float:
        """Write `count` of a speaker's sentences as one recording, and return its minutes."""
        originals = sorted(speaker.iterdir())
        wave = np.concatenate(
            [
                soundfile.read(originals[i % len(originals)], dtype="float32")[0]
                for i in range(count)
            ]
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, 0.8 * wave, RATE)
        return len(wave) / RATE / 60


def analysed(folder: Path, count: int) -> list[Features]:
    """The features of a speaker's first recordings."""
    waves = [read_audio(path).wave for path in sorted(folder.iterdir())[:count]]
    return [world.analyse(wave, Analysis()) for wave in waves]
