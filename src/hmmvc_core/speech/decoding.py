"""Decoding a file's sound with FFmpeg: all of it, or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError

_BLOCK_SAMPLES = 2**16
_SLACK_S = 0.25  # A stated length may include the codec's padding, or a video's last picture.
_WITHOUT_LENGTH = "aac", "amr", "mp3"  # FFmpeg guesses it, unless an MP3 has an index frame.
_STREAMED_BYTES = 0x7F00_0000  # A program that writes WAV to a pipe promises at least this much.
_OGG_PAGE_BYTES = 2**16
_TRUNCATED = "it is truncated (it ends before its header says). Copy it again."


class Decoder:
    """The main sound track of an open file, at the rate and with the channels that it starts in."""

    def __init__(self, file: BinaryIO, max_seconds: float) -> None:
        self.name = str(getattr(file, "name", "the recording"))
        self._file, self._max_seconds = file, max_seconds
        self._check_size()
        with self._opened() as container:
            if (container.duration or 0) > max_seconds * av.time_base:
                self._check_length(sum(map(_seconds, container.demux(self._track(container)))))
        with self._opened() as container:
            if not (first := next(self._frames(container), None)):
                raise self._refusal("it is empty (it holds no samples). Replace or remove it.")
        self.rate, self._layout, self.channels = first.rate, first.layout, first.layout.nb_channels

    def blocks(self) -> Iterator[Floats]:
        """Yield consecutive (samples, channels) blocks in float32, from the start."""
        with self._opened() as container:
            # A broadcast, or files that were joined, may change their form on the way.
            for _, frames in groupby(self._frames(container), _form):
                resampler = av.AudioResampler("flt", self._layout, self.rate, _BLOCK_SAMPLES)
                for frame in chain.from_iterable(map(resampler.resample, chain(frames, [None]))):
                    block = np.asarray(frame.to_ndarray(), np.float32).reshape(-1, self.channels)
                    if not np.isfinite(block).all():
                        raise self._refusal("it holds NaN or infinite samples. Export it again.")
                    yield block

    @contextmanager
    def _opened(self) -> Iterator[InputContainer]:
        self._file.seek(0)
        try:
            # Without protocols, a playlist cannot make FFmpeg open other files or addresses.
            options = {"protocol_whitelist": "none"}
            with av.open(self._file, "r", options=options, metadata_errors="ignore") as container:
                yield container
        except av.FFmpegError as error:
            raise self._refusal(
                "it is damaged, truncated, joined from several files, or not audio "
                f"({error.strerror}). Export it again, or remove it."
            ) from error

    def _track(self, container: InputContainer) -> av.AudioStream:
        if not isinstance(track := container.streams.best("audio"), av.AudioStream):
            raise self._refusal("it has no sound track. Replace or remove it.")
        return track

    def _frames(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        track, kind = self._track(container), container.format.name
        decoded = reached = 0.0
        for packet in container.demux():
            reached = max(reached, _seconds(packet, packet.pts or 0))
            if packet.stream is track:
                if packet.is_corrupt and kind != "wav":  # So ends every WAV from a pipe.
                    raise self._refusal("it is damaged or truncated. Copy it again.")
                for frame in track.decode(packet):
                    decoded += frame.samples / frame.rate
                    yield frame
                self._check_length(decoded)
        guessed = kind in _WITHOUT_LENGTH and not track.start_time
        stated = 0 if guessed else (container.duration or 0) / av.time_base
        if max(reached, decoded) < stated - _SLACK_S:
            raise self._refusal(_TRUNCATED)

    def _check_length(self, seconds: float) -> None:
        if seconds > self._max_seconds:
            raise self._refusal(
                f"it lasts longer than the limit of {self._max_seconds / 60:.0f} minutes. "
                "Cut it into shorter recordings."
            )

    def _check_size(self) -> None:
        """FFmpeg takes a WAV or Ogg file that was cut off for a shorter one, so look at its end."""
        size = self._file.seek(0, os.SEEK_END)
        if size == 0:
            raise self._refusal("it is empty. Replace or remove it.")
        start = self._bytes(0, 8)
        if start.startswith(b"RIFF"):
            promised = int.from_bytes(start[4:], "little")
            if size < promised < _STREAMED_BYTES:
                raise self._refusal(_TRUNCATED)
            if self._bytes(promised + 8, 4) == b"RIFF":
                raise self._refusal("it is several WAV files in a row. Join them in an editor.")
        if start.startswith(b"OggS"):
            end = self._bytes(max(0, size - _OGG_PAGE_BYTES), _OGG_PAGE_BYTES)
            page = end[end.rfind(b"OggS") :]
            # Byte 26 counts the segments, whose lengths follow it.
            if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
                raise self._refusal(_TRUNCATED)

    def _bytes(self, start: int, count: int) -> bytes:
        self._file.seek(start)
        return self._file.read(count)

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.name}: {cause}")


def _form(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.rate, frame.layout.name, frame.format.name


def _seconds(packet: av.Packet, start: int = 0) -> float:
    """When a packet ends, if it starts so many of its own ticks in."""
    return (start + (packet.duration or 0)) * float(packet.time_base or 0)
