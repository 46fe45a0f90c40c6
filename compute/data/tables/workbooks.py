"""From the bytes of a workbook (.xlsx, .xls or .ods) to the rows of a sheet."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.parsers import expat

import python_calamine as calamine

from compute.core.errors import Refusal, suggestion
from compute.core.i18n import _
from compute.data.tables import limits
from compute.data.tables.archives import check_archive
from compute.data.tables.cells import Row, folded
from compute.data.tables.text_files import trimmed

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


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
        expat.ExpatError,
        LookupError,  # An encoding that does not exist.
        OSError,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        message = _("{file} could not be read as a workbook: {reason}")
        raise Refusal(message.format(file=file, reason=str(error)[:200])) from None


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
                check_archive(data, file)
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
