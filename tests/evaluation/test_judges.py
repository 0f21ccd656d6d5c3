"""The judges, on the demo corpus, which is synthetic speech. Most need the `neural` extra."""

import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from product import DEMO

from hmmvc_core.errors import InputError
from hmmvc_core.evaluation import judges, naturalness
from hmmvc_core.evaluation.recognition import transcribe, word_errors
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.storage.cache import FolderCache

pytestmark = pytest.mark.xdist_group("judges")
needs_extra = pytest.mark.skipif(
    not all(map(find_spec, ["jiwer", "transformers", "resemblyzer", "distillmos"])),
    reason="the neural extra is not installed",
)


def waves(speaker, *numbers):
    return [read_audio(DEMO / speaker / f"demo_{n:03}.flac", judges.RATE).wave for n in numbers]


def in_threads(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(pickle.loads(pickle.dumps(function)), items))


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "jiwer", None)
    with pytest.raises(InputError, match=r"needs jiwer.*pip install '\.\[neural\]'"):
        judges.wer([np.zeros(9)], ["a"])


@needs_extra
@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("Mr. Smith didn't see twenty-one dogs!", "mister smith did not see 21 dogs", (0, 7)),
        ("a grey colour", "a gray color", (0, 3)),
        ("she (the eldest) left [at last]", "she left", (4, 6)),
        ("it didn\N{RIGHT SINGLE QUOTATION MARK}t", "it did not", (0, 3)),
        ("the red dog ran home", "the bed dog home again", (3, 5)),
        ("the red dog", "", (3, 3)),
        ("the red dog", "The red dog...", (0, 3)),
        ("...", "a word", (2, 0)),
    ],
)
def test_only_words_count_as_errors(reference, hypothesis, expected):
    assert word_errors(reference, hypothesis) == expected


@needs_extra
@pytest.mark.parametrize("recogniser", ["openai/whisper-tiny", "facebook/wav2vec2-base-960h"])
def test_the_words_that_are_heard_are_counted_against_the_text(recogniser):
    wave = waves("john", 1)[0]  # The ferry leaves just after sunrise.
    heard = transcribe(wave, recogniser)
    assert "just after sunrise" in heard.lower()
    texts = [heard, "Would you pour some orange juice now?"]
    sheet = judges.wer([wave, wave], texts, recogniser=recogniser, mapper=in_threads)
    assert sheet.scores["word_errors"].tolist() == [0, 7]
    assert sheet.summary["wer"] == 7 / sheet.scores["words"].sum()
    assert transcribe(np.zeros(judges.RATE), recogniser) == ""


@needs_extra
def test_a_recogniser_that_does_not_load_is_named(tmp_path):
    with pytest.raises(InputError, match="the recogniser did not load"):
        transcribe(np.ones(judges.RATE), str(tmp_path))


@needs_extra
def test_the_target_is_more_like_itself_than_another_speaker_or_silence_is():
    judged = [*waves("john", 1), *waves("ljspeech", 1), np.zeros(100)]
    sheet = judges.similarity(judged, waves("john", 2, 3, 4), mapper=in_threads)
    own, *others = sheet.scores["similarity"]
    assert all(own > other + 0.2 for other in others)


@needs_extra
def test_similarity_does_not_depend_on_how_loud_a_recording_is():
    [wave], targets = waves("john", 1), waves("john", 2, 3)
    scores = judges.similarity([wave, wave / 4, wave / 50], targets).scores["similarity"]
    quieter = judges.similarity([wave], [target / 4 for target in targets]).scores["similarity"]
    np.testing.assert_allclose(scores, quieter[0], atol=1e-3)


@needs_extra
def test_predicted_scores_are_those_of_the_makers_own_code():
    # By distillmos 0.9.1's ConvTransformerSQAModel, on one segment and on several.
    judged = [*waves("john", 1), np.concatenate(waves("ljspeech", 1, 2, 3))]
    scores = judges.predicted_mos(judged, mapper=in_threads).scores["predicted_mos"]
    np.testing.assert_allclose(scores, [4.4164, 3.9923], atol=2e-3)


@needs_extra
def test_an_utterance_is_judged_once_until_it_or_the_judge_changes(tmp_path, monkeypatch):
    heard, cache = [], FolderCache(tmp_path / "cache")
    monkeypatch.setattr(naturalness, "predicted_mos", lambda w: heard.append(len(w)) or len(w))
    judges.predicted_mos([np.ones(1), np.ones(2)], cache=cache)
    sheet = judges.predicted_mos([np.ones(3), np.ones(2), np.ones(1)], cache=cache)
    assert (sheet.scores["predicted_mos"].tolist(), heard) == ([3, 2, 1], [1, 2, 3])
    monkeypatch.setattr(judges, "version", lambda library: "newer")
    judges.predicted_mos([np.ones(1)], cache=cache)
    assert heard == [1, 2, 3, 1]


def save_tiny_recogniser(folder, *, with_head):
    """A CTC model with random weights, in half precision, with a list of spellings."""
    import transformers

    (folder / "vocab.json").write_text(json.dumps({"<pad>": 0, "|": 1, "A": 2, "<unk>": 3}))
    (folder / "normalizer.json").write_text(json.dumps({"colour": "tint"}))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"))
    extractor = transformers.Wav2Vec2FeatureExtractor()
    transformers.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_attention_heads": 1, "intermediate_size": 4, "vocab_size": 4}
    config = transformers.Wav2Vec2Config(num_hidden_layers=1, conv_dim=[4] * 7, **sizes)
    kind = transformers.Wav2Vec2ForCTC if with_head else transformers.Wav2Vec2Model
    kind(config).half().save_pretrained(folder)
    return str(folder)


@needs_extra
def test_a_recogniser_in_a_folder_may_have_half_precision_and_its_own_spellings(tmp_path):
    recogniser = save_tiny_recogniser(tmp_path, with_head=True)
    assert set(transcribe(waves("john", 1)[0], recogniser)) <= set("A <unk>")
    assert word_errors("colour", "tint", recogniser) == (0, 1)


@needs_extra
def test_a_model_that_was_not_trained_to_recognise_is_refused(tmp_path):
    with pytest.raises(InputError, match="lacks lm_head"):
        transcribe(waves("john", 1)[0], save_tiny_recogniser(tmp_path, with_head=False))
