"""The cheapest path through a text, for a reader who may stray from it and come back anywhere."""

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

ASTRAY = -1  # The state of speech that is not in the text.

_STAY, _STEP, _OVER_PAUSE, _RETURN = range(4)


def best_path(
    *,
    costs: Floats,
    astray: Floats,
    sounds: Ints,
    pausing: Floats,
    straying: Floats,
    starting: Floats,
    ending: Floats,
) -> Ints:
    """Return the (T,) states of the Viterbi path through a chain of S, in O(T S) time and bytes.

    A state lasts one frame or more and leads to the next. Only pauses may be left out, and only
    from a pause can the path go `ASTRAY`, from where it may return to any pause.

    Args:
        costs: (T, K) of each frame as each sound.
        astray: (T,) of each frame as speech that is not in the text.
        sounds: (S,) the sound of each state.
        pausing: (S,) of entering each state from the text.
        straying: (S,) of leaving the text at each pause, and of returning there; else infinite.
        starting: (S + 1,) of being in each state, or at last `ASTRAY`, before the first frame.
        ending: (S + 1,) likewise in the last frame.
    """
    n_states = len(sounds)
    if not (len(pausing) == len(straying) == len(starting) - 1 == len(ending) - 1 == n_states > 0):
        raise ValueError(f"need costs for each of {n_states} states, and at least one state")
    if len(astray) != len(costs) or sounds.min() < 0 or sounds.max() >= costs.shape[1]:
        raise ValueError(f"costs of shape {costs.shape} do not cover the frames and sounds")
    given = costs, astray, pausing, straying, starting, ending
    numbers = (np.ascontiguousarray(array, float) for array in given)
    return _viterbi(np.ascontiguousarray(sounds, np.int64), *numbers)


@kernel()
def _viterbi(
    sounds: Ints,
    costs: Floats,
    astray: Floats,
    pausing: Floats,
    straying: Floats,
    starting: Floats,
    ending: Floats,
) -> Ints:
    n_frames, n_states = len(costs), len(sounds)
    moves = np.empty((n_frames, n_states), np.int8)
    left_from = np.full(n_frames, ASTRAY)
    totals, off_text = starting[:-1].copy(), starting[-1]
    for t in range(n_frames):
        was_off_text = off_text
        previous = before_pause = np.inf  # The totals of the states before s, a frame ago.
        for s in range(n_states):
            own = totals[s]
            best, move = own, _STAY
            if previous + pausing[s] < best:
                best, move = previous + pausing[s], _STEP
            if before_pause + pausing[s] < best:
                best, move = before_pause + pausing[s], _OVER_PAUSE
            before_pause = np.inf
            if straying[s] < np.inf:
                before_pause = previous
                if was_off_text + straying[s] < best:
                    best, move = was_off_text + straying[s], _RETURN
                if own + straying[s] < off_text:
                    off_text, left_from[t] = own + straying[s], s
            totals[s], moves[t, s], previous = best + costs[t, sounds[s]], move, own
        off_text += astray[t]
    path = np.empty(n_frames, np.int64)
    totals += ending[:-1]
    state = ASTRAY if off_text + ending[-1] < totals.min() else totals.argmin()
    for t in range(n_frames - 1, -1, -1):
        path[t] = state
        if state == ASTRAY:
            state = left_from[t]
        else:
            state = ASTRAY if moves[t, state] == _RETURN else state - moves[t, state]
    return path
