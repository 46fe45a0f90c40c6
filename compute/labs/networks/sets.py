"""A scene's data as a training set and a test set, ready for the kernels."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.recent import Recent
from compute.data import clothes
from compute.data.datasets import SPLIT_STREAM, clothes_at, load_dataset, load_test_table
from compute.data.examples import Dataset, Shape, TrainingData
from compute.data.pictures import reading
from compute.data.pictures.collection import Collection
from compute.data.pictures.counting import awaited
from compute.data.pictures.creatures import drawing
from compute.fast.random import permutation, uniforms
from compute.fast.side_by_side import THREADS, side_by_side
from compute.labs.networks.results import About
from compute.labs.networks.settings import DRAWN_SOURCES, PLANE_SOURCES, NetworkData, Recipe

Array = np.ndarray
TEST_STREAM, WRONG_STREAM, LABEL_STREAM = SPLIT_STREAM + 1, SPLIT_STREAM + 2, SPLIT_STREAM + 3
ROOM = 150_000_000  # Numbers that are kept for the next job.


class Examples(NamedTuple):
    inputs: Array
    targets: Array
    values: Array  # The class, or the number.

    def part(self, rows: slice) -> "Examples":
        return Examples(*(array[rows] for array in self))


@dataclass(frozen=True, eq=False)
class Sets:
    train: Examples
    test: Examples
    about: About
    held_back: Examples | None = None  # For early stopping.

    @property
    def shape(self) -> Shape:
        return Shape(len(self.train.inputs), len(self.about.features), len(self.about.classes))


def _rows(dataset: Dataset, rows: Array | slice) -> Dataset:
    return replace(dataset, inputs=dataset.inputs[rows], values=dataset.values[rows])


def _split_rows(data: NetworkData, count: int) -> tuple[Array, Array]:
    """The test set comes first, so that it stays the same when the training set grows."""
    (train, test), order = data.counts(count), permutation(data.seed, SPLIT_STREAM, count)
    return order[test : test + train], order[:test]


def plain_data(data: NetworkData, **changes: Any) -> TrainingData:
    return TrainingData.model_construct(
        **{key: getattr(data, key) for key in TrainingData.model_fields} | changes
    )


def _clothes(data: NetworkData, dtype: Any) -> list[Dataset]:
    train, test = data.counts(clothes.TRAINING, clothes.TEST)
    parts = (
        permutation(data.seed, SPLIT_STREAM, clothes.TRAINING)[:train],
        clothes.TRAINING + permutation(data.seed, TEST_STREAM, clothes.TEST)[:test],
    )
    return [clothes_at(rows, dtype) for rows in parts]


def _drawn(data: NetworkData) -> list[Dataset]:
    seeds = data.seed, data.seed ^ TEST_STREAM
    train, test = (
        _rows(
            load_dataset(plain_data(data, examples=count, seed=seed)), permutation(seed, SPLIT_STREAM, count)
        )
        for count, seed in zip(data.counts(0), seeds, strict=True)
    )
    return [train, test]


def _from_table(data: NetworkData, whole: Dataset, apart: Dataset | None) -> list[Dataset]:
    if apart:
        train_count, test_count = data.counts(len(whole.inputs), len(apart.inputs))
        parts = [
            each
            if count == len(each.inputs)
            else _rows(each, permutation(data.seed, SPLIT_STREAM, len(each.inputs))[:count])
            for each, count in ((whole, train_count), (apart, test_count))
        ]
    else:
        parts = [_rows(whole, rows) for rows in _split_rows(data, len(whole.inputs))]
    # From the training set alone, or the test set would leak into training.
    scaling = parts[0].own_scaling() if data.file and data.standardize else None
    return [part.scaled(scaling) for part in parts]


_shrunk = Recent[Array](2)


def _small_pictures(collection: Collection) -> Generator[Update[Any], None, Array]:
    key = collection.data, collection.paths, collection.counts.tobytes()
    if (pixels := _shrunk.get(key)) is not None:
        return pixels
    pixels, done = np.zeros((len(collection.known), clothes.SIDE**2), np.float32), []

    def shrink(rows: range) -> Iterator[None]:
        for row in rows:
            index = int(collection.known[row])
            paths, family = collection.paths, collection.data.creatures
            grey = reading.grey_square(paths[index]) if paths else drawing.grey_square(family, index)
            pixels[row] = np.array(
                Image.fromarray(grey).resize((clothes.SIDE,) * 2, Image.Resampling.BOX)
            ).flat
            done.append(row)
            yield

    for _pause in side_by_side(shrink(range(first, len(pixels), THREADS)) for first in range(THREADS)):
        yield Update(progress=0.3 * len(done) / len(pixels))
    return _shrunk.keep(key, pixels)


def _pictures(data: NetworkData, collection: Collection, pixels: Array) -> tuple[list[Dataset], float]:
    (train, test), known = _split_rows(data, len(pixels)), collection.known
    # Dark lines on white become high numbers on a low ground, as in the other pictures.
    inputs = (pixels[train].mean() - pixels) / (pixels[train].std() or 1)
    names = tuple(map(str, range(1, pixels.shape[1] + 1)))
    whole = Dataset(inputs, collection.labels[known], collection.names, names, "ŷ")
    threshold = collection.part(known[train]).best()
    return [_rows(whole, train), _rows(whole, test)], 1 - float(collection.part(known[test]).loss(threshold))


def _examples(dataset: Dataset, dtype: Any) -> Examples:
    targets = (
        np.eye(len(dataset.classes), dtype=dtype)[dataset.labels]
        if dataset.classes
        else dataset.values[:, None]
    )
    with np.errstate(over="ignore"):
        inputs, targets = (np.require(array, dtype, ["C", "W"]) for array in (dataset.inputs, targets))
    if not (np.isfinite(inputs).all() and np.isfinite(targets).all()):
        raise Refusal(
            _("These numbers are too large for single precision. Standardize them."), "data.standardize"
        )
    return Examples(inputs, targets, dataset.values)


def _as_taught(data: NetworkData, train: Dataset) -> Dataset:
    """With its wrong labels, and the points that were added."""
    count, inputs, values = len(train.values), train.inputs, train.values.astype(float)
    wrong, dice = permutation(data.seed, WRONG_STREAM, count), uniforms(data.seed, LABEL_STREAM, count)
    wrong = wrong[: round(data.wrong_labels * count)]
    afresh = (
        np.floor(dice * len(train.classes)) if train.classes else train.values[(dice * count).astype(int)]
    )
    values[wrong] = afresh[wrong]
    if data.points and data.source in PLANE_SOURCES:
        added = np.array(data.points, float)
        inputs, values = np.vstack([added[:, :2], inputs]), np.append(added[:, 2], values)
    return replace(train, inputs=inputs, values=values)


_sets = Recent[tuple[Sets, object]](ROOM)


def sets_of(recipe: Recipe) -> Generator[Update[Any], None, Sets]:
    """The same object, for as long as the settings and the files stay the same."""
    data, dtype = recipe.own_data, np.float32 if recipe.precision == "single" else np.float64
    read: Any = None  # What came from files, and is known again by its identity.
    version: object = None
    if data.source == "pictures":
        collection = yield from awaited(data.pictures)
        read = yield from _small_pictures(collection)
    elif data.file or data.source == "digits":
        read = load_dataset(plain_data(data), scaled=False)
        apart = (
            load_test_table(data.test_table, data, read)
            if data.test_table and data.source == "table"
            else None
        )
        version = apart and hash((apart.inputs.tobytes(), apart.values.tobytes()))
    key = data, dtype, id(read) if data.source != "digits" else 0, version
    sets, _read = _sets.get(key) or (None, None)
    if sets is None:
        by_edges = None
        if data.source == "pictures":
            (train, test), by_edges = _pictures(data, collection, read)
        elif read is not None:
            train, test = _from_table(data, read, apart)
        else:
            train, test = _drawn(data) if data.source in DRAWN_SOURCES else _clothes(data, dtype)
        train = _as_taught(data, train)
        side = {"clothes": clothes.SIDE, "pictures": clothes.SIDE, "digits": 8}.get(data.source, 0)
        names = train.features, train.classes, train.target
        about = About(len(train.values), len(test.values), *names, side, train.scaling is not None, by_edges)
        sets = Sets(_examples(train, dtype), _examples(test, dtype), about)
        _sets.keep(key, (sets, read), min(ROOM, train.inputs.size + test.inputs.size + 100_000))
    return sets


def holding_back(sets: Sets) -> Sets:
    """Early stopping must not look at the test set, so it gives up a fifth of its training examples."""
    count = len(sets.train.inputs)
    if count < 2:
        raise Refusal(_("Early stopping needs at least two training examples."), "data.train_examples")
    order, kept = permutation(0, SPLIT_STREAM, count), count - max(1, count // 5)
    train, held = (
        Examples(*(array[np.sort(rows)] for array in sets.train)) for rows in np.split(order, [kept])
    )
    return Sets(train, sets.test, sets.about._replace(train_examples=kept), held)
