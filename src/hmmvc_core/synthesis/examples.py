"""Aligned speech, as the networks learn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.model import AutoregressiveHMM
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arhmm.utterances import Tracks, Utterance
from hmmvc_core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Example:
    """An utterance without its gaps, beside what the HMM makes of its label."""

    prompt: Prompt
    lengths: Ints  # (N, STATES) the recording's.
    mean_durations: Floats  # (N, STATES) the HMM's.
    natural: Tracks  # With all the cepstra that were analysed.
    generated: Tracks  # For states of the recording's lengths.

    @property
    def speech(self) -> Bools:
        """(T,) which frames are not in a pause."""
        return np.repeat(~self.prompt.silent, self.lengths.sum(axis=1))


def examples_of(
    hmm: AutoregressiveHMM,
    pulls: Mapping[str, float],
    utterances: Sequence[Utterance],
    ends: Mapping[str, Ints],
) -> list[Example]:
    """Make an example of each utterance that has a segmentation in `ends`."""
    utterances = [utterance for utterance in utterances if utterance.name in ends]
    prompts = hmm.prompts([utterance.label for utterance in utterances])
    return [
        _example(hmm, pulls, utterance, prompt, ends[utterance.name])
        for utterance, prompt in zip(utterances, prompts, strict=True)
    ]


def _example(
    hmm: AutoregressiveHMM,
    pulls: Mapping[str, float],
    utterance: Utterance,
    prompt: Prompt,
    ends: Ints,
) -> Example:
    lengths = np.diff(ends.ravel(), prepend=0).reshape(ends.shape)[:, :STATES]
    cepstra = np.hstack([utterance.tracks["mcep"], utterance.higher_cepstra])
    frames = Alignment.certain(ends).frames
    return Example(
        prompt=prompt,
        lengths=lengths,
        mean_durations=hmm.mean_durations(prompt),
        natural={
            name: rows[frames] for name, rows in (utterance.tracks | {"mcep": cepstra}).items()
        },
        generated=hmm.generate(prompt, lengths, pulls),
    )
