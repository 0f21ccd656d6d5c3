import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmvc_core.errors import InputError
from hmmvc_core.labels.hts import (
    SILENCES,
    Label,
    check_duration,
    format_states,
    parse_label,
    parse_labels,
)
from hmmvc_core.storage import store

CONTEXTS = "x^x-pau+A=x@1;2|x", "x^pau-A+x=x@1;2|x"
MASTER = '#!MLF!#\n"*/one.lab"\n0 500000 a\n.\n"C:\\labs\\cafe\u0301 2.1.rec"\nb\nc\n.\n'


@pytest.mark.parametrize(
    "form",
    [
        "         0     620000 {0}\n    620000    1807500 {1}\n",
        "\ufeff0\t620000\t{0}\r\n\r\n620000\t1807500\t{1}\r\n\x1a",
        "0 620000 {0}\r620000 1807500 {1}",
        "0.0 0.062 {0}\n0.062 0.18075 {1}",
        "0.0 620000.0 {0}\n6.2e5 1.8075E+06 {1}",
        "start\tend\tlabel\n0\t0,062\t{0}\n0,062\t0,18075\t{1}",
        'Start,End,Label\n0,620000,{0}\n"620000","1807500","{1}"\n,,',
        "0;0,062;{0}\n0,062;0,18075;{1}",
        "# aligned\n0 620000 {0} -71.5 word\n// next\n620000 1807500 {1} -60.1",
        "0 1 {0}[2]\n1 620000 {0}[3]\n620000 700000 {1}[2]\n700000 1807500 {1}[6]",
        "0 620000 {0}\n620000 1807500 {1}\n///\n0 1807500 other",
        '#!MLF!#\n"*/any.rec"\n0 620000 {0}\n620000 1807500 {1}\n///\n0 1807500 other\n.',
        "0 1 s2 -10 {0} -9 word\n1 620000 s3 -1.5\n620000 700000 s2 -10 {1}\n700000 1807500 s4 -2",
        "0 1 s2 {0}\n1 620000 s3\n620000 1807500 s2 {1}",
        "separator ;\nnfields 1\n#\n0.062 125 {0}\n0.18075 125 {1}",
        '#!MLF!#\n"*/any.lab"\n0 620000 {0}\n620000 1807500 {1}\n.',
    ],
)
def test_timed_forms(form):
    label = parse_label(form.format(*CONTEXTS), "a.lab")
    assert label.contexts == CONTEXTS
    assert label.boundaries.tolist() == [0, 12, 36]


@pytest.mark.parametrize("form", ["{0}\n{1}", "0 0 {0}\n0 0 {1}", "-1 -1 {0}\n-1 -1 {1}"])
def test_untimed_forms(form):
    label = parse_label(form.format(*CONTEXTS), "a.lab")
    assert (label.contexts, label.boundaries) == (CONTEXTS, None)


def test_central_phones():
    contexts = "xx^sil-N+a=i/A:-2+1+4", "sil", "a-b+c", "a-b", "b+c", "#", "-"
    phones = parse_label("\n".join(contexts), "a.lab").phones
    assert phones == ("N", "sil", "b", "b", "b", "#", "-")


def test_the_silences_of_julius_are_silent():
    phones = parse_label("silB\ns2\nsilE", "a.lab").phones
    assert [phone in SILENCES for phone in phones] == [True, False, True]


def test_a_master_label_file_tells_names_apart_by_their_folders():
    text = '#!MLF!#\n"*/ch1/01.lab"\na\n.\n"*/../ch2/01.lab"\nb\n.'
    assert list(parse_labels(text, "all.mlf")) == ["ch1/01", "ch2/01"]


def test_boundaries_are_rounded_so_that_durations_do_not_drift():
    text = "\n".join(f"{70_000 * i} {70_000 * (i + 1)} a" for i in range(100))
    assert parse_label(text, "a.lab").boundaries[-1] == 140


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([*CONTEXTS, "pau"]), st.integers(1, 99)), min_size=1))
def test_written_states_read_back_as_their_phones(phones):
    contexts, frames = zip(*phones, strict=True)
    ends = np.cumsum(np.repeat(frames, 5)).reshape(-1, 5)
    text = format_states(Label(contexts), ends)
    label = parse_label(text, "a.lab")
    assert text.startswith(f"0 {frames[0] * 50_000} {contexts[0]}[2]\n")
    assert label.contexts == contexts
    assert label.boundaries.tolist() == [0, *ends[:, -1]]


def test_master_label_files_are_read_and_stored(tmp_path):
    labels = parse_labels(MASTER, "all.mlf")
    assert {stem: label.contexts for stem, label in labels.items()} == {
        "one": ("a",),
        "café 2.1": ("b", "c"),
    }
    store.write(tmp_path / "label.h5", labels["one"])
    assert store.read(tmp_path / "label.h5", Label).boundaries.tolist() == [0, 10]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "holds no phones"),
        ("pau a b", "line 1: cannot read.*one phone a line"),
        ("0 500000 a\n500000", "line 2: cannot read"),
        ("0 nan a", "line 1: cannot read"),
        ("0 500000 a\nb", "line 2: only some lines have times"),
        ("0 500000 a\n500000 400000 b", "line 2: it ends before it starts"),
        ("0 500000 a\n5000000 6000000 b", "line 2: it does not start where"),
        ("0 1e999 a", "line 1: a time lies outside"),
        ("-9 500000 a", "line 1: a time lies outside"),
        ("a\nRIFF\0\0", "line 2: it holds binary data"),
        (MASTER, "2 utterances"),
        (MASTER[:-2], "'café 2.1' has no end"),
        (MASTER.replace("a\n.\n", "a\n"), "'one' has no end"),
        (MASTER + MASTER, "line 10: 'one' is labelled twice"),
        ('#!MLF!#\n"*" -> "labels"', "line 2: .* starts no utterance"),
        pytest.param("a" * 2_001, "1 to 2,000", id="long context"),
        pytest.param("a\n" * 200_001, "200,000 lines", id="many lines"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=rf"^a\.lab.*{message}"):
        parse_label(text, "a.lab")


@pytest.mark.parametrize(
    ("boundaries", "fitting", "unfitting"),
    [(np.linspace(0, 600, 31, dtype=int), (2.8, 3.3, 4.4), (2.7, 4.6)), (None, (1, 19), (0.7, 21))],
)
def test_labels_must_be_about_as_long_as_their_audio(boundaries, fitting, unfitting):
    label = Label(("a",) * 30, boundaries)
    for seconds in fitting:
        check_duration(label, seconds, "a.lab", "a.wav")
    for seconds in unfitting:
        with pytest.raises(InputError, match=rf"a\.lab: .* a\.wav lasts {seconds:.2f} s\. Check"):
            check_duration(label, seconds, "a.lab", "a.wav")
