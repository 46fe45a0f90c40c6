"""From a table's columns to examples: complete rows, one-hot categories and numbered classes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from compute.core.errors import Refusal
from compute.core.files import read_bytes
from compute.core.i18n import _
from compute.data.examples import (
    MAX_CLASSES,
    MAX_EXAMPLES,
    MAX_INPUTS,
    Coded,
    Coding,
    Dataset,
    Shape,
    TrainingData,
)
from compute.data.tables.cells import class_key
from compute.data.tables.columns import Column, as_numbers, as_text
from compute.data.tables.limits import MAX_BYTES
from compute.data.tables.reader import Table, TableFile
from compute.data.tables.roles import Roles, settled_target
from compute.data.tables.sheets import Sheet

Array = np.ndarray

MAX_GUESSED_CLASSES = 20
MAX_NUMBERS = 20_000_000  # Examples × inputs.


def complete_rows(columns: Sequence[Array]) -> Array:
    missing = np.zeros(len(columns[0]), bool)
    for values in columns:
        missing |= np.isnan(values)
    return ~missing


def coding_of(sheet: Sheet, roles: Roles, task: str) -> Coding:
    """How the table would be read. Categories and classes are those that its complete rows have."""
    target, headings = settled_target(sheet, roles), sheet.headings
    used = sorted((*roles.inputs, target))
    rows = complete_rows([sheet.columns[at].values for at in used])
    if not rows.any():
        worst = headings.title(max(used, key=lambda at: sheet.columns[at].missing))
        message = _("Every row of {file} has a missing cell. Leave out a column such as “{column}”.")
        raise Refusal(message.format(file=headings.file, column=worst[:40]))

    def coded(at: int, categories: tuple[str, ...] | None) -> Coded:
        column = sheet.columns[at]
        return Coded(at, headings.title(at), headings.keys[at], column.categories is None, categories)

    left_out = sorted(set(range(len(sheet.columns))) - set(used))
    coding = Coding(
        tuple(coded(at, _categories(sheet.columns[at], rows)) for at in roles.inputs),
        coded(target, _classes(sheet, target, rows, task)),
        any(headings.names),
        tuple(map(headings.title, left_out)),
        int(rows.sum()),
        int((~rows).sum()),
    )
    _check_one_hot(coding, headings.file)
    return coding


def _check_one_hot(coding: Coding, file: str) -> None:
    """Numbers alone are bounded by the size of the file, but one column of text may make many inputs."""
    widest, shape = max(coding.inputs, key=lambda coded: coded.width), coding.shape
    limit = min(MAX_INPUTS, MAX_NUMBERS // shape.examples)
    if shape.features > limit and widest.width > 1:
        message = _(
            "With its categories made one-hot, {file} has {count:,} inputs; the limit is {limit:,}. "
            "Leave out a column such as “{column}”."
        )
        raise Refusal(message.format(file=file, count=shape.features, limit=limit, column=widest.title[:40]))


def _categories(column: Column, rows: Array) -> tuple[str, ...] | None:
    if column.categories is None:
        return None
    return tuple(column.categories[place] for place in np.unique(column.values[rows]).astype(int).tolist())


def _classes(sheet: Sheet, target: int, rows: Array, task: str) -> tuple[str, ...] | None:
    column, count = sheet.columns[target], int(rows.sum())
    classes = _categories(column, rows)
    if task == "numbers" or classes is None:
        distinct = np.unique(column.numbers()[rows])
        few = len(distinct) <= 2 or len(distinct) <= min(MAX_GUESSED_CLASSES, count // 3)
        if task == "numbers" or (task == "auto" and not (few and (distinct == np.floor(distinct)).all())):
            return None
        classes = tuple(map(_class_name, distinct[: MAX_CLASSES + 1].tolist()))
    if len(classes) < 2:
        message = _("{file}: the column “{column}” has only one class.")
    elif len(classes) > MAX_CLASSES:
        message = _("{file}: the column “{column}” has more than {limit} classes.")
    elif len(classes) == count > 2 and task == "auto":
        message = _("{file}: every row of the column “{column}” is different, so it does not hold classes.")
    else:
        return classes
    where = {"file": sheet.headings.file, "column": sheet.headings.title(target)[:40], "limit": MAX_CLASSES}
    raise Refusal(message.format(**where), "data.target")


def _class_name(value: float) -> str:
    """Every digit is kept, so that two classes never share a name."""
    return repr(value + 0.0).removesuffix(".0")


def _places(column: Column, coded: Coded, rows: Array) -> Array:
    """Each row's number, or its place among the coded categories, which is −1 if it is not one of them."""
    values = column.values[rows]
    if coded.categories is None:
        return values
    distinct, inverse = np.unique(values, return_inverse=True)
    names = _categories(column, rows) or map(_class_name, distinct.tolist())
    known = {class_key(name): place for place, name in enumerate(coded.categories)}
    return np.array([known.get(class_key(name), -1) for name in names], float)[inverse]


def _examples(coding: Coding, inputs: Sequence[Column], target: Column) -> Dataset:
    rows = complete_rows([column.checked() for column in (*inputs, target)])
    if coding.target.categories:
        rows[rows] = _places(target, coding.target, rows) >= 0
    matrix, first = np.empty((int(rows.sum()), coding.shape.features)), 0
    for column, coded in zip(inputs, coding.inputs, strict=True):
        values = _places(column, coded, rows)[:, None]
        matrix[:, first : first + coded.width] = (
            values == np.arange(coded.width) if coded.categories else values
        )
        first += coded.width
    names = tuple(name for coded in coding.inputs for name in coded.names)
    counted = coding._replace(examples=len(matrix), rows_left_out=len(rows) - len(matrix))
    classes = coding.target.categories or ()
    return Dataset(matrix, _places(target, coding.target, rows), classes, names, coding.target.title, counted)


def table_examples(sheet: Sheet, roles: Roles, task: str, check: Callable[[Shape], object]) -> Dataset:
    """In the table's own units."""
    coding = coding_of(sheet, roles, task)
    check(coding.shape)
    return _examples(coding, [sheet.columns[at] for at in roles.inputs], sheet.columns[coding.target.place])


def examples_like(coding: Coding, path: Path, data: TrainingData, sheet: str) -> Dataset:
    """A second table's rows, coded as the first one's were."""
    file = TableFile(read_bytes(path, MAX_BYTES), path.name)
    table = file.table(max_rows=MAX_EXAMPLES, sheet=sheet, header=data.header)
    _check_one_hot(coding._replace(examples=len(table.rows)), path.name)

    def column(coded: Coded) -> Column:
        at = _matching(table, coding, coded)
        return (as_numbers if coded.numeric else as_text)(table, at, table.cells(at))

    examples = _examples(coding, [column(coded) for coded in coding.inputs], column(coding.target))
    if not len(examples.inputs):
        message = _("No row of {file} can be used: each has a missing cell, or a class that training lacks.")
        raise Refusal(message.format(file=path.name))
    return examples


def _matching(table: Table, coding: Coding, coded: Coded) -> int:
    """By its heading if both tables have a header, and otherwise by its place."""
    if coding.has_header and any(table.names):
        return table.index(coded.key)
    if len(table.names) != (width := len(coding.inputs) + 1 + len(coding.left_out)):
        message = _("{file} has {count} columns, but the training table has {width}.")
        raise Refusal(message.format(file=table.file, count=len(table.names), width=width))
    return coded.place
