"""The settings that choose a test set."""

from typing import Annotated

from pydantic import Field

from hmmvc_core.config.fields import Location, Section, setting


class SplitSettings(Section):
    """Which utterances are held out. All the systems of a run share them."""

    test: Annotated[int, Field(ge=0)] | None = setting(
        None, "Hold out the last N. By default a tenth, and at most 50.", example=50
    )
    train_list: Location | None = setting(None, "Train on the names in this file.", example="a.txt")
    test_list: Location | None = setting(None, "Hold out the names in this file.", example="b.txt")
