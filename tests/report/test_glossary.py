import pytest
from product import DEMO

from hmmvc_core.labels.frontend import label_text, questions_for
from hmmvc_core.report.glossary import explain


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("word_fw<=1", "Is the number of phones before this one in its word at most 1?"),
        ("part==coda", "Is this phone's part of its syllable coda?"),
        ("R-voiced_plosive", "Is the next phone of the class “voiced plosive”?"),
        ("LL-Front_Vowel", "Is the phone two before of the class “front vowel”?"),
        ("C-aa", "Is this phone /aa/?"),
        ("L-pau", "Is the previous phone a pause?"),
        ("Seg_Bw<=2", "Is the place of this phone in this syllable, from the end, at most 2?"),
        ("L-Word_Num-Syls==3", "Is the number of syllables in the previous word 3?"),
        ("R-Word_GPOS==det", "Is the part of speech of the next word det?"),
        (
            "Num-Words_from_next-ContWord<=1",
            "Is the number of words until the next content word at most 1?",
        ),
        ("my own question", ""),
        ("a1<=3", ""),
    ],
)
def test_questions_read_as_plain_words(question, words):
    assert explain(question) == words


def test_every_question_that_text_gives_is_explained():
    lines = (DEMO / "transcripts.tsv").read_text().splitlines()[:15]
    names = questions_for(label_text(line.split("\t")[-1]) for line in lines).names
    assert len(names) > 300
    assert [name for name in names if not explain(name)] == []
