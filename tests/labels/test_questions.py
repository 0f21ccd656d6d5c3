import re
from fnmatch import fnmatchcase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmvc_core.errors import InputError
from hmmvc_core.labels.patterns import ContextIndex, read_numbers
from hmmvc_core.labels.questions import Questions, check_questions, parse_questions
from hmmvc_core.storage import store

CONTEXTS = "y^a-aa+b=c@1_12/A:-3$[x]", "ay^y-A+a=c@x_2/A:4.5", "pau", "a"


def answers(line, contexts=CONTEXTS):
    return "".join(map(str, parse_questions(line, "q.hed").answer(contexts)[:, 0].astype(int)))


@settings(derandomize=True, deadline=None, max_examples=600)
@given(st.text("aə**??", min_size=1, max_size=7), st.lists(st.text("aə", min_size=1, max_size=5)))
def test_matching_equals_the_standard_library(pattern, contexts):
    expected = [fnmatchcase(context, pattern) for context in contexts]
    assert ContextIndex(contexts).matches(pattern).tolist() == expected


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("a_*", max_size=3), st.text("a_*", max_size=3), st.text("a_12", max_size=8))
def test_numbers_equal_those_of_a_regular_expression(before, after, context):
    pattern = rf"{before}(\d+){after}"
    match = re.fullmatch(pattern.replace("*", ".*?"), context)
    np.testing.assert_equal(read_numbers(pattern, [context]), float(match[1]) if match else np.nan)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('QS "C-aa" {*-aa+*}', "1000"),
        ("QS 'C-a' { \"*-A+*\" , 'pau', }  // either", "0110"),
        ("QS C-a{*-a+*}", "0000"),
        ('QS "whole" {a}', "0001"),
        ('QS "any" {p??}', "0010"),
        ('QS "substring" {-aa+,+a=}', "1100"),
        ('QS "L-y" {y^}', "1100"),
        ('QS "LL-y" {y^}', "1000"),
        ('QS "one digit" {_?/A:}', "0100"),
        ('QS "literal" {*$[x]}', "1000"),
        ('QS "no class" {[ap]*}', "0000"),
        ('\ufeff# note\r\nRO 100 stats\r\n\r\nQS\t"end"\t{*5}\r\n', "0100"),
        ("QS \u201cC a\u201d {\u201ca\u201d}", "0001"),
        (r'CQS "has one" {@(\d+)_}', "1000"),
    ],
)
def test_dialects(line, expected):
    assert answers(line) == expected


@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [
        (r"*_(\d+)/*", [12, 2]),
        (r"*A:([-\d]+)*", [-3, 4]),
        (r"*A:([\d\.]+)*", [np.nan, 4.5]),
        (r"y*@?_(\d+)*]", [12, np.nan]),
    ],
)
def test_kinds_of_number(pattern, numbers):
    np.testing.assert_equal(read_numbers(pattern, CONTEXTS[:2]), numbers)


def test_fitted_thresholds_order_unseen_values_and_survive_the_store(tmp_path):
    parsed = parse_questions('QS "n" {*x}\nCQS "n" {:(\\d+)}', "q.hed")
    fitted = parsed.fitted(["a:1", "a:5", "a:9", "a:x"])
    assert fitted.names == ("n", "n", "n<=1", "n<=5")
    assert fitted.fitted(["a:2", "a:3"]) == fitted
    expected = [[0, 1, 1, 1], [0, 1, 0, 1], [0, 1, 0, 0], [1, 0, 0, 0]]
    np.testing.assert_equal(fitted.answer(["a:0", "a:3", "a:70", "a:x"]), expected)
    for questions in (parsed, fitted, fitted.subset([3, 0]), fitted.subset([])):
        store.write(tmp_path / "questions.h5", questions)
        assert store.read(tmp_path / "questions.h5", Questions) == questions
    assert fitted.subset(np.array([3, 0])).answer(["a:3"]).tolist() == [[True, False]]


def test_many_values_get_few_thresholds_and_many_contexts_all_get_answers():
    contexts = [f"a:{value}" for value in range(5000)]
    fitted = parse_questions(r'CQS "n" {:(\d+)}', "q.hed").fitted(contexts)
    assert len(fitted) == 33
    np.testing.assert_equal(fitted.answer(contexts), np.arange(5000)[:, None] <= fitted.thresholds)


@pytest.mark.parametrize(
    "line",
    [f"QS q {{{'*a' * 200}*b}}", f"QS q {{{'*?' * 200}b}}", rf"CQS q {{{'*a' * 200}(\d+)*b}}"],
)
def test_patterns_that_defeat_backtracking_are_answered(line):
    assert answers(line, ["a" * 1000 + "1" * 999, "a" * 1000 + "1b"]) == "01"


def test_unused_questions_are_named_and_a_foreign_file_is_refused():
    questions = parse_questions("QS aa {*-aa+*}\nQS zh {*-zh+*}", "q.hed")
    assert check_questions(questions, CONTEXTS, "q.hed") == ("zh",)
    with pytest.raises(InputError, match=r"q\.hed: none of its 2 questions fits.*'pau'.*Use the"):
        check_questions(questions, ["pau"], "q.hed")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "holds 0 questions"),
        ("QS a {a}\nQS b {*-b+*", "line 2: cannot read"),
        ("QS a {a} QS b {b}", "line 1: cannot read"),
        ("0 50000 pau", "line 1: cannot read"),
        ("CQS a {a}", "one number"),
        (r"CQS a {(\d+)_(\d+)}", "one number"),
        (r"CQS a {((a+)+)b}", "one number"),
        pytest.param(f"QS a {{{'a' * 501}}}", "over 500 characters", id="long pattern"),
        pytest.param("QS a {a}\n" * 20_001, "1 to 20,000", id="many questions"),
        pytest.param("CQS a {(\\d+)}\n" * 501, "500 CQS patterns", id="many numbers"),
        pytest.param(
            "".join(f"QS a {{{'*a' * 200}{index}}}\n" for index in range(251)),
            "50,000 QS patterns",
            id="many stars",
        ),
        pytest.param("#" * 4_000_001, "4,000,000 characters", id="large file"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=rf"^q\.hed.*{message}"):
        parse_questions(text, "q.hed")
