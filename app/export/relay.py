"""A paint device that passes widgets' drawing on to another painter, in a form that every format gets right.

Plots draw in data units with pens measured in screen pixels. Such pens stay thin in a large PNG, and come out
as giant strokes in most SVG viewers. Here every shape becomes a plain path in the widget's own pixels.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QLine, QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QRegion,
    QTextItem,
    QTransform,
)
from PySide6.QtWidgets import QGraphicsView, QWidget

from app.widgets import theme
from app.widgets.text.equation import math_family

Metric = QPaintDevice.PaintDeviceMetric
MANY_SEGMENTS = 500
QUICK_SCALE = 2.01


def _claimed(font: QFont) -> QFont:
    """A label's font comes with nothing marked as set, and a painter would use the application's instead."""
    if font.pixelSize() > 0:
        font.setPixelSize(font.pixelSize())
    font.setWeight(font.weight())
    return font


class _Engine(QPaintEngine):
    def __init__(self, target: QPainter) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target = target
        self._base = target.transform()
        self._clip = QPainterPath()

    def begin(self, _device: QPaintDevice) -> bool:
        self._target.save()
        return True

    def end(self) -> bool:
        self._target.restore()
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def small_bitmap(self) -> QPainter | None:
        """The target, ready to be drawn on directly, if the screen's quicker strokes will do for it."""
        if self._target.paintEngine().type() != QPaintEngine.Type.Raster or self._base.m11() > QUICK_SCALE:
            return None
        self._target.setTransform(self._prepare(), combine=True)
        return self._target

    def updateState(self, _state: Any) -> None:
        """The painter is asked for its state at each drawing instead."""

    def drawPath(self, path: QPainterPath, filled: bool = True) -> None:
        source, target = self.painter(), self._target
        pen, matrix = QPen(source.pen()), self._prepare()
        if pen.brush().style() == Qt.BrushStyle.NoBrush:
            pen = QPen(Qt.PenStyle.NoPen)  # SVG and PDF would stroke it in black.
        if path.elementCount() > MANY_SEGMENTS and not pen.brush().isOpaque():
            # Qt's PDF outlines translucent strokes, and round ends would make contours megabytes long.
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
        brush = source.brush() if filled else Qt.BrushStyle.NoBrush
        if pen.isCosmetic() or pen.style() == Qt.PenStyle.NoPen:
            pen.setCosmetic(False)
            pen.setWidthF(pen.widthF() / theme.now.density or 1.0)
            if filled and source.brush().style() != Qt.BrushStyle.SolidPattern:
                brush = source.brush()
                brush.setTransform(brush.transform() * matrix)
            path = matrix.map(path)
        else:
            target.setTransform(matrix, combine=True)
        target.setPen(pen)
        target.setBrush(brush)
        target.drawPath(path)

    def drawPolygon(self, points: Sequence[QPoint | QPointF], mode: Any) -> None:  # type: ignore[override]
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        closed = mode != QPaintEngine.PolygonDrawMode.PolylineMode
        if closed:
            path.closeSubpath()
        self.drawPath(path, filled=closed)

    def drawLines(self, lines: Sequence[QLine | QLineF]) -> None:  # type: ignore[override]
        path = QPainterPath()
        for line in lines:
            if path.isEmpty() or path.currentPosition() != QPointF(line.p1()):
                path.moveTo(QPointF(line.p1()))
            path.lineTo(QPointF(line.p2()))
        self.drawPath(path, filled=False)

    def drawTextItem(self, at: Any, item: QTextItem) -> None:
        self._target.setTransform(self._prepare(), combine=True)
        colour = self.painter().pen().color()
        if (
            item.font().family() == math_family()
            and self._target.paintEngine().type() == QPaintEngine.Type.SVG
        ):
            outline = QPainterPath()  # An SVG carries no fonts, and few viewers have this one.
            outline.addText(QPointF(at), item.font(), item.text())
            self._target.fillPath(outline, colour)
        else:
            self._target.setPen(colour)
            self._target.setFont(_claimed(item.font()))
            self._target.drawText(QPointF(at), item.text())

    def drawImage(self, box: Any, image: QImage, part: Any, _flags: Any = None) -> None:
        self._target.setTransform(self._prepare(), combine=True)
        smooth = QPainter.RenderHint.SmoothPixmapTransform
        self._target.setRenderHint(smooth, self.painter().testRenderHint(smooth))
        self._target.drawImage(QRectF(box), image.copy(QRectF(part).toAlignedRect()))

    def drawPixmap(self, box: Any, pixmap: QPixmap | QImage, part: Any) -> None:
        self.drawImage(box, QPixmap(pixmap).toImage(), part)

    def _prepare(self) -> QTransform:
        """Carry the clip and opacity over, and return the source's transform."""
        source, target = self.painter(), self._target
        matrix = source.deviceTransform()
        clip = QPainterPath()
        clip.addRect(QRectF(self.systemClip().boundingRect()))
        if source.hasClipping():
            own = matrix.map(source.clipPath())
            clip = own if clip.isEmpty() or clip.contains(own.boundingRect()) else own.intersected(clip)
        target.setTransform(self._base)
        if clip != self._clip:
            self._clip = clip
            target.setClipPath(
                clip, Qt.ClipOperation.NoClip if clip.isEmpty() else Qt.ClipOperation.ReplaceClip
            )
        target.setOpacity(source.opacity())
        return matrix


class _Relay(QPaintDevice):
    def __init__(self, widget: QWidget, target: QPainter) -> None:
        super().__init__()
        self._widget, self._engine = widget, _Engine(target)

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: Metric) -> int:
        widget = self._widget
        return {
            Metric.PdmWidth: widget.width(),
            Metric.PdmHeight: widget.height(),
            Metric.PdmDepth: 32,
            Metric.PdmDpiX: widget.logicalDpiX(),
            Metric.PdmDpiY: widget.logicalDpiY(),
            Metric.PdmPhysicalDpiX: widget.logicalDpiX(),
            Metric.PdmPhysicalDpiY: widget.logicalDpiY(),
            Metric.PdmDevicePixelRatio: 1,
            Metric.PdmDevicePixelRatioScaled: round(self.devicePixelRatioFScale()),
        }.get(metric, 0)


@contextmanager
def relayed(widget: QWidget, target: QPainter) -> Iterator[QPainter]:
    """A painter with the widget's measures, whose drawing ends up on the target."""
    target.setRenderHint(QPainter.RenderHint.Antialiasing)
    relay = _Relay(widget, target)
    with QPainter(relay) as painter:
        yield painter


def paint_widget(widget: QWidget, target: QPainter) -> None:
    """Draw a widget and its children at the target's origin and scale."""
    plots = [child for child in (widget, *widget.findChildren(QWidget)) if isinstance(child, QGraphicsView)]
    # Out of export mode, pyqtgraph stamps its symbols as small bitmaps.
    items: list[Any] = [item for plot in plots for item in plot.items() if hasattr(item, "setExportMode")]
    for item in items:
        item.setExportMode(True, {})
    with relayed(widget, target) as painter:
        QWidget.render(widget, painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    for item in items:
        item.setExportMode(False)
