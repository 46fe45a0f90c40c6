"""Tables as spreadsheets save them. Whatever could be read in two ways is refused, by row and column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compute.core.errors import Refusal, suggestion
from compute.core.files import read_bytes
from compute.core.i18n import _
from compute.data.tables import limits
from compute.data.tables.cells import MISSING_NUMBER, Cells, Row, decimal_marks, folded, value_of
from compute.data.tables.headers import find_header, named_header
from compute.data.tables.text_files import decoded, has_more_lines, separator_of, text_rows
from compute.data.tables.workbooks import Workbook, is_workbook

TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計"})
MEANS = frozenset({"average", "mean", "平均", "平均值"})  # Outside the first column, these may be classes.
MAX_KEY = 190
_PLAIN = {".": re.compile(r"[0-9.eE+-]*"), ",": re.compile(r"[0-9,eE+-]*")}


@dataclass(frozen=True)
class Headings:
    """A table's columns, by name."""

    file: str
    names: Cells  # A column with no heading has "".

    def title(self, column: int) -> str:
        return self.names[column] or str(column + 1)

    @cached_property
    def keys(self) -> Cells:
        """What a scene calls each column. A repeated heading gets its column's number: “mass (3)”."""
        titles = [self.title(column)[:MAX_KEY] for column in range(len(self.names))]
        counts = Counter(map(folded, titles))
        return tuple(
            title if counts[folded(title)] == 1 else f"{title} ({number})"
            for number, title in enumerate(titles, 1)
        )

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {folded(key).strip(): column for column, key in enumerate(self.keys)}

    def index(self, name: str, setting: str = "") -> int:
        """The column with this heading, in any case. A refusal blames `setting`."""
        if (column := self._by_key.get(wanted := folded(name).strip())) is not None:
            return column
        alike = [column for column in range(len(self.names)) if folded(self.title(column)) == wanted]
        if len(alike) == 1:
            return alike[0]
        if alike:
            problem = _("{file} has two columns called “{name}”.")
            advice = _("Choose from: {words}.").format(words=", ".join(self.keys[at] for at in alike[:20]))
        else:
            problem = _("{file} has no column called “{name}”.")
            advice = suggestion(name, [key[:40] for key in self.keys[:20]])
        raise Refusal(problem.format(file=self.file, name=name) + " " + advice, setting)


