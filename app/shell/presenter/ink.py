"""What the pen has drawn. A stroke belongs to its step, and moves with the picture that it was begun on."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from app.labs.backprop.diagram import Diagram
from app.lessons.course import Lessons
from app.view.tabs import Tabs
from app.widgets.charts.chart import Chart
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.view3d import SurfaceView3D

Framed = Canvas | Chart | Diagram  # Each has a `frame` that keeps its place in the picture at any size.


class Ground(NamedTuple):
    """Something to draw on, in the window's pixels."""

    area: QRectF
    to_window: QTransform  # From shares of its frame.


class Stroke(NamedTuple):
    ground: Hashable
    shares: QPolygonF


def area_of(widget: QWidget) -> QRectF:
    return QRectF(widget.mapTo(widget.window(), QPoint()), widget.size())


def _ground(widget: QWidget) -> Ground:
    area = area_of(widget)
    if isinstance(widget, SurfaceView3D) and widget.surface is not None:
        box = QRectF(*widget.projection.centre, *widget.projection.focal)
    else:
        box = widget.frame() if isinstance(widget, Framed) else QRectF(widget.rect())
    box = box.translated(area.topLeft())
    return Ground(area, QTransform(max(box.width(), 1), 0, 0, max(box.height(), 1), box.x(), box.y()))


class Ink:
    def __init__(self, tabs: Tabs, lessons: Lessons) -> None:
        self._tabs, self._lessons = tabs, lessons
        self._strokes: dict[Hashable, list[Stroke]] = {}

    @property
    def page(self) -> Hashable:
        """The step on show, or else the view."""
        player, scene = self._lessons.player, self._tabs.current.document.scene
        step = player and (player.key, player.lesson.title, player.index)
        return step, self._tabs.isVisible() and (scene.lab, scene.view.name)

    @property
    def strokes(self) -> list[Stroke]:
        return self._strokes.get(self.page, [])

    def begin(self, at: QPointF) -> None:
        for name, ground in self._grounds().items():
            if ground.area.contains(at):
                self._strokes.setdefault(self.page, []).append(Stroke(name, QPolygonF()))
                self.extend(at)
                self.extend(at + QPointF(0.1, 0))  # A click leaves a dot.
                return

    def extend(self, to: QPointF) -> None:
        if self.strokes and (ground := self._grounds().get(self.strokes[-1].ground)):
            self.strokes[-1].shares.append(ground.to_window.inverted()[0].map(to))

    def erase(self, only_last: bool = False) -> None:
        del self.strokes[-1 if only_last else 0 :]

    def lines(self) -> Iterator[tuple[QPolygonF, bool]]:
        """Those whose ground is on show, in the window's pixels, and whether each lies on the lab."""
        grounds = self._grounds() if self.strokes else {}
        for name, shares in self.strokes:
            if name in grounds:
                yield grounds[name].to_window.map(shares), name not in ("text", "window")

    def _grounds(self) -> dict[Hashable, Ground]:
        """The smallest come first."""
        widgets: dict[Hashable, QWidget | None] = {}
        for name, panel in self._tabs.current.stage.panels.items():
            pictures = [each for each in panel.findChildren(QWidget) if isinstance(each, Framed)]
            widgets |= {(name, index): each for index, each in enumerate([*pictures, panel])}
        widgets |= {"lab": self._tabs, "text": self._lessons.band, "window": self._tabs.window()}
        return {name: _ground(each) for name, each in widgets.items() if each and each.isVisible()}
