"""A recording is read whole, or refused."""

import io
import shutil
from struct import pack

import av
import numpy as np
import pytest
import soundfile
import soxr
from product import DEMO

from hmmvc_core.errors import InputError
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, as_audio, read_audio
from hmmvc_core.speech.decoding import Decoder
from hmmvc_core.speech.wav import OUTPUT_SUFFIXES, write_audio

WAVE, RATE = soundfile.read(DEMO / "ljspeech" / "demo_060.flac", dtype="float32")
WAVE /= 2
SECONDS = len(WAVE) / RATE
# By ending: FFmpeg's container and codec.
FORMATS = {
    ".wav": ("wav", "pcm_s16le"),
    ".flac": ("flac", "flac"),
    ".mp3": ("mp3", "libmp3lame"),
    ".opus": ("opus", "libopus"),
    ".webm": ("webm", "libopus"),
    ".aac": ("adts", "aac"),
    ".m4a": ("ipod", "aac"),
    ".mov": ("mov", "pcm_s24le"),
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(suffix, wave=WAVE, *, rate=RATE, into=io.BytesIO, pictures=0):
    kind, codec = FORMATS[suffix]
    content = into()
    with av.open(content, "w", kind) as container:
        video = container.add_stream("mpeg4", 1, width=16, height=16) if pictures else None
        track = container.add_stream(codec, rate, layout="stereo")
        for _ in range(pictures):
            black = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            container.mux(video.encode(black))
        frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return content.getvalue()


def read(content, **options):
    return read_audio(io.BytesIO(content), RATE, **options).wave


def likeness(wave, original=WAVE):
    """The highest correlation at any delay that a codec adds."""
    products = np.correlate(np.pad(wave, (0, 3000)), original[: len(wave)])
    return products.max() / np.linalg.norm(wave) / np.linalg.norm(original)


@pytest.mark.parametrize("suffix", FORMATS)
def test_what_phones_and_browsers_save_is_read(suffix):
    # At 48 kHz, the delay of raw AAC would be no whole number of our samples.
    wave = read(encoded(suffix, rate=32_000 if suffix == ".aac" else 48_000))
    assert suffix in AUDIO_SUFFIXES
    assert len(wave) / RATE == pytest.approx(SECONDS, abs=0.05)
    assert likeness(wave) > 0.99


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".opus", ".webm", ".aac"])
def test_what_was_written_to_a_pipe_is_read_whole(suffix):
    wave = read(encoded(suffix, np.pad(WAVE, (RATE, 0)), rate=48_000, into=Pipe))
    assert len(wave) / RATE == pytest.approx(SECONDS + 1, abs=0.06)


def test_a_videos_sound_is_read_though_the_pictures_last_longer():
    assert likeness(read(encoded(".mov", pictures=9))) > 0.999


@pytest.mark.parametrize("suffix", [".flac", ".opus", ".aac"])
def test_chained_streams_are_read_whole(suffix):
    assert len(read(2 * encoded(suffix))) / RATE == pytest.approx(2 * SECONDS, abs=0.3)


def test_a_stream_that_changes_its_rate_keeps_its_speed():
    wave = read(encoded(".aac") + encoded(".aac", rate=32_000))
    assert likeness(wave[-len(WAVE) - 1000 :]) > 0.98


@pytest.mark.parametrize("suffix", [".wav", ".mp3"])
def test_joined_files_that_cannot_be_read_whole_are_refused(suffix):
    with pytest.raises(InputError, match="several"):
        read(2 * encoded(suffix))


