"""The marks as a file."""

import io
from pathlib import Path

from xlsxwriter import Workbook

from app.export.table import save_table
from compute.core.files import suffix_of, write_atomically
from compute.homework.marks import Marks

SUFFIXES = ".xlsx", ".csv"


def _workbook(marks: Marks) -> bytes:
    """Unlike CSV it says which cells are text, so that the id 007 keeps its zeros."""
    with Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for column, (heading, values) in enumerate(marks.table().items()):
            for row, value in enumerate([heading, *values]):
                if value != "":
                    (sheet.write_string if isinstance(value, str) else sheet.write_number)(row, column, value)
        sheet.freeze_panes(1, 2)
        sheet.autofit()
    return buffer.getvalue()


def save_marks(marks: Marks, path: Path) -> None:
    if suffix_of(path, *SUFFIXES) == ".csv":
        save_table(marks.table(), path)
    else:
        write_atomically(path, _workbook(marks))
