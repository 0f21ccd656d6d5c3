"""Model files. Those in tests/fixtures were made by released versions, and are never made again."""

import json
import shutil
from dataclasses import asdict

import h5py
import numpy as np
import pytest
from product import ROOT, refusal
from snapshots import RECORDING, converted, spoken

import hmmvc
from hmmvc_core.storage.models import FORMAT, ModelFile

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
EXPECTED = dict(np.load(FIXTURES / "expected.npz"))  # Snapshots: they detect change, not error.
RELEASES = sorted(FIXTURES.parent.glob("format-*"))
# A quarter of a semitone, and a third of the distortion that is left after conversion.
LIMITS = {"cents": 25, "voicing": 0.1, "mcd_db": 2.0, "power_db": 1.0}


def differences(sound, model):
    """From the release's speech: in cents, as a share of frames voiced otherwise, and in dB."""
    with np.load(model.with_name("sound.npz")) as then:
        f0, cepstra, power_db = (then[f"{model.stem}_{n}"] for n in ("f0", "cepstra", "power_db"))
    assert len(sound["f0"]) == len(f0)
    loud, voiced = power_db > power_db.max() - 30, (f0 > 0) & (sound["f0"] > 0)
    distances = np.linalg.norm(sound["cepstra"] - cepstra, axis=1)
    return {
        "cents": np.median(np.abs(1200 * np.log2(sound["f0"][voiced] / f0[voiced]))),
        "voicing": np.mean(((f0 > 0) != (sound["f0"] > 0))[loud]),
        "mcd_db": 10 / np.log(10) * np.sqrt(2) * distances[loud].mean(),
        "power_db": np.median(np.abs(sound["power_db"] - power_db)[loud]),
    }


def excesses(sound, model):
    return {name: size for name, size in differences(sound, model).items() if size > LIMITS[name]}


def edited(original, folder, edit):
    """A copy of a format 1 file, which has no checksum of the whole, after an edit."""
    path = shutil.copy(FIXTURES / original, folder)
    with h5py.File(path, "r+") as file:
        edit(file)
    return path


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("features-*.h5")), ids=lambda path: path.stem)
def test_each_methods_model_maps_as_it_did(path):
    mapped = hmmvc.load(path).convert_features(EXPECTED["frames"])
    np.testing.assert_allclose(mapped, EXPECTED[path.stem.removeprefix("features-")], atol=1e-3)


@pytest.mark.parametrize("folder", RELEASES, ids=lambda path: path.name)
def test_a_converter_sounds_as_it_did(folder):
    assert excesses(converted(folder), folder / "converter.h5") == {}


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.parent.glob("*/voice*.h5")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_voice_sounds_as_it_did(path):
    assert excesses(spoken(path.parent, path.stem), path) == {}


def test_the_comparison_notices_a_semitone():
    assert "cents" in excesses(converted(FIXTURES, pitch_shift=1), FIXTURES / "converter.h5")


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.h5")), ids=lambda path: path.stem)
def test_a_migrated_model_is_saved_whole(path, tmp_path):
    model = hmmvc.load(path)
    model.save(tmp_path / "model.h5")
    again = hmmvc.load(tmp_path)  # A run's folder stands for its model.
    assert (ModelFile.read(path).format, ModelFile.read(tmp_path).format) == (1, FORMAT)
    np.testing.assert_equal(asdict(again.parameters), asdict(model.parameters))
    assert again.provenance == model.provenance


def test_a_model_of_the_wrong_kind_or_a_newer_format_is_refused(tmp_path):
    assert "Use it with `hmmvc say`" in refusal(
        "convert", FIXTURES / "voice.h5", RECORDING, "-o", tmp_path
    )
    assert "`hmmvc convert`" in refusal(
        "say", FIXTURES / "converter.h5", "--text", "a", "-o", tmp_path
    )
    assert "not an hmmvc model" in refusal("convert", RECORDING, RECORDING, "-o", tmp_path)
    newer = shutil.copy(FIXTURES / "converter.h5", tmp_path)
    with h5py.File(newer, "r+") as file:
        file.attrs["hmmvc_format"] = json.dumps(99)
    assert "newer hmmvc (format 99" in refusal("convert", newer, RECORDING, "-o", tmp_path)


def test_a_model_with_a_part_that_this_version_lacks_is_refused(tmp_path):
    path = edited(
        "features-lse.h5", tmp_path, lambda file: file["mapping"].attrs.create("new", "1")
    )
    with pytest.raises(hmmvc.InputError, match=r"newer hmmvc.*'new'"):
        hmmvc.load(path)


def test_a_model_whose_groups_are_shared_is_refused_without_following_them(tmp_path):
    def edit(file):
        group = file.create_group("maze")
        for _ in range(60):
            group["1"] = group = group.create_group("0")

    with pytest.raises(hmmvc.InputError, match="damaged"):
        hmmvc.load(edited("features-lse.h5", tmp_path, edit))


@pytest.mark.parametrize(
    "value",
    [np.ones(3), h5py.ExternalLink(FIXTURES / "features-ml.h5", "mapping/hmm/initial")],
    ids=["wrong shape", "in another file"],
)
def test_a_model_whose_parts_do_not_fit_is_refused(value, tmp_path):
    def edit(file):
        del file["mapping/hmm/initial"]
        file["mapping/hmm/initial"] = value

    with pytest.raises(hmmvc.InputError, match="damaged"):
        hmmvc.load(edited("features-lse.h5", tmp_path, edit))


def test_every_value_is_under_the_checksum(tmp_path):
    path = tmp_path / "model.h5"
    hmmvc.load(FIXTURES / "converter.h5").save(path)
    content, names = path.read_bytes(), []
    with h5py.File(path) as file:
        file.visititems(lambda name, node: names.append(name) if hasattr(node, "shape") else None)
        names = [name for name in names if file[name].size]
        assert any(file[name].ndim == 0 for name in names)
    for name in [*names, None]:
        path.write_bytes(content)
        with h5py.File(path, "r+") as file:
            if name:
                file[name][...] += 1
            else:
                file["target"].attrs["rate"] = "22050"
        with pytest.raises(hmmvc.InputError, match="damaged"):
            hmmvc.load(path)


def test_a_damaged_model_is_refused_unless_the_damage_is_in_unused_space(tmp_path):
    path, model = tmp_path / "model.h5", hmmvc.load(FIXTURES / "features-lse.h5")
    model.save(path)
    content, whole = path.read_bytes(), repr(model.parameters)
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(hmmvc.InputError, match="damaged"):
        hmmvc.load(path)
    refused = 0
    for position in np.random.default_rng(0).integers(len(content), size=100):
        path.write_bytes(
            content[:position] + bytes([content[position] ^ 255]) + content[position + 1 :]
        )
        try:
            assert repr(hmmvc.load(path).parameters) == whole
        except hmmvc.InputError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_model_that_the_caller_has_open_still_loads(mode, tmp_path):
    path = shutil.copy(FIXTURES / "features-lse.h5", tmp_path)
    with h5py.File(path, mode):
        assert hmmvc.load(path).parameters.method == "lse"


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(hmmvc.InputError, match=r"has no model\.h5"):
        hmmvc.load(tmp_path)
