"""The paper's recipe after the monophones: untie, cluster, re-estimate, and all that again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.clustering import AnswerIndex
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.em import REACH, Estimator, Tying, fit_outputs, nats_per_frame
from hmmvc_core.arhmm.model import AutoregressiveHMM
from hmmvc_core.arhmm.monophones import Monophones
from hmmvc_core.arhmm.regression import Standard
from hmmvc_core.arhmm.settings import STANDARD_FACTORS, TreeSettings, VoiceSettings
from hmmvc_core.arhmm.streams import PRIOR_FRAMES, DurationStream, OutputStream, output_stream
from hmmvc_core.arhmm.trees import LEAF, Tree
from hmmvc_core.arhmm.tying import Clusterer
from hmmvc_core.arrays import Ints
from hmmvc_core.parallel import Mapper, serial

# The least MDL factor that validation may choose.
_LEAST_FACTORS = {"mcep": 0.2, "aperiodicity": 2.0, "log_f0": 2.0, "voicing": 2.0, "duration": 0.4}


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedHMM:
    """An HMM, with its segmentation of the utterances that it was trained on."""

    hmm: AutoregressiveHMM
    ends: dict[str, Ints]  # By name; see `Utterance`.


def train_hmm(
    corpus: Corpus, monophones: Monophones, system: TreeSettings, mapper: Mapper = serial
) -> TrainedHMM:
    """Train one system, with the settings of its monophones and without mismatched utterances."""
    corpus, settings = corpus.without(monophones.mismatched), monophones.settings
    names = [utterance.name for utterance in corpus.utterances]
    recipe = _Recipe(
        corpus, settings, Clusterer(index=AnswerIndex.build(corpus.answers), mapper=mapper)
    )
    alignments: Sequence[Alignment] = [Alignment.certain(monophones.ends[name]) for name in names]
    cepstra = output_stream(corpus, "mcep", settings)
    if system.trees in STANDARD_FACTORS:
        standard = output_stream(corpus, "mcep", settings, Standard)
        trees, factor, alignments, _ = recipe.cluster_twice(standard, alignments, system)
        curve: list[float] = []
    else:
        trees, factor, alignments, curve = recipe.cluster_twice(cepstra, alignments, system)

    estimator = recipe.estimator(cepstra, trees)
    alignments, later = estimator.iterate(alignments, recipe.reaches)
    model = estimator.maximise(alignments)
    curve += [*later, nats_per_frame(estimator.expect(model, alignments, 2 * REACH))]

    outputs = {"mcep": model[0]}
    for name in ("aperiodicity", "log_f0", "voicing"):
        stream = output_stream(corpus, name, settings)
        trees[name], _ = recipe.clusterer.grow_validated(
            stream, alignments, least_factor=_LEAST_FACTORS[name]
        )
        tying = Tying.by_trees(trees[name], corpus.answers, stream.prior_frames)
        outputs[name] = fit_outputs(stream, tying, alignments)
    asked, trees = _renumbered(trees)
    hmm = AutoregressiveHMM(
        settings=settings,
        system=system,
        mdl_factor=factor,
        questions=corpus.questions.subset(asked.tolist()),
        trees=trees,
        outputs=outputs,
        durations=model[1],
        curve=np.array(curve),
    )
    ends = {name: alignment.ends for name, alignment in zip(names, alignments, strict=True)}
    return TrainedHMM(hmm=hmm, ends=ends)


Trees = dict[str, tuple[Tree, ...]]


@dataclass(frozen=True, eq=False)
class _Recipe:
    corpus: Corpus
    settings: VoiceSettings
    clusterer: Clusterer

    @property
    def reaches(self) -> list[int]:
        """One for each iteration of a stage."""
        return [REACH] * self.settings.iterations if self.settings.alignment == "em" else []

    @property
    def durations(self) -> DurationStream:
        return DurationStream(prior_frames=self.settings.shrink * PRIOR_FRAMES["duration"])

    def estimator(self, stream: OutputStream, trees: Trees) -> Estimator:
        answers = self.corpus.answers
        return Estimator(
            utterances=self.corpus.utterances,
            stream=stream,
            output_tying=Tying.by_trees(trees["mcep"], answers, stream.prior_frames),
            duration_tying=Tying.by_trees(trees["duration"], answers, self.durations.prior_frames),
            mapper=self.clusterer.mapper,
        )

    def cluster_twice(
        self, stream: OutputStream, alignments: Sequence[Alignment], system: TreeSettings
    ) -> tuple[Trees, float | None, Sequence[Alignment], list[float]]:
        """Return the second trees, their MDL factor, the alignments behind them, and EM's curve."""
        grow, validate = self.clusterer.grow, self.clusterer.grow_validated
        factor, threshold = system.mdl_factor, system.threshold
        if factor is None and threshold is None:
            factor = STANDARD_FACTORS.get(system.trees)
        chosen = factor is None and threshold is None
        trees: Trees = {}
        if chosen:
            trees["mcep"], factor = validate(
                stream, alignments, least_factor=_LEAST_FACTORS["mcep"]
            )
        elif self.reaches:
            trees["mcep"] = grow(stream, alignments, mdl_factor=factor, threshold=threshold)
        trees["duration"], duration_factor = validate(
            self.durations, alignments, least_factor=_LEAST_FACTORS["duration"]
        )
        curve: list[float] = []
        if self.reaches:
            alignments, curve = self.estimator(stream, trees).iterate(alignments, self.reaches)
        trees["mcep"] = grow(stream, alignments, mdl_factor=factor, threshold=threshold)
        trees["duration"] = grow(self.durations, alignments, mdl_factor=duration_factor)
        return trees, factor, alignments, curve


def _renumbered(trees: Trees) -> tuple[Ints, Trees]:
    """Return the questions that the trees ask, and the trees with indices into those."""
    asked = np.unique(
        np.concatenate([tree.question[~tree.is_leaf] for group in trees.values() for tree in group])
    )
    return asked, {
        name: tuple(
            replace(tree, question=np.where(tree.is_leaf, LEAF, asked.searchsorted(tree.question)))
            for tree in group
        )
        for name, group in trees.items()
    }
