"""The loss around the probe: its derivatives, Taylor's formula, slices and a ring."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compute.core.jobs import Update
from compute.critical import rings
from compute.critical.classify import classify
from compute.critical.curvature import kinds, spectrum
from compute.critical.ground import Ground
from compute.critical.judge import Judge, judge_of
from compute.labs.critical.results import Reading, Ring, Slice, Slices, Taylor, Working
from compute.surfaces.grid import Bounds, Point, Surface, grid

Array = np.ndarray

_SAMPLES = 161
_SHEET_SIZE = 41
_LEVEL_IN_PLACES = {"valley": Ground.MINIMUM, "ridge": Ground.MAXIMUM}


def _kind(judge: Judge, point: Array) -> str:
    """Any but the kinds that the eigenvalues decide, for which it gives an empty name."""
    if not all(np.isfinite(part).all() for part in judge.formula.derivatives(*point)[:2]):
        return "undefined"
    if not judge.is_level(point)[0]:
        return "slope"
    if judge.has_kinks and not judge.is_smooth(point)[0]:
        return "kink"
    if not judge.singularity(point)[0][0]:
        return ""
    return "flat" if judge.is_on_plateau(point, 0.005)[0] else "degenerate"


def read(judge: Judge, at: Point) -> Reading:
    point = np.array(at)[:, None]
    value, gradient, hessian = judge.formula.derivatives(*point)
    kind = _kind(judge, point)
    singular = np.array([kind in ("degenerate", "flat")])
    if kind == "degenerate":
        hessian, singular = judge.hessians(point, singular)
        kind = ""
    eigenvalues, eigenvectors = spectrum(hessian, singular)
    if kind not in ("slope", "undefined"):
        gradient = np.zeros_like(gradient)  # What is left of it is rounding error.
    if abs(value[0]) <= judge.value_error(point)[0] < np.inf:
        value = np.zeros(1)
    kind = kind or str(kinds(eigenvalues, singular)[0])
    if kind == "degenerate" and classify(judge, point).ground[0] == Ground.FLAT:
        kind = "too_flat"  # As far out on a tail, where the slope has been rounded to zero.
    derivatives = (each[..., 0] for each in (gradient, hessian, eigenvalues, eigenvectors))
    return Reading(judge.formula.text, at, kind, float(value[0]), *derivatives)


@np.errstate(all="ignore")
def _taylor_terms(reading: Reading, dx: Array, dy: Array, order: int) -> list[Array]:
    (gx, gy), ((a, b), (_b, c)) = reading.gradient, reading.hessian
    terms = [reading.value + 0 * dx, dx * gx + dy * gy, (a * dx * dx + 2 * b * dx * dy + c * dy * dy) / 2]
    return [term if power <= order else 0 * dx for power, term in enumerate(terms)]


def taylor(formula: str, domain: Bounds, at: Point, offset: Point, order: int) -> Iterator[Update[Taylor]]:
    judge = judge_of(formula, domain)
    reading, span = read(judge, at), judge.span.ravel()
    radius = max(1.15 * float(np.abs(offset / span).max()), 0.2) * span
    patch = (at[0] - radius[0], at[0] + radius[0]), (at[1] - radius[1], at[1] + radius[1])
    x, y = grid(patch, _SHEET_SIZE)
    heights = np.sum(_taylor_terms(reading, x - at[0], y - at[1], order), axis=0)
    distances = np.linspace(-1.6, 1.6, _SAMPLES)
    dx, dy = np.outer(offset, distances)
    terms = tuple(map(float, _taylor_terms(reading, np.array(offset[0]), np.array(offset[1]), order)))
    actual = float(judge.formula.value(*np.add(at, offset)))
    sheet = Surface.of(heights, patch, judge.formula.labels)
    losses = judge.formula.value(at[0] + dx, at[1] + dy)
    approximations = np.sum(_taylor_terms(reading, dx, dy, order), axis=0)
    yield Update(Taylor(reading, offset, terms, order, actual, sheet, distances, losses, approximations))


@np.errstate(all="ignore")
def _slice(judge: Judge, reading: Reading, direction: Array, distances: Array) -> Slice:
    at = np.array(reading.at)[:, None]
    slope, curvature = float(direction @ reading.gradient), float(direction @ reading.hessian @ direction)
    if abs(curvature) < 1e-13 * np.abs(direction) @ np.abs(reading.hessian) @ np.abs(direction):
        curvature = 0.0
    # The nearest pair of points, one on each side, whose losses can be told from the probe's.
    near = distances[-1] * np.outer(10.0 ** np.arange(-4, 1), [-1, 1])
    rises = judge.rises(at[:, :, None], at[:, :, None] + direction[:, None, None] * near)
    told = next((pair for pair in rises if pair.any()), rises[0])
    sloping = told.any() or abs(slope) > 1e-6 * np.hypot(*reading.gradient)  # g shows what the loss cannot.
    signs = {"minimum": (told > 0).all(), "maximum": (told < 0).all(), "slope": sloping}
    shape = next((name for name, seen in signs.items() if seen), "level")
    losses = judge.formula.value(*(at + np.outer(direction, distances)))
    return Slice(direction, losses, slope, curvature, shape)


def slices(formula: str, domain: Bounds, at: Point, offset: Point) -> Iterator[Update[Slices]]:
    judge = judge_of(formula, domain)
    reading, length = read(judge, at), float(np.hypot(*offset))
    own = np.array(offset) / length if length else np.array([1.0, 0.0])
    distances = np.linspace(-1, 1, _SAMPLES) * (length or 0.01 * judge.span.min())
    cuts = tuple(_slice(judge, reading, way, distances) for way in (*reading.eigenvectors, own))
    yield Update(Slices(reading, offset, distances, cuts))


def _on_ring(at: Point, radius: float, angles: Array) -> Array:
    turns = np.radians(angles)
    return np.array([at[0] + radius * np.cos(turns), at[1] + radius * np.sin(turns)])


def _ring_angles(judge: Judge, at: Point, radius: float) -> Array:
    """Every degree, and the exact angles of the dips and peaks, which may be far narrower than that."""
    angles = np.arange(360.0)
    values = judge.formula.value(*_on_ring(at, radius, angles))
    found = [angles, np.array([360.0])]
    for sign in (1, -1):
        heights = sign * values
        dips = angles[(heights < np.roll(heights, 1)) & (heights <= np.roll(heights, -1))]
        if dips.size <= 24:
            ring = *at, radius, radius, float(sign)
            dips = np.degrees(rings.floors(judge.address, ring, np.radians(dips), np.radians(1)))
        found.append(dips % 360)
    return np.unique(np.concatenate(found))


def _ring_shape(reading: Reading, rises: Array, ways_down: int) -> str:
    if not np.isfinite(rises).all():
        return "undefined"
    higher, lower, level = (rises > 0).any(), (rises < 0).any(), (rises == 0).any()
    if higher and lower:
        return "slope" if ways_down == 1 and reading.kind in ("slope", "too_flat") else "saddle"
    if higher:
        return "valley" if level else "minimum"
    return ("ridge" if level else "maximum") if lower else "level"


@np.errstate(all="ignore")
def _ring(judge: Judge, reading: Reading, radius: float) -> Ring:
    at, angles = reading.at, _ring_angles(judge, reading.at, radius)
    points = _on_ring(at, radius, angles)
    rises = judge.rises(np.array(at)[:, None], points)
    rises[np.abs(rises) < 1e-22 * np.abs(rises).max()] = 0  # A valley's floor is hit only so nearly.
    lower = rises[:-1] < 0
    ways_down = int((lower & ~np.roll(lower, 1)).sum())
    return Ring(reading, radius, angles, points.T, rises, _ring_shape(reading, rises, ways_down), ways_down)


def _is_too_flat(judge: Judge, ring: Ring) -> bool:
    """Where a ring is level with its centre, rounding may have hidden a fall or a rise."""
    kind = ring.reading.kind
    if kind == "too_flat":
        return ring.shape not in ("slope", "undefined")
    if ring.shape not in _LEVEL_IN_PLACES:
        return ring.shape == "level" and kind != "flat"
    if classify(judge, np.array(ring.reading.at)[:, None]).ground[0] == _LEVEL_IN_PLACES[ring.shape]:
        return False
    return _ring(judge, ring.reading, ring.radius / 2).shape != kind  # Or else it is merely too wide.


def ring(formula: str, domain: Bounds, at: Point, radius: float) -> Iterator[Update[Ring]]:
    judge = judge_of(formula, domain)
    found = _ring(judge, read(judge, at), radius)
    yield Update(replace(found, shape="too_flat") if _is_too_flat(judge, found) else found)


def working(formula: str, domain: Bounds, at: Point) -> Iterator[Update[Working]]:
    judge = judge_of(formula, domain)
    reading, loss = read(judge, at), judge.formula
    u = reading.eigenvectors[0] / np.abs(reading.eigenvectors[0]).max()
    step = float(10.0 ** np.floor(np.log10(judge.span.min() / 20)))
    stepped = float(loss.value(*(at + step * u)))
    yield Update(Working(reading, loss.latex, loss.gradient_latex, loss.hessian_latex, u, step, stepped))