@dataclass(frozen=True)
class Table(Headings):
    separator: str  # A workbook has "".
    places: Sequence[int]  # Where each column stands in a record.
    records: Sequence[Cells]
    rows: Sequence[int]  # Where each record stands in the file, from 1.
    sheet: str = ""

    def cells(self, column: int) -> Cells:
        return tuple(_column(self.records, self.places[column]))

    def refusal(self, row: int, column: int, problem: str) -> Refusal:
        place = _("{file}, row {row}, column “{column}”: {problem}")
        return Refusal(
            place.format(file=self.file, row=self.rows[row], column=self.title(column)[:40], problem=problem)
        )

    def texts(self, column: int) -> Cells:
        """Of a column in which no cell may be empty."""
        cells = self.cells(column)
        if "" in cells:
            raise self.refusal(cells.index(""), column, _("The cell is empty."))
        return cells

    def numbers(self, column: int, cells: Cells, whole: bool = False) -> NDArray[np.float64]:
        """The column's cells, with NaN where one is missing. `whole` settles that 4,580 is not 4.58."""
        present = cells if MISSING_NUMBER.isdisjoint(cells) else [c for c in cells if c not in MISSING_NUMBER]
        if whole and present is not cells:
            present = cells  # A count cannot be missing.

        def refusal(at: int, problem: str, **words: str) -> Refusal:
            text = present[at]
            return self.refusal(cells.index(text), column, problem.format(text=text[:40], **words))

        try:
            values = self._likeliest(_readings(present), present, whole)
        except _BadCell as bad:
            raise refusal(bad.at, bad.problem, mark=bad.mark) from None
        checks = [(~np.isfinite(values), _("“{text}” is too large."))]
        if whole:
            checks.append((values != np.floor(values), _("“{text}” is not a whole number.")))
        for wrong, problem in checks:
            if wrong.any():
                raise refusal(int(wrong.argmax()), problem)
        if present is cells:
            return values
        spread = np.full(len(cells), np.nan)
        spread[~np.fromiter(map(MISSING_NUMBER.__contains__, cells), bool, len(cells))] = values
        return spread

    def _likeliest(
        self, readings: dict[str, NDArray[np.float64]], cells: Sequence[str], whole: bool
    ) -> NDArray[np.float64]:
        if whole:
            readings = {mark: v for mark, v in readings.items() if (v == np.floor(v)).all()} or readings
        if len(readings) == 1:
            return next(iter(readings.values()))
        differs = readings["."] != readings[","]
        if not differs.any():
            return readings["."]
        row = int(differs.argmax())
        mark = "," if "," in folded(cells[row]) else "."
        if not self.separator and mark == ".":  # A workbook's numbers have no grouping.
            return readings["."]
        if len(self._decimal_marks) == 1:
            return readings[next(iter(self._decimal_marks))]
        # Every cell is like 1.234 or 567. The separator tells which custom the file follows.
        if self.separator + mark in (",.", ";,") or (mark == "." and differs.all() and not whole):
            return readings[mark]
        problem = _("In “{text}”, “{mark}” could mark decimals or thousands. Save it without grouping.")
        raise _BadCell(row, problem, mark)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that cells such as 0,25 prove."""
        cells = set(islice(chain(*self.records[: limits.LOOKAHEAD]), 20_000))
        seen = (decimal_marks(folded(cell.strip())) for cell in cells)
        return {mark for marks in seen if len(marks) == 1 for mark in marks}


class _BadCell(Exception):
    def __init__(self, at: int, problem: str, mark: str = "") -> None:
        self.at, self.problem, self.mark = at, problem, mark


def _readings(cells: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """The cells under each decimal mark that fits all of them."""
    text = "".join(cells)
    for mark, plain in _PLAIN.items():
        if plain.fullmatch(text) and (mark not in text or {mark} in map(decimal_marks, cells[:1000])):
            pointed = cells if mark == "." else " ".join(cells).replace(",", ".").split(" ")
            with suppress(ValueError):  # The usual column takes a tenth of the time this way.
                return {mark: np.fromiter(map(float, pointed), float, len(cells))}
    plain_cells = {cell: folded(cell) for cell in dict.fromkeys(cells)}
    possible = {".", ","}
    for cell, each in plain_cells.items():
        marks = decimal_marks(each)
        possible &= marks
        if not possible:
            mixed = _("“{text}” has a different decimal mark from the rows above.")
            raise _BadCell(cells.index(cell), mixed if marks else _("“{text}” is not a number."))
    readings = {}
    for mark in sorted(possible):
        value = {cell: value_of(each, mark) for cell, each in plain_cells.items()}
        readings[mark] = np.fromiter(map(value.__getitem__, cells), float, len(cells))
    return readings


class TableFile:
    """A file's bytes, opened as a workbook or else as text."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._content = Workbook(data, name) if is_workbook(data) else decoded(data, name)
        self.sheets = () if isinstance(self._content, str) else self._content.sheets

    def table(
        self,
        needs: Sequence[str] = (),
        max_rows: int = limits.MAX_ROWS,
        sheet: str = "",
        header: bool | None = None,
    ) -> Table:
        """`needs` names columns that the header must have; without them a table may have no header."""
        content, file = self._content, self.name
        if isinstance(content, str):
            separator, sheet = separator_of(content), ""
            rows = text_rows(content, separator, file)
        else:
            chosen = content.sheet(sheet)
            separator, sheet, rows = "", chosen.name, content.rows(chosen)
        head = list(islice(rows, limits.LOOKAHEAD))
        if separator == " ":
            head = _uncommented(head)
        start, names = named_header(head, needs) or find_header(head, file, header)
        if isinstance(content, str) and has_more_lines(content, start + max_rows):
            raise limits.too_many_rows(file, max_rows)
        body = list(islice(chain(head[start:], rows), max_rows + 1))
        if len(body) > max_rows:
            raise limits.too_many_rows(file, max_rows)
        if header is None and any(names):  # Files that were joined repeat it.
            body = [row for row in body if row[1] != head[start - 1][1]]
        table = replace(_assembled(file, separator, names, body), sheet=sheet)
        for name in needs:
            table.index(name)
        _refuse_a_total(table)
        return table


