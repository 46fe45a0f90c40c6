"""From the user's table to examples: which column to predict, from which others."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import MAX_CLASSES, MAX_EXAMPLES, Dataset, Shape, TrainingData
from compute.data.tables import Table, class_key, read_table

Array = np.ndarray

TARGET_HEADINGS = ("label", "class", "target")
MAX_GUESSED_CLASSES = 20
MISSING = re.compile(r"#?n/a|#name\?|#\S+!|\?")  # Spreadsheets' errors too.


def table_examples(path: Path, data: TrainingData, check: Callable[[Shape], object]) -> Dataset:
    table = read_table(path, max_rows=MAX_EXAMPLES)
    ignored = {_column(table, heading, "data.ignore") for heading in data.ignore}
    columns = [column for column in range(len(table.names)) if column not in ignored]
    useful = [column for column in columns if not _says_nothing(table, column)]
    if len(useful) < 2:
        useful = columns
    if len(useful) < 2:
        message = _("{file} needs one column to predict, and at least one more to predict it from.")
        raise Refusal(message.format(file=table.file))

    target = (
        _column(table, data.target, "data.target") if data.target.strip() else _guess_target(table, useful)
    )
    features = [column for column in useful if column != target]
    values, classes = _targets(table, target, data.task)
    check(Shape(len(values), len(features), len(classes)))
    for column in features:
        if not table.is_numeric(column) and next(table.cells(column)) and len(table.rows) > 2:
            problem = _("A network reads only numbers. Remove this column, or list it under `ignore`.")
            raise table.refusal(0, column, problem)
    inputs = np.column_stack([table.numbers(column) for column in features])
    if data.standardize:
        inputs, values = _standardized(inputs), values if classes else _standardized(values)
    names = tuple(map(table.title, features))
    return Dataset(inputs, values, classes, names, table.title(target), data.standardize)


def _column(table: Table, heading: str, key: str) -> int:
    try:
        return table.index(heading)
    except Refusal as refusal:
        raise Refusal(refusal.message, key) from None


def _says_nothing(table: Table, column: int) -> bool:
    """Whether it numbers the rows, or has the same remark (or none) in all of them."""
    heading = table.names[column].casefold()
    return heading == "id" or (heading not in TARGET_HEADINGS and table.is_remark(column))


def _guess_target(table: Table, columns: list[int]) -> int:
    named = [column for column in columns if table.names[column].casefold() in TARGET_HEADINGS]
    if len(named) > 1:
        message = _("Both “{first}” and “{second}” could be the column to predict. Name the one you mean.")
        raise Refusal(
            message.format(first=table.title(named[0]), second=table.title(named[1])), "data.target"
        )
    # Text cannot be a feature, so a single column of it must be the classes, wherever it stands.
    worded = (column for column in reversed(columns) if not table.is_numeric(column))
    return named[0] if named else next(worded, columns[-1])


def _targets(table: Table, column: int, task: str) -> tuple[Array, tuple[str, ...]]:
    if task == "numbers" or table.is_numeric(column):
        numbers = table.numbers(column)
        distinct, labels = np.unique(numbers, return_inverse=True)
        few = len(distinct) <= 2 or len(distinct) <= min(MAX_GUESSED_CLASSES, len(numbers) // 3)
        if task == "numbers" or (task == "auto" and not (few and (distinct == np.floor(distinct)).all())):
            return numbers, ()
        classes = tuple(f"{value:.15g}" for value in distinct[: MAX_CLASSES + 1])
    else:
        cells = table.texts(column)
        keys = {cell: class_key(cell) for cell in dict.fromkeys(cells)}
        for cell, key in keys.items():
            if MISSING.fullmatch(key):
                problem = _("“{text}” marks a missing value, not a class.").format(text=cell)
                raise table.refusal(cells.index(cell), column, problem)
        spellings = {key: cell for cell, key in reversed(keys.items())}
        places = {key: place for place, key in enumerate(sorted(spellings))}
        labels = np.array([places[keys[cell]] for cell in cells])
        classes = tuple(spellings[name] for name in places)

    where = {"file": table.file, "column": table.title(column)[:40], "limit": MAX_CLASSES}
    if len(classes) < 2:
        raise Refusal(_("{file}: the column “{column}” has only one class.").format(**where), "data.target")
    if len(classes) > MAX_CLASSES:
        message = _("{file}: the column “{column}” has more than {limit} classes.")
        raise Refusal(message.format(**where), "data.target")
    if len(classes) == len(labels) > 2 and task == "auto":
        message = _("{file}: every row of the column “{column}” is different, so it does not hold classes.")
        raise Refusal(message.format(**where), "data.target")
    return labels.astype(float), classes


def _standardized(values: Array) -> Array:
    """Each column to mean 0 and s.d. 1. A constant one becomes 0."""
    largest = np.abs(values).max(axis=0)
    values = values / np.where(largest > 0, largest, 1)  # Or the squares of huge numbers would overflow.
    deviation = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(deviation > 0, deviation, 1)
