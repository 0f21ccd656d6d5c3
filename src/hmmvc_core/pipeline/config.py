"""Reading a config, checking it against the schema, and filling in what it leaves out."""

import difflib
import io
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
from ruamel.yaml import YAML, YAMLError

from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import read_text
from hmmvc_core.installation import WORKFLOW
from hmmvc_core.mapping.methods import DEFAULT_METHOD, MAX_STATES, METHODS

Config = dict[str, Any]
_MAX_VALUES = 100_000  # YAML aliases can make a few lines stand for billions.


def read_config(path: Path) -> Config:
    """Read a YAML config. Its paths are relative to its own folder."""
    text = read_text(path, limit_mb=1).expandtabs(2)  # YAML forbids the tabs that editors insert.
    try:
        content = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or error
        raise InputError(f"{where}: it is not valid YAML ({cause}). Correct it.") from error
    return complete(content, base=path.parent, name=str(path))


def complete(config: Any, *, base: Path, name: str) -> Config:
    """Check a config, and return it with defaults, absolute paths, and a list for each sweep."""
    if not isinstance(config, Mapping) or not config:
        raise InputError(f"{name}: it holds no settings. `hmmvc init` writes an example.")
    if any(count > _MAX_VALUES for count, _ in enumerate(_values(config))):
        raise InputError(f"{name}: it holds over {_MAX_VALUES} values. Is it the right file?")
    config = _tidied(config, _schema())
    errors = jsonschema.Draft202012Validator(_schema()).iter_errors(config)
    raise_all([f"{name}: {problem}" for error in errors for problem in _described(error)])
    return _filled(config, _schema(), base.absolute())


def as_yaml(config: Config) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(config, text)
    return text.getvalue()


@cache
def _schema() -> Config:
    schema = YAML(typ="safe", pure=True).load(WORKFLOW / "schemas" / "config.schema.yaml")
    conversion = schema["properties"]["conversion"]["properties"]
    conversion["method"]["items"]["enum"] = list(METHODS)  # `sweeps` shares this entry.
    conversion["method"]["default"] = [DEFAULT_METHOD]
    conversion["states"]["items"]["maximum"] = MAX_STATES
    return schema


def _values(value: Any) -> Iterator[Any]:
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, Mapping | list):
            waiting += value.values() if isinstance(value, Mapping) else value


def _tidied(value: Any, schema: Config) -> Any:
    """Drop empty entries, and read each value as the type that the schema asks for, if it can."""
    kind = schema.get("type")
    if kind == "array":
        items = value if isinstance(value, list) else [value]
        return [_tidied(item, schema["items"]) for item in items]
    if isinstance(value, Mapping) and kind == "object":
        known = schema.get("properties", {})
        return {str(k): _tidied(v, known.get(k, {})) for k, v in value.items() if v is not None}
    if kind in ("integer", "number") and isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # NaN would pass every comparison.
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if kind == "boolean" and isinstance(value, str):
        return {"yes": True, "on": True, "no": False, "off": False}.get(value.lower(), value)
    return value


def _filled(value: Any, schema: Config, base: Path, *, defaults: bool = True) -> Any:
    if isinstance(value, list):  # What an item leaves out, it takes from its section.
        return [_filled(item, schema["items"], base, defaults=False) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        filled = {}
        for key, entry in schema["properties"].items():
            if key in value or defaults:
                filled[key] = _filled(value.get(key, entry.get("default")), entry, base)
        return filled | {key: item for key, item in value.items() if key not in filled}
    if value is not None and schema.get("format") == "path":
        return str((base / Path(value).expanduser()).resolve())
    return value


def _described(error: jsonschema.ValidationError) -> Iterator[str]:
    where = ".".join(part for part in error.absolute_path if isinstance(part, str))
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        for key in (key for key in value if key not in schema["properties"]):
            yield f"there is no setting {where}{'.' * bool(where)}{key}. " + _suggestion(
                key, list(schema["properties"])
            )
    elif error.validator == "enum":
        yield f"{where} cannot be {value!r}. {_suggestion(str(value), schema['enum'])}"
    elif error.validator in ("minimum", "maximum", "exclusiveMinimum"):
        limit = {"minimum": "at least", "maximum": "at most"}.get(str(error.validator), "above")
        yield f"{where} cannot be {value}. It must be {limit} {error.validator_value}."
    elif error.validator in ("anyOf", "oneOf", "not", "pattern"):
        yield f"{where}{': ' * bool(where)}{schema['description']}"
    else:
        yield f"{where}{': ' * bool(where)}{error.message[:200]}."


def _suggestion(given: str, known: list[str]) -> str:
    close = difflib.get_close_matches(given.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
