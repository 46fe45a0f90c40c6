"""Who is who, on the stage, so that an exported figure explains itself."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.view.racer_looks import colour_of, shape_of
from app.widgets import theme
from app.widgets.surface import strokes

MOST_LINES = 8


class Entry(NamedTuple):
    shape: str  # A marker's, or "line".
    colour: str
    text: str


def racer_entry(index: int, text: str) -> Entry:
    return Entry(shape_of(index), colour_of(index), text)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._lines = 1

    @property
    def texts(self) -> list[str]:
        return [entry.text for entry in self.entries]

    def show_texts(self, texts: Sequence[str], keep_room: bool = False) -> None:
        """One for each racer."""
        self.show_entries(
            [racer_entry(*each) for each in enumerate(texts[: len(theme.now.series)])], keep_room
        )

    def show_entries(self, entries: Sequence[Entry], keep_room: bool = False) -> None:
        """With `keep_room` it does not shrink, so that the panels stay put until longer texts come back."""
        self.entries = list(entries)
        self._count_lines(self._lines if keep_room else 1)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._count_lines()

    def _widths(self, lines: int, size: int) -> list[float]:
        """Of each column."""
        metrics, across = QFontMetricsF(theme.now.font(size)), max(1, -(-len(self.texts) // lines))
        return [
            max(map(metrics.horizontalAdvance, self.texts[column::across]), default=0) + theme.now.px(38)
            for column in range(across)
        ]

    def _fits(self, lines: int, size: int) -> bool:
        return sum(self._widths(lines, size)) <= self.width() + theme.now.px(14)

    def _count_lines(self, least: int = 1) -> None:
        least = max(least, 1 if sum(len(text) + 5 for text in self.texts) < 115 else 2)
        lines = next((lines for lines in range(least, MOST_LINES) if self._fits(lines, 12)), MOST_LINES)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.now.px(20) * self._lines)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px = theme.now, theme.now.px
        size = next((size for size in range(15, 9, -1) if self._fits(self._lines, size)), 9)
        widths = self._widths(self._lines, size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(size))
            for index, (shape, colour, text) in enumerate(self.entries):
                row, column = divmod(index, len(widths))
                box = QRectF(sum(widths[:column]) + px(21), row * px(20), widths[column], px(20))
                at = QPointF(box.left() - px(12), box.center().y())
                strokes.shape(painter, at, shape, colour, 6)
                painter.setPen(QColor(look.ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
