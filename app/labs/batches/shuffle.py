"""One epoch's shuffled examples as a row of tiles, cut into batches."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.text.labels import SMALLEST, tooltip
from compute.core.i18n import _


class ShuffleStrip(QWidget):
    picked = Signal(int)  # A batch's place in the epoch.

    def __init__(self, colour: str) -> None:
        super().__init__()
        self.order, self.batch_size, self.current = np.zeros(0, int), 1, 0
        self._colour = colour
        self.setFixedHeight(theme.now.px(32))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        tip = _(
            "These are the examples in this epoch's order. The filled ones are the current batch. "
            "Click one to go to its batch."
        )
        self.setToolTip(tooltip(tip))

    def sizeHint(self) -> QSize:
        return QSize(0, self.height())

    def show_epoch(self, order: np.ndarray, batch_size: int, current: int) -> None:
        self.order, self.batch_size, self.current = order, batch_size, current
        self.update()

    def tile(self, place: int) -> QRectF:
        gaps = (len(self.order) - 1) // self.batch_size
        gap = min(theme.now.px(3 if self.batch_size == 1 else 8), self.width() / len(self.order) / 2)
        width = (self.width() - 2 - gaps * gap) / len(self.order)
        return QRectF(1 + place * width + place // self.batch_size * gap, 1, width, self.height() - 2)

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, count = theme.now, len(self.order)
        if count == 0:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for batch, first in enumerate(range(0, count, self.batch_size)):
                places = range(first, min(first + self.batch_size, count))
                now, used = batch == self.current, batch < self.current
                painter.setPen(look.pen(self._colour if now else look.border if used else look.faint, 1))
                painter.setBrush(QColor(self._colour if now else look.panel if used else look.paper))
                painter.drawRoundedRect(
                    self.tile(first).united(self.tile(places[-1])), look.px(4), look.px(4)
                )
                size = min(16, self.tile(0).width() / look.scale / 1.5)
                if size >= SMALLEST:
                    painter.setFont(look.font(size, bold=now))
                    painter.setPen(QColor(look.paper if now else look.muted if used else look.ink))
                    for place in places:
                        painter.drawText(
                            self.tile(place), Qt.AlignmentFlag.AlignCenter, str(self.order[place] + 1)
                        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if len(self.order) and event.button() == Qt.MouseButton.LeftButton:
            distances = [
                abs(self.tile(i).center().x() - event.position().x()) for i in range(len(self.order))
            ]
            self.picked.emit(int(np.argmin(distances)) // self.batch_size)
