# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import pytest

from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_text
from hmmvc_core.labels.lexicon import Lexicon, parse_lexicon

ENTRIES = {"Capt.": "captain", "R2-D2": "are two dee two", "gif": "/dʒɪf/"}
LEXICON = Lexicon(ENTRIES | {"US": "you ess", "won": "wahn", "Anand": "/əˈnɑːnd/", "мир": "meer"})


@pytest.mark.parametrize(
    "text",
    [
        "Capt. captain\nR2-D2   are two dee two\ngif /dʒɪf/",
        "\ufeff# names\r\nCapt.\tcaptain\t\r\n\r\nR2-D2\tare two  dee two\r\ngif\t/dʒɪf/",
        '```\nWORD,Pronunciation\nCapt.,captain\nR2-D2,"are two dee two"\ngif, /dʒɪf/\n,',
        "Capt. = captain\nR2-D2=are two dee two\ngif;/dʒɪf/",
    ],
)
def test_forms(text):
    assert parse_lexicon(text, "words.txt") == ENTRIES


@pytest.mark.parametrize("phones", ["h ə l oʊ", "həˈloʊ"])
def test_what_can_only_be_ipa_needs_no_slashes(phones):
    assert parse_lexicon(f"hello\t{phones}", "words.txt") == {"hello": f"/{phones}/"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# none", "holds no words"),
        ("Sean", "line 1: it is not one word and then its reading"),
        ("New York\tnoo york", "line 1: it is not one word"),
        ("New York noo york", "line 1: it is not one word"),
        ("new york = noo york", "line 1: it is not one word"),
        ("a ay\na uh", "line 2: 'a' has another entry"),
        ("HELLO  HH AH0 L OW1", "looks like phones.*between slashes"),
        ("hello\t/həloʊ", "looks like phones"),
        ("hello /HH AH0/", "is not IPA"),
        ("R2 /ɑː/", "Give 'R2' a respelling"),
        ("a " + "b" * 999, "limit of 200"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=rf"^words\.txt.*{message}"):
        parse_lexicon(text, "words.txt")


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Capt. Cook met R2-D2. Yes", "captain Cook met are two dee two. Yes"),
        ("Tell us of the US", "Tell us of the you ess"),
        ("Won's won't", "wahn's won't"),
        ("Say мир", "Say meer"),
        ("Send a GIF, or the gif's name", "Send a jiff, or the jiff's name"),
    ],
)
def test_entries_are_read_in_place_of_their_words(text, same):
    assert label_text(text, lexicon=LEXICON).contexts == label_text(same).contexts


def test_given_phones_serve_among_capitals_too():
    lexicon = Lexicon({"SQL": "/siːk/"})
    assert label_text("SQL TEAM", lexicon=lexicon).phones == label_text("seek team").phones


def test_given_phones_keep_their_stress_and_their_word():
    label = label_text("to Anand", lexicon=LEXICON)
    assert label.phones[3:-1] == ("ə", "n", "ɑː", "n", "d")
    assert ["/C:V" in c and c.split("/R:")[0][-1] for c in label.contexts[3:6]] == ["0", False, "2"]
    assert label.words[1] == ("Anand", 3, 8)
