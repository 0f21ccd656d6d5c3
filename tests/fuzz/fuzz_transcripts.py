"""Fuzz the readers of transcripts and lists."""

import unicodedata
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["hmmvc_core"]):
    from harness import fuzz

    from hmmvc_core.errors import InputError
    from hmmvc_core.labels.lists import parse_stems
    from hmmvc_core.labels.transcripts import parse_transcripts

SEEDS = [
    '( a1 "Say \\"no\\"." )\n( a2 "Yes." )\n',
    'a1|"Dr. No|"Doctor No\na2|so."|so."\n',
    'Title\nid,path,text\n1,wavs/a1.wav,"One,\n""two"""\n',
    "a1\tOne two\na2\tThree\n",
    "a1;One; two\na2;1;000\n",
    '"a 1" One, two\na2 Three\n',
]
TOKENS = ["file", "text", "utterance", "normalized", ".wav", '""', "sep=", "\r\n", "\u0301", "\xa0"]


def check_stems(stems):
    assert stems
    for stem in stems:
        assert stem.strip()
        assert all(stem.split("/"))
        assert unicodedata.is_normalized("NFC", stem)


def check(text):
    with suppress(InputError):
        check_stems(parse_stems(text, "x"))
    transcripts = parse_transcripts(text, "x")
    check_stems(transcripts)
    assert all(words and words == " ".join(words.split()) for words in transcripts.values())


if __name__ == "__main__":
    fuzz(check, SEEDS, TOKENS)
