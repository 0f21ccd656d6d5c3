"""Recordings whose labels belong to other recordings."""

from dataclasses import replace

import numpy as np
import pytest
from known_speech import ANALYSIS, QUESTIONS, sample, untimed

from hmmvc_core.arhmm.corpus import Corpus, utterances_of
from hmmvc_core.arhmm.monophones import train_monophones
from hmmvc_core.arhmm.settings import TreeSettings, VoiceSettings
from hmmvc_core.arhmm.training import train_hmm
from hmmvc_core.errors import InputError


def recordings(seeds):
    labelled = {}
    for seed in seeds:
        phones = np.r_[0, np.random.default_rng(seed).integers(1, 4, 40), 0]
        features, label, _ = sample(seed, phones=phones)
        labelled[f"u{seed}"] = features, untimed(label)
    return labelled


def rotated(labelled, names):
    """Give each of these recordings the next one's label."""
    pairs = zip(names, [*names[1:], names[0]], strict=True)
    return labelled | {name: (labelled[name][0], labelled[other][1]) for name, other in pairs}


def segmented(training):
    corpus = Corpus.of(training, QUESTIONS, ANALYSIS)
    return corpus, train_monophones(corpus, VoiceSettings(iterations=2))


@pytest.fixture(scope="module")
def training():
    return recordings(range(12))


def test_held_out_labels_are_checked_whatever_the_microphone(training):
    monophones = segmented(training)[1]
    held_out = {
        name: (replace(features, mcep=features.mcep + 3), label)
        for name, (features, label) in recordings(range(20, 25)).items()
    }

    def mismatched(labelled):
        return monophones.check.mismatched(utterances_of(labelled, ANALYSIS))

    assert monophones.mismatched == mismatched(held_out) == ()
    assert mismatched(rotated(held_out, ["u20", "u22"])) == ("u20", "u22")
    assert len(mismatched(rotated(held_out, [*held_out][:4]))) == 4
    with pytest.raises(InputError, match=r"No held-out recording says.*u20.*--test"):
        mismatched(rotated(held_out, [*held_out]))


def test_swapped_labels_are_named_and_left_out(training):
    corpus, monophones = segmented(rotated(training, ["u3", "u7"]))
    assert monophones.mismatched == ("u3", "u7")
    trained = train_hmm(corpus, monophones, TreeSettings(mdl_factor=1))
    assert training.keys() - trained.ends.keys() == {"u3", "u7"}


@pytest.mark.parametrize("wrong", [8, 12])
def test_a_corpus_of_mostly_wrong_labels_is_refused(training, wrong):
    with pytest.raises(InputError, match=r"such as u0, do not say what.*its own"):
        segmented(rotated(training, [*training][:wrong]))
