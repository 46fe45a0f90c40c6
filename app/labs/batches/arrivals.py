"""How each optimizer fares with the real input and with the scaled one. It is also the race's legend."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.view.racer_looks import colour_of, shape_of
from app.widgets import theme
from app.widgets.surface import strokes

LINE_HEIGHT = 22


class Arrivals(QWidget):
    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = "", *labels
        self.columns: list[Sequence[str]] = []

    def show_columns(self, columns: list[Sequence[str]]) -> None:
        """Each has an optimizer's name, and then a cell for each label."""
        self.columns = columns
        self.setAccessibleDescription("\n".join(", ".join(cells) for cells in columns))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.now.px(LINE_HEIGHT) * len(self._labels))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px, columns = theme.now, theme.now.px, [self._labels, *self.columns]
        for size in range(15, 7, -1):
            advance = QFontMetricsF(look.font(size)).horizontalAdvance
            widths = [max(advance(name) + px(20), *map(advance, cells)) + px(12) for name, *cells in columns]
            if sum(widths) <= self.width():
                break
        spare, left, height = (self.width() - sum(widths)) / len(widths), 0.0, px(LINE_HEIGHT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(size))
            for racer, (cells, width) in enumerate(zip(columns, widths, strict=True), -1):
                if racer >= 0:
                    at = QPointF(left + px(8), height / 2)
                    strokes.shape(painter, at, shape_of(racer), colour_of(racer), 6)
                painter.setPen(QColor(look.ink if racer >= 0 else look.muted))
                for line, text in enumerate(cells):
                    box = QRectF(left + (0 if line else px(20)), line * height, width, height)
                    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
                left += width + spare
