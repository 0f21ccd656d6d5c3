"""Which frames of an utterance belong to which states: the E-step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arhmm import inference
from hmmvc_core.arhmm.durations import TAIL, Durations, log_probabilities, phone_statistics
from hmmvc_core.arhmm.outputs import Outputs
from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Bools, Floats, Ints

# The chances that a state is skipped. Speech is skipped only if a label has too few frames.
_PAUSE_SKIP, _SPEECH_SKIP = 0.1, 1e-12
# The chances that a gap opens, and goes on. It lasts at least TAIL frames, unlike a stop's closure.
_GAP_CHANCE, _GAP_STAY = 1e-3, 0.97
_MIN_OCCUPANCY = 1e-5


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    """The posterior of one utterance's states, without its negligible entries."""

    frames: Ints  # (E,)
    states: Ints  # (E,) phone * STATES + state.
    weights: Floats  # (E,) the probability that the state emitted the frame.
    durations: Floats  # (N, F) each phone's duration statistics.
    ends: Ints  # (N, STATES + 1) the expected segmentation.
    log_likelihood: float = np.nan

    @classmethod
    def certain(cls, ends: Ints) -> Self:
        """The alignment that gives one segmentation all the probability, leaving out its gaps."""
        lengths = np.diff(ends.ravel(), prepend=0).reshape(ends.shape)
        own = lengths[:, :STATES]
        frames = np.flatnonzero(np.repeat(np.indices(ends.shape)[1] < STATES, lengths.ravel()))
        return cls(
            frames=frames,
            states=np.repeat(np.arange(own.size), own.ravel()),
            weights=np.ones(len(frames)),
            durations=phone_statistics(np.eye(TAIL + 1)[np.minimum(own, TAIL)], own),
            ends=ends,
        )


def by_utterance(rows: Ints, alignments: Sequence[Alignment]) -> list[Ints]:
    """Cut rows, one for each phone of a corpus, into those of each utterance."""
    return np.split(rows, np.cumsum([len(each.ends) for each in alignments[:-1]], dtype=int))


def align(
    utterance: Utterance,
    *,
    outputs: Outputs,
    output_leaves: Ints,
    durations: Durations,
    duration_leaves: Ints,
    guide: Ints,
    reach: int,
) -> Alignment:
    """Sum over the paths whose boundaries lie within `reach` frames of the segmentation `guide`.

    Args:
        utterance: Only its mel-cepstra are scored.
        outputs: Their distributions.
        output_leaves: (N, STATES) which of those each state uses.
        durations: The duration distributions.
        duration_leaves: (N,) which of those each phone uses.
        guide: (N, STATES + 1) ends.
        reach: In frames.
    """
    in_chain, sources = _chain(utterance)
    band = inference.Band.around(guide[in_chain], reach)
    leaves = output_leaves.ravel()[sources]
    design = outputs.regression.design(utterance.tracks["mcep"])
    log_duration, log_stay = _duration_terms(durations, duration_leaves, utterance.silent)
    posterior = inference.forward_backward(
        log_emission=inference.log_emission(
            design, outputs.weights[leaves], outputs.variance[leaves], band
        ),
        log_duration=log_duration[in_chain],
        log_stay=log_stay[in_chain],
        band=band,
    )
    lengths, chances = np.zeros(guide.shape), np.zeros(log_duration.shape)
    lengths[in_chain], chances[in_chain] = posterior.occupancy.sum(axis=1), posterior.durations
    ends = np.maximum.accumulate(np.cumsum(lengths).round()).astype(np.int64)
    ends[ends == ends[-1]] = len(utterance)
    links, columns = np.nonzero(posterior.occupancy > _MIN_OCCUPANCY)
    return Alignment(
        frames=band.low[links] + columns,
        states=sources[links],
        weights=posterior.occupancy[links, columns],
        durations=phone_statistics(chances[:, :STATES], lengths[:, :STATES]),
        ends=ends.reshape(guide.shape),
        log_likelihood=posterior.log_likelihood + len(utterance) * outputs.regression.log_jacobian,
    )


def _chain(utterance: Utterance) -> tuple[Bools, Ints]:
    """Return the (N, STATES + 1) states and gaps that a path visits, and each one's output state.

    Labels with times say where the pauses are. In others, a gap may open between any two spoken
    phones. It uses the output distribution of the middle state of the first pause.
    """
    silent = utterance.silent
    in_chain = np.ones((len(silent), STATES + 1), bool)
    in_chain[:, STATES] = ~silent & np.append(~silent[1:], False)
    in_chain[:, STATES] &= silent.any() and not utterance.timed
    sources = np.full(in_chain.shape, silent.argmax() * STATES + STATES // 2)
    sources[:, :STATES] = np.arange(len(silent) * STATES).reshape(-1, STATES)
    return in_chain, sources[in_chain]


def _duration_terms(durations: Durations, leaves: Ints, silent: Bools) -> tuple[Floats, Floats]:
    """Return (N, STATES + 1, TAIL + 1) log probabilities of 0 to TAIL frames, and their slopes."""
    slope, skip = durations.slope[leaves], np.where(silent, _PAUSE_SKIP, _SPEECH_SKIP)[:, None]
    table = np.full((len(leaves), STATES + 1, TAIL + 1), -np.inf)
    table[:, :STATES, 0] = np.log(skip)
    table[:, :STATES, 1:] = log_probabilities(slope, durations.shape[leaves])
    table[:, :STATES, 1:] += np.log1p(-skip)[..., None]
    table[:, STATES, [0, TAIL]] = np.log([1 - _GAP_CHANCE, _GAP_CHANCE * (1 - _GAP_STAY)])
    return table, np.column_stack([slope, np.full(len(leaves), np.log(_GAP_STAY))])
