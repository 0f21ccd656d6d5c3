"""How a setting is declared, and how the lists of a section become the points of a sweep."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo
from pydantic import model_validator as validator
from pydantic.fields import FieldInfo

Value = TypeVar("Value")
Point = dict[str, Any]  # One value for each setting that can be swept.


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def resolved(path: str, info: ValidationInfo) -> str:
    """Make a path absolute. The context of the validation is the config's folder."""
    try:
        return str((info.context / Path(path).expanduser()).resolve())  # type: ignore[operator]
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"{path!r} is not a usable path ({str(error).rstrip('.')}).") from error


Many = Annotated[list[Value], BeforeValidator(_listed)]  # One value stands for a list of one.
Sweep = Annotated[Many[Value], Field(min_length=1)]
Location = Annotated[str, Field(min_length=1), AfterValidator(resolved)]
Count = Annotated[int, Field(ge=1)]


def setting(default: Any, text: str, *, param: str = "", example: Any = None) -> Any:
    """Declare a setting.

    Args:
        default: Its value when the user gives none; `...` if it is required.
        text: What it does, for the template, the schema and `--help`.
        param: The `params` entry through which it reaches the rules. Such a setting is a `Sweep`.
        example: A value for the template, if the default would show nothing.
    """
    examples = None if example is None else [example]
    extra = {"param": param} if param else None
    return Field(default, description=text, examples=examples, json_schema_extra=extra)  # type: ignore[arg-type]


def param_of(field: FieldInfo) -> str:
    """The `params` entry of a setting that can be swept; empty for any other."""
    return (field.json_schema_extra or {}).get("param", "")  # type: ignore[union-attr,return-value]


def choices(annotation: Any) -> list[str]:
    """The words that a setting may be, if it is a choice."""
    nested = ([part] if isinstance(part, str) else choices(part) for part in get_args(annotation))
    return [word for words in nested for word in words]


class Section(BaseModel):
    """A part of the config."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )

    @validator(mode="before")
    @classmethod
    def _without_empty_entries(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {str(key): value for key, value in given.items() if value is not None}
        return given

    def axes(self) -> dict[str, list[Any]]:
        """The distinct values of each setting that can be swept. None leaves it to the data."""
        swept = (name for name, field in type(self).model_fields.items() if param_of(field))
        return {name: list(dict.fromkeys(getattr(self, name) or [None])) for name in swept}

    @classmethod
    def param(cls, name: str, point: Point) -> Point:
        """The part of a point that makes up one `params` entry."""
        return {key: point[key] for key, f in cls.model_fields.items() if param_of(f) == name}

    def changed(self) -> list[str]:
        """The settings that differ from their defaults."""
        return list(self.model_dump(exclude_defaults=True))


def points(axes: dict[str, list[Any]]) -> Iterator[Point]:
    """Every combination of the values."""
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
