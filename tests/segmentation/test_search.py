from itertools import product

import numpy as np
import pytest

from hmmvc_core.segmentation.search import ASTRAY, best_path


def move_cost(before, after, pausing, straying):
    """The definition of the graph, one move at a time."""
    if before == after:
        return 0
    if ASTRAY in (before, after):
        return straying[max(before, after)]
    skips_pause = after == before + 2 and np.isfinite(straying[before + 1])
    return pausing[after] if after == before + 1 or skips_pause else np.inf


@pytest.mark.parametrize("seed", range(12))
def test_the_path_is_the_cheapest_of_all(seed):
    rng = np.random.default_rng(seed)
    n_frames, sounds = 1 + seed % 5, np.array([0, 1, 0, 2, 0])
    costs, astray = rng.exponential(2, (n_frames, 3)), rng.exponential(1, n_frames)
    pausing, starting = rng.random(5), rng.exponential(2, 6)
    straying, ending = np.where(sounds == 0, rng.random(5), np.inf), rng.exponential(2, 6)
    states = [*range(5), ASTRAY]

    def total(path):
        first = min(starting[s] + move_cost(s, path[0], pausing, straying) for s in states)
        moves = (move_cost(*path[t - 1 : t + 1], pausing, straying) for t in range(1, n_frames))
        frames = (astray[t] if s == ASTRAY else costs[t, sounds[s]] for t, s in enumerate(path))
        return first + sum(moves) + sum(frames) + ending[path[-1]]

    path = best_path(
        costs=costs,
        astray=astray,
        sounds=sounds,
        pausing=pausing,
        straying=straying,
        starting=starting,
        ending=ending,
    )
    assert total(path) == pytest.approx(min(map(total, product(states, repeat=n_frames))))
