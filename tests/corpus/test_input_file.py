import numpy as np
import pytest
from product import DEMO

from hmmvc_core.corpus import input_file, survey
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.survey import Manifest, Survey, piece_of
from hmmvc_core.corpus.utterances import in_utterances
from hmmvc_core.errors import InputError
from hmmvc_core.hashes import file_digest
from hmmvc_core.parallel import serial
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.wav import write_audio


def test_pieces_have_their_own_sound_and_key_and_share_one_decoding(tmp_path, monkeypatch):
    path, reads = tmp_path / "long.wav", []
    write_audio(path, [np.random.default_rng(0).uniform(-0.5, 0.5, 48_000)], 16_000)
    whole = InputFile(path=str(path), sha256=file_digest(path), seconds=3)
    monkeypatch.setattr(input_file, "read_audio", lambda *a: reads.append(a) or read_audio(*a))
    first, second = piece_of(whole, 0, 1), piece_of(whole, 1.5, 2.5)
    assert second.audio().wave == pytest.approx(read_audio(path).wave[24_000:40_000], abs=0)
    assert (len(first.audio(8_000).wave), first.audio(8_000).rate) == (8_000, 8_000)
    assert len({whole.key, first.key, second.key}) == 3
    assert len(reads) == 1


def test_a_long_recording_is_decoded_once_to_be_checked_cut_and_heard(tmp_path, monkeypatch):
    path, reads = tmp_path / "long.wav", []
    sentences = sorted((DEMO / "ljspeech").glob("*.flac"))[:30]
    write_audio(path, [read_audio(each, 16_000).wave for each in sentences], 16_000)
    for module in input_file, survey:
        monkeypatch.setattr(
            module, "read_audio", lambda *a, **k: reads.append(a) or read_audio(*a, **k)
        )
    seen = Survey(Manifest(tmp_path / "manifest.json"), str, serial)
    pieces = in_utterances(seen, {"long": seen.look([path], None, 600)[path]}, [])
    assert len([piece.audio() for piece in pieces.values()]) > 10
    assert len(reads) == 1


def test_without_temporary_space_only_cutting_fails_and_says_why(tmp_path, monkeypatch):
    path = tmp_path / "long.wav"
    write_audio(path, [np.random.default_rng(1).uniform(-0.5, 0.5, 65 * 8000)], 8000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    file = Survey(Manifest(tmp_path / "manifest.json"), str, serial).look([path], None, 600)[path]
    assert len(file.audio().wave) == 65 * 8000
    with pytest.raises(InputError, match=r"missing: it has no room.*TMPDIR"):
        piece_of(file, 0, 1)
