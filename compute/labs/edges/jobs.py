"""The Edges lab's jobs. The counting itself is in `compute.data.pictures`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from compute.core.errors import Refusal
from compute.core.jobs import Update, drain
from compute.data.pictures import reading
from compute.data.pictures.canny import stages
from compute.data.pictures.collection import COUNTS, SIDE, UNKNOWN, Collection, Page, PictureData
from compute.data.pictures.counting import awaited
from compute.data.pictures.creatures import drawing
from compute.data.pictures.thumbnails import count_of, page_of
from compute.labs.edges.results import Specimen, misclassified
from compute.labs.edges.scene import EdgesScene

LARGE_SIDE = 2 * SIDE


def _page(collection: Collection, members: list[list[int]], size: int, number: int) -> Iterator[Update[Page]]:
    number = min(number, max(0, (max(map(len, members)) - 1) // size))
    in_turn = chain(*zip_longest(*(each[number * size :][:size] for each in members)))
    return page_of(collection, [index for index in in_turn if index is not None], size, number)


def pictures(data: PictureData, size: int, number: int) -> Iterator[Update[Page]]:
    """One page of the gallery. It does not wait for the count of the whole."""
    collection = yield from awaited(data, complete=False)
    members: list[list[int]] = [[], []]
    for label, found in enumerate(members):
        for index in np.flatnonzero(collection.labels == label).tolist():
            if len(found) == (number + 1) * size:
                break
            if count_of(collection, index) != UNKNOWN:
                found.append(index)
            if not collection.complete:
                yield Update(progress=0)
    yield from _page(collection, members, size, number)


def mistakes(data: PictureData, threshold: int | None, size: int, number: int) -> Iterator[Update[Page]]:
    collection = yield from awaited(data)
    h = threshold or collection.classes.best()
    yield from _page(
        collection, [misclassified(collection, label, h).tolist() for label in (0, 1)], size, number
    )


def _from_file(path: Path, index: int | None, label: int | None, key: str) -> Specimen:
    try:
        steps, pixels = stages(reading.grey_square(str(path))), reading.colour_square(str(path), LARGE_SIDE)
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal.message}", key) from None
    return Specimen(path.name, index, label, steps.count, pixels, steps)


def specimen(data: PictureData, selected: int, picture: Path | None) -> Iterator[Update[Specimen]]:
    if picture is not None:
        yield Update(_from_file(picture, None, None, "picture"))
        return
    collection = yield from awaited(data, complete=False)
    index = min(selected, len(collection.labels) - 1)
    if count_of(collection, index) == UNKNOWN:
        collection = yield from awaited(data)
        index = int(collection.known[np.abs(collection.known - index).argmin()])
    name, label = collection.picture_name(index), int(collection.labels[index])
    if collection.paths:
        yield Update(_from_file(Path(collection.paths[index]), index, label, "data.folders"))
    elif data.is_creatures:
        steps = stages(drawing.grey_square(data.creatures, index))
        pixels = drawing.colour_square(data.creatures, index, LARGE_SIDE)
        yield Update(Specimen(name, index, label, steps.count, pixels, steps))
    else:
        yield Update(Specimen(name, index, label, int(collection.counts[index])))


def report(scene: EdgesScene) -> dict[str, Any]:
    own = drain(specimen(scene.data, 0, scene.picture)) if scene.picture else None
    collection: Collection = COUNTS(data=scene.data).result()
    classes, names, known = collection.classes, collection.names, collection.known
    best = classes.best()
    result = {
        "busy_class": names[classes.busy],
        "threshold": best,
        "error_rate": classes.loss(best),
        "counts": {
            name: collection.counts[known][collection.labels[known] == label]
            for label, name in enumerate(names)
        },
        "skipped": [asdict(skipped) for skipped in collection.skipped],
    }
    if scene.threshold is not None:
        result["chosen"] = {"threshold": scene.threshold, "error_rate": classes.loss(scene.threshold)}
    if own is not None:
        result["picture"] = {
            "count": own.count,
            "class": names[classes.predicted(own.count, scene.threshold or best)],
        }
    return result
