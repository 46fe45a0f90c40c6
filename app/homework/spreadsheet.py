"""The marks as a file."""

import io
from pathlib import Path

from xlsxwriter import Workbook

from app.export.table import save_table
from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _
from compute.homework.marks import Marks

SUFFIXES = ".xlsx", ".csv"


def check_name(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """This also keeps a slip of the hand from replacing the lesson or a hand-in."""
    if path.suffix.lower() not in suffixes:
        message = _("The name {file} must end in one of {endings}.")
        raise Refusal(message.format(file=path.name, endings=", ".join(suffixes)))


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
    check_name(path)
    if path.suffix.lower() == ".csv":
        save_table(marks.table(), path)
    else:
        write_atomically(path, _workbook(marks))
