"""Sentences with $LaTeX$ and **bold** in them. Nothing else is markup, so a stranger's text stays text."""

import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTextBoundaryFinder, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.widgets import theme
from app.widgets.text.equation import Tex
from app.widgets.text.labels import SMALLEST

# As in Pandoc, a formula neither starts nor ends with a space, so prices in dollars stay prices.
_FORMULA = r"\$[^\s$](?:[^$\n]{0,300}[^\s$])?\$"
_MARKUP = re.compile(rf"({_FORMULA}|\n)")
# Bold is letters alone, or starts and ends with a word. Other asterisks are a power, as in a**2 + b**2.
_PHRASE = r"(?<![\dA-Za-zΑ-ω₀-₉)\]*])\*\*[^\s*].{0,400}?(?<![\s*])\*\*(?![\dA-Za-zΑ-ω(*])"
_BOLD = re.compile(rf"(\*\*[^\W\d]{{2,100}}\*\*|{_PHRASE})", re.DOTALL)
_CLOSING = tuple(".,;:!?)’”%-，。；：！？）、")
MATH_SCALE = 1.1  # The equations' typeface looks smaller than the interface's.


@dataclass(frozen=True)
class _Word:
    text: str
    bold: bool = False
    formula: bool = False
    term: str = ""  # The bold phrase or the formula that it belongs to.


@lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


@lru_cache(maxsize=64)
def _metrics(pixels: int, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(_font(pixels, bold))


def _unbreakable_parts(text: str) -> Iterator[str]:
    units = text.encode("utf-16-le", "replace")
    finder, start = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, text), 0
    while (end := finder.toNextBoundary()) > 0:
        yield units[2 * start : 2 * end].decode("utf-16-le", "replace")
        start = end


class _TooMuchWork(BaseException):
    """Not an `Exception`, which the typesetter might catch."""


@lru_cache(maxsize=2000)
def _can_be_set(source: str) -> bool:
    """A short formula can take hours, as brackets a mile high do, so its CPU time is rationed."""
    Tex("x").box(1)  # Loading the typeface is not this formula's work.
    ration = 0.25 + 0.003 * len(source)
    earliest, deadline = time.monotonic() + ration, time.thread_time() + ration

    def check_the_clock(_frame: object, event: str, _argument: object) -> None:
        # The thread's clock is a system call, and the other is not.
        if event == "c_call" and time.monotonic() > earliest and time.thread_time() > deadline:
            raise _TooMuchWork

    profiler = sys.getprofile()
    sys.setprofile(check_the_clock)
    try:
        box = Tex(source).box(1)
    except (Exception, _TooMuchWork):  # The typesetter has no error type of its own.
        return False
    finally:
        sys.setprofile(profiler)
    return box.isValid() and box.width() < 200 and box.height() < 20


@lru_cache(maxsize=200)
def _clusters(text: str) -> list[list[_Word]]:
    """Runs of words that a line may not break within. An empty one ends a line."""
    clusters: list[list[_Word]] = []
    joined = False
    parts = (
        (part, index % 2, bool(stretch % 2))
        for stretch, words in enumerate(_BOLD.split(text.strip()))
        for index, part in enumerate(_MARKUP.split(words[2:-2] if stretch % 2 else words))
    )
    for part, is_markup, bold in parts:
        if part == "\n":
            clusters.append([])
            joined = False
        elif part:
            if is_markup and (source := formula_source(part[1:-1])):
                words = [_Word(source, formula=True, term=part[1:-1])]
            else:
                words = [_Word(piece, bold, term=part.strip() * bold) for piece in _unbreakable_parts(part)]
            if clusters and clusters[-1] and (joined or part.startswith((" ", *_CLOSING))):
                clusters[-1].append(words.pop(0))
            clusters += [[word] for word in words]
            joined = part.endswith(("(", "（", "“"))
    return clusters


def _box(word: _Word, pixels: int) -> QRectF:
    """From the start of its baseline."""
    if word.formula:
        return Tex(word.text).box(pixels * MATH_SCALE)
    width = _metrics(pixels, word.bold).horizontalAdvance(word.text)
    return QRectF(0, -0.98 * pixels, width, 1.32 * pixels)


