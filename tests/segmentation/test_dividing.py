"""The demo's synthetic sentences are joined into chapters, so their true places are known."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.textgrids import TimedText
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.segmentation.dividing import divide_by_text, divide_by_times
from hmmvc_core.segmentation.frames import FRAMES_PER_SECOND, RATE, Frames
from hmmvc_core.segmentation.segments import LONGEST_S, Stray
from hmmvc_core.speech.audio import read_audio

DEMO = Path(__file__).parents[2] / "demo/corpus"
TEXTS = parse_transcripts((DEMO / "transcripts.tsv").read_text(), "transcripts.tsv")
SENTENCES = list(TEXTS.values())


@pytest.fixture(scope="module")
def waves():
    return [read_audio(next(DEMO.glob(f"john/{stem}.*")), RATE).wave for stem in TEXTS]


def divide(waves, read, text):
    """Return the division of the sentences that are read, and the seconds between them."""
    chosen = [waves[index] for index in read]
    [division] = divide_by_text([Frames.of(np.concatenate(chosen))], [text], FrontEnd())
    return division, np.cumsum([0, *map(len, chosen)]) / RATE


def written(indices):
    return " ".join(SENTENCES[index] for index in indices)


def letters(text):
    return re.sub("[^a-z]", "", FrontEnd().spoken_form(text).lower())


def check_places(pieces, read, edges):
    """Each piece must hold the words of the sentences that it overlaps, and no others."""
    for piece in pieces:
        overlaps = np.minimum(edges[1:], piece.end) - np.maximum(edges[:-1], piece.start)
        assert letters(piece.text) in letters(written(np.array(read)[overlaps > 0.4]))


def test_a_faithful_reading_is_cut_into_its_sentences(waves):
    read = range(20)
    (pieces, strays), edges = divide(waves, read, written(read))
    assert [letters(piece.text) for piece in pieces] == [letters(SENTENCES[i]) for i in read]
    assert strays == []
    check_places(pieces, read, edges)


def test_strays_are_named_and_left_out(waves):
    read = [50, 51, 52, *range(10), *range(11, 25)]
    (pieces, strays), edges = divide(waves, read, written([*range(15), *range(16, 25)]))
    kept = [index for index in range(25) if index not in (10, 15)]
    assert [letters(piece.text) for piece in pieces] == [letters(SENTENCES[i]) for i in kept]
    true = [[0, edges[3]], [edges[13]] * 2, edges[17:19]]
    assert np.array([stray[:2] for stray in strays]) == pytest.approx(np.array(true), abs=0.6)
    assert [letters(stray.text) for stray in strays] == ["", letters(SENTENCES[10]), ""]


def test_the_reader_is_found_again_after_pages_that_were_not_read_and_after_a_retake(waves):
    read = [*range(10), *range(10, 15), 14, *range(15, 20)]
    text = written([*range(10), *[*range(20, 60)] * 3, *range(10, 20)])
    (pieces, _), edges = divide(waves, read, text)
    assert {letters(piece.text) for piece in pieces} == {letters(SENTENCES[i]) for i in read}
    check_places(pieces, read, edges)


@pytest.mark.parametrize("seed", range(3))
def test_a_sentence_that_is_kept_inside_a_noisy_recording_is_kept_at_its_ends(waves, seed):
    wave = np.concatenate(waves)
    noise = np.random.default_rng(seed).normal(0, wave.std() * 10 ** (-15 / 20), len(wave))
    frames = Frames.of(wave + noise)
    edges = np.cumsum([0, *map(len, waves)]) * FRAMES_PER_SECOND // RATE
    chapters = [(0, 60), *pairwise(range(0, 61, 4))]
    whole, *parts = divide_by_text(
        [frames[edges[first] : edges[end]] for first, end in chapters],
        [written(range(*chapter)) for chapter in chapters],
        FrontEnd(),
    )
    kept = {piece.text for piece in whole.pieces}
    assert len(kept) > 50
    assert kept <= {piece.text for part in parts for piece in part.pieces}


def divide_chapters(waves, spoil, heading=""):
    """The divisions of fifteen chapters, each of four sentences."""
    chapters = np.arange(60).reshape(-1, 4)
    frames = [Frames.of(spoil(np.concatenate([waves[i] for i in read]))) for read in chapters]
    return divide_by_text(frames, [heading + written(read) for read in chapters], FrontEnd())


def without_silent_ends(wave):
    loud = np.flatnonzero(np.abs(wave) > 0.02 * np.abs(wave).max())
    return wave[loud[0] : loud[-1]]


def test_a_chapter_may_start_and_end_without_silence(waves):
    assert [strays for _, strays in divide_chapters(waves, without_silent_ends)] == [[]] * 15


def test_a_heading_that_is_not_read_is_left_out(waves):
    for _, [stray] in divide_chapters(waves, np.asarray, heading="Two. "):
        assert str(stray) == "at 0:00.0, 'Two' is not read"


def test_a_text_without_punctuation_is_cut_in_the_pauses(waves):
    read = range(15)
    (pieces, strays), edges = divide(waves, read, re.sub("[.,;:?!]", "", written(read)))
    assert letters(" ".join(piece.text for piece in pieces)) == letters(written(read))
    assert max(piece.end - piece.start for piece in pieces) <= LONGEST_S + 0.5
    assert strays == []
    check_places(pieces, read, edges)


def test_a_wrong_text_gives_no_utterances(waves):
    (pieces, [stray]), edges = divide(waves, range(30), written(range(30, 60)))
    assert pieces == []
    assert stray[:2] == pytest.approx((0, edges[-1]), abs=0.02)


def test_word_times_become_the_times_of_a_label():
    words = [TimedText(0.5, 0.8, "yes"), TimedText(1.0, 1.2, "the"), TimedText(1.22, 1.52, "car")]
    [piece], strays = divide_by_times(words, 2.0, FrontEnd())
    assert (*piece[:2], piece.text, strays) == (0, 2.0, "yes, the car.", [])
    assert " ".join(piece.label(FrontEnd()).phones) == "pau j ɛ s pau ð ə k ɑː ɹ pau"  # noqa: RUF001
    frames = [0, 100, 120, 140, 160, 200, 222, 244, 264, 284, 304, 400]
    assert piece.label(FrontEnd()).boundaries.tolist() == frames


def test_a_long_recording_is_cut_by_its_word_times_without_its_noises():
    texts = "good", "morning", "<unk>", "pay", "$5"
    words = [TimedText(t, t + 1, text) for t, text in zip([1, 2, 5, 12, 13], texts, strict=True)]
    pieces, strays = divide_by_times(words, 15.0, FrontEnd())
    assert [(*piece[:2], piece.text) for piece in pieces] == [
        (0.75, 3.25, "good morning."),
        (11.75, 14.25, "pay five dollars."),
    ]
    assert strays == [Stray(5, 6, "")]
    assert pieces[1].label(FrontEnd()).boundaries[[0, 1, -2, -1]].tolist() == [0, 50, 450, 500]


@pytest.mark.parametrize(
    ("stray", "words"),
    [
        (Stray(59.97, 3725.04, ""), "1:00.0 to 1:02:05.0 is not in the text"),
        (Stray(2, 2, "Chapter one"), "at 0:02.0, 'Chapter one' is not read"),
        (Stray(2, 4.5, "He ran"), "0:02.0 to 0:04.5 differs from 'He ran'"),
    ],
)
def test_strays_say_where_they_are(stray, words):
    assert str(stray) == words
