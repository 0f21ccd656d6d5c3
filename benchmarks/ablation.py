"""Print what each idea in the default converter contributes, by leaving it out.

python benchmarks/ablation.py SOURCE_DIR TARGET_DIR --transcripts FILE --held-out 393 423

It needs the `neural` extra.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from corpora import RECOGNISER
from scipy import signal

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.recording import convert_recording
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus.finding import find_audio
from hmmvc_core.evaluation import judges
from hmmvc_core.evaluation.distortion import compare_audio
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.best import Recipe, ResidualNetwork
from hmmvc_core.mapping.methods import METHODS
from hmmvc_core.mapping.pairing import align
from hmmvc_core.speech.audio import Audio, as_audio, read_audio
from hmmvc_core.speech.features import TARGET_APERIODICITY_STEP, Analysis
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.workers import pin_blas

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
RATE = judges.RATE
VOICE = Analysis(rate=RATE)

Rows = Iterator[tuple[str, ConversionModel]]


def on_a_laptop(recordings: Sequence[Audio]) -> list[Audio]:
    """In a small room, through a thin microphone with a resonance, and with a fan's noise.

    The reverberation lasts 0.3 s and is 8 dB under the direct sound; the noise is 27 dB under it.
    """
    rng, heard = np.random.default_rng(0), []
    length = round(0.3 * RATE)
    band = signal.butter(2, [180, 6000], "bandpass", fs=RATE)
    for audio in recordings:
        tail = rng.normal(size=length) * np.logspace(0, -3, length) * (np.arange(length) > 40)
        echo = signal.fftconvolve(audio.wave, tail / np.linalg.norm(tail))[: len(audio.wave)]
        wave = signal.lfilter(*band, audio.wave + echo * 10 ** (-8 / 20))
        wave += 1.2 * signal.lfilter(*signal.iirpeak(2500, 2, fs=RATE), wave)
        fan = signal.lfilter([1], [1, -0.8], rng.normal(size=len(wave)))
        wave += fan * wave.std() / fan.std() * 10 ** (-27 / 20)
        heard.append(as_audio(0.5 * wave / np.abs(wave).max(), RATE))
    return heard


def aligned(sources: Sequence[Audio], targets: Sequence[Audio], voice: Analysis) -> Training:
    """What `hmmvc train` gives `best` to learn from."""
    given = [analyse_recording(audio, voice.for_source()) for audio in sources]
    step = TARGET_APERIODICITY_STEP
    wanted = [analyse_recording(audio, voice, aperiodicity_step=step) for audio in targets]
    pairs, method = align(given, wanted).pairs(given, wanted), METHODS["best"]
    states = method.default_states(len(pairs))
    training = Training(pairs=pairs, states=states, iterations=method.iterations)
    return replace(training, hmm=training.source_hmm())


def fitted(training: Training, voice: Analysis = VOICE) -> ConversionModel:
    return ConversionModel.fit("best", training, source=voice.for_source(), target=voice)


def without_parts_of_the_mapping(whole: ConversionModel, training: Training) -> Rows:
    def around(mapping: Mapping) -> ConversionModel:
        return ConversionModel.around(mapping, "best", training, source=whole.source, target=VOICE)

    best, speaker, recipe = whole.mapping, whole.speaker, Recipe.for_pairs(training.pairs)
    assert isinstance(best, ResidualNetwork)
    assert speaker is not None
    yield "`best`", whole
    yield "Without the network and shortcut", around(replace(best, linear_share=1))
    yield "Without the linear maps", around(replace(best, linear_share=0))
    for name, changed in {
        "Without the shortcut": replace(recipe, shortcut_gain=0),
        "Without surrounding frames": replace(recipe, spans=recipe.spans[:1]),
        "Without input noise": replace(recipe, input_noise=0),
    }.items():
        yield name, around(ResidualNetwork.fit(training, changed))
    speaker = replace(speaker, variance=replace(speaker.variance, mixing=None))
    yield "Without restoring correlations", replace(whole, speaker=speaker)


def without_parts_of_the_restoration(whole: ConversionModel) -> Rows:
    best = whole.mapping
    assert isinstance(best, ResidualNetwork)
    yield "`best`", whole
    yield "Without cleaning", replace(whole, source=replace(whole.source, cleans=False))
    yield "Without the enhancer", replace(whole, mapping=replace(best, enhancer=None))
    yield "Without the equaliser", replace(whole, mapping=replace(best, equaliser=None))


def trained_on_a_laptop(sources: Sequence[Audio], targets: Sequence[Audio]) -> Rows:
    heard = on_a_laptop(sources), on_a_laptop(targets)
    for name, voice in {"`best`": VOICE, "Without cleaning": replace(VOICE, cleans=False)}.items():
        yield name, fitted(aligned(*heard, voice), voice)


def converted(model: ConversionModel, audio: Audio) -> Floats:
    return np.concatenate(list(convert_recording(model, audio, Rendering())), dtype=np.float32)


@click.command()
@click.argument("folders", nargs=2, type=FOLDER)
@click.option("--transcripts", type=FILE, required=True, help="What the sentences say.")
@click.option("--train", default=150, show_default=True, help="Train on this many first pairs.")
@click.option("--held-out", type=(int, int), required=True, help="Score this slice of the pairs.")
def main(
    folders: tuple[Path, Path], transcripts: Path, train: int, held_out: tuple[int, int]
) -> None:
    """Train on recordings of two speakers, and judge sentences that were held out."""
    pin_blas()
    judges.require_extra()
    found = [find_audio(folder) for folder in folders]
    stems = sorted(found[0].keys() & found[1].keys())
    if not train <= held_out[0] < held_out[1] <= len(stems):
        raise click.UsageError(f"--held-out must lie between {train} and {len(stems)}.")
    seen, unseen = stems[:train], stems[slice(*held_out)]
    sources, targets = ([read_audio(paths[stem], RATE) for stem in seen] for paths in found)
    inputs, references = ([read_audio(paths[stem], RATE) for stem in unseen] for paths in found)
    texts = parse_transcripts(transcripts.read_text(encoding="utf-8"), transcripts.name)
    said = [texts[stem] for stem in unseen]
    voice = [audio.wave for audio in targets[: judges.TARGET_RECORDINGS]]
    cache: dict[str, object] = {}

    def table(title: str, rows: Rows, recordings: Sequence[Audio]) -> None:
        click.echo(f"\n| {title} | Word errors, % | Similarity | Predicted MOS | Audio, dB |")
        click.echo("|---" * 5 + "|")
        for name, model in rows:
            waves = [converted(model, audio) for audio in recordings]
            wer = judges.wer(waves, said, recogniser=RECOGNISER).summary["wer"]
            similarity = judges.similarity(waves, voice, cache=cache).summary["similarity"]
            mos = judges.predicted_mos(waves).summary["predicted_mos"]
            scores = map(compare_audio, (as_audio(wave, RATE) for wave in waves), references)
            mcd_db = np.mean([score.mcd_db for score in scores])
            click.echo(
                f"| {name} | {100 * wer:.1f} | {similarity:.3f} | {mos:.2f} | {mcd_db:.2f} |"
            )

    training = aligned(sources, targets, VOICE)
    whole, heard = fitted(training), on_a_laptop(inputs)
    table("Clean recordings", without_parts_of_the_mapping(whole, training), inputs)
    table("Laptop input", without_parts_of_the_restoration(whole), heard)
    table("Laptop training and input", trained_on_a_laptop(sources, targets), heard)


if __name__ == "__main__":
    main()
