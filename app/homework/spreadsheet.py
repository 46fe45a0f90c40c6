"""The marks as a file."""

from pathlib import Path

from app.export.table import save_table
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.homework.marks import Marks

SUFFIXES = (".csv",)


def check_name(path: Path) -> None:
    """This also keeps a slip of the hand from replacing the lesson or a hand-in."""
    if path.suffix.lower() not in SUFFIXES:
        message = _("The name {file} must end in one of {endings}.")
        raise Refusal(message.format(file=path.name, endings=", ".join(SUFFIXES)))


def save_marks(marks: Marks, path: Path) -> None:
    check_name(path)
    save_table(marks.table(), path)
