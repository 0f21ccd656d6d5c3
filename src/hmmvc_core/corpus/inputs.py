"""Finding, checking and splitting a run's inputs, so that all problems are listed at once."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from hmmvc_core.config.settings import Config
from hmmvc_core.config.split import SplitSettings
from hmmvc_core.corpus import splitting
from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.corpus.finding import by_stem, nothing_in, passed_over, walk
from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.matching import match_stems, match_texts
from hmmvc_core.corpus.names import listed, only, remark
from hmmvc_core.corpus.survey import Survey
from hmmvc_core.corpus.text_files import TextFiles, find_text_files
from hmmvc_core.corpus.twins import twins
from hmmvc_core.errors import InputError, explain, raise_all
from hmmvc_core.files import read_text
from hmmvc_core.labels.lists import parse_stems
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.speech import inspection
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, MAX_CORPUS_SECONDS

Value = TypeVar("Value")


@dataclass(frozen=True)
class Split:
    """The stems to train on, in order, and to test on."""

    train: list[str]
    test: list[str]


class Inputs:
    """Looks at the files that a config names, and collects what is wrong with them."""

    def __init__(self, config: Config, survey: Survey) -> None:
        self.config, self.survey, self.problems = config, survey, survey.problems
        self._passed_over: list[str] = []  # Remarks on the folders of the corpus at hand.

    def attempt(self, action: Callable[[], Value]) -> Value | None:
        """Note an action's problem instead of raising it, so that all are listed at once."""
        try:
            return action()
        except (InputError, OSError) as error:
            self.problems.append(explain(error))
            return None

    def stop_at_problems(self) -> None:
        raise_all(list(dict.fromkeys(self.problems)))

    def find(self, folder: str, *kinds: Collection[str]) -> dict[str, Path]:
        """By stem, a folder's files with the first kind of suffix that it has any of."""
        walks = (walk(Path(folder), suffixes) for suffixes in kinds)
        paths = self.attempt(lambda: next(filter(None, walks), []))
        if paths == []:
            self.problems.append(nothing_in(Path(folder), kinds[0]))
        if paths and paths[0].suffix.lower() in AUDIO_SUFFIXES:
            self._passed_over += passed_over(Path(folder))
        found, problems = by_stem(paths or [], Path(folder))
        self.problems += problems
        return found

    def look(
        self,
        paths: dict[str, Path],
        stems: Iterable[str],
        features: FeatureFormat | None = None,
        max_seconds: float = MAX_CORPUS_SECONDS,
    ) -> Files:
        """Survey the files of these stems, and return those without a problem."""
        wanted = only(paths, stems)
        seen = self.survey.look(list(wanted.values()), features, max_seconds)
        return {stem: seen[path] for stem, path in wanted.items() if path in seen}

    def split(
        self,
        stems: list[str],
        section: SplitSettings,
        sizes: Sequence[int | None],
        parts: Mapping[str, list[str]] | None = None,
    ) -> Split:
        """Follow a section's `test` and lists, for training sets of these sizes; None is all.

        A list may name a long recording in place of all its `parts`.
        """
        lists = {
            key: self._listed_stems(Path(path), {s: [s] for s in stems} | {**(parts or {})})
            for key in ("train_list", "test_list")
            if (path := getattr(section, key))
        }
        if "test_list" in lists and section.test is not None:
            raise InputError("test and test_list are both given. Keep one of the two.")
        pool, test = splitting.split(stems, test=section.test, **lists)
        most = max(size or len(pool) for size in sizes)
        if most > len(pool):
            raise InputError(
                f"train: cannot train on {most} utterances, since only {len(pool)} of "
                f"{len(stems)} are left beside the {len(test)} held out. Ask for fewer."
            )
        return Split(pool[:most], test)

    def fit_for_training(
        self, split: Split, speakers: dict[str, Files], remarks: list[str]
    ) -> Split:
        """Check for speech, and keep twins of test recordings out of training, with a remark."""
        training = [
            item for files in speakers.values() for item in only(files, split.train).items()
        ]
        self.problems += [
            f"{file.path}: it holds no speech (only silence, steady noise or a fraction of a "
            "second). Replace or remove it."
            for _, file in training
            if not file.has_speech
        ]
        remarks += self._passed_over
        self._passed_over = []
        for name, files in speakers.items():
            flaws = {stem: file.flaws.split() for stem, file in files.items()}
            remarks += inspection.remarks(name, flaws)
        sides = ((only(files, split.train), only(files, split.test)) for files in speakers.values())
        copies = sorted({stem for side in sides for stem in twins(*side)})
        if len(copies) == len(split.train):
            raise InputError(
                f"{listed(copies)}: all are copies of test recordings. Train on others."
            )
        if copies:
            remarks.append(
                remark("Left out of training, as copies or takes of test recordings", copies)
            )
        return Split([stem for stem in split.train if stem not in copies], split.test)

    def held_out_texts(
        self, texts: Mapping[str, str], stems: Sequence[str], test: Sequence[str]
    ) -> dict[str, str]:
        """The test set's texts, all of which a recogniser needs."""
        partners = only(match_texts(stems, texts), test)
        missing = [stem for stem in test if stem not in partners]
        if missing and (self.config.recogniser or (self.config.judges and texts)):
            self.problems.append(
                f"recogniser: there is no transcript of {listed(missing)}. Give "
                "`transcripts` for every test utterance."
            )
        return {stem: texts[partner] for stem, partner in partners.items()}

    def _listed_stems(self, path: Path, stems: Mapping[str, list[str]]) -> list[str]:
        given = parse_stems(read_text(path), str(path))
        found = match_stems(given, stems)
        if unknown := [name for name in given if name not in found]:
            raise InputError(
                f"{path}: it names {listed(unknown)}, which the corpus lacks or has no "
                "partner for. Correct the list."
            )
        return list(dict.fromkeys(stem for name in given for stem in stems[found[name]]))


def read_transcripts(path: str | None) -> Mapping[str, str]:
    """By name, the texts in a table, or in a folder with a file for each recording."""
    if path and Path(path).is_dir():
        return TextFiles(find_text_files(Path(path)))
    return parse_transcripts(read_text(Path(path)), path) if path else {}


def unpartnered(folder: str, stems: Iterable[str], partnered: Iterable[str]) -> list[str]:
    """A remark on a folder's files that have no partner, if there are any."""
    alone = sorted(set(stems) - set(partnered))
    return [remark(f"Left out of {Path(folder).name}, without a partner", alone)] * bool(alone)
