"""`hmmvc score`, on the demo corpus, which is synthetic speech."""

import json
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from product import DEMO, refusal

from hmmvc_core import cli
from hmmvc_core.evaluation import naturalness, recognition, speakers


def folder(path, speaker, numbers, names=None):
    path.mkdir()
    for number, name in zip(numbers, names or numbers, strict=True):
        shutil.copy(DEMO / speaker / f"demo_{number:03}.flac", path / f"demo_{name:03}.flac")
    return path


def scored(*arguments):
    """The figures, and the warnings."""
    result = CliRunner().invoke(cli.hmmvc, ["score", *map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout), result.stderr


def test_other_sentences_and_silence_are_named_and_change_no_score(tmp_path):
    good = folder(tmp_path / "good", "ljspeech", [1, 2, 3])
    mixed = folder(tmp_path / "mixed", "ljspeech", [1, 2, 3, 5, 4, 6], names=[1, 2, 3, 4, 5, 6])
    target = folder(tmp_path / "target", "john", [1, 2, 3, 4, 5])
    soundfile.write(target / "demo_006.flac", np.zeros(32_000), 16_000)
    figures, warnings = scored(mixed, target)
    assert figures == scored(good, target)[0]
    assert figures["utterances"] == 3
    assert "different sentences: demo_004, demo_005" in warnings
    assert "target's recording is silent: demo_006" in warnings


def test_without_namesakes_there_is_a_distance_and_no_distortion(tmp_path):
    target = folder(tmp_path / "target", "john", range(1, 7))
    own, other = (
        scored(folder(tmp_path / speaker, speaker, range(7, 13)), target)[0]
        for speaker in ("john", "ljspeech")
    )
    assert (own["utterances"], own["mcd_db"]) == (0, None)
    assert own["voice_distance"] < other["voice_distance"]


def test_two_files_are_a_pair_whatever_their_names(tmp_path):
    copy = shutil.copy(DEMO / "john" / "demo_001.flac", tmp_path / "mine.flac")
    assert scored(copy, DEMO / "john" / "demo_001.flac")[0]["mcd_db"] == 0


def test_without_the_extra_the_judges_are_refused_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "`neural` extra" in refusal("score", "nowhere", "nowhere", "--judges")


@pytest.mark.skipif(not find_spec("resemblyzer"), reason="the neural extra is not installed")
def test_judges_need_no_pairs_say_what_they_are_and_are_asked_once(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(naturalness, "predicted_mos", lambda wave: asked.append("mos") or 3.5)
    monkeypatch.setattr(
        speakers, "speaker_embedding", lambda w: asked.append("who") or np.eye(2)[0]
    )
    monkeypatch.setattr(recognition, "transcribe", lambda *_: asked.append("words") or "")
    monkeypatch.setattr(recognition, "word_errors", lambda text, *_: (1, len(text.split())))
    (tmp_path / "texts.tsv").write_text("demo_001\tOne two three four.\n")
    arguments = [folder(tmp_path / "a", "ljspeech", [1, 2]), folder(tmp_path / "b", "john", [3])]
    arguments += ["--judges", "--transcripts", tmp_path / "texts.tsv"]
    figures, warnings = scored(*arguments)
    assert [figures[name] for name in ("wer", "similarity", "predicted_mos")] == [0.25, 1, 3.5]
    assert "models' predictions" in figures["note"]
    assert "without a text: demo_002" in warnings
    assert scored(*arguments)[0] == figures
    assert sorted(asked) == ["mos"] * 2 + ["who"] * 3 + ["words"]
