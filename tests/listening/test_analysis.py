"""Every answer here is made up, and its file says so."""

import csv
import json
import zipfile

import pytest
from listening.tones import build, record

from hmmvc_core.errors import InputError
from hmmvc_core.listening.analysis import MADE_UP, analyse_test
from hmmvc_core.listening.answers import read_sheets
from hmmvc_core.report.plotting import wrapped


@pytest.fixture
def key(tmp_path):
    return build(tmp_path / "test", record(tmp_path / "=good"), record(tmp_path / "poor", hz=300))


def make_up(path, key, listener, count=None, encoding="utf-8", **changes):
    trials = list(key.trials_of(listener).values())[:count]
    sheet = {
        "test": key.test,
        "session": f"session{listener}",
        "listener": listener,
        "revision": len(trials),
        "made_up": True,
        "answers": {trial.id: 4 if trial.system == "=good" else 2 for trial in trials},
    }
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(sheet | changes), encoding)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_answers_are_unblinded_tested_and_marked_as_made_up(key, tmp_path):
    for listener in range(1, 7):
        make_up(tmp_path / f"in/{listener}.json", key, listener)
    analyse_test(tmp_path / "test", [tmp_path / "in"])
    out = tmp_path / "test/analysis"
    summary = [(r["system"], r["mean"], r["median"]) for r in table(out / "opinions.csv")]
    assert summary == [("'=good", "4", "4"), ("poor", "2", "2")]
    [test] = table(out / "rank_tests.csv")
    assert (test["difference"], float(test["p"])) == ("2", 2 / 2**6)
    assert {row["made_up"] for path in out.glob("*.csv") for row in table(path)} == {"True"}
    assert [MADE_UP in path.read_text() for path in out.glob("tables/*.tex")] == [True, True]
    assert (out / "figures/naturalness.pdf").read_bytes().startswith(b"%PDF")


def test_files_as_listeners_really_return_them(key, tmp_path):
    folder = tmp_path / "in"
    make_up(folder / "1 early.json", key, 1, count=2)
    make_up(folder / "1 final.json", key, 1)
    make_up(folder / "1 final (1).json", key, 1)
    make_up(folder / "shared number.json", key, 1, session="someone else")
    make_up(folder / "partial.json.txt", key, 2, count=3, encoding="utf-16")
    make_up(folder / "empty.json", key, 3, count=0)
    make_up(folder / "foreign.json", key, 4, test="another")
    make_up(folder / "edited.json", key, 5, answers=dict.fromkeys(key.trials_of(5), 6))
    make_up(folder / "renumbered.json", key, 6, answers=dict.fromkeys(key.trials_of(5), 3))
    (folder / "cut.json").write_text('{"test": "')
    (folder / "pasted.txt").write_text((folder / "1 final.json").read_text() + "\n\nRegards, Ann")
    (folder / "list.json").write_text("[]")

    sheets, remarks = read_sheets([folder, folder / "1 final.json"], key)
    assert [(sheet.listener, len(sheet.answers)) for sheet in sheets] == [(1, 6), (1, 6), (2, 3)]
    expected = [
        "1 early.json: it is a copy or earlier save",
        "1 final.json: it is a copy or earlier save",
        "partial.json.txt: it answers only 3 of 6",
        "empty.json: it holds no answers",
        "foreign.json: it belongs to another test",
        "not results files: in/cut.json, in/list.json.",
        "edited.json: it was changed after it was saved, at “naturalness-",
        "pasted.txt: it was changed after it was saved, at line 3",
        "renumbered.json: it answers questions that listener 6 was not asked",
        "These hold made-up answers",
        "2 sessions used listener number 1",
        "fewer listeners took list 2",
    ]
    assert [part for part in expected if not any(part in remark for remark in remarks)] == []
    assert len(remarks) == len(expected)


def test_nothing_to_analyse_is_an_error(key, tmp_path):
    make_up(tmp_path / "in/1.json", key, 1, test="another")
    with pytest.raises(InputError, match=r"(?s)no answers to this test.*another test"):
        analyse_test(tmp_path / "test", [tmp_path / "in"])
    with pytest.raises(InputError, match=r"page: it holds no key\.json"):
        analyse_test(tmp_path / "test/page", [tmp_path / "in"])


def test_zip_files_and_any_ending_are_read_and_all_else_is_named(key, tmp_path):
    folder = tmp_path / "in"
    for listener, name in enumerate(["no ending", "2.json.bin"], 1):
        make_up(folder / name, key, listener)
    make_up(tmp_path / "3.json", key, 3)
    with zipfile.ZipFile(folder / "mail.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "3.json", "answers/3.json")
        archive.writestr("__MACOSX/._3.json", "")
        archive.writestr("huge.json", " " * 2**24)
    (folder / "cut.zip").write_bytes((folder / "mail.zip").read_bytes()[:-30])
    (folder / "screenshot.png").write_bytes(b"\x89PNG\xff")

    findings, remarks = analyse_test(tmp_path / "test", [folder])
    assert len({rating.listener for rating in findings[0].ratings}) == 3
    assert "cut.zip, mail.zip/huge.json, screenshot.png." in remarks[0]
    page = (tmp_path / "test/analysis/results.html").read_text()
    assert "With 3 listeners, no difference can reach p &lt; 0.05" in page
    assert "mail.zip/answers/3.json" in page
    assert str(tmp_path) not in page


def test_long_names_stay_apart_in_the_plot():
    names = [f"slt-to-bdl_lse_states-{states}_train-150_seed-0_and-more" for states in (8, 32)]
    assert [wrapped(name).replace("\n", "") for name in names] == names
