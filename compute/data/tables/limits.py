"""How large a table may be."""

from compute.core.errors import Refusal
from compute.core.i18n import _

MAX_BYTES = 30_000_000
MAX_UNPACKED_BYTES = 100_000_000  # Of a workbook, which is a ZIP archive.
MAX_CELLS = 5_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 10_000
LOOKAHEAD = 200  # Rows that decide the separator and the header.


def too_many_cells(file: str) -> Refusal:
    return Refusal(_("{file} has more than the limit of {limit:,} cells.").format(file=file, limit=MAX_CELLS))


def too_many_rows(file: str, limit: int) -> Refusal:
    return Refusal(_("{file} has more than the limit of {limit:,} rows.").format(file=file, limit=limit))


def too_many_columns(file: str) -> Refusal:
    message = _("{file} has more than the limit of {limit:,} columns.")
    return Refusal(message.format(file=file, limit=MAX_COLUMNS))
