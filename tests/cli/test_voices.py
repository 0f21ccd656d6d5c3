"""`voice` and `say`, from transcripts and from labels."""

import json
import re

import numpy as np
import pytest
import soundfile
from product import DEMO, hmmvc, outputs, refusal, rows

from hmmvc_core.labels.transcripts import parse_transcripts

pytestmark = pytest.mark.xdist_group("voices")
TEXTS = parse_transcripts((DEMO / "transcripts.tsv").read_text(), "demo")


@pytest.fixture
def labelled(voiced, tmp_path):
    """The arguments of `voice` on timed triphone labels and questions about them."""
    phones = set()
    (tmp_path / "labels").mkdir()
    for path in (voiced / "exported" / "labels").iterdir():
        text = re.sub(r"\S+\^(\S+?)-(\S+?)\+(\S+?)=\S+(\[\d\])", r"\1-\2+\3\4", path.read_text())
        phones.update(re.findall(r"-(\S+)\+", text))
        (tmp_path / "labels" / path.name).write_text(text, "utf-8-sig", newline="\r\n")
    questions = [f'QS "C-{phone}"\t{{*-{phone}+*}}' for phone in [*sorted(phones), "absent"]]
    (tmp_path / "questions.hed").write_text("\n\n".join(questions))
    sources = ["--labels", tmp_path / "labels", "--questions", tmp_path / "questions.hed"]
    return ["voice", voiced.parent / "source", *sources, "--test", 2, "-o", tmp_path / "run"]


def test_a_voice_from_transcripts_is_scored_and_speaks_new_text(voiced, tmp_path):
    [row] = rows(voiced / "metrics.csv")
    columns = ["mdl_factor", "leaves", "train_logprob", "test_logprob", "mcd_db"]
    assert np.isfinite([float(row[column]) for column in columns]).all()
    texts = ["--text", TEXTS["demo_012"], "--text", "Zyxxy has 42 <b>quokkas</b>! " * 25]
    hmmvc("say", voiced / "model.h5", *texts, "-o", tmp_path)
    said, held_out = tmp_path / "text.wav", voiced / "synthesized/demo_012.wav"
    assert soundfile.info(said).duration == pytest.approx(
        soundfile.info(held_out).duration, abs=0.6
    )
    wave, rate = soundfile.read(tmp_path / "text-2.wav")
    assert 25 < len(wave) / rate < 200
    assert 0.01 < wave.std() < np.abs(wave).max() < 0.99


def test_a_sweep_from_labels_names_unused_questions_and_speaks_labels(labelled, tmp_path):
    printed = hmmvc(*labelled, "--mdl", 0.1, 1, "--trees", "autoregressive", "standard-large")
    assert "C-absent" in printed
    large, small, baseline = rows(tmp_path / "run" / "metrics.csv")
    assert int(large["leaves"]) > int(small["leaves"])
    assert baseline["system"] == "standard-large"

    model, labels = tmp_path / "run" / "model.h5", tmp_path / "labels"
    (tmp_path / "empty.lab").touch()
    message = refusal(
        "say", model, labels / "demo_001.lab", tmp_path / "empty.lab", "-o", tmp_path / "said"
    )
    assert "empty.lab: it holds no phones" in message
    assert soundfile.info(tmp_path / "said" / "demo_001.wav").duration > 1
    (tmp_path / "bare.lab").write_text("x1\nx2\n")
    assert "questions fits it" in refusal(
        "say", model, tmp_path / "bare.lab", "-o", tmp_path / "said"
    )
    assert "cannot read text" in refusal("say", model, "--text", "Hello", "-o", tmp_path / "said")


def test_a_master_label_file_and_the_cores_change_nothing(labelled, tmp_path):
    hmmvc(*labelled, "--mdl", 1, "--cores", 1)
    entries = (
        f'"*/{p.name}"\n{p.read_text("utf-8-sig")}.\n' for p in (tmp_path / "labels").iterdir()
    )
    (tmp_path / "all.mlf").write_text("#!MLF!#\n" + "".join(entries))
    hmmvc(
        *labelled, "--mdl", 1, "--cores", 3, "--labels", tmp_path / "all.mlf", "-o", tmp_path / "b"
    )
    first, second = outputs(tmp_path / "run"), outputs(tmp_path / "b")
    for name in ("metrics.csv", "synthesized/demo_011.wav"):
        assert first[name] == second[name]


def test_every_fault_in_the_labels_is_listed_before_any_work(labelled, tmp_path):
    (tmp_path / "labels" / "demo_001.lab").write_text("0 900000000 a-b+c\n")
    (tmp_path / "labels" / "demo_002.lab").write_text("0 1000000 a-b+c\n")
    (tmp_path / "labels" / "demo_003.lab").write_text("5 what is this\n")
    (tmp_path / "questions.hed").write_text('QS "other" {*/Z:9*}\n')
    message = refusal(*labelled)
    for expected in [
        "4 problems",
        "ends at 90.00 s",
        "ends at 0.10 s",
        "demo_003.lab",
        "fits any label",
    ]:
        assert expected in message
    assert not list((tmp_path / "run").rglob("*.h5"))


def test_transcripts_that_cannot_be_used_are_refused(voiced, tmp_path):
    text = tmp_path / "text.csv"
    command = ["voice", voiced.parent / "source", "--transcripts", text, "-o", tmp_path / "run"]
    text.write_text("other|Hello there.\n")
    assert "names none of the recordings" in refusal(*command)
    text.write_text(f"demo_001|...\ndemo_002|{'Far too many words. ' * 30}\n")
    assert re.search(r"demo_001: .*nothing to say.*\n.*demo_002: .*phones", refusal(*command))
    assert "klingonese" in refusal(*command, "--language", "klingonese")


def test_the_other_regression_and_a_fixed_alignment_train_too(labelled, tmp_path):
    voice = {"audio": str(labelled[1]), "labels": "labels", "questions": "questions.hed"}
    voice |= {"regression": "non-linear", "alignment": "fixed", "shrink": False, "threshold": 500}
    (tmp_path / "config.yaml").write_text(json.dumps({"voice": voice}))
    hmmvc("run", tmp_path / "config.yaml", "-o", tmp_path / "run")
    [row] = rows(tmp_path / "run" / "metrics.csv")
    assert (row["system"], row["mdl_factor"]) == ("autoregressive_threshold-500", "")
    assert float(row["train_logprob"]) > 10
