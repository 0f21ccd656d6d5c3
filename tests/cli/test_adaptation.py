"""`voice --adapt`, and recordings with the wrong text."""

import shutil

import numpy as np
import pytest
from product import DEMO, hmmvc, refusal, rows

from hmmvc_core.labels.transcripts import parse_transcripts

pytestmark = pytest.mark.xdist_group("voices")
TEXTS = parse_transcripts((DEMO / "transcripts.tsv").read_text(), "demo")


def with_texts(folder, texts):
    """The options of `voice` for a transcript file of these texts."""
    (folder / "texts.tsv").write_text("".join(f"{stem}\t{text}\n" for stem, text in texts.items()))
    return ["--transcripts", folder / "texts.tsv", "-o", folder / "run"]


def test_an_adapted_voice_stands_alone_and_has_the_new_speakers_pitch(voiced, tmp_path):
    shutil.copy(voiced / "model.h5", base := tmp_path / "base.h5")
    options = with_texts(tmp_path, TEXTS)
    hmmvc("voice", voiced.parent / "target", "--adapt", base, "--test", 2, *options)
    [row] = rows(tmp_path / "run/metrics.csv")
    assert row["system"] == "adapted"
    assert np.isfinite(float(row["test_logprob"]))
    assert float(row["f0_error_cent"]) < 400  # The two speakers are most of an octave apart.
    base.unlink()
    hmmvc("say", tmp_path / "run", "--text", "Good morning.", "-o", tmp_path / "said")
    assert any((tmp_path / "said").glob("*.wav"))


def test_what_adapting_cannot_use_is_refused(voiced, tmp_path):
    command = ["voice", voiced.parent / "target", *with_texts(tmp_path, TEXTS), "--adapt"]
    assert "`depth` has no effect beside `adapt`" in refusal(*command, voiced, "--depth", 1)
    assert "it speaks en-us" in refusal(*command, voiced, "--language", "de")
    assert "built from transcripts" in refusal(*command, voiced, "--labels", voiced)
    assert "not an hmmvc model" in refusal(*command, DEMO / "transcripts.tsv")


def test_recordings_with_the_wrong_text_are_named_or_refused(tmp_path):
    stems, texts = [*TEXTS][:24], [*TEXTS.values()]
    command = ["voice", DEMO / "ljspeech", "--test", 4, "--generation", "pulled", "--mdl", 1]
    swapped = {stem: TEXTS[stem] for stem in stems} | {stems[2]: texts[22], stems[22]: texts[2]}
    printed = hmmvc(*command, *with_texts(tmp_path, swapped))
    assert f"text or label says: {stems[2]}, {stems[22]}." in " ".join(printed.split())
    assert len([*(tmp_path / "run/synthesized").glob("*.wav")]) == 3
    shifted = with_texts(tmp_path, dict(zip(stems, texts[1:], strict=False)))
    assert "Most recordings, such as demo_001" in refusal(*command, *shifted)
