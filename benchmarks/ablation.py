"""Print what each idea in the default converter contributes, by leaving it out.

python benchmarks/ablation.py SOURCE_DIR TARGET_DIR --train 150 --held-out 493 543
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.conversion.variance import GlobalVariance, with_cepstra
from hmmvc_core.corpus.names import find_audio
from hmmvc_core.evaluation.distortion import compare, summarise
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.best import Ensemble, Recipe
from hmmvc_core.mapping.context import pitch_level
from hmmvc_core.mapping.methods import METHODS
from hmmvc_core.mapping.pairing import align
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import MIN_RATE, TARGET_APERIODICITY_STEP, Analysis, Features
from hmmvc_core.workers import pin_blas

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Unrestored(GlobalVariance):
    """Leaves an utterance as smooth as the mapping made it."""

    def restore(self, utterance: Features) -> Features:
        return utterance


def thinned(utterance: Features) -> Features:
    """An utterance as if its spectrum had been analysed every 10 ms, and interpolated."""
    mcep, power_db = utterance.mcep.copy(), utterance.power_db.copy()
    for track in mcep, power_db:
        track[1:-1:2] = (track[:-2:2] + track[2::2]) / 2
    return replace(utterance, mcep=mcep, power_db=power_db)


def mappings(
    best: Ensemble, training: Training, once: Training, sparse: Training
) -> Iterator[tuple[str, Mapping]]:
    """`best` with one thing taken away at a time, and the other methods."""
    recipe = Recipe.for_pairs(training.pairs)
    yield "best", best
    yield "without the networks", replace(best, linear_share=1)
    yield "without the linear maps", replace(best, linear_share=0)
    yield "one member", replace(best, members=best.members[:1])
    for name, changed in {
        "without posteriors as inputs": replace(recipe, state_windows=()),
        "without surrounding frames": replace(recipe, spans=recipe.spans[:1]),
        "without frame noise": replace(recipe, frame_noise=0),
        "without channel noise": replace(recipe, channel_noise=0),
    }.items():
        yield name, Ensemble.fit(training, changed)
    yield "without aligning again", Ensemble.fit(once)
    yield "trained on every second frame", Ensemble.fit(sparse)
    for name in "trajectory-gmm", "ar", "lse":
        states = METHODS[name].default_states(len(training.pairs))
        yield name, METHODS[name].load().fit(replace(training, states=states))
    yield (
        "lse, trained on every second frame",
        METHODS["lse"].load().fit(replace(sparse, states=METHODS["lse"].states)),
    )


def converters(whole: ConversionModel, training: Training) -> Iterator[tuple[str, ConversionModel]]:
    """The converter with one part of its rendering disabled at a time."""
    speaker, colouring = whole.speaker, whole.colouring
    assert speaker is not None
    assert speaker.pitch is not None
    assert colouring is not None
    yield "best", whole
    plain = replace(colouring, offsets=0 * colouring.offsets, stretch=colouring.stretch**0)
    yield "without undoing the vocoder's colouring", replace(whole, colouring=plain)
    excitation = speaker.excitation
    levels = [pitch_level(pair.target.f0) for pair in training.pairs]
    for name, part in {
        "without restoring variance": {"variance": Unrestored(**vars(speaker.variance))},
        "the source's power and voicing": {
            "excitation": replace(
                excitation,
                louder_db=one_cue(excitation.louder_db, 0, weight=0),
                voicing=one_cue(excitation.voicing, 1),
            )
        },
        "without following drift": {"pitch": replace(speaker.pitch, level=np.median(levels))},
        "the source's melody": {
            "pitch": replace(speaker.pitch, melody=one_cue(speaker.pitch.melody, 0))
        },
    }.items():
        yield name, replace(whole, speaker=replace(speaker, **part))


def one_cue(regression: Ridge, cue: int, weight: float = 1) -> Ridge:
    """A regression that passes one of its inputs through."""
    return Ridge(slopes=weight * np.eye(len(regression.slopes))[cue], offset=np.zeros(()))


def report(name: str, converted: Sequence[Features], targets: Sequence[Features], n: int) -> None:
    """Print the first `n` scores."""
    scores = list(summarise(list(map(compare, converted, targets))).items())[:n]
    click.echo(f"  {name:42}" + "  ".join(f"{key} {value:.3f}" for key, value in scores))


@click.command()
@click.argument("folders", nargs=2, type=FOLDER)
@click.option("--train", default=150, show_default=True, help="Train on this many first pairs.")
@click.option("--held-out", type=(int, int), required=True, help="Score this slice of the pairs.")
@click.option("--audio/--no-audio", default=True, help="Whether to take the rendering apart too.")
def main(folders: tuple[Path, Path], train: int, held_out: tuple[int, int], audio: bool) -> None:
    """Train on recordings of two speakers at 16 kHz, and score sentences that were held out."""
    pin_blas()
    found = [find_audio(folder) for folder in folders]
    stems = sorted(found[0].keys() & found[1].keys())
    if not train <= held_out[0] < held_out[1] <= len(stems):
        raise click.UsageError(f"--held-out must lie between {train} and {len(stems)}.")
    stems = stems[:train] + stems[slice(*held_out)]
    heard, wanted = ([read_audio(paths[stem], MIN_RATE).wave for stem in stems] for paths in found)
    source, target = Analysis().for_source(), Analysis()
    sources = [world.analyse(wave, source) for wave in heard]
    targets = [world.analyse(w, target, aperiodicity_step=TARGET_APERIODICITY_STEP) for w in wanted]

    seen = sources[:train], targets[:train]
    states = METHODS["best"].default_states(train)
    training = Training(pairs=align(*seen).pairs(*seen), states=states)
    once = replace(training, pairs=align(*seen, passes=1).pairs(*seen))
    thin = [list(map(thinned, side)) for side in seen]
    sparse = replace(training, pairs=align(*thin).pairs(*thin))
    whole = ConversionModel.fit("best", training, source=source, target=target)
    best = whole.mapping
    click.echo("On features")
    for name, mapping in mappings(best, training, once, sparse):
        converted = [with_cepstra(u, mapping.convert(u)) for u in sources[train:]]
        report(name, converted, targets[train:], 1)
    if not audio:
        return

    click.echo("On audio")
    scoring = Analysis.for_scoring(MIN_RATE)
    references = [world.analyse(wave, scoring) for wave in wanted[train:]]
    for name, converter in converters(whole, training):
        spoken = [
            converter.render(wave, features, best.convert(features), Rendering())
            for wave, features in zip(heard[train:], sources[train:], strict=True)
        ]
        report(name, [world.analyse(wave, scoring) for wave in spoken], references, 5)


if __name__ == "__main__":
    main()
