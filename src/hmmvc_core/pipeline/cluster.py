"""A mapper on a Dask `distributed` cluster, which sends each array to the workers only once."""

import hashlib
import io
import pickle
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cloudpickle
import numpy as np

from hmmvc_core.parallel import Item, Result, batches
from hmmvc_core.pipeline.schedulers import client_for
from hmmvc_core.workers import pin_blas

_SMALL_BYTES = 2048  # A smaller array is cheaper to send again than to look up.
# Scheduling a task costs about as much as working on an utterance, so items share tasks.
_TASKS_PER_THREAD, _MOST_ITEMS_PER_TASK = 6, 32

_Holders = dict[bytes, Any]  # By an array's hash, the future that holds it.


class ClusterWorkers:
    """One job's mapper.

    The arrays of an item become a task of their own, known by their content. Later tasks that
    need them, such as the next iteration of EM, depend on that task and so run where its result
    is. Unlike scattered data, it is made again if its worker is lost.
    """

    def __init__(
        self, settings: dict[str, Any], threads: int, on_progress: Callable[[int, int], None]
    ) -> None:
        self._settings, self._threads, self._on_progress = settings, threads, on_progress
        self._of_items: _Holders = {}
        self._of_function: _Holders = {}  # Only the latest, since parameters keep changing.

    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], /
    ) -> list[Result]:
        client = client_for(self._settings, self._threads)
        threads = max(sum(client.nthreads().values()), self._settings["count"] or self._threads)
        size = min(max(len(items) // (_TASKS_PER_THREAD * threads), 1), _MOST_ITEMS_PER_TASK)
        code, self._of_function = _packed(client, function, self._of_function)
        futures = []
        for group in batches(items, size):
            content, holders = _packed(client, group, self._of_items)
            self._of_items |= holders
            needed = dict.fromkeys([*self._of_function.values(), *holders.values()])
            futures.append(client.submit(_run, code, content, *needed, pure=False))
        results: list[Result] = []
        for some in batches(futures, len(futures) // 10 + 16):
            results += [result for group in client.gather(some) for result in group]
            self._on_progress(len(results), len(items))
        return results


class _Packer(cloudpickle.Pickler):
    """Pickles large arrays as their hashes, and sets them aside."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.arrays: dict[bytes, np.ndarray] = {}

    def persistent_id(self, part: object) -> bytes | None:
        if not isinstance(part, np.ndarray) or part.nbytes < _SMALL_BYTES:
            return None
        layout = f"{part.dtype}{part.shape}{part.flags.fortran}".encode()
        self.arrays[key := hashlib.sha256(layout + part.tobytes()).digest()] = part
        return key


class _Unpacker(pickle.Unpickler):
    def __init__(self, content: bytes, arrays: Mapping[bytes, np.ndarray]) -> None:
        super().__init__(io.BytesIO(content))
        self._arrays = arrays

    def persistent_load(self, key: bytes) -> np.ndarray:
        return self._arrays[key]


def _packed(client: Any, value: object, known: _Holders) -> tuple[bytes, _Holders]:
    """Pickle a value without its arrays, and send those that are not `known` yet."""
    packer = _Packer(content := io.BytesIO())
    packer.dump(value)
    new = {key: array for key, array in packer.arrays.items() if key not in known}
    holder = client.submit(pickle.loads, pickle.dumps(new), pure=False) if new else None
    return content.getvalue(), {key: known.get(key, holder) for key in packer.arrays}


def _run(code: bytes, items: bytes, *held: dict[bytes, np.ndarray]) -> list[Any]:
    pin_blas()
    function, group = (_Unpacker(content, ChainMap(*held)).load() for content in (code, items))
    return [function(item) for item in group]
