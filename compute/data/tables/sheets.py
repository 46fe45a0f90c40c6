"""A table with all its columns read, kept for as long as its file stays the same."""

from dataclasses import dataclass
from pathlib import Path

from compute.core.errors import Refusal
from compute.core.files import read_bytes
from compute.core.i18n import language
from compute.core.recent import Recent
from compute.data.examples import MAX_EXAMPLES, TrainingData
from compute.data.tables.cells import Cells
from compute.data.tables.columns import Column, read_column
from compute.data.tables.limits import MAX_BYTES
from compute.data.tables.reader import Headings, TableFile

FIRST_ROWS = 30
FIRST_CELLS = 30_000
LONGEST_CELL = 60


@dataclass(frozen=True, eq=False)
class Sheet:
    headings: Headings
    columns: tuple[Column, ...]
    first_rows: tuple[tuple[int, Cells], ...]  # Each with its number in the file, to show.
    name: str  # In its workbook, if it has one.
    sheets: tuple[str, ...]  # All that the workbook has.

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)


class Unreadable(Refusal):
    """Another sheet of the workbook may still be read."""

    sheets: tuple[str, ...] = ()


_sheets = Recent[Sheet]()


def load_sheet(data: TrainingData) -> Sheet:
    path = data.file
    assert path is not None
    content = read_bytes(path, MAX_BYTES)
    key = path, data.sheet, data.header, hash(content), language()  # Its columns hold their refusals.
    return _sheets.get(key) or _sheets.keep(key, _read(path, content, data))


def _read(path: Path, content: bytes, data: TrainingData) -> Sheet:
    file = TableFile(content, path.name)
    try:
        table = file.table(max_rows=MAX_EXAMPLES, sheet=data.sheet, header=data.header)
    except Refusal as refusal:
        unreadable = Unreadable(refusal.message, refusal.key)
        unreadable.sheets = file.sheets
        raise unreadable from None
    columns = tuple(read_column(table, index) for index in range(len(table.names)))
    first = table.records[: min(FIRST_ROWS, FIRST_CELLS // len(columns))]
    shown = (tuple(record[place].strip()[:LONGEST_CELL] for place in table.places) for record in first)
    rows = tuple(zip(table.rows, shown, strict=False))
    return Sheet(Headings(table.file, table.names), columns, rows, table.sheet, file.sheets)
