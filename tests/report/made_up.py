"""Made-up results and sounds to put in reports."""

import numpy as np

from hmmvc_core.arhmm.trees import Branch
from hmmvc_core.evaluation.results import Result
from hmmvc_core.report.contents import Contents, Excerpt
from hmmvc_core.report.study import Study
from hmmvc_core.speech.audio import Audio

DIFFICULTY = np.random.default_rng(0).normal(0, 0.3, 30)
DIFFICULTY -= DIFFICULTY.mean()


def result(name, scores, stems=None, role="system", summary=None, **settings):
    scores = {key: np.asarray(values, float) for key, values in scores.items()}
    count = len(next(iter(scores.values()), ()))
    return Result(
        name=name,
        role=role,
        settings={"method": name} | settings,
        stems=tuple(stems or (f"u{i:04}" for i in range(count))),
        scores=scores,
        summary={key: float(values.mean()) for key, values in scores.items()} | (summary or {}),
    )


def scoring(name, db, role="system", speakers="a-to-b", **means):
    """A result with this mean distortion on audio, if any, and these other means."""
    means |= {"audio_mcd_db": db} if db else {}
    scores = {key: mean * (1 + DIFFICULTY / 6) for key, mean in means.items()}
    if "wer" in scores:
        scores |= {"word_errors": 10 * scores.pop("wer"), "words": np.full(30, 10)}
    return result(name, scores, role=role, speakers=speakers)


def converter(method, states=8, train_pairs=10, offset=0.0, seed=0, speakers="a-to-b"):
    return result(
        f"{speakers}_{method}_{states}_{train_pairs}_{seed}",
        {"mcd_db": 5 + DIFFICULTY + offset, "audio_mcd_db": 6 + DIFFICULTY + offset},
        method=method,
        speakers=speakers,
        states=states,
        train_pairs=train_pairs,
        seed=seed,
    )


def sound(seconds=0.3, rate=16_000):
    return Audio(np.random.default_rng(0).uniform(-1, 1, round(seconds * rate)), rate, rate)


def contents(results, audio=None, stems=("u0000",), **fields):
    """With `audio`, every speaker and system says each of the stems like that."""
    study = Study(results)
    if audio:
        fields["speech"] = lambda result, stems: dict.fromkeys(stems, audio)
        fields["examples"] = [
            Excerpt(stem=stem, speakers=speakers, transcript=stem, source=audio, target=audio)
            for speakers in study.speakers
            for stem in stems
        ]
    return Contents(study=study, **fields)


def tree(question, depth):
    """A tree whose every "no" is a leaf, of as many frames as it lies above the deepest."""
    node = Branch(question=None, gain=0, frames=0, yes=None, no=None)
    for level in range(1, depth + 1):
        leaf = Branch(question=None, gain=0, frames=level, yes=None, no=None)
        node = Branch(question=question, gain=10, frames=node.frames + level, yes=node, no=leaf)
    return node
