"""Finding, checking and splitting a run's inputs, so that all problems are listed at once."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from hmmvc_core.corpus import names as corpus
from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.errors import InputError, explain, raise_all
from hmmvc_core.evaluation.recognition import require_extra
from hmmvc_core.files import read_text
from hmmvc_core.labels.lists import parse_stems
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.pipeline.config import Config
from hmmvc_core.pipeline.job import InputFile
from hmmvc_core.pipeline.plan.survey import Survey

Value = TypeVar("Value")
Files = dict[str, InputFile]  # By stem.


@dataclass(frozen=True)
class Split:
    """The stems to train on, in order, and to test on."""

    train: list[str]
    test: list[str]


class Inputs:
    """Looks at the files that a config names, and collects what is wrong with them."""

    def __init__(self, config: Config, survey: Survey) -> None:
        self.config, self.survey, self.problems = config, survey, survey.problems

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
        walks = (corpus.walk(Path(folder), suffixes) for suffixes in kinds)
        paths = self.attempt(lambda: next(filter(None, walks), []))
        if paths == []:
            self.problems.append(corpus.nothing_in(Path(folder), kinds[0]))
        found, problems = corpus.by_stem(paths or [])
        self.problems += problems
        return found

    def look(
        self, paths: dict[str, Path], stems: Iterable[str], features: FeatureFormat | None = None
    ) -> Files:
        """Survey the files of these stems, and return those without a problem."""
        wanted = only(paths, stems)
        seen = self.survey.look(list(wanted.values()), features)
        return {stem: seen[path] for stem, path in wanted.items() if path in seen}

    def split(self, stems: list[str], section: Config, sizes: Sequence[int | None]) -> Split:
        """Follow a section's `test` and lists, for training sets of these sizes; None is all."""
        lists = {
            key: self._listed_stems(Path(section[key]), stems)
            for key in ("train_list", "test_list")
            if section[key]
        }
        if "test_list" in lists and section["test"] is not None:
            raise InputError("test and test_list are both given. Keep one of the two.")
        pool, test = corpus.split(stems, test=section["test"], **lists)
        most = max(size or len(pool) for size in sizes)
        if most > len(pool):
            raise InputError(
                f"train: cannot train on {most} utterances, since only {len(pool)} of "
                f"{len(stems)} are left beside the {len(test)} held out. Ask for fewer."
            )
        return Split(pool[:most], test)

    def fit_for_training(self, split: Split, speakers: list[Files], remarks: list[str]) -> Split:
        """Check for speech, and keep copies of test recordings out of training, with a remark."""
        tested = {file.sound for files in speakers for file in only(files, split.test).values()}
        training = [item for files in speakers for item in only(files, split.train).items()]
        self.problems += [
            f"{file.path}: it holds no speech (only silence, steady noise or a fraction of a "
            "second). Replace or remove it."
            for _, file in training
            if not file.has_speech
        ]
        copies = {stem for stem, file in training if file.sound in tested}
        names = corpus.listed(sorted(copies))
        if len(copies) == len(split.train):
            raise InputError(f"{names}: all are copies of test recordings. Train on others.")
        if copies:
            remarks.append(f"Left out of training, as copies of test recordings: {names}.")
        return Split([stem for stem in split.train if stem not in copies], split.test)

    def test_transcripts(
        self, texts: dict[str, str], stems: Sequence[str], test: Sequence[str]
    ) -> dict[str, str]:
        """The test set's texts, all of which a recogniser needs."""
        partners = only(corpus.match_stems(stems, texts), test)
        if self.config["recogniser"]:
            self.attempt(require_extra)
            if missing := [stem for stem in test if stem not in partners]:
                self.problems.append(
                    f"recogniser: there is no transcript of {corpus.listed(missing)}. Give "
                    "`transcripts` for every test utterance."
                )
        return {stem: texts[partner] for stem, partner in partners.items()}

    def _listed_stems(self, path: Path, stems: list[str]) -> list[str]:
        names = parse_stems(read_text(path), str(path))
        found = corpus.match_stems(names, stems)
        if unknown := [name for name in names if name not in found]:
            raise InputError(
                f"{path}: it names {corpus.listed(unknown)}, which the corpus lacks or has no "
                "partner for. Correct the list."
            )
        return list(dict.fromkeys(found[name] for name in names))


def read_transcripts(path: str | None) -> dict[str, str]:
    return parse_transcripts(read_text(Path(path)), path) if path else {}


def unpartnered(folder: str, stems: Iterable[str], partnered: Iterable[str]) -> list[str]:
    """A remark on a folder's files that have no partner, if there are any."""
    alone = sorted(set(stems) - set(partnered))
    remark = f"Left out of {Path(folder).name}, without a partner: {corpus.listed(alone, 1000)}."
    return [remark] if alone else []


def only(files: Mapping[str, Value], stems: Iterable[str]) -> dict[str, Value]:
    return {stem: files[stem] for stem in stems if stem in files}


def distinct(names: Sequence[str]) -> list[str]:
    """Number the names that repeat, also on file systems that ignore case."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.casefold() in taken:
            free = f"{name}-{(number := number + 1)}"
        taken[free.casefold()] = free
    return list(taken.values())
