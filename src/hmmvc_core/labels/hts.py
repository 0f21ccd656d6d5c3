"""HTS label files and HTK master label files."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from hmmvc_core.arrays import Bools, Ints
from hmmvc_core.errors import InputError
from hmmvc_core.labels.text import Line, excerpt, filled_lines, line_error, stem_of, unquoted

SILENCES = frozenset({"pau", "sil", "sp", "silB", "silE"})
MAX_CONTEXT_LENGTH = 2_000
MAX_LABEL_LINES = 200_000
MAX_LABEL_SECONDS = 4 * 3600

_TICKS_PER_SECOND = 10_000_000  # HTK counts time in units of 100 ns.
_TICKS_PER_FRAME = 50_000
_MAX_GAP_TICKS = 500_000
_MLF_HEADER = "#!MLF!#"
_NEXT_ALTERNATIVE = "///"  # A recogniser lists its guesses with the best one first.
_LABEL_SUFFIXES = frozenset({".lab", ".rec", ".txt", ".wav"})

_TIME = r'"?([-+]?(?:[0-9]++[.,]?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)"?'
# HTK allows scores and words after the context.
_TIMED = re.compile(rf"{_TIME}\s++{_TIME}\s++(\S+).*")
_TIMED_CELLS = re.compile(rf"{_TIME} *+([,;]) *+{_TIME} *+\2 *+(\S+)")
_ONLY_TIME = re.compile(r"[0-9.]{3,}")
_COMMENT = re.compile(r"//|#+\s|[,;]{2,}\Z")  # Alone, `#` and `,` may be phones.
_STATE = re.compile(r"(.+)\[([0-9]{1,2})\]")
# HTK's aligner writes `start end s2 score phone`, and names the phone on its first state alone.
_NUMBERED_STATE = re.compile(r"(\S++\s++\S++)\s++s([0-9]{1,2})(?:\s++-?[0-9.]++)?(?:\s++(\S+).*)?")
_CENTRAL_PHONE = re.compile(r"(?:[^-+]*+-)?([^+]*)")


@dataclass(frozen=True, eq=False)
class Label:
    """The N phones of one utterance, each named with its context."""

    contexts: tuple[str, ...]
    boundaries: Ints | None = None  # (N + 1,) in 5 ms frames. They never fall, but may repeat.
    words: tuple[tuple[str, int, int], ...] = ()  # If known, each with its first and end phone.

    @property
    def phones(self) -> tuple[str, ...]:
        """The central phones: `c` of `a^b-c+d=e`, or the whole of a bare name."""
        matches = map(_CENTRAL_PHONE.match, self.contexts)
        return tuple(match[1] or match.string for match in matches if match)


class _Segment(NamedTuple):
    number: int  # Of its line.
    context: str
    times: tuple[float, float] | None


def parse_label(text: str, name: str) -> Label:
    """Read one utterance's label file: timed or not, by phone or by state."""
    if not is_master_label_file(text):
        return _label(filled_lines(text, name, limit=MAX_LABEL_LINES), name)
    label, *others = parse_labels(text, name).values()
    if others:
        raise InputError(
            f"{name}: it is a master label file of {len(others) + 1} utterances, where one is "
            "needed. Give each its own file."
        )
    return label


def is_master_label_file(text: str) -> bool:
    """Whether the text is for `parse_labels`."""
    return _MLF_HEADER in text


def parse_labels(text: str, name: str) -> dict[str, Label]:
    """Read a master label file into the label of each stem."""
    labels: dict[str, Label] = {}
    stem = None
    body: list[Line] = []
    for number, line in filled_lines(text, name):
        if line == _MLF_HEADER or (_COMMENT.match(line) and line != _NEXT_ALTERNATIVE):
            continue
        if stem is None:
            stem = _entry_stem(line, name, number)
            if stem in labels:
                raise line_error(name, number, f"{excerpt(stem)} is labelled twice. Remove one.")
        elif line == ".":
            labels[stem] = _label(body, f"{name} ({stem})")
            stem, body = None, []
        elif line.startswith('"') and line.endswith(('.lab"', '.rec"')):
            break
        else:
            body.append((number, line))
    if stem is not None:
        raise InputError(
            f"{name}: the label of {excerpt(stem)} has no end. Close it with a line of one full "
            "stop, or copy the file again if it was cut off."
        )
    if not labels:
        raise InputError(f"{name}: it holds no labels. Is it the right file?")
    return labels


def format_states(label: Label, state_ends: Ints) -> str:
    """Write a state-level label file, given the (N, 5) frames of the audio at which states end."""
    end = 0 if label.boundaries is None else int(label.boundaries[0])
    end = end if end < state_ends[0, 0] else 0  # An alignment may start before the label did.
    lines = []
    for context, ends in zip(label.contexts, state_ends.tolist(), strict=True):
        for state, next_end in enumerate(ends, start=2):  # HTK's state 1 emits nothing.
            start, end = end, next_end
            lines.append(
                f"{start * _TICKS_PER_FRAME} {end * _TICKS_PER_FRAME} {context}[{state}]\n"
            )
    return "".join(lines)


def check_duration(label: Label, seconds: float, label_name: str, audio_name: str) -> None:
    """Refuse a label that is far longer or shorter than its audio."""
    if label.boundaries is None:
        n_phones = len(label.contexts)
        extent = f"it has {n_phones} phones"
        # Five states of a frame each, up to slow speech with long silences around it.
        fits = 0.025 * n_phones <= seconds <= 0.5 * n_phones + 5
    else:
        labelled = label.boundaries[-1] * _TICKS_PER_FRAME / _TICKS_PER_SECOND
        extent = f"its last phone ends at {labelled:.2f} s (times are in 100 ns units or seconds)"
        fits = seconds - max(1.0, seconds / 3) <= labelled <= seconds + 0.25
    if not fits:
        raise InputError(
            f"{label_name}: {extent}, but {audio_name} lasts {seconds:.2f} s. "
            "Check that both belong to the same utterance."
        )


