"""A clear sheet over the presentation, which takes the mouse and shows the pointer, ink and spotlight."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QMainWindow, QWidget

from app.lessons.course import Lessons
from app.shell.presenter.command import Tool
from app.shell.presenter.ink import Ink, area_of
from app.shell.presenter.zoom import Zoom
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.surface import strokes

HALO, DOT, INK = 20, 6, 4  # Two radii and a width.
LEAST_SPOT, USUAL_SPOT, MOST_SPOT = 40, 110, 330
NOTCH = 1.25  # By which a zoom or a spotlight grows.
CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit


class Glass(QWidget):
    mouse_moved = Signal()
    drag_refused = Signal()

    def __init__(self, tabs: Tabs, lessons: Lessons, is_locked: Callable[[QWidget], bool]) -> None:
        """`is_locked` says whether the mouse must leave a picture as it is."""
        super().__init__(window := tabs.window())
        self._tabs, self._is_locked = tabs, is_locked
        self._centre = cast(QWidget, cast(QMainWindow, window).centralWidget())
        self.ink, self.zoom = Ink(tabs, lessons), Zoom(tabs)
        self.tool: Tool = "pointer"
        self._place: QPointF | None = None  # Of the mouse, while it is in the window.
        self._pointing = False
        self._pressed: QPointF | None = None
        self._spot: float = USUAL_SPOT
        self._page = self.ink.page
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        window.installEventFilter(self)
        tabs.installEventFilter(self)
        tabs.refreshed.connect(self._follow_page)

    @property
    def place(self) -> QPointF:
        """What the lecturer points at. With no mouse, it is the middle of the largest panel."""
        if self._place is not None:
            return self._place
        areas = [area_of(panel) for panel in self._tabs.current.stage.panels.values() if panel.isVisible()]
        return max(areas, key=lambda area: area.width() * area.height(), default=area_of(self)).center()

    def lay(self) -> None:
        self.window().windowHandle().installEventFilter(self)  # It sees the mouse before any widget does.
        self.setGeometry(self.window().rect())
        self.show()
        for widget in (self, self.zoom, self._centre):
            widget.lower()  # The guide, the search, notices and the like stay above it.

    def lift(self) -> None:
        self.window().windowHandle().removeEventFilter(self)
        self.put_tools_down()
        self._place, self._pointing, self._pressed = None, False, None
        self.hide()

    def is_on(self, tool: Tool) -> bool:
        return self.zoom.isVisible() if tool == "zoom" else self.tool == tool

    def toggle(self, tool: Tool) -> None:
        """The zoom works together with any other tool."""
        if tool != "zoom":
            self.tool, self._pressed = "pointer" if self.tool == tool else tool, None
        elif self.zoom.isVisible():
            self.zoom.hide()
        elif self._tabs.isVisible():
            self.zoom.open(self.place)
        self.update()

    def put_tools_down(self) -> None:
        self.zoom.hide()
        self.toggle("pointer")

    @property
    def in_use(self) -> bool:
        return self.tool != "pointer" or self.zoom.isVisible()

    def erase(self, only_last: bool = False) -> None:
        self.ink.erase(only_last)
        self.update()

    def grow(self, notches: float) -> None:
        """The spotlight, or else the zoom."""
        if self.tool == "spotlight":
            self._spot = min(max(self._spot * NOTCH**notches, LEAST_SPOT), MOST_SPOT)
        elif self.zoom.isVisible():
            self.zoom.magnify(NOTCH**notches, self.place)
        self.update()

    def nudge(self, across: float, down: float) -> None:
        """What the keys do in place of the mouse."""
        step = QPointF(across, down) * theme.now.px(40)
        if self.zoom.isVisible() and self.tool != "spotlight":
            self.zoom.slide(step * -3)
        elif QRectF(self.rect()).contains(self.place + step):
            self._point_at(self.place + step)

    def stop_pointing(self) -> None:
        if self._pointing:
            self._pointing = False
            self._update_around(self.place)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched.isWidgetType():
            if event.type() == QEvent.Type.Resize:
                self.setGeometry(self.window().rect())
            elif event.type() == QEvent.Type.Hide and not event.spontaneous():
                self.put_tools_down()
        elif event.type() == QEvent.Type.Leave:
            self.stop_pointing()
        elif isinstance(event, QMouseEvent | QWheelEvent):
            at, moving = event.position(), event.type() == QEvent.Type.MouseMove
            if not (moving and event.buttons()):  # A drag stays with the widget that it began on.
                self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not self._takes(at))
            if moving and not event.buttons() and at != self._place and not self._is_covered(at):
                self.mouse_moved.emit()
            if not moving or at != self._place:
                self._point_at(at)
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()
            if self.tool == "pen":
                self.ink.begin(self._unmagnified(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        at = event.position()
        if self.tool == "pen":
            self.ink.extend(self._unmagnified(at))
        elif self.zoom.isVisible():
            self.zoom.slide(at - self._pressed)
        else:
            if (at - self._pressed).manhattanLength() > theme.now.px(30):
                self.drag_refused.emit()
            return
        self._pressed = at

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._pressed = None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        stage, at = self._tabs.current.stage, self._unmagnified(QPointF(event.pos()))
        for name, panel in stage.panels.items():
            if panel.isVisible() and area_of(panel).contains(at):
                stage.menu_wanted.emit(name, event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.grow(min(max(event.angleDelta().y() / 120, -5), 5))

    def paintEvent(self, _event: QPaintEvent) -> None:
        look = theme.now
        edge = look.paper if look.dark else look.ink
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, on_lab in self.ink.lines():
                magnified = on_lab and self.zoom.isVisible()
                painter.setClipRect(self.zoom.geometry() if magnified else self.rect())
                for colour, width in ((edge, INK + 2.5), (look.highlight, INK)):
                    painter.setPen(strokes.pen(colour, width))
                    painter.drawPolyline(self.zoom.transform.map(line) if magnified else line)
            painter.setClipping(False)
            if self.tool == "spotlight":
                shade, radius = QPainterPath(), look.px(self._spot)
                shade.addRect(self.rect())
                shade.addEllipse(self.place, radius, radius)
                painter.fillPath(shade, strokes.faded("black", 0.6))
                painter.setPen(strokes.pen(look.highlight, 2))  # On dark paper the shade alone is too faint.
                painter.drawEllipse(self.place, radius, radius)
            elif self._pointing:
                pen = self.tool == "pen"
                if not pen:
                    painter.setPen(strokes.pen(look.bad, 2))
                    painter.setBrush(strokes.faded(look.bad, 0.22))
                    painter.drawEllipse(self.place, look.px(HALO), look.px(HALO))
                painter.setPen(strokes.pen(edge if pen else look.paper, 1.5))
                painter.setBrush(QColor(look.highlight if pen else look.bad))
                painter.drawEllipse(self.place, look.px(DOT), look.px(DOT))

    def _takes(self, at: QPointF) -> bool:
        if self.tool == "pen" or (self.zoom.isVisible() and area_of(self.zoom).contains(at)):
            return True
        under = self._tabs.childAt(at - area_of(self._tabs).topLeft()) if self._tabs.isVisible() else None
        contents = (panel.content for panel in self._tabs.current.stage.panels.values())
        if under is None or isinstance(under, CONTROLS):
            return False
        return any(content.isAncestorOf(under) for content in contents) and self._is_locked(under)

    def _is_covered(self, at: QPointF) -> bool:
        top = self.window().childAt(at)
        return top is not None and top not in (self, self.zoom) and not self._centre.isAncestorOf(top)

    def _unmagnified(self, at: QPointF) -> QPointF:
        return self.zoom.transform.inverted()[0].map(at) if area_of(self.zoom).contains(at) else at

    def _point_at(self, place: QPointF) -> None:
        before, self._place, self._pointing = self.place, place, True
        self._update_around(before, place)

    def _update_around(self, first: QPointF, last: QPointF | None = None) -> None:
        reach = theme.now.px((self._spot if self.tool == "spotlight" else HALO) + 4)
        box = QRectF(first, first if last is None else last).normalized()
        self.update(box.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def _follow_page(self) -> None:
        """Only once the new picture has come, since the old one is frozen and cannot be painted again."""
        if self.ink.page != self._page and self._tabs.current.on_show:
            self._page, self._pressed = self.ink.page, None
            self.zoom.hide()
            self.update()
