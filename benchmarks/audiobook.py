"""A voice from chapters beside one from separate sentences, and how the cost of cutting grows."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from corpora import RATE, RECOGNISER, Data, fresh
from measuring import HMMVC, measure, publish
from quality import cells, headings, metrics

_TRAIN, _TEST, _CHAPTERS = 540, 50, 6
_MISSING_SHARE = 0.03
_COLUMNS = {
    "mcd_db": ("On features, dB", ".2f"),
    "audio_mcd_db": ("On audio, dB", ".2f"),
    "wer": ("Word errors", ".1%"),
}
_PLACE = re.compile(r"(ch\d) (?:at )?(\d+):(\d\d\.\d)(?: to (\d+):(\d\d\.\d))?")
_SENTENCES = 300, 1_200, 4_800  # A quarter of an hour, one hour, and nearly four.
_CUT = """
import sys
from pathlib import Path
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.segmentation.dividing import divide_by_text
from hmmvc_core.segmentation.frames import RATE, Frames
from hmmvc_core.speech.audio import read_audio

audio = Path(sys.argv[1])
frames, text = Frames.of(read_audio(audio, RATE).wave), audio.with_suffix(".txt").read_text()
[(pieces, strays)] = divide_by_text([frames], [text], FrontEnd())
print(len(pieces), len(strays))
"""


class Place(NamedTuple):
    """The middle of a sentence that is read, but is not in the text."""

    chapter: str
    seconds: float


def make_book(data: Data, folder: Path, *, straying: bool) -> list[Place]:
    """Write the chapters with their texts, and the test sentences as separate files.

    If the reader strays, some sentences are missing from the texts, and a passage of three more is
    read in the middle of the second chapter.
    """
    texts = data.prompts
    stems = list(texts)
    chapters = np.reshape(stems[:_TRAIN], (_CHAPTERS, -1)).tolist()
    unwritten = set()
    if straying:
        passage, middle = stems[_TRAIN:-_TEST], len(chapters[1]) // 2
        chapters[1][middle:middle] = passage
        count = round(_MISSING_SHARE * _TRAIN)
        unwritten = {*np.random.default_rng(0).choice(stems[:_TRAIN], count, False), *passage}
    recordings = {f"ch{number}": read for number, read in enumerate(chapters, start=1)}
    folder.mkdir()
    places = []
    for name, read in (recordings | {stem: [stem] for stem in stems[-_TEST:]}).items():
        waves = [soundfile.read(data.speakers[0] / f"{stem}.flac")[0] for stem in read]
        soundfile.write(folder / f"{name}.flac", np.concatenate(waves), RATE)
        (folder / f"{name}.txt").write_text(" ".join(texts[s] for s in read if s not in unwritten))
        lengths = np.array([len(wave) for wave in waves]) / RATE
        middles = zip(read, np.cumsum(lengths) - lengths / 2, strict=True)
        places += [Place(name, seconds) for stem, seconds in middles if stem in unwritten]
    return places


def named(run: Path, places: Sequence[Place]) -> list[str]:
    """How many of the true places a run's remarks name, and how many other places."""
    remarks = run / "remarks.txt"
    spans = {
        (chapter, 60 * int(a) + float(b), 60 * int(c or a) + float(d or b))
        for chapter, a, b, c, d in _PLACE.findall(remarks.read_text() if remarks.exists() else "")
    }
    hits = [
        (place, span)
        for place in places
        for span in spans
        if place.chapter == span[0] and span[1] < place.seconds < span[2]
    ]
    others = spans - {span for _, span in hits}
    return [f"{len({place for place, _ in hits})} of {len(places)}", str(len(others))]


def voices(data: Data) -> None:
    cases = {"543 separate files": (data.from_transcripts, [])}
    for name, straying in ("Six chapters", False), ("The same, with strays", True):
        book = fresh(f"book-{len(cases)}")
        places = make_book(data, book, straying=straying)
        cases[name] = ["voice", book, "--transcripts", book], places
    rows = [["Built from", "CPU s", *headings(_COLUMNS), "Strays named", "Other places named"]]
    for name, (arguments, places) in cases.items():
        run = fresh(f"book-voice-{len(rows)}")
        cost = measure(HMMVC, *arguments, "--test", _TEST, "-o", run)
        measure(HMMVC, *arguments, "--test", _TEST, "--recogniser", RECOGNISER, "-o", run)
        scores = cells(metrics(run)[0], _COLUMNS)
        rows.append([name, f"{cost.cpu_s:.0f}", *scores, *named(run, places)])
    publish("voices.md", "audiobook", rows)


def growth(data: Data) -> None:
    texts = list(data.prompts.values())
    rows = [["Minutes", "Sentences", "Pieces", "Places named", "CPU s", "Peak MB"]]
    for count in _SENTENCES:
        audio = fresh("long-book") / "book.flac"
        minutes = data.joined(data.speakers[0], count, audio)
        audio.with_suffix(".txt").write_text(" ".join(texts[i % len(texts)] for i in range(count)))
        if count == _SENTENCES[0]:
            measure(sys.executable, "-c", _CUT, audio)  # The first run compiles.
        cost = measure(sys.executable, "-c", _CUT, audio)
        pieces, strays = map(int, cost.printed.split())
        counts = (f"{value:,.0f}" for value in (minutes, count, pieces, strays))
        rows.append([*counts, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:,.0f}"])
    publish("voices.md", "cutting", rows)


def main(data: Data) -> None:
    voices(data)
    growth(data)
