"""A source's and a target's files as checked utterances, paired by name where they can be."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hmmvc_core.config.fields import Point
from hmmvc_core.config.settings import Conversion, Speakers
from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat
from hmmvc_core.corpus.finding import stem_of
from hmmvc_core.corpus.input_file import Files, InputFile
from hmmvc_core.corpus.inputs import Inputs, Split, read_transcripts
from hmmvc_core.corpus.matching import match_stems
from hmmvc_core.corpus.names import distinct, listed, only, remark
from hmmvc_core.corpus.shared_names import named_folder
from hmmvc_core.corpus.splitting import MAX_DEFAULT_TEST
from hmmvc_core.corpus.utterances import in_utterances, is_long
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.methods import find_method
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, MAX_CORPUS_SECONDS, MAX_SECONDS

_SAME_TEXT_RATIO = 1.5  # Two readings of a long text differ less in duration.
_NO_SOURCE = (
    "No source was given, so nothing was converted or scored. Try the model with `hmmvc convert`. "
    "To score it, train with `SOURCE TARGET --method match`."
)


@dataclass(frozen=True, kw_only=True)
class ConversionCorpus:
    """Two utterances are a pair if, and only if, they have the same stem here."""

    name: str
    source_name: str
    target_name: str
    sources: Files  # There may be none.
    targets: Files
    format: FeatureFormat | None  # Given if feature files stand in for recordings.
    split: Split  # Only the source's utterances are tested.
    rivals: dict[str, Files]  # Other systems' output for the test set, by name.
    transcripts: dict[str, str]  # Of the test set.
    remarks: list[str]

    def training(self, size: int | None = None) -> list[Files]:
        """The source's and the target's first utterances to train on; by default all."""
        sides = (only(files, self.split.train) for files in (self.sources, self.targets))
        return [dict(list(files.items())[:size]) for files in sides]


def survey_pairs(
    inputs: Inputs, section: Conversion, sweep: Sequence[Point]
) -> list[ConversionCorpus]:
    """Check each pair of speakers, as far as the systems of a sweep use their files."""
    pairs = section.pairs
    names = distinct([f"{_name(pair.source)}-to-{_name(pair.target)}" for pair in pairs])
    found = (
        inputs.attempt(partial(_survey, inputs, section, pair, name, sweep))
        for pair, name in zip(pairs, names, strict=True)
    )
    return [corpus for corpus in found if corpus]


def _name(location: str | None) -> str:
    path = Path(location or "anyone")
    return path.stem if path.is_file() else path.name


def _find(inputs: Inputs, location: str) -> dict[str, Path]:
    """By stem, the files of a folder, or the one recording that is named."""
    if not (path := Path(location)).is_file():
        return inputs.find(location, AUDIO_SUFFIXES, FEATURE_SUFFIXES)
    if path.suffix.lower() not in AUDIO_SUFFIXES:
        raise InputError(f"{path}: it is neither a folder nor a recording. Check the path.")
    return {stem_of(path): path}


def _survey(
    inputs: Inputs, section: Conversion, pair: Speakers, name: str, sweep: Sequence[Point]
) -> ConversionCorpus | None:
    source_paths = _find(inputs, pair.source) if pair.source else {}
    target_paths = _find(inputs, str(pair.target))
    if not target_paths or (pair.source and not source_paths):
        return None
    sources, targets, split = _chosen(inputs, section, source_paths, target_paths, sweep)
    files = [*sources.values(), *targets.values()]
    if odd := next((file for file in files if file.columns != files[0].columns), None):
        raise InputError(
            f"{files[0].path} and {odd.path}: they are not of one kind. Give recordings for both "
            "speakers, or feature files that all have the same number of columns."
        )
    source_name, target_name = distinct([_name(pair.source), _name(pair.target)])
    remarks = [] if pair.source else [_NO_SOURCE]
    # Counted first, since `train` takes the first N even if some of them are then left out.
    available = max(len(only(files, split.train)) for files in (sources, targets))
    split = inputs.fit_for_training(split, {source_name: sources, target_name: targets}, remarks)
    split = Split(split.train, split.test if pair.source else [])
    transcripts = inputs.held_out_texts(
        read_transcripts(section.transcripts), [*source_paths | sources], split.test
    )
    columns = files[0].columns if files else 0
    needs_audio = not all(find_method(point["method"]).needs_source for point in sweep)
    if columns and (
        needs_audio or pair.compare or inputs.config.recogniser or inputs.config.judges
    ):
        raise InputError(
            f"{pair.target}: it holds features, but `match`, rivals and judges need audio."
        )
    corpus = ConversionCorpus(
        name=name,
        source_name=source_name,
        target_name=target_name,
        sources=sources,
        targets=targets,
        format=replace(FeatureFormat(**vars(section.features)), columns=columns)
        if columns
        else None,
        split=split,
        rivals={
            name: _rival(inputs, folder, split.test, remarks)
            for name, folder in _named(pair.compare).items()
        },
        transcripts=transcripts,
        remarks=remarks,
    )
    if not inputs.problems:
        _check_enough(corpus, sweep, available)
    return corpus


def _chosen(
    inputs: Inputs,
    section: Conversion,
    source_paths: dict[str, Path],
    target_paths: dict[str, Path],
    sweep: Sequence[Point],
) -> tuple[Files, Files, Split]:
    """Return both speakers' utterances, and which to train and test on."""
    partners, sizes = match_stems(source_paths, target_paths), [point["train"] for point in sweep]
    look = partial(inputs.look, features=FeatureFormat(**vars(section.features)))
    if all(sizes) or section.train_list:
        with suppress(InputError):  # If the pairs are enough, no other file need be read.
            split = inputs.split([*partners], section, sizes)
            paired_paths = {stem: target_paths[partner] for stem, partner in partners.items()}
            stems = split.train + split.test
            return look(source_paths, stems), look(paired_paths, stems), split

    sources, targets = (look(p, p, max_seconds=MAX_SECONDS) for p in (source_paths, target_paths))
    aligns = any(not p["unpaired"] and find_method(p["method"]).needs_source for p in sweep)
    partners = {
        stem: partner
        for stem, partner in partners.items()
        if stem in sources and partner in targets
        if _stays_whole(sources[stem], targets[partner], aligns=aligns)
    }
    paired = set(partners.values())
    lone_sources = {stem: file for stem, file in sources.items() if stem not in partners}
    lone_sources = in_utterances(inputs.survey, lone_sources, [*partners])
    lone_targets = {stem: file for stem, file in targets.items() if stem not in paired}
    lone_targets = in_utterances(inputs.survey, lone_targets, [*partners, *lone_sources])
    if not (targets and (sources or not source_paths)):
        inputs.stop_at_problems()
    return (
        only(sources, partners) | lone_sources,
        {stem: targets[partner] for stem, partner in partners.items()} | lone_targets,
        _split(inputs, section, [*partners], [*lone_sources], [*lone_targets]),
    )


