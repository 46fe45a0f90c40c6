"""A lesson with its tables and pictures in one file: a ZIP archive of `lesson.toml` and all that it names.

The labs read real files, so each table, picture or folder is unpacked into a place of its own under
Slopewise's folder. That place is named by a hash of its content, so no lesson can alter another's files.
An empty file beside the place says that it may be deleted, and its date when a lesson last needed it.
"""

import hashlib
import io
import os
import re
import shutil
import sys
import time
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from compute.core.errors import Refusal
from compute.core.files import MAX_TOML_BYTES, parse_toml, read_bytes
from compute.core.home import home
from compute.core.i18n import _
from compute.core.scene import Settings
from compute.data.pictures import folders
from compute.lessons.named_files import named_paths, with_paths

L = TypeVar("L", bound=Settings)
Files = dict[str, bytes]  # By relative path, with forward slashes.

MAX_BYTES = 300_000_000  # Of all the files together, unpacked.
MAX_FILES = 20_000
MAX_DEPTH = 12
KEPT_DAYS = 30
LESSON = "lesson.toml"
_SPARE, _DISCARDED = ".spare", ".discarded"
_MAX_ARCHIVE_BYTES = MAX_BYTES + MAX_TOML_BYTES + 1000 * MAX_FILES
_NOT_ON_WINDOWS = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE
)
_COMPRESSED = ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".xlsx", ".ods"


def _store() -> Path:
    return home().absolute() / "carried"


def own_folder(path: Path) -> Path | None:
    """Where a carried file was unpacked. Only someone who has the file can know this folder's name."""
    if not path.is_relative_to(store := _store()) or path == store:
        return None
    return Path(os.path.realpath(store), path.relative_to(store).parts[0])


def _portable(parts: Iterable[str]) -> str:
    """A path that every system can hold, and that stays inside the folder that it is joined to."""
    return "/".join(_NOT_ON_WINDOWS.sub("_", part) or "_" for part in parts)


class _Allowance:
    """Counts the files before they are read."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def take(self, sizes: Iterable[int]) -> None:
        for size in sizes:
            self._files, self._bytes = self._files + 1, self._bytes + size
            if self._files > MAX_FILES or self._bytes > MAX_BYTES:
                raise _too_much()


def _too_much() -> Refusal:
    message = _("A lesson can carry at most {files:,} tables and pictures, with {size} MB in all.")
    return Refusal(message.format(files=MAX_FILES, size=MAX_BYTES // 10**6))


@dataclass
class _Item:
    """A file or a folder that a scene names."""

    name: str
    files: Files  # Their paths start with the name.

    @classmethod
    def of(cls, path: Path, other: Path | None, contents: Iterable[tuple[Iterable[str], bytes]]) -> "_Item":
        """A folder keeps as much of its path as the name of its class shows."""
        last = path.parts[-(folders.depth_that_differs(path, other) if other else 1) :]
        files, taken = dict[str, bytes](), set[str]()
        for parts, data in contents:
            name = _portable([*last, *parts])
            if name.count("/") > MAX_DEPTH:
                message = _("The folders inside {name} are more than {limit} deep.")
                raise Refusal(message.format(name=path.name[:100], limit=MAX_DEPTH))
            while name.casefold() in taken:  # Windows and macOS would take the two for one file.
                name += f"_{len(files)}"
            taken.add(name.casefold())
            files[name] = data
        return cls(_portable(last), files)

    def digest(self) -> str:
        hashes = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in self.files.items())
        return hashlib.sha256(ascii((self.name, hashes)).encode()).hexdigest()[:24]


def _pictures_in(folder: Path, other: Path, allowance: _Allowance) -> Iterator[tuple[Iterable[str], bytes]]:
    """An empty file stands in for each that is no picture, since a scene selects a picture by its number."""
    from compute.data.pictures.opening import is_picture  # The window starts without Pillow.

    folders.class_names((folder, other))
    found: list[list[str]] = []
    list(folders.find_files(folder, other, found, []))
    if len(files := folders.in_order(found[0])) > MAX_FILES:
        raise _too_much()
    sizes = {file: Path(file).stat().st_size if is_picture(file) else 0 for file in files}
    if not any(sizes.values()):
        raise Refusal(_("The folder {folder} holds no pictures.").format(folder=folder))
    allowance.take(sizes.values())
    parts: tuple[str, ...] = ("!",)
    for number, (file, size) in enumerate(sizes.items()):
        if size:
            parts = Path(file).relative_to(folder).parts
            yield parts, read_bytes(Path(file), MAX_BYTES)
        else:
            yield (*parts[:-1], f"{parts[-1]}.{number}.empty"), b""


def _file_at(path: Path, allowance: _Allowance) -> Iterator[tuple[Iterable[str], bytes]]:
    data = read_bytes(path, MAX_BYTES)
    allowance.take([len(data)])
    yield (), data


def gathered(lesson: L, folder: Path) -> tuple[L, Files]:
    """The files to carry, and the lesson as it would name them if they were unpacked into `folder`."""
    files: Files = {}
    places, numbers, allowance = {}, dict[str, int](), _Allowance()
    for path, other in named_paths(lesson).items():
        try:
            item = _Item.of(
                path, other, _pictures_in(path, other, allowance) if other else _file_at(path, allowance)
            )
        except Refusal as refusal:
            message = _("Nothing was saved, because the lesson's files could not be put into it. {reason}")
            raise Refusal(message.format(reason=refusal.message)) from None
        place = f"files/{numbers.setdefault(item.digest(), len(numbers) + 1)}"
        files |= {f"{place}/{name}": data for name, data in item.files.items()}
        places[path] = folder / place / item.name
    return (with_paths(lesson, places) if places else lesson), files


def packed(lesson: bytes, files: Files) -> bytes:
    """The same lesson always gives the same bytes, since no date goes in."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {LESSON: lesson, **files}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            method = zipfile.ZIP_STORED if name.lower().endswith(_COMPRESSED) else zipfile.ZIP_DEFLATED
            archive.writestr(entry, data, method, compresslevel=1)
    return buffer.getvalue()