def read_table(path: Path, needs: Sequence[str] = (), max_rows: int = limits.MAX_ROWS) -> Table:
    return TableFile(read_bytes(path, limits.MAX_BYTES), path.name).table(needs, max_rows)


def _uncommented(rows: list[Row]) -> list[Row]:
    """Of the comments above the numbers, the last may hold the headings, as NumPy writes them."""
    comments = next((at for at, (_number, cells) in enumerate(rows) if not cells[0].startswith("#")), 0)
    if not comments or (len(rows[0][1]) == len(rows[comments][1]) and rows[0][1][0] == "#" and comments == 1):
        return rows  # A column that is headed “#”.
    number, (mark, *words) = rows[comments - 1]
    headings = tuple(filter(None, (mark.lstrip("#"), *words)))
    return [(number, headings)] * (len(headings) == len(rows[comments][1])) + rows[comments:]


def _assembled(file: str, separator: str, names: Cells, body: list[Row]) -> Table:
    if not body:
        raise Refusal(_("{file} has no rows of data.").format(file=file))
    if separator in (" ", "\t") and any(names) and _has_row_names(body, len(names)):
        names = ("", *names)
    width = len(names)
    for number, cells in body:
        if len(cells) > width:
            message = _("{file}, row {row}, column {column}: the table has only {width} columns.")
            hint = " " + _("Is a comma inside a number or a name?") if separator == "," else ""
            raise Refusal(message.format(file=file, row=number, column=len(cells), width=width) + hint)
        if len(cells) < width and separator == " ":
            message = _(
                "{file}, row {row} has {count} cells, not {width}. Spaces cannot show which cell is missing, "
                "so separate the columns with commas."
            )
            raise Refusal(message.format(file=file, row=number, count=len(cells), width=width))
    if width * len(body) > limits.MAX_CELLS:
        raise limits.too_many_cells(file)
    records = [cells + ("",) * (width - len(cells)) for _number, cells in body]
    kept = [place for place in range(width) if names[place] or _has_data(records, place, names)]
    numbers = [number for number, _cells in body]
    return Table(file, tuple(names[place] for place in kept), separator, kept, records, numbers)


def _has_row_names(body: list[Row], width: int) -> bool:
    """R writes them with no heading above them, so its header is one cell short."""
    firsts = {cells[0] for _number, cells in body if len(cells) == width + 1}
    names = not any(decimal_marks(cell) and not cell.isdecimal() for cell in islice(firsts, 1000))
    return len(firsts) == len(body) and names


def _column(records: Sequence[Cells], place: int) -> Iterator[str]:
    return map(str.strip, map(itemgetter(place), records))


def _has_data(records: Sequence[Cells], place: int, names: Cells) -> bool:
    """Of a column with no heading: it is no empty margin, nor the row numbers that pandas and R write."""
    row_numbers = place == 0 and any(names) and all(map(str.isdecimal, _column(records, place)))
    return any(_column(records, place)) and not row_numbers


def _refuse_a_total(table: Table) -> None:
    for column, place in enumerate(table.places):
        last = table.records[-1][place].strip()
        word = folded(last).rstrip(":")
        sums_up = word in TOTALS or (word in MEANS and column == 0 and len(table.rows) > 5)
        if sums_up and table.cells(column).count(last) == 1:
            raise table.refusal(len(table.rows) - 1, column, _("This row looks like a total. Remove it."))
