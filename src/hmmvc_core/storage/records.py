"""Building records from a tree of plain values.

A record is a dataclass of arrays, plain values, tuples, dictionaries and other records. The names
of its fields are its format, and the name of its class is not. Building follows the type
annotations, so a file can never name code to run.

Where a field may hold one of several classes, each says which it is: `tag: ClassVar[str] = "..."`.
"""

import dataclasses
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

Node = dict[str, Any]  # A record's fields by name, with its tag under `TAG`.

TAG = "class"  # No field can have this name.


class UnknownPartError(ValueError):
    """A tree has a field or a tag that no class here has."""


def tag_of(kind: type) -> str | None:
    """A class's own tag. Tags are not inherited."""
    return vars(kind).get("tag") if "tag" not in field_types(kind) else None


@cache
def field_types(kind: Any) -> dict[str, Any]:
    """The annotations of a record's stored fields."""
    if not dataclasses.is_dataclass(kind):
        return {}
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


def build(hint: Any, value: Any, *, strict: bool = False) -> Any:
    """Turn a tree of values into what the annotation `hint` describes.

    A field that the tree lacks takes its default. One that the class lacks is passed over or, if
    `strict`, is an error.
    """
    if not isinstance(value, dict | tuple):
        return value
    options = _options(hint)
    hint = options[0]
    if isinstance(value, dict) and _is_record(hint):
        return _record(_tagged(options, value[TAG]) if value.get(TAG) else hint, value, strict)
    items = tuple(build(*pair, strict=strict) for pair in _items(hint, value))
    return dict(zip(value, items, strict=True)) if isinstance(value, dict) else items


def check_tags(hint: Any, value: Any) -> None:
    """Refuse a record with a part that `build` would give back as another class."""
    hint, kind = _options(hint)[0], type(value)
    if dataclasses.is_dataclass(kind):
        # An abstract class's implementation may be known in another way, as a mapping's is.
        if kind is not hint and not tag_of(kind) and not inspect.isabstract(hint):
            raise TypeError(f"{kind.__name__} needs a `tag`, to be stored in place of {hint}")
        for name, part in field_types(kind).items():
            check_tags(part, getattr(value, name))
    elif isinstance(value, dict | tuple | list):
        for pair in _items(hint, value):
            check_tags(*pair)


def _options(hint: Any) -> tuple[Any, ...]:
    """The types that an annotation allows, other than None."""
    if get_origin(hint) in (UnionType, Union):
        return tuple(option for option in get_args(hint) if option is not NoneType)
    return (hint,)


def _items(hint: Any, container: Any) -> Iterable[tuple[Any, Any]]:
    """Each value of a sequence or a dictionary, after its annotation."""
    hints = get_args(hint) or (Any,)
    if isinstance(container, dict):
        return ((hints[-1], item) for item in container.values())
    if len(hints) == 1 or hints[-1] is Ellipsis:
        return ((hints[0], item) for item in container)
    return zip(hints, container, strict=True)


def _is_record(hint: Any) -> bool:
    """Whether this is a dataclass, or an interface that dataclasses implement."""
    return get_origin(hint) is None and hint not in (dict, Any, object)


def _record(kind: Any, node: Node, strict: bool) -> Any:
    types = field_types(kind)
    if strict and (unknown := node.keys() - types.keys() - {TAG}):
        raise UnknownPartError(f"the field {min(unknown)!r}")
    stored = types.keys() & node.keys()
    return kind(**{name: build(types[name], node[name], strict=strict) for name in stored})


def _tagged(options: tuple[type, ...], tag: str) -> type:
    """The class with this tag among `options` and their imported subclasses."""
    for option in options:
        for kind in _family(option):
            if tag_of(kind) == tag:
                return kind
    raise UnknownPartError(f"a part of the kind {tag!r}")


def _family(kind: type) -> Iterator[type]:
    yield kind
    children: list[type] = kind.__subclasses__()
    for child in children:
        yield from _family(child)
