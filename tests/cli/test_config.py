import json
import re

import jsonschema
import pytest
from product import hmmvc, refusal

from hmmvc_core.config.checking import checked
from hmmvc_core.config.reading import read_config
from hmmvc_core.corpus.shared_names import SharedNames
from hmmvc_core.errors import InputError
from hmmvc_core.pretrained import folder_version

CLEAN = "conversion:\n  source: é\n  target: b\n  states: [4]\n  differential: true\n"
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(11)
)


def read(tmp_path, content):
    (tmp_path / "c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_config(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("  ", "\t").replace(": ", ":\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("[4]", "'4.0'").replace("true", "Yes"),
        CLEAN + "  test:\nvoice:\n",
    ],
    ids=["Windows", "tabs", "no-break spaces", "blank lines", "loose values", "empty entries"],
)
def test_a_config_as_editors_save_it_reads_like_a_clean_one(tmp_path, content):
    config = read(tmp_path, content)
    assert config == read(tmp_path, CLEAN)
    assert config.conversion.source == str(tmp_path / "é")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CLEAN + "  methd: lse\n", "no setting conversion.methd. Did you mean method?"),
        (CLEAN + "  states: 5\n", 'line 6: it is not valid YAML (found duplicate key "states"'),
        (CLEAN + "  test: -1\n  dtw: fast\n", "2 problems"),
        (CLEAN + "  pitch_shift: .nan\n", "pitch_shift"),
        (CLEAN + "  sweeps: [{method: mll}]\n", "Did you mean ml?"),
        ("voice: {audio: a}", "either `labels` and `questions`, or `transcripts`"),
        ("voice: {audio: a, transcripts: t, depth: 99}", "voice.depth cannot be 99"),
        (CLEAN + "workers: {scheduler: jobqueue}", "needs the network to listen on"),
        ("export: true", "nothing to do"),
        ("", "holds no settings"),
        ("a: &a [*a]", "Is it the right file?"),
        (MERGE_BOMB, "Is it the right file?"),
        (CLEAN.replace("é", "~nobody-here/x"), "not a usable path"),
        ("voice: {audio: a, labels: b}", "either `labels` and `questions`"),
        ("conversion: {speakers: [{source: a, target: b}], compare: c}", "within the pair"),
        ("[" * 5000, "not valid YAML"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_wrong_config_gets_a_message_that_names_the_cause(tmp_path, content, expected):
    with pytest.raises(InputError, match=re.escape(expected)):
        read(tmp_path, content)


def test_a_checked_config_checks_again_unchanged(tmp_path):
    config = read(tmp_path, CLEAN + "voice: {audio: a, transcripts: t}\n")
    assert checked(config.model_dump(), base=tmp_path / "elsewhere", name="again") == config


def test_init_shows_only_real_settings_and_overwrites_nothing(tmp_path):
    hmmvc("init", tmp_path)
    text = (tmp_path / "config.yaml").read_text()
    assert "exists already" in refusal("init", tmp_path)
    assert read(tmp_path, text).conversion.method == ["best"]

    settings = text[text.index("conversion:") :]
    uncommented = re.sub(r"(?m)^( *)# ", r"\1", settings)
    compatible = re.sub(r"(?m)^ *(speakers|adapt|lexicon):.*\n", "", uncommented)
    assert read(tmp_path, compatible).workers.count == 8
    schema = json.loads((tmp_path / "config.schema.json").read_text())
    jsonschema.validate({"conversion": {"source": "a", "states": 8, "seed": [1, 2]}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"conversion": {"states": 257}}, schema)


def test_a_list_is_not_ended_by_a_folder_named_like_a_value(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "best").mkdir()
    (tmp_path / "16").mkdir()
    for words in (
        ["source", "target", "--method", "lse", "best"],
        ["--method", "ml", *corpus],
        ["--method", "lse", "best", *corpus],
        ["source", "--method", "lse", "--states", "2", "16", "target"],
    ):
        assert "cannot hold out 9" in refusal("train", *words, "--test", 9, "-o", "run")


def test_a_setting_that_no_method_uses_is_refused(corpus, tmp_path):
    options = ["--method", "joint-gmm", "--covariance", "diagonal", "-o", tmp_path / "run"]
    assert "covariance: joint-gmm does not use it" in refusal("train", *corpus, *options)


def test_a_recogniser_in_a_folder_is_found_from_anywhere_but_not_shown(tmp_path):
    (tmp_path / "asr").mkdir()
    config = read(tmp_path, CLEAN + "recogniser: ./asr")
    assert config.recogniser == str(tmp_path / "asr")
    assert SharedNames(config).shortened(config.recogniser) == "asr"
    versions = set()
    for weights in (b"old", b"newer"):
        (tmp_path / "asr/model.safetensors").write_bytes(weights)
        versions.add(folder_version(config.recogniser))
    assert len(versions) == 2
