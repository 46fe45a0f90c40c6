"""What a step points at, enlarges and hides in its picture."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings

Name = Annotated[str, Field(max_length=200)]
INSPECTOR = "inspector"  # The column beside the stage, which can be hidden as if it were a panel.


class Pointer(Settings):
    panel: Name = Field(description="The panel that is lit, or that holds the place or part.")
    at: tuple[float, float] | Name | None = Field(
        default=None, description="A place in a map or a chart, or the name of a fact that is a point."
    )
    part: Name = Field(default="", description="A named part of the panel, such as a line or a neuron.")
    text: Name = Field(default="", description="A few words to write beside the place or part.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if self.at is not None and self.part:
            raise Refusal(_("Point at a place or at a part, not at both."), "part")
        return self

    @property
    def is_whole_panel(self) -> bool:
        return self.at is None and not self.part


class Focus(Settings):
    enlarge: Name = Field(default="", description="The panel that fills the stage.")
    hide: tuple[Name, ...] = Field(
        default=(), max_length=20, description="Panels to leave out, and perhaps `inspector`."
    )
    point: tuple[Pointer, ...] = Field(
        default=(), max_length=6, description="What is lit: a panel's name, a table, or a list of these."
    )
    beside: bool | None = Field(
        default=None,
        description="Whether the text stands beside the picture. If absent, it does beside a lone map.",
    )

    @field_validator("point", mode="before")
    @classmethod
    def _as_tables(cls, point: Any) -> Any:
        listed = point if isinstance(point, tuple) else (point,)
        return tuple({"panel": each} if isinstance(each, str) else each for each in listed)

    def panels(self) -> set[str]:
        """Every panel that it names."""
        named = {self.enlarge, *(pointer.panel for pointer in self.point)}
        return (named | set(self.hide) - {INSPECTOR}) - {""}
