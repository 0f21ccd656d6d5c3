import numpy as np
import pytest

from hmmvc_core.corpus import input_file
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.survey import piece_of
from hmmvc_core.hashes import file_digest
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
