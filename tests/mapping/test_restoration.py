"""What `best` does to a recording's features before it maps them."""

from dataclasses import replace

import numpy as np
import pytest
from product import DEMO
from scipy import signal

from hmmvc_core.hmm.ergodic import fit_ergodic
from hmmvc_core.mapping import bands
from hmmvc_core.mapping.channel import ChannelEqualiser
from hmmvc_core.mapping.enhancement import Enhancer
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis, Features

RATE = 16_000


def analysed(wave):
    return world.analyse(wave, Analysis().for_source())


def distance(utterance, clean):
    """In dB, over all bands of the frames that are not silent."""
    levels, wanted = (np.maximum(bands.band_levels(u), -45) for u in (utterance, clean))
    return np.abs(levels - wanted).mean()


@pytest.fixture(scope="module")
def waves():
    folder = min(path for path in DEMO.iterdir() if path.is_dir())
    return [read_audio(path, RATE).wave for path in sorted(folder.iterdir())[:9]]


@pytest.fixture(scope="module")
def seen(waves):
    return list(map(analysed, waves[1:]))


@pytest.fixture(scope="module")
def enhancer(seen):
    return Enhancer.fit(seen, steps=300, rng=np.random.default_rng(0))


@pytest.fixture(scope="module")
def hmm(seen):
    sequences = [utterance.cepstra for utterance in seen]
    return fit_ergodic(sequences, n_states=8, rng=np.random.default_rng(0), iterations=5)


@pytest.mark.parametrize("order", [24, 40])
def test_gains_move_the_bands_by_just_so_much_and_leave_finer_detail(order):
    rng = np.random.default_rng(0)
    before = Features.from_frames(0.1 * rng.normal(size=(5, order)))
    gains_db = rng.normal(scale=5, size=(5, bands.BANDS)).astype(np.float32)
    after = bands.amplified(before, gains_db)
    moved = bands.band_levels(after) - bands.band_levels(before)
    np.testing.assert_allclose(moved, gains_db, atol=1e-3)
    np.testing.assert_array_equal(after.cepstra[:, 24:], before.cepstra[:, 24:])


def test_a_flat_gain_changes_the_level_alone():
    before = Features.from_frames(np.random.default_rng(0).normal(size=(3, 24)))
    after = bands.amplified(before, np.full(bands.BANDS, 20, np.float32))
    np.testing.assert_allclose(after.power_db, 20, atol=1e-3)
    np.testing.assert_allclose(after.mcep - before.mcep, [[np.log(10)] + [0] * 24] * 3, atol=1e-4)


def in_noise(wave, rng):
    return wave + 0.15 * wave.std() * rng.normal(size=len(wave))


def in_a_room(wave, rng):
    tail = rng.normal(size=RATE // 2) * np.logspace(0, -3, RATE // 2)
    return wave + signal.fftconvolve(wave, 0.6 * tail / np.linalg.norm(tail))[: len(wave)]


@pytest.mark.parametrize(("spoil", "left"), [(in_noise, 0.6), (in_a_room, 0.85)])
def test_the_enhancer_undoes_what_was_done_to_a_waveform(enhancer, waves, spoil, left):
    clean, heard = analysed(waves[0]), analysed(spoil(waves[0], np.random.default_rng(0)))
    assert distance(enhancer.enhanced(heard), clean) < left * distance(heard, clean)


def test_silent_padding_does_not_hide_the_noise(enhancer, waves):
    def gains_db(wave):
        heard = analysed(wave)
        return bands.band_levels(enhancer.enhanced(heard)) - bands.band_levels(heard)

    noisy, frames = in_noise(waves[0], np.random.default_rng(0)), 600
    padded = gains_db(np.pad(noisy, frames * RATE // 200))[frames:-frames]
    assert np.abs(padded - gains_db(noisy)).mean() < 1


def test_the_enhancer_leaves_an_unseen_clean_sentence_alone(enhancer, waves):
    clean = analysed(waves[0])
    assert distance(enhancer.enhanced(clean), clean) < 0.5


def test_a_held_vowel_is_not_taken_for_noise(enhancer, seen):
    frames = np.full(400, seen[0].power_db.argmax())
    note = replace(seen[0], f0=seen[0].f0[frames], mcep=seen[0].mcep[frames], power_db=0.0 * frames)
    assert distance(enhancer.enhanced(note), note) < 2


def test_the_equaliser_undoes_a_filter_but_not_the_words(hmm, waves):
    equaliser, clean = ChannelEqualiser(), analysed(waves[0])
    thin = analysed(signal.lfilter([1, -0.8], [1], waves[0]))
    restored, wanted = (equaliser.equalised(utterance, hmm) for utterance in (thin, clean))
    assert distance(restored, wanted) < 0.25 * distance(thin, clean)
    # A single vowel is far from the speaker's mean, and must stay so.
    loudest = clean.power_db.argmax() + np.arange(-8, 8)
    vowel = replace(clean, mcep=clean.mcep[loudest], power_db=clean.power_db[loudest])
    from_mean = vowel.cepstra.mean(axis=0) - clean.cepstra[clean.speech].mean(axis=0)
    assert np.linalg.norm(equaliser.offset(vowel, hmm)) < 0.4 * np.linalg.norm(from_mean)


@pytest.mark.parametrize("n_frames", [1, 2, 3, 40])
@pytest.mark.parametrize(("f0", "power_db"), [(0, -200), (0, 0), (150, 0)])
def test_any_stretch_stays_finite(enhancer, hmm, n_frames, f0, power_db):
    flat = Features.from_frames(np.zeros((n_frames, 24)))
    flat = replace(flat, f0=flat.f0 + f0, power_db=flat.power_db + power_db)
    restored = ChannelEqualiser().equalised(enhancer.enhanced(flat), hmm)
    assert restored.mcep.shape == flat.mcep.shape
    assert np.isfinite(restored.mcep).all()
    assert np.isfinite(restored.power_db).all()
