"""What kind of point this is, and what lies within reach of it. Every lab asks here.

A minimum needs evidence: a zero gradient with two positive eigenvalues, a ring that is higher all round, or
a valley whose floor has no slope. A gradient that is merely small is none.
"""

from typing import NamedTuple

import numpy as np

from compute.critical import newton, rings
from compute.critical.curvature import by_signs, spectrum
from compute.critical.ground import Ground
from compute.critical.judge import Judge, directions

Array = np.ndarray

# The radii of the rings, as shares of the judge's span. The last small one decides what a valley is.
_SMALL_RINGS = 0.004 * 8.0 ** np.arange(-5, 1)
_LARGE_RINGS = 0.004 * 8.0 ** np.arange(1, 4)


class Places(NamedTuple):
    """Points in columns, with the judge's finding for each."""

    at: Array
    ground: Array
    doubt: Array  # How far off each coordinate may be; infinite on a curve of minima or maxima.

    def where(self, chosen: Array) -> "Places":
        return Places(self.at[:, chosen], self.ground[chosen], self.doubt[:, chosen])

    def put(self, columns: Array, other: "Places") -> None:
        self.at[:, columns], self.ground[columns], self.doubt[:, columns] = other

    @property
    def on_curve(self) -> Array:
        return np.isinf(self.doubt[0])


def slopes(points: Array) -> Places:
    return Places(points.copy(), np.full(points.shape[1], Ground.SLOPE, np.int8), np.zeros(points.shape))


def _ring_signs(judge: Judge, points: Array, radii: Array, sign: int) -> tuple[Array, Array]:
    """As [point, ring]: whether the lowest point is above the centre, level or below; and where it is."""
    centres = np.repeat(points, len(radii), axis=1)
    radius = judge.span * np.tile(radii, points.shape[1])
    lowest = rings.lowest_points(judge.address, centres, radius, sign).reshape(2, -1, len(radii))
    rises = judge.rises(points[:, :, None], lowest)
    # A gradient that passes for zero may still be a slope, and so explain a small fall.
    explained = 8 * (judge.gradient_error(points)[:, :, None] * np.abs(lowest - points[:, :, None])).sum(
        axis=0
    )
    return np.where((sign * rises < 0) & (np.abs(rises) < explained), 0, np.sign(rises)), lowest


def _is_floor(judge: Judge, points: Array) -> Array:
    """Whether these points of a valley's floor have no slope along it."""
    settled = newton.settled(judge, points, 1e-3, 1e-3, newton.ACROSS)[0]
    return judge.is_level(settled) | (judge.has_kinks and ~judge.is_smooth(points))


def _is_bounded(judge: Judge, points: Array) -> Array:
    """Whether the loss comes to a value at the point. At a pole or a jump, it does not."""
    steps = judge.span[:, :, None] * directions(3)[:, :, None] * [1e-8, 1e-4]
    centres = points[:, :, None, None]
    near, far = np.abs(judge.rises(centres, centres + steps[:, None])).max(axis=1).T
    return near <= 0.15 * far


def _by_rings(judge: Judge, points: Array, radii: Array) -> Places:
    """The smallest ring that tells anything decides. `FLAT` is left where none does."""
    (least, dips), (most, peaks) = (_ring_signs(judge, points, radii, sign) for sign in (1, -1))
    kinds = np.select(
        [np.isnan(least + most), least > 0, most < 0, (least < 0) & (most > 0)],
        [Ground.LOST, Ground.MINIMUM, Ground.MAXIMUM, Ground.SADDLE],
        Ground.FLAT,
    )
    saturated = judge.is_saturated(points)
    kinds[saturated & (kinds[:, -1] == Ground.SADDLE), -1] = Ground.FLAT  # A tail steepens so far out.
    first, rows = (kinds != Ground.FLAT).argmax(axis=1), np.arange(points.shape[1])
    found = Places(points, kinds[rows, first].astype(np.int8), judge.span * radii[first])
    # Where the rings reach the edge of where the loss is defined, the last whole one has to do.
    broken = found.ground == Ground.LOST
    last = np.where(broken, first - 1, len(radii) - 1)
    found.ground[broken & (first > 0)] = Ground.FLAT
    untold = np.flatnonzero(found.ground == Ground.FLAT)
    if untold.size and radii is _SMALL_RINGS:
        untold = untold[~saturated[untold]]
        low, high = least[untold, last[untold]], most[untold, last[untold]]
        floors = np.where(low < 0, peaks[:, untold, last[untold]], dips[:, untold, last[untold]])
        real = _is_floor(judge, floors)
        on_curve = untold[real & (low != high)]
        found.ground[on_curve] = np.where(low < 0, Ground.MAXIMUM, Ground.MINIMUM)[real & (low != high)]
        found.doubt[:, on_curve] = np.inf
        # A floor with a slope that is too faint to show in the loss may show it further out.
        faint = untold[~real & ~broken[untold]]
        if faint.size:
            found.put(faint, _by_rings(judge, points[:, faint], _LARGE_RINGS))
    return found


