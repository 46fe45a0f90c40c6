"""Lights the panels, places and parts that a lesson's step points at."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.view.panel import Panel
from app.widgets import theme
from app.widgets.surface import strokes
from compute.core.facts import Fact
from compute.core.i18n import _
from compute.lessons.focus import Pointer

RING = 17  # The radius around a place.
OUTLINE_GAP = 6, 3  # Between a panel and its outline, across and down.


class Spotlight(QWidget):
    """A widget in a panel offers places by `place_pixel(x, y)`, and parts by `parts()`, in its own pixels."""

    def __init__(self, stage: QWidget, panels: Mapping[str, Panel]) -> None:
        super().__init__(stage)
        self._panels = panels
        self._pointers: Sequence[Pointer] = ()
        self._facts: Mapping[str, Fact] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def point(self, pointers: Sequence[Pointer], facts: Mapping[str, Fact]) -> None:
        self._pointers, self._facts = pointers, facts
        self.setVisible(bool(pointers))
        self.raise_()
        self.update()

    def outline(self, pointer: Pointer) -> QPainterPath | None:
        """None if the thing is not on show."""
        panel = self._panels.get(pointer.panel)
        if panel is None or panel.isHidden():
            return None
        if pointer.is_whole_panel:
            path = QPainterPath()
            px = theme.now.px
            across, down = map(px, OUTLINE_GAP)
            path.addRoundedRect(panel.geometry().adjusted(-across, -down, across, down), px(6), px(6))
            return path
        for widget in panel.findChildren(QWidget):
            if widget.isVisible() and (found := self._inside(widget, pointer)):
                return found.translated(widget.mapTo(panel, QPoint()) + panel.pos())
        return None

    def _inside(self, widget: QWidget, pointer: Pointer) -> QPainterPath | None:
        if pointer.part:
            return widget.parts().get(pointer.part) if hasattr(widget, "parts") else None
        fact = self._facts.get(pointer.at) if isinstance(pointer.at, str) else None
        place = fact.value if fact else pointer.at
        if not (isinstance(place, tuple) and hasattr(widget, "place_pixel")):
            return None
        centre = widget.place_pixel(*place)
        if not (math.isfinite(centre.x() + centre.y()) and QRectF(widget.rect()).contains(centre)):
            return None
        path = QPainterPath()
        path.addEllipse(centre, theme.now.px(RING), theme.now.px(RING))
        return path

    def _glow(self, line: QPainterPath, panel: Panel) -> QImage:
        """On both sides of a line, so that its own colour and dashes still show."""
        image = QImage(self.size() * self.devicePixelRatioF(), QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(panel.geometry())
            painter.strokePath(line, strokes.pen(strokes.faded(theme.now.highlight, 0.55), 13))
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
            painter.strokePath(line, strokes.pen(theme.now.ink, 4))
        return image

    def paintEvent(self, _event: QPaintEvent) -> None:
        look = theme.now
        lit = [(pointer, path) for pointer in self._pointers if (path := self.outline(pointer))]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if any(pointer.is_whole_panel for pointer, _path in lit):
                named = {pointer.panel for pointer, _path in lit}
                for name, panel in self._panels.items():
                    if name not in named and not panel.isHidden() and not panel.pinned:
                        painter.fillRect(panel.geometry(), strokes.faded(look.paper, 0.55))
            labels = strokes.Labels()
            for pointer, path in lit:
                closed = path.currentPosition() == QPointF(path.elementAt(0).x, path.elementAt(0).y)
                if closed:
                    painter.strokePath(path, strokes.pen(look.paper if look.dark else look.ink, 5.5))
                    painter.strokePath(path, strokes.pen(look.highlight, 3.5))
                else:
                    painter.drawImage(0, 0, self._glow(path, self._panels[pointer.panel]))
                box = path.boundingRect()
                if closed and box.height() < 2 * box.width() < look.px(300):
                    labels.add(box.center(), _(pointer.text), look.ink, box.width() / 2 / look.scale)
                else:
                    labels.add(path.pointAtPercent(0.4 if closed else 0.5), _(pointer.text), look.ink, 6)
            labels.draw(painter, QRectF(self.rect()))
