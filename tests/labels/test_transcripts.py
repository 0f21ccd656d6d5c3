import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text
from hmmvc_core.labels.lists import parse_stems
from hmmvc_core.labels.transcripts import parse_transcripts

TEXTS = {"a_1": 'Yes, he said "no".', "é.2": "It cost 1,000; so?"}


@pytest.mark.parametrize(
    "text",
    [
        ';; prompts\n( a_1 "Yes, he said \\"no\\"." )\n(é.2 "It cost 1,000; so?")',
        'a_1|Yes, he said "no".|Yes, he said "no".\né.2|It cost $1k|It cost 1,000; so?',
        './a_1.wav|0|Yes, he said "no".\n.\\é.2.WAV|0|It cost 1,000; so?',
        'a_1|Yes, he said "no".||\né.2|It cost 1,000; so?|It cost 1,000; so?|',
        '\ufeffa_1\tYes, he said "no".\t\r\n\t\t\r\ne\u0301.2.flac\tIt  cost 1,000; so?\r\n',
        'a_1 Yes, he said "no".\né.2   It cost 1,000; so?',
        'file,text\na_1,Yes, he said "no".\né.2, It cost 1,000; so?',
        'file|prompt|transcript\na_1|Say no.|Yes, he said "no".\né.2|Ask.|It cost 1,000; so?',
        'a_1\tYes, he said no\tYes, he said "no".\né.2\tIt cost $1k; so?\tIt cost 1,000; so?',
        'sep=;\nFile Name;Text\na_1;"Yes, he said\n""no""."\né.2;"It cost 1,000; so?"\n;',
        'Take 3\n\nid,sentence,path\n1,"Yes, he said ""no"".",a_1.mp3\n2,"It cost 1,000; so?",é.2',
        'utterance\ttext\tspeaker\na_1\tYes, he said "no".\tann\né.2\tIt cost 1,000; so?\tann',
        'id|text|normalized_text\na_1|Yes, he said "no".|\né.2|$1k|It cost 1,000; so?',
    ],
)
def test_forms(text):
    assert parse_transcripts(text, "t.txt") == TEXTS


def test_names_keep_their_folders():
    texts = parse_transcripts("ch1/01.wav|One.\nbook\\ch2\\01.wav|Two.", "t.txt")
    assert texts == {"ch1/01": "One.", "book/ch2/01": "Two."}


def test_typed_commas_belong_to_the_text_if_a_row_shows_that_there_are_two_columns():
    texts = parse_transcripts("take 1,Yes, for 1,000.\ntake 2, No.", "t.txt")
    assert texts == {"take 1": "Yes, for 1,000.", "take 2": "No."}


@pytest.mark.parametrize("separator", "|\t,")
def test_a_quotation_over_several_rows_swallows_none(separator):
    texts = {"a1": '"It began', "a2": "and went on", "a3": 'to the end."'}
    text = "\n".join(separator.join(row) for row in texts.items())
    assert parse_transcripts(text, "t.txt") == texts


WORDS = st.lists(st.text("abé語,;\"'.", max_size=4).map("w{}".format), min_size=1, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    texts=st.dictionaries(
        st.sampled_from(["a1", "take 2", "é.3", "x,y", "{4}"]), WORDS.map(" ".join), min_size=1
    ),
    separator=st.sampled_from("\t,;|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_is_read_back(texts, separator, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(
        [("file", "text"), *texts.items()]
    )
    assert parse_transcripts(file.getvalue(), "t.csv") == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,text\n", "holds no transcripts"),
        ("file,speaker\na,Ann Lee", "line 1: its header names no column of text"),
        ("My takes\n\na,One more.\nb,Two more.", "line 1: 'My takes' has no text"),
        ("a\tOne.\nb\t\nc\tThree.", "line 2: 'b' has no text"),
        ("a\tOne.\na.wav\tTwo.", "line 2: 'a' already has another text"),
        ("a,One.\n,Two.", "line 2: '' is no file name"),
        ('( a "One." )\n( b "Tw', "line 2: cannot read"),
        ("a\tOne two.\tA note here", "line 1: .*Add a header row"),
        ("a,One.,\nb,Two.,ann", "line 2: .*Add a header row"),
        ("One, two.\ta_1\nThree.\ta_2.wav", "line 1: .*Add a header row"),
        ("a1|Good morning.|Mary Smith", r"line 1: .*Add a header row.*file\|speaker\|text"),
        ("a1|Good morning.|very happy\na2|No.|sad", "line 1: .*Add a header row"),
        ("a1.wav, 3.2, Good morning.\na2.wav, 1, Yes, Tom.", "line 1: .*Add a header row"),
        ("a1, Mary Smith, Good morning.", "line 1: .*Add a header row"),
        ("a1 3.2 Good morning.\na2 1.0 Yes.", "line 1: .*Add a header row"),
        ("file,text,transcript\na,One,Two", "line 1: 'text' and 'transcript' could each be"),
        ("file,text,speaker\na,One, two.,ann", "line 2: it has more columns than the header"),
        pytest.param("a " + "b" * 100_001, "over 100,000 characters", id="long text"),
        pytest.param("a" + "," * 250_000, "line 1: .*250,000 characters", id="long line"),
        pytest.param("\n" * 1_000_001, "1,000,000 lines", id="many lines"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=rf"^t\.txt.*{message}"):
        parse_transcripts(text, "t.txt")


@pytest.mark.parametrize(
    "text",
    [
        "b.1\né, 2\n",
        '\ufeffFile name,\r\nb.1.WAV,\r\n,\r\n"e\u0301, 2",\r\n',
        "# held out\n  ./b.1.lab\t\n\né, 2.flac\nb.1",
    ],
)
def test_lists(text):
    assert parse_stems(text, "test.txt") == ("b.1", "é, 2")


def test_lists_keep_folders():
    assert parse_stems("ch1/01.wav\nch2\\01", "test.txt") == ("ch1/01", "ch2/01")


@pytest.mark.parametrize(("text", "message"), [("stem\n", "no recordings"), ("a\tb", "columns")])
def test_bad_lists(text, message):
    with pytest.raises(InputError, match=rf"^test\.txt.*{message}.*one name a line"):
        parse_stems(text, "test.txt")


@settings(derandomize=True, deadline=None)
@given(
    text=st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_files_are_read_exactly(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "unicode.txt"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("večer", "cp1250"), ("café", "mac_roman"), ("café", "cp1252"), ("世界", "shift_jis")],
)
def test_code_pages_are_refused_rather_than_guessed(tmp_path, text, encoding):
    (tmp_path / "t.txt").write_bytes(f"a\tYes\nb\t{text}\n".encode(encoding))
    with pytest.raises(InputError, match=r"t\.txt, line 2: it is not UTF-8 text\. Save it as"):
        read_text(tmp_path / "t.txt")
