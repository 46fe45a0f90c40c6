"""Keeps a chart's curves in sight where one runs under another."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from app.widgets import theme
from app.widgets.charts.parts import Curve
from app.widgets.segments import clipped, joined
from app.widgets.surface import strokes


def _stands_out(curve: Curve) -> bool:
    """Grey and pale curves are a background, and may stay underneath."""
    look = theme.now
    strong = *look.series, look.accent, look.forward, look.backward, look.good, look.bad
    return curve.colour in strong


class Stripes(pg.GraphicsObject):
    """It lies just over the last solid curve, in the pixels of the view box."""

    def __init__(self, box: Any) -> None:
        super().__init__()
        self._box = box
        self._curves: list[Curve] = []
        box.addItem(self, ignoreBounds=True)

    def show_through(self, curves: list[Curve]) -> None:
        curves = sorted(filter(_stands_out, curves), key=Curve.zValue)
        solid = [curve for curve in curves if curve.style == Qt.PenStyle.SolidLine]
        self._curves = solid if len({curve.colour for curve in solid}) > 1 else []
        top = solid[-1].zValue() if solid else 0
        self.setZValue(top + 0.25)
        for curve in curves:
            if curve not in solid and curve.zValue() < top:
                curve.setZValue(top + 0.5)  # The others show through its gaps.
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self._box.viewRect() if self._curves else QRectF()

    @np.errstate(all="ignore")
    def paint(self, painter: QPainter, *_options: Any) -> None:
        (left, right), (bottom, top) = self._box.viewRange()
        lines = []
        for curve in self._curves:
            segments = joined((np.column_stack(curve.getData()) - (left, top)) / (right - left, bottom - top))
            inside = clipped(segments[np.isfinite(segments).all(axis=(1, 2))])[0]
            lines.append((inside * (self._box.width(), self._box.height()), curve.colour, curve.width))
        painter.setTransform(self._box.sceneTransform() * self.getViewWidget().viewportTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        strokes.show_through(painter, lines)
