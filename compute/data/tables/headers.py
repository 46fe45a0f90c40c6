"""Which of a table's first rows are titles, which holds the headings, and where the data start."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.tables.cells import (
    MISSING_NUMBER,
    Cells,
    Row,
    class_key,
    decimal_marks,
    folded,
    is_date,
    is_number,
    is_word,
    value_of,
)

TARGET_HEADINGS = ("label", "class", "target")
MOST_TITLES = 100
MOST_COLUMNS_JUDGED = 40


def named_header(rows: list[Row], needs: Sequence[str]) -> tuple[int, Cells] | None:
    """The first row that has all of these headings."""
    for position, (_number, record) in enumerate(rows if needs else ()):
        if set(map(folded, needs)) <= set(map(folded, cells := _stripped(record))):
            return position + 1, cells
    return None


def find_header(rows: list[Row], file: str, header: bool | None) -> tuple[int, Cells]:
    """Where the data start, and the headings, which are blank if there are none.

    `header` says whether the first row below any titles holds headings.
    """
    if not rows:
        return 0, ()
    sample = [record for _number, record in rows]
    width = sorted(map(len, sample))[len(sample) // 2]
    candidates = range(min(len(rows) - 1, MOST_TITLES))
    start = next((at for at in candidates if not _is_title(rows, at, width)), 0)
    first = _stripped(sample[start])
    if header is None and (header := _holds_headings(first, sample[start + 1 :])) is None:
        message = _("{file}, row {row} could be headings or data. Say which with `header`.")
        raise Refusal(message.format(file=file, row=rows[start][0]), "data.header")
    # With no header, only the rows themselves say how wide they are, and their last cells may be empty.
    widest = max(map(len, sample[start:]))
    usual = widest if sum(len(record) == widest for record in sample) > 2 else width
    return (start + 1, first) if header else (start, ("",) * usual)


def _stripped(record: Cells) -> Cells:
    return tuple(map(str.strip, record))


def _filled(record: Cells) -> int:
    return sum(map(bool, record))


def _is_title(rows: list[Row], at: int, width: int) -> bool:
    """A title fills fewer cells than the table does, or stands apart from the headings."""
    cells, below = _stripped(rows[at][1]), _stripped(rows[at + 1][1])
    if not any(map(is_word, cells)):
        return False
    if _filled(cells) == 1 and width > 1:
        return _filled(below) > 1 or len(below) <= len(cells)
    short, apart = len(cells) < width, rows[at + 1][0] > rows[at][0] + 1
    dated = is_word(cells[0]) and any(map(is_number, cells))  # Such as "Sizes, 2026".
    rest = [record for _number, record in rows[at + 2 :]]
    if len(below) > 1 and not any(map(is_number, below)) and _holds_headings(below, rest):
        return short or apart or dated or _filled(cells) < _filled(below)
    if not any(is_word(cell) and is_number(under) for cell, under in zip(cells, below, strict=False)):
        return short and apart and dated
    # scikit-learn's files begin like "569,30,malignant,benign": the rows, the inputs and the classes.
    counts = len(cells) > 2 and cells[0].isdecimal() and cells[1] == str(width - 1)
    return counts or (short and (apart or dated))


def _value(cell: str) -> float:
    return value_of(plain := folded(cell), max(decimal_marks(plain)))


@dataclass
class _Evidence:
    """How the cells of a row compare with those under them."""

    numbers: list[float] = field(default_factory=list)
    unseen: int = 0  # Numbers that their columns do not have, and that begin no sequence.
    far: int = 0  # Those far outside their columns.
    unlike: int = 0  # Those, and whole numbers above fractions or the reverse.
    mismatched: int = 0  # Words above numbers, and numbers above words.
    recurring: int = 0  # Words that their columns have too, and dates above dates.
    new: int = 0  # Other words.
    new_categories: int = 0  # Those of them that stand above words which repeat.

    def weigh(self, cell: str, column: list[str]) -> None:
        values = list(map(_value, filter(is_number, column[:50])))
        if is_number(cell):
            self.numbers.append(number := _value(cell))
            self.mismatched += len(column) > 1 and not any(map(is_number, column))
            if len(values) >= 5 and not _begins_a_sequence(number, values):
                spread = max(values) - min(values) or abs(values[0]) + 10
                far = not min(values) - spread <= number <= max(values) + spread
                alike = sum(value.is_integer() == number.is_integer() for value in values)
                self.unseen += number not in values
                self.far += far
                self.unlike += far or alike <= len(values) / 5
        elif class_key(cell) in map(class_key, column) or (column and is_date(cell) and is_date(column[0])):
            self.recurring += 1
        elif 2 * len(values) > len(column[:50]):
            self.mismatched += 1
        else:
            self.new += 1
            self.new_categories += 2 * len(set(column)) <= len(column)


def _steps(values: list[float]) -> list[float]:
    """Their sizes, if all go the same way, and otherwise none."""
    steps = [after - before for before, after in pairwise(values)]
    return list(map(abs, steps)) if all(step > 0 for step in steps) or all(step < 0 for step in steps) else []


def _begins_a_sequence(first: float, values: list[float]) -> bool:
    steps = _steps([first, *values])
    return bool(steps) and steps[0] <= 10 * max(steps[1:])


def _holds_headings(row: Cells, below: list[Cells]) -> bool | None:
    """Headings are unlike what stands under them. None if the rows cannot tell."""
    seen, places = _Evidence(), range(len(row))
    others = [record for record in below if _stripped(record[:50]) != row[:50]]
    for place in sorted({*places[:MOST_COLUMNS_JUDGED], *places[-MOST_COLUMNS_JUDGED:]}):
        if row[place] not in MISSING_NUMBER:
            under = (record[place].strip() for record in others if len(record) > place)
            seen.weigh(row[place], [cell for cell in under if cell not in MISSING_NUMBER])
    if not seen.numbers:
        return bool(seen.mismatched) or seen.new >= seen.recurring
    if seen.mismatched > len(seen.numbers):
        return True
    named = any(folded(cell) in (*TARGET_HEADINGS, "y") for cell in row)
    return not seen.recurring and (named or _numbers_are_headings(row, seen))


def _numbers_are_headings(row: Cells, seen: _Evidence) -> bool | None:
    """Years, wavelengths and pandas' 0, 1, 2 come in order, and are seldom like the numbers under them."""
    count, steps = len(seen.numbers), _steps(seen.numbers)
    mostly_unlike = 2 * seen.unlike > count
    if count > 1 and not steps:
        return bool(seen.mismatched) and (mostly_unlike or 2 * seen.mismatched > count)
    evenly = count > 2 and math.isclose(min(steps), max(steps))
    counting = count > 1 and [*filter(is_number, row)][:5] == [*map(str, range(min(count, 5)))]
    corner = not row[0] and all(row[1:]) and (evenly or counting)  # Above pandas' row numbers.
    if seen.mismatched or corner or (seen.new_categories and (mostly_unlike or counting)):
        return True
    if counting and count == 2:
        return True if seen.unlike == 2 else None if seen.unlike or seen.unseen == 2 else False
    if counting:
        return True if seen.unlike or count > 4 else None
    years = evenly and steps[0] == 1 and 1900 < seen.numbers[0] < 2100
    if years or seen.far == count > 1 or (mostly_unlike and (evenly or count > 5)):
        return True
    return None if evenly and count > 4 else False
