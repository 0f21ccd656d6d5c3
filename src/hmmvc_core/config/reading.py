"""Configs as YAML."""

import io
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from hmmvc_core.config.checking import checked
from hmmvc_core.config.settings import Config
from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text

_MAX_VALUES = 100_000  # YAML aliases can make a few lines stand for billions.
_PASTED_SPACES = re.compile(r"(?m)(?:^|(?<=[:,]))[ \xa0]+")  # Web pages have no-break ones.


def read_config(path: Path) -> Config:
    """Read a YAML config. Its paths are relative to its own folder."""
    text = read_text(path, limit_mb=1).expandtabs(2)  # YAML forbids the tabs that editors insert.
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        _check_size(YAML(typ="safe", pure=True).compose(text), path)
        content = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or error
        raise InputError(f"{where}: it is not valid YAML ({cause}). Correct it.") from error
    return checked(content, base=path.parent, name=str(path))


def as_yaml(value: Any, *, inline: bool = False) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = inline, 1000
    yaml.representer.ignore_aliases = lambda _: True
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(value, text)
    return text.getvalue()


def _check_size(root: Any, path: Path) -> None:
    """Count the nodes with every alias followed, before anything is built from them."""
    waiting = [root] if root else []
    for _ in range(_MAX_VALUES):
        if not waiting:
            return
        node = waiting.pop()
        children = node if isinstance(node, tuple) else node.value
        waiting += [] if isinstance(children, str) else children
    raise InputError(f"{path}: it holds over {_MAX_VALUES} values. Is it the right file?")
