"""The config that `hmmvc init` writes, in which every setting is explained."""

from collections.abc import Iterator
from typing import Any

from pydantic.fields import FieldInfo

from hmmvc_core.config.checking import section_in
from hmmvc_core.config.fields import Section, choices
from hmmvc_core.config.reading import as_yaml
from hmmvc_core.config.settings import Config

SCHEMA_FILE = "config.schema.json"
_HEADING = f"""\
# yaml-language-server: $schema={SCHEMA_FILE}
# Run with: hmmvc run config.yaml -o RUN
# Paths are relative to this file. A setting that is commented out shows its default or an example.
# Wherever a list is shown, one value will do. Every combination of the lists is a system, and the
# first becomes RUN/model.h5.
"""
_ACTIVE = "conversion", "conversion.source", "conversion.target"


def template() -> str:
    return _HEADING + "".join(f"{line}\n" for line in _lines(Config, ""))


def schema() -> dict[str, Any]:
    """A JSON schema for editors. Like the config itself, it takes one value for a list."""

    def lenient(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(lenient, node))
        if not isinstance(node, dict):
            return node
        node = {key: lenient(value) for key, value in node.items()}
        return {"anyOf": [node["items"], node]} if node.get("type") == "array" else node

    return lenient(Config.model_json_schema())


def _lines(section: type[Section], parent: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        start = "  " * parent.count(".") + "# " * (parent + name not in _ACTIVE) + f"{name}:"
        inner = None if field.examples else section_in(field.annotation)
        if inner and not parent:
            yield ""
        yield f"{start}{'' if inner else _shown(field)}".ljust(36) + f"  # {_explained(field)}"
        if inner:
            yield from _lines(inner, f"{parent}{name}.")


def _shown(field: FieldInfo) -> str:
    value = field.examples[0] if field.examples else field.default
    return " " + as_yaml(value, inline=True).partition("\n")[0]


def _explained(field: FieldInfo) -> str:
    words = choices(field.annotation)
    return f"{field.description}" + f" One of {', '.join(words)}." * bool(words)
