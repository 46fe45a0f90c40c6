"""The examples that a network learns from: the settings that choose them, and the data set itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

import resources
from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.scene import ScenePath, Seed, Settings
from compute.data import clothes

Array = np.ndarray
MAX_EXAMPLES = 100_000
MAX_CLASSES = 100
MAX_INPUTS = 1_000  # That making categories one-hot may lead to.
PENGUINS = resources.ROOT / "data" / "penguins.csv"
SOURCE_TITLES = {
    "xor": N_("XOR"),
    "circles": N_("Circles"),
    "moons": N_("Moons"),
    "spirals": N_("Spirals"),
    "curve": N_("A curve"),
    "digits": N_("Handwritten digits"),
    "clothes": N_("Clothes"),
    "penguins": N_("Penguins"),
    "table": N_("Your table"),
}


class Shape(NamedTuple):
    """How large a data set is, which is all that its limits depend on."""

    examples: int
    features: int
    classes: int  # 0 when the target is a number.


class TrainingData(Settings):
    """The examples that a network learns from."""

    source: Literal[
        "xor", "circles", "moons", "spirals", "curve", "digits", "clothes", "penguins", "table"
    ] = Field(default="moons", description="A built-in data set, or `table`, which naming a table implies.")
    examples: int = Field(
        default=200, ge=1, le=MAX_EXAMPLES, description="How many points to draw; not for digits or a table."
    )
    noise: float = Field(default=0.08, ge=0, le=10, description="The s.d. of the noise on drawn points.")
    turns: float = Field(default=1.275, gt=0, le=10, description="How often each of the spirals goes round.")
    seed: Seed = Field(default=0, description="Decides the drawn points.")
    table: ScenePath | None = Field(
        default=None,
        description=f"A CSV file or a workbook, with a row per example: at most {MAX_EXAMPLES:,} rows "
        f"and {MAX_CLASSES} classes. Making its categories one-hot may give at most {MAX_INPUTS:,} inputs.",
    )
    sheet: str = Field(
        default="", max_length=200, description="The workbook's sheet. If empty: the first with a table."
    )
    header: bool | None = Field(
        default=None, description="Whether the table's first row holds headings. If absent, it is guessed."
    )
    target: str = Field(
        default="",
        max_length=200,
        description="The heading of the column to predict. If empty, it is guessed [where that is clear]"
        "(data.md#the-target).",
    )
    ignore: tuple[str, ...] = Field(
        default=(), max_length=1000, description="Headings of columns to leave out."
    )
    use: tuple[str, ...] = Field(
        default=(),
        max_length=1000,
        description="Headings of columns to learn from, although they look like ids, names or row numbers.",
    )
    task: Literal["auto", "classes", "numbers"] = Field(
        default="auto",
        description="What the target column holds. `auto` takes text, or a few whole numbers that repeat, "
        "for classes.",
    )
    standardize: bool = Field(
        default=True, description="Shift and scale a table's columns of numbers to mean 0 and s.d. 1."
    )

    @model_validator(mode="before")
    @classmethod
    def _table_implies_source(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        given = {key.lower() for key, value in table.items() if value is not None}
        return table | {"source": "table"} if "table" in given and "source" not in given else table

    @model_validator(mode="after")
    def _has_its_table(self) -> Self:
        if self.source == "table" and self.table is None:
            raise Refusal(_("Choose a table to learn from."), "table")
        return self

    @property
    def file(self) -> Path | None:
        """The table that the examples come from, if they come from one."""
        return PENGUINS if self.source == "penguins" else self.table if self.source == "table" else None

    @property
    def shape(self) -> Shape | None:
        """None if a table must be read to tell."""
        if self.file:
            return None
        if self.source == "clothes":
            return Shape(clothes.TRAINING + clothes.TEST, clothes.SIDE**2, len(clothes.CLASSES))
        if self.source == "digits":
            return Shape(1797, 64, 10)
        return Shape(self.examples, 1, 0) if self.source == "curve" else Shape(self.examples, 2, 2)


class Coded(NamedTuple):
    """How one column of a table becomes inputs, or the target."""

    place: int
    title: str
    key: str  # What a scene calls it, which differs from its title if that is repeated.
    numeric: bool  # Whether its cells are numbers, even if they name classes.
    categories: tuple[str, ...] | None  # None for a quantity.

    @property
    def width(self) -> int:
        return len(self.categories) if self.categories else 1

    @property
    def names(self) -> list[str]:
        return [f"{self.title} = {name}" for name in self.categories] if self.categories else [self.title]


class Coding(NamedTuple):
    """How a table was read."""

    inputs: tuple[Coded, ...]
    target: Coded
    has_header: bool
    left_out: tuple[str, ...]  # The other columns' titles.
    examples: int
    rows_left_out: int

    @property
    def shape(self) -> Shape:
        features = sum(coded.width for coded in self.inputs)
        return Shape(self.examples, features, len(self.target.categories or ()))

    def report(self) -> dict[str, Any]:
        """What `slopewise run` prints under `data`."""
        return {
            "examples": self.examples,
            "target": self.target.title,
            "classes": list(self.target.categories or ()),
            "features": [coded.title for coded in self.inputs],
            "columns_left_out": list(self.left_out),
            "rows_left_out": self.rows_left_out,
        }


class Scale(NamedTuple):
    """Standardizing takes x to (x − mean) / deviation, for each column."""

    mean: Array
    deviation: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        """A constant column becomes 0."""
        largest = np.abs(values).max(axis=0)
        unit = np.where(largest > 0, largest, 1)  # Or the squares of huge numbers would overflow.
        shrunk = values / unit
        deviation = shrunk.std(axis=0) * unit
        return cls(shrunk.mean(axis=0) * unit, np.where(deviation > 0, deviation, 1))

    def applied(self, values: Array) -> Array:
        return (values / 2 - self.mean / 2) / self.deviation * 2  # Halves cannot overflow.

    @np.errstate(all="ignore")
    def undone(self, values: Array) -> Array:
        return values * self.deviation + self.mean


UNSCALED = Scale(np.zeros(()), np.ones(()))


class Scaling(NamedTuple):
    inputs: Scale
    target: Scale


@dataclass(frozen=True)
class Dataset:
    inputs: Array  # A row per example.
    values: Array  # What to predict: a number, or the index of a class.
    classes: tuple[str, ...]  # Empty when the target is a number.
    features: tuple[str, ...]  # A name for each input.
    target: str
    coding: Coding | None = None  # If it comes from a table.
    scaling: Scaling | None = None  # If it has been standardized.

    @property
    def shape(self) -> Shape:
        return Shape(len(self.inputs), len(self.features), len(self.classes))

    @property
    def labels(self) -> Array:
        return self.values.astype(np.int64)

    def own_scaling(self) -> Scaling:
        """What would standardize these examples. One-hot inputs and classes stay as they are."""
        inputs = Scale.of(self.inputs)
        if self.coding:
            coded = self.coding.inputs
            one_hot = np.repeat([bool(each.categories) for each in coded], [each.width for each in coded])
            inputs = Scale(np.where(one_hot, 0, inputs.mean), np.where(one_hot, 1, inputs.deviation))
        return Scaling(inputs, UNSCALED if self.classes else Scale.of(self.values))

    def scaled(self, scaling: Scaling | None) -> Self:
        """These examples, which are in their own units, under a scaling that may come from others."""
        if scaling is None:
            return self
        inputs, values = scaling.inputs.applied(self.inputs), scaling.target.applied(self.values)
        return replace(self, inputs=inputs, values=values, scaling=scaling)

    def targets(self, width: int) -> Array:
        """ŷ for a network with `width` outputs: one-hot, or the 0/1 label or the number itself."""
        if width == 1 and len(self.classes) <= 2:
            return self.values[:, None].astype(float)
        if width != len(self.classes):
            message = _("The network has {width} outputs, but this data needs {needed}.")
            raise Refusal(message.format(width=width, needed=len(self.classes) or 1), "data")
        return np.eye(width)[self.labels]
