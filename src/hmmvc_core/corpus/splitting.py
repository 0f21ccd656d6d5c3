"""Choosing the utterances to hold out."""

from collections.abc import Sequence

from hmmvc_core.corpus.names import listed
from hmmvc_core.errors import InputError

MAX_DEFAULT_TEST = 50


def split(
    stems: Sequence[str],
    *,
    test: int | None,
    train_list: Sequence[str] | None = None,
    test_list: Sequence[str] | None = None,
) -> tuple[list[str], list[str]]:
    """Return the stems that training may draw on, in order, and those held out.

    Without a list, the last `test` are held out: by default a tenth, and at most 50.
    """
    if both := sorted(set(train_list or ()) & set(test_list or ())):
        raise InputError(
            f"train_list and test_list both name {listed(both)}. Remove them from one of the two."
        )
    if test_list is None:
        reserved = set(train_list or ())
        free = [stem for stem in stems if stem not in reserved]
        count = min(len(stems) // 10, MAX_DEFAULT_TEST, len(free)) if test is None else test
        if count > len(free):
            raise InputError(
                f"test: cannot hold out {count} of only {len(free)} utterances. Ask for fewer."
            )
        test_list = free[len(free) - count :]
    held_out = set(test_list)
    pool = [stem for stem in (stems if train_list is None else train_list) if stem not in held_out]
    if not pool:
        raise InputError(
            f"test: holding out {len(held_out)} of {len(stems)} utterances leaves none to train "
            "on. Ask for fewer."
        )
    return pool, sorted(held_out)
