"""What users should know about a speaker's training recordings, once they are analysed."""

from collections.abc import Mapping
from itertools import compress

from hmmvc_core.corpus.names import remark
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features
from hmmvc_core.speech.speakers import other_voice

_LITTLE_SPEECH_S = 20


def speaker_remarks(speaker: str, utterances: Mapping[str, Features]) -> list[str]:
    """Remark on too little speech, and name the recordings that sound like someone else."""
    features, remarks = list(utterances.values()), []
    seconds = sum(int(each.speech.sum()) for each in features) // FRAMES_PER_SECOND
    if features and seconds < _LITTLE_SPEECH_S:
        remarks.append(
            f"{speaker}: {seconds} s of speech is too little to learn a voice well. Record at "
            "least a minute, and five for a good result."
        )
    if others := list(compress(utterances, other_voice(features))):
        what = (
            f"{speaker}: {len(others)} of {len(features)} recordings sound like another speaker "
            "or microphone, and the model will blend the two. Listen, and remove any that are wrong"
        )
        remarks.append(remark(what, others))
    return remarks
