"""A table's columns, each read once as numbers or as text, so that a change of roles reads nothing again."""

import re
from dataclasses import dataclass

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import MAX_CLASSES
from compute.data.tables.cells import (
    MISSING,
    MISSING_NUMBER,
    Cells,
    Kind,
    class_key,
    folded,
    is_date,
    is_number,
    non_numbers,
)
from compute.data.tables.reader import Table

SAMPLE = 300  # Cells, spread over a column, that decide whether it holds numbers.
FEWEST_ROW_NUMBERS = 8  # A shorter run of 1, 2, 3 is as likely to be a quantity.
NEARLY_ALL = 0.9
_NUMBERED = (
    "row|serial|s|sl|sr|seq|record|case|sample|student|roll|customer|client|user|member|patient|subject|"
    "employee|passenger|account|order|invoice|ticket|item|product|phone"
)
_ID_HEADING = re.compile(
    rf"(?:^|[\W_])(?:id|code|(?:{_NUMBERED})[\W_]*(?:id|no|nr|num|number))[\W_]*$|^\W*id[\W_]|code number"
    r"|^\W*(?:#|no|nr|index|idx|obs|row|rownames?|identifier|serial|unnamed: ?\d+)\W*$"
    r"|[编編序学學工代账帳卡单單座考][号號码碼]|[\u4e00-\u9fff]id$"
)


@dataclass(frozen=True, eq=False)
class Column:
    kind: Kind
    values: np.ndarray  # Its numbers, or each cell's place in `categories`. NaN where a cell is missing.
    categories: Cells | None  # Sorted; None if it holds numbers.
    not_numbers: Refusal | None = None  # The first cell that keeps it from being read as numbers.

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def numbers(self) -> np.ndarray:
        if self.not_numbers:
            raise Refusal(self.not_numbers.message)
        return self.values

    def checked(self) -> np.ndarray:
        """Its values. A slip among numbers is refused only now, since a column left out may have one."""
        return self.numbers() if self.categories is None else self.values


def read_column(table: Table, index: int) -> Column:
    cells = table.cells(index)
    heading = table.names[index]
    if _holds_numbers(cells):
        column = as_numbers(table, index, cells)
        present = column.values[~np.isnan(column.values)]
        kind: Kind = "numbers" if column.not_numbers else _kind_of_numbers(present, heading, index == 0)
    else:
        column = as_text(table, index, cells)
        kind = _kind_of_text(column, last=index == len(table.names) - 1)
    if 2 * column.missing > len(cells):
        kind = "mostly_empty"
    elif folded(heading) == "id" and kind != "row_numbers":
        kind = "ids"
    return Column(kind, column.values, column.categories, column.not_numbers)


def as_numbers(table: Table, index: int, cells: Cells) -> Column:
    try:
        return Column("numbers", table.numbers(index, cells), None)
    except Refusal as refusal:
        blanks = np.array([np.nan if cell in MISSING_NUMBER else 0.0 for cell in cells])
        return Column("numbers", blanks, None, Refusal(refusal.message))


def as_text(table: Table, index: int, cells: Cells) -> Column:
    keys = {cell: class_key(cell) for cell in dict.fromkeys(cells) if cell not in MISSING}
    spellings = {key: cell for cell, key in reversed(keys.items())}
    places = {key: float(place) for place, key in enumerate(sorted(spellings))}
    value = dict.fromkeys(MISSING, np.nan) | {cell: places[key] for cell, key in keys.items()}
    word = next((cell for cell in keys if not is_number(cell)), cells[0])
    not_numbers = table.refusal(
        cells.index(word), index, _("“{text}” is not a number.").format(text=word[:40])
    )
    values = np.fromiter(map(value.__getitem__, cells), float, len(cells))
    return Column("categories", values, tuple(spellings[key] for key in places), not_numbers)


def _holds_numbers(cells: Cells) -> bool:
    """True if most cells do, so that a slip in one is refused and not taken for a category."""
    present = cells if MISSING_NUMBER.isdisjoint(cells) else [c for c in cells if c not in MISSING_NUMBER]
    sample = present[:: 1 + len(present) // SAMPLE]
    words = non_numbers(sample)
    if 2 * len(words) >= len(sample):
        return False
    if len(words) < 3:
        return True
    common = len(words) >= len(sample) / 10
    # Such as "2, 3, 4, 5 or more", and tickets such as "113803, PC 17599".
    grades = len(set(sample)) <= 12 and (common or all(re.search(r"\d", word) for word in words))
    codes = common and len(set(words)) >= 10
    return not (grades or codes)


def _kind_of_numbers(values: np.ndarray, heading: str, first: bool) -> Kind:
    if not len(values) or (values != np.floor(values)).any():
        return "numbers"
    distinct = np.unique(values)
    named = bool(_ID_HEADING.search(folded(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", heading))))
    consecutive = len(distinct) == len(values) and distinct[-1] - len(values) + 1 == distinct[0]
    if consecutive and (named or len(values) >= FEWEST_ROW_NUMBERS):
        if distinct[0] in (0, 1) and (named or first or (values == distinct).all()):
            return "row_numbers"
        if first and distinct[0] >= 100 and not 1500 <= distinct[0] <= 2100:  # Those are years.
            return "ids"
    return "ids" if named and len(distinct) >= NEARLY_ALL * len(values) else "numbers"


def _kind_of_text(column: Column, last: bool) -> Kind:
    categories, count = column.categories or (), len(column.values) - column.missing
    if len(categories) < 2:
        return "constant"
    if all(map(is_date, categories[:: 1 + len(categories) // SAMPLE])):
        return "dates"
    distinct = len(categories)
    if last:  # Predicting its neighbour would be a surprise, so in doubt it is kept, to be used or refused.
        few = distinct <= 10 and (distinct < count or count <= 5)
        repeats = few or distinct <= (0.75 if distinct <= MAX_CLASSES else 0.5) * count
    else:
        repeats = distinct == 2 or distinct <= min((0.75 if distinct <= 10 else 0.5) * count, MAX_CLASSES)
    return "categories" if repeats else "text"
