"""Building a listening test: a static page for listeners, and a key that stays behind."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from hmmvc_core.corpus.finding import find_audio
from hmmvc_core.errors import InputError
from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.listening.design import KEY_FILE, QUESTIONS, Key, choose_sentences, latin_square
from hmmvc_core.listening.loudness import matched_wavs
from hmmvc_core.listening.sources import NATURAL, common_recordings, find_systems, joined
from hmmvc_core.report.formats import to_html
from hmmvc_core.storage.ledger import Ledger

PAGE_FOLDER = "page"


def build_test(
    sources: Sequence[str], folder: Path, *, target: Path | None, n_sentences: int, seed: int
) -> Key:
    """Write a test to a folder. The same recordings and options always give the same test.

    Args:
        sources: Runs or folders of audio, each as PATH or NAME=PATH.
        folder: Where the page and the key go.
        target: The target speaker's recordings; without them only naturalness is asked.
        n_sentences: About how many sentences each listener rates for each question.
        seed: Decides which sentences those are.
    """
    rng = np.random.default_rng(seed)
    spoken = common_recordings(find_systems(sources, target))
    natural = find_audio(target) if target else {}
    spoken = joined(spoken, NATURAL, natural) or spoken
    systems = list(next(iter(spoken.values())))
    sentences = choose_sentences(list(spoken), n_sentences, len(systems), rng)
    clips = {(system, stem): spoken[stem][system] for system in systems for stem in sentences}
    heard = {stem: spoken[stem].get(NATURAL) for stem in sentences}
    references = _choose_references(heard, list(natural.values()), rng) if natural else {}

    # Listeners lack the original files, so they cannot work out names that depend on them.
    paths = [*clips.values(), *references.values()]
    secret = digest(list(clips), [file_digest(path) for path in paths])
    clip_names = {pair: digest(secret, pair) for pair in clips}
    reference_names = {stem: digest(secret, stem) for stem in references}
    key = Key(
        test=digest(secret),
        systems=systems,
        lists=latin_square(systems, sentences, clip_names, reference_names),
    )
    ledger = Ledger.of(folder, "a listening test")
    _check_holds_no_other(ledger, key)

    wavs = matched_wavs(list(dict.fromkeys(paths)))
    names = [*clip_names.values(), *reference_names.values()]
    lists = [[trial.blinded() for trial in trials] for trials in key.lists]
    questions = {name: asdict(wording) for name, wording in QUESTIONS.items()}
    page = to_html("listening.html", test=key.test, lists=lists, questions=questions)
    files = {KEY_FILE: key.to_json(), f"{PAGE_FOLDER}/index.html": page}
    # In order of name, since the files' times would otherwise group them by system.
    for name, path in sorted(zip(names, paths, strict=True)):
        files[f"{PAGE_FOLDER}/audio/{name}.wav"] = wavs[path]
    ledger.publish([files], ledger.edition_for(key.test), key.test)
    return key


def _choose_references(
    heard: Mapping[str, Path | None], recordings: Sequence[Path], rng: np.random.Generator
) -> dict[str, Path]:
    """For each sentence, the target saying another, so that listeners compare voices alone."""
    unheard = [path for path in recordings if path not in heard.values()]
    references = {}
    for stem, own in heard.items():
        choices = unheard or [path for path in recordings if path != own] or recordings
        references[stem] = choices[int(rng.integers(len(choices)))]
    return references


def _check_holds_no_other(ledger: Ledger, key: Key) -> None:
    """Answers that are still to come would be lost with another test's key."""
    if ledger.hashes and (ledger.folder / KEY_FILE).exists() and Key.of(ledger.folder) != key:
        raise InputError(
            f"{ledger.folder}: it holds another listening test, whose key its answers need. "
            "Choose a new folder, or delete this one."
        )