@lru_cache(maxsize=400)
def _flow(text: str, pixels: int, width: float) -> tuple[list[tuple[_Word, QPointF]], float]:
    """Each word's baseline, and the height of all the lines."""
    lines: list[list[tuple[_Word, float, QRectF]]] = [[]]
    x = 0.0
    for cluster in _clusters(text):
        boxes = [_box(word, pixels) for word in cluster]
        if not cluster or (x and x + sum(each.width() for each in boxes) > width):
            lines.append([])
            x = 0.0
        for word, each in zip(cluster, boxes, strict=True):
            lines[-1].append((word, x, each))
            x += each.width()
    placed, y = [], 0.0
    for line in lines:
        y += max((-each.top() for _word, _x, each in line), default=0.4 * pixels)
        placed += [(word, QPointF(left, y)) for word, left, _box in line]
        y += max((each.bottom() for _word, _x, each in line), default=0)
    return placed, y


def formula_source(latex: str) -> str | None:
    """What to give `Tex`, or None if the formula cannot be set."""
    source = re.sub(r"(?<=\d),(?=\d{3})", "{,}", latex)
    return source if _can_be_set(source) else None


def formulas_in(text: str) -> list[str]:
    return [formula[1:-1] for formula in re.findall(_FORMULA, text)]


def prose_width(text: str, pixels: int, width: float) -> float:
    """Of the longest line. It passes `width` if a word or a formula does."""
    placed = _flow(text, pixels, width)[0]
    return max((at.x() + _box(word, pixels).width() for word, at in placed), default=0.0)


def prose_height(text: str, pixels: int, width: float) -> float:
    return _flow(text, pixels, width)[1] if text else 0.0


def paint_prose(
    painter: QPainter, text: str, corner: QPointF, pixels: int, width: float, colour: str
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for word, baseline in _flow(text, pixels, width)[0]:
        if word.formula:
            Tex(word.text, colour).paint(painter, corner + baseline, pixels * MATH_SCALE)
        else:
            painter.setFont(_font(pixels, word.bold))
            painter.setPen(QColor(colour))
            painter.drawText(corner + baseline, word.text)


class Prose(QWidget):
    """Takes the room that it is given, in the largest type up to `size` that fits."""

    def __init__(self, size: float, centred: bool = False) -> None:
        super().__init__()
        self._text, self._size, self._colour, self._centred = "", size, theme.now.ink, centred
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, colour: str = "") -> None:
        if (text, colour or theme.now.ink) != (self._text, self._colour):
            self._text, self._colour = text, colour or theme.now.ink
            self.setAccessibleDescription(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def set_largest(self, size: float) -> None:
        self._size = size
        self.update()

    def fitting_size(self) -> int | None:
        """None if the text is clipped even at the smallest size."""
        sizes = range(theme.now.px(self._size), theme.now.px(SMALLEST) - 1, -1)
        return next(
            (size for size in sizes if prose_height(self._text, size, self.width()) <= self.height()), None
        )

    def paintEvent(self, _event: QPaintEvent) -> None:
        pixels = self.fitting_size() or theme.now.px(SMALLEST)
        spare = max(0, self.height() - prose_height(self._text, pixels, self.width()))
        with QPainter(self) as painter:
            corner = QPointF(0, spare / 2 * self._centred)
            paint_prose(painter, self._text, corner, pixels, self.width(), self._colour)


class LinkedProse(Prose):
    """A click on a bold phrase or a formula asks what it means."""

    term_clicked = Signal(str)

    def __init__(self, size: float, formulas_only: bool = False) -> None:
        super().__init__(size)
        self._formulas_only = formulas_only
        self.setMouseTracking(True)

    def terms(self) -> list[tuple[str, QRectF]]:
        pixels = self.fitting_size() or theme.now.px(SMALLEST)
        placed = _flow(self._text, pixels, self.width())[0]
        linked = [
            (word, at) for word, at in placed if word.term and (word.formula or not self._formulas_only)
        ]
        return [(word.term, _box(word, pixels).translated(at)) for word, at in linked]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        on_term = self._term_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if on_term else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (term := self._term_at(event.position())):
            self.term_clicked.emit(term)

    def _term_at(self, pixel: QPointF) -> str:
        return next((term for term, box in self.terms() if box.contains(pixel)), "")
