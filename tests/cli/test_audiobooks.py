"""`voice` on corpora as they come: chapters, a text for each recording, and TextGrids."""

import re

import numpy as np
import pytest
import soundfile
from product import DEMO, hmmvc, refusal

from hmmvc_core.api.voice import Voice
from hmmvc_core.corpus.inputs import read_transcripts
from hmmvc_core.labels.textgrids import parse_words

TEXTS = read_transcripts(str(DEMO / "transcripts.tsv"))
STEMS = list(TEXTS)
QUICK = "--generation", "pulled", "--mdl", 1, "--iterations", 2


def chapter(folder, name, read, written):
    """Join sentences into one recording beside its text, and return the seconds between them."""
    waves, rates = zip(*(soundfile.read(DEMO / f"john/{s}.flac") for s in read), strict=True)
    folder.mkdir(exist_ok=True)
    soundfile.write(folder / f"{name}.flac", np.concatenate(waves), rates[0])
    (folder / f"{name}.txt").write_text("\n\n".join(TEXTS[stem] for stem in written))
    return np.cumsum([0, *map(len, waves)]) / rates[0]


def test_chapters_are_cut_and_their_textgrids_can_be_trained_on_again(tmp_path):
    book, run = tmp_path / "book", tmp_path / "run"
    edges = chapter(book, "one", STEMS[:9], STEMS[:4] + STEMS[5:9])
    chapter(book, "two", STEMS[9:15], STEMS[9:15])
    chapter(book, "wrong", STEMS[15:20], STEMS[30:35])
    chapter(book, "alone", STEMS[20:21], STEMS[20:21])
    printed = hmmvc(
        "voice", book, "--transcripts", book, *QUICK, "--test", 2, "--export", "-o", run
    )
    assert "do not read their text: wrong." in printed
    stray = re.search(r"one 0:([\d.]+) to 0:([\d.]+) is not in the text", printed)
    wave, rate = soundfile.read(DEMO / f"john/{STEMS[4]}.flac")
    speech = edges[4] + np.flatnonzero(np.abs(wave) > 0.02)[[0, -1]] / rate
    assert [float(time) for time in stray.groups()] == pytest.approx(speech.tolist(), abs=0.2)
    assert "--adapt" in printed
    held_out = sorted(path.stem for path in (run / "synthesized").iterdir())
    assert held_out == ["alone", "two-0006"]

    grids = run / "exported/textgrids"
    words = parse_words((grids / "one.TextGrid").read_text(), "one", edges[-1])
    for index in 0, 3, 5, 8:
        heard = [word.text for word in words if edges[index] < word.end < edges[index + 1] + 0.05]
        assert heard == [word.strip(".,;:?!") for word in TEXTS[STEMS[index]].split()]
    assert not [word for word in words if edges[4] + 0.1 < word.start < edges[5] - 0.1]

    (tmp_path / "test.txt").write_text("two.flac\n")
    again = "--test-list", tmp_path / "test.txt", "-o", tmp_path / "again"
    hmmvc("voice", book, "--transcripts", grids, *QUICK, *again)
    assert {path.stem[:4] for path in (tmp_path / "again/synthesized").iterdir()} == {"two-"}


def test_one_recording_makes_a_voice_on_letters_that_keeps_its_lexicon(tmp_path):
    chapter(tmp_path, "book", STEMS[:12], STEMS[:12])
    (tmp_path / "words.txt").write_text("7 seven\n")
    text = "--transcripts", tmp_path / "book.txt", "--lexicon", tmp_path / "words.txt"
    run = tmp_path / "run"
    hmmvc("voice", tmp_path / "book.flac", *text, "--language", "letters", *QUICK, "-o", run)
    assert "".join(Voice.load(run).label("7 up").phones[1:-1]) == "sevenup"
    assert "cannot be read by its letters" in refusal("say", run, "--text", "мир", "-o", "-")


def test_chapters_with_the_wrong_texts_are_refused(tmp_path):
    chapter(tmp_path / "book", "one", STEMS[:10], STEMS[10:20])
    command = "voice", tmp_path / "book", "--transcripts", tmp_path / "book", "-o", tmp_path / "run"
    assert "the texts of one are not what those recordings say" in refusal(*command)


def test_one_text_for_a_folder_of_chapters_gets_advice(tmp_path):
    chapter(tmp_path / "book", "one", STEMS[:1], STEMS[:1])
    (tmp_path / "book.txt").write_text("The Book\n\nThe end of it.")
    text = "--transcripts", tmp_path / "book.txt"
    assert "If it is a book" in refusal("voice", tmp_path / "book", *text, "-o", tmp_path / "run")


@pytest.mark.parametrize(
    "files",
    [
        {"p225/p225_001.txt": "Yes.\n"},
        {"1/p225_001.original.txt": "Y", "1/p225_001.normalized.txt": "Yes."},
        {"p225_001.lab": "\ufeffYes.\r\n", "p225_001.wav": ""},
    ],
)
def test_each_recording_may_have_a_text_file(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert dict(read_transcripts(str(tmp_path))) == {"p225_001": "Yes."}
