"""The recipe: monophones, then untie, cluster, re-estimate, untie and cluster again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.clustering import AnswerIndex
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.em import Estimator, Tying, fit_outputs, nats_per_frame
from hmmvc_core.arhmm.generation import variance_gain
from hmmvc_core.arhmm.regression import KINDS, Regression, Standard
from hmmvc_core.arhmm.settings import STANDARD_FACTORS, STATES, TreeSettings, VoiceSettings
from hmmvc_core.arhmm.streams import DurationStream, OutputStream
from hmmvc_core.arhmm.trees import LEAF, Tree
from hmmvc_core.arhmm.tying import Clusterer
from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.parallel import Mapper, serial

# How much of its parent a node takes in: frames, or phones for durations.
PRIOR_FRAMES = {"mcep": 300, "aperiodicity": 100, "log_f0": 300, "voicing": 10, "duration": 10}
_LEAST_FACTORS = {"mcep": 0.2, "aperiodicity": 2.0, "log_f0": 2.0, "voicing": 2.0, "duration": 0.4}
_MONOPHONE_PRIOR_FRAMES = 5
_SOURCE_VARIANCE_FLOOR = 0.1  # Voicing and aperiodicity are constant for long stretches.
_REACH, _FLAT_START_REACH = 20, 80  # How many frames a boundary may move in one iteration.
_FLAT_START_ROUNDS = 2
_VARIANCE_UTTERANCES = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class Monophones:
    """What all the systems of an experiment start from."""

    settings: VoiceSettings
    ends: tuple[Ints, ...]  # Each utterance's segmentation; see `Utterance`.
    curve: Floats  # Nats a frame at each E-step, of statics and deltas; empty if nothing moved.


def train_monophones(
    corpus: Corpus, settings: VoiceSettings, mapper: Mapper = serial
) -> Monophones:
    """Segment the corpus by EM, from the labels' times or a flat start.

    The monophones are standard ones. An autoregressive model predicts a frame mostly from the one
    before, whatever the phone, and so is slow to find out which phone is which.
    """
    alignments: Sequence[Alignment] = [Alignment.certain(each.ends) for each in corpus.utterances]
    curve: list[float] = []
    if settings.alignment == "em":
        names = [phone for label in corpus.labels for phone in label.phones]
        phones = np.unique(names, return_inverse=True)[1]
        flat = not all(utterance.timed for utterance in corpus.utterances)
        reaches = [_FLAT_START_REACH] * (flat * _FLAT_START_ROUNDS) + [_REACH]
        alignments, curve = Estimator(
            utterances=corpus.utterances,
            stream=output_stream(corpus, "mcep", settings, Standard),
            output_tying=Tying.by_phone(phones, STATES, _MONOPHONE_PRIOR_FRAMES),
            duration_tying=Tying.by_phone(phones, 1, _MONOPHONE_PRIOR_FRAMES),
            mapper=mapper,
        ).iterate(alignments, np.repeat(reaches, settings.iterations).tolist())
    ends = tuple(alignment.ends for alignment in alignments)
    return Monophones(settings=settings, ends=ends, curve=np.array(curve))


def train_voice(
    corpus: Corpus, monophones: Monophones, system: TreeSettings, mapper: Mapper = serial
) -> VoiceModel:
    """Train one system, with the settings that its monophones were trained with."""
    settings = monophones.settings
    recipe = _Recipe(
        corpus, settings, Clusterer(index=AnswerIndex.build(corpus.answers), mapper=mapper)
    )
    alignments: Sequence[Alignment] = [Alignment.certain(ends) for ends in monophones.ends]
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
    curve += [*later, nats_per_frame(estimator.expect(model, alignments, 2 * _REACH))]

    outputs = {"mcep": model[0]}
    for name in ("aperiodicity", "log_f0", "voicing"):
        stream = output_stream(corpus, name, settings)
        trees[name], _ = recipe.clusterer.grow_validated(
            stream, alignments, least_factor=_LEAST_FACTORS[name]
        )
        tying = Tying.by_trees(trees[name], corpus.answers, stream.prior_frames)
        outputs[name] = fit_outputs(stream, tying, alignments)
    asked, trees = _renumbered(trees)
    voice = VoiceModel(
        analysis=corpus.analysis,
        settings=settings,
        system=system,
        mdl_factor=factor,
        questions=corpus.questions.subset(asked.tolist()),
        trees=trees,
        outputs=outputs,
        durations=model[1],
        variance_gain=np.ones(len(cepstra.variance_floor)),
        curve=np.array(curve),
    )
    return _with_global_variance(voice, corpus, alignments)


def output_stream(
    corpus: Corpus, name: str, settings: VoiceSettings, kind: type[Regression] | None = None
) -> OutputStream:
    """Model one of the corpus's tracks, by the settings' regression unless `kind` is given."""
    tracks = [utterance.tracks[name] for utterance in corpus.utterances]
    depth = 0 if name == "voicing" or kind is Standard else settings.depth
    regression = (kind or KINDS[settings.regression]).of(tracks, depth)
    floor = {} if name == "mcep" else {"floor": _SOURCE_VARIANCE_FLOOR}
    prior_frames = settings.shrink * PRIOR_FRAMES[name]
    return OutputStream.of(tracks, regression, prior_frames=prior_frames, **floor)


Trees = dict[str, tuple[Tree, ...]]


@dataclass(frozen=True, eq=False)
class _Recipe:
    corpus: Corpus
    settings: VoiceSettings
    clusterer: Clusterer

    @property
    def reaches(self) -> list[int]:
        """One for each iteration of a stage."""
        return [_REACH] * self.settings.iterations if self.settings.alignment == "em" else []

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
    """Return the questions that the trees ask, and trees that count among only those."""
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


def _with_global_variance(
    voice: VoiceModel, corpus: Corpus, alignments: Sequence[Alignment]
) -> VoiceModel:
    natural, generated = [], []
    sample = range(0, len(alignments), -(-len(alignments) // _VARIANCE_UTTERANCES))
    found = voice.leaves_for([corpus.labels[index] for index in sample])
    for index, leaves in zip(sample, found, strict=True):
        utterance = corpus.utterances[index]
        lengths = np.diff(alignments[index].ends[:, -1], prepend=0)
        speech = np.repeat(~utterance.silent, lengths)
        if speech.any():
            natural.append(utterance.tracks["mcep"][speech])
            generated.append(voice.spoken_cepstra(corpus.labels[index], leaves))
    if not natural:
        return voice
    gain = variance_gain(natural, generated)
    gain[0] = 1  # Stretching the level as well would make vowels shout and consonants vanish.
    return replace(voice, variance_gain=gain)
