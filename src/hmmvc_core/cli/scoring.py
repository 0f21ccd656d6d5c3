"""The work of `hmmvc score`."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import median_low
from typing import Any

import click
from platformdirs import user_cache_path

from hmmvc_core.arrays import Floats
from hmmvc_core.cli.batch import attempt_all
from hmmvc_core.corpus.finding import find_audio, stem_of
from hmmvc_core.corpus.inputs import read_transcripts
from hmmvc_core.corpus.matching import match_stems, match_texts
from hmmvc_core.corpus.names import listed
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.evaluation import judges
from hmmvc_core.evaluation.distortion import Scores, compare, summarise
from hmmvc_core.evaluation.recognition import DEFAULT_MODEL
from hmmvc_core.evaluation.voice_distance import voice_distance
from hmmvc_core.mapping.pairing import Mismatch, mismatches
from hmmvc_core.speech import world
from hmmvc_core.speech.activity import has_speech
from hmmvc_core.speech.audio import MAX_CORPUS_SECONDS, Audio, read_audio
from hmmvc_core.speech.features import SCORING, Analysis, Features
from hmmvc_core.speech.recordings import fitted_to
from hmmvc_core.storage.cache import FolderCache

_TARGETS_FOR_DISTANCE = 200  # More would hardly move it.


class Comparison:
    """A system's recordings and the target speaker's. Whatever is left out is named on the way."""

    def __init__(
        self, converted: Path, target: Path, transcripts: Path | None, cores: int | None
    ) -> None:
        self._converted, self._targets = _recordings(converted), _recordings(target)
        self._partners = match_stems(self._converted, self._targets)
        if converted.is_file() and target.is_file():
            self._partners = dict(zip(self._converted, self._targets, strict=True))
        self._texts = self._read_texts(transcripts) if transcripts else {}
        self._folders, self._cores = (converted, target), cores
        self._cache = FolderCache(user_cache_path("hmmvc") / "judges")

    def measured(self) -> dict[str, float]:
        """Distortion between the same sentences or, if there are none, `voice_distance`."""
        pairs = self._pairs()
        counts = {"utterances": len(pairs), "rate_hz": SCORING.rate}
        if pairs:
            return counts | summarise(self._map("Scoring", _compare, pairs))
        click.echo("Warning: No sentence is on both sides, so there is no distortion.", err=True)
        return counts | {"mcd_db": math.nan, "voice_distance": self._voice_distance()}

    def word_errors(self, recogniser: str | None) -> dict[str, float]:
        """The word error rate of the recordings that have a text."""
        sheet = judges.wer(
            [self._waves[stem] for stem in self._texts],
            list(self._texts.values()),
            recogniser=recogniser or DEFAULT_MODEL,
            cache=self._cache,
            mapper=partial(self._map, "Recognising"),
        )
        return {"words": int(sheet.scores["words"].sum()), **sheet.summary}

    def judged(self) -> dict[str, float]:
        """Similarity and predicted naturalness of all the recordings, paired or not."""
        waves, mapper = list(self._waves.values()), partial(self._map, "Judging")
        paths = self._with_speech(1, list(self._targets.values())[: judges.TARGET_RECORDINGS])
        targets = [_read(path).wave for path in paths]
        sheet = judges.similarity(waves, targets, cache=self._cache, mapper=mapper)
        sheet |= judges.predicted_mos(waves, cache=self._cache, mapper=mapper)
        return {"judged": len(waves), **sheet.summary}

    @cached_property
    def _waves(self) -> dict[str, Floats]:
        recordings = self._map("Reading", _read, list(self._converted.values()))
        return {stem: audio.wave for stem, audio in zip(self._converted, recordings, strict=True)}

    def _pairs(self) -> list[tuple[Features, Features]]:
        if not self._partners:
            return []
        _warn(
            "Left out, without a partner", [s for s in self._converted if s not in self._partners]
        )
        paths = [(self._converted[a], self._targets[b]) for a, b in self._partners.items()]
        pairs = self._map("Analysing", _analyse_pair, paths)
        faults = mismatches(pairs, partial(self._map, "Checking"))
        for kind in Mismatch:
            stems = [s for s, fault in zip(self._partners, faults, strict=True) if fault == kind]
            _warn(f"Not scored, as {kind}", stems)
        return [pair for pair, fault in zip(pairs, faults, strict=True) if not fault]

    def _voice_distance(self) -> float:
        files = list(self._converted.values()), list(self._targets.values())[:_TARGETS_FOR_DISTANCE]
        sides = [self._with_speech(side, paths) for side, paths in enumerate(files)]
        band = min(median_low(self._map("Reading", _bandwidth, paths)) for paths in sides)
        analyse = partial(_analyse, SCORING.below(band))
        return voice_distance(*(self._map("Analysing", analyse, paths) for paths in sides))

    def _with_speech(self, side: int, paths: Sequence[Path]) -> list[Path]:
        speaking = dict(zip(paths, self._map("Reading", _has_speech, paths), strict=True))
        if not any(speaking.values()):
            raise InputError(f"{self._folders[side]}: it holds no speech. Check the path.")
        _warn("Left out, as silent", [str(path) for path in paths if not speaking[path]])
        return [path for path in paths if speaking[path]]

    def _read_texts(self, path: Path) -> dict[str, str]:
        texts = read_transcripts(str(path))
        if not (names := match_texts(self._converted, texts)):
            raise InputError(
                f"{path}: it has no text for any of {listed(list(self._converted), 3)}. Name the "
                "texts as the recordings are named."
            )
        _warn("No word errors, without a text", [s for s in self._converted if s not in names])
        return {stem: texts[name] for stem, name in names.items()}

    def _map(self, title: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        results, problems = attempt_all(title, function, items, self._cores)
        raise_all(list(dict.fromkeys(problems)))
        return results


def _recordings(path: Path) -> dict[str, Path]:
    return {stem_of(path): path} if path.is_file() else find_audio(path)


def _warn(what: str, names: Sequence[str]) -> None:
    if names:
        click.echo(f"Warning: {what}: {listed(names)}.", err=True)


def _read(path: Path) -> Audio:
    return read_audio(path, SCORING.rate, max_seconds=MAX_CORPUS_SECONDS)


def _has_speech(path: Path) -> bool:
    return has_speech(_read(path).wave, SCORING.rate)


def _bandwidth(path: Path) -> float:
    return fitted_to(SCORING, _read(path)).bandwidth_hz


def _analyse(analysis: Analysis, path: Path) -> Features:
    return world.analyse(_read(path).wave, analysis)


def _analyse_pair(paths: tuple[Path, Path]) -> tuple[Features, Features]:
    """Both recordings, within the band that both hold."""
    converted, target = map(_read, paths)
    analysis = fitted_to(SCORING, converted, target)
    return world.analyse(converted.wave, analysis), world.analyse(target.wave, analysis)


def _compare(pair: tuple[Features, Features]) -> Scores:
    return compare(*pair)
