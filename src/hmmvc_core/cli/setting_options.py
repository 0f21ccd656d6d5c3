"""Commands whose options are the settings of the config."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import click

_IN_FILES_ONLY = "sweeps", "speakers", "features", "output", "workers", "synthetic"


class SectionCommand(click.Command):
    """Has an option for each setting of a section. `--states 8 16` gives a list of two."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, help_option = super().get_params(ctx)
        return [*own, *(option for _, option in self._options), help_option]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {option.opts[0]: option for _, option in self._options if option.multiple}
        return super().parse_args(ctx, list(_spelt_out(args, lists)))

    def config(self, given: dict[str, Any]) -> dict[str, Any]:
        """The config that the given arguments and options stand for."""
        places = {option.name: place for place, option in self._options}
        config: dict[str, Any] = {self.section: {}, "analysis": {}}
        for name, value in given.items():
            place = places.get(name, self.section)
            (config[place] if place else config)[name] = None if value == () else value
        return config

    @cached_property
    def _options(self) -> list[tuple[str, click.Option]]:
        """Each option, with the section that it goes to. Built late, so that help is quick."""
        from hmmvc_core.config.checking import section_in
        from hmmvc_core.config.settings import Config

        own = [*_IN_FILES_ONLY, "source", "target", "audio", "conversion", "voice", "analysis"]
        sections: dict[str, Any] = {
            place: section_in(Config.model_fields[place].annotation)
            for place in (self.section, "analysis")
        }
        return [
            (place, _option(name, field))
            for place, section in (sections | {"": Config}).items()
            for name, field in section.model_fields.items()
            if name not in own
        ]


def _option(name: str, field: Any) -> click.Option:
    from hmmvc_core.config.fields import choices, param_of

    flag, default = "--" + name.replace("_", "-"), field.default
    is_list = isinstance(default, list) or bool(param_of(field))
    if isinstance(default := next(iter(default or [None])) if is_list else default, bool):
        spelling = f"{flag}/--no-{flag[2:]}" if default else flag
        return click.Option([spelling], is_flag=True, default=None, help=field.description)
    example = default if default is not None else field.examples[0]
    example = example[0] if isinstance(example, list) else example
    kind = {int: "N", float: "X"}.get(type(example), name.upper())
    return click.Option(
        [flag],
        multiple=is_list,
        metavar=("|".join(choices(field.annotation)) or kind) + "..." * is_list,
        help=field.description + f"  [default: {default}]" * (default is not None),
    )


def _spelt_out(words: list[str], lists: dict[str, click.Option]) -> Iterator[str]:
    """The words, with a list's option repeated before each of its values."""
    option, arguments_first = None, not any(word.startswith("-") for word in words[:2])
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith("-") and not word[1:2].isdigit():
            option = lists.get(word)
        elif option and before != option.opts[0] and (arguments_first or _is_value(word, option)):
            yield option.opts[0]
        yield word


def _is_value(word: str, option: click.Option) -> bool:
    """Whether a word goes on with a list. In `--states 8 SOURCE TARGET`, the folders end it."""
    from hmmvc_core.mapping.methods import METHODS

    named = METHODS if option.name == "method" else str(option.metavar).rstrip(".").split("|")
    is_number = option.metavar in ("N...", "X...") and word.replace(".", "").lstrip("-").isdigit()
    return word in named or is_number or not Path(word).exists()
