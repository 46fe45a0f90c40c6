"""Text that is never taken for markup."""

import html
import math

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from app.widgets import theme
from compute.core.i18n import _

SMALLEST = 12


def _smallest() -> int:
    """Enlarged type may shrink further, since it is still as large on screen."""
    return math.ceil(SMALLEST / min(max(theme.now.scale, 1), 1.2))


def _least_line() -> int:
    """The height of a line in the smallest type. Chinese comes from another font, whose lines are taller."""
    return QFontMetrics(theme.now.font(_smallest())).size(0, _("View")).height()


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """`role` is "muted", "small", "heading" or "error"."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, and wraps only those that are."""
    return f"<p>{html.escape(text)}</p>" if text else ""


class FittedText(QWidget):
    """Keeps its height whatever it says, so that nothing around it jumps. Long text is set smaller."""

    def __init__(self, size: float, lines: int, colour: str = "", may_wrap: bool = False) -> None:
        """If it `may_wrap`, a line that would be cut short becomes two, until its width changes."""
        super().__init__()
        self._may_wrap = may_wrap
        self._text, self._size, self._colour = "", size, colour or theme.now.ink
        self._flags = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextWordWrap.value
        line = max(QFontMetrics(theme.now.font(size)).lineSpacing(), _least_line())
        self._height = self._usual_height = lines * line + 2
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleDescription(text)
            self._make_room(self._height)
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._make_room(self._usual_height)

    def _make_room(self, least: int) -> None:
        if self._may_wrap and self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            metrics = QFontMetrics(theme.now.font(_smallest()))
            too_long = metrics.horizontalAdvance(self._text) >= self.width()
            if (height := max(least, too_long * (2 * _least_line() + 2))) != self._height:
                self._height = height
                self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def fitting_font(self) -> QFont | None:
        """None if the text must be cut short even at the smallest size."""
        for size in range(round(self._size), _smallest() - 1, -1):
            font = theme.now.font(size)
            needed = QFontMetrics(font).boundingRect(QRect(0, 0, self.width(), 0), self._flags, self._text)
            if needed.height() <= self.height() and needed.width() <= self.width():
                return font
        return None

    def paintEvent(self, _event: QPaintEvent) -> None:
        font, text = self.fitting_font(), self._text
        if font is None:
            metrics = QFontMetrics(font := theme.now.font(_smallest()))
            lines = self.height() // metrics.lineSpacing()
            room = self.width() * (0.85 * lines if lines > 1 else 1)  # Wrapping wastes some of each line.
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room))
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(self._colour))
            painter.drawText(self.rect(), self._flags, text)
