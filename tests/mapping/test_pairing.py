"""The recordings are the demo's, which are synthetic speech."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from product import DEMO
from talkers import sentence, threaded

from hmmvc_core.errors import InputError
from hmmvc_core.mapping.pairing import Mismatch, align, mismatches
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis, Features


@cache
def spoken(voice, noise=0.0):
    rng = np.random.default_rng(0)
    waves = [read_audio(path, 16_000).wave for path in sorted((DEMO / voice).iterdir())[:10]]
    noisy = [wave + noise * wave.std() * rng.normal(size=len(wave)) for wave in waves]
    return [world.analyse(wave, Analysis()) for wave in noisy]


@pytest.mark.parametrize(
    "order",
    [[0], [0, 1], [0, 5], [0, 2, 1], list(range(10)), [1, 2, 3, 0, 4, 5, 6, 7, 8, 9]],
    ids=str,
)
def test_exactly_the_wrong_pairs_are_left_out(order):
    sources, targets = spoken("ljspeech")[: len(order)], [spoken("john")[i] for i in order]
    alignment = align(sources, targets)
    right = [index == place for place, index in enumerate(order)]
    assert alignment.matched.tolist() == right
    assert len(alignment.pairs(sources, targets)) == sum(right)


def test_noise_raises_no_false_alarm():
    assert align(spoken("ljspeech", noise=0.3), spoken("john")).matched.all()


def test_a_corpus_that_is_out_of_step_is_refused():
    with pytest.raises(InputError, match=r"of the 9 training pairs.*different sentences.*unpaired"):
        align(spoken("ljspeech")[1:], spoken("john")[:-1])


@pytest.mark.parametrize("n_frames", [1, 5, 400])
@pytest.mark.parametrize("spread", [0, 1])
def test_what_is_too_short_or_featureless_to_judge_is_kept(n_frames, spread):
    rng = np.random.default_rng(0)
    sides = spread * rng.normal(size=(2, 3, n_frames, 8))
    assert align(*([Features.from_frames(x) for x in side] for side in sides)).matched.all()


def test_later_passes_find_a_known_warp_better_with_any_number_of_threads():
    rng = np.random.default_rng(0)
    warp = np.rint(np.interp(np.arange(400), [0, 100, 399], [0, 150, 299])).astype(int)
    mixing = np.eye(6) + 0.35 * rng.normal(size=(6, 6))
    sentences = [sentence(rng, 300, 6) for _ in range(8)]
    sources = [Features.from_frames(frames) for frames in sentences]
    targets = [Features.from_frames(frames[warp] @ mixing + 2) for frames in sentences]

    def miss(alignment):
        i, j = np.concatenate(alignment.paths).T
        return np.abs(i - warp[j]).mean()

    thrice = align(sources, targets)
    assert miss(thrice) < min(0.3, miss(align(sources, targets, passes=1)))
    assert miss(align(sources, targets, mapper=threaded)) == miss(thrice)


def test_pairs_to_score_are_named_if_they_are_different_sentences():
    sources, targets = spoken("ljspeech"), spoken("john")
    assert not any(mismatches(list(zip(sources, targets, strict=True))))
    off_by_one = list(zip(sources[1:], targets, strict=False))
    assert set(mismatches(off_by_one)) == {Mismatch.SENTENCES}


@pytest.mark.parametrize(("gain", "noise"), [(0.2, 0), (3, 0), (1, 0.4)])
def test_a_poor_conversion_of_the_right_sentence_is_scored(gain, noise):
    rng = np.random.default_rng(0)
    poor = [
        replace(u, mcep=gain * u.mcep + noise * rng.normal(size=u.mcep.shape))
        for u in spoken("ljspeech")
    ]
    assert not any(mismatches(list(zip(poor, spoken("john"), strict=True))))


@pytest.mark.parametrize(
    "wave",
    [
        np.zeros(32_000),
        np.random.default_rng(0).normal(size=32_000),
        np.sin(2 * np.pi * 50 * np.arange(32_000) / 16_000),
    ],
    ids=["zeros", "noise", "hum"],
)
def test_silence_is_named_on_either_side(wave):
    speech, silence = spoken("john")[0], world.analyse(wave, Analysis())
    found = mismatches([(speech, silence), (silence, speech)])
    assert found == [Mismatch.SILENT_TARGET, Mismatch.SILENT_SPEECH]


def test_features_from_elsewhere_are_silent_only_if_constant():
    varied, constant = map(Features.from_frames, [np.eye(5), np.ones((5, 5))])
    assert mismatches([(varied, varied), (varied, constant)]) == [None, Mismatch.SILENT_TARGET]


def test_one_wrong_pair_among_right_ones_is_named():
    sources, targets = spoken("ljspeech"), list(spoken("john"))
    targets[8] = targets[3]
    found = mismatches(list(zip(sources, targets, strict=True)))
    assert [index for index, fault in enumerate(found) if fault] == [8]
