# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_phrases, label_text, questions_for
from hmmvc_core.labels.hts import parse_label
from hmmvc_core.labels.phonetics import features_of
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.transcripts import parse_transcripts

DEMO = Path(__file__).parents[2] / "demo/corpus/transcripts.tsv"
SENTENCES = list(parse_transcripts(DEMO.read_text(), DEMO.name).values())


@pytest.fixture(scope="module")
def labels():
    return [label_text(sentence) for sentence in SENTENCES]


@pytest.fixture(scope="module")
def questions(labels):
    return questions_for(labels)


def values(label, key):
    """One named value of each phone that is not a pause."""
    fields = [dict(f.split(":") for f in context.split("/")[1:-1]) for context in label.contexts]
    return [own[key] for own, phone in zip(fields, label.phones, strict=True) if phone != "pau"]


def test_a_sentence_has_its_phones_between_pauses():
    label = label_text("Yes, the car.")
    assert " ".join(label.phones) == "pau j ɛ s pau ð ə k ɑː ɹ pau"
    assert label.contexts[2].startswith("pau^j-ɛ+s=pau/")
    assert label.boundaries is None


def test_contexts_count_phones_syllables_and_words():
    label = label_text("A banana fell?")
    assert " ".join(label.phones[1:-1]) == "ɐ b ɐ n æ n ə f ɛ l"
    expected = {
        "syl_fw": "0 01 01 01 012",
        "word_bw": "0 54 32 10 210",
        "word_syl_fw": "0 00 11 22 000",
        "phrase_syl_bw": "4 33 22 11 000",
        "phrase_word_fw": "0 11 11 11 222",
        "content": "0 11 11 11 111",
        "next_stress": "0 22 00 22 000",
        "to_accent": "1 00 11 00 000",
        "accents_fw": "0 00 00 11 111",
    }
    for key, digits in expected.items():
        assert "".join(values(label, key)) == digits.replace(" ", ""), key
    assert set(values(label, "ends")) == {"question"}


def test_consonants_join_the_next_syllable_where_they_can():
    (phrase,) = FrontEnd().phrases("extra window")
    syllables = ["".join(syllable.symbols) for word in phrase.words for syllable in word]
    assert syllables == ["ɛk", "stɹə", "wɪn", "doʊ"]


@pytest.mark.parametrize(
    ("text", "endings"),
    [
        ("Dr. J. Smith of the U.S. paid 1,000.50 at 10:30", "stop"),
        ('He said "No!" Then (slowly) left... why?', "exclamation comma comma stop question"),
        ("one; two -- three—four,five", "colon comma comma comma stop"),
        ("Pens, ink etc. and paper", "comma stop"),
        ("no capitals. two sentences", "stop stop"),
        ("So do I. Look (there).", "stop comma stop"),
        ("I was 21. Then I left.", "stop stop"),
        ("I was 21. Tom was older.", "stop stop"),
        ("We chose plan B. Then we left.", "stop stop"),
        ("It is long. it grew.", "stop stop"),
        ("Ask Sam Hill Jr. Then go at 9 p.m. It is late.", "stop stop stop"),
        ("See Fig. 3 and p. 12 of Vol. 2 by John F. Kennedy", "stop"),
        ("A heading\nThe sentence under it.", "stop stop"),
        ("# A heading\nin lower case\n- an item\n- another", "stop stop stop stop"),
        ("A line that an editor broke for its width, just before\nLondon", "comma stop"),
        ("We met Mr.\nSmith", "stop"),
        (f"{'On and on ' * 12}until\n1920", "stop"),
        ("A heading\n\nA line\nthat wraps", "stop stop"),
    ],
)
def test_phrases_break_at_punctuation_but_not_inside_numbers_or_abbreviations(text, endings):
    assert [phrase.ending for phrase in FrontEnd().phrases(text)] == endings.split()


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("42 cats", "forty two cats"),
        ("THE END OF IT", "the end of it"),
        ("STOP IT!", "stop it!"),
        ("He cried STOP IT at the US GDP", "he cried stop it at the US GDP"),
        ("This is **very** good.", "This is very good."),
        ("> _Read_ `this` [page](https://example.org/a)\n\n* * *", "Read this page"),
        ("soft\u00adware", "software"),
        ("ﬁne ｃａｔｓ…", "fine cats..."),
        ("it’s cafe\u0301", "it's café"),
        ("good\x00day\x01", "good day"),
    ],
)
def test_other_spellings_sound_the_same(text, same):
    assert label_text(text).phones == label_text(same).phones


@pytest.mark.parametrize(
    ("language", "text", "phones"),
    [
        ("en-us", "blorfing", "b l ɔː ɹ f ɪ ŋ"),
        ("DE", "Zwölf, Team", "ts v œ l f pau t iː m"),
        ("fr_FR", "bon", "b ɔ̃"),
        ("ru", "мир", "mʲ i r"),
        ("ja", "あ、き", "ä pau k i"),
    ],
)
def test_unknown_words_and_other_languages(language, text, phones):
    assert " ".join(label_text(text, language).phones[1:-1]) == phones


