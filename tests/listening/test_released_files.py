"""`release/` holds files that hmmvc 0.1.0 made from the demo corpus, which is synthetic speech.

They are a sweep in both directions between two speakers, a listening test of it, the made-up
answers that its page saved, and the ratings that 0.1.0 read from them.
"""

import shutil
from pathlib import Path

import pytest
from listening.tones import build
from product import DEMO

from hmmvc_core.errors import InputError
from hmmvc_core.listening.analysis import analyse_test
from hmmvc_core.listening.answers import read_sheets
from hmmvc_core.listening.design import Key
from hmmvc_core.listening.sources import find_systems

RELEASE = Path(__file__).parent / "release"


def test_its_key_and_answers_give_the_same_ratings(tmp_path):
    folder = shutil.copytree(RELEASE / "test", tmp_path / "test")
    analyse_test(folder, [RELEASE / "returned"])
    assert (folder / "analysis/ratings.csv").read_text() == (RELEASE / "ratings.csv").read_text()


def test_the_tests_own_key_is_not_taken_for_edited_answers():
    sheets, remarks = read_sheets(
        [RELEASE / "test", RELEASE / "returned"], Key.of(RELEASE / "test")
    )
    assert sheets
    assert not [remark for remark in remarks if "key.json: it was changed" in remark]


def test_a_lost_key_can_still_be_built_again(tmp_path):
    (target := tmp_path / "john").mkdir()
    for number in (23, 32, 33, 45, 58):
        shutil.copy(DEMO / f"john/demo_0{number}.flac", target)
    systems = sorted((RELEASE / "run/systems").iterdir())
    key = build(tmp_path / "test", *systems, target=target, n_sentences=24)
    assert key == Key.of(RELEASE / "test")


@pytest.mark.parametrize(("source", "target"), [("ljspeech", "john"), ("john", "ljspeech")])
def test_only_the_systems_that_aim_at_the_target_join_its_test(source, target, tmp_path):
    key = build(tmp_path / "test", RELEASE / "run", target=DEMO / target)
    assert key.systems == [f"{source}-to-{target}_lse", "natural"]


def test_a_target_that_the_names_do_not_tell_is_refused(tmp_path):
    assert len(find_systems([str(RELEASE / "run")])) == 2
    with pytest.raises(InputError, match=r"which systems aim at .*mary\. Name those one by one"):
        find_systems([str(RELEASE / "run")], tmp_path / "mary")

    run = shutil.copytree(RELEASE / "run", tmp_path / "run")
    pairs = "ljspeech-to-john_lse,wav-to-wav\njohn-to-ljspeech_lse,wav-to-wav-2\n"
    (run / "metrics.csv").write_text(f"system,speakers\n{pairs}")
    with pytest.raises(InputError, match="wav-to-wav, wav-to-wav-2"):
        find_systems([str(run)], tmp_path / "john/wav")
