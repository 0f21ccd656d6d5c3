"""A converter from any speaker, trained on the target's recordings alone."""

from collections.abc import Sequence
from functools import partial

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.match import fit_matching
from hmmvc_core.mapping.methods import ANY_SPEAKER_METHOD, DEFAULT_ENCODER
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.cleaning import cleaned
from hmmvc_core.speech.features import Analysis, Features


def fit_any_speaker(
    waves: Sequence[Floats],
    targets: Sequence[Features],
    *,
    analysis: Analysis,
    encoder: str = DEFAULT_ENCODER,
    mapper: Mapper = serial,
) -> ConversionModel:
    """Train `match`, and learn the rest of the voice from what it makes of the target's speech.

    Args:
        waves: The target's `kept_utterances`, at `analysis.rate`.
        targets: Their features, with aperiodicity.
        analysis: The settings that those follow.
        encoder: A pretrained model's name on the hub, or its folder.
        mapper: Spreads the work.
    """
    if analysis.cleans:  # As their features were, and as recordings to convert will be.
        waves = mapper(partial(cleaned, rate=analysis.rate), waves)
    mapping, pairs = fit_matching(
        waves, targets, rate=analysis.rate, encoder=encoder, mapper=mapper
    )
    training = Training(
        pairs=pairs, recorded_targets=targets, states=len(mapping.keys), mapper=mapper
    )
    source = analysis.for_source()
    return ConversionModel.around(
        mapping, ANY_SPEAKER_METHOD, training, source=source, target=analysis
    )
