"""The floor under the 3D surface, and its three axes."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from app.widgets import theme
from app.widgets.surface import strokes
from app.widgets.surface.projection import FLOOR, Projection
from app.widgets.surface.scale import HeightScale
from app.widgets.ticks import ticks
from compute.surfaces.grid import Surface
from compute.surfaces.scene import Camera

CORNERS = np.array([(0, 0, FLOOR), (1, 0, FLOOR), (1, 1, FLOOR), (0, 1, FLOOR)])


def _post(camera: Camera) -> np.ndarray:
    """The foot and the top of the upright axis, which stands on the leftmost corner."""
    turn = math.radians(camera.azimuth)
    foot = CORNERS[np.argmin(CORNERS[:, :2] @ (math.cos(turn), math.sin(turn)))]
    return np.array([foot, (foot[0], foot[1], 1)])


def outline(camera: Camera) -> np.ndarray:
    return np.concatenate([CORNERS, _post(camera)])


def room(frame: QRectF, scale: HeightScale) -> QRectF:
    """What is left for the box once its numbers and names have their margins."""
    px = theme.now.px
    return frame.adjusted(px(28) + strokes.widest(scale.ticks(5)), px(10), -px(20), -px(28))


class BoxAxes:
    def __init__(
        self,
        painter: QPainter,
        frame: QRectF,
        projection: Projection,
        camera: Camera,
        surface: Surface,
        scale: HeightScale,
    ) -> None:
        self.painter, self.projection, self.camera = painter, projection, camera
        self.frame, self.surface, self.scale = frame, surface, scale
        turn = math.radians(camera.azimuth)
        self.near = (int(math.sin(turn) > 0), int(math.cos(turn) < 0))  # The corner that faces the eye.
        self.written: list[QRectF] = []

    def _pixel(self, place: np.ndarray | tuple) -> QPointF:
        return QPointF(*self.projection(np.array(place, dtype=float))[0])

    def _ticks(self, axis: int) -> list[tuple[float, str]]:
        low, high = self.surface.domain[axis]
        return [((at - low) / (high - low), text) for at, text in ticks(low, high, 5)]

    @staticmethod
    def _on_floor(axis: int, along: float, across: float) -> tuple[float, float, float]:
        return (across, along, FLOOR) if axis else (along, across, FLOOR)

    def draw_behind(self) -> None:
        painter = self.painter
        painter.setPen(strokes.pen(theme.now.border, 1))
        painter.setBrush(QColor(theme.now.panel))
        painter.drawPolygon(QPolygonF([self._pixel(corner) for corner in CORNERS]))
        floor = [
            [self._on_floor(axis, share, end) for end in (0, 1)]
            for axis in (0, 1)
            for share, _text in self._ticks(axis)
        ]
        edges = [[self._on_floor(axis, end, self.near[1 - axis]) for end in (0, 1)] for axis in (0, 1)]
        for places, colour in ((floor, theme.now.border), ([*edges, _post(self.camera)], theme.now.faint)):
            strokes.lines(painter, self.projection(np.array(places))[0], strokes.pen(colour, 1))

    def draw_in_front(self) -> None:
        self._draw_upright()
        for axis in (0, 1):
            self._draw_edge(axis)

    def _write(self, at: QPointF, text: str, side: complex) -> QRectF:
        """Leaves out a number that would touch another."""
        box = strokes.beside(at, strokes.text_box(self.painter, text), side)
        if not any(map(box.adjusted(-3, 0, 3, 0).intersects, self.written)):
            self.written.append(strokes.text(self.painter, at, text, side))
        return box

    def _draw_edge(self, axis: int) -> None:
        painter, px, edge = self.painter, theme.now.px, self.near[1 - axis]
        first, last = (self._pixel(self._on_floor(axis, end, edge)) for end in (0, 1))
        along = complex((last - first).x(), (last - first).y())
        if abs(along) < px(30):
            return
        outward = (first + last) / 2 - self._pixel((0.5, 0.5, FLOOR + 0.01))
        side = 1j * along / abs(along)
        side *= math.copysign(1, side.real * outward.x() + side.imag * outward.y())
        away = QPointF(side.real, side.imag)
        painter.setFont(theme.now.font(13))
        painter.setPen(strokes.pen(theme.now.muted, 1))
        reach = 0.0
        for share, text in self._ticks(axis):
            at = self._pixel(self._on_floor(axis, share, edge))
            painter.drawLine(at, at + away * px(4))
            box = self._write(at + away * px(6), text, side)
            reach = max(reach, abs(side.real) * box.width() + abs(side.imag) * box.height())
        painter.setFont(theme.now.font(16))
        painter.setPen(QColor(theme.now.ink))
        name = self.surface.variables[axis]
        # Seen head on, the frame pushes the name in among the numbers, so it looks for a gap.
        for share in (0.5, 0.6, 0.4, 0.7, 0.3, 0.5):
            at = first + (last - first) * share + away * (reach + px(7))
            box = strokes.beside(at, strokes.text_box(painter, name), side)
            box.moveRight(min(box.right(), self.frame.right()))
            box.moveBottom(min(box.bottom(), self.frame.bottom()))
            if not any(map(box.adjusted(1, 1, -1, -1).intersects, self.written)):
                break
        self.written.append(box)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def _draw_upright(self) -> None:
        painter, px = self.painter, theme.now.px
        foot, top = _post(self.camera)
        painter.setFont(theme.now.font(13))
        painter.setPen(strokes.pen(theme.now.muted, 1))
        left = self._pixel(top).x()
        for height, text in self.scale.ticks(5) if self.camera.elevation < 78 else []:
            at = self._pixel((foot[0], foot[1], height))
            painter.drawLine(at, at - QPointF(px(4), 0))
            left = min(left, self._write(at - QPointF(px(7), 0), text, -1).left())
        painter.setFont(theme.now.font(14))
        painter.setPen(QColor(theme.now.ink))
        middle = (self._pixel(foot).y() + self._pixel(top).y()) / 2
        strokes.upright_text(
            painter, QPointF(max(left - px(13), px(10)), middle), self.scale.title(), self.frame.bottom()
        )
