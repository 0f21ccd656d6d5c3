"""The recordings are the demo's, which are synthetic speech."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from product import DEMO
from talkers import threaded

from hmmvc_core.conversion.variance import with_cepstra
from hmmvc_core.evaluation.distortion import compare
from hmmvc_core.mapping import unpaired
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.methods import METHODS
from hmmvc_core.mapping.pairing import align
from hmmvc_core.mapping.unpaired import pair_frames
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage import store


@cache
def spoken(voice):
    paths = sorted((DEMO / voice).iterdir())[:16]
    waves = [read_audio(path, 16_000).wave for path in paths]
    return [world.analyse(wave, Analysis(), aperiodicity_step=16) for wave in waves]


def different_sentences():
    return spoken("ljspeech")[:8], spoken("john")[8:]


@cache
def pairing():
    return pair_frames(*different_sentences())


def distortion(utterances):
    """Against the target's own recordings of the source's sentences, which training never saw."""
    return np.mean([compare(u, t).mcd_db for u, t in zip(utterances, spoken("john"), strict=False)])


def shifted_sources():
    """The most that can be done without pairing any frames."""
    sources, targets = different_sentences()
    x, y = (np.concatenate([u.cepstra[u.speech] for u in side]) for side in (sources, targets))
    return [with_cepstra(u, u.cepstra + y.mean(axis=0) - x.mean(axis=0)) for u in sources]


def test_assembled_sentences_are_near_what_the_target_would_have_said():
    pairs = pairing().pairs(*different_sentences())
    assert distortion([pair.target for pair in pairs]) < distortion(shifted_sources()) - 1


def test_assembled_sentences_have_the_sources_melody_at_the_targets_pitch():
    sources, targets = different_sentences()
    level = np.median([target.pitch_level for target in targets])
    for pair in pairing().pairs(sources, targets):
        voiced = (pair.source.f0 > 0) & (pair.target.f0 > 0)
        melodies = pair.source.intonation()[voiced], np.log2(pair.target.f0[voiced])
        assert np.corrcoef(*melodies)[0, 1] > 0.99
        assert pair.target.pitch_level == pytest.approx(level, abs=1 / 12)


@pytest.mark.parametrize("name", [name for name, each in METHODS.items() if each.needs_source])
def test_every_method_learns_from_the_result(name):
    sources, targets = different_sentences()
    pairs = pairing().pairs(sources, targets)
    training = Training(pairs=pairs, recorded_targets=targets, states=4, iterations=3)
    mapping = METHODS[name].load().fit(training)
    converted = [with_cepstra(source, mapping.convert(source)) for source in sources]
    assert distortion(converted) < distortion(shifted_sources()) - 0.5


def test_true_pairs_guide_the_rest_where_likeness_misleads():
    sources, others = spoken("ljspeech"), spoken("john")
    targets = [with_cepstra(target, -target.cepstra) for target in others[3:]]  # Like no voice.
    known = align(sources[10:], others[10:]).pairs(sources[10:], targets[7:])

    def score(known):
        pairs = pair_frames(sources[:3], targets, known=known).pairs(sources[:3], targets)
        return distortion([with_cepstra(pair.target, -pair.target.cepstra) for pair in pairs])

    assert score(known) < score([]) - 1


def test_a_corpus_that_is_paired_in_groups_is_put_together_rightly(monkeypatch):
    sources, targets = different_sentences()
    monkeypatch.setattr(unpaired, "_GROUP_FRAMES", sum(map(len, sources)) // 2 + 1)
    pairs = pair_frames(sources, targets).pairs(sources, targets)
    assert distortion([pair.target for pair in pairs]) < distortion(shifted_sources()) - 0.5


def test_every_utterance_of_a_much_longer_target_is_searched(monkeypatch):
    sources, targets = spoken("ljspeech")[:1], spoken("john")[8:12]
    monkeypatch.setattr(unpaired, "_GROUP_FRAMES", len(sources[0]) + 1)
    owners = np.repeat(range(4), list(map(len, targets)))
    assert set(owners[pair_frames(sources, targets).matches.partners]) == {0, 1, 2, 3}


def test_threads_and_storing_change_nothing(tmp_path):
    store.write(tmp_path / "pairing.h5", pair_frames(*different_sentences(), mapper=threaded))
    stored = store.read(tmp_path / "pairing.h5", type(pairing()))
    for name, expected in vars(pairing().matches).items():
        np.testing.assert_array_equal(getattr(stored.matches, name), expected)


@pytest.mark.parametrize("n_frames", [1, 5, 200])
@pytest.mark.parametrize("spread", [0, 1])
def test_scant_or_constant_features_from_elsewhere_give_finite_pairs(n_frames, spread):
    rng = np.random.default_rng(0)
    sources, targets = (
        [Features.from_frames(spread * rng.normal(size=(n_frames, n_dims)))] for n_dims in (3, 5)
    )
    (pair,) = pair_frames(sources, targets).pairs(sources, targets)
    assert pair.joint().shape == (n_frames, 8)
    assert np.isfinite(pair.joint()).all()


def test_a_whispering_target_gets_no_pitch():
    sources, targets = different_sentences()
    whispered = [replace(target, f0=0 * target.f0) for target in targets]
    assert not any(pair.target.f0.any() for pair in pairing().pairs(sources, whispered))
