"""From the bytes of a workbook (.xlsx, .xls or .ods) to the rows of a sheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import python_calamine as calamine

from compute.core.errors import Refusal, suggestion
from compute.core.i18n import _
from compute.data.tables import limits
from compute.data.tables.cells import Row, folded
from compute.data.tables.text_files import trimmed

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_USED_RANGE = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
MAX_USED_RANGE = 4 * limits.MAX_CELLS  # It includes cells that are only formatted.


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


@contextmanager
def _refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        message = _("{file} is protected by a password. Save a copy without one.")
        raise Refusal(message.format(file=file)) from None
    except Refusal:
        raise
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        message = _("{file} could not be read as a workbook: {reason}")
        raise Refusal(message.format(file=file, reason=str(error)[:200])) from None


def _check_archive(data: bytes, file: str) -> None:
    """The reader would unpack all of it, and fill a rectangle out to the farthest cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            message = _("{file} unpacks to more than the limit of {limit} MB. Save the sheet as a CSV file.")
            raise Refusal(message.format(file=file, limit=limits.MAX_UNPACKED_BYTES // 1_000_000))
        for part in archive.infolist():
            with archive.open(part) as content:
                used = _USED_RANGE.search(content.read(4096))
                while content.read(2**20):  # A part that is longer than it claims fails its checksum.
                    pass
            if used and _column_number(used[1]) * int(used[2]) > MAX_USED_RANGE:
                message = _("{file} has a sheet that reaches cell {cell}. Copy the table to a new workbook.")
                raise Refusal(message.format(file=file, cell=(used[1] + used[2]).decode()))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    """As it would be saved in a CSV file."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


class Workbook:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        with _refusing_damage(file):
            if data.startswith(_ZIP):
                _check_archive(data, file)
            self._book = calamine.load_workbook(io.BytesIO(data))
        self.sheets = tuple(
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == calamine.SheetVisibleEnum.Visible
        )

    def sheet(self, name: str) -> calamine.CalamineSheet:
        """With no name, the first that has room for a table, which a cover or an empty sheet has not."""
        if name:
            known = [each for each in self._book.sheet_names if folded(each).strip() == folded(name).strip()]
            if not known:
                missing = _("{file} has no sheet called “{name}”.").format(file=self.file, name=name)
                raise Refusal(missing + " " + suggestion(name, self.sheets[:20]), "data.sheet")
            return self._load(known[0])
        for sheet in map(self._load, self.sheets):
            if min(sheet.height, sheet.width) > 1:
                return sheet
        raise Refusal(_("{file} has no sheet with a table on it.").format(file=self.file))

    def _load(self, name: str) -> calamine.CalamineSheet:
        with _refusing_damage(self.file):
            return self._book.get_sheet_by_name(name, load_merged_cells=False)

    def rows(self, sheet: calamine.CalamineSheet) -> Iterator[Row]:
        """The rows that hold anything. A cell with an error, such as #N/A, is empty."""
        if sheet.height * sheet.width > limits.MAX_CELLS:
            raise limits.too_many_cells(self.file)
        with _refusing_damage(self.file):
            for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
                if row := trimmed(list(map(_text, cells)), self.file):
                    yield number, row
