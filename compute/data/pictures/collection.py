"""The data that the Edges and Generalization labs share: two classes of pictures, and their edge counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.jobs import Increment, Job, JobHandle
from compute.core.scene import ScenePath, Seed, Settings
from compute.data.thresholds import Classes

SIDE = 256  # Every picture is fitted into a white square of this many pixels.
WEAK, STRONG = 0.1, 0.2  # The two gradient sizes of hysteresis.
MAX_EXAMPLES = 200_000
MAX_COUNT = 1_000_000_000
FAMILIES = (N_("plain"), N_("ornate"))
UNKNOWN = -1  # In place of the count of a file that has not been read yet, or cannot be.

Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]


class Creatures(Settings):
    seed: Seed = Field(default=6, description="Decides what the built-in creatures look like.")
    each: int = Field(default=900, ge=1, le=20_000, description="How many creatures each family has.")


class PictureData(Settings):
    """At most one of `folders`, `table` and `counts`; with none, the built-in creatures."""

    folders: tuple[ScenePath, ...] | None = Field(
        default=None,
        description="Two folders of pictures, one per class, searched recursively. "
        "Up to 200,000 files in all, and 210 megapixels a picture.",
    )
    table: ScenePath | None = Field(
        default=None, description="A table with `label` and `count` columns, of up to 200,000 rows."
    )
    counts: dict[str, tuple[Count, ...]] | None = Field(
        default=None, description="The edge counts of two named classes: up to 200,000, each up to 10⁹."
    )
    creatures: Creatures = Field(default=Creatures(), description="The built-in creatures.")

    @model_validator(mode="after")
    def _one_source_of_two_classes(self) -> Self:
        given = [key for key in ("folders", "table", "counts") if getattr(self, key) is not None]
        if len(given) > 1:
            raise Refusal(_("Give only one of folders, table and counts."), given[1])
        if self.folders is not None and len(self.folders) != 2:
            raise Refusal(_("Give exactly two folders, one for each class."), "folders")
        if self.counts is not None:
            check_classes({name: len(counts) for name, counts in self.counts.items()}, "counts")
        return self

    def __eq__(self, other: object) -> bool:
        # The order of the classes matters, though dictionaries ignore it.
        same_order = isinstance(other, PictureData) and list(self.counts or ()) == list(other.counts or ())
        return same_order and super().__eq__(other)

    @property
    def is_creatures(self) -> bool:
        return self.folders is None and self.table is None and self.counts is None

    @property
    def has_pictures(self) -> bool:
        return self.table is None and self.counts is None

    def first_jobs(self) -> list[Job[None]]:
        """These go before all that read the data, which would otherwise miss a change to its files."""
        return [] if self.is_creatures else [FILES(data=self)]


def check_classes(sizes: dict[str, int], key: str) -> None:
    if len(sizes) != 2:
        found = ", ".join(f"“{name[:40]}”" for name in list(sizes)[:6]) + ", …" * (len(sizes) > 6)
        message = _("There must be exactly two classes, but there are {number}: {names}.")
        raise Refusal(message.format(number=len(sizes), names=found or "–"), key)
    for name, size in sizes.items():
        if not size:
            raise Refusal(_("The class “{name}” has no examples.").format(name=name[:40]), key)
    if sum(sizes.values()) > MAX_EXAMPLES:
        raise Refusal(
            _("There are more than the limit of {limit:,} examples.").format(limit=MAX_EXAMPLES), key
        )


def legible(path: str) -> str:
    """A name from an old archive may not be Unicode, and could then be neither printed nor saved."""
    return path.encode(errors="replace").decode()


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Collection:
    """D_all: every example of the first class, and then those of the second."""

    data: PictureData
    names: tuple[str, str]
    labels: NDArray[np.int8]
    counts: NDArray[np.int64]
    paths: tuple[str, ...] = ()  # Only for folders.
    skipped: tuple[Skipped, ...] = ()
    complete: bool = True

    @cached_property
    def known(self) -> NDArray[np.intp]:
        """The indices of the examples that have a count."""
        return np.flatnonzero(self.counts != UNKNOWN)

    @cached_property
    def classes(self) -> Classes:
        return Classes.of(self.counts[self.known], self.labels[self.known])

    def part(self, indices: NDArray[np.intp]) -> Classes:
        """Some of the examples. Which class is the busy one stays as it is for all of them."""
        return Classes.of(self.counts[indices], self.labels[indices], self.classes.busy)

    def title(self, label: int) -> str:
        return _(self.names[label]) if {*self.names} == {*FAMILIES} else self.names[label]

    def picture_name(self, index: int) -> str:
        return legible(Path(self.paths[index]).name) if self.paths else f"#{index + 1}"


@dataclass(frozen=True)
class NewCounts(Increment[Collection]):
    indices: NDArray[np.intp]
    counts: NDArray[np.int64]

    def added_to(self, result: Collection) -> Collection:
        counts = result.counts.copy()
        counts[self.indices] = self.counts
        return replace(result, counts=counts)


@dataclass(frozen=True)
class Thumbnail:
    index: int  # In the collection.
    label: int
    count: int
    name: str
    pixels: NDArray[np.uint8] | None  # Rows × columns × RGB; none for a bare count.


@dataclass(frozen=True)
class Page:
    """Some pictures of each class."""

    data: PictureData
    titles: tuple[str, str]
    thumbnails: tuple[Thumbnail, ...]
    size: int  # How many of each class fit on a page.
    number: int = 0


@dataclass(frozen=True)
class Stages:
    """One picture on its way through the edge detector."""

    grey: NDArray[np.uint8]
    blurred: NDArray[np.uint8]
    gradient: NDArray[np.float32]
    weak: NDArray[np.bool_]  # Ridge pixels from WEAK up to STRONG.
    strong: NDArray[np.bool_]
    edges: NDArray[np.bool_]
    count: int


FILES = JobHandle[None]("files", "compute.data.pictures.counting:look_again")
COUNTS = JobHandle[Collection]("counts", "compute.data.pictures.counting:counts")
