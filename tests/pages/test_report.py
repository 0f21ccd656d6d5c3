"""Reports in a browser. Their scores and sounds are made up."""

import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from pages.browser import AWKWARD, DESK, eventually
from report.made_up import contents, scoring, sound, tree

from hmmvc_core.report import clips
from hmmvc_core.report.contents import Curve, Excerpt, InsideView, NamedTree
from hmmvc_core.report.render import render

N_SYSTEMS = 30
SCORES = {"f0_error_cent": 200, "vuv_error": 0.1, "predicted_mos": 3.5, "wer": 0.123, "mcd_db": 5.2}


def write(folder, contents):
    for name, content in render(contents).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / "report.html"


@pytest.fixture(scope="session")
def single(tmp_path_factory):
    example = Excerpt(stem=AWKWARD, source=sound())
    posteriors = np.random.default_rng(0).dirichlet(np.ones(8), 60)
    report = contents(
        [scoring("best", 5.98, **SCORES), scoring("unconverted", 9.48, "unconverted")],
        sound(seconds=3),
        stems=[AWKWARD],
        title=AWKWARD,
        inside=InsideView(
            system=AWKWARD, example=example, posteriors=posteriors, transition=posteriors[:8]
        ),
        curves=[Curve(title=AWKWARD, system=AWKWARD, values=[1, 2, 2.5])],
        trees=[
            NamedTree(name=AWKWARD, root=tree(f"C-{AWKWARD}", 1)),
            NamedTree(name="Duration", root=tree("word_fw<=1", 12), unit="phone"),
        ],
        remarks=[AWKWARD],
        config=f"</pre>{AWKWARD}",
    )
    return write(tmp_path_factory.mktemp("single"), report)


@pytest.fixture(scope="session")
def sweep(tmp_path_factory):
    """The later a system, the lower its distortion and its similarity. #0 has a file beside."""
    folder = tmp_path_factory.mktemp("sweep")
    results = [
        scoring(f"system #{i}", 7 - i / 50, similarity=0.85 - i / 1000, **SCORES)
        for i in range(N_SYSTEMS)
    ]
    results += [scoring(AWKWARD, 6.75, "rival"), scoring("unconverted", 9.48, "unconverted")]
    (audio := folder / "systems/system #0/converted").mkdir(parents=True)
    soundfile.write(audio / "two.wav", sound(seconds=2).wave, 16_000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clips, "_MAX_CLIPS", 12)
        return write(folder, contents(results, sound(), stems=["one", "two"]))


def test_the_first_screen_answers_and_gives_each_number_once(tab, single):
    tab.resize(*DESK)
    tab.open(single)
    assert tab.text("#verdict").startswith("The conversion worked.\nIt is 37% closer")
    assert tab.of("#audio audio", "e.getBoundingClientRect().bottom < innerHeight") == [True] * 3
    cells = [cell.split("\n")[0] for cell in tab.texts("td")]
    assert [cells.count(figure) for figure in ("5.98", "9.48", "12.3")] == [1] * 3
    assert all("is better" in row for row in tab.texts(".scorecard tbody tr"))
    assert "not listeners'" in tab.text("#scope")


def test_a_phone_shows_it_all_with_text_as_text_and_working_links(tab, single, sweep):
    tab.open(single)
    for place in ("h1", "q", ".remarks li", "#tree summary", "#inside .curve"):
        assert AWKWARD in tab.text(place)
    assert tab.of("img", "e.naturalWidth > 0") == [True] * 6
    assert tab.fits()
    tab.check()
    assert "comparisons.csv" not in tab.texts("a")  # One system has none.
    tab.open(sweep)
    tab.of("details", "e.open = true")
    assert tab.fits()
    links = tab.of("a", "e.getAttribute('href')")
    assert {"metrics.csv", "figures/ranking.pdf", "tables/scores.tex"} <= set(links)
    assert "#audio" in links
    for link in links:
        assert tab.texts(link) if link.startswith("#") else (sweep.parent / link).is_file()


