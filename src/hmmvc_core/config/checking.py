"""Checking a config, and saying in plain words what is wrong with it."""

import difflib
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from hmmvc_core.config.fields import Section
from hmmvc_core.config.settings import Config
from hmmvc_core.errors import InputError, raise_all

_LIMITS = {"ge": "at least", "le": "at most", "gt": "above", "lt": "below"}


def checked(given: Any, *, base: Path, name: str) -> Config:
    """Check a config, and return it with its defaults and absolute paths."""
    if not isinstance(given, dict) or not given:
        raise InputError(f"{name}: it holds no settings. `hmmvc init` writes an example.")
    try:
        return Config.model_validate(given, context=base.absolute())
    except ValidationError as error:
        raise_all([f"{name}: {_described(problem)}" for problem in error.errors()])
        raise


def section_in(annotation: Any) -> type[Section] | None:
    """The section that a setting holds, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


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
