"""The files that an export is saved as."""

from collections.abc import Sequence
from pathlib import Path

from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _


def check_lesson_name(path: Path) -> None:
    if path.suffix.lower() != ".pdf":
        raise Refusal(
            _("A lesson is saved as PDF, so the name {file} must end in .pdf.").format(file=path.name)
        )


def key_path(worksheet: Path) -> Path:
    return worksheet.with_stem(f"{worksheet.stem}-key")


def write_files(contents: Sequence[bytes], path: Path) -> None:
    """A second one is a worksheet's key."""
    for data, place in zip(contents, (path, key_path(path)), strict=False):
        write_atomically(place, data)
