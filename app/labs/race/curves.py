"""A chart's curves, stroked once and then only uncovered as the frame moves."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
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


class _Picture(NamedTuple):
    keys: list[tuple]
    strokes: list[Stroke]  # Kept alive, so that the addresses in the keys stay theirs.
    image: QImage


class Curves(pg.GraphicsObject):
    """It lies in the pixels of a view box. What comes after `now` is faint."""

    def __init__(self, box: Any) -> None:
        super().__init__(box)
        self._box = box
        self._strokes: list[Stroke] = []
        self._axes: tuple[int, int, float, float, bool] = (0, 1, 0, 1, False)
        self._now = 0
        self._segments: tuple[QRectF, list[np.ndarray]] | None = None
        self._under = self._whole = _Picture([], [], QImage())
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
            at = painter.transform()
            painter.setTransform(QTransform.fromTranslate(round(at.dx()), round(at.dy())))
            painter.drawImage(0, 0, self._picture(ratio))
        else:
            self._draw(painter, range(len(self._strokes)))
        if self._now < last:
            passed = max(self._now - first, 0) / (last - first) * frame.width()
            painter.fillRect(frame.adjusted(passed, 0, 1, 1), strokes.faded(theme.now.paper, 0.7))

    def _picture(self, ratio: float) -> QImage:
        """A slider moves only the last curve, so the others have a picture of their own."""
        frame, top = self.boundingRect().getRect(), len(self._strokes) - 1
        keys = [
            (s.values.ctypes.data, len(s.values), s.colour, s.width, s.dashed, self._axes, frame, ratio)
            for s in self._strokes
        ]
        if self._whole.keys != keys or self._whole.image.isNull():
            if self._under.keys != keys[:top] or self._under.image.isNull() or top < 1:
                size = (self.boundingRect().size() * ratio).toSize().expandedTo(QSize(1, 1))
                image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
                image.setDevicePixelRatio(ratio)
                image.fill(Qt.GlobalColor.transparent)
                self._under = _Picture(keys[:top], self._strokes, image)
                with QPainter(image) as painter:
                    self._draw(painter, range(top))
            self._whole = _Picture(keys, self._strokes, self._under.image.copy())
            with QPainter(self._whole.image) as painter:
                self._draw(painter, range(max(top, 0), top + 1))
        return self._whole.image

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
        y = 1 - heights.clip(-3, 4)
        seen = (np.maximum(y[:-1], y[1:]) > -0.02) & (np.minimum(y[:-1], y[1:]) < 1.02)
        return joined(np.column_stack([kept * (frame.width() / (last - first)), y * frame.height()]))[seen]

    def _draw(self, painter: QPainter, which: range) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        drawn = list(zip(self.segments(), self._strokes, strict=True))
        for line, s in drawn[which.start : which.stop]:
            strokes.lines(painter, line, strokes.pen(s.colour, s.width, DASHED if s.dashed else SOLID))
        if which.stop == len(drawn):
            strokes.show_through(painter, [(line, s.colour, s.width) for line, s in drawn if not s.dashed])
