"""Lines, shapes and labels in a widget's pixels, each with a halo that lifts it off the surface."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPaintEngine, QPainter, QPainterPath, QPen, QPolygonF

from app.widgets import theme
from app.widgets.segments import as_complex, crosses, dashes

HALO = 3
STRIPE = 6  # The length of the dashes in which a covered line shows.
MOST_STRIPES = 80
ROUNDED = 60  # Turns of a line, from its end. A scribble's older ones stay square, for speed.


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: str | QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Unlike the theme's own, it grows with an exported picture."""
    result = theme.now.pen(colour, width, style)
    result.setCosmetic(False)
    result.setWidthF(width * theme.now.scale)
    return result


def is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def _primitives(kind: type, rows: np.ndarray) -> Any:
    from app.system.pyqtgraph_private import PrimitiveArray  # The window opens before pyqtgraph is loaded.

    array = PrimitiveArray(kind, rows.shape[1])
    array.resize(len(rows))
    array.ndarray()[:] = rows
    return array


def dots(painter: QPainter, points: np.ndarray, stroke: QPen) -> None:
    if len(points):
        array = _primitives(QPointF, points)
        painter.setPen(stroke)
        painter.drawPoints(*array.drawargs())


def joints(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places that need a dot to round them off, and the segments made to overlap a little."""
    ends = as_complex(segments).copy()
    step = ends[:, 1] - ends[:, 0]
    length = abs(step)
    heading = np.divide(step, length, out=np.ones_like(step), where=length > 0)
    sharp = (abs(ends[1:, 0] - ends[:-1, 1]) >= 0.01) | (abs(heading[1:] - heading[:-1]) >= 0.3)
    turns = np.concatenate([ends[:1, 0], ends[:-1, 1][sharp][-ROUNDED:], ends[-1:, 1]])
    heading *= 0.5
    ends[:, 0] -= heading
    ends[:, 1] += heading
    return turns.view(float).reshape(-1, 2), ends.view(float).reshape(-1, 2, 2)


def _is_round(stroke: QPen) -> bool:
    opaque = stroke.color().alpha() == 255
    return opaque and stroke.widthF() > 1.5 and stroke.capStyle() != Qt.PenCapStyle.FlatCap


def _bare_lines(painter: QPainter, segments: np.ndarray, stroke: QPen) -> None:
    """Qt fills square-ended segments ten times faster than a path."""
    painter.setPen(QPen(stroke.color(), stroke.widthF(), Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
    array = _primitives(QLineF, segments.reshape(-1, 4))
    painter.drawLines(*array.drawargs())


def _path(segments: np.ndarray) -> QPainterPath:
    from pyqtgraph import arrayToQPath

    fresh = np.ones(segments.shape[:2], dtype=bool)
    fresh[1:, 0] = abs(segments[1:, 0] - segments[:-1, 1]).max(axis=1) > 1e-3
    starts = np.zeros_like(fresh)
    starts[:, 0] = True
    points = segments[fresh]
    return arrayToQPath(points[:, 0], points[:, 1], connect=np.roll(~starts[fresh], -1), finiteCheck=False)


def lines(painter: QPainter, segments: np.ndarray, *pens: QPen) -> None:
    """With each pen in turn."""
    if len(segments) == 0:
        return
    joined = None
    for stroke in pens:
        target = painter
        if small_bitmap := getattr(painter.paintEngine(), "small_bitmap", None):  # An export's relay has one.
            target = small_bitmap() or painter
        if not (is_raster(target) and (stroke.style() == Qt.PenStyle.SolidLine or len(segments) > 400)):
            target.strokePath(_path(segments), stroke)
        elif _is_round(stroke):
            turns, overlapping = joined = joined or joints(segments)
            dots(target, turns, stroke)
            _bare_lines(target, overlapping, stroke)
        else:
            _bare_lines(target, segments, stroke)


def haloed_lines(painter: QPainter, segments: np.ndarray, colour: str, width: float, dashed: bool) -> None:
    stroke = pen(colour, width)
    if dashed:
        stroke.setDashPattern([2, 2.2])
    lines(painter, segments, pen(theme.now.paper, width + HALO), stroke)


def show_through(painter: QPainter, drawn: Sequence[tuple[np.ndarray, str, float]]) -> None:
    """Draws dashes of each line over the later ones. They are seen only where their own line is covered.

    `drawn` has each line's segments, colour and width, the lowest first.
    """
    colours = list(dict.fromkeys(colour for _segments, colour, _width in drawn))
    length = STRIPE * theme.now.scale
    for segments, colour, width in drawn:
        if colour != drawn[-1][1]:
            # The periods differ, so that no line's dashes keep landing on another's.
            place = colours.index(colour)
            period = length * (2.7 + 0.57 * place)
            stroke = pen(colour, max(width - 0.6, min(width, 1.9)))  # Or its soft edges would add up.
            stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
            lines(painter, dashes(segments, length, period, length * (1 + place), MOST_STRIPES), stroke)


def _polygon(radii: list[float], turn: float) -> list[complex]:
    return [r * np.exp(1j * (turn + 2 * math.pi * k / len(radii))) for k, r in enumerate(radii)]


_PLUS = [corner * 1j**k for k in range(4) for corner in (1.2 - 0.38j, 1.2 + 0.38j, 0.38 + 0.38j)]
_OUTLINES = {
    "square": _polygon([1.25] * 4, math.pi / 4),
    "diamond": _polygon([1.35] * 4, 0),
    "triangle": _polygon([1.45] * 3, -math.pi / 2),
    "triangle_down": _polygon([1.45] * 3, math.pi / 2),
    "star": _polygon([1.55, 0.68] * 5, -math.pi / 2),
    "plus": _PLUS,
    "cross": [corner * np.exp(0.25j * math.pi) for corner in _PLUS],
}


def _filled(painter: QPainter, corners: list[complex], colour: str) -> None:
    outline = QPolygonF([QPointF(corner.real, corner.imag) for corner in corners])
    painter.setBrush(QColor(colour))
    for edge in (pen(theme.now.paper, HALO + 0.5), QPen(Qt.PenStyle.NoPen)):
        painter.setPen(edge)
        painter.drawPolygon(outline)


def shape(painter: QPainter, at: QPointF, name: str, colour: str, size: float) -> None:
    radius = size * theme.now.scale
    if name == "ring":
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for edge in (pen(theme.now.paper, 2.5 + HALO), pen(colour, 2.5)):
            painter.setPen(edge)
            painter.drawEllipse(at, radius, radius)
    elif name == "line":
        painter.setPen(pen(colour, 3))
        painter.drawLine(at - QPointF(radius, 0), at + QPointF(radius, 0))
    elif name == "circle":
        painter.setPen(pen(theme.now.paper, 2))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(at, radius + theme.now.scale, radius + theme.now.scale)
    else:
        _filled(painter, [complex(at.x(), at.y()) + radius * corner for corner in _OUTLINES[name]], colour)


def arrow_head(painter: QPainter, tip: complex, direction: complex, colour: str, length: float) -> None:
    back = -length * direction / (abs(direction) or 1)
    _filled(painter, [tip, tip + back * (1 + 0.45j), tip + 0.82 * back, tip + back * (1 - 0.45j)], colour)


def text(painter: QPainter, at: QPointF, words: str, side: complex) -> QRectF:
    """Writes beside a point: `side` 1 is to its right, 1j below it, and 0 right on it."""
    box = beside(at, text_box(painter, words), side)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, words)
    return box


def upright_text(painter: QPainter, at: QPointF, words: str, height: float = math.inf) -> None:
    """It is moved, and if need be set smaller, to stay between 0 and `height`."""
    length = text_box(painter, words).width()
    scale = min(1.0, height / max(length, 1.0))
    half = scale * length / 2
    painter.save()
    painter.translate(at.x(), min(max(at.y(), half), height - half))
    painter.rotate(-90)
    painter.scale(scale, scale)
    text(painter, QPointF(), words, 0)
    painter.restore()


def text_box(painter: QPainter, words: str) -> QRectF:
    return QRectF(QPointF(), QFontMetricsF(painter.font()).size(0, words))


def widest(ticks: list[tuple[float, str]]) -> int:
    """Room for these numbers. It grows in steps, or a picture would shiver as it is panned."""
    metrics, step = QFontMetricsF(theme.now.font(13)), theme.now.px(16)
    return step * math.ceil(
        max((metrics.horizontalAdvance(words) for _at, words in ticks), default=0) / step + 0.1
    )


def beside(at: QPointF, box: QRectF, side: complex) -> QRectF:
    reach = max(abs(side.real), abs(side.imag)) or 1
    result = QRectF(box)
    result.moveCenter(at + QPointF(side.real * box.width(), side.imag * box.height()) / (2 * reach))
    return result


def tag(painter: QPainter, box: QRectF, words: str, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(theme.now.paper, 0.9))
    painter.drawRoundedRect(box, theme.now.px(5), theme.now.px(5))
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)


def tag_box(painter: QPainter, words: str) -> QRectF:
    return text_box(painter, words).adjusted(0, 0, theme.now.px(10), theme.now.px(2))


def _leader(painter: QPainter, at: QPointF, box: QRectF, gap: float, colour: str) -> None:
    end = QPointF(min(max(at.x(), box.left()), box.right()), min(max(at.y(), box.top()), box.bottom()))
    line = QLineF(end, at)
    line.setLength(line.length() - gap)
    painter.setPen(pen(colour, 1))
    painter.drawLine(line)


class Labels:
    """Gathers labels, then puts each on the first side of its point where it covers nothing."""

    SIDES = (1, -1, -1j, 1j, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)
    LEADER = 26  # How much farther off a label may stand, joined to its point by a line.

    def __init__(self, taken: Sequence[QRectF] = ()) -> None:
        self._wanted: list[tuple[QPointF, str, str, float, complex]] = []
        self._taken = list(taken)
        self._lines: list[np.ndarray] = []

    def avoid(self, segments: np.ndarray) -> None:
        self._lines.append(segments)

    def _is_free(self, box: QRectF) -> bool:
        return not any(map(box.intersects, self._taken))

    def _is_clear(self, box: QRectF) -> bool:
        """Of lines as well as points."""
        halo = theme.now.px(HALO)
        padded = box.adjusted(-halo, -halo, halo, halo)
        return self._is_free(box) and not any(crosses(line, padded) for line in self._lines)

    def add(self, at: QPointF, words: str, colour: str, size: float, side: complex = 0) -> None:
        radius = size * theme.now.scale
        self._taken.append(QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius))
        if words:
            self._wanted.append((at, words, colour, radius + theme.now.px(5), side))

    def draw(self, painter: QPainter, bounds: QRectF) -> None:
        """The last added choose first. A label with no free side is left out, rather than cover another."""
        painter.setFont(theme.now.font(14, bold=True))
        written: list[QRectF] = []
        for at, words, colour, gap, wish in reversed(self._wanted):
            size = tag_box(painter, words)
            sides = sorted(self.SIDES, key=lambda side: -(wish * side.conjugate() / abs(side)).real)
            near, far = (
                [
                    box
                    for side in sides
                    for box in [beside(at + QPointF(side.real, side.imag) * (reach / abs(side)), size, side)]
                    if bounds.contains(box) and not any(map(box.intersects, written))
                ]
                for reach in (gap, gap + theme.now.px(self.LEADER))
            )
            if near:
                box = next(chain(filter(self._is_clear, near + far), filter(self._is_free, near), near))
                if box not in near:
                    _leader(painter, at, box, gap - theme.now.px(4), colour)
                written.append(box)
                tag(painter, box, words, colour)
