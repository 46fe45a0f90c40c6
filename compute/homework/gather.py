"""Finds the files in the folders and zips that a course website gives."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.homework.hand_in import MAX_BYTES, HandIn, read_hand_in

MAX_FILES = 40_000
MAX_UNPACKED = 1_000_000_000
MAX_INNER_ZIP = 100_000_000
MAX_DEPTH = 3  # Of zips within zips.
PEEK = 40  # Files that are tried before a folder is taken to hold no hand-ins.

_ZIP = b"PK\x03\x04", b"PK\x05\x06"
_CLUTTER = "__macosx", "thumbs.db", "desktop.ini"
# What zipfile raises for a damaged or locked member.
_DAMAGE = zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError, OverflowError


@dataclass(frozen=True)
class Found:
    file: str  # As the lecturer would look for it: "week5.zip/b1104/answers.toml".
    hand_in: HandIn | None = None
    problem: str = ""


def _hidden(name: str) -> bool:
    return (name.startswith((".", "~$")) and name not in (".", "..")) or name.lower() in _CLUTTER


class _TooMuch(Exception):
    pass


@dataclass
class _Allowance:
    """A zip gets half of what is left, so one student's cannot use up what the class needs."""

    files: int
    size: int
    parent: "_Allowance | None" = None

    def take(self, files: int, size: int) -> None:
        self.files, self.size = self.files - files, self.size - size
        if self.parent:
            self.parent.take(files, size)
        if self.spent:
            raise _TooMuch

    @property
    def spent(self) -> bool:
        return self.files < 0 or self.size < 0


def _folder(place: Path, allowance: _Allowance) -> Iterator[Found]:
    unread: list[OSError] = []
    for folder, folders, files in os.walk(place, onerror=unread.append):
        folders[:] = sorted(each for each in folders if not _hidden(each))
        for path in (Path(folder, name) for name in sorted(files) if not _hidden(name)):
            yield from _on_disk(path, path.relative_to(place).as_posix(), allowance)
    yield from (Found(error.filename, problem=_unreadable(error)) for error in unread)


def _on_disk(path: Path, name: str, allowance: _Allowance) -> Iterator[Found]:
    if path.is_file():
        yield from _file(lambda: path.open("rb"), name, 0, allowance)
    else:  # Reading a pipe might never end.
        yield Found(name, problem=_("It is not a hand-in that Slopewise saved."))


def _file(opened: Callable[[], IO[bytes]], name: str, depth: int, allowance: _Allowance) -> Iterator[Found]:
    try:
        with opened() as file:
            data = file.read(MAX_BYTES + 1)
            is_zip = data.startswith(_ZIP)
            if is_zip and depth:  # It is read out of order, and each step back would unpack it again.
                data += file.read(MAX_INNER_ZIP - MAX_BYTES)
            allowance.take(1, len(data))
            if len(data) > (MAX_INNER_ZIP if is_zip else MAX_BYTES):
                raise Refusal(_("It is far too large to be a hand-in."))
            if is_zip:
                yield from _zip(io.BytesIO(data) if depth else file, name, depth, allowance)
            else:
                yield Found(name, read_hand_in(data, name.rpartition("/")[2]))
    except Refusal as refusal:
        yield Found(name, problem=str(refusal))
    except _DAMAGE as error:
        yield Found(name, problem=_unreadable(error))


def _zip(file: IO[bytes], name: str, depth: int, shared: _Allowance) -> Iterator[Found]:
    if depth >= MAX_DEPTH:
        raise Refusal(_("It is inside too many zips. Unpack it first."))
    own = _Allowance(shared.files // 2, shared.size // 2, shared)
    with zipfile.ZipFile(file) as archive:
        if "[Content_Types].xml" in archive.namelist():  # Word and Excel files are zips too.
            raise Refusal(_("It is not a hand-in that Slopewise saved."))
        try:
            yield from _members(archive, name, depth, own)
        except _TooMuch:
            if shared.spent:
                raise
            raise Refusal(_("It holds too much, so not all of it was read.")) from None


def _members(archive: zipfile.ZipFile, name: str, depth: int, allowance: _Allowance) -> Iterator[Found]:
    for member in sorted(archive.infolist(), key=lambda each: each.filename):
        parts = member.filename.replace("\\", "/").split("/")
        if not parts[-1] or any(map(_hidden, parts)):
            continue
        inner = "/".join([name, *parts])
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield from _file(partial(archive.open, member), inner, depth + 1, allowance)
        else:  # zipfile puts no limit on what one read of the other kinds unpacks.
            allowance.take(1, 0)
            yield Found(inner, problem=_("It is packed in an unusual way. Unpack it first."))


def _unreadable(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return _("It cannot be read: {reason}.").format(reason=error.strerror)
    return _("It is damaged, or locked with a password.")


def gather(places: Iterable[Path]) -> Iterator[Found]:
    """Every file that is not hidden, whatever its name. Nothing is unpacked to the disk."""
    allowance = _Allowance(MAX_FILES, MAX_UNPACKED)
    try:
        for place in places:
            if not place.exists():
                raise Refusal(_("There is no folder or file called {file}.").format(file=place))
            yield from _folder(place, allowance) if place.is_dir() else _on_disk(place, place.name, allowance)
    except _TooMuch:
        message = _("There are too many files here. Choose the folder that holds only the hand-ins.")
        raise Refusal(message) from None


def peek(places: Iterable[Path]) -> list[HandIn]:
    """The hand-ins among the first few files."""
    with suppress(Refusal):
        return [each.hand_in for each in islice(gather(places), PEEK) if each.hand_in]
    return []
