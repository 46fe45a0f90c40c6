"""Finding the files in the two folders of a data set."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.pictures.collection import MAX_EXAMPLES, Skipped, legible

KEY = "data.folders"
ENTRIES_AT_A_TIME = 2000


def class_names(folders: Sequence[Path]) -> tuple[str, str]:
    """The folders' names, with as many of their parents' as it takes to tell them apart."""
    for folder in folders:
        if not os.path.isdir(folder):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
            raise Refusal(_("There is no folder {folder}. Has it been moved?").format(folder=folder), KEY)
    first, second = (folder.resolve() for folder in folders)
    if first.samefile(second):
        raise Refusal(
            _("The folder {folder} is chosen twice. Choose two different ones.").format(folder=first), KEY
        )
    for inner, outer in ((first, second), (second, first)):
        if inner.is_relative_to(outer):
            message = _("{inner} lies inside {outer}, so its pictures would be in both classes.")
            raise Refusal(message.format(inner=inner, outer=outer), KEY)
    depth = depth_that_differs(*folders)
    return Path(*folders[0].parts[-depth:]).as_posix(), Path(*folders[1].parts[-depth:]).as_posix()


def depth_that_differs(first: Path, second: Path) -> int:
    """How many of their last parts it takes to tell two paths apart."""
    depths = range(1, len(first.parts) + 2)
    return next((depth for depth in depths if first.parts[-depth:] != second.parts[-depth:]), 1)


def in_order(files: list[str]) -> list[str]:
    """The same order on every system."""
    return sorted(files, key=lambda path: path.split(os.sep))  # noqa: PTH206


def find_files(folder: Path, other: Path, found: list[list[str]], skipped: list[Skipped]) -> Iterator[None]:
    """Add the list of visible files to `found`. It pauses, so that a long search can be cancelled.

    Links are followed, but never to a folder already seen, nor to one that holds either class.
    """
    real, real_other = folder.resolve(), other.resolve()
    seen = {*real.parents, real_other, *real_other.parents}
    files: list[str] = []
    waiting, entries = [str(folder)], 0
    while waiting:
        place = waiting.pop()
        if (real := Path(place).resolve()) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(place) as scan:
                inside = list(islice(scan, MAX_EXAMPLES + 1))
        except OSError as error:
            skipped.append(
                Skipped(legible(place), _("It cannot be opened: {reason}.").format(reason=error.strerror))
            )
            continue
        if entries + len(inside) > MAX_EXAMPLES:
            message = _("{folder} holds more than the limit of {limit:,} files.")
            raise Refusal(message.format(folder=folder, limit=MAX_EXAMPLES), KEY)
        inner = []
        for entry in inside:
            entries += 1
            if entries % ENTRIES_AT_A_TIME == 0:
                yield
            if entry.name.startswith("."):
                continue
            if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110 (it never raises)
                files.append(entry.path)  # Reading it will report the broken link.
            elif entry.is_dir():
                inner.append((entry.is_symlink(), entry.path))
            elif entry.is_file():
                files.append(entry.path)
        waiting += (path for _link, path in sorted(inner, reverse=True))  # A folder before a link to it.
    found.append(files)
