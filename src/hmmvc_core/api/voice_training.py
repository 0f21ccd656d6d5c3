"""Building a voice in memory, from recordings and their texts."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.corpus import Recordings, analysed, analysis_for
from hmmvc_core.api.inputs import Recording
from hmmvc_core.api.voice import Voice
from hmmvc_core.arhmm.corpus import Corpus, Labelled
from hmmvc_core.arhmm.screening import Segmentation
from hmmvc_core.arhmm.settings import TreeSettings, VoiceSettings
from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_text, questions_for
from hmmvc_core.labels.hts import Label, check_duration
from hmmvc_core.labels.lexicon import Lexicon, checked_entries
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.segmentation.segments import LONGEST_S
from hmmvc_core.speech.features import VOICE_APERIODICITY_STEP, Analysis
from hmmvc_core.synthesis.settings import GENERATIONS, voice_analysis
from hmmvc_core.workers import Workers, all_cores

_READING = {"language", "lexicon"}  # What a provenance says about how its voice reads text.


@one_blas_thread()
def train_voice(
    recordings: Iterable[Recording],
    texts: Sequence[str],
    *,
    language: str = "en-us",
    lexicon: Mapping[str, str] | None = None,
    generation: str = GENERATIONS[0],
    trees: str = TreeSettings.trees,
    mdl_factor: float | None = None,
    threshold: float | None = None,
    rate: int | None = None,
    **settings: Any,
) -> Voice:
    """Build a voice from recordings of about a sentence each, and their texts in the same order.

    The arguments mean what the config's settings of a voice do. `settings` may be `depth`,
    `regression`, `shrink` and `iterations`.
    """
    from hmmvc_core.arhmm.monophones import train_monophones  # Speaking needs none of these.
    from hmmvc_core.arhmm.training import train_hmm
    from hmmvc_core.synthesis.building import build_voice

    try:
        model = VoiceSettings(**settings)
        system = TreeSettings(trees=trees, mdl_factor=mdl_factor, threshold=threshold)
    except ValueError as error:
        raise InputError(str(error)) from error
    if generation not in GENERATIONS or model.alignment != "em":
        raise InputError(f"need a generation among {GENERATIONS}, and the alignment 'em'")
    front_end = FrontEnd(language, Lexicon(checked_entries(lexicon or {})))
    front_end.check_language()
    speaker, mapper = Recordings.of(recordings, "recordings"), Workers(all_cores())
    analysis = voice_analysis(analysis_for(rate, speaker))
    labels = _labels(texts, partial(label_text, language=language, lexicon=front_end.lexicon))
    labelled = _labelled(speaker, labels, analysis)
    corpus = Corpus.of(labelled, questions_for([label for _, label in labelled.values()]), analysis)
    monophones = train_monophones(corpus, model, mapper)
    voice = build_voice(corpus, train_hmm(corpus, monophones, system, mapper), generation, mapper)
    chosen = {**vars(model), **vars(system), "generation": generation}
    reading = {"language": language, "lexicon": front_end.lexicon.entries}
    return Voice(voice, reading | {"settings": chosen | _left_out(monophones)})


@one_blas_thread()
def adapt_voice(base: Voice, recordings: Iterable[Recording], texts: Sequence[str]) -> Voice:
    """Turn a voice into a new speaker's, from a minute or more of sentences and their texts."""
    from hmmvc_core.synthesis import adaptation

    if not isinstance(base, Voice):
        raise InputError("need a Voice to adapt. Open it with `hmmvc.Voice.load`.")
    speaker, mapper = Recordings.of(recordings, "recordings"), Workers(all_cores())
    analysis = voice_analysis(analysis_for(None, speaker), base.parameters.analysis)
    labelled = _labelled(speaker, _labels(texts, base.label), analysis)
    aligned = adaptation.align_speaker(base.parameters, labelled, analysis, mapper)
    voice = adaptation.adapt_voice(base.parameters, labelled, analysis, aligned, mapper)
    reading = {name: base.provenance[name] for name in base.provenance.keys() & _READING}
    return Voice(voice, reading | {"settings": {"adapted": True} | _left_out(aligned)})


def _labels(texts: Sequence[str], label: Callable[[str], Label]) -> list[Label]:
    if isinstance(texts, str | Mapping) or not all(isinstance(text, str) for text in texts):
        raise InputError("texts: give a list of strings, one for each recording.")
    labels = []
    for index, text in enumerate(texts):
        try:
            labels.append(label(text))
        except InputError as error:
            raise InputError(f"texts[{index}]: {error}") from error
    return labels


def _labelled(speaker: Recordings, labels: Sequence[Label], analysis: Analysis) -> Labelled:
    if len(labels) != len(speaker.items):
        raise InputError(
            f"need a text for each of {len(speaker.items)} recordings; got {len(labels)}"
        )
    utterances = speaker.utterances(analysis.rate)
    for index, (audio, label) in enumerate(zip(utterances, labels, strict=True)):
        seconds, name = len(audio.wave) / audio.rate, f"recordings[{index}]"
        check_duration(label, seconds, f"texts[{index}]", name)
        if seconds > LONGEST_S:
            raise InputError(
                f"{name}: it lasts {seconds:.0f} s, and the limit here is {LONGEST_S} s. "
                "Use the command `hmmvc voice`, which cuts long recordings by their text."
            )
    features = analysed(utterances, analysis, VOICE_APERIODICITY_STEP)
    return {str(index): pair for index, pair in enumerate(zip(features, labels, strict=True))}


def _left_out(segmentation: Segmentation) -> dict[str, Any]:
    if indices := sorted(map(int, segmentation.mismatched)):
        warnings.warn(f"left out recordings {indices}: they do not say their texts", stacklevel=4)
    return {"left_out": indices}
