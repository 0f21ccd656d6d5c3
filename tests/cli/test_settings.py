"""Every setting that shapes a system does change it."""

import json

import pytest
from product import DEMO, copy_corpus, hmmvc, outputs, rows

from hmmvc_core.config.fields import param_of
from hmmvc_core.config.settings import AnalysisGrid, ConversionGrid, Synthesis

CONVERSION = {
    "method": "viterbi",
    "states": 3,
    "train": 2,
    "seed": 1,
    "covariance": "diagonal",
    "iterations": 1,
    "dtw": "fastdtw",
    "alignment_passes": 1,
    "pitch_shift": 2,
    "target_tempo": True,
    "differential": True,
}
ANALYSIS = {"f0_method": "harvest", "rate": 8000}
VOICE = {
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
    tried = {
        ConversionGrid: CONVERSION,
        AnalysisGrid: ANALYSIS,
        Synthesis: {*VOICE, *IN_TEST_VOICES},
    }
    for section, names in tried.items():
        assert {name for name, field in section.model_fields.items() if param_of(field)} == set(
            names
        )


def speech(folder, config):
    """Run a config, and return a hash of each system's speech."""
    (folder / "config.yaml").write_text(json.dumps(config))
    hmmvc("run", folder / "config.yaml", "-o", folder / "run")
    systems = (folder / "run/systems" / row["system"] for row in rows(folder / "run/metrics.csv"))
    return [next(h for name, h in outputs(s).items() if name.endswith(".wav")) for s in systems]


def test_each_setting_of_a_converter_can_be_swept_and_changes_its_speech(tmp_path):
    copy_corpus(tmp_path, 4)
    plain = {"source": "source", "target": "target", "test": 1, "method": "lse", "states": 2}
    sweeps = [{}, *({name: value} for name, value in CONVERSION.items())]
    found = speech(tmp_path, {"conversion": plain | {"sweeps": sweeps}})
    assert len(set(found)) == len(sweeps)
    for name, value in ANALYSIS.items():
        assert speech(tmp_path, {"conversion": plain, "analysis": {name: [value]}}) != found[:1]


@pytest.fixture(scope="module")
def voice_with(tmp_path_factory):
    copy_corpus(folder := tmp_path_factory.mktemp("settings"), 5)
    plain = {"audio": "source", "transcripts": str(DEMO / "transcripts.tsv"), "test": 1}
    plain |= {"iterations": 1, "mdl": 0.2}
    return lambda **settings: speech(folder, {"voice": plain | settings})


@pytest.mark.xdist_group("settings")
@pytest.mark.parametrize("name", VOICE)
def test_each_setting_of_a_voice_can_be_swept_and_changes_its_speech(voice_with, name):
    usual = {"train": 4, "iterations": 1, "mdl": 0.2}.get(name)
    values = [usual] if usual else Synthesis.model_fields[name].default
    first, second = voice_with(**{name: [*values, VOICE[name]]})
    assert first != second
