import csv
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from pages.browser import AWKWARD
from report.made_up import example, result, tree

from hmmvc_core.report.contents import Clip, Contents, Curve, Example
from hmmvc_core.report.formats import Cell, Table, to_csv, to_latex
from hmmvc_core.report.render import render


def rows(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


@pytest.fixture(scope="module")
def awkward():
    results = [
        result(
            f"{AWKWARD}{states}",
            {"mcd_db": np.array([5, 6, 7]) + 1 / states},
            stems=[AWKWARD, "b", "c"],
            method="$\\no{$ _^",
            speakers=AWKWARD,
            states=states,
        )
        for states in (2, 4)
    ]
    return Contents(
        results=results,
        title=AWKWARD,
        examples=[example(AWKWARD, labels=["Source", AWKWARD], transcript=AWKWARD)],
        curves=[Curve(title=AWKWARD, quantity=AWKWARD, values=[1, 2, 2.5])],
        trees=[tree(AWKWARD, AWKWARD)],
        remarks=[AWKWARD],
        synthetic=True,
        scoring_rate=16_000,
        config=f"</pre>{AWKWARD}",
        versions={AWKWARD: AWKWARD},
    )


@pytest.fixture(scope="module")
def files(awkward):
    return render(awkward)


def test_the_same_contents_give_the_same_bytes(awkward, files):
    assert files["figures/states.pdf"].startswith(b"%PDF")
    assert b"CreationDate" not in files["figures/states.pdf"]
    assert render(awkward) == files


def test_tables_for_papers_say_that_the_speech_is_synthetic(files):
    tables = [content for name, content in files.items() if name.endswith(".tex")]
    assert [rb"\caption{Synthetic speech. " in table for table in tables] == [True] * 5


def test_no_field_of_any_csv_file_is_a_formula(files):
    for name in ("metrics", "scores", "intervals", "comparisons"):
        fields = [field for row in rows(files[f"{name}.csv"]) for field in row]
        assert f"'{AWKWARD}4" in fields
        assert not any(field.startswith("=") for field in fields)


@pytest.mark.parametrize("text", ["=a", "+a", "-a", "@a", "\t=a", " =a", "\r=a"])
def test_csv_defuses_text_but_not_numbers(text):
    [_, row] = rows(to_csv(["a"], [[text, -1.5, -2, None, np.nan, 'x,"y"\r=z']]))
    assert row == ["'" + text.replace("\r", "\n"), "-1.5", "-2", "", "", 'x,"y"\n=z']


def test_latex_escapes_every_special():
    cells = [Cell("[a]\\b{c}$&#^_%~<>|\n\n*")]
    table = Table(name="t", title="T", caption="95%", header=["x_y"], rows=[cells])
    lines = to_latex(table, "").decode().splitlines()
    assert r"\caption{T. 95\%}\smallskip" in lines
    assert r"x\_y \\" in lines
    assert (
        r"{[}a]\textbackslash{}b\{c\}\$\&\#\textasciicircum{}\_\%\textasciitilde{}"
        r"\textless{}\textgreater{}\textbar{}  {*} \\"
    ) in lines


def test_metrics_and_scores_keep_the_order_of_results_and_leave_gaps_empty():
    ours = result("z", {"mcd_db": [5, 6], "audio_mcd_db": [7, 8]}, method="lse", states=3)
    theirs = result("a", {"audio_mcd_db": [9]}, method="a", states=None)
    files = render(Contents(results=[ours, theirs]))
    assert files["metrics.csv"] == (
        b"system,method,states,mcd_db,audio_mcd_db\nz,lse,3,5.5,7.5\na,a,,,9\n"
    )
    assert files["scores.csv"] == (
        b"system,method,states,utterance,mcd_db,audio_mcd_db\n"
        b"z,lse,3,u0000,5,7\nz,lse,3,u0001,6,8\na,a,,u0000,,9\n"
    )


def test_a_run_without_a_test_set_says_so():
    files = render(Contents(results=[result("lse", {}), result("ml", {})]))
    assert b"has no scores" in files["report.html"]
    assert files["metrics.csv"] == b"system,method\nlse,lse\nml,ml\n"
    assert len(rows(files["scores.csv"])) == 1


@pytest.mark.filterwarnings("error")
def test_degenerate_contents_show_no_nan():
    clips = [
        Clip(label="empty", wave=np.zeros(0), rate=16_000),
        Clip(label="one sample", wave=np.ones(1, np.float32), rate=192_000, f0=np.zeros(1)),
        Clip(label="silent", wave=np.zeros(800), rate=8_000, f0=np.zeros(20)),
    ]
    contents = Contents(
        results=[result("bad \udcff name", {"mcd_db": [5], "f0_error_cent": [np.nan]})],
        examples=[
            Example(stem="a", clips=clips, posteriors=np.ones((1, 1)), path=np.zeros((1, 2), int)),
            Example(stem="b"),
        ],
        curves=[Curve(title="", quantity="", values=v) for v in ([], [1, 1], [np.nan, -np.inf])],
        trees=[tree("stump", "", n_splits=0)],
    )
    page = re.sub(r'"data:[^"]*"', "", render(contents)["report.html"].decode())
    assert page.count("<audio") == 1
    assert not re.search(r"\b(nan|inf)\b", page, re.IGNORECASE)


def test_a_huge_run_stays_under_20_mb():
    text = '"' * 5000  # Each takes five bytes once it is escaped.
    scores = {"mcd_db": [5, 6], "audio_mcd_db": [6, 7]}
    contents = Contents(
        results=[result(f"{i}{text}", scores) for i in range(300)],
        examples=[example(text, [text] * 50, seconds=30, rate=48_000, transcript=text)] * 50,
        curves=[Curve(title=text, quantity=text, values=np.arange(100_000))] * 500,
        trees=[tree(text, text, n_splits=200)] * 500,
        remarks=[text] * 5000,
        config=text * 5000,
        versions={f"{i}{text}": text for i in range(1000)},
    )
    files = render(contents)
    assert len(files["report.html"]) < 20e6
    assert len(rows(files["metrics.csv"])) == 301


def test_a_report_without_a_sweep_loads_no_slow_library():
    program = (
        "import sys; from hmmvc_core.report import contents, render;"
        "one = contents.Result(name='a', settings={}, stems=(), scores={}, summary={});"
        "render.render(contents.Contents(results=[one]));"
        "print({'matplotlib', 'pandas', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
