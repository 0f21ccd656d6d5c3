"""A user's own method: the one that docs/models.md prints."""

import re
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from product import ROOT, refusal, spawn
from product import hmmvc as command

import hmmvc
from hmmvc_core.mapping.methods import find_method

[EXAMPLE] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL)
NAME = "mean_shift:MeanShift"
SOURCES = list(np.random.default_rng(0).normal(size=(4, 30, 3)).repeat(8, axis=1))
TARGETS = [frames + 2 for frames in SOURCES]


@pytest.fixture(autouse=True)
def in_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "mean_shift.py").write_text(EXAMPLE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    yield
    sys.modules.pop("mean_shift", None)


def shifts(converter):
    return np.allclose(converter.convert_features(SOURCES[0]), TARGETS[0], atol=1e-3)


def test_a_model_is_opened_only_with_the_code_that_the_user_names():
    hmmvc.fit(SOURCES, TARGETS, method=NAME).save("model.h5")
    del sys.modules["mean_shift"]
    with pytest.raises(hmmvc.InputError, match=f"--method {NAME}"):
        hmmvc.load("model.h5")
    assert NAME in command("info", "model.h5")
    assert "mean_shift" not in sys.modules
    assert shifts(hmmvc.load("model.h5", method=NAME))
    with pytest.raises(hmmvc.InputError, match="does not fit lse"):
        hmmvc.load("model.h5", method="lse")


def test_a_class_that_cannot_be_imported_fits_and_loads():
    @dataclass(frozen=True)
    class Local(find_method(NAME).load()):
        default_states = 3

    converter = hmmvc.fit(SOURCES, TARGETS, method=Local)
    assert converter.provenance["settings"]["states"] == 3
    converter.save("model.h5")
    assert shifts(hmmvc.load("model.h5", method=Local))


def test_an_installed_method_needs_no_naming(tmp_path, monkeypatch):
    (package := tmp_path / "shifting-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: shifting\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[hmmvc.methods]\nshift = {NAME}\n")
    monkeypatch.syspath_prepend(tmp_path)
    hmmvc.fit(SOURCES, TARGETS, method="shift").save("model.h5")
    del sys.modules["mean_shift"]
    assert shifts(hmmvc.load("model.h5"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mean_shift", "no method 'mean_shift'.*package.module:Class"),
        ("absent:MeanShift", "No module named 'absent'.*working directory"),
        ("mean_shift:Absent", "no attribute 'Absent'"),
        ("mean_shift:np", "is not a method"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(hmmvc.InputError, match=message):
        find_method(name)


@pytest.mark.parametrize(
    ("result", "message"),
    [(None, "got NoneType"), (np.zeros((240, 2)), r"\(240, 3\)"), (np.nan * SOURCES[0], "NaN")],
)
def test_a_wrong_result_is_explained(result, message):
    @dataclass(frozen=True)
    class Wrong(find_method(NAME).load()):
        def convert(self, source):
            return result

    with pytest.raises(hmmvc.InputError, match=message):
        hmmvc.fit(SOURCES, TARGETS, method=Wrong)


def test_editing_it_reruns_its_own_jobs_alone(train, tmp_path):
    train.insert(train.index("lse"), NAME)
    command(*train)
    (tmp_path / "mean_shift.py").write_text(EXAMPLE.replace("+ self.shift", "+ self.shift / 2"))
    done = re.findall(r"done +(.*)", spawn(*train).stderr)
    assert "Fit MeanShift" in done
    assert all("MeanShift" in job or job.startswith("Write") for job in done)


def test_the_commands_train_and_convert_with_it(corpus, tmp_path):
    command("train", *corpus, "--method", NAME, "--test", 1, "-o", "run")
    arguments = "convert", "run", next(corpus[0].iterdir()), "-o", "out"
    assert f"--method {NAME}" in refusal(*arguments)
    command(*arguments, "--method", NAME)
    assert len(list((tmp_path / "out").glob("*.wav"))) == 1
