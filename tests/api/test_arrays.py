import numpy as np
import pytest
import soundfile
from product import DEMO

import hmmvc
from hmmvc_core.mapping.methods import METHODS


def utterances(count, seed):
    rng = np.random.default_rng(seed)
    return [
        np.repeat(rng.normal(size=(40, 6)), 8, axis=0) + 0.05 * rng.normal(size=(320, 6))
        for _ in range(count)
    ]


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].needs_source])
def test_any_method_fits_arrays_and_survives_saving(method, tmp_path):
    sources, [unseen] = utterances(12, seed=0), utterances(1, seed=1)
    targets = [np.repeat(0.8 * frames + 2, 2, axis=0)[::3] for frames in sources]
    converter = hmmvc.fit(sources, targets, method=method, states=2)
    converted = converter.convert_features(unseen)
    assert np.abs(converted - (0.8 * unseen + 2)).mean() < 0.35  # Unconverted, it is 2.
    converter.save(tmp_path / "model.h5")
    np.testing.assert_array_equal(
        hmmvc.load(tmp_path / "model.h5").convert_features(unseen), converted
    )


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([np.zeros(9)], "a row of numbers a frame"),
        ([np.full((9, 6), np.nan)], r"sources\[0\]: it holds NaN"),
        ([np.zeros((9, 5))], r"targets\[0\]: it has 6 columns, not 5"),
        ([], "as many targets as sources"),
    ],
)
def test_arrays_that_cannot_be_used_are_refused(sources, message):
    with pytest.raises(hmmvc.InputError, match=message):
        hmmvc.fit(sources, utterances(1, seed=0))


def test_integer_and_stereo_arrays_convert_like_floats(trained):
    converter, path = hmmvc.load(trained / "model.h5"), DEMO / "ljspeech" / "demo_060.flac"
    plain = converter.convert(*soundfile.read(path))
    integers, rate = soundfile.read(path, dtype="int16")
    np.testing.assert_array_equal(converter.convert(integers, rate).wave, plain.wave)
    stereo = converter.convert(np.column_stack([integers, integers]), rate)
    np.testing.assert_array_equal(stereo.wave, plain.wave)
    with pytest.raises(hmmvc.InputError, match="samples, channels"):
        converter.convert(np.stack([integers, integers]), rate)


def test_saving_replaces_no_file_but_a_model(trained, tmp_path):
    (tmp_path / "notes.h5").write_text("mine")
    with pytest.raises(hmmvc.InputError, match="not an hmmvc model"):
        hmmvc.load(trained / "model.h5").save(tmp_path / "notes.h5")
    assert (tmp_path / "notes.h5").read_text() == "mine"
