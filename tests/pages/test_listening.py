"""The listening test in a browser. Every answer here is made up, and its file says so."""

import json
import shutil

import pytest
from click.testing import CliRunner
from listening.tones import build, record
from pages.browser import AWKWARD, PHONE
from product import rows

from hmmvc_core.cli.listen import listen
from hmmvc_core.listening.analysis import MADE_UP
from hmmvc_core.listening.design import Key

NAME = AWKWARD.replace("/", "")


@pytest.fixture(scope="session")
def page(tmp_path_factory):
    """Two questions of naturalness, and then two of similarity."""
    folder = tmp_path_factory.mktemp("listening")
    source = record(folder / NAME, 2, prefix=f"{NAME} ")
    build(folder / "test", source, target=record(folder / "target", 2, hz=400))
    return folder / "test/page/index.html"


def start(tab, page, listener):
    tab.open(page)
    identify(tab, listener)


def identify(tab, listener):
    tab.wait("#welcome")
    tab.fill("#number", str(listener))
    tab.click("#start")


def play(tab, player):
    tab.click(f"#{player}")
    tab.wait(f"#{player}.heard")


def rate(tab, score):
    for player in tab.of(".player:not([hidden], .heard)", "e.id"):
        play(tab, player)
    tab.click(f"[name=score][value='{score}']")


def answer(tab, *scores):
    for score in scores:
        rate(tab, score)
        tab.click("#next")


def saved(tab, button="#save-partial"):
    sheet = json.loads(tab.download(button).read_bytes())
    return sheet["listener"], sorted(sheet["answers"].values())


def test_a_whole_test_is_taken_and_its_results_stand_on_their_own(tab, page, tmp_path):
    folder = shutil.copytree(page.parents[1], tmp_path / "test")
    system_of = {f"audio/{trial.clip}.wav": trial.system for trial in Key.of(folder).lists[1]}
    tab.open(page, "?listener=2")
    tab.click("#start")
    for place in range(4):
        if place == 3:
            tab.reload()
        assert f"Question {place + 1} of 4" in tab.text("#place")
        assert tab.text("#who") == "Listener 2"
        assert tab.of("#next, #scale", "e.disabled") == [True, True]
        if place == 2:
            assert "Play both clips" in tab.text("#hint")
            play(tab, "clip")
            assert "Play the reference" in tab.text("#hint")
        [clip] = tab.of("#clip audio", "e.getAttribute('src')")
        assert tab.fits()
        answer(tab, 5 if system_of[clip] == "natural" else 2)

    arguments = ["analyse", str(folder), str(tab.download("#save"))]
    assert CliRunner().invoke(listen, arguments).output.count(MADE_UP) == 2
    means = [(row["system"], row["mean"]) for row in rows(folder / "analysis/opinions.csv")]
    assert means == [("natural", "5"), (f"'{NAME}", "2")] * 2
    tab.open(folder / "analysis/results.html")
    assert tab.texts("#made-up")
    for part in (NAME, "same person as the reference?", "Cannot tell", "at least 6 listeners"):
        assert part in tab.text("#similarity")
    assert tab.texts("#table-similarity small") == []
    assert tab.of("img", "e.naturalWidth > 0") == [True] * 2
    assert all(
        (folder / "analysis" / link).exists() for link in tab.of("a", "e.getAttribute('href')")
    )
    assert tab.fits()


def test_the_next_person_at_the_same_tab_is_asked_who_they_are(tab, page):
    start(tab, page, 1)
    answer(tab, 1)
    start(tab, page, 2)
    answer(tab, 5, 5)
    assert saved(tab) == (2, [5, 5])

    start(tab, page, 1)
    assert "Listener 1 has answered 1 of 4" in tab.text("#returning")
    tab.click("#resume")
    assert "Question 2 of 4" in tab.text("#place")
    assert saved(tab) == (1, [1])


def test_a_reload_after_leaving_does_not_bring_the_last_listener_back(tab, page):
    tab.open(page, "?listener=1")
    tab.click("#start")
    tab.click("#leave")
    tab.reload()
    assert tab.texts("#welcome")
    assert tab.of("#number", "e.value") == [""]
    identify(tab, 2)
    tab.reload()
    assert tab.text("#who") == "Listener 2"


def test_two_tabs_keep_their_own_listeners_and_never_share_one(tab, page):
    start(tab, page, 1)
    answer(tab, 1)
    other = tab.another()
    other.resize(*PHONE)
    start(other, page, 2)
    answer(other, 5)
    tab.reload()
    answer(tab, 2)
    assert (saved(tab), saved(other)) == ((1, [1, 2]), (2, [5]))

    start(other, page, 1)
    other.click("#resume")
    answer(other, 3)
    assert "another tab" in tab.wait("#problem")[0]
    assert tab.texts("#trial") == []


def test_a_long_break_ends_with_the_question_of_who_is_there(tab, page):
    tab.before_load(
        "const wait = setTimeout;"
        "window.setTimeout = (f, ms) => ms > 6e4 ? (window.idle = f, 0) : wait(f, ms)"
    )
    start(tab, page, 1)
    tab.js("window.idle()")
    assert tab.texts("#returning")
    assert tab.texts("#trial") == []


def test_a_second_tap_on_next_changes_no_rating(tab, page):
    start(tab, page, 1)
    spot = tab.centre("#next")
    answer(tab, 3, 3, 3, 3)
    for _ in range(4):
        tab.click("#back")
    for _ in range(4):
        assert tab.centre("#next") == spot
        tab.tap(*spot)
    assert tab.centre("#save") == spot
    assert saved(tab, "#save") == (1, [3, 3, 3, 3])


def test_an_outdated_file_is_pointed_out_and_a_trial_run_can_be_erased(tab, page):
    start(tab, page, 1)
    answer(tab, 3, 3, 3, 3)
    trial_run = json.loads(tab.download("#save").read_bytes())
    tab.click("#back")
    room = tab.of("main", "e.clientHeight")
    rate(tab, 4)
    assert "Save again" in tab.text("#hint")
    assert tab.of("main", "e.clientHeight") == room  # No message covers the scale.
    tab.click("#next")
    tab.reload()
    assert "out of date" in tab.text("#saved")

    _, height = tab.centre("#again")
    tab.click("#again")
    assert tab.of("#erase", "e.getBoundingClientRect().bottom")[0] < height
    tab.click("#erase")
    answer(tab, 1)
    sheet = json.loads(tab.download("#save-partial").read_bytes())
    assert list(sheet["answers"].values()) == [1]
    assert sheet["session"] != trial_run["session"]


def test_a_clip_that_is_missing_or_hangs_is_reported(tab, page, tmp_path):
    start(tab, shutil.copy(page, tmp_path / "index.html"), 1)
    assert "did not load" in tab.wait("#problem")[0]

    tab.before_load(
        "HTMLMediaElement.prototype.play = () => new Promise(() => {});"
        "const wait = setTimeout; window.setTimeout = (f, ms) => wait(f, ms / 20)"
    )
    start(tab, page, 2)
    tab.click("#clip")
    assert "is not playing" in tab.wait("#problem")[0]


def test_the_test_goes_on_when_the_browser_cannot_store(tab, page):
    tab.before_load("Storage.prototype.setItem = () => { throw Error('full') }")
    start(tab, page, 2)
    answer(tab, 3)
    assert "cannot keep your answers" in tab.text("#problem")
    assert saved(tab) == (2, [3])
