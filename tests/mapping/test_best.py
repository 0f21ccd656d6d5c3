from dataclasses import replace

import pytest
from talkers import error, parallel_pairs

from hmmvc_core.mapping import best
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.best import Recipe, ResidualNetwork
from hmmvc_core.mapping.lse import LeastSquares
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.speech.features import Features

SMALL = Recipe(hidden=(32, 32), steps=300, shortcut_gain=0, enhancer_steps=0, equalise=False)


def test_a_sample_is_spread_over_the_corpus_and_never_empty():
    pairs = parallel_pairs(0, 10, n_frames=100)
    assert subsample(pairs, 500) == pairs[::2]
    assert subsample(pairs, 1) == pairs[:1]
    assert subsample(pairs, 10**6) == pairs


def test_beats_lse_on_unseen_sentences():
    training, unseen = Training(pairs=parallel_pairs(0, 20), states=4), parallel_pairs(1, 5)
    assert error(ResidualNetwork.fit(training, SMALL), unseen) < 0.8 * error(
        LeastSquares.fit(training), unseen
    )


def test_the_units_of_features_do_not_matter():
    def rescaled(pair):
        sides = (Features.from_frames(1000 * u.cepstra + 5000) for u in (pair.source, pair.target))
        return type(pair)(*sides, pair.path)

    pairs, recipe = parallel_pairs(0, 6), replace(SMALL, steps=50)
    plain = error(ResidualNetwork.fit(Training(pairs=pairs, states=2), recipe), pairs)
    pairs = list(map(rescaled, pairs))
    scaled = error(ResidualNetwork.fit(Training(pairs=pairs, states=2), recipe), pairs)
    assert scaled / 1000 == pytest.approx(plain, rel=0.02)


def test_a_corpus_too_large_to_hold_is_sampled(monkeypatch):
    monkeypatch.setattr(best, "_MAX_FRAMES", 1200)
    sizes, fit_network = [], best.fit_network

    def counting(inputs, *others, **options):
        sizes.append(len(inputs))
        return fit_network(inputs, *others, **options)

    monkeypatch.setattr(best, "fit_network", counting)
    ResidualNetwork.fit(Training(pairs=parallel_pairs(0, 30), states=2), replace(SMALL, steps=5))
    assert sizes == [1200]


def test_size_follows_the_data():
    pairs = parallel_pairs(0, 1)
    few, many = Recipe.for_pairs(pairs * 10), Recipe.for_pairs(pairs * 300)
    assert few.steps < many.steps
    assert len(few.spans) < len(many.spans)