def test_clips_have_names_and_never_play_over_each_other(tab, single):
    tab.open(single)
    names = [f"{kind}, {AWKWARD}" for kind in ("Source", "Converted", "Target")]
    assert tab.of("audio", "e.getAttribute('aria-label')") == names
    tab.click("h1")  # Browsers let only a page that was touched play.
    for talker in (0, 1):
        tab.of(f"[data-talker='{talker}'] audio", "(e.loop = true, e.play(), 0)")
    assert eventually(lambda: tab.of("audio", "e.paused") == [True, False, True])


def test_posteriors_lie_under_the_spectrogram_on_one_labelled_axis(tab, single):
    tab.open(single)
    above, below = tab.of("#posteriors img", "[e.x, e.width]")
    assert above == below
    assert tab.texts("#inside .x-label") == ["Time (s)", "To state", "Iteration"]


def test_the_deepest_leaf_of_a_tree_can_be_reached(tab, single):
    tab.open(single)
    tab.fill("#tree-choice", "1")
    assert "phones before this one in its word at most 1?" in tab.texts("#tree summary")[0]
    tab.click("#tree details:not([open]) > summary")
    assert eventually(lambda: len(tab.texts("#tree .leaf")) == 4)
    tab.click("#unfold")
    leaves = tab.texts("#tree .leaf")
    assert (len(leaves), leaves[-1]) == (13, "no A leaf 12 phones")
    assert tab.fits()


def test_the_reader_picks_the_score_and_the_reference(tab, sweep):
    def choose(picker, text):
        tab.fill(picker, str(tab.of(f"{picker} option", "e.text").index(text)))

    def top_row():
        return [cell.split("\n")[0] for cell in tab.texts("#table-ranking tbody td")[:4]]

    tab.open(sweep)
    assert f"It beats the rival “{AWKWARD}” by 0.33 dB" in tab.text("#verdict")
    assert "systems/system #29" in tab.text("#leaders-model")
    assert top_row() == ["1. system #29", "6.42", "\N{MINUS SIGN}0.33 better", "< 0.001"]
    choose("#reference", "system #20")
    assert top_row()[2] == "\N{MINUS SIGN}0.18 better"
    choose("#metric", "Predicted similarity")
    assert top_row()[:3] == ["1. system #0", "0.850", "+0.020 better"]
    assert "not listeners'" in tab.text("#meaning")
    choose("#metric", "F0 error (cents)")
    assert top_row()[2:] == ["0", "1.000"]


def test_any_system_can_be_heard_beside_any_other(tab, sweep):
    def toggle(name):
        tab.click(f"#talkers input[data-label='Converted by {name}']")

    tab.open(sweep)
    assert "beside it" in tab.text("#beside")
    tab.click("#talkers summary")
    for name in ("system #29", "system #28", "system #0"):
        toggle(name)
    assert "one.wav is missing" in tab.wait(".clip .warning")[0]
    tab.fill("#sentence", "1")
    heard = [
        "Source",
        "Converted by system #28",
        f"Rival {AWKWARD}",
        "Converted by system #0",
        "Target",
    ]
    shown = ".sentence:not([hidden]) .clip:not([hidden]) audio"
    assert tab.of(shown, "e.getAttribute('aria-label')") == [f"{name}, two" for name in heard]
    assert eventually(lambda: tab.of(shown, "e.duration || 0")[3]) == pytest.approx(2, abs=0.01)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on the PATH")
def test_a_print_loses_no_row_and_no_column(tab, sweep):
    tab.open(sweep)
    command = ["pdftotext", "-layout", "-", "-"]
    text = subprocess.run(command, input=tab.pdf(), capture_output=True, check=True).stdout.decode()
    for rank in range(1, N_SYSTEMS):
        assert re.search(rf"\b{rank}\. ", text)
    # The first and the last score of the widest table, which is folded on the screen.
    for figure in ("3.50", "5.200"):
        assert len(re.findall(rf"system #\d+ .*{figure}", text)) == N_SYSTEMS
