"""Loading pretrained models, whose libraries are optional and take seconds to import."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from hmmvc_core.errors import InputError

Arguments = ParamSpec("Arguments")
Loaded = TypeVar("Loaded")

# One lock for all models, since transformers changes torch's defaults while it loads one.
_LOADING = threading.RLock()


def require_extra(purpose: str, modules: Iterable[str]) -> None:
    """Say how to install these modules, unless they are there. It imports none of them."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise InputError(
            f"{purpose} needs {', '.join(missing)}, which the `neural` extra provides. "
            "Run `pip install '.[neural]'` in hmmvc's folder."
        )


def folder_version(model: str) -> str:
    """What changes when the files of a model in a folder do; empty for a hub name."""
    files = sorted(filter(Path.is_file, Path(model).glob("*")))
    statuses = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(statuses).encode()).hexdigest() if files else ""


def missing_weights(loading_info: dict[str, Any]) -> list[str]:
    """The weights that were drawn at random, but for the mask's, which only training reads."""
    missing = loading_info["missing_keys"]
    return sorted(key for key in missing if key.rpartition(".")[2] != "masked_spec_embed")


def loaded_once(load: Callable[Arguments, Loaded]) -> Callable[Arguments, Loaded]:
    """Keep what a loader returns, for all the threads of the process."""
    cached = cache(load)

    @wraps(load)
    def shared(*arguments: Arguments.args, **options: Arguments.kwargs) -> Loaded:
        with _LOADING:
            # PyTorch would cache its convolutions for each length of recording, in gigabytes.
            for capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
                os.environ.setdefault(capacity, "1")
            import torch

            # Results depend on the number of threads, and the mapper already fills the cores.
            torch.set_num_threads(1)
            return cached(*arguments, **options)  # type: ignore[arg-type]

    return shared


@contextmanager
def loading(model: str, role: str, kind: str) -> Iterator[None]:
    """Quieten transformers, and explain its failure to load `model` from the hub or a folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"{model}: the {role} did not load ({str(error).splitlines()[0]}). "
            f"Check the connection, or name a folder that holds {kind}."
        ) from error
