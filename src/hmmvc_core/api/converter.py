"""Voice converters, for arrays and for files."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.inputs import Recording, audio_of, features_of
from hmmvc_core.api.model import AnyPath, Model, Sound
from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.recording import convert_recording
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat, npy_bytes
from hmmvc_core.errors import InputError
from hmmvc_core.files import writing
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, read_audio
from hmmvc_core.speech.cleaning import cleaned
from hmmvc_core.speech.features import Features
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.speech.wav import is_quiet, limited, write_audio
from hmmvc_core.workers import Workers, all_cores

if TYPE_CHECKING:
    from hmmlearn.hmm import GaussianHMM

_AS_TRAINED = Rendering()


class Converter(Model[ConversionModel]):
    """Turns the source speaker's voice into the target's."""

    kind = ConversionModel

    @one_blas_thread()
    def convert(self, wave: ArrayLike, rate: int, how: Rendering = _AS_TRAINED) -> Sound:
        """Convert (samples,) or (samples, channels) audio at any rate."""
        self._require_audio()
        audio = audio_of((wave, rate), self.parameters.source.rate, "the audio")
        output_rate = self.parameters.target.output_rate
        pieces = convert_recording(self.parameters, audio, how, Workers(all_cores()))
        return Sound(np.concatenate([limited(p, output_rate) for p in pieces]), output_rate)

    @one_blas_thread()
    def convert_features(self, frames: ArrayLike) -> Floats:
        """Convert (T, D) features of the kind that this converter was fitted on."""
        if not (form := self._own_format):
            raise InputError("this converter was trained on recordings. Use `convert`.")
        return self._mapped(form, features_of(frames, form, "frames"))

    @one_blas_thread()
    def convert_file(
        self,
        path: AnyPath,
        output: AnyPath | BinaryIO,
        how: Rendering = _AS_TRAINED,
        cores: int = 1,
    ) -> None:
        """Convert a recording of any length, or features into a .npy file.

        The output's ending gives its format. An open file gets WAV.
        """
        target = Path(output) if isinstance(output, str | PathLike) else output
        if form := self._own_format:
            frames = self._mapped(form, form.read(Path(path)))
            with writing(target) as file:
                file.write(npy_bytes(frames))
            return
        audio = read_audio(Path(path), self.parameters.source.rate)
        pieces = convert_recording(self.parameters, audio, how, Workers(cores))
        write_audio(target, pieces, self.parameters.target.output_rate, quiet=is_quiet(audio.wave))

    @one_blas_thread()
    def analyse(self, recording: Recording) -> Features:
        """Return an utterance's features as the mapping reads them."""
        self._require_audio()
        model = self.parameters
        audio = audio_of(recording, model.source.rate)
        if model.source.cleans:  # A mapping may listen to the waveform too.
            audio = replace(audio, wave=cleaned(audio.wave, audio.rate))
        features = analyse_recording(audio, replace(model.source, cleans=False))
        return model.mapping.restored(model.envelope.widened(features), audio.wave)

    @one_blas_thread()
    def map(self, features: Features) -> Floats:
        """Return (T, D) cepstra by the method alone, without restored variance."""
        return self.parameters.mapping.convert(self._checked(features))

    @one_blas_thread()
    def posteriors(self, features: Features | ArrayLike) -> Floats:
        """Return (T, K) p(state k at frame t | the whole utterance) under the source's HMM."""
        if not (hmm := self.parameters.mapping.source_hmm()):
            raise InputError(f"the method {self.parameters.method} has no HMM. Train with `lse`.")
        return hmm.posteriors(self._checked(features).cepstra)

    @property
    def hmm(self) -> "GaussianHMM | None":
        """The source speaker's HMM, to score, decode or sample; None if the method has none."""
        hmm = self.parameters.mapping.source_hmm()
        return hmm.to_hmmlearn() if hmm else None

    @property
    def input_suffixes(self) -> Collection[str]:
        return FEATURE_SUFFIXES if self._own_format else AUDIO_SUFFIXES

    @property
    def output_suffix(self) -> str:
        return ".npy" if self._own_format else ".wav"

    @property
    def _own_format(self) -> FeatureFormat | None:
        features = self.provenance["features"]
        return FeatureFormat(**features) if features else None

    def _require_audio(self) -> None:
        if self._own_format:
            raise InputError("this converter was trained on features. Use `convert_features`.")

    def _checked(self, features: Features | ArrayLike) -> Features:
        if (form := self._own_format) and not isinstance(features, Features):
            features = features_of(features, form, "features")
        order = len(self.parameters.envelope.mean)
        if not isinstance(features, Features) or features.cepstra.shape[1] != order:
            raise InputError(
                f"need features of {order} cepstra, as this converter's `analyse` gives"
            )
        return features

    def _mapped(self, form: FeatureFormat, source: Features) -> Floats:
        return form.frames(source, self.parameters.mapping.convert(source))