def _entry_stem(line: str, name: str, number: int) -> str:
    path = unquoted(line)
    if '"' in path or (path == line and not path.endswith(tuple(_LABEL_SUFFIXES))):
        raise line_error(
            name,
            number,
            f'{excerpt(line)} starts no utterance. Write "*/NAME.lab", then its phones, '
            "then a line of one full stop.",
        )
    stem = stem_of(path, _LABEL_SUFFIXES, name, number)
    # Folders after `*/` are part of the utterance's name. Others only say where the file once was.
    return stem if path.startswith("*/") else stem.rpartition("/")[2]


def _label(lines: list[Line], name: str) -> Label:
    best = takewhile(lambda line: line[1] != _NEXT_ALTERNATIVE, lines)
    segments = _segments(_named_states([ln for ln in best if not _COMMENT.match(ln[1])]), name)
    if not segments:
        raise InputError(f"{name}: it holds no phones. Write one a line, or remove the file.")
    contexts, firsts = [], []
    previous = "", 0
    for index, segment in enumerate(segments):
        match = _STATE.fullmatch(segment.context)
        context, state = (match[1], int(match[2])) if match else (segment.context, 0)
        if context != previous[0] or state <= previous[1]:
            contexts.append(context)
            firsts.append(index)
        previous = context, state
    frames = _boundaries(segments, name)
    return Label(tuple(contexts), None if frames is None else frames[[*firsts, -1]])


def _named_states(lines: list[Line]) -> list[Line]:
    """Rewrite the state lines of HTK's aligner as `start end phone[2]`, and leave any others."""
    named, phone = [], None
    for number, line in lines:
        state = _NUMBERED_STATE.fullmatch(line)
        if not (state and (phone := state[3] or phone)):
            return lines
        named.append((number, f"{state[1]} {phone}[{state[2]}]"))
    return named


def _segments(lines: list[Line], name: str) -> list[_Segment]:
    texts = [line for _, line in lines]
    first_timed = next((index for index, line in enumerate(texts) if _timed_fields(line)), 0)
    if first_timed and texts[first_timed - 1] == "#":
        # Festival's own format: a header that ends in `#`, then `end colour phone`.
        rows = [_segment(line, name) for line in lines[first_timed:]]
        ends = [0.0, *(row.times[0] if row.times else 0.0 for row in rows)]
        return [
            row._replace(times=row.times and times)
            for row, times in zip(rows, pairwise(ends), strict=True)
        ]
    has_header = first_timed == 1 and texts[0].lower().lstrip('"').startswith(("start", "begin"))
    return [_segment(line, name) for line in lines[has_header:]]


def _timed_fields(line: str) -> tuple[str, ...] | None:
    if match := _TIMED_CELLS.fullmatch(line):
        return match.group(1, 3, 4)
    match = _TIMED.fullmatch(line)
    return match.groups() if match else None


def _segment(line: Line, name: str) -> _Segment:
    number, context = line
    times = None
    if fields := _timed_fields(context):
        start, end, context = fields
        times = float(start.replace(",", ".")), float(end.replace(",", "."))
    elif len(context.split(maxsplit=1)) > 1 or _ONLY_TIME.fullmatch(context):
        raise line_error(
            name,
            number,
            f"cannot read {excerpt(context)}. Write `start end context`, or the context alone, "
            "for one phone a line.",
        )
    context = unquoted(context)
    if not 0 < len(context) <= MAX_CONTEXT_LENGTH:
        raise line_error(
            name,
            number,
            f"its context has {len(context):,} characters. Use 1 to {MAX_CONTEXT_LENGTH:,}.",
        )
    return _Segment(number, context, times)


def _boundaries(segments: list[_Segment], name: str) -> Ints | None:
    """The frames at which the segments start, and then the one at which the last ends."""

    def refuse_any(faults: Bools, problem: str) -> None:
        if faults.any():
            raise line_error(name, segments[faults.argmax()].number, problem)

    timed = np.array([segment.times is not None for segment in segments])
    refuse_any(timed != timed[0], "only some lines have times. Give times on all, or on none.")
    times = np.array([segment.times for segment in segments if segment.times])
    if not (times > 0).any():  # Front ends write 0 or -1 for times that they do not know.
        return None
    refuse_any(
        (times.min(axis=1) < 0) | (times.max(axis=1) > MAX_LABEL_SECONDS * _TICKS_PER_SECOND),
        f"a time lies outside 0 to {MAX_LABEL_SECONDS // 3600} hours. "
        "Write times in 100 ns units or in seconds.",
    )
    # In HTK's units, the longest label in seconds would be under a frame, so the two never clash.
    unit = _TICKS_PER_SECOND if times.max() <= MAX_LABEL_SECONDS else 1
    starts, ends = np.rint(times.T * unit)
    refuse_any(ends < starts, "it ends before it starts. Correct its times.")
    refuse_any(
        np.abs(starts - np.append(starts[0], ends[:-1])) > _MAX_GAP_TICKS,
        "it does not start where the line before it ends. Put the lines in order, "
        "and label any gap as `pau`.",
    )
    ticks = np.maximum.accumulate(np.append(starts, ends[-1]))
    return np.rint(ticks / _TICKS_PER_FRAME).astype(np.int64)