def test_tones_are_values_of_the_syllable_and_not_phones():
    label = label_text("thế chào", "vi")
    assert " ".join(label.phones[1:-1]) == "t e tʃ aː w"
    assert values(label, "tone") == list("33222")


def test_the_four_tones_of_mandarin_answer_differently():
    labels = [label_text(syllable, "cmn") for syllable in "妈麻马骂"]
    assert [values(label, "contour")[-1] for label in labels] == ["55", "35", "214", "51"]
    answers = questions_for(labels).answer([label.contexts[2] for label in labels])
    assert len({row.tobytes() for row in answers}) == 4


def test_each_written_word_has_its_own_phones_though_espeak_joins_some():
    label = label_text("“One of the cars,” in the well-known $5 lot")
    words = {word: "".join(label.phones[first:end]) for word, first, end in label.words}
    assert list(words) == ["One", "of", "the", "cars", "in", "well-known", "five", "dollars", "lot"]
    assert [words[each] for each in ("of", "the", "in", "cars")] == ["ʌv", "ðə", "ɪn", "kɑːɹz"]


def test_a_lone_greek_letter_is_read_by_its_name():
    assert label_text("an α ray").phones[3:7] == label_text("alpha").phones[1:-1]


@pytest.mark.parametrize(
    ("text", "phones", "parts"),
    [
        ("Ŋá̱ka, tí", "ŋ á̱ k a pau t í", "ononon"),
        ("Баяр", "б а я р", "onnc"),
        ("किम", "क ि म", "onc"),
    ],
)
def test_a_voice_on_letters_tells_vowels_from_consonants(text, phones, parts):
    label = label_text(text, "letters")
    assert " ".join(label.phones[1:-1]) == phones
    assert "".join(part[0] for part in values(label, "part")) == parts


@pytest.mark.parametrize(
    ("symbol", "features"),
    [("tʃ", "As0_0_0__"), ("aʊ", "VC150B0__"), ("ɔ̃", "VB141_0N_"), ("bʰ", "Pb1_0_0A_")],
)
def test_features_follow_the_ipa_chart(symbol, features):
    assert "".join(features_of(symbol)) == features


def test_an_unseen_phone_answers_the_questions_of_its_classes(labels, questions):
    label = label_text("Buch", "de")
    assert label.phones[3] == "x"
    assert not any("x" in seen.phones for seen in labels)
    true = {questions.names[i] for i in np.flatnonzero(questions.answer(label.contexts)[3])}
    assert {"C-fricative", "C-velar", "C-voiceless_consonant", "L-vowel", "R-silence"} <= true
    assert not {"C-vowel", "C-voiced", "C-plosive"} & true


def test_questions_differ_and_tell_all_phones_apart(labels, questions):
    answers = questions.answer([context for label in labels for context in label.contexts])
    assert answers.any(axis=0).all()
    assert not answers.all(axis=0).any()
    assert len({column.tobytes() for column in answers.T}) == len(questions)
    phones = np.array([phone for label in labels for phone in label.phones])
    assert all(((phones == phone) == answers.T).all(axis=1).any() for phone in set(phones))


def test_threads_and_languages_do_not_disturb_each_other():
    jobs = [(text, language) for text in SENTENCES[:15] for language in ("en-us", "de")]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda job: label_text(*job).contexts, jobs))
    assert threaded == [label_text(*job).contexts for job in reversed(jobs)][::-1]


@pytest.mark.parametrize(
    ("text", "language", "message"),
    [
        ("", "en-us", "nothing to say"),
        (" ... ?! ", "en-us", "nothing to say"),
        ("", "klingonese", "no language 'klingonese'"),
        ("a", "fo", "no language 'fo'.*`letters`"),
        ("a", "kaa", "no language 'kaa'"),
        ("a", "xex", "no language 'xex'"),
        ("Say 你好 now", "en-us", "'你好' cannot be read in en-us"),
        ("Say привет, мир!", "en-us", "'привет мир' cannot be read in en-us"),
        ("漢字 かな", "ja", "'漢字' cannot be read in ja"),
        ("ka 12 ka", "letters", "'12' cannot be read by its letters"),
        ("oui", "fr", "no language 'fr'.*fr-fr"),
        ("ja", "German", "such as de"),
        pytest.param("a" * 100_001, "en-us", "limit of 100,000", id="too long"),
    ],
)
def test_refusals(text, language, message):
    with pytest.raises(InputError, match=message):
        label_text(text, language)


def test_long_abbreviations_do_not_crash_espeak():
    script = (
        "from hmmvc_core.labels.phrasing import FrontEnd\n"
        "for text in 'k.' * 200, 'ƀ .' * 200, 'a.b.' + 'ж' * 200, '𠀀.' * 5 + '𠀀' * 99:\n"
        "    list(FrontEnd().phrases('go ' + text))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=30))
def test_any_text_gives_contexts_that_a_label_file_can_hold(text):
    label = label_phrases(FrontEnd().phrases(f"go {text}"))
    assert sum(end - first for _, first, end in label.words) == len(values(label, "part"))
    assert parse_label("\n".join(label.contexts), "x.lab").contexts == label.contexts
    assert label.phones[0] == label.phones[-1] == "pau"
