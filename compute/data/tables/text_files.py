"""From the bytes of a text file to its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

import chardet

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.tables import limits
from compute.data.tables.cells import Row, is_number

ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5", "cp1252"
SEPARATORS = "\t;|,，"  # Commas come last, since they also stand inside numbers.


def _words(data: bytes) -> bytes:
    """Each cell that is not ASCII, once. Numbers and repeats would drown the few words that tell."""
    if b"\0" in data:  # UTF-16 cannot be cut at single bytes.
        return data
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), 10 * limits.LOOKAHEAD)
    cells = dict.fromkeys(re.split(rb"[\s,;]", b"".join(lines)))
    return b" ".join(cell for cell in cells if not cell.isascii())


def decoded(data: bytes, file: str) -> str:
    encoding = chardet.detect(_words(data), include_encodings=ENCODINGS, compat_names=False)["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        message = _("{file} is not a table that Slopewise can read. Save it as “CSV UTF-8” or as .xlsx.")
        raise Refusal(message.format(file=file)) from None


def has_more_lines(text: str, count: int) -> bool:
    """A quick count of the rows that hold anything. It stops where a quoted cell may span lines."""
    if text.count("\n" if "\n" in text else "\r", 0, -1) < count:
        return False
    lines = map(re.Match.group, re.finditer(r"[^\r\n]+", text))
    whole = takewhile(lambda line: line.count('"') % 2 == 0, lines)
    return any(islice(filter(None, map(re.compile(r'[^\s,;|，"]').search, whole)), count, None))


def separator_of(text: str) -> str:
    """A space stands for any run of spaces and tabs."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:1_000_000])
    lines = list(islice(filter(str.strip, re.split(r"[\r\n]+", unquoted)), limits.LOOKAHEAD))
    tidy = [re.sub(r"(?<!\t)\t*+([,;])\t*", r"\1", line.strip()) for line in lines]
    used = {separator: sum(separator in line for line in tidy) for separator in SEPARATORS}
    usual = [separator for separator in SEPARATORS if 2 * used[separator] > len(lines)]
    if usual[:1] == ["|"] and used[","] > used["|"]:  # As in a list of genres.
        del usual[0]
    separator = usual[0] if usual else max(",;\t", key=used.__getitem__)
    return " " if _is_spaced(lines[:50], separator if usual else "") else separator


def _agreeing(counts: Iterable[int]) -> int:
    """How many lines have the commonest number of cells, among those that have several."""
    return max(Counter(count for count in counts if count > 1).values(), default=0)


def _is_spaced(lines: list[str], rival: str) -> bool:
    words = [line.split() for line in lines]
    agreeing = _agreeing(map(len, words))
    if not rival:
        return 2 * sum(len(line) > 1 for line in words) > len(lines)
    if 2 * agreeing <= len(lines):
        return False
    if rival == ",":  # They may all be decimal commas.
        numbers = (all(is_number(w) and w.strip(",") == w for w in line if "," in w) for line in words)
        return 2 * sum(numbers) > len(lines)
    if rival == "\t":  # Tabs may only line the columns up.
        cells = [line.split("\t") for line in lines]
        packed = sum(any(map(_holds_several_numbers, line)) for line in cells)
        return 2 * packed > len(lines) or agreeing == len(lines) > _agreeing(map(len, cells))
    return False


def _holds_several_numbers(cell: str) -> bool:
    return sum(map(is_number, words := cell.split())) == len(words) > 1 and not is_number(cell.strip())


def text_rows(text: str, separator: str, file: str) -> Iterator[Row]:
    """The rows that hold anything, without empty cells at their ends."""
    if separator == " ":
        text = text.replace("\t", " ")
    else:
        if text.count(separator) + text.count("\n") > limits.MAX_CELLS:
            raise limits.too_many_cells(file)
        # Strict, or a stray quote would swallow the rest of the file; but a space after a quote is harmless.
        text = re.sub(rf'" ++(?=[{separator}\r\n]|$)', '"', text)
    records = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = cells = 0
    try:
        for number, record in enumerate(records, 1):
            if (cells := cells + (len(record) or 1)) > 2 * limits.MAX_CELLS:
                raise limits.too_many_cells(file)
            if row := trimmed(record, file):
                yield number, row
    except csv.Error:
        message = _("{file}, row {row}: a quotation mark is out of place, or a cell is far too long.")
        raise Refusal(message.format(file=file, row=number + 1)) from None


def trimmed(record: list[str], file: str) -> tuple[str, ...]:
    """Without the empty cells at its end."""
    while record and not record[-1].strip():
        record.pop()
    if len(record) > limits.MAX_COLUMNS:
        raise limits.too_many_columns(file)
    return tuple(record)
