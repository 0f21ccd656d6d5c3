"""Decoding a file's sound with FFmpeg: all of it, or none.

FFmpeg is made for playing, so it passes over much damage in silence. Hence the checks here.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, groupby, islice
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError

_FRAMES_AT_ONCE = 64
_FULL_SCALE = {"s16": 2**15, "s32": 2**31, "flt": 1}  # NumPy converts these faster than FFmpeg.
_SLACK_S = 0.25  # A stated length may include the codec's padding, or a video's last picture.
_LONGEST_PACKET_S = 0.6  # MP4 counts a gap in the sound as a part of the packet before it.
_WITHOUT_LENGTH = "aac", "amr", "mp3"  # FFmpeg guesses it, unless an MP3 has an index frame.
_COUNTED = "flac", "ogg"  # They state how many samples they hold, and skip those that are damaged.
_LOOSE_ENDED = "mp3", "wav"  # Tags, padding or a pipe may leave their last packet undecodable.
_STREAMED_BYTES = 0x7F00_0000  # A program that writes WAV to a pipe promises at least this much.
_SMALL_BYTES = 1024  # Enough for a WAV file's header, or for a tag after its end.
_WAV_NAME_BYTES = 28  # WAV, RF64 and Wave64 all name their format within these.
_OGG_PAGE_BYTES = 2**16
_TRUNCATED = "it is truncated or damaged (it holds less than its header says). Copy it again."
_DAMAGED = "it is damaged, truncated, joined from several files, or not audio. Export it again."


class Decoder:
    """The main sound track of an open file, at the rate and with the channels that it starts in."""

    def __init__(self, file: BinaryIO, max_seconds: float) -> None:
        self.name = str(getattr(file, "name", "the recording"))
        self._file, self._max_seconds = file, max_seconds
        self._check_size()
        frames = self._frames()
        if not (first := next(frames, None)):
            raise self._refusal("it is damaged, or it is empty (it holds no samples). Replace it.")
        self._unread: Iterator[av.AudioFrame] | None = chain([first], frames)
        self._format = first.format.name if first.format.name in _FULL_SCALE else "flt"
        self.rate, self._layout, self.channels = first.rate, first.layout, first.layout.nb_channels

    def blocks(self) -> Iterator[Floats]:
        """Yield consecutive (samples, channels) blocks in float32, from the start."""
        unread, self._unread = self._unread or self._frames(), None
        # A broadcast, or files that were joined, may change their form on the way.
        for _, frames in groupby(unread, _form):
            resampler = av.AudioResampler(self._format, self._layout, self.rate)
            even = chain.from_iterable(map(resampler.resample, chain(frames, [None])))
            while parts := [frame.to_ndarray() for frame in islice(even, _FRAMES_AT_ONCE)]:
                block = np.hstack(parts, dtype=np.float32) / _FULL_SCALE[self._format]
                if not np.isfinite(block).all():
                    raise self._refusal("it holds NaN or infinite samples. Export it again.")
                yield block.reshape(-1, self.channels)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.AudioStream]]:
        # Without protocols, a playlist cannot make FFmpeg open other files or addresses.
        options = {"protocol_whitelist": "none"}
        if b"WAVE" in self._bytes(0, _WAV_NAME_BYTES).upper():
            # FFmpeg searches 16-bit samples for other codecs, at ten times the cost of reading
            # them. Transport streams need that search, so only WAV files have it cut short.
            options["max_probe_packets"] = "1"
        self._file.seek(0)
        try:
            with av.open(self._file, "r", options=options, metadata_errors="ignore") as container:
                if not (tracks := container.streams.audio):
                    raise self._refusal("it has no sound track. Replace or remove it.")
                # The one that a player starts with. FFmpeg's "best" may be a commentary.
                yield container, max(tracks, key=lambda t: Disposition.default in t.disposition)
        except av.FFmpegError as error:
            raise self._refusal(_DAMAGED) from error

    def _frames(self) -> Iterator[av.AudioFrame]:
        with self._opened() as (container, track):
            if 0 < (container.duration or 0) <= self._max_seconds * av.time_base:
                yield from self._decoded(container, track)
                return
            # A stated length may be a guess. Counting packets is far quicker than decoding them.
            tick_s, packets = float(track.time_base or 0), container.demux(track)
            lengths = (min((p.duration or 0) * tick_s, _LONGEST_PACKET_S) for p in packets)
            for seconds in accumulate(lengths):
                self._check_length(seconds - _LONGEST_PACKET_S)
        with self._opened() as (container, track):
            yield from self._decoded(container, track)

    def _decoded(self, container: InputContainer, track: av.AudioStream) -> Iterator[av.AudioFrame]:
        kind, decoded, reached, broken = container.format.name, 0.0, 0.0, False
        for packet in container.demux():
            reached = max(reached, _end(packet))
            if packet.stream is not track:
                continue
            try:
                frames = track.decode(packet)
            except av.InvalidDataError:
                frames, broken = [], True
            if broken and frames:
                raise self._refusal(_DAMAGED)
            broken |= packet.is_corrupt
            decoded += sum(frame.samples / frame.rate for frame in frames)
            self._check_length(decoded)
            yield from frames
        if broken and kind not in _LOOSE_ENDED:
            raise self._refusal(_DAMAGED)
        if _falls_short(container, track, decoded, reached):
            raise self._refusal(_TRUNCATED)

    def _check_length(self, seconds: float) -> None:
        if seconds > self._max_seconds:
            raise self._refusal(
                f"it lasts longer than the limit of {self._max_seconds / 60:.0f} minutes. "
                "Cut it into shorter recordings."
            )

    def _check_size(self) -> None:
        """FFmpeg reads a WAV or Ogg file only as far as it can, so look at where it ends."""
        size = self._file.seek(0, os.SEEK_END)
        if size == 0:
            raise self._refusal("it is empty. Replace or remove it.")
        start = self._bytes(0, 12)
        promised = int.from_bytes(start[4:8], "little")
        if start.startswith(b"RIFF") and promised < _STREAMED_BYTES:
            if size < promised:
                raise self._refusal(_TRUNCATED)
            # FFmpeg reads on past a header that promises nothing. An AVI file has several headers.
            is_wav, tagged = start.endswith(b"WAVE"), self._bytes(promised + 8, 3) == b"ID3"
            if is_wav and _SMALL_BYTES < promised < size - _SMALL_BYTES and not tagged:
                raise self._refusal(
                    "it holds more than its header says, as when a recorder was cut off or several "
                    "files were joined. Repair it, as with `ffmpeg -ignore_length 1 -i OLD NEW`."
                )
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


def _falls_short(
    container: InputContainer, track: av.AudioStream, decoded: float, reached: float
) -> bool:
    """Whether a file states more seconds than were `decoded`, or than any stream `reached`."""
    kind = container.format.name
    if kind in _COUNTED:
        return decoded < (track.duration or 0) * (track.time_base or 0) - _SLACK_S
    if kind in _WITHOUT_LENGTH and not track.start_time:
        return False
    return max(decoded, reached) < (container.duration or 0) / av.time_base - _SLACK_S


def _form(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.rate, frame.layout.name, frame.format.name


def _end(packet: av.Packet) -> float:
    """In seconds."""
    return ((packet.pts or 0) + (packet.duration or 0)) * float(packet.time_base or 0)
