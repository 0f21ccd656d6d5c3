"""Compare tree clustering alone, on a fixed alignment, with the last 50 utterances held out.

python benchmarks/clustering.py AUDIO_DIR LABEL_DIR QUESTION_FILE
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from threadpoolctl import threadpool_limits

from hmmvc_core.arhmm import moments
from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.clustering import AnswerIndex, grow_tree
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.em import Tying, fit_outputs
from hmmvc_core.arhmm.outputs import Outputs
from hmmvc_core.arhmm.settings import STATES, VoiceSettings
from hmmvc_core.arhmm.streams import PRIOR_FRAMES, output_stream
from hmmvc_core.arhmm.trees import Tree, leaves_of, mdl_threshold
from hmmvc_core.arhmm.tying import MIN_LEAF_FRAMES
from hmmvc_core.corpus.finding import find_audio
from hmmvc_core.files import read_text
from hmmvc_core.labels.hts import parse_label
from hmmvc_core.labels.questions import parse_questions
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.libraries import pyworld
from hmmvc_core.speech.melcepstrum import to_mcep

HELD_OUT = 50


class Clustering(NamedTuple):
    """Likelihoods are in nats a frame, without duration terms."""

    mdl_factor: float
    shrunk: bool
    leaves: int
    train_nats: float
    test_nats: float
    cpu_s: float  # From the answers and the untied statistics to the five trees.


def load(audio: Path, labels: Path, questions: Path) -> tuple[Corpus, Corpus]:
    """Analyse a labelled corpus at 16 kHz into its training and test parts."""
    labelled = [
        (stem, (_plain_features(path), parse_label(read_text(labels / f"{stem}.lab"), stem)))
        for stem, path in sorted(find_audio(audio).items())
    ]
    asked = parse_questions(read_text(questions), str(questions))
    train = Corpus.of(dict(labelled[:-HELD_OUT]), asked, Analysis())
    return train, Corpus.of(dict(labelled[-HELD_OUT:]), train.questions, Analysis())


def _plain_features(path: Path) -> Features:
    """WORLD at its defaults, so that the comparison with armspeech is of the clustering alone."""
    wave, rate = read_audio(path, Analysis.rate).wave.astype(float), Analysis.rate
    guess, times = pyworld.dio(wave, rate)
    f0 = pyworld.stonemask(wave, guess, times, rate)
    mcep = to_mcep(np.log(pyworld.cheaptrick(wave, f0, times, rate)), Analysis())
    unused = np.zeros((len(f0), 1), np.float32)
    return Features(f0=f0, mcep=mcep.astype(np.float32), power_db=unused[:, 0], aperiodicity=unused)


def compare(train: Corpus, test: Corpus, factors: Sequence[float] = (1.0, 0.3)) -> list[Clustering]:
    """Grow trees at each MDL factor, and score them with plain leaves and then shrunk ones."""
    stream = output_stream(train, "mcep", VoiceSettings())
    alignments = [Alignment.certain(utterance.ends) for utterance in train.utterances]
    untied = [stream.statistics(alignments, state) for state in range(STATES)]

    def grow(factor: float, n_phones: int | None = None) -> list[Tree]:
        index = AnswerIndex.build(train.answers[:n_phones])
        return [
            grow_tree(
                statistics[:n_phones],
                index,
                stream.score,
                threshold=mdl_threshold(
                    factor, parameters=stream.parameters, frames=statistics[:, 0].sum()
                ),
                min_frames=MIN_LEAF_FRAMES,
            )
            for statistics in untied
        ]

    grow(1.0, n_phones=100)  # Loads the compiled kernels.
    rows = []
    for factor in factors:
        start = time.process_time()
        trees = grow(factor)
        cpu_s = time.process_time() - start
        for shrunk in (False, True):
            tying = Tying.by_trees(trees, train.answers, shrunk * PRIOR_FRAMES["mcep"])
            outputs = fit_outputs(stream, tying, alignments)
            nats = [_nats_per_frame(outputs, trees, part) for part in (train, test)]
            rows.append(Clustering(factor, shrunk, tying.n_leaves, nats[0], nats[1], cpu_s))
    return rows


def _nats_per_frame(outputs: Outputs, trees: Sequence[Tree], corpus: Corpus) -> float:
    alignments = [Alignment.certain(utterance.ends) for utterance in corpus.utterances]
    stream = replace(output_stream(corpus, "mcep", VoiceSettings()), regression=outputs.regression)
    leaves = leaves_of(trees, corpus.answers)
    sums = stream.tied_statistics(alignments, leaves, len(outputs.weights))
    nats = np.sum(moments.log_likelihood(sums, outputs.weights, outputs.variance))
    return float(nats / sums[:, 0].sum()) + outputs.regression.log_jacobian


@click.command()
@click.argument("audio", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("labels", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(audio: Path, labels: Path, questions: Path) -> None:
    """Print leaves, nats a frame and the CPU time of tree growing."""
    with threadpool_limits(1):
        for row in compare(*load(audio, labels, questions)):
            click.echo(row)


if __name__ == "__main__":
    main()
