"""Numbers as they are shown and typed."""

import math
import re
import unicodedata
from decimal import ROUND_CEILING, Context

from compute.core.errors import Refusal
from compute.core.i18n import _

_RAISED = str.maketrans("-−0123456789", "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A Chinese keyboard gives 。 for the point.
_KEYBOARD = str.maketrans("。−–—", ".---")


def raised(number: int | str) -> str:
    return str(number).translate(_RAISED)


def lowered(number: int | str) -> str:
    return str(number).translate(_LOWERED)


def shown(value: float, figures: int = 4, steady: bool = False) -> str:
    """`figures` significant figures with a real minus sign. `steady` keeps trailing zeros."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**figures <= abs(value) < 1e7:
        return f"{value:,.0f}".replace("-", "−")
    digits, _mark, exponent = format(value + 0.0, f"{'#' * steady}.{figures}g").partition("e")
    digits = digits.rstrip(".").replace("-", "−")
    return f"{digits}×10{raised(int(exponent))}" if exponent else digits


def rounded_up(value: float, figures: int) -> float:
    """For a bound that must still hold as it is shown."""
    return float(Context(figures, ROUND_CEILING).create_decimal(repr(float(value))))


def shown_factor(value: float, figures: int = 4) -> str:
    """A number after a sign, and so in brackets if it is negative."""
    return f"({shown(value, figures)})" if value < 0 else shown(value, figures)


def shown_list(numbers: tuple[int, ...]) -> str:
    return ", ".join(map(str, numbers)) or "0"


def shown_pair(pair: tuple[float, float], figures: int = 4, steady: bool = False) -> str:
    return f"({shown(pair[0], figures, steady)}, {shown(pair[1], figures, steady)})"


def typed(text: str) -> float:
    """A number as people type it into a field, or as `shown` writes it."""
    # Normalising alone would turn 10³ into 103.
    plain = unicodedata.normalize("NFKC", re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)).translate(_KEYBOARD)
    plain = re.sub(r"(?<![\d\s])\s++|\s++(?!\d)|(?<=\d)\s(?=\d{3}(?!\d))", "", plain.strip())
    plain = re.sub(r"^([+-]?)(?=10\^)", r"\g<1>1*", plain)
    plain = re.sub(r"[×x*·]10\^(?=[+-]?\d+$)", "e", plain)
    thousands = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    if thousands and re.fullmatch(r"[+-]?\d+,(?!000)\d{3}", plain):
        message = _("“{text}” could be {whole} or {fraction}. Type one of those.")
        raise Refusal(
            message.format(text=text, whole=plain.replace(",", ""), fraction=plain.replace(",", "."))
        )
    try:
        value = float(plain.replace(",", "" if thousands else "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Refusal(_("“{text}” is not a number.").format(text=text[:40]))
    return value


def typed_list(text: str) -> tuple[int, ...]:
    """Whole numbers such as "1, 10, 100". A lone 0 stands for none."""
    parts = re.findall(r"[^\s,;、\[\]()]+", unicodedata.normalize("NFKC", text)) or [text]
    if wrong := [part for part in parts if not part.isdecimal() or len(part) > 12]:
        raise Refusal(_("“{text}” is not a whole number.").format(text=wrong[0][:40]))
    if any(len(part) > 1 and int(part[0]) == 0 for part in parts):
        raise Refusal(_("Commas separate the numbers here: write 1000, not 1,000."))
    numbers = tuple(map(int, parts))
    return () if numbers == (0,) else numbers


def typed_widths(text: str) -> tuple[int, ...]:
    """A network's shape may also be written as 8-8-4."""
    return typed_list(re.sub(r"(?<=\d)\s*-\s*(?=\d)", " ", text))


def percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else "–"
