"""Qt's input widgets, adjusted for a lecture: they hand the keys back, and scrolling past changes nothing."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
)

from app.widgets import theme
from app.widgets.controls.icons import paint_icon


def push_button(text: str, role: str = "") -> QPushButton:
    """`role` is "primary" or "link"."""
    button = QPushButton(text.replace("&", "&&"))
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class Menu(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + theme.now.px(30))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side = theme.now.px(15)
        box = QRectF(self.width() - side * 1.4, (self.height() - side) / 2, side, side)
        with QPainter(self) as painter:
            paint_icon(painter, "down", box, theme.now.muted)


class Field(QLineEdit):
    """Enter and Escape give the keyboard back to the transport; Escape also drops what was typed.

    In a dialog, Escape closes the dialog as usual.
    """

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not isinstance(self.window(), QDialog):
            self.setModified(False)
            self.editingFinished.emit()
            self.clearFocus()
            return
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()
            if not self.property("refused"):
                self.clearFocus()


class Track(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle jumps to the pointer, where Qt would move it by a page."""
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle = theme.now.px(16)
            along, span = round(event.position().x() - handle / 2), self.width() - handle
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Switch(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(theme.now.px(38), theme.now.px(22))

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, box = theme.now, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        radius = box.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(look.pen(look.ink) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.accent if self.isChecked() else look.faint))
            painter.drawRoundedRect(box, radius, radius)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.paper))
            x = box.right() - radius if self.isChecked() else box.left() + radius
            painter.drawEllipse(QPointF(x, box.center().y()), radius * 0.75, radius * 0.75)
