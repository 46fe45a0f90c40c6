"""What one cell holds: a number, a date, words or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import filterfalse
from typing import Literal

Cells = tuple[str, ...]  # Unlike a list, the garbage collector soon stops looking into one.
Row = tuple[int, Cells]  # Its number as a spreadsheet shows it, and its cells.
# What a column holds. Only the first two are learned from unless the scene asks for more.
Kind = Literal["numbers", "categories", "row_numbers", "ids", "text", "dates", "constant", "mostly_empty"]

_ERRORS = ("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#NV")
MISSING = frozenset(
    ("", "?", "？", "NA", "<NA>", "N/A", "n/a", "#n/a", "NaN", "nan", "NAN", "NULL", "null", *_ERRORS)
)
# These may be names of categories, but never numbers.
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", ".", "..", "na", "Na", "None", "none", "Null", "Nan", "-nan"}


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+|\d+"
    number = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"(?:[+-]?(?:[$€£¥] ?)?|[$€£¥] ?[+-]){number}(?: ?[%$€£¥])?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # By decimal mark.
_USUAL_NUMBER = re.compile(r"-?[0-9]++[.,]?[0-9]*+(?:[eE][+-]?[0-9]+)?")
_TO_PLAIN = {".": str.maketrans("", "", ", '’%$€£¥"), ",": str.maketrans(",", ".", ". '’%$€£¥")}
_DAY = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m|z|[+-]\d\d:?\d\d)?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_NAMED_DAY = rf"(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ](?:\d\d){{1,2}}"  # Excel's 5-Jan-26.
_DATE = re.compile(rf"(?:{_DAY}|{_NAMED_DAY})(?:[ t]{_TIME})?|{_TIME}")


def folded(cell: str) -> str:
    """Without full-width forms, typeset minus signs, hard spaces or case."""
    return unicodedata.normalize("NFKC", cell).replace("−", "-").casefold()


def class_key(cell: str) -> str:
    """“Cat”, “cat.” and “ｃａｔ” are one class."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".。\0")


def decimal_marks(cell: str) -> set[str]:
    """The decimal marks under which a folded cell is a number."""
    return {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)}


def value_of(cell: str, mark: str) -> float:
    """Of a folded cell that is a number under this mark. As in a spreadsheet, 45% is 0.45."""
    value = float(cell.translate(_TO_PLAIN[mark]))
    return value / 100 if cell.endswith("%") else value


def is_number(cell: str) -> bool:
    return bool(_USUAL_NUMBER.fullmatch(cell) or decimal_marks(folded(cell)))


def non_numbers(cells: Iterable[str]) -> list[str]:
    """The usual numbers are passed over without a call in Python, since a wide table has millions."""
    return [cell for cell in filterfalse(_USUAL_NUMBER.fullmatch, cells) if not is_number(cell)]


def is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def is_date(cell: str) -> bool:
    """Or a time of day."""
    return bool(_DATE.fullmatch(folded(cell)))
