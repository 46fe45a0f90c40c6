"""A sheet over the stage that takes one click, and says what lies under it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPathStroker,
    QPaintEvent,
)
from PySide6.QtWidgets import QWidget

from app.view.panel import Panel
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.surface.canvas import Canvas
from compute.lessons.focus import Pointer
from compute.lessons.marking import Facts

REACH = 9  # How far from a line or a known point a click still means it.


def pointer_at(panel: Panel, at: QPoint, facts: Facts) -> Pointer:
    """A part, a fact that is a point, a place, or else the whole panel. `at` is in the screen's pixels."""
    reach = theme.now.px(REACH)
    stroker = QPainterPathStroker()
    stroker.setWidth(2 * reach)
    for widget in panel.findChildren(QWidget):
        pixel = QPointF(widget.mapFromGlobal(at))
        if not (widget.isVisible() and QRectF(widget.rect()).contains(pixel)):
            continue
        parts = widget.parts() if hasattr(widget, "parts") else {}
        boxes = {name: path.boundingRect() for name, path in parts.items()}
        for name in sorted(parts, key=lambda name: boxes[name].width() * boxes[name].height()):
            path = parts[name]
            closed = path.length() > 0 and path.currentPosition() == path.pointAtPercent(0)
            if stroker.createStroke(path).contains(pixel) or (closed and path.contains(pixel)):
                return Pointer(panel=panel.name, part=name)
        if isinstance(widget, Canvas) and (place := widget.from_pixel(pixel)):
            near = (
                name
                for name, fact in facts.items()
                if isinstance(fact.value, tuple)
                and (widget.to_pixel(fact.value) - pixel).manhattanLength() <= reach
            )
            return Pointer(panel=panel.name, at=next(near, place))
        if isinstance(widget, Chart):
            x, y = (float(f"{each:.4g}") for each in widget.value_at(pixel))
            return Pointer(panel=panel.name, at=(x, y))
    return Pointer(panel=panel.name)


class StagePicker(QWidget):
    def __init__(self, tabs: Tabs, prompt: str, take: Callable[[Panel, QPoint], bool]) -> None:
        """`take` says whether the click was of use. Until one is, the sheet stays."""
        super().__init__(tabs)
        self._tabs, self._take = tabs, take
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("keeps_focus", True)
        self.setAccessibleName(prompt)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setGeometry(tabs.rect())
        self.show()
        self.setFocus()
        tabs.installEventFilter(self)

    def eventFilter(self, _tabs: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._tabs.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, tab = event.globalPosition().toPoint(), self._tabs.current
        if event.button() != Qt.MouseButton.LeftButton:
            self.close()
        elif tab.ready:
            for panel in tab.stage.panels.values():
                if panel.isVisible() and panel.rect().contains(panel.mapFromGlobal(at)):
                    if self._take(panel, at):
                        self.close()
                    return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self.close()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look = theme.now
        with QPainter(self) as painter:
            painter.setPen(look.pen(look.accent, 4))
            painter.drawRect(self.rect())
            painter.setFont(look.font(14))
            strip, flags = self.rect().adjusted(look.px(8), 0, -look.px(8), 0), Qt.AlignmentFlag.AlignCenter
            strip.setTop(self.height() - look.px(52))
            painter.fillRect(strip.adjusted(-look.px(8), 0, look.px(8), 0), QColor(look.accent))
            painter.setPen(QColor(look.paper))
            painter.drawText(strip, flags.value | Qt.TextFlag.TextWordWrap.value, self.accessibleName())