@pytest.mark.parametrize("kind", [*FORMATS, "NIST", "AIFF", "W64", "RF64", "AU", "OGG"])
def test_a_file_that_was_cut_off_is_refused(kind):
    content = io.BytesIO(encoded(kind) if kind in FORMATS else b"")
    if kind not in FORMATS:
        soundfile.write(content, WAVE, RATE, format=kind)
    whole = content.getvalue()
    assert len(read(whole)) >= len(WAVE)
    with pytest.raises(InputError, match="truncated"):
        read(whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize("suffix", [".flac", ".opus", ".mp3", ".webm"])
def test_a_file_with_a_hole_is_refused(suffix):
    content = bytearray(encoded(suffix, np.tile(WAVE, 2)))
    start, size = len(content) // 2, len(content) // 8
    content[start : start + size] = bytes(size)
    with pytest.raises(InputError, match="damaged"):
        read(content)


def test_a_wav_whose_recorder_was_cut_off_is_read_whole_or_refused():
    content = io.BytesIO()
    soundfile.write(content, WAVE, RATE, format="WAV")

    def promising(size):
        whole = content.getvalue()
        return whole[:4] + pack("<I", 36 + size) + whole[8:40] + pack("<I", size) + whole[44:]

    assert len(read(promising(0))) == len(WAVE)
    with pytest.raises(InputError, match="more than its header says"):
        read(promising(len(WAVE)))


@pytest.mark.parametrize("suffix", [".mp3", ".wav"])
@pytest.mark.parametrize("ending", [b"TAG" + bytes(125), b"LYRICSBEGIN" + bytes(200), bytes(500)])
def test_a_tag_or_padding_at_the_end_is_no_damage(suffix, ending):
    content = encoded(suffix, rate=44_100)
    np.testing.assert_array_equal(read(content + ending), read(content))


def test_a_transport_stream_that_does_not_name_its_codec_is_read():
    content = io.BytesIO()
    with av.open(content, "w", "mpegts", options={"mpegts_m2ts_mode": "1"}) as container:
        track = container.add_stream("mp2", 48_000)
        frame = av.AudioFrame.from_ndarray(WAVE[None], "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    assert likeness(read(content.getvalue())) > 0.98


def test_of_two_sound_tracks_the_first_is_read_though_it_has_fewer_bits():
    content = io.BytesIO()
    with av.open(content, "w", "mpegts") as container:
        tracks = [container.add_stream("mp2", RATE, bit_rate=bits) for bits in (96_000, 160_000)]
        for track, wave in zip(tracks, [WAVE, WAVE[::-1].copy()], strict=True):
            frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
            frame.rate, frame.pts = RATE, 0
            container.mux([*track.encode(frame), *track.encode(None)])
    assert likeness(read(content.getvalue())) > 0.98


@pytest.mark.parametrize(
    "other",
    [
        0 * WAVE,
        -WAVE,
        0.9 * np.roll(WAVE, 8),
        np.random.default_rng(0).normal(0, 2 * WAVE.std(), len(WAVE)),
    ],
    ids=["dead", "inverted", "a second microphone", "loud hiss"],
)
def test_a_channel_with_nothing_of_its_own_changes_nothing(other):
    mixed = as_audio(np.column_stack([other, WAVE]), RATE).wave
    np.testing.assert_allclose(np.abs(mixed), np.abs(WAVE), atol=1e-6)


def test_neither_a_click_nor_padding_brings_in_a_second_microphone():
    rng = np.random.default_rng(0)
    other = 0.8 * np.roll(WAVE, 20) + rng.normal(0, WAVE.std() / 5, len(WAVE))
    other[100:140] = 0.3
    mixed = as_audio(np.pad(np.column_stack([WAVE, other]), [(RATE, RATE), (0, 0)]), RATE).wave
    np.testing.assert_allclose(mixed[RATE:-RATE], WAVE, atol=1e-6)


def test_integers_of_unknown_scale_are_refused():
    with pytest.raises(InputError, match="up to 32 bits"):
        as_audio((WAVE * 32767).astype(np.int64), RATE)


@pytest.mark.parametrize("gain", [1, 0.03])
def test_both_sides_of_an_interview_are_kept(gain):
    left, right = np.pad(WAVE, (0, len(WAVE))), gain * np.pad(WAVE, (len(WAVE), 0))
    first, second = np.split(as_audio(np.column_stack([left, right]), RATE).wave, 2)
    assert second.std() / first.std() == pytest.approx(gain, rel=0.01)


def test_floats_far_past_full_scale_are_turned_down():
    np.testing.assert_allclose(
        as_audio(2**15 * WAVE, RATE).wave, WAVE / np.abs(WAVE).max(), atol=1e-6
    )


@pytest.mark.parametrize("into", [io.BytesIO, Pipe])
def test_the_limit_holds_whether_or_not_the_length_is_stated(into):
    with pytest.raises(InputError, match="longer than the limit"):
        read(encoded(".flac", into=into), max_seconds=1)


def test_a_gap_in_the_timestamps_does_not_count_toward_the_limit():
    content = io.BytesIO()
    with av.open(content, "w", "ipod") as container:
        track = container.add_stream("aac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(WAVE[None], "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        for number, packet in enumerate([*track.encode(frame), *track.encode(None)]):
            packet.pts = packet.dts = packet.pts + 100 * RATE * (number > 10)
            container.mux(packet)
    assert len(read(content.getvalue(), max_seconds=60)) >= len(WAVE)


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_limit_is_found_without_decoding_and_refuses_nothing_shorter(suffix, monkeypatch):
    content = encoded(suffix)
    assert len(read(content, max_seconds=SECONDS + 0.25)) >= len(WAVE)
    monkeypatch.delattr(Decoder, "_decoded")
    with pytest.raises(InputError, match="longer than the limit"):
        read(content, max_seconds=1)


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("other.wav", WAVE, RATE)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match=r"list\.wav: .*not audio"):
        read_audio(tmp_path / "list.wav")


@pytest.mark.parametrize("name", ["Zoë 録音.flac", "100%d.flac", "misnamed.mp3", "no ending"])
def test_a_files_name_makes_no_difference(tmp_path, name):
    shutil.copy(DEMO / "ljspeech" / "demo_060.flac", tmp_path / name)
    np.testing.assert_array_equal(read_audio(tmp_path / name).wave, 2 * WAVE)


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
@pytest.mark.parametrize(("rate", "gain"), [(8000, 1), (22_050, 1e-3), (44_100, 1)])
def test_what_is_written_in_pieces_reads_back(tmp_path, suffix, rate, gain):
    wave = gain * soxr.resample(WAVE[:RATE], RATE, rate)[:-1]
    path = tmp_path / f"a{suffix}"
    write_audio(path, np.split(wave, [0, 999, 5000]), rate, quiet=gain < 1)
    again = read_audio(path, rate).wave
    if suffix in (".wav", ".flac"):
        np.testing.assert_allclose(
            soundfile.read(path)[0], wave, atol=2 ** (-23 if gain < 1 else -15)
        )
    assert len(again) == pytest.approx(len(wave), abs=1024)
    assert likeness(again, wave) > 0.9
