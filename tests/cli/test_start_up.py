"""A command loads no library that it does not need, since each makes it slower to start."""

import os

from product import DEMO, hmmvc, spawn

FOR_TRAINING = {"dask", "matplotlib", "pydantic", "pyworld", "scipy.fft", "snakemake", "torch"}


def modules_of(*arguments):
    result = spawn(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0, result.stderr
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_help():
    loaded = modules_of("--help")
    assert "click" in loaded
    assert not loaded & {*FOR_TRAINING, "numpy", "rich"}


def test_converting_one_sentence(trained, tmp_path):
    loaded = modules_of("convert", trained, DEMO / "ljspeech/demo_060.flac", "-o", tmp_path)
    assert "numba" in loaded
    assert not loaded & {*FOR_TRAINING, "rich"}


def test_saying_one_sentence(voiced, tmp_path):
    loaded = modules_of("say", voiced, "--text", "Hello there.", "-o", tmp_path)
    assert "phonemizer" in loaded
    assert not loaded & {*FOR_TRAINING, "av", "damga", "numba", "rich", "scipy"}


def test_a_rerun_with_nothing_to_do(train):
    hmmvc(*train)
    loaded = modules_of(*train)
    assert "pydantic" in loaded
    assert not loaded & {*FOR_TRAINING - {"pydantic"}, "av", "h5py", "numba", "ruamel", "scipy"}
