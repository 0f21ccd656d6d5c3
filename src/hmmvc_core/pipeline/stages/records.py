"""The intermediates that jobs hand each other, where a numeric package has no record of its own."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hmmvc_core.arrays import Floats
from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.speech.audio import Audio, read_audio
from hmmvc_core.speech.bandwidth import evened
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage import store


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureSet:
    """A shard's features, field by field, which the store keeps in a few datasets."""

    analysis: Analysis
    format: FeatureFormat | None  # Of the user's own features.
    stems: tuple[str, ...]
    f0: tuple[Floats, ...]
    mcep: tuple[Floats, ...]
    power_db: tuple[Floats, ...]
    aperiodicity: tuple[Floats, ...]
    aperiodicity_step: int
    detail: tuple[Floats, ...]
    bandwidth_hz: tuple[float, ...]

    @classmethod
    def of(
        cls, utterances: Mapping[str, Features], analysis: Analysis, format: FeatureFormat | None
    ) -> Self:
        features = list(utterances.values())
        return cls(
            analysis=analysis,
            format=format,
            stems=tuple(utterances),
            f0=tuple(each.f0 for each in features),
            mcep=tuple(each.mcep for each in features),
            power_db=tuple(each.power_db for each in features),
            aperiodicity=tuple(each.aperiodicity for each in features),
            detail=tuple(each.detail for each in features),
            aperiodicity_step=features[0].aperiodicity_step,
            bandwidth_hz=tuple(each.bandwidth_hz for each in features),
        )

    def by_stem(self) -> dict[str, Features]:
        return {
            stem: Features(
                f0=self.f0[index],
                mcep=self.mcep[index],
                power_db=self.power_db[index],
                aperiodicity=self.aperiodicity[index],
                detail=self.detail[index],
                aperiodicity_step=self.aperiodicity_step,
                bandwidth_hz=self.bandwidth_hz[index],
            )
            for index, stem in enumerate(self.stems)
        }


def read_features(shards: Iterable[Path]) -> dict[str, Features]:
    """The features in several shards, by stem."""
    sets = (store.read(path, FeatureSet).by_stem() for path in shards)
    return {stem: features for shard in sets for stem, features in shard.items()}


def read_analysis(shards: Sequence[Path]) -> Analysis:
    """The settings that one speaker's shards follow."""
    return store.read_field(shards[0], FeatureSet, "analysis")


def read_format(shards: Sequence[Path]) -> FeatureFormat | None:
    """The format of the user's own features, if the shards hold such."""
    return store.read_field(shards[0], FeatureSet, "format")


def read_for_training(shards: Sequence[Path], stems: Sequence[str]) -> list[Features]:
    """These utterances' features, made alike in bandwidth."""
    features = read_features(shards)
    return evened([features[stem] for stem in stems], read_analysis(shards))


@dataclass(frozen=True, eq=False, kw_only=True)
class Bundle:
    """Finished files, waiting to be published."""

    contents: dict[str, NDArray[np.uint8]]  # Bytes, by relative path.

    @classmethod
    def of(cls, files: Mapping[str, bytes], **fields: object) -> Self:
        contents = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        return cls(contents=contents, **fields)

    def files(self) -> dict[str, bytes]:
        return {name: content.tobytes() for name, content in self.contents.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class Speech(Bundle):
    """A system's output for the test set."""

    stems: tuple[str, ...]
    # Before variance is restored and a vocoder speaks, with the frames that count as speech.
    cepstra: tuple[Floats, ...] = ()
    power_db: tuple[Floats, ...] = ()
    measures: tuple[dict[str, float], ...] = ()  # Any scores that only the model can give.

    @classmethod
    def of_wavs(cls, wavs: Mapping[str, bytes], **fields: object) -> Self:
        files = {f"{stem}.wav": content for stem, content in wavs.items()}
        return cls.of(files, stems=tuple(wavs), **fields)

    def only(self, stems: Sequence[str]) -> Self:
        rows = [self.stems.index(stem) for stem in stems]
        fields = {name: vars(self)[name] for name in ("stems", "cepstra", "power_db", "measures")}
        kept: dict[str, Any] = {n: v and tuple(v[row] for row in rows) for n, v in fields.items()}
        return replace(self, **kept)

    def has_audio(self, stem: str) -> bool:
        return f"{stem}.wav" in self.contents

    def audio(self, stem: str, rate: int | None = None) -> Audio:
        """An utterance's waveform, as listeners get it."""
        return read_audio(io.BytesIO(self.contents[f"{stem}.wav"].tobytes()), rate)
