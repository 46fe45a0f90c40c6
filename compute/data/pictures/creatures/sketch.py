"""A small painter of smooth outlined shapes, fast enough to draw a thousand creatures a second."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from compute.fast.kernels import inlined, kernel

Colour = tuple[float, float, float]
Shape = tuple[float, float, float, float, float, float, float]  # Its kind, and six numbers.
Knot = tuple[float, float, float]  # x, y and a radius.

OVAL, CONE = 0.0, 1.0
FREE, STENCIL, INSIDE = 0.0, 1.0, 2.0  # Paint anywhere; also become the stencil; paint only on the stencil.
F = np.float32


def oval(x: float, y: float, across: float, down: float | None = None, turn: float = 0.0) -> list[Shape]:
    return [(OVAL, x, y, across, across if down is None else down, turn, 0.0)]


def limb(*knots: Knot) -> list[Shape]:
    """Straight pieces that taper from one knot to the next."""
    return [(CONE, *start, *end) for start, end in pairwise(knots)]


def curve(start: Knot, bend: Knot, end: Knot, pieces: int = 5) -> list[Shape]:
    """A limb along the Bézier curve that `bend` pulls aside."""
    return limb(*(along(start, bend, end, piece / pieces) for piece in range(pieces + 1)))


def along(start: Knot, bend: Knot, end: Knot, t: float) -> Knot:
    a, b, c = (1 - t) ** 2, 2 * t * (1 - t), t * t
    return (
        a * start[0] + b * bend[0] + c * end[0],
        a * start[1] + b * bend[1] + c * end[1],
        a * start[2] + b * bend[2] + c * end[2],
    )


def leaf(x: float, y: float, angle: float, length: float, width: float) -> list[Shape]:
    """Pointed, and `angle` clockwise from straight up."""
    dx, dy = length * math.sin(angle), -length * math.cos(angle)
    profile = ((0.0, 0.55), (0.42, 1.0), (0.72, 0.72), (1.0, 0.06))
    return limb(*((x + t * dx, y + t * dy, share * width) for t, share in profile))


def both_sides(shapes: list[Shape]) -> list[Shape]:
    """The shapes and their mirror images in the line x = 0."""
    return shapes + [
        (kind, -x, y, a, b, -c, d) if kind == OVAL else (kind, -x, y, a, -b, c, d)
        for kind, x, y, a, b, c, d in shapes
    ]


class Sketch:
    """Shapes from back to front, in any units, with y downwards."""

    def __init__(self, ink: Colour) -> None:
        self.ink = ink
        self._shapes: list[Shape] = []
        self._coats: list[tuple[float, ...]] = []  # First shape, last + 1, outline, use of stencil, colour.

    def part(self, shapes: Sequence[Shape], colour: Colour, use: float = FREE) -> None:
        """Shapes that merge into one, with one outline around them all."""
        self._coats.append(
            (
                len(self._shapes),
                len(self._shapes) + len(shapes),
                1.0,
                INSIDE if use == INSIDE else FREE,
                *self.ink,
            )
        )
        self.paint(shapes, colour, use)

    def paint(self, shapes: Sequence[Shape], colour: Colour, use: float = FREE) -> None:
        self._coats.append((len(self._shapes), len(self._shapes) + len(shapes), 0.0, use, *colour))
        self._shapes += shapes

    def pixels(self, side: int, fill: float, lean: float, mirrored: bool) -> NDArray[np.uint8]:
        """Red, green and blue planes, with the drawing centred and taking `fill` of the side."""
        shapes = np.array(self._shapes, F)
        _place(shapes, side, fill, lean, -1.0 if mirrored else 1.0)
        planes = np.full((3, side, side), 255, np.uint8)
        _paint(shapes, np.array(self._coats, F), F(side / 115), planes)
        return planes


@inlined
def _bounds(shape: NDArray[F]) -> tuple[float, float, float, float]:
    kind, x, y, a, b, c, d = shape[0], shape[1], shape[2], shape[3], shape[4], shape[5], shape[6]
    if kind == OVAL:
        across = math.hypot(a * math.cos(c), b * math.sin(c))
        down = math.hypot(a * math.sin(c), b * math.cos(c))
        return x - across, y - down, x + across, y + down
    return min(x - a, b - d), min(y - a, c - d), max(x + a, b + d), max(y + a, c + d)


@kernel
def _move(shapes: NDArray[F], scale: float, turn: float, flip: float, dx: float, dy: float) -> None:
    cos, sin = scale * math.cos(turn), scale * math.sin(turn)
    for shape in shapes:
        for at in range(1, 2 if shape[0] == OVAL else 5, 3):
            x, y = flip * shape[at], shape[at + 1]
            shape[at], shape[at + 1] = cos * x - sin * y + dx, sin * x + cos * y + dy
            shape[at + 2] *= scale
        if shape[0] == OVAL:
            shape[4] *= scale
            shape[5] = flip * shape[5] + turn


@kernel
def _place(shapes: NDArray[F], side: int, fill: float, lean: float, flip: float) -> None:
    _move(shapes, 1.0, lean, flip, 0.0, 0.0)
    left = top = np.inf
    right = bottom = -np.inf
    for shape in shapes:
        x0, y0, x1, y1 = _bounds(shape)
        left, top, right, bottom = min(left, x0), min(top, y0), max(right, x1), max(bottom, y1)
    scale = fill * side / max(right - left, bottom - top)
    _move(shapes, scale, 0.0, 1.0, (side - scale * (left + right)) / 2, (side - scale * (top + bottom)) / 2)


@kernel
def _cover(shape: NDArray[F], grow: F, left: int, y: int, cover: NDArray[F]) -> None:
    """How much of each pixel of a row the shape covers, from the pixel's distance to its edge."""
    x0, dy, reach = F(left + 0.5 - shape[1]), F(y + 0.5 - shape[2]), F(0.5) + grow
    if shape[0] == OVAL:
        cos, sin = shape[6], shape[5]
        per_a, per_b = F(1) / shape[3], F(1) / shape[4]
        for i in range(np.int32(len(cover))):
            dx = x0 + F(np.int32(i))
            u, v = (cos * dx + sin * dy) * per_a, (cos * dy - sin * dx) * per_b
            radius = np.sqrt(u * u + v * v) + F(1e-6)
            slope = np.sqrt(u * u * per_a * per_a + v * v * per_b * per_b) + F(1e-9)
            cover[i] = reach - radius * (radius - F(1)) / slope
    else:
        ex, ey, growth = shape[4] - shape[1], shape[5] - shape[2], shape[6] - shape[3]
        per_square = F(1) / (ex * ex + ey * ey + F(1e-9))
        taper = growth / np.sqrt(max(ex * ex + ey * ey - growth * growth, F(1e-6)))
        start = shape[3]
        for i in range(np.int32(len(cover))):
            dx = x0 + F(np.int32(i))
            t = (dx * ex + dy * ey + taper * abs(dx * ey - dy * ex)) * per_square
            t = min(max(t, F(0)), F(1))
            u, v = dx - t * ex, dy - t * ey
            cover[i] = reach + start + t * growth - np.sqrt(u * u + v * v)


