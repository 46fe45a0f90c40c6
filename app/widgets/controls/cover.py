"""Sheets that lie over the whole window."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme

if TYPE_CHECKING:
    pass


class Cover(QWidget):
    clicked = Signal()

    def __init__(self, window: QWidget, colour: str = "") -> None:
        super().__init__(window)
        self._colour = colour
        window.installEventFilter(self)
        self.hide()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self.window().rect())
        return False

    def showEvent(self, _event: QShowEvent) -> None:
        self.setGeometry(self.window().rect())
        self.raise_()

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._colour or theme.now.paper))