def _stays_whole(source: InputFile, target: InputFile, *, aligns: bool) -> bool:
    """Whether two files of one name remain a pair. Otherwise each is cut for itself."""
    if not (is_long(source) or is_long(target)):
        return True
    shorter, longer = sorted([source.seconds, target.seconds])
    return aligns and longer <= min(MAX_CORPUS_SECONDS, _SAME_TEXT_RATIO * shorter)


def _split(
    inputs: Inputs, section: Conversion, pairs: list[str], sources: list[str], targets: list[str]
) -> Split:
    """Hold out pairs if there are enough, since they give a distortion, and else lone sources."""
    by_default = min(len(pairs) // 10 or len(pairs + sources) // 10, MAX_DEFAULT_TEST)
    if section.test is None and not section.test_list:
        section = section.model_copy(update={"test": by_default})
    tested = sources + pairs if len(pairs) >= (section.test or 0) else pairs + sources
    split = inputs.split(targets + tested, section, [None])
    if tested and not set(split.test) <= set(tested):
        raise InputError(
            f"test: only the source's {len(tested)} utterances can be held out. Ask for fewer, "
            "or name those."
        )
    paired = set(pairs)
    return replace(split, train=sorted(split.train, key=lambda stem: stem not in paired))


def _check_enough(corpus: ConversionCorpus, sweep: Sequence[Point], left: int) -> None:
    sources, targets = corpus.training()
    needs_source = any(find_method(point["method"]).needs_source for point in sweep)
    if not targets or (needs_source and not sources):
        name = corpus.source_name if targets else corpus.target_name
        raise InputError(f"test: holding out leaves none of {name} to train on. Ask for fewer.")
    if (most := max(point["train"] or 0 for point in sweep)) > left:
        held = len(corpus.split.test)
        raise InputError(
            f"train: cannot train on {most} utterances, since only {left} of {left + held} are "
            f"left beside the {held} held out. Ask for fewer."
        )


def _named(rivals: list[str]) -> dict[str, str]:
    """Each rival's folder, by its given name or else its own. A run's `converted` has the run's."""
    given = [named_folder(rival) for rival in rivals]
    own = (Path(folder.removesuffix(f"{os.sep}converted")).name for _, folder in given)
    names = distinct([name or other for (name, _), other in zip(given, own, strict=True)])
    return {name: folder for name, (_, folder) in zip(names, given, strict=True)}


def _rival(inputs: Inputs, folder: str, test: list[str], remarks: list[str]) -> Files:
    paths = inputs.find(folder, AUDIO_SUFFIXES)
    partners = match_stems(test, paths)
    if paths and not partners:
        inputs.problems.append(
            f"{folder}: it holds none of the test utterances ({listed(test, 3) or 'none'}). "
            "Compare with a system's output for the same test set."
        )
    elif missing := [stem for stem in test if stem not in partners]:
        remarks.append(
            remark(f"{Path(folder).name} is scored without those that it lacks", missing)
        )
    return inputs.look({stem: paths[other] for stem, other in partners.items()}, partners)
