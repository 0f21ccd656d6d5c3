"""Print what each renderer, and each idea in the default one, contributes to a trained converter.

python benchmarks/rendering.py MODEL SOURCE_DIR TARGET_DIR --held-out 393 423 --transcripts FILE
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
from corpora import RECOGNISER
from scipy.signal import butter, sosfiltfilt

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.hybrid import Hybrid
from hmmvc_core.conversion.recording import convert_recording
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.conversion.renderer import Original
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus.finding import find_audio
from hmmvc_core.evaluation import judges
from hmmvc_core.evaluation.distortion import compare_audio, summarise
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.speech.audio import Audio, read_audio
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage.models import load_model
from hmmvc_core.workers import pin_blas

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Synthetic(Hybrid):
    """Keeps nothing of the recording."""

    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        return super().render(utterance, analysis, None)


class HighPassed(Hybrid):
    """Leaves out the rumble, which the judges notice and listeners hardly do."""

    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        high_pass = butter(4, 55, "high", fs=analysis.rate, output="sos")
        return sosfiltfilt(high_pass, super().render(utterance, analysis, original))


def variants(whole: ConversionModel) -> Iterator[tuple[str, ConversionModel, Rendering]]:
    """Each renderer, and the default one with one idea left out at a time."""
    speaker, hybrid, plain = whole.speaker, whole.renderers.hybrid, Rendering()
    assert speaker is not None
    assert speaker.pitch is not None
    yield "hybrid", whole, plain
    yield "--renderer world", whole, Rendering(renderer="world")
    no_opening = replace(hybrid.synthesiser, opening_hz=1e-3)
    for name, renderer in {
        "without the recording's waveform": Synthetic(**vars(hybrid)),
        "without anything under 55 Hz": HighPassed(**vars(hybrid)),
        "without the pulse's opening": replace(hybrid, synthesiser=no_opening),
        "without fine detail": replace(hybrid, detail=None),
        "without undoing the colouring": replace(hybrid, colouring=None),
    }.items():
        yield name, replace(whole, renderers=replace(whole.renderers, hybrid=renderer)), plain
    excitation, pitch = speaker.excitation, speaker.pitch
    own_power = replace(excitation, louder_db=first_cue(excitation.louder_db, weight=0))
    own_melody = replace(pitch, melody=first_cue(pitch.melody, weight=1))
    for name, changed in {
        "with the source's power": replace(speaker, excitation=own_power),
        "with the source's melody": replace(speaker, pitch=own_melody),
    }.items():
        yield name, replace(whole, speaker=changed), plain
    yield "--differential", whole, Rendering(differential=True)


def first_cue(regression: Ridge, weight: float) -> Ridge:
    """A regression that only scales its first input."""
    return Ridge(slopes=weight * np.eye(len(regression.slopes))[0], offset=np.zeros(()))


@click.command()
@click.argument("model", type=FILE)
@click.argument("folders", nargs=2, type=FOLDER)
@click.option("--held-out", type=(int, int), required=True, help="Score this slice of the pairs.")
@click.option("--transcripts", type=FILE, help="The sentences' texts, for word errors.")
@click.option("--rows", type=int, help="Stop after this many.")
def main(
    model: Path,
    folders: tuple[Path, Path],
    held_out: tuple[int, int],
    transcripts: Path | None,
    rows: int | None,
) -> None:
    """Convert sentences that a model at 16 kHz was not trained on, and judge them."""
    pin_blas()
    whole = load_model(model, ConversionModel)
    found = [find_audio(folder) for folder in folders]
    stems = sorted(found[0].keys() & found[1].keys())[slice(*held_out)]
    sources, targets = ([read_audio(paths[s], judges.RATE) for s in stems] for paths in found)
    voice = [
        read_audio(p, judges.RATE).wave for p in [*found[1].values()][: judges.TARGET_RECORDINGS]
    ]
    texts = transcripts and parse_transcripts(transcripts.read_text("utf-8"), transcripts.name)
    embeddings: dict[str, object] = {}
    for name, converter, how in islice(variants(whole), rows):
        waves = [np.concatenate([*convert_recording(converter, each, how)]) for each in sources]
        heard = [Audio(wave, judges.RATE, judges.RATE) for wave in waves]
        scores = judges.predicted_mos(waves).summary
        scores |= judges.similarity(waves, voice, cache=embeddings).summary
        if texts:
            scores |= judges.wer(
                waves, [texts[stem] for stem in stems], recogniser=RECOGNISER
            ).summary
        scores |= summarise(list(map(compare_audio, heard, targets)))
        click.echo(f"{name:34}" + "  ".join(f"{key} {value:.3f}" for key, value in scores.items()))


if __name__ == "__main__":
    main()
