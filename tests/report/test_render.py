import csv
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from pages.browser import AWKWARD
from report.made_up import contents, result, scoring, sound, tree

from hmmvc_core.report.charts import Axis
from hmmvc_core.report.contents import Curve, Excerpt, InsideView, NamedTree
from hmmvc_core.report.formats import Cell, Table, number, p_value, to_csv, to_latex
from hmmvc_core.report.metrics import PREDICTIONS
from hmmvc_core.report.render import render
from hmmvc_core.speech.audio import Audio


def rows(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


@pytest.fixture(scope="module")
def sweep():
    scores = {"mcd_db": np.array([5, 6, 7]), "word_errors": np.ones(3), "words": np.full(3, 9)}
    results = [
        result(f"{pair}{n}", scores, [AWKWARD, "b", "c"], method=AWKWARD, speakers=pair, states=n)
        for pair in (AWKWARD, "c-to-d")
        for n in (2, 4)
    ]
    baseline = scoring("unconverted", 9, "unconverted", "c-to-d", mcd_db=9)
    return contents([*results, baseline], sound(), synthetic=True)


@pytest.fixture(scope="module")
def files(sweep):
    return render(sweep)


def test_the_same_contents_give_the_same_bytes(sweep, files):
    assert files["figures/states.pdf"].startswith(b"%PDF")
    assert b"CreationDate" not in files["figures/states.pdf"]
    assert render(sweep) == files


def test_tables_for_papers_say_what_is_synthetic_and_what_is_predicted(files):
    tables = {name: content.decode() for name, content in files.items() if name.endswith(".tex")}
    assert len(tables) == 6
    assert all(r"\caption{Synthetic speech. " in table for table in tables.values())
    assert [name for name in tables if PREDICTIONS not in tables[name]] == [
        "tables/speaker_pairs.tex"
    ]


def test_word_errors_reach_every_estimate_under_both_their_names(files):
    for name in ("intervals", "comparisons", "speaker_pairs"):
        header, *body = rows(files[f"{name}.csv"])
        predicted = {row[header.index("metric")]: row[-1] for row in body}
        assert predicted == {"wer": "True", "word_error_rate": "True", "mcd_db": "False"}


def test_baselines_stay_out_of_the_files_about_systems(files):
    named = [name for name in files if name.endswith(".csv") and b"unconverted" in files[name]]
    assert named == ["baselines.csv"]


def test_no_field_of_any_csv_file_is_a_formula(files):
    for name in ("metrics", "scores", "intervals", "comparisons", "speaker_pairs"):
        fields = [field for row in rows(files[f"{name}.csv"]) for field in row]
        assert any(field.startswith(f"'{AWKWARD}") for field in fields)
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


def test_a_figure_that_rounds_to_zero_has_no_sign():
    assert {number(x, 2, signed=s) for x in (-0.001, 0.001) for s in (True, False)} == {"0.00"}
    assert [p_value(p) for p in (0.04999, 0.05, 1e-9, 1)] == ["0.049", "0.050", "< 0.001", "1.000"]


def test_axes_have_round_ticks_in_their_places():
    assert Axis("", 0, 2.5).ticks()[::2] == [(0, "0.0"), (0.4, "1.0"), (0.8, "2.0")]
    assert Axis("", 2.5, 0.5, is_whole=True).ticks() == [(0.75, "1"), (0.25, "2")]


def test_metrics_and_scores_keep_the_order_of_results_and_leave_gaps_empty():
    ours = result("z", {"mcd_db": [5, 6], "audio_mcd_db": [7, 8]}, method="lse", states=3)
    theirs = result("a", {"audio_mcd_db": [6]}, role="rival", states=None)
    files = render(contents([ours, theirs]))
    assert files["metrics.csv"] == (
        b"system,method,states,mcd_db,audio_mcd_db\nz,lse,3,5.5,7.5\na,a,,,6\n"
    )
    assert files["scores.csv"] == (
        b"system,method,states,utterance,mcd_db,audio_mcd_db\n"
        b"z,lse,3,u0000,5,7\nz,lse,3,u0001,6,8\na,a,,u0000,,6\n"
    )
    assert rows(files["comparisons.csv"])[1][:7] == ["a", "z", "audio_mcd_db", "-1", "", "", "1"]


def test_the_worst_sentences_come_from_every_speaker_pair():
    scores = {"a-to-b": [5, 6, 9], "c-to-d": [10, 5, 5]}
    results = [result("lse", {"mcd_db": db}, speakers=pair) for pair, db in scores.items()]
    table = render(contents(results))["tables/worst.tex"].decode()
    assert re.findall(r"(u\d+).* (.-to-.)", table)[:2] == [("u0000", "c-to-d"), ("u0002", "a-to-b")]


def test_a_run_without_a_test_set_says_so():
    files = render(contents([result("lse", {}), result("ml", {})]))
    assert b"has no scores" in files["report.html"]
    assert files["metrics.csv"] == b"system,method\nlse,lse\nml,ml\n"
    assert len(rows(files["scores.csv"])) == 1


@pytest.mark.filterwarnings("error")
def test_degenerate_contents_show_no_nan():
    empty, silent = (Audio(np.zeros(length), 8_000, 8_000) for length in (0, 800))
    example = Excerpt(stem="a", source=silent, target=empty)
    ones = np.ones((1, 1))
    degenerate = contents(
        [result("bad \udcff name", {"mcd_db": [5], "f0_error_cent": [np.nan]})],
        examples=[example, Excerpt(stem="b")],
        speech=lambda result, stems: {"a": Audio(np.ones(1, np.float32), 192_000, 192_000)},
        inside=InsideView(
            system="", example=example, posteriors=ones, transition=ones, path=np.zeros((1, 2), int)
        ),
        curves=[Curve(title="", system="", values=v) for v in ([], [1, 1], [np.nan, -np.inf])],
        trees=[NamedTree(name="stump", root=tree("", 0))],
    )
    page = re.sub(r'"data:[^"]*"', "", render(degenerate)["report.html"].decode())
    assert page.count("<audio") == 1
    assert not re.search(r"\b(nan|inf)\b", page, re.IGNORECASE)


def test_long_noisy_clips_and_endless_text_leave_room_in_the_page():
    text = '"' * 5000  # Each takes five bytes once it is escaped.
    huge = contents(
        [scoring(f"{i}{text}", 6) for i in range(2)],
        sound(seconds=40, rate=48_000),
        stems=["a", "b", "c"],
        remarks=[text] * 5000,
        config=text * 5000,
    )
    assert len(render(huge)["report.html"]) < 12e6  # The rest is for a large sweep's figures.


def test_a_report_without_a_sweep_loads_no_slow_library():
    program = (
        "import sys; from hmmvc_core.report import contents, render;"
        "one = contents.Result(name='a', settings={}, stems=(), scores={}, summary={});"
        "render.render(contents.Contents(study=contents.Study([one])));"
        "print({'matplotlib', 'pandas', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_long_table_is_split_into_floats_that_keep_every_row():
    rows = [[Cell(f"row{number}")] for number in range(40)]
    table = Table(name="t", title="Two\n\nlines", caption="", header=["a"], rows=rows)
    floats = to_latex(table, "").decode().split(r"\begin{table}")[1:]
    assert [each.count("row") for each in floats] == [16, 16, 8]
    assert all(r"\caption{Two lines}" in each for each in floats)
