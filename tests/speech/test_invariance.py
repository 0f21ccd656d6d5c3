"""How recordings are named, padded and saved makes no difference to a converter."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import find_peaks
from sounds import RATE, db, hum, noise, sentence, through, tone

import hmmvc
from hmmvc_core.speech import correlation
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.wav import write_audio

SPEAKERS = "ljspeech", "john"
TRAIN, TEST = range(1, 9), range(57, 61)


def trained(sources, targets):
    return hmmvc.train(sources, targets, method="lse", states=2)


def summary(converter, sources, targets):
    """The model's pitch in cents, and its mean scores."""
    outputs = [converter.convert(*source) for source in sources]
    # At another rate, so that the top of the band, which resampling empties, is not scored.
    targets = [(resample(wave, rate, 44_100), 44_100) for wave, rate in targets]
    scores = [hmmvc.score(*pair) for pair in zip(outputs, targets, strict=True)]
    return (
        1200 * converter.parameters.speaker.pitch.level,
        np.mean([score.mcd_db for score in scores]),
        np.mean([score.f0_error_cent for score in scores]),
    )


def sides(numbers):
    return [[(sentence(number, speaker), RATE) for number in numbers] for speaker in SPEAKERS]


@pytest.fixture(scope="module")
def converter():
    return trained(*sides(TRAIN))


@pytest.fixture(scope="module")
def expected(converter):
    return summary(converter, *sides(TEST))


def padded(wave, rng):
    """With up to two seconds before and after: of silence, faint noise, or faint hum."""
    wave = np.pad(wave, rng.integers(0, 2 * RATE, 2))
    backgrounds = [0, noise(len(wave), -70, rng.integers(99)) * (wave == 0), hum(len(wave), -50)]
    return wave + backgrounds[rng.integers(3)]


@pytest.mark.parametrize("seed", range(2))
def test_order_padding_and_container_leave_pitch_and_scores_alike(expected, tmp_path, seed):
    rng = np.random.default_rng(seed)

    def saved(wave):
        path = tmp_path / f"{rng.integers(10**9)}{rng.choice(['.wav', '.flac', '.m4a'])}"
        write_audio(path, [through(padded(wave, rng), RATE, 44_100)], 44_100)
        return path

    files = [[saved(wave) for wave, _ in side] for side in sides(rng.permutation(TRAIN))]
    sources, targets = sides(TEST)
    sources = [(padded(wave, rng), rate) for wave, rate in sources]
    pitch, mcd_db, f0_error = summary(trained(*files), sources, targets)
    assert pitch == pytest.approx(expected[0], abs=8)
    assert mcd_db == pytest.approx(expected[1], abs=0.2)
    assert f0_error == pytest.approx(expected[2], abs=25)


def test_the_pitch_does_not_follow_the_last_recordings():
    sources, targets = sides(TRAIN[:5])
    targets[-2:] = [(resample(wave, RATE, 12_000), RATE) for wave, _ in targets[-2:]]
    forwards, backwards = (trained(sources[::step], targets[::step]) for step in (1, -1))
    assert forwards.parameters.speaker.pitch.level == backwards.parameters.speaker.pitch.level


@pytest.mark.parametrize("quieter_db", [6, 12, 30])
def test_a_soft_sentence_stays_as_much_softer_and_keeps_its_voice(converter, quieter_db):
    loud, soft = np.pad(sentence(59), 2000), np.pad(sentence(60), 2000)
    both = np.concatenate([loud, soft * 10 ** (-quieter_db / 20)])
    first, second = np.split(converter.convert(both, RATE).wave, [len(loud)])
    assert db(first, second) == pytest.approx(quieter_db + db(loud, soft), abs=2)
    assert voiced_share(second) > 0.85 * voiced_share(soft)


@pytest.mark.parametrize("factor", [0.3, 2.5])
def test_a_voice_far_from_the_sources_stays_voiced(converter, factor):
    features = hmmvc.analyse((sentence(), RATE))
    moved = hmmvc.synthesise(replace(features, f0=factor * features.f0))
    assert voiced_share(converter.convert(*moved).wave) > 0.85 * voiced_share(moved.wave)


def test_a_slow_glide_has_no_step_where_it_is_cut(converter):
    glide = tone(np.geomspace(150, 300, 24 * RATE))
    f0 = correlation.track(converter.convert(glide, RATE).wave, RATE)[400:-400]
    assert np.abs(12 * np.log2(f0[10:] / f0[:-10])).max() < 0.5


@pytest.mark.parametrize(
    ("lowest_hz", "shift", "renderer"), [(220, 0, "hybrid"), (70, 3, "hybrid"), (440, -5, "world")]
)
def test_a_sung_scale_keeps_its_notes_in_the_octave_nearest_the_target(
    converter, lowest_hz, shift, renderer
):
    notes = lowest_hz * 2 ** (np.array([0, 2, 4, 5, 7, 9, 11, 12]) / 12)
    how = hmmvc.Rendering(keep_melody=True, pitch_shift=shift, renderer=renderer)
    sung = converter.convert(tone(notes.repeat(RATE // 2)), RATE, how).wave
    heard = np.array([lowest_harmonic(note[1000:-1000]) for note in np.split(sung, 8)])
    octaves = np.log2(heard / notes) - shift / 12
    assert 1200 * np.abs(octaves - round(octaves[0])).max() < 10
    level = np.median(np.log2(heard)) - shift / 12
    assert abs(level - converter.parameters.speaker.pitch.level) < 0.6


@pytest.mark.parametrize("hertz", [50, 100, 400, 1000])
def test_a_note_of_any_height_stays_voiced(converter, hertz):
    note = np.pad(tone(np.full(RATE, float(hertz))), 2000)
    assert voiced_share(converter.convert(note, RATE).wave[2400:-2400]) > 0.95


def lowest_harmonic(wave):
    """In Hz, from the spectrum, so that the product's pitch tracker does not judge itself."""
    spectrum = np.abs(np.fft.rfft(wave * np.hanning(len(wave)), 16 * RATE))
    return find_peaks(spectrum, height=0.1 * spectrum.max())[0][0] / 16


def voiced_share(wave):
    return np.mean(correlation.track(wave, RATE) > 0)
