"""Decision trees' questions in plain words: those made from text, and the HTS demo's."""

import re

from hmmvc_core.labels.phonetics import CLASSES

_PHONES = {
    "LL": "the phone two before",
    "L": "the previous phone",
    "C": "this phone",
    "R": "the next phone",
    "RR": "the phone two after",
}
# The classes whose names do not say what they hold.
_CLASSES = {
    "nothing": "beyond the edge of the utterance",
    "closure": "made by closing the mouth (a stop, nasal or tap)",
    "frication": "a fricative or an affricate",
    "vocoid": "a vowel, liquid or glide",
    "quiet": "a pause or a plosive",
    "diffuse": "made with the lips or teeth",
    "anterior": "made at or before the ridge behind the teeth",
    "ends_front": "a vowel that ends at the front, as in “see” or “say”",
    "ends_back": "a vowel that ends at the back, as in “too” or “go”",
    "primary": "in a syllable with primary stress",
    "stressed": "in a stressed syllable",
}
_COUNTS = {
    "syl_fw": "phones before this one in its syllable",
    "syl_bw": "phones after this one in its syllable",
    "word_fw": "phones before this one in its word",
    "word_bw": "phones after this one in its word",
    "phrase_bw": "phones after this one in its phrase",
    "since_accent": "syllables since the last primary stress or pause",
    "to_accent": "syllables until the next primary stress or pause",
    "accents_fw": "primary stresses earlier in the phrase",
    "accents_bw": "primary stresses later in the phrase",
    "word_syl_fw": "syllables before this one in its word",
    "word_syl_bw": "syllables after this one in its word",
    "word_syls": "syllables in this word",
    "phrase_syl_fw": "syllables before this one in its phrase",
    "phrase_syl_bw": "syllables after this one in its phrase",
    "phrase_syls": "syllables in this phrase",
    "phrase_word_fw": "words before this one in its phrase",
    "phrase_word_bw": "words after this one in its phrase",
}
_VALUES = {key: f"the number of {counted}" for key, counted in _COUNTS.items()} | {
    "prev_stress": "the previous syllable's stress (0 none, 1 secondary, 2 primary)",
    "next_stress": "the next syllable's stress (0 none, 1 secondary, 2 primary)",
    "prev_content": "the previous word's kind (0 function word, 1 content word)",
    "content": "this word's kind (0 function word, 1 content word)",
    "next_content": "the next word's kind (0 function word, 1 content word)",
    "part": "this phone's part of its syllable",
    "tone": "this syllable's tone",
    "follows": "the ending of the phrase before",
    "ends": "the ending of this phrase",
}
_WHICH = {"L": "the previous", "C": "this", "R": "the next"}
_UNITS = {"Seg": "phone", "Syl": "syllable", "Word": "word", "Phrase": "phrase"}
# The HTS demo's names, rewritten step by step.
_HTS = [
    (r"^Seg_([FB])w$", r"Pos_C-Seg_in_C-Syl(\1w)"),
    (r"^Pos_(.*)\(Fw\)$", r"the place of \1, from the start,"),
    (r"^Pos_(.*)\(Bw\)$", r"the place of \1, from the end,"),
    (r"^([LCR]-\w+?)_Num-(\w+)$", r"Num-\2_in_\1"),
    (r"^Num-([A-Za-z]+?)s?_", r"the number of \1s "),
    (r"^([LCR]-\w+?)_GPOS$", r"the part of speech of \1"),
    (r"^([LCR]-Syl)_(Stress|Accent|Vowel)$", r"the \2 of \1"),
    (r"from_prev-", "since the last "),
    (r"from_next-", "until the next "),
    *((rf"(?<![A-Za-z]){letter}-", f"{words} ") for letter, words in _WHICH.items()),
    *((short, f" {unit}") for short, unit in _UNITS.items()),
    (r"Cont\b", "content"),
    (r"Utterance", "the utterance"),
    (r"[_ ]+", " "),
]
_RELATIONS = {"<=": "at most ", "==": "", ">=": "at least "}


def explain(question: str) -> str:
    """Return the question in words, or nothing if its name follows no known pattern."""
    if found := re.fullmatch(r"(.+?)(<=|==|>=)(.+)", question):
        key, relation, value = found.groups()
        subject = _VALUES.get(key) or _hts_value(key)
        return f"Is {subject} {_RELATIONS[relation]}{value}?" if subject else ""
    if found := re.fullmatch(r"C-Syl_(.+)", question):
        return f"Is this syllable's vowel {_sound(found[1])}?"
    if found := re.fullmatch(r"C-Phrase_TOBI_End-tone-(.+)", question):
        return f"Is the tone that ends this phrase {found[1]} (L low, H high)?"
    if found := re.fullmatch(r"(LL|L|C|R|RR)-(.+)", question):
        return f"Is {_PHONES[found[1]]} {_sound(found[2])}?"
    return ""


def _sound(name: str) -> str:
    if name in ("pau", "sil", "h#"):
        return "a pause"
    if name in CLASSES or (len(name) > 3 and name[0].isupper()):
        return _CLASSES.get(name) or f"of the class “{name.replace('_', ' ').lower()}”"
    return f"/{name}/"


def _hts_value(key: str) -> str:
    for pattern, replacement in _HTS:
        key = re.sub(pattern, replacement, key)
    return key.lower() if key.startswith("the ") else ""
