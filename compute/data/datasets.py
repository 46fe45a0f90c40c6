"""Examples to learn from: drawn shapes, handwritten digits, or the user's table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import resources
from compute.core.errors import Refusal
from compute.core.recent import Recent
from compute.data import clothes
from compute.data.examples import Dataset, Shape, TrainingData
from compute.data.tables.coding import examples_like, table_examples
from compute.data.tables.roles import roles_of
from compute.data.tables.sheets import load_sheet
from compute.fast.random import normals, permutation

Array = np.ndarray

# Far from the indices that draw a network's parameters, so that one seed can serve for all.
NOISE_STREAM, SPLIT_STREAM = 2**40, 2**40 + 1


def _xor(side: Array, along: Array) -> tuple[Array, Array]:
    """The four corners in turn, so that four examples without noise are the truth table."""
    x = np.where(np.arange(len(side)) % 4 < 2, -1.0, 1.0)
    return x, np.where(side == 1, -x, x)


def _circles(side: Array, along: Array) -> tuple[Array, Array]:
    radius = np.where(side == 1, 0.55, 1.2)
    return radius * np.cos(2 * np.pi * along), radius * np.sin(2 * np.pi * along)


def _moons(side: Array, along: Array) -> tuple[Array, Array]:
    turn = 1 - 2 * side
    return turn * (np.cos(np.pi * along) - 0.5), turn * (np.sin(np.pi * along) - 0.25)


def _spirals(side: Array, along: Array, turns: float) -> tuple[Array, Array]:
    radius = 1.5 * np.sqrt(0.01 + along)  # The root spaces the points evenly along an arm.
    angle = turns / 0.75 * np.pi * radius + np.pi * side
    return radius * np.cos(angle), radius * np.sin(angle)


# From each point's class and how far along its class's shape it lies, to its two coordinates.
SHAPES: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "xor": _xor,
    "circles": _circles,
    "moons": _moons,
}


_datasets = Recent[Dataset]()


@contextmanager
def _blaming(key: str, always: bool = False) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.message, key if always else refusal.key or key) from None


def load_dataset(
    data: TrainingData, check: Callable[[Shape], object] = lambda _shape: None, scaled: bool = True
) -> Dataset:
    """`check` may refuse a new table by its shape, before its inputs are gathered.

    Without `scaled` a table keeps its own units, whatever `data.standardize` says.
    """
    with _blaming("data.table"):
        sheet = load_sheet(data) if data.file else None
        if known := _datasets.get(key := (data, sheet, scaled)):
            return known
        if sheet is None:
            return _datasets.keep(key, _built_in(data))
        dataset = table_examples(sheet, roles_of(sheet, data), data.task, check)
        return _datasets.keep(
            key, dataset.scaled(dataset.own_scaling() if scaled and data.standardize else None)
        )


def load_test_table(path: Path, data: TrainingData, training: Dataset, sheet: str = "") -> Dataset:
    """A second table, with the columns, categories, classes and scaling of the one that `data` names.

    A category that training lacks has all its one-hot inputs at 0. A row whose class it lacks is left
    out, and counted in the result's `coding.rows_left_out`.
    """
    assert training.coding is not None
    with _blaming("data.test_table", always=True):
        return examples_like(training.coding, path, data, sheet).scaled(training.scaling)


def data_report(data: TrainingData | None) -> dict[str, Any]:
    """How a table was read, for `slopewise run`. Other data need no word."""
    coding = load_dataset(data).coding if data and data.file else None
    return {"data": coding.report()} if coding else {}


def clothes_at(rows: Array | slice, dtype: type[np.floating] = np.float64) -> Dataset:
    pixels, labels = clothes.pictures()
    names = tuple(str(pixel + 1) for pixel in range(pixels.shape[1]))
    return Dataset(clothes.standardized(pixels[rows], dtype), labels[rows], clothes.CLASSES, names, "ŷ")


def _built_in(data: TrainingData) -> Dataset:
    if data.source == "clothes":
        return clothes_at(slice(None))
    if data.source == "digits":
        rows = np.loadtxt(resources.ROOT / "data" / "digits.csv.gz", delimiter=",", encoding="ascii")
        pixels = tuple(str(pixel + 1) for pixel in range(64))
        return Dataset(rows[:, :-1] / 16, rows[:, -1], tuple("0123456789"), pixels, "ŷ")

    noise = data.noise * normals(data.seed, NOISE_STREAM, 2 * data.examples).reshape(-1, 2)
    if data.source == "curve":
        x = np.linspace(-2, 2, data.examples)
        return Dataset(x[:, None], np.sin(3 * x) + noise[:, 0], (), ("x",), "ŷ")
    place, side = np.divmod(np.arange(data.examples), 2)
    shape = partial(_spirals, turns=data.turns) if data.source == "spirals" else SHAPES[data.source]
    points = np.column_stack(shape(side, (place + 0.5) / (place[-1] + 1)))
    return Dataset(points + noise, side.astype(float), ("0", "1"), ("x₁", "x₂"), "ŷ")


def split(dataset: Dataset, train_count: int, seed: int) -> tuple[Dataset, Dataset]:
    """A random training set of that size, and the rest to test on."""
    order = permutation(seed, SPLIT_STREAM, len(dataset.inputs))
    train, test = (
        replace(dataset, inputs=dataset.inputs[rows], values=dataset.values[rows])
        for rows in (order[:train_count], order[train_count:])
    )
    return train, test
