"""The pictures of a collection, one by one, whatever their source."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from compute.core.errors import Refusal
from compute.core.jobs import Update
from compute.data.pictures import reading
from compute.data.pictures.canny import edge_count
from compute.data.pictures.collection import SIDE, UNKNOWN, Collection, Creatures, Page, Thumbnail
from compute.data.pictures.counting import file_count
from compute.data.pictures.creatures import drawing

PATIENCE = 0.1  # Seconds after which a page is shown unfinished.


def count_of(collection: Collection, index: int) -> int:
    """UNKNOWN if the file cannot be read. It does not wait for the count of the whole to get there."""
    if collection.complete or collection.counts[index] != UNKNOWN:
        return int(collection.counts[index])
    if collection.data.is_creatures:
        return edge_count(drawing.grey_square(collection.data.creatures, index))
    try:
        return file_count(collection.paths[index])
    except Refusal:
        return UNKNOWN


@lru_cache(maxsize=96)
def _pixels(source: Creatures | str, version: int) -> NDArray[np.uint8] | None:
    """`version` is a creature's index, or a file's count, which changes when the file does."""
    if isinstance(source, Creatures):
        return drawing.colour_square(source, version, SIDE)
    try:
        return reading.colour_square(source, SIDE)
    except Refusal:
        return None  # It has gone since it was counted.


def thumbnail(collection: Collection, index: int) -> Thumbnail:
    count, pixels = count_of(collection, index), None
    if collection.data.is_creatures:
        pixels = _pixels(collection.data.creatures, index)
    elif collection.paths:
        pixels = _pixels(collection.paths[index], count)
    return Thumbnail(index, int(collection.labels[index]), count, collection.picture_name(index), pixels)


def page_of(
    collection: Collection, indices: Sequence[int], size: int, number: int = 0
) -> Iterator[Update[Page]]:
    page = Page(collection.data, (collection.title(0), collection.title(1)), (), size, number)
    shown = time.perf_counter()
    for done, index in enumerate(indices):
        overdue = time.perf_counter() - shown > PATIENCE
        yield Update(page if overdue else None, done / len(indices))
        shown = time.perf_counter() if overdue else shown
        page = replace(page, thumbnails=(*page.thumbnails, thumbnail(collection, index)))
    yield Update(page)
