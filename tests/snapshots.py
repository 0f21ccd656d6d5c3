"""What a model's speech sounds like, measured without hmmvc.

Run as a script under a release, it writes that release's `sound.npz` beside its fixture models.
"""

import sys
from pathlib import Path

import numpy as np
import pysptk
import pyworld
import soundfile

import hmmvc

RECORDING = Path(__file__).parents[1] / "demo" / "corpus" / "ljspeech" / "demo_060.flac"


def measured(wave, rate):
    """(T,) F0 in Hz, (T, 24) mel-cepstra and (T,) power in dB."""
    wave = np.ascontiguousarray(wave, np.float64)
    f0, times = pyworld.dio(wave, rate, f0_floor=50)
    f0 = pyworld.stonemask(wave, f0, times, rate)
    envelope = pyworld.cheaptrick(wave, f0, times, rate)
    cepstra = pysptk.sp2mc(envelope, order=24, alpha=0.42)[:, 1:]
    return {"f0": f0, "cepstra": cepstra, "power_db": 10 * np.log10(envelope.sum(axis=1))}


def converted(folder, **rendering):
    converter = hmmvc.load(folder / "converter.h5")
    recording = soundfile.read(RECORDING, frames=32_000)
    return measured(*converter.convert(*recording, hmmvc.Rendering(**rendering)))


def spoken(folder, voice):
    model = hmmvc.load(folder / f"{voice}.h5")
    # A label keeps the voice's own pauses, where `say` would choose their lengths.
    return measured(*model.say_label("\n".join(model.label("Good morning").contexts)))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sounds = {path.stem: spoken(folder, path.stem) for path in sorted(folder.glob("voice*.h5"))}
    sounds["converter"] = converted(folder)
    tracks = {
        f"{model}_{name}": track.astype(np.float32)
        for model, sound in sounds.items()
        for name, track in sound.items()
    }
    np.savez_compressed(folder / "sound.npz", **tracks)
