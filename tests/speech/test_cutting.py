from itertools import pairwise

import numpy as np
import pytest

from hmmvc_core.speech.cutting import cuts, utterance_spans

RATE = 8000


def talk(rng, pauses_s):
    """Return bursts of syllables between pauses over faint noise, and which samples are spoken."""
    levels = []
    for pause_s in pauses_s:
        syllables = np.tile(np.repeat([1.0, 0.02], [1200, 400]), rng.integers(8, 20))
        levels += [syllables, np.zeros(int(pause_s * RATE))]
    level = np.concatenate(levels)
    return (level + 0.003) * rng.normal(size=len(level)), level > 0


@pytest.mark.parametrize("seed", range(5))
def test_cuts_fall_in_pauses_and_keep_their_distance(seed):
    rng = np.random.default_rng(seed)
    wave, spoken = talk(rng, rng.uniform(0.3, 0.8, 30))
    places = cuts(wave, RATE, shortest_s=2, longest_s=7)
    assert (places[0], places[-1]) == (0, len(wave))
    assert all(2 * RATE <= end - start <= 7 * RATE for start, end in pairwise(places))
    assert not spoken[places[1:-1]].any()


@pytest.mark.parametrize("n_samples", [1, 4 * RATE, 4 * RATE + 1, 9 * RATE + 77])
def test_a_recording_without_pauses_is_cut_within_the_limits(n_samples):
    lengths = np.diff(cuts(np.zeros(n_samples), RATE, shortest_s=2, longest_s=4))
    assert lengths.sum() == n_samples
    assert min(n_samples, 2 * RATE) <= lengths.min() <= lengths.max() <= 4 * RATE


def test_long_silences_are_left_out_and_all_speech_is_kept():
    wave, spoken = talk(np.random.default_rng(0), [0.5, 40, 0.5, 0.5, 25, 0.5])
    spans = utterance_spans(wave, RATE)
    assert all(spoken[start:end].any() for start, end in spans)
    assert sum(spoken[start:end].sum() for start, end in spans) == spoken.sum()


def test_a_sentence_stays_whole():
    assert utterance_spans(np.ones(12 * RATE), RATE) == [(0, 12 * RATE)]
