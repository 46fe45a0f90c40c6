"""A magnified part of the lab, drawn afresh at that size whenever the lab changes."""

import time

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from app.export.relay import paint_widget
from app.shell.presenter.ink import area_of
from app.view.tabs import Tabs
from app.widgets import theme

LEAST, USUAL, MOST = 1.2, 2.0, 6.0


class Zoom(QWidget):
    """It lies over the tabs. Places are in the window's pixels."""

    def __init__(self, tabs: Tabs) -> None:
        super().__init__(tabs.window())
        self._tabs = tabs
        self.factor = USUAL
        self._centre = QPointF()
        self._image, self._drawn_part = QImage(), QRectF()
        self._redrawing = QTimer(self, singleShot=True)
        self._redrawing.timeout.connect(self._redraw)
        self._rest_until = 0.0
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()
        tabs.refreshed.connect(self._redraw_soon)
        tabs.installEventFilter(self)

    @property
    def up_to_date(self) -> bool:
        return not self._redrawing.isActive()

    @property
    def part(self) -> QRectF:
        """What is magnified."""
        whole = area_of(self._tabs)
        part = QRectF(QPointF(), whole.size() / self.factor)
        part.moveCenter(self._centre)
        part.moveTo(
            min(max(part.x(), whole.x()), whole.right() - part.width()),
            min(max(part.y(), whole.y()), whole.bottom() - part.height()),
        )
        return part

    @property
    def transform(self) -> QTransform:
        """From where a thing is to where it is seen."""
        if self.isHidden():
            return QTransform()
        shift = area_of(self._tabs).topLeft() - self.part.topLeft() * self.factor
        return QTransform(self.factor, 0, 0, self.factor, shift.x(), shift.y())

    def open(self, at: QPointF) -> None:
        """A small panel is shown whole, and a large one around this place."""
        whole, self.factor, self._centre = area_of(self._tabs), USUAL, at
        for panel in self._tabs.current.stage.panels.values():
            if panel.isVisible() and (area := area_of(panel)).contains(at):
                fit = min(whole.width() / area.width(), whole.height() / area.height())
                if fit >= 1.5:
                    self.factor, self._centre = min(0.98 * fit, MOST), area.center()
        self.setGeometry(whole.toRect())
        self.show()
        self._redraw()

    def magnify(self, times: float, about: QPointF) -> None:
        fixed, factor = self.transform.inverted()[0].map(about), min(max(self.factor * times, LEAST), MOST)
        self._centre = fixed + (self.part.center() - fixed) * (self.factor / factor)
        self.factor = factor
        self._redraw_soon()
        self.update()

    def slide(self, by: QPointF) -> None:
        self._centre = self.part.center() - by / self.factor
        self._redraw_soon()
        self.update()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self.setGeometry(area_of(self._tabs).toRect())
            self._redraw_soon()
        return False

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.now.paper))
            # While it slides, the last drawing stands in for the next.
            painter.drawImage(self.transform.mapRect(self._drawn_part).translated(-self.pos()), self._image)

    def _redraw_soon(self) -> None:
        if self.isVisible() and not self._redrawing.isActive():
            self._redrawing.start(max(1, round(1000 * (self._rest_until - time.monotonic()))))

    def _redraw(self) -> None:
        if self.isHidden() or not self._tabs.current.on_show:
            return  # A new page says when it has come.
        started, ratio, part = time.monotonic(), self.devicePixelRatioF(), self.part
        image = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        image.fill(QColor(theme.now.paper))
        with QPainter(image) as painter:
            painter.scale(ratio * self.factor, ratio * self.factor)
            painter.translate(area_of(self._tabs).topLeft() - part.topLeft())
            paint_widget(self._tabs, painter)
        self._image, self._drawn_part = image, part
        ended = time.monotonic()
        self._rest_until = ended + (ended - started) / 2  # This leaves the window time for input.
        self.update()
