"""Autoregressive HMMs, trained on samples of a known one."""

from dataclasses import replace

import numpy as np
import pytest
from known_speech import NOISE, PHONES, SLOPES, corpus_of, prompt, sample, trained, untimed

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.em import Estimator, Tying
from hmmvc_core.arhmm.settings import VoiceSettings
from hmmvc_core.arhmm.streams import output_stream
from hmmvc_core.arhmm.trees import leaves_of
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.hmm.em import FallingLikelihoodWarning
from hmmvc_core.labels.hts import Label
from hmmvc_core.parallel import serial
from hmmvc_core.speech.features import Analysis, Features


@pytest.fixture(scope="module")
def voice():
    return trained(corpus_of(40, relabel=untimed), depth=1, shrink=False, iterations=8)


def test_a_known_model_is_recovered_from_a_flat_start(voice):
    outputs = voice.hmm.outputs["mcep"]
    leaves = leaves_of(voice.hmm.trees["mcep"], voice.hmm.questions.answer(PHONES))
    deviation = np.sqrt(outputs.variance[leaves]) * outputs.regression.scale
    slopes = outputs.weights[leaves][..., 1]
    np.testing.assert_allclose(np.median(slopes, axis=(1, 2)), SLOPES, atol=0.05)
    np.testing.assert_allclose(np.median(deviation, axis=(1, 2)), NOISE, rtol=0.05)
    features, label, ends = sample(100, voice.analysis)
    assert np.mean(voice.align(features, prompt(voice, untimed(label))) == ends) > 0.9
    f0 = voice.generate(prompt(voice, label)).f0
    np.testing.assert_allclose(f0[f0 > 0], 200, rtol=0.03)


def test_a_pause_that_the_label_lacks_does_not_move_the_phones_after_it(voice):
    features, label, ends = sample(101, voice.analysis, pause_frames=60)
    asked = prompt(voice, Label(label.contexts[:4] + label.contexts[5:]))
    found, spans = voice.align(features, asked), voice.phone_spans(features, asked)
    assert spans[4, 0] - spans[3, 1] >= 60
    np.testing.assert_allclose(found[4:, -1], ends[5:, -1], atol=2)


def monophones(mapper=serial):
    """Return an estimator without priors, and its first alignments."""
    corpus = corpus_of(6)
    phones = np.array([PHONES.index(p) for each in corpus.utterances for p in each.label.phones])
    estimator = Estimator(
        utterances=corpus.utterances,
        stream=output_stream(corpus, "mcep", VoiceSettings()),
        output_tying=Tying.by_phone(phones, 5, 0),
        duration_tying=Tying.by_phone(phones, 1, 0),
        mapper=mapper,
    )
    return estimator, [Alignment.certain(each.ends) for each in corpus.utterances]


def test_plain_em_never_lowers_the_likelihood():
    estimator, alignments = monophones()
    _, curve = estimator.iterate(alignments, [500] * 8)
    assert curve[-1] > curve[0] + 0.1
    assert np.diff(curve).min() > -1e-6


def test_em_warns_when_a_prior_lowers_the_likelihood():
    estimator, alignments = monophones()
    weights = iter([0, 100])
    tying = replace(estimator.output_tying, smooth=lambda sums: sums + next(weights) * sums.mean(0))
    with pytest.warns(FallingLikelihoodWarning):
        replace(estimator, output_tying=tying).iterate(alignments, [20, 20])


def test_every_iteration_maps_over_the_same_utterances():
    mapped = []

    def mapper(function, tasks):
        mapped.append([id(utterance) for task in tasks for utterance in task])
        return serial(function, tasks)

    estimator, alignments = monophones(mapper)
    estimator.iterate(alignments, [20, 20])
    assert mapped == [[*map(id, estimator.utterances)]] * 2


@pytest.mark.parametrize(
    ("corpus", "settings"),
    [
        ({"count": 1}, {"shrink": False}),
        ({"count": 3, "analysis": Analysis(rate=48_000)}, {"regression": "non-linear"}),
        ({"count": 3}, {"trees": "standard-small", "depth": 0}),
        ({"count": 3}, {"alignment": "fixed"}),
        ({"count": 3, "relabel": lambda label: Label(label.contexts * 8)}, {"shrink": False}),
        ({"count": 3, "relabel": lambda label: Label(("pau",))}, {}),
    ],
)
@pytest.mark.filterwarnings("ignore:the likelihood fell")
def test_awkward_corpora_give_finite_voices(corpus, settings):
    voice = trained(corpus_of(**corpus), generation="refined", iterations=2, **settings)
    assert np.isfinite(voice.speak(prompt(voice))).all()
    features, label, _ = sample(100, voice.analysis)
    nats, frames = voice.log_probability(features, prompt(voice, label))
    assert np.isfinite([nats, voice.hmm.train_logprob]).all()
    assert frames == len(features)


def test_unstable_filters_generate_bounded_frames(voice):
    outputs = voice.hmm.outputs
    wild = replace(outputs["mcep"], weights=outputs["mcep"].weights * 20)
    voice = replace(voice, hmm=replace(voice.hmm, outputs=outputs | {"mcep": wild}))
    assert np.abs(voice.generate(prompt(voice)).mcep).max() < 10


def test_a_damaged_model_cannot_be_made(voice):
    hmm = voice.hmm
    tree, outputs = hmm.trees["mcep"][0], hmm.outputs["mcep"]
    damages = [
        (tree, {"children": np.where(tree.children == 1, 0, tree.children)}),  # A cycle.
        (tree, {"children": tree.children + len(tree.gain)}),
        (tree, {"question": np.where(tree.is_leaf, tree.question, -2)}),
        (tree, {"gain": tree.gain[1:]}),
        (outputs, {"weights": outputs.weights[..., 1:]}),
        (outputs, {"variance": 0 * outputs.variance}),
        (outputs.regression, {"scale": outputs.regression.scale[1:]}),
        (hmm.durations, {"mean": hmm.durations.mean[:, 1:]}),
        (hmm, {"questions": hmm.questions.subset([0])}),
        (hmm, {"trees": hmm.trees | {"mcep": (tree.pruned(np.inf),) * 5}}),
        (hmm, {"outputs": {"mcep": outputs}}),
        (voice, {"variance_gain": np.ones(3)}),
    ]
    for record, damage in damages:
        with pytest.raises(ValueError, match=r"need|must|asks|streams"):
            replace(record, **damage)


@pytest.mark.parametrize(
    ("f0", "expected"),
    [
        ([0, 90, 90, 90, 90, 0, 0, 90], [0, -2, -2, -3, -4, 0, 0, -4]),
        ([0, 90, 0, 0, 0, 0, 0, 0], [0] * 8),
    ],
)
def test_sampled_aperiodicity_is_filled_in_from_voiced_frames_alone(f0, expected):
    features = replace(
        Features.from_frames(np.zeros((8, 2))),
        f0=np.array(f0, float),
        aperiodicity=np.array([[0], [-2], [-4], [0.0]]),
        aperiodicity_step=2,
    )
    utterance = Utterance.of(features, Label(("a",)), order=2)
    assert utterance.tracks["aperiodicity"][:, 0].tolist() == expected
