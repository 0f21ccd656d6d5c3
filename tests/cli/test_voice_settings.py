"""Every setting that shapes a voice does change it."""

import json

import pytest
from product import DEMO, copy_corpus, hmmvc, outputs

from hmmvc_core.config.fields import param_of
from hmmvc_core.config.voice import Synthesis

VOICE = {
    "generation": "paper",
    "language": "en-gb",
    "train": 3,
    "trees": "standard-large",
    "mdl": 0.05,
    "threshold": 30,
    "depth": 1,
    "regression": "non-linear",
    "shrink": False,
    "iterations": 2,
}
IN_TEST_VOICES = {"alignment"}  # It needs timed labels.


def test_no_setting_is_left_out_here():
    swept = {name for name, field in Synthesis.model_fields.items() if param_of(field)}
    assert swept == {*VOICE, *IN_TEST_VOICES}


@pytest.fixture(scope="module")
def voice_with(tmp_path_factory):
    copy_corpus(folder := tmp_path_factory.mktemp("settings"), 5)
    plain = {"audio": "source", "transcripts": str(DEMO / "transcripts.tsv"), "test": 1}
    plain |= {"iterations": 1, "mdl": 0.2}

    def speech(**settings):
        (folder / "config.yaml").write_text(json.dumps({"voice": plain | settings}))
        hmmvc("run", folder / "config.yaml", "-o", folder / "run")
        return [h for name, h in outputs(folder / "run/systems").items() if name.endswith(".wav")]

    return speech


@pytest.mark.xdist_group("settings")
@pytest.mark.parametrize("name", VOICE)
def test_each_setting_of_a_voice_can_be_swept_and_changes_its_speech(voice_with, name):
    usual = {"train": 4, "iterations": 1, "mdl": 0.2}.get(name)
    values = [usual] if usual else Synthesis.model_fields[name].default
    first, second = voice_with(**{name: [*values, VOICE[name]]})
    assert first != second
