"""Two speakers' folders as pairs of checked files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hmmvc_core.config.settings import Conversion, Speakers
from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat
from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.inputs import (
    Inputs,
    Split,
    read_transcripts,
    unpartnered,
)
from hmmvc_core.corpus.names import distinct, listed, match_stems, remark
from hmmvc_core.corpus.shared_names import named_folder
from hmmvc_core.errors import InputError
from hmmvc_core.speech.audio import AUDIO_SUFFIXES


@dataclass(frozen=True, kw_only=True)
class ParallelCorpus:
    """All files go by the stem of their source recording."""

    name: str
    source_name: str
    target_name: str
    sources: Files
    targets: Files
    format: FeatureFormat | None  # Given if feature files stand in for recordings.
    split: Split
    rivals: dict[str, Files]  # Other systems' output for the test set, by name.
    transcripts: dict[str, str]  # Of the test set.
    remarks: list[str]


def survey_pairs(
    inputs: Inputs, section: Conversion, sizes: Sequence[int | None]
) -> list[ParallelCorpus]:
    """Check each pair of speakers, for training sets of these sizes; None means all there is."""
    pairs = section.pairs
    names = distinct([f"{Path(str(p.source)).name}-to-{Path(str(p.target)).name}" for p in pairs])
    found = (
        inputs.attempt(partial(_survey, inputs, section, pair, name, sizes))
        for pair, name in zip(pairs, names, strict=True)
    )
    return [corpus for corpus in found if corpus]


def _survey(
    inputs: Inputs, section: Conversion, pair: Speakers, name: str, sizes: Sequence[int | None]
) -> ParallelCorpus | None:
    source, target = str(pair.source), str(pair.target)
    source_paths = inputs.find(source, AUDIO_SUFFIXES, FEATURE_SUFFIXES)
    target_paths = inputs.find(target, AUDIO_SUFFIXES, FEATURE_SUFFIXES)
    if not source_paths or not target_paths:
        return None
    partners = match_stems(source_paths, target_paths)
    if not partners:
        raise InputError(
            f"{source} and {target}: no two files have the same name ({listed([*source_paths], 2)} "
            f"against {listed([*target_paths], 2)}). Name the two recordings of a sentence alike."
        )
    remarks = unpartnered(source, source_paths, partners)
    remarks += unpartnered(target, target_paths, partners.values())
    split = inputs.split([*partners], section, sizes)

    stems, features = split.train + split.test, FeatureFormat(**vars(section.features))
    sources = inputs.look(source_paths, stems, features)
    targets = inputs.look({s: target_paths[t] for s, t in partners.items()}, stems, features)
    files = [*sources.values(), *targets.values()]
    if odd := next((file for file in files if file.columns != files[0].columns), None):
        raise InputError(
            f"{files[0].path} and {odd.path}: they are not of one kind. Give recordings for both "
            "speakers, or feature files that all have the same number of columns."
        )
    source_name, target_name = distinct([Path(source).name, Path(target).name])
    split = inputs.fit_for_training(split, {source_name: sources, target_name: targets}, remarks)
    transcripts = inputs.held_out_texts(
        read_transcripts(section.transcripts), [*partners], split.test
    )
    columns = files[0].columns if files else 0
    if columns and (pair.compare or inputs.config.recogniser or inputs.config.judges):
        raise InputError(f"{source}: it holds features, but rivals and judges need audio.")
    return ParallelCorpus(
        name=name,
        source_name=source_name,
        target_name=target_name,
        sources=sources,
        targets=targets,
        format=replace(features, columns=columns) if columns else None,
        split=split,
        rivals={
            name: _rival(inputs, folder, split.test, remarks)
            for name, folder in _named(pair.compare).items()
        },
        transcripts=transcripts,
        remarks=remarks,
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
