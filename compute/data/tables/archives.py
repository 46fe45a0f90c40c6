"""Measuring a zipped workbook (.xlsx or .ods) before it is read, since a few kilobytes can ask for gigabytes.

The reader unpacks all of it, fills a rectangle out to each sheet's farthest value, and copies a shared or
repeated text into every cell that has it.
"""

import io
import re
import string
import zipfile
from collections import Counter
from functools import lru_cache
from xml.parsers import expat

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.tables import limits

_HOLDS_CELLS = re.compile(r"(?:worksheets/[^/]+|sharedStrings|^content)\.xml$", re.IGNORECASE)


def check_archive(data: bytes, file: str) -> None:
    survey = _Survey(file)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(sum(part.file_size for part in archive.infolist()), file)
        for part in archive.infolist():
            parser = survey.parser() if _HOLDS_CELLS.search(part.filename) else None
            with archive.open(part) as content:
                while piece := content.read(
                    2**20
                ):  # A part that is longer than it claims fails its checksum.
                    if parser:
                        parser.Parse(piece)
    _check_size(survey.characters, file)


def _check_size(size: int, file: str) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        message = _("{file} unpacks to more than the limit of {limit} MB. Save the sheet as a CSV file.")
        raise Refusal(message.format(file=file, limit=limits.MAX_UNPACKED_BYTES // 1_000_000))


@lru_cache(limits.MAX_COLUMNS)
def _column_number(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(reversed(letters[:8])))


class _Survey:
    """Follows the XML of both formats. Excel's tags are the short ones."""

    def __init__(self, file: str) -> None:
        self._file, self._tag = file, ""
        self._row = self._column = self._rows = self._columns = self._earlier_cells = 0
        self._height = self._copies = 1  # How often this row is repeated, and this cell in all.
        self._is_shared = self._in_shared_texts = False
        self._own_characters = 0
        self._shared_lengths: list[int] = []
        self._shared_uses = Counter[int]()

    @property
    def characters(self) -> int:
        shared = (length * self._shared_uses[index] for index, length in enumerate(self._shared_lengths))
        return self._own_characters + sum(shared)

    def parser(self) -> expat.XMLParserType:
        self._in_shared_texts, parser = False, expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        return parser

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self._column, self._is_shared = self._column + 1, attributes.get("t") == "s"
            if place := attributes.get("r"):
                letters = place.rstrip(string.digits)
                self._row, self._column = int(place[len(letters) :]), _column_number(letters)
        elif tag in ("v", "is"):
            self._reach()
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "si":
            self._in_shared_texts = True
            self._shared_lengths.append(0)
        elif tag in ("sheetData", "table"):
            self._earlier_cells += self._rows * self._columns
            self._row = self._rows = self._columns = 0
        elif tag == "table-row":
            self._height = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._row, self._column = self._row + self._height, 0
        elif tag in ("table-cell", "covered-table-cell"):
            width = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self._column, self._copies = self._column + width, width * self._height
            if values := [value for key, value in attributes.items() if "value" in key or "formula" in key]:
                self._own_characters += self._copies * max(map(len, values))
                self._reach()
        elif tag == "s":  # A run of spaces.
            self._own_characters += self._copies * abs(int(attributes.get("text:c", 1)))

    def _text(self, text: str) -> None:
        if self._in_shared_texts:
            self._shared_lengths[-1] += len(text)
        elif self._tag == "v" and self._is_shared and text.strip():
            self._shared_uses[int(text)] += 1
        elif not text.isspace() or self._tag in ("p", "span"):  # The rest only lays out the XML.
            self._own_characters += self._copies * len(text)

    def _reach(self) -> None:
        if self._row > self._rows or self._column > self._columns:
            self._rows, self._columns = max(self._rows, self._row), max(self._columns, self._column)
            if self._earlier_cells + self._rows * self._columns > limits.MAX_CELLS:
                message = _(
                    "{file} has a sheet that reaches row {row:,} and column {column:,}, which passes the "
                    "limit of {limit:,} cells. Copy the table to a new workbook."
                )
                place = {"row": self._rows, "column": self._columns}
                raise Refusal(message.format(file=self._file, limit=limits.MAX_CELLS, **place))
