"""The standard case with both speakers' recordings as people have them: hum, telephone and m4a.

python benchmarks/everyday.py DATA [COPIES]

The copies are made once, in COPIES or else in results/bench/everyday.
"""

import sys
from pathlib import Path

import numpy as np
from corpora import RATE, SCRATCH, Data, fresh
from measuring import HMMVC, measure, publish
from quality import cells, headings, metrics
from scipy import signal

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.audio import read_audio, resample
from hmmvc_core.speech.wav import write_audio

_TRAIN, _TEST = 150, 50
_TELEPHONE = signal.ellip(6, 0.5, 60, [300, 3400], "bandpass", fs=RATE, output="sos")
_COLUMNS = {
    "mcd_db": ("On features, dB", ".2f"),
    "audio_mcd_db": ("On audio, dB", ".2f"),
    "f0_error_cent": ("F0 error, cents", ".0f"),
    "f0_correlation": ("F0 correlation", ".2f"),
}


def hum(wave: Floats) -> tuple[Floats, int, str]:
    """A second of pause at each end, and 50 Hz throughout, 38 dB under the speech."""
    padded = np.pad(wave, RATE)
    tone = np.sqrt(2) * np.sin(2 * np.pi * 50 * np.arange(len(padded)) / RATE)
    return padded + tone * wave.std() * 10 ** (-38 / 20), RATE, ".wav"


def telephone(wave: Floats) -> tuple[Floats, int, str]:
    """300 to 3,400 Hz, sampled at 8 kHz and saved at 48."""
    call = resample(signal.sosfilt(_TELEPHONE, wave), RATE, 8000)
    return resample(call, 8000, 48_000), 48_000, ".flac"


def m4a(wave: Floats) -> tuple[Floats, int, str]:
    """AAC at 44.1 kHz and 96 kbit/s, as a phone records it."""
    return resample(wave, RATE, 44_100), 44_100, ".m4a"


_VERSIONS = hum, telephone, m4a


def make_copies(data: Data, copies: Path) -> None:
    for speaker in data.speakers:
        paths = sorted(speaker.iterdir())
        for path in paths[:_TRAIN] + paths[-_TEST:]:
            for version in _VERSIONS:
                folder = copies / version.__name__ / speaker.name
                if not any(folder.glob(f"{path.stem}.*")):
                    wave, rate, suffix = version(read_audio(path).wave / 2)
                    write_audio(folder / f"{path.stem}{suffix}", [wave], rate)


def main(data: Data, copies: Path = SCRATCH / "everyday") -> None:
    make_copies(data, copies)
    cases = {"Clean": list(data.speakers)} | {
        f"`{version.__name__}`": [copies / version.__name__ / each.name for each in data.speakers]
        for version in _VERSIONS
    }
    rows = [["Recordings", *headings(_COLUMNS)]]
    for name, speakers in cases.items():
        run = fresh("case")
        measure(HMMVC, "train", *speakers, "--train", _TRAIN, "--test", _TEST, "-o", run)
        rows.append([name, *cells(metrics(run)[0], _COLUMNS)])
    publish("results.md", "everyday", rows)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    main(Data(Path(sys.argv[1]).resolve()), *map(Path, sys.argv[2:]))
