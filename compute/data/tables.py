"""Tables as spreadsheets save them. Whatever could be read in two ways is refused, by row and column."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, takewhile
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compute.core.errors import Refusal, suggestion
from compute.core.files import read_text
from compute.core.i18n import _

MAX_BYTES = 30_000_000
MAX_CELLS = 5_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 500_000
LOOKAHEAD = 200  # Rows that decide the separator and the header.
TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計"})

Cells = tuple[str, ...]  # Unlike a list, the garbage collector soon stops looking into one.
Row = tuple[int, Cells]  # Its number as a spreadsheet shows it, and its cells.


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # By decimal mark.
_PLAIN = re.compile(r"[0-9.eE+-]*")
_USUAL_NUMBER = re.compile(r"-?[0-9]+[.,]?[0-9]*(?:[eE][+-]?[0-9]+)?")
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def _folded(cell: str) -> str:
    """Without full-width forms, typeset minus signs, hard spaces or case."""
    return unicodedata.normalize("NFKC", cell).replace("−", "-").casefold()


def class_key(cell: str) -> str:
    """“Cat”, “cat.” and “ｃａｔ” are one class."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".。\0")


def _marks(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    return {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)}


def _is_number(cell: str) -> bool:
    return bool(_USUAL_NUMBER.fullmatch(cell) or _marks(_folded(cell)))


