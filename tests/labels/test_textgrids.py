import numpy as np
import pytest

from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_text
from hmmvc_core.labels.textgrids import TimedText, format_textgrid, parse_words, tiers_of

WORDS = [TimedText(0.25, 0.5, "café"), TimedText(0.75, 1.5, 'a "b"')]
LONG = format_textgrid({"phones": WORDS[:1], "words": WORDS}, 2.0)
SHORT = """File type = "ooTextFile"
Object class = "TextGrid"

0\n2\n<exists>\n1\n"IntervalTier"\n"ann - words"\n0\n2\n5
0\n0.25\n""\n0.25\n0.5\n"café"\n0.5\n0.75\n"sp"\n0.75\n1.5\n"a ""b\"""\n1.5\n2\n"<eps>\""""


@pytest.mark.parametrize("text", [LONG, SHORT, LONG.replace("\n", "\r\n"), SHORT + "\n\n"])
def test_forms(text):
    assert parse_words(text, "a.TextGrid", 2.0) == WORDS


@pytest.mark.parametrize("text", [LONG, SHORT])
def test_a_time_may_have_an_exponent(text):
    words = parse_words(text.replace("0.25", "6.25e-05"), "a.TextGrid", 2.0)
    assert words == [WORDS[0]._replace(start=6.25e-05), WORDS[1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged, or no TextGrid"),
        ("Good morning.", "damaged, or no TextGrid"),
        (LONG[: LONG.rindex("intervals [4]")], "cut off"),
        (SHORT.replace("0.75\n1.5", "0.1\n1.5"), "out of order"),
        (LONG.replace('"words"', '"mots"'), "0 tiers of words.*called `words`"),
        (LONG.replace('"phones"', '"bob - words"'), "2 tiers of words"),
        (format_textgrid({"words": [TimedText(0, 1, "sil")]}, 2), "tier of words is empty"),
        (format_textgrid({"words": [TimedText(0, 3, "a")]}, 3), "ends at 3.00 s.*lasts 2.00 s"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=rf"^a\.TextGrid: .*{message}"):
        parse_words(text, "a.TextGrid", 2.0)


def test_a_label_gives_tiers_of_words_and_phones_without_its_pauses():
    label = label_text("Yes, of the")
    edges = np.arange(len(label.contexts) + 1)
    tiers = tiers_of(label, np.column_stack([edges[:-1], edges[1:]]))
    assert tiers["words"] == [(1, 4, "Yes"), (5, 7, "of"), (7, 9, "the")]
    assert [phone.start for phone in tiers["phones"]] == [1, 2, 3, 5, 6, 7, 8]
