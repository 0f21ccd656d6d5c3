"""Every setting that shapes a system does change it."""

import json

from product import copy_corpus, hmmvc, outputs, rows

from hmmvc_core.config.fields import param_of
from hmmvc_core.config.settings import AnalysisGrid, ConversionGrid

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
    "keep_melody": True,
    "renderer": "world",
    "unpaired": True,
}
IN_TEST_ANY_SENTENCES = {"encoder"}  # It needs the `neural` extra.
ANALYSIS = {"f0_method": "harvest", "rate": 8000}


def test_no_setting_is_left_out_here():
    tried = {
        ConversionGrid: {*CONVERSION, *IN_TEST_ANY_SENTENCES},
        AnalysisGrid: ANALYSIS,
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
    # With two states, every seed leads to the same clusters.
    plain = {"source": "source", "target": "target", "test": 1, "method": "lse", "states": 6}
    sweeps = [{}, *({name: value} for name, value in CONVERSION.items())]
    found = speech(tmp_path, {"conversion": plain | {"sweeps": sweeps}})
    assert len(set(found)) == len(sweeps)
    for name, value in ANALYSIS.items():
        assert speech(tmp_path, {"conversion": plain, "analysis": {name: [value]}}) != found[:1]
