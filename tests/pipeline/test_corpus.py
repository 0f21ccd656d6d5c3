import pytest

from hmmvc_core.corpus.finding import find_audio, passed_over
from hmmvc_core.corpus.matching import match_stems, match_texts
from hmmvc_core.corpus.names import remark
from hmmvc_core.corpus.splitting import split
from hmmvc_core.errors import InputError


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["a", "b", "c"], ["c", "a", "d"], {"a": "a", "c": "c"}),
        (["p225_001", "p225_002"], ["p226_002", "p226_003"], {"p225_002": "p226_002"}),
        (["us_slt_a1", "us_slt_a2"], ["a2", "a1"], {"us_slt_a1": "a1", "us_slt_a2": "a2"}),
        (["a-1", "a-2", "mic"], ["b-1", "b-2", "mic"], {"a-1": "b-1", "a-2": "b-2"}),
        (["One", "Two"], ["one", "two"], {"One": "one", "Two": "two"}),
        (["arctic_a01", "arctic_a02"], ["arctic_b01", "arctic_b02"], {}),
        (["x1", "x2"], ["y1", "y2"], {}),
        (["book1_01", "book1_02", "book2_01"], ["book2_01", "book2_02"], {"book2_01": "book2_01"}),
        ([], ["a"], {}),
    ],
)
def test_stems_pair_by_name_and_never_by_position(first, second, expected):
    assert match_stems(first, second) == expected


def test_a_folder_is_searched_once_despite_a_link_back_to_it(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "a.WAV").touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert find_audio(tmp_path) == {"a": tmp_path / "sub" / "a.WAV"}


@pytest.mark.parametrize(("count", "held_out"), [(9, 0), (60, 6), (593, 50)])
def test_a_tenth_and_at_most_fifty_are_held_out(count, held_out):
    stems = [f"{index:04}" for index in range(count)]
    assert split(stems, test=None) == (stems[: count - held_out], stems[count - held_out :])


def test_one_list_keeps_its_stems_out_of_the_other_side():
    assert split([*"abcd"], test=None, test_list=["b"]) == ([*"acd"], ["b"])
    assert split([*"abcd"], test=1, train_list=["d", "a"]) == (["d", "a"], ["c"])
    with pytest.raises(InputError, match="both name b"):
        split([*"abcd"], test=None, train_list=["a", "b"], test_list=["b"])


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for name in ("ch1/01.wav", "ch2/01.wav", "ch2/02.v2.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    stems = list(find_audio(tmp_path))
    assert stems == ["ch1/01", "ch2/01", "ch2/02.v2"]
    names = ["wavs/ch2/01", "wavs/ch1/01"]
    assert match_stems(stems, names) == {"ch1/01": "wavs/ch1/01", "ch2/01": "wavs/ch2/01"}
    assert match_stems(["01", "02"], ["wavs/02", "wavs/01"]) == {"01": "wavs/01", "02": "wavs/02"}
    assert match_stems(stems[:2], ["01"]) == {}


def test_one_folders_files_find_their_partners_among_many_folders(tmp_path):
    targets = {f"{chapter}/01": tmp_path / chapter / "01.flac" for chapter in ("ch1", "ch2")}
    assert match_stems({"01": tmp_path / "out/ch2/01.wav"}, targets) == {"01": "ch2/01"}
    assert match_stems({"01": tmp_path / "out/01.wav"}, targets) == {}


def test_the_takes_of_a_recording_share_its_text():
    stems = ["p225_001_mic1", "p225_001_mic2", "p225_002", "take_1"]
    assert match_texts(stems, ["p225_001", "p225_002", "take"]) == {
        "p225_001_mic1": "p225_001",
        "p225_001_mic2": "p225_001",
        "p225_002": "p225_002",
    }


def test_a_remark_names_a_few_files_in_its_first_line_and_all_below():
    first, *rest = remark("Left out", [f"take{number}" for number in range(1000)]).splitlines()
    assert first.endswith("take7 and 992 more.")
    assert len(rest) == 1000


def test_files_that_might_be_audio_are_named_when_they_are_passed_over(tmp_path):
    for name in ("a.wav", "a.txt", "COPYING", ".DS_Store", "memo.dss", "take2"):
        (tmp_path / name).touch()
    [said] = passed_over(tmp_path)
    assert said.endswith(": memo.dss, take2.")
