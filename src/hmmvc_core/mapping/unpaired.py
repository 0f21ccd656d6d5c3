"""Find which frames of two speakers are the same sound, when they say different things.

guides.py learns conversions between the voices from a sample. Through those, all the frames are
then matched once, and assembly.py makes training pairs of the result.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hmmvc_core.alignment.neighbours import Matches
from hmmvc_core.arrays import Ints
from hmmvc_core.mapping.assembly import FramePairing
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.guides import InterimConversion, learn_guides
from hmmvc_core.mapping.likeness import CHOOSER_STEP, SpeakerFrames, match_frames
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features

# Speech without a partner is not worth its cost if it is both this short and this small a share.
_STRAY_SECONDS, _STRAY_SHARE = 30, 0.25
_GROUP_FRAMES = 120_000  # The search is quadratic, so more speech is paired in groups of this size.

_Group = tuple[Sequence[Features], Ints]  # Utterances, and where their frames stand among all.


def unpaired_sources(
    sources: Sequence[Features], targets: Sequence[Features], known: Sequence[Pair]
) -> list[int]:
    """Say which of all the source's utterances `pair_frames` should find partners for.

    They are those without a true pair. If only the target has speech to spare, they are all, so
    that this speech is used too. If the true pairs hold nearly everything, there are none.
    """
    paired = {utterance for pair in known for utterance in (pair.source, pair.target)}

    def has_spare(utterances: Sequence[Features]) -> bool:
        spare = sum(len(each) for each in utterances if each not in paired)
        used = sum(map(len, utterances)) - spare
        return spare > min(_STRAY_SECONDS * FRAMES_PER_SECOND, _STRAY_SHARE * used)

    if has_spare(sources):
        return [index for index, source in enumerate(sources) if source not in paired]
    return list(range(len(sources))) if has_spare(targets) else []


def pair_frames(
    sources: Sequence[Features],
    targets: Sequence[Features],
    *,
    known: Sequence[Pair] = (),
    seed: int = 0,
    mapper: Mapper = serial,
) -> FramePairing:
    """Find partners among the target's frames for the source's, in time linear in the speech.

    Args:
        sources: The source's utterances that have no counterpart.
        targets: All the target's utterances.
        known: Sentences that both speakers read, if any. They guide the rest.
        seed: Starts the HMMs, and picks the frames that are learned from.
        mapper: Spreads the work.
    """
    guides = learn_guides(sources, targets, known, np.random.default_rng(seed), mapper)
    source_groups, target_groups = _groups(sources), _groups(targets)
    tasks = [
        (source_groups[number % len(source_groups)], target_groups[number % len(target_groups)])
        for number in range(max(len(source_groups), len(target_groups)))
    ]
    return FramePairing(matches=Matches.joined(mapper(partial(_match_groups, guides), tasks)))


def _groups(utterances: Sequence[Features]) -> list[_Group]:
    """Deal utterances out like cards, so that each group is a fair sample."""
    ends = np.cumsum([len(each) for each in utterances])
    places = np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1])
    count = min(len(utterances), -(-ends[-1] // _GROUP_FRAMES))
    return [
        (utterances[first::count], np.concatenate(places[first::count])) for first in range(count)
    ]


def _match_groups(guides: Sequence[InterimConversion], groups: tuple[_Group, _Group]) -> Matches:
    """Match a group of the source's utterances with one of the target's."""
    voices = [SpeakerFrames.of(utterances) for utterances, _ in groups]
    converted = [guide.convert(voice) for guide, voice in zip(guides, voices, strict=True)]
    matches = match_frames(voices, converted, [voice.audible[::CHOOSER_STEP] for voice in voices])
    (_, source_places), (_, target_places) = groups
    return replace(
        matches, frames=source_places[matches.frames], partners=target_places[matches.partners]
    )
