"""Voice converters, for arrays and for files."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.model import AnyPath, Model, Sound
from hmmvc_core.arrays import Floats
from hmmvc_core.conversion import converter
from hmmvc_core.conversion.recording import converted_pieces
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat, npy_bytes
from hmmvc_core.errors import InputError
from hmmvc_core.files import replacing
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.methods import DEFAULT_METHOD, MAX_STATES, METHODS
from hmmvc_core.mapping.pairing import align
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, as_audio, read_audio
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.wav import is_quiet, limited, write_wav
from hmmvc_core.workers import Workers, all_cores

if TYPE_CHECKING:
    from hmmlearn.hmm import GaussianHMM

_AS_TRAINED = Rendering()


class Converter(Model[converter.ConversionModel]):
    """Turns the source speaker's voice into the target's."""

    kind = converter.ConversionModel

    @one_blas_thread()
    def convert(self, wave: ArrayLike, rate: int, how: Rendering = _AS_TRAINED) -> Sound:
        """Convert (samples,) or (samples, channels) audio at any rate."""
        if self._own_format:
            raise InputError("this converter was trained on features. Use `convert_features`.")
        audio = as_audio(wave, rate, self.parameters.source.rate)
        output_rate = self.parameters.target.output_rate
        pieces = converted_pieces(self.parameters, audio, how, Workers(all_cores()))
        return Sound(np.concatenate([limited(p, output_rate) for p in pieces]), output_rate)

    @one_blas_thread()
    def convert_features(self, frames: ArrayLike) -> Floats:
        """Convert (T, D) features of the kind that this converter was fitted on."""
        if not (form := self._own_format):
            raise InputError("this converter was trained on recordings. Use `convert`.")
        return self._mapped(form, form.features(frames, "frames"))

    @one_blas_thread()
    def convert_file(
        self, path: AnyPath, output: AnyPath, how: Rendering = _AS_TRAINED, cores: int = 1
    ) -> None:
        """Convert a recording of any length into a WAV file, or features into a .npy file."""
        if form := self._own_format:
            frames = self._mapped(form, form.read(Path(path)))
            with replacing(Path(output)) as scratch:
                scratch.write_bytes(npy_bytes(frames))
            return
        audio = read_audio(Path(path), self.parameters.source.rate)
        pieces = converted_pieces(self.parameters, audio, how, Workers(cores))
        write_wav(
            Path(output), pieces, self.parameters.target.output_rate, quiet=is_quiet(audio.wave)
        )

    @property
    def hmm(self) -> "GaussianHMM | None":
        """The source speaker's HMM, to score, decode or sample; None for the GMM methods."""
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

    def _mapped(self, form: FeatureFormat, source: Features) -> Floats:
        return form.frames(source, self.parameters.mapping.convert(source))


@one_blas_thread()
def fit(
    sources: Sequence[ArrayLike],
    targets: Sequence[ArrayLike],
    *,
    method: str = DEFAULT_METHOD,
    states: int | None = None,
    seed: int = 0,
) -> Converter:
    """Fit any method on your own features: a (T, D) array for each utterance of each speaker.

    The two arrays of a sentence may differ in length, since they are aligned first.
    """
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if not 0 < len(sources) == len(targets):
        raise InputError(f"need as many targets as sources; got {len(targets)} and {len(sources)}")
    if states is not None and not 1 <= states <= MAX_STATES:
        raise InputError(f"states must be from 1 to {MAX_STATES}; got {states}")
    form = FeatureFormat(columns=np.atleast_1d(sources[0]).shape[-1])
    source_features, target_features = (
        [form.features(frames, f"{name}[{index}]") for index, frames in enumerate(arrays)]
        for name, arrays in (("sources", sources), ("targets", targets))
    )
    mapper, states = Workers(all_cores()), states or METHODS[method].default_states(len(sources))
    alignment = align(source_features, target_features, mapper=mapper)
    pairs = alignment.pairs(source_features, target_features)
    training = Training(pairs=pairs, states=states, seed=seed, mapper=mapper)
    fitted = converter.ConversionModel.fit(method, training, source=Analysis(), target=Analysis())
    left_out = np.flatnonzero(~alignment.matched).tolist()
    if left_out:
        warnings.warn(f"left out pairs {left_out}: they are different sentences", stacklevel=3)
    settings = {"states": states, "seed": seed, "left_out": left_out}
    return Converter(fitted, {"features": vars(form), "settings": settings})
