"""One typeface for all the digits of an exponent."""

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QRawFont

SMALL_DIGITS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
_COMPLETE = "Segoe UI", "Helvetica Neue", "DejaVu Sans"  # Of Windows, macOS and Linux.


def _has_small_digits(font: QFont) -> bool:
    glyphs = QRawFont.fromFont(font)
    return all(glyphs.supportsCharacter(ord(digit)) for digit in SMALL_DIGITS)


def with_small_digits(font: QFont) -> QFont:
    """Chinese typefaces have only ¹ to ⁴, so 10⁻¹⁹ would mix two. They then set only the Chinese."""
    if _has_small_digits(font):
        return font
    latin = (name for name in _COMPLETE if QFontDatabase.hasFamily(name) and _has_small_digits(QFont(name)))
    if first := next(latin, None):
        font = QFont(font)
        font.setFamilies([first, QFontInfo(font).family()])
    return font
