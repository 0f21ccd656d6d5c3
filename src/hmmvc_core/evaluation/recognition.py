"""Word errors in English, by a pretrained speech recogniser."""

import json
import os
import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.pretrained import loaded_once, loading, missing_weights
from hmmvc_core.speech.cutting import cuts

DEFAULT_MODEL = "openai/whisper-base"
RATE = 16_000
_PIECE_S = 10, 30  # Whisper hears 30 s at once, and a CTC model's cost is quadratic.
_SHORTEST_S = 0.1
_SPELLINGS = "normalizer.json"


def transcribe(wave: Floats, model: str = DEFAULT_MODEL) -> str:
    """Return the words of a waveform at `RATE`, whatever its length and level.

    `model` is a Whisper or a CTC model, on the hub or in a folder. Decoding is greedy.
    """
    decode, (shortest_s, longest_s) = _decoder(model), _PIECE_S
    places = cuts(wave, RATE, shortest_s=shortest_s, longest_s=longest_s)
    pieces = (wave[start:end] for start, end in pairwise(places))
    # Whisper makes up words for silence.
    audible = (piece for piece in pieces if piece.any() and len(piece) >= _SHORTEST_S * RATE)
    return " ".join(decode(piece / np.abs(piece).max()).strip() for piece in audible)


def word_errors(reference: str, hypothesis: str, model: str = DEFAULT_MODEL) -> tuple[int, int]:
    """Return the word-level edit distance, and the number of words in the reference.

    Case, punctuation, contractions, British spellings and the way that numbers are written make no
    difference.
    """
    import jiwer

    expected, heard = _words(reference, model), _words(hypothesis, model)
    if not expected:
        return len(heard), 0
    edits = jiwer.process_words(" ".join(expected), " ".join(heard))
    return edits.substitutions + edits.deletions + edits.insertions, len(expected)


def _words(text: str, model: str) -> list[str]:
    # The normaliser deletes whatever is in brackets, and knows only the straight apostrophe.
    text = re.sub(r"[()\[\]<>]", " ", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # It also lets a final ellipsis through as a word.
    return [word for word in _normaliser(model)(text).split() if any(map(str.isalnum, word))]


@loaded_once
def _normaliser(model: str) -> Callable[[str], str]:
    """Whisper's normaliser, with the recogniser's own list of spellings or else the default's."""
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer
    from transformers.utils import cached_file

    with loading(model, "recogniser", "a Whisper or CTC model"):
        is_whisper = _config(model).model_type == "whisper"
    owner = model if is_whisper or os.path.isfile(f"{model}/{_SPELLINGS}") else DEFAULT_MODEL  # noqa: PTH113
    with loading(owner, "list of spellings", f"the recogniser and Whisper's {_SPELLINGS}"):
        path = cached_file(owner, _SPELLINGS)
    with open(str(path), encoding="utf-8") as file:  # noqa: PTH123
        return EnglishTextNormalizer(json.load(file))


@loaded_once
def _decoder(model: str) -> Callable[[Floats], str]:
    import transformers

    kind: Any
    with loading(model, "recogniser", "a Whisper or CTC model"):
        if _config(model).model_type == "whisper":
            decode, kind = _decode_whisper, transformers.WhisperForConditionalGeneration
        else:
            decode, kind = _decode_ctc, transformers.AutoModelForCTC
        processor = transformers.AutoProcessor.from_pretrained(model, trust_remote_code=False)
        network, found = kind.from_pretrained(
            model, trust_remote_code=False, output_loading_info=True
        )
    if missing := missing_weights(found):
        raise InputError(
            f"{model}: it lacks {missing[0]}, so it was not trained to recognise speech. "
            "Name a Whisper or CTC model that was."
        )
    return partial(decode, processor, network.float())  # Some are saved in half precision.


def _config(model: str) -> Any:
    from transformers import AutoConfig

    return AutoConfig.from_pretrained(model, trust_remote_code=False)


def _decode_whisper(processor: Any, network: Any, wave: Floats) -> str:
    inputs = processor(wave, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
    is_multilingual = getattr(network.generation_config, "is_multilingual", False)
    english = {"language": "en", "task": "transcribe"} if is_multilingual else {}
    tokens = network.generate(**inputs, **english, do_sample=False, num_beams=1)
    return processor.batch_decode(tokens, skip_special_tokens=True)[0]


def _decode_ctc(processor: Any, network: Any, wave: Floats) -> str:
    import torch

    with torch.inference_mode():
        logits = network(**processor(wave, sampling_rate=RATE, return_tensors="pt")).logits
    return processor.batch_decode(logits.argmax(-1))[0]
