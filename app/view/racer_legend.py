"""Who is who, on the stage, so that an exported figure explains itself."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.view.racer_looks import colour_of, shape_of
from app.widgets import theme
from app.widgets.surface import strokes


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._lines = 1

    def show_texts(self, texts: Sequence[str]) -> None:
        self.texts = list(texts[: len(theme.now.series)])
        lines = 1 if sum(len(text) + 5 for text in self.texts) < 115 else 2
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
        across = max(1, -(-len(self.texts) // self._lines))
        for size in range(15, 8, -1):
            metrics = QFontMetricsF(look.font(size))
            widths = [
                max(map(metrics.horizontalAdvance, self.texts[c::across]), default=0) + px(38)
                for c in range(across)
            ]
            if sum(widths) <= self.width() + px(14):
                break
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(size))
            for index, text in enumerate(self.texts):
                row, column = divmod(index, across)
                box = QRectF(sum(widths[:column]) + px(21), row * px(20), widths[column], px(20))
                at = QPointF(box.left() - px(12), box.center().y())
                strokes.shape(painter, at, shape_of(index), colour_of(index), 6)
                painter.setPen(QColor(look.ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
