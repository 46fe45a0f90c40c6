"""Reading and writing users' files, with failures that name the cause."""

import errno
import os
import re
import shutil
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import tomli_w

from compute.core.errors import Refusal
from compute.core.i18n import _

MAX_TOML_BYTES = 40_000_000  # A scene may hold a million numbers, and each is saved in up to 34 bytes.
# No setting allows as much as these.
MAX_LIST_ITEMS = 200_000
MAX_LIST_ROWS = 50_000
MAX_KEY_PARTS = 50

_LONG_LIST = re.compile(rf"""=[ \t]*\[([^="'#]{{{4 * MAX_LIST_ROWS},}})""")
_LONG_KEY = re.compile(r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+""" * MAX_KEY_PARTS)
# An unclosed string runs to the end, so that nothing is scanned twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#.*"
)


def _check_size(data: bytes, max_bytes: int, file: str) -> None:
    if len(data) > max_bytes:
        message = _("{file} is larger than the limit of {limit} MB.")
        raise Refusal(message.format(file=file, limit=max_bytes // 1_000_000))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if path.exists() and not path.is_file():  # Reading a pipe or a device might never end.
            raise Refusal(_("{file} is a folder or a device, not a file.").format(file=path))
        with path.open("rb") as file:
            # In pieces, since one read would reserve room for the whole limit, however small the file.
            data = b"".join(islice(iter(partial(file.read, 2**20), b""), max_bytes // 2**20 + 1))
    except OSError as error:
        raise Refusal(_("Cannot read {file}: {reason}.").format(file=path, reason=error.strerror)) from None
    _check_size(data, max_bytes, path.name)
    return data


def is_archive(path: Path) -> bool:
    """Whether it starts as a ZIP file does. If it cannot be read, whatever reads it next says why."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    return False


def _decoded(data: bytes, file: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(_("{file} is not UTF-8 text. Save it again as UTF-8.").format(file=file)) from None


def _overlong_lists(text: str) -> Iterator[str]:
    """Their keys. A list holds numbers, rows, tables in braces, or tables under headings."""

    def key_of(value: re.Match[str]) -> str:
        return re.split(r"[\n{,]", text[max(0, value.start() - 100) : value.start()])[-1].strip()

    for found in _LONG_LIST.finditer(text):
        mark, most = ("[", MAX_LIST_ROWS) if found[1].lstrip().startswith("[") else (",", MAX_LIST_ITEMS)
        if found[1].count(mark) > most:
            yield key_of(found)
    for excess in islice(re.finditer(r"\},\s*\{", text), MAX_LIST_ROWS, MAX_LIST_ROWS + 1):
        yield from map(key_of, reversed(list(re.finditer(r"=\s*\[\s*\{", text[: excess.start()]))))
    headings = islice(re.finditer(r"\n\[\[([\w.]{1,100})\]\]", text), 4 * MAX_LIST_ROWS)
    yield from (key for key, count in Counter(each[1] for each in headings).items() if count > MAX_LIST_ROWS)


def _check_before_parsing(text: str, file: str) -> None:
    """tomllib takes seconds over a million numbers, and gigabytes over a key with 20,000 dots."""
    for key in _overlong_lists(text):
        raise Refusal(_("This list is far too long."), key)
    # A formula such as 0.1x-0.2y-0.3x looks like a dotted key too, until the strings are emptied.
    if _LONG_KEY.search(text) and _LONG_KEY.search(_STRING_OR_COMMENT.sub('""', text)):
        raise Refusal(
            _("{file} has a key of more than {limit} parts.").format(file=file, limit=MAX_KEY_PARTS)
        )


def backslash_advice() -> str:
    return _(
        "Between double quotes, a backslash starts a special character. "
        "Put a Windows path or LaTeX between single quotes, as in {example}."
    ).format(example=r"'data\train.csv'")


def _check_backslashes(text: str, file: str, error: str) -> None:
    """tomllib calls "C:\\Users" an invalid hex value, which names no cause that its author would know."""
    place = re.search(r"at line (\d+), column (\d+)", error)
    line, column = map(int, place.groups()) if place else (text.count("\n") + 1, len(text))
    before = text.split("\n", line)[line - 1][:column]
    is_escape = error.startswith(("Invalid hex", "Unescaped '\\'", "Escaped character"))
    # The last backslash of "pictures\\" takes the closing quote with it.
    if is_escape or before.rstrip().endswith(('\\"', '\\"]')):
        message = _("Line {line} of {file} cannot be read.").format(line=line, file=file)
        raise Refusal(f"{message} {backslash_advice()}") from None


def read_toml(path: Path, max_bytes: int = MAX_TOML_BYTES) -> dict[str, Any]:
    return parse_toml(read_bytes(path, max_bytes), path.name)


def parse_toml(data: bytes, file: str) -> dict[str, Any]:
    text = _decoded(data, file)
    _check_before_parsing(text, file)
    try:
        table = tomllib.loads(text)
        repr(table)  # A hexadecimal number can be too long for any message to quote.
        return table
    except (ValueError, RecursionError) as error:
        _check_backslashes(text, file, str(error))
        raise Refusal(_("{file} is not valid TOML: {reason}").format(file=file, reason=error)) from None


def write_toml(
    path: Path, table: Mapping[str, Any], parse: Callable[[dict[str, Any]], object], multiline: bool = False
) -> None:
    write_atomically(path, checked_toml(table, path.name, parse, multiline))


def checked_toml(
    table: Mapping[str, Any], file: str, parse: Callable[[dict[str, Any]], object], multiline: bool = False
) -> bytes:
    """The text is first read back and given to `parse`, so no file is written that would be refused."""
    text = tomli_w.dumps(table, multiline_strings=multiline)
    try:
        data = text.encode()
        _check_size(data, MAX_TOML_BYTES, file)
        parse(parse_toml(data, file))
    except (Refusal, UnicodeEncodeError) as error:
        reason = error if isinstance(error, Refusal) else _("It names a file whose name is not Unicode.")
        message = _("Nothing was saved, because Slopewise could not open the file again. {reason}")
        raise Refusal(message.format(reason=reason)) from None
    return data


def suffix_of(path: Path, *suffixes: str) -> str:
    if (suffix := path.suffix.lower()) not in suffixes:
        message = _("The name {file} must end in one of {endings}.")
        raise Refusal(message.format(file=path.name, endings=", ".join(suffixes)))
    return suffix


def write_atomically(path: Path, data: bytes) -> None:
    """A failure leaves the old file whole."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".slopewise-{os.getpid()}.part"
    try:
        if (replacing := target.exists()) and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if replacing:
                with suppress(OSError):  # A memory stick may have no permissions.
                    shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(_("Cannot save {file}: {reason}.").format(file=path, reason=error.strerror)) from None