@dataclass(frozen=True)
class Table:
    """A column is gathered only when it is asked for, so that a table too large to use costs little."""

    file: str
    separator: str
    names: Cells  # A column with no heading has "".
    places: Sequence[int]  # Where each column stands in a record.
    records: Sequence[Cells]
    rows: Sequence[int]  # Where each record stands in the file, from 1.

    def cells(self, column: int) -> Iterator[str]:
        return _column(self.records, self.places[column])

    def title(self, column: int) -> str:
        return self.names[column] or str(column + 1)

    def refusal(self, row: int, column: int, problem: str) -> Refusal:
        place = _("{file}, row {row}, column “{column}”: {problem}")
        return Refusal(
            place.format(file=self.file, row=self.rows[row], column=self.title(column)[:40], problem=problem)
        )

    def index(self, name: str) -> int:
        """The column with this heading, in any case."""
        titles = [_folded(self.title(column)) for column in range(len(self.names))]
        wanted = _folded(name.strip())
        if titles.count(wanted) > 1:
            raise Refusal(_("{file} has two columns called “{name}”.").format(file=self.file, name=name))
        if wanted not in titles:
            missing = _("{file} has no column called “{name}”.").format(file=self.file, name=name)
            raise Refusal(missing + " " + suggestion(name, [title[:40] for title in titles[:20]]))
        return titles.index(wanted)

    def is_numeric(self, column: int) -> bool:
        """True if most cells are numbers, so that a slip in one is refused and not taken for a class."""
        sample = min(len(self.rows), LOOKAHEAD)
        numbers = filter(_is_number, islice(self.cells(column), sample))
        return any(islice(numbers, sample // 2, None))

    def is_remark(self, column: int) -> bool:
        """Whether it has the same words, or none, in every row."""
        first = self.records[0][self.places[column]].strip()
        return not _is_number(first) and all(map(first.__eq__, self.cells(column)))

    def texts(self, column: int) -> Cells:
        cells = tuple(self.cells(column))
        if "" in cells:
            raise self.refusal(cells.index(""), column, _("The cell is empty."))
        return cells

    def numbers(self, column: int, whole: bool = False) -> NDArray[np.float64]:
        """`whole` asks for counts, which also settles that 4,580 is not 4.58."""
        cells = self.texts(column)
        readings = self._readings(cells, column)
        values = self._likeliest(readings, column, whole)
        checks = [(~np.isfinite(values), _("“{text}” is too large."))]
        if whole:
            checks.append((values != np.floor(values), _("“{text}” is not a whole number.")))
        for wrong, problem in checks:
            if wrong.any():
                row = int(wrong.argmax())
                raise self.refusal(row, column, problem.format(text=cells[row][:40]))
        return values

    def _readings(self, cells: Cells, column: int) -> dict[str, NDArray[np.float64]]:
        """The column under each decimal mark that fits all of it."""
        text = "".join(cells)
        if _PLAIN.fullmatch(text) and ("." not in text or {"."} in map(_marks, cells)):
            with suppress(ValueError):  # The usual column takes a tenth of the time this way.
                return {".": np.fromiter(map(float, cells), float, len(cells))}
        folded = {cell: _folded(cell) for cell in dict.fromkeys(cells)}
        possible = set(_NUMBER)
        for cell, plain in folded.items():
            marks = _marks(plain)
            possible &= marks
            if not possible:
                mixed = _("“{text}” has a different decimal mark from the rows above.")
                problem = mixed if marks else _("“{text}” is not a number.")
                raise self.refusal(cells.index(cell), column, problem.format(text=cell[:40]))
        readings = {}
        for mark in sorted(possible):
            value = {cell: float(plain.translate(_TO_PLAIN[mark])) for cell, plain in folded.items()}
            readings[mark] = np.fromiter(map(value.__getitem__, cells), float, len(cells))
        return readings

    def _likeliest(
        self, readings: dict[str, NDArray[np.float64]], column: int, whole: bool
    ) -> NDArray[np.float64]:
        if whole:
            readings = {mark: v for mark, v in readings.items() if (v == np.floor(v)).all()} or readings
        if len(readings) == 1:
            return next(iter(readings.values()))
        differs = readings["."] != readings[","]
        if not differs.any():
            return readings["."]
        if len(self._decimal_marks) == 1:
            return readings[next(iter(self._decimal_marks))]
        # Every cell is like 1.234 or 567. The separator tells which custom the file follows.
        row = int(differs.argmax())
        cell = self.texts(column)[row]
        mark = "," if "," in _folded(cell) else "."
        if self.separator + mark in (",.", ";,") or (mark == "." and differs.all() and not whole):
            return readings[mark]
        problem = _("In “{text}”, “{mark}” could mark decimals or thousands. Save it without grouping.")
        raise self.refusal(row, column, problem.format(text=cell, mark=mark))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that cells such as 0,25 prove."""
        seen = (_marks(_folded(cell.strip())) for cell in set(chain(*self.records[:LOOKAHEAD])))
        return {mark for marks in seen if len(marks) == 1 for mark in marks}


def read_table(path: Path, needs: Sequence[str] = (), max_rows: int = MAX_ROWS) -> Table:
    """`needs` names columns that the header must have; without them a table may have no header."""
    text = read_text(path, MAX_BYTES)
    separator = _separator(text)
    rows = _rows(text, separator, path.name)
    head = list(islice(rows, LOOKAHEAD))
    start, names = _named_header(head, needs) or _header(head, path.name)
    if _has_more_lines(text, start + max_rows):
        raise _too_long(path.name, max_rows)
    body = list(islice(chain(head[start:], rows), max_rows + 1))
    if len(body) > max_rows:
        raise _too_long(path.name, max_rows)
    if not body:
        raise Refusal(_("{file} has no rows of data.").format(file=path.name))
    width = len(names)
    for number, cells in body:
        if len(cells) > width:
            message = _("{file}, row {row}, column {column}: the table has only {width} columns.")
            hint = " " + _("Is a comma inside a number or a name?") if separator == "," else ""
            raise Refusal(message.format(file=path.name, row=number, column=len(cells), width=width) + hint)
    if width * len(body) > MAX_CELLS:
        raise _too_large(path.name)
    records = [cells + ("",) * (width - len(cells)) for _number, cells in body]
    kept = [place for place in range(width) if names[place] or _has_data(records, place, names)]
    numbers = [number for number, _cells in body]
    table = Table(path.name, separator, tuple(names[place] for place in kept), kept, records, numbers)
    for name in needs:
        table.index(name)
    for column, place in enumerate(kept):
        last = records[-1][place].strip()
        if _folded(last).rstrip(":") in TOTALS and list(table.cells(column)).count(last) == 1:
            raise table.refusal(len(records) - 1, column, _("This row looks like a total. Remove it."))
    return table


def _column(records: Sequence[Cells], place: int) -> Iterator[str]:
    return map(str.strip, map(itemgetter(place), records))


def _has_data(records: Sequence[Cells], place: int, names: Cells) -> bool:
    """Of a column with no heading: it is no empty margin, nor the row numbers that pandas and R write."""
    row_numbers = place == 0 and any(names) and all(map(str.isdecimal, _column(records, place)))
    return any(_column(records, place)) and not row_numbers


def _too_large(file: str) -> Refusal:
    return Refusal(_("{file} has more than the limit of {limit:,} cells.").format(file=file, limit=MAX_CELLS))


def _too_long(file: str, limit: int) -> Refusal:
    return Refusal(_("{file} has more than the limit of {limit:,} rows.").format(file=file, limit=limit))


def _has_more_lines(text: str, count: int) -> bool:
    """A quick count of the rows that hold anything. It stops where a quoted cell may span lines."""
    if text.count("\n" if "\n" in text else "\r", 0, -1) < count:
        return False
    lines = map(re.Match.group, re.finditer(r"[^\r\n]+", text))
    whole = takewhile(lambda line: line.count('"') % 2 == 0, lines)
    return any(islice(filter(None, map(re.compile(r'[^\s,;"]').search, whole)), count, None))


def _separator(text: str) -> str:
    """Commas come last, since they also stand inside numbers."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:1_000_000])
    lines = list(islice(filter(None, map(str.strip, unquoted.splitlines())), LOOKAHEAD))
    lines = [re.sub(r"\t*([,;])\t*", r"\1", line) for line in lines]
    used = {separator: sum(separator in line for line in lines) for separator in "\t;,"}
    return next((s for s in "\t;" if 2 * used[s] > len(lines)), max(",;\t", key=used.__getitem__))


def _rows(text: str, separator: str, file: str) -> Iterator[Row]:
    """The rows that hold anything, without empty cells at their ends."""
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise _too_large(file)
    # Strict, or a stray quote would swallow the rest of the file; but a space after a quote is harmless.
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)
    records = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if len(record) > MAX_COLUMNS:
                message = _("{file} has more than the limit of {limit:,} columns.")
                raise Refusal(message.format(file=file, limit=MAX_COLUMNS))
            while record and not record[-1].strip():
                record.pop()
            if record:
                yield number, tuple(record)
    except csv.Error:
        message = _("{file}, row {row}: a quotation mark is out of place, or a cell is far too long.")
        raise Refusal(message.format(file=file, row=number + 1)) from None


def _stripped(record: Cells) -> Cells:
    return tuple(map(str.strip, record))


def _named_header(rows: list[Row], needs: Sequence[str]) -> tuple[int, Cells] | None:
    for position, (_number, record) in enumerate(rows if needs else ()):
        if set(map(_folded, needs)) <= set(map(_folded, cells := _stripped(record))):
            return position + 1, cells
    return None


def _header(rows: list[Row], file: str) -> tuple[int, Cells]:
    """Where the data start, and the headings. Above them may stand titles, which fill fewer cells."""
    if not rows:
        return 0, ()
    sample = [record for _number, record in rows]
    width = sorted(map(len, sample))[len(sample) // 2]
    two_filled = sorted(len([*islice(filter(str.strip, record), 2)]) for record in sample)
    fewest = two_filled[len(sample) // 2]  # A heading needs two words, unless the table has one column.
    for position, cells in enumerate(map(_stripped, sample)):
        if cells[0] == "0" and cells == tuple(map(str, range(max(width, 3)))):
            message = _("{file}, row {row} could be headings or data. Give the columns names.")
            raise Refusal(message.format(file=file, row=rows[position][0]))
        below = _stripped(sample[position + 1]) if position + 1 < len(sample) else ()
        followed_by_text = bool(below) and not any(map(_is_number, below))
        has_numbers = any(map(_is_number, cells))
        if has_numbers and not (followed_by_text and _is_dated_title(cells, below)):
            return position, ("",) * width
        set_apart = followed_by_text and rows[position + 1][0] > rows[position][0] + 1
        # Headings that are fewer than the cells below still count, so that the extra cells are refused.
        is_title = set_apart or sum(map(bool, cells)) < fewest or (len(cells) < width and followed_by_text)
        if not is_title and not has_numbers:
            return position + 1, cells
    return 0, ("",) * width


def _is_dated_title(cells: Cells, below: Cells) -> bool:
    """Such as "Sizes, 2026" above the headings: it starts with words, and the next row is all words."""
    return not _is_number(cells[0]) and all(below) and len(below) > 1
