"""Reading a config, and saying in plain words what is wrong with it."""

import difflib
import io
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from hmmvc_core.config.fields import Section
from hmmvc_core.config.settings import Config
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import read_text

_MAX_VALUES = 100_000  # YAML aliases can make a few lines stand for billions.
_PASTED_SPACES = re.compile(r"(?m)(?:^|(?<=[:,]))[ \xa0]+")  # Web pages have no-break ones.
_LIMITS = {"ge": "at least", "le": "at most", "gt": "above", "lt": "below"}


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


def checked(given: Any, *, base: Path, name: str) -> Config:
    """Check a config, and return it with its defaults and absolute paths."""
    if not isinstance(given, dict) or not given:
        raise InputError(f"{name}: it holds no settings. `hmmvc init` writes an example.")
    try:
        return Config.model_validate(given, context=base.absolute())
    except ValidationError as error:
        raise_all([f"{name}: {_described(problem)}" for problem in error.errors()])
        raise


def as_yaml(value: Any, *, inline: bool = False) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = inline, 1000
    yaml.representer.ignore_aliases = lambda _: True
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(value, text)
    return text.getvalue()


def section_in(annotation: Any) -> type[Section] | None:
    """The section that a setting holds, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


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


def _described(problem: Any) -> str:
    keys = [key for key in problem["loc"] if isinstance(key, str)]
    where, context, value = ".".join(keys), problem.get("ctx", {}), f"{problem['input']!r:.60}"
    if problem["type"] == "extra_forbidden":
        section: Any = Config
        for key in keys[:-1]:
            section = section_in(section.model_fields[key].annotation)
        return f"there is no setting {where}. {_suggestion(keys[-1], list(section.model_fields))}"
    if problem["type"] == "missing":
        return f"{where} is missing. Add it."
    if problem["type"] == "value_error":
        return f"{where}{': ' * bool(where)}{context['error']}"
    if problem["type"] == "literal_error":
        choices = re.findall(r"'(.*?)'", context["expected"])
        return f"{where} cannot be {value}. {_suggestion(str(problem['input']), choices)}"
    if problem["type"] == "model_type":
        return f"{where} cannot be {value}. It must hold settings, as `name: value`."
    limits = [f"It must be {_LIMITS[key]} {context[key]:g}" for key in _LIMITS if key in context]
    return f"{where} cannot be {value}. {next(iter(limits), problem['msg'])}."


def _suggestion(given: str, known: list[str]) -> str:
    close = difflib.get_close_matches(given.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
