"""Columns of numbers as CSV."""

import csv
import io
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return "'" + value if re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", value) else value
    return "" if isinstance(value, float) and math.isnan(value) else value


def csv_of(columns: Mapping[str, Sequence[Any]]) -> bytes:
    if not columns:
        raise Refusal(_("This view has no table of numbers."))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows(
        itertools.zip_longest(*(map(_cell, column) for column in columns.values()), fillvalue="")
    )
    # Excel needs the byte-order mark for Chinese.
    return text.getvalue().encode("utf-8-sig", "replace")


def save_table(columns: Mapping[str, Sequence[Any]], path: Path) -> None:
    write_atomically(path, csv_of(columns))
