from itertools import count

import pytest

from hmmvc_core.labels.frontend import label_text
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.sentences import sentences_of


def read(text):
    return list(sentences_of(FrontEnd().phrases(text)))


def test_pauses_grow_from_a_comma_to_a_paragraph():
    first, second, third = read("One, two; three. Four.\n\nFive.")
    _, comma, colon, tail = first.pauses_s
    stop, paragraph = tail + second.pauses_s[0], second.pauses_s[-1] + third.pauses_s[0]
    assert 0.1 < comma < colon < stop < paragraph


def test_each_sentence_has_the_label_that_it_would_have_in_a_corpus():
    texts = ["Did he, then?", "Yes!", "He paid $5."]
    labels = [sentence.label.contexts for sentence in read(" ".join(texts))]
    assert labels == [label_text(text).contexts for text in texts]


@pytest.mark.parametrize(
    ("text", "rising"),
    [
        ("You did it?", True),
        ("You did it.", False),
        ("But why?", False),
        ("Tom, what\N{RIGHT SINGLE QUOTATION MARK}s that?", False),
        ("What is it, Tom?", False),
        ("When you left, didn't you lock it?", True),
    ],
)
def test_questions_for_a_yes_or_a_no_rise(text, rising):
    assert [sentence.rising for sentence in read(text)] == [rising]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Pens, ink, etc. Nothing else.", 2),
        ("Pens, etc. and ink.", 1),
        ("In the U.S., and here.", 1),
        ("Charles II. was king.", 1),
        ("'Dr. Lee' ran Foo Corp. for years.", 1),
    ],
)
def test_the_dot_of_a_short_form_need_not_end_a_sentence(text, count):
    assert len(read(text)) == count


def test_a_long_heading_is_told_from_a_wrapped_line_by_the_line_after_it():
    line = "In which the travellers come at last to the sea"
    assert len(read(f"{line}\nThey walked {'on and ' * 10}on.")) == 2
    assert len(read(f"{line}\nTom had told them of, and they walk {'on and ' * 2}on.")) == 1


def test_an_endless_sentence_is_spoken_in_parts():
    endless = (FrontEnd().phrase("and on it goes", "comma") for _ in count())
    assert len(next(sentences_of(endless)).label.contexts) < 250
    assert len(read("word " * 250)) == 3