@kernel
def _paint(shapes: NDArray[F], coats: NDArray[F], line: F, planes: NDArray[np.uint8]) -> None:
    side = planes.shape[1]
    stencil, row = np.zeros((side, side), F), np.empty(side, F)
    shape = np.empty(7, F)
    for coat in coats:
        grow, use = coat[2] * line, coat[3]
        if use == STENCIL:
            stencil[:] = 0
        for number in range(int(coat[0]), int(coat[1])):
            for at in range(7):
                shape[at] = shapes[number, at]
            x0, y0, x1, y1 = _bounds(shape)
            if shape[0] == OVAL:
                shape[5], shape[6] = math.sin(shape[5]), math.cos(shape[5])
            # Whole runs of 32 pixels, which vectorise.
            width = min((int(x1 - x0 + 2 * grow) + 35) // 32 * 32, side)
            left = min(max(int(x0 - grow - 1), 0), side - width)
            cover = row[:width]
            for y in range(max(int(y0 - grow - 1), 0), min(int(y1 + grow + 2), side)):
                _cover(shape, grow, left, y, cover)
                _blend(
                    cover,
                    coat,
                    stencil[y, left:],
                    planes[0, y, left:],
                    planes[1, y, left:],
                    planes[2, y, left:],
                )


@inlined
def _blend(cover: NDArray[F], coat: NDArray[F], stencil: NDArray[F], *rgb: NDArray[np.uint8]) -> None:
    use = coat[3]
    for i in range(len(cover)):
        share = min(max(cover[i], F(0)), F(1))
        cover[i] = share * stencil[i] if use == INSIDE else share
    if use == STENCIL:
        for i in range(len(cover)):
            stencil[i] = max(stencil[i], cover[i])
    for channel in range(3):
        plane, paint = rgb[channel], coat[4 + channel]
        for i in range(len(cover)):
            under = F(plane[i])
            plane[i] = np.int32(under + cover[i] * (paint - under) + F(0.5))
