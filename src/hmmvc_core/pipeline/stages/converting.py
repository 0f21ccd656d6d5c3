"""Converting a test utterance whose features are known already."""

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.recording import convert_pieces, joined
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.corpus.feature_files import FeatureFormat, npy_bytes
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.speech.features import Features
from hmmvc_core.speech.wav import is_quiet, wav_bytes


def convert_utterance(
    converter: ConversionModel,
    how: Rendering,
    form: FeatureFormat | None,
    utterance: tuple[InputFile, Features],
) -> tuple[bytes, Floats]:
    """Return the file that `hmmvc convert` would write, and the mapped cepstra."""
    file, source = utterance[0], converter.envelope.widened(utterance[1])
    if form:
        cepstra = converter.mapping.convert(converter.mapping.restored(source))
        return npy_bytes(form.frames(source, cepstra)), cepstra
    audio, rate = file.audio(converter.source.rate), converter.target.output_rate
    pieces = list(convert_pieces(converter, audio, how))
    if len(pieces) == 1:
        cepstra = pieces[0].cepstra
    else:  # Features are scored as one utterance.
        cepstra = converter.mapping.convert(converter.mapping.restored(source, audio.wave))
    wave = np.concatenate(list(joined(pieces, rate)))
    return wav_bytes(wave, rate, quiet=is_quiet(audio.wave)), cepstra
