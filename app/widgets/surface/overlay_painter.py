"""Draws a canvas's overlays: lines first, then points, then labels."""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from app.widgets import theme
from app.widgets.segments import clipped, joined
from app.widgets.surface import strokes
from app.widgets.surface.overlays import Arrow, Curve, Dots, Handle, Marker, Place, Trail
from app.widgets.surface.thinning import shares
from compute.surfaces.grid import Bounds

HIDDEN = 0.45  # The opacity of what lies behind a hill.
PEEK = 3.5  # A head grows by this for each that lies on it, so that its edge still shows.
SCRIBBLE = 20  # A trail longer than this many widths of the domain is drawn finer, or it would hide all.

Line = tuple[np.ndarray, np.ndarray]  # The pieces in sight and those behind a hill, in pixels.
Spot = tuple[QPointF, bool] | None  # A pixel and whether it is in sight; None outside the domain.


def _last(trail: Trail) -> int:
    end = len(trail.points) - 1
    return end if trail.upto is None else min(max(trail.upto, 0), end)


def _way_out(segments: np.ndarray, head: np.ndarray) -> np.ndarray:
    """The last bit of a path before the edge. For one that was never inside, the way towards its head."""
    if len(segments) and (segments[-1, 0] != segments[-1, 1]).any():
        start, edge = segments[-1]
    else:
        start, edge = np.full(2, 0.5), 0.5 + (head - 0.5) / (2 * abs(head - 0.5).max())
    return np.array([edge + 0.02 * (start - edge), edge])


def _covering(trails: list[Trail], spots: list[Spot]) -> list[float]:
    """For each head that has left the start, about how many of the later ones would hide it."""
    heads: list[Any] = [
        spot[0].toTuple() if spot and trail.head and not trail.ghost and _last(trail) else None
        for trail, spot in zip(trails, spots, strict=True)
    ]
    near = theme.now.px(8)
    return [
        sum(max(0, 1 - math.dist(head, other) / near) for other in heads[index + 1 :] if head and other)
        for index, head in enumerate(heads)
    ]


