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
    [("You did it?", True), ("You did it.", False), ("Why?", False), ("Tom, what's that?", False)],
)
def test_questions_for_a_yes_or_a_no_rise(text, rising):
    assert [sentence.rising for sentence in read(text)] == [rising]


def test_an_endless_sentence_is_spoken_in_parts():
    endless = (FrontEnd().phrase("and on it goes", "comma") for _ in count())
    assert len(next(sentences_of(endless)).label.contexts) < 250
    assert len(read("word " * 250)) == 3
