"""A chart's curves, stroked once and then only uncovered as the frame moves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from app.system.pyqtgraph_private import is_exporting
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, thinned
from app.widgets.segments import joined
from app.widgets.surface import strokes

MOST_DASHED = 380  # Points. A line of many more is drawn the quick way, which has no dashes.


@dataclass(frozen=True, eq=False)
class Stroke:
    values: np.ndarray  # One for each step.
    colour: str
    width: float
    dashed: bool


class Curves(pg.GraphicsObject):
    """It lies in the pixels of a view box. What comes after `now` is faint."""

    def __init__(self, box: Any) -> None:
        super().__init__(box)
        self._box = box
        self._strokes: list[Stroke] = []
        self._axes: tuple[int, int, float, float, bool] = (0, 1, 0, 1, False)
        self._now = 0
        self._segments: tuple[QRectF, list[np.ndarray]] | None = None
        self._images: dict[tuple, tuple[np.ndarray, QImage]] = {}
        self.setZValue(-200)
        box.sigResized.connect(self._resized)

    def show_strokes(
        self, drawn: list[Stroke], span: tuple[int, int], ends: tuple[float, float], log: bool
    ) -> None:
        low, high = np.log10(ends) if log else ends
        self._strokes, self._axes = drawn, (*span, low, high, log)
        self._segments = None
        self.update()

    def show_frame(self, now: int) -> None:
        self._now = now
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def _resized(self, *_box: Any) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_options: Any) -> None:
        frame, (first, last, *_rest) = self.boundingRect(), self._axes
        ratio = painter.device().devicePixelRatioF()
        # An export gets real lines.
        if not is_exporting(self) and painter.deviceTransform().m11() == ratio:
            keys = [
                (s.values.ctypes.data, len(s.values), s.colour, s.width, self._axes, frame.getRect(), ratio)
                for s in self._strokes
            ]
            # Each entry keeps its values alive, so that their address stays theirs.
            self._images = {
                key: self._images.get(key) or (stroke.values, self._image(stroke, ratio))
                for key, stroke in zip(keys, self._strokes, strict=True)
            }
            at = painter.transform()
            painter.setTransform(QTransform.fromTranslate(round(at.dx()), round(at.dy())))
            for _values, image in self._images.values():
                painter.drawImage(0, 0, image)
        else:
            for stroke in self._strokes:
                self._stroke(painter, stroke)
        solid = zip(self.segments(), self._strokes, strict=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        strokes.show_through(painter, [(line, s.colour, s.width) for line, s in solid if not s.dashed])
        if self._now < last:
            passed = max(self._now - first, 0) / (last - first) * frame.width()
            painter.fillRect(frame.adjusted(passed, 0, 1, 1), strokes.faded(theme.now.paper, 0.7))

    def _image(self, stroke: Stroke, ratio: float) -> QImage:
        image = QImage(
            (self.boundingRect().size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied
        )
        if not image.isNull():
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                self._stroke(painter, stroke)
        return image

    def segments(self) -> list[np.ndarray]:
        """Of each curve, in pixels."""
        if self._segments is None or self._segments[0] != self.boundingRect():
            self._segments = self.boundingRect(), [self._segments_of(stroke) for stroke in self._strokes]
        return self._segments[1]

    @np.errstate(all="ignore")
    def _segments_of(self, stroke: Stroke) -> np.ndarray:
        frame, (first, last, low, high, log) = self.boundingRect(), self._axes
        values = stroke.values[first : last + 1]
        most = max(int(frame.width()), 50)
        kept = thinned(values, most=min(most, MOST_DASHED) if stroke.dashed else most)
        heights = ((np.log10(values[kept]) if log else values[kept]) - low) / (high - low)
        segments = joined(np.column_stack([kept / (last - first), 1 - heights.clip(-3, 4)]))
        seen = (segments[..., 1].max(axis=1) > -0.02) & (segments[..., 1].min(axis=1) < 1.02)
        return segments[seen] * (frame.width(), frame.height())

    def _stroke(self, painter: QPainter, stroke: Stroke) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pen = strokes.pen(stroke.colour, stroke.width, DASHED if stroke.dashed else SOLID)
        strokes.lines(painter, self._segments_of(stroke), pen)
