"""The loss on rings around a point. It needs no derivatives, so it works at kinks and where H is singular.

With `sign` −1 each function looks for peaks instead of dips. A `radius` has one length for each variable.
"""

import math
from functools import partial

import numpy as np

from compute.fast.blocks import evaluate_block
from compute.fast.kernels import inner_kernel, kernel
from compute.fast.lanes import WIDTH
from compute.fast.side_by_side import in_shares
from compute.formula.compiled import VALUE
from compute.optimizers.newton import EPSILON

Array = np.ndarray

_SAMPLES = 4 * WIDTH
_DIPS = 6  # The lowest dips of a ring, which are followed to their floors.
_MOST_RINGS = 600
_SHARE_POINTS = 8  # Fewer do not repay waking a thread.
_TURN = 0.2137 + np.arange(_SAMPLES) * 2 * np.pi / _SAMPLES  # None lies along an axis or a diagonal.
_COS, _SIN = np.cos(_TURN), np.sin(_TURN)


@kernel
def _floor_of_dip(address: int, ring: tuple, angle: float, width: float, at: Array, out: Array) -> tuple:
    """The angle, the signed loss and the place of the lowest point within `width` of `angle`."""
    x, y, rx, ry, sign = ring
    cos, sin, turn, lowest = math.cos(angle), math.sin(angle), 0.0, np.inf
    while width > EPSILON:
        for i in range(WIDTH):
            at[0, i], at[1, i] = _turned(x, y, rx, ry, cos, sin, turn + width * (i - WIDTH // 2) * 2 / WIDTH)
        evaluate_block(address, at, out, WIDTH)
        best = WIDTH // 2
        for i in range(WIDTH):
            if sign * out[VALUE, i] < sign * out[VALUE, best]:
                best = i
        turn, lowest = turn + width * (best - WIDTH // 2) * 2 / WIDTH, sign * out[VALUE, best]
        place = at[0, best], at[1, best]
        width *= 2 / WIDTH
    return angle + 2 * math.atan(turn / 2), lowest, place[0], place[1]


@kernel
def _turned(x: float, y: float, rx: float, ry: float, cos: float, sin: float, turn: float) -> tuple:
    """The ring's point at about `turn` radians past an angle. This form is exact, and needs no sine."""
    scale = 1 / (4 + turn * turn)
    along, aside = (4 - turn * turn) * scale, 4 * turn * scale
    return x + rx * (cos * along - sin * aside), y + ry * (sin * along + cos * aside)


@kernel
def _lowest(address: int, ring: tuple, enough: float, at: Array, out: Array, heights: Array) -> tuple:
    """The signed loss and the place of the ring's lowest point, or of a sample that is below `enough`.

    It also tells whether the loss is finite on the whole ring.
    """
    x, y, rx, ry, sign = ring
    for i in range(_SAMPLES):
        at[0, i], at[1, i] = x + rx * _COS[i], y + ry * _SIN[i]
    evaluate_block(address, at, out, _SAMPLES)
    best, whole = 0, True
    for i in range(_SAMPLES):
        finite = math.isfinite(out[VALUE, i])
        heights[i], whole = sign * out[VALUE, i] if finite else np.inf, whole and finite
        best = i if heights[i] < heights[best] else best
    lowest, low_x, low_y = heights[best], at[0, best], at[1, best]
    if lowest < enough:
        return lowest, low_x, low_y, whole
    dips = np.full(_SAMPLES, np.inf)
    for i in range(_SAMPLES):
        if heights[i - 1] > heights[i] <= heights[(i + 1) % _SAMPLES]:
            dips[i] = heights[i]
    for _dip in range(_DIPS):
        for i in range(_SAMPLES):
            best = i if i == 0 or dips[i] < dips[best] else best
        if dips[best] == np.inf:
            break
        dips[best] = np.inf
        floor = _floor_of_dip(address, ring, _TURN[best], 2 * np.pi / _SAMPLES, at, out)
        if floor[1] < lowest:
            _angle, lowest, low_x, low_y = floor
    return lowest, low_x, low_y, whole


@kernel
def floors(address: int, ring: tuple, angles: Array, width: float) -> Array:
    """The exact angles of the dips that lie within `width` of these."""
    at, out, exact = np.empty((2, WIDTH)), np.empty((6, WIDTH)), np.empty(angles.size)
    for i in range(angles.size):
        exact[i] = _floor_of_dip(address, ring, angles[i], width, at, out)[0]
    return exact


@inner_kernel
def _lowest_point(address: int, points: Array, radius: Array, sign: float, i: int) -> None:
    at, out, heights = np.empty((2, _SAMPLES)), np.empty((6, _SAMPLES)), np.empty(_SAMPLES)
    ring = points[0, i], points[1, i], radius[0, i], radius[1, i], sign
    _loss, x, y, whole = _lowest(address, ring, -np.inf, at, out, heights)
    points[0, i], points[1, i] = (x, y) if whole else (np.nan, np.nan)


@inner_kernel
def _descend_point(address: int, points: Array, radius: Array, sign: float, reach: float, i: int) -> None:
    at, out, heights = np.empty((2, _SAMPLES)), np.empty((6, _SAMPLES)), np.empty(_SAMPLES)
    x, y, rx, ry = points[0, i], points[1, i], radius[0, i], radius[1, i]
    at[0, 0], at[1, 0] = x, y
    evaluate_block(address, at, out, 1)
    height, size, gone = sign * out[VALUE, 0], 0.25, 0.0
    for _ring in range(_MOST_RINGS):
        if size < EPSILON * (1 + abs(x / rx) + abs(y / ry)) or not gone <= reach:
            break
        lowest, low_x, low_y, whole = _lowest(
            address, (x, y, size * rx, size * ry, sign), height, at, out, heights
        )
        walls = heights.max() - lowest if whole else 0.0
        if lowest < height - 1e-12 * walls:  # Or rounding alone would lead it along a level floor.
            height, x, y = lowest, low_x, low_y
            gone = math.hypot((x - points[0, i]) / rx, (y - points[1, i]) / ry)
            size = min(2 * size, max(1.0, gone / 10))  # A long stride could jump into another basin.
        else:
            size /= 16
    points[0, i], points[1, i] = (x, y) if gone <= reach else (np.nan, np.nan)


@kernel
def _move(
    address: int, points: Array, radius: Array, sign: float, reach: float, share: int, shares: int
) -> None:
    for i in range(share, points.shape[1], shares):
        if reach > 0:
            _descend_point(address, points, radius, sign, reach, i)
        else:
            _lowest_point(address, points, radius, sign, i)


def descend(address: int, points: Array, radius: Array, reach: float, sign: int = 1) -> Array:
    """Move to the lowest point of a ring, again and again, until no ring is lower.

    That follows a curved kink as well as a valley. A point that goes beyond `reach` radii becomes NaN.
    """
    moved = np.array(points, float, order="C")
    if moved.size:
        radii = np.broadcast_to(radius, moved.shape).copy()
        in_shares(
            partial(_move, address, moved, radii, float(sign), float(reach)), moved.shape[1] // _SHARE_POINTS
        )
    return moved


def lowest_points(address: int, centres: Array, radius: Array, sign: int = 1) -> Array:
    """The lowest point of each ring, or NaN where the loss is not finite on all of it."""
    return descend(address, centres, radius, 0, sign)