def unpacked(path: Path, parse: Callable[[Mapping[str, Any], Path], L]) -> L:
    data = read_bytes(path, _MAX_ARCHIVE_BYTES)
    # `zipfile` takes seconds to list a million entries. A workbook inside has a few of its own.
    if data.count(b"PK\x01\x02") > 3 * MAX_FILES:
        raise _too_much()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _lesson_in(archive, Path(os.path.normpath(path.absolute())), parse)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, NotImplementedError, OverflowError):
        raise Refusal(_("{file} is cut off or damaged. Get a new copy.").format(file=path.name)) from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more is unpacked than the entry claims. Other methods of compression cannot be held to that."""
    encrypted = entry.flag_bits & 1
    if encrypted or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = _("{file} has a password, or is compressed in a way that Slopewise cannot read.")
        raise Refusal(message.format(file=entry.filename[:100]))
    if entry.header_offset < 0:
        raise zipfile.BadZipFile
    with archive.open(entry) as file:
        return b"".join(iter(partial(file.read, 2**20), b""))


def _lesson_in(archive: zipfile.ZipFile, root: Path, parse: Callable[[Mapping[str, Any], Path], L]) -> L:
    """The lesson is read as if the archive, at `root`, were its folder."""
    entries = {
        tuple(re.split(r"[/\\]", entry.filename)): entry
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\"))
    }
    if (text := entries.get((LESSON,))) is None:
        raise Refusal(_("{file} is a ZIP archive with no lesson in it.").format(file=root.name))
    if text.file_size > MAX_TOML_BYTES:
        message = _("{file} is larger than the limit of {limit} MB.")
        raise Refusal(message.format(file=LESSON, limit=MAX_TOML_BYTES // 10**6))
    lesson = parse(parse_toml(_read(archive, text), root.name), root)
    named, wanted, allowance, listing = named_paths(lesson), {}, _Allowance(), sorted(entries)
    for path in named:
        start = path.relative_to(root).parts if path.is_relative_to(root) else ()
        within = listing[bisect_left(listing, start) : bisect_left(listing, (*start, chr(sys.maxunicode)))]
        wanted[path] = [(parts[len(start) :], entries[parts]) for parts in within if start]
        if not wanted[path]:
            message = _("The lesson uses {name}, but {file} does not hold it.")
            raise Refusal(message.format(name=path.name[:100], file=root.name))
        allowance.take(entry.file_size for _parts, entry in wanted[path])
    places = {}
    for path, inside in wanted.items():
        places[path] = _kept(_Item.of(path, named[path], ((at, _read(archive, each)) for at, each in inside)))
    return with_paths(lesson, places)


def _kept(item: _Item) -> Path:
    """A file that is already there is left alone, so that what the labs know of it stays valid."""
    place = _store() / item.digest()
    draft = place / f".{os.getpid()}.part"  # Another process may be reading the same lesson.
    try:
        if (mark := place.with_suffix(_SPARE)).exists() or not place.exists():
            with suppress(OSError):  # With no mark, the files are kept.
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()
        for name, data in item.files.items():
            file = place / name
            if not (file.is_file() and file.read_bytes() == data):
                file.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(data)
                draft.replace(file)
    except OSError as error:
        message = _("The lesson's files cannot be unpacked into {folder}: {reason}.")
        raise Refusal(message.format(folder=_store(), reason=error.strerror)) from None
    return place / item.name


def keep_for_good(settings: Settings) -> None:
    """A saved scene names the unpacked files themselves, and nothing tells when it is deleted."""
    for folder in filter(None, map(own_folder, named_paths(settings))):
        with suppress(OSError):
            folder.with_name(folder.name + _SPARE).unlink()


def discard_unused(is_needed: Callable[[str], bool]) -> None:
    """Gives up each place that no lesson has needed for long, unless its name `is_needed`.

    It is only renamed, which is quick, and leaves no half of it for a lesson that is opened meanwhile.
    """
    for mark in list(_store().glob(f"*{_SPARE}")):
        with suppress(OSError):
            if time.time() - mark.stat().st_mtime > KEPT_DAYS * 86_400 and not is_needed(mark.stem):
                if (place := mark.with_suffix("")).exists():
                    place.rename(mark.with_suffix(_DISCARDED))
                mark.unlink()


def delete_discarded() -> None:
    for folder in list(_store().glob(f"*{_DISCARDED}")):
        shutil.rmtree(folder, ignore_errors=True)
