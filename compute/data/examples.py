"""The examples that a network learns from: the settings that choose them, and the data set itself."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.scene import ScenePath, Seed, Settings

Array = np.ndarray
MAX_EXAMPLES = 100_000
MAX_CLASSES = 100
SOURCE_TITLES = {
    "xor": N_("XOR"),
    "circles": N_("Circles"),
    "moons": N_("Moons"),
    "spirals": N_("Spirals"),
    "curve": N_("A curve"),
    "digits": N_("Handwritten digits"),
    "table": N_("Your table"),
}


class Shape(NamedTuple):
    """How large a data set is, which is all that its limits depend on."""

    examples: int
    features: int
    classes: int  # 0 when the target is a number.


class TrainingData(Settings):
    """The examples that a network learns from."""

    source: Literal["xor", "circles", "moons", "spirals", "curve", "digits", "table"] = Field(
        default="moons", description="A built-in data set, or `table`, which naming a table implies."
    )
    examples: int = Field(
        default=200, ge=1, le=MAX_EXAMPLES, description="How many points to draw; not for digits or a table."
    )
    noise: float = Field(default=0.08, ge=0, le=10, description="The s.d. of the noise on drawn points.")
    seed: Seed = Field(default=0, description="Decides the drawn points.")
    table: ScenePath | None = Field(
        default=None,
        description=f"A CSV file of numeric features and a target: at most {MAX_EXAMPLES:,} rows "
        f"and {MAX_CLASSES} classes.",
    )
    target: str = Field(
        default="",
        max_length=200,
        description="The heading of the column to predict. If empty: the one called label, class or target, "
        "or else the last that holds text, or else the last.",
    )
    ignore: tuple[str, ...] = Field(
        default=(), max_length=1000, description="Headings of columns to leave out, as `id` always is."
    )
    task: Literal["auto", "classes", "numbers"] = Field(
        default="auto",
        description="What the target column holds. `auto` takes text, or a few whole numbers that repeat, "
        "for classes.",
    )
    standardize: bool = Field(
        default=True, description="Shift and scale a table's features and numeric target to mean 0, s.d. 1."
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
            raise Refusal(_("Choose a CSV file to learn from."), "table")
        return self

    @property
    def shape(self) -> Shape | None:
        """None if a table must be read to tell."""
        if self.source == "table":
            return None
        if self.source == "digits":
            return Shape(1797, 64, 10)
        return Shape(self.examples, 1, 0) if self.source == "curve" else Shape(self.examples, 2, 2)


@dataclass(frozen=True)
class Dataset:
    inputs: Array  # A row per example.
    values: Array  # What to predict: a number, or the index of a class.
    classes: tuple[str, ...]  # Empty when the target is a number.
    features: tuple[str, ...]
    target: str
    standardized: bool = False

    @property
    def shape(self) -> Shape:
        return Shape(len(self.inputs), len(self.features), len(self.classes))

    @property
    def labels(self) -> Array:
        return self.values.astype(np.int64)

    def targets(self, width: int) -> Array:
        """ŷ for a network with `width` outputs: one-hot, or the 0/1 label or the number itself."""
        if width == 1 and len(self.classes) <= 2:
            return self.values[:, None].astype(float)
        if width != len(self.classes):
            message = _("The network has {width} outputs, but this data needs {needed}.")
            raise Refusal(message.format(width=width, needed=len(self.classes) or 1), "data")
        return np.eye(width)[self.labels]