@np.errstate(all="ignore")
def classify(judge: Judge, points: Array) -> Places:
    """The `Ground` at exactly these points."""
    found = slopes(points)
    if not points.size:
        return found
    level = judge.is_level(points)
    smooth = judge.is_smooth(points) if judge.has_kinks else np.ones_like(level)
    singular, found.doubt[:] = judge.singularity(points)
    regular = level & smooth & ~singular
    eigenvalues = spectrum(judge.formula.derivatives(*points[:, regular]).hessian)[0]
    found.ground[regular] = by_signs(eigenvalues, Ground.MINIMUM, Ground.MAXIMUM, Ground.SADDLE)
    if (rest := np.flatnonzero(~regular)).size:
        found.put(rest, _by_rings(judge, points[:, rest], _SMALL_RINGS))
        found.ground[rest[~_is_bounded(judge, points[:, rest])]] = Ground.SLOPE
        sloping = ~level & smooth
        unproven = np.isin(found.ground, (Ground.SADDLE, Ground.FLAT)) | found.on_curve
        found.ground[(found.ground == Ground.LOST) | (sloping & unproven)] = Ground.SLOPE
    return found


def _within(points: Array, others: Array, radius: Array) -> Array:
    return np.hypot(*(others - points) / radius) <= 1


def _polished(judge: Judge, points: Array, radius: Array) -> tuple[Array, Array]:
    """Where Newton's method finds a zero gradient within `radius`, that point; and whether it does."""
    places, left = points.copy(), np.arange(points.shape[1])
    reach = float((radius / judge.span).max(initial=0))
    for way in (newton.STRAIGHT, newton.ACROSS, newton.ALONG):
        if left.size:
            settled = newton.settled(judge, points[:, left], reach, reach, way)[0]
            near = np.flatnonzero(_within(points[:, left], settled, radius[:, left]))
            near = near[judge.is_level(settled[:, near])]
            places[:, left[near]], left = settled[:, near], np.delete(left, near)
    return places, ~np.isin(np.arange(points.shape[1]), left)


@np.errstate(all="ignore")
def critical_near(judge: Judge, points: Array, radius: Array) -> Places:
    """The point with a zero gradient that lies within `radius` of each, if Newton's method finds one."""
    found = slopes(points)
    places, level = _polished(judge, points, np.broadcast_to(radius, points.shape))
    found.put(level, classify(judge, places[:, level]))
    return found


@np.errstate(all="ignore")
def bottoms(judge: Judge, points: Array, stride: Array, reach: float, sign: int = 1) -> Places:
    """What lies at the end of the way down from each point, or with `sign` −1 up, within `reach` strides."""
    found, ends = slopes(points), rings.descend(judge.address, points, stride, reach, sign)
    if (stayed := np.isfinite(ends[0])).any():
        ends = ends[:, stayed]
        polished = _polished(judge, ends, np.broadcast_to(_SMALL_RINGS[-1] * judge.span, ends.shape))[0]
        no_worse = sign * judge.rises(ends, polished) <= 0
        found.put(stayed, classify(judge, np.where(no_worse, polished, ends)))
    return found


@np.errstate(all="ignore")
def locate(judge: Judge, points: Array, radius: Array) -> Places:
    """What lies within `radius` of the points where runs ended, and where it is."""
    radius = np.broadcast_to(radius, points.shape)
    found = critical_near(judge, points, radius)
    finite = np.isfinite(judge.formula.value(*points)) & np.isfinite(points).all(axis=0)
    found.ground[~finite] = Ground.LOST
    if (rest := np.flatnonzero(found.ground == Ground.SLOPE)).size:
        below = bottoms(judge, points[:, rest], radius[:, rest] / 2, 3)
        near = (below.ground == Ground.MINIMUM) & _within(points[:, rest], below.at, radius[:, rest])
        found.put(rest[near], below.where(near))
    return found


@np.errstate(all="ignore")
def is_on_kink(judge: Judge, points: Array, radius: Array) -> Array:
    """Whether a kink leads downhill from within `radius` of each point."""
    if not judge.has_kinks:
        return np.zeros(points.shape[1], bool)
    return ~judge.is_smooth(rings.lowest_points(judge.address, points, radius))