class Backdrop(Protocol):
    """What the painter needs of the picture that it draws on."""

    kept_lines: tuple[Any, Any]
    axis_labels: list[QRectF]

    @property
    def domain(self) -> Bounds: ...
    def overlays(self, kind: Any) -> list[Any]: ...
    def thinned(self, points: Any, domain: Bounds) -> Any: ...
    def project(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
    def draped(self, segments: np.ndarray) -> np.ndarray: ...
    def frame(self) -> QRectF: ...
    def size(self) -> QSize: ...
    def devicePixelRatioF(self) -> float: ...


class OverlayPainter:
    def __init__(self, canvas: Backdrop, painter: QPainter, live: bool) -> None:
        self.canvas, self.painter, self.domain, self.live = canvas, painter, canvas.domain, live
        self.labels = strokes.Labels(canvas.axis_labels)

    def draw(self, steered: Handle | None) -> None:
        overlays = self.canvas.overlays
        trails = [trail for trail in overlays(Trail) if len(trail.points)]
        curves = [curve for curve in overlays(Curve) if len(curve.points) > 1]
        ahead = [trail for trail in trails if trail.future and _last(trail) < len(trail.points) - 1]
        trails.sort(key=lambda trail: not trail.ghost)
        markers, handles = overlays(Marker), overlays(Handle)
        # Projecting many things at once costs hardly more than projecting one.
        wholes = [self.canvas.thinned(each.points, self.domain).segments for each in (*curves, *ahead)]
        so_far = [self.canvas.thinned(trail.points, self.domain).upto(_last(trail)) for trail in trails]
        lines = self._on_screen(wholes + so_far)
        heads = [trail.points[_last(trail)] for trail in trails]
        spots = self._spots([*(each.at for each in markers), *heads, *(each.at for each in handles)])

        for curve in curves:
            self._curve(curve, next(lines))
        for trail in ahead:
            strokes.lines(self.painter, next(lines)[0], strokes.pen(strokes.faded(trail.colour, 0.45), 1.5))
        styled = []
        for trail in trails:
            fine = trail.ghost or self.canvas.thinned(trail.points, self.domain).length > SCRIBBLE
            styled.append((next(lines), trail.colour, trail.width * (0.5 if fine else 1), trail.ghost))
            self.labels.avoid(styled[-1][0][0])
        solid = [(line[0], colour, width) for line, colour, width, ghost in styled if not ghost]
        if self.live and len(styled) > 2 and (underneath := self._unchanged(styled[:-1])):
            self.painter.drawImage(0, 0, underneath)
            styled = styled[-1:]
        for each in styled:
            self._line(*each)
        strokes.show_through(self.painter, solid)
        for dots in overlays(Dots):
            self._dots(dots)
        for marker in markers:
            self._point(next(spots), marker.shape, marker.colour, marker.size, marker.label)
        for arrow in overlays(Arrow):
            self._arrow(arrow)
        head_spots = [next(spots) for _trail in trails]
        for head in zip(trails, head_spots, so_far, _covering(trails, head_spots), strict=True):
            self._head(*head)
        for handle in handles:
            self._handle(handle, next(spots), handle is steered)
        self.labels.draw(self.painter, self.canvas.frame())

    def _unchanged(self, styled: list[tuple[Line, str, float, bool]]) -> QImage | None:
        """A picture of these lines if the last painting had the same, as when a slider moves one racer."""
        canvas, ratio = self.canvas, self.canvas.devicePixelRatioF()
        key = [
            canvas.size(),
            ratio,
            *((line[0].tobytes(), line[1].tobytes(), style) for line, *style in styled),
        ]
        known, image = canvas.kept_lines
        if key != known:
            image = None
        elif image is None:
            image = QImage(canvas.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                painter.setRenderHints(self.painter.renderHints())
                for each in styled:
                    OverlayPainter(canvas, painter, live=False)._line(*each)
        canvas.kept_lines = key, image
        return image

    def _on_screen(self, paths: list[np.ndarray]) -> Iterator[Line]:
        pieces = [self.canvas.draped(segments) for segments in paths]
        pixels, seen = self.canvas.project(np.concatenate(pieces).reshape(-1, 2))
        pixels, seen = pixels.reshape(-1, 2, 2), seen[::2] | seen[1::2]
        for start, end in pairwise([0, *accumulate(map(len, pieces))]):
            yield pixels[start:end][seen[start:end]], pixels[start:end][~seen[start:end]]

    def _spots(self, places: list[Place]) -> Iterator[Spot]:
        unit = shares(np.array(places, dtype=float), self.domain)
        inside = abs(unit - 0.5).max(axis=1) <= 0.5 + 1e-9
        pixels, seen = self.canvas.project(np.where(inside[:, None], unit, 0))
        for pixel, in_sight, within in zip(pixels.tolist(), seen.tolist(), inside.tolist(), strict=True):
            yield (QPointF(*pixel), in_sight) if within else None

    def _line(self, line: Line, colour: str, width: float, dashed: bool) -> None:
        seen, hidden = line
        if len(hidden):
            strokes.lines(self.painter, hidden, strokes.pen(strokes.faded(colour, HIDDEN), width * 0.7))
        strokes.haloed_lines(self.painter, seen, colour, width, dashed)

    def _curve(self, curve: Curve, line: Line) -> None:
        self._line(line, curve.colour, curve.width, curve.dashed)
        segments = max(line, key=len)
        if curve.label and len(segments):
            lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T).cumsum()
            k = np.searchsorted(lengths, along := 0.7 * lengths[-1])
            start, end = segments[k]
            at = end - (end - start) * (lengths[k] - along) / (np.hypot(*(end - start)) or 1)
            self.labels.add(QPointF(*at), curve.label, curve.colour, 4)

    def _dots(self, dots: Dots) -> None:
        unit = shares(np.reshape(dots.points, (-1, 2)), self.domain)
        pixels, seen = self.canvas.project(unit[((unit >= 0) & (unit <= 1)).all(axis=1)])
        strokes.dots(
            self.painter, pixels[~seen], strokes.pen(strokes.faded(dots.colour, HIDDEN), 2 * dots.size)
        )
        strokes.dots(self.painter, pixels[seen], strokes.pen(theme.now.paper, 2 * dots.size + 2))
        strokes.dots(self.painter, pixels[seen], strokes.pen(dots.colour, 2 * dots.size))

    def _point(self, spot: Spot, shape: str, colour: str, size: float, label: str) -> None:
        if spot:
            at, seen = spot
            self.painter.setOpacity(1 if seen else HIDDEN + 0.2)
            strokes.shape(self.painter, at, shape, colour, size)
            self.painter.setOpacity(1)
            self.labels.add(at, label, colour, size)

    def _head(self, trail: Trail, spot: Spot, segments: np.ndarray, covered_by: float) -> None:
        if not trail.head:
            return
        if spot:
            shape, size = ("ring", 4.0) if trail.ghost else (trail.head, 3.5 + trail.width)
            self._point(spot, shape, trail.colour, size + PEEK * min(covered_by, 4), trail.label)
            return
        # Outside the domain, an arrowhead on the edge shows where the path left.
        unit = shares(trail.points[_last(trail)], self.domain)
        if np.isfinite(unit).all():
            inner, tip = self.canvas.project(_way_out(segments, unit))[0] @ (1, 1j)
            strokes.arrow_head(self.painter, tip, tip - inner, trail.colour, theme.now.px(15))
            self.labels.add(QPointF(tip.real, tip.imag), trail.label, trail.colour, 12)

    def _arrow(self, arrow: Arrow) -> None:
        segments = clipped(shares(np.array([[arrow.start, arrow.end]]), self.domain))[0]
        if len(segments) == 0:
            return
        pixels = self.canvas.project(self.canvas.draped(segments).reshape(-1, 2))[0]
        points = np.concatenate([pixels[:1], pixels[1::2]]) @ (1, 1j)
        tip, reach = points[-1], abs(points - points[-1])
        if reach.max() < 2:
            return
        length = min((6 + 2.8 * arrow.width) * theme.now.scale, 0.7 * reach.max())
        shaft = points[: np.flatnonzero(reach > length)[-1] + 1]
        direction = (tip - shaft[-1]) / abs(tip - shaft[-1])
        shaft = np.append(shaft, tip - 0.75 * length * direction).view(float).reshape(-1, 2)
        strokes.haloed_lines(self.painter, joined(shaft), arrow.colour, arrow.width, arrow.dashed)
        strokes.arrow_head(self.painter, tip, direction, arrow.colour, length)
        self.labels.avoid(joined(shaft))
        at, side, room = tip, direction, 2
        if arrow.label_side:
            self.labels.add(QPointF(tip.real, tip.imag), "", arrow.colour, 2)
            at, side, room = (points[0] + tip) / 2, -1j * arrow.label_side * direction, 5
        self.labels.add(QPointF(at.real, at.imag), arrow.label, arrow.colour, room, side)

    def _handle(self, handle: Handle, spot: Spot, steered: bool) -> None:
        self._point(spot, handle.shape, handle.colour, 10 if handle.shape == "ring" else 8, handle.label)
        if spot and steered:
            self.painter.setPen(strokes.pen(theme.now.accent, 2, Qt.PenStyle.DotLine))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawEllipse(spot[0], theme.now.px(17), theme.now.px(17))
