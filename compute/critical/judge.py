"""Whether a gradient is zero and a Hessian singular, as far as doubles can tell.

There is no fixed tolerance. Each number is compared with a bound on its own rounding error, so scaling or
moving a formula changes no verdict, and a gradient that is merely tiny is not zero.
"""

from functools import cached_property, lru_cache

import numpy as np

from compute.formula import Formula, parse
from compute.formula.compiled import block_function
from compute.formula.derivative_table import rounding_errors
from compute.formula.program import Program
from compute.formula.tree import Node, X, Y, in_order
from compute.surfaces.grid import Bounds

Array = np.ndarray

_SLACK = 8 * np.finfo(float).eps
_SMALLEST = 1e-300  # Smaller numbers start to lose their digits.
_KINKS = ("abs", "relu", "min", "max", "sqrt")
_SATURATED = 12  # Beyond this exponent, the rounding of other terms may hide a tail's slope.


def directions(count: int) -> Array:
    """Unit vectors in columns, turned so that none lies along an axis or a diagonal."""
    angles = 0.2137 + np.arange(count) * 2 * np.pi / count
    return np.array([np.cos(angles), np.sin(angles)])


class Judge:
    """Points are columns. Lengths called `unit` are shares of the domain's width and height."""

    def __init__(self, formula: Formula, domain: Bounds) -> None:
        self.formula = formula
        self.low, high = np.array(domain).T[:, :, None]
        self.span = high - self.low
        blur = {axis: Node("abs", axis) + span for axis, span in zip((X, Y), self.span.flat, strict=True)}
        slopes = formula.gradient_trees
        self._errors = Program([*slopes, *rounding_errors([*slopes, formula.tree], blur), formula.tree])
        nodes = [node for node in in_order([formula.tree]) if node.varies]
        has_roots = any(node.op == "pow" and not _is_whole(node.args[1]) for node in nodes)
        self.has_kinks = has_roots or any(node.op in _KINKS for node in nodes)
        self._exponents = [exponent for node in nodes if (exponent := _tail_exponent(node))]
        self.has_tails = bool(self._exponents)

    @cached_property
    def address(self) -> int:
        """Of the compiled formula, with its gradient and Hessian."""
        return block_function(self.formula, 6)

    @cached_property
    def _tails(self) -> Program:
        return Program(self._exponents)

    def unit(self, points: Array) -> Array:
        return (points - self.low) / self.span

    def inside(self, points: Array) -> Array:
        margin = 1e-9 + _SLACK * np.abs(points) / self.span
        return (np.abs(self.unit(points) - 0.5) <= 0.5 + margin).all(axis=0)

    def gradient_error(self, points: Array) -> Array:
        return _SLACK * self._errors(*points)[2:4]

    def value_error(self, points: Array) -> Array:
        return _SLACK * self._errors(*points)[4]

    @np.errstate(all="ignore")
    def rises(self, centres: Array, points: Array) -> Array:
        """The loss at `points` less the loss at `centres`, or zero where that is only rounding error."""
        rises = self.formula.value(*points) - self.formula.value(*centres)
        return np.where(np.abs(rises) <= self._noise(points) + self._noise(centres), 0, rises)

    def _noise(self, points: Array) -> Array:
        """The median of three errors: exactly on a kink the bound is 0, and just beside a root's tip huge."""
        nudge = (_SLACK * (np.abs(points.T) + self.span.ravel()) * directions(1).ravel()).T
        errors = np.sort(self.value_error(points[..., None] + nudge[..., None] * [-1, 0, 1]))
        return np.nan_to_num(errors[..., 1]) + _SMALLEST

    def is_saturated(self, points: Array) -> Array:
        """Whether some exp, tanh or sigmoid is so far out on its tail that its slope may have been lost."""
        return (np.abs(self._tails(*points)) > _SATURATED).any(axis=0)

    def is_level(self, points: Array) -> Array:
        rows = self._errors(*points)
        return (np.abs(rows[:2]) <= np.fmax(_SLACK * rows[2:4], 0)).all(axis=0) & np.isfinite(
            rows[[0, 1, 5]]
        ).all(axis=0)

    @np.errstate(all="ignore")
    def is_smooth(self, points: Array) -> Array:
        """Whether the slope fades on the way in. At a kink it stays, and at a pole it grows."""
        step = np.maximum(1e-9 * self.span, 64 * _SLACK * np.abs(points))
        smooth = np.ones(points.shape[1], bool)
        for way in directions(3).T[:, :, None]:
            near, far = (self.formula.gradient(*(points + k * step * way)) * self.span for k in (1, 1e4))
            grows = (np.abs(near) > 0.5 * np.abs(far)).any(axis=0)
            suspects = np.flatnonzero(grows & (np.abs(near).max(axis=0) > 0.5 * np.abs(far).max(axis=0)))
            smooth[suspects] &= self.is_level((points + step * way)[:, suspects])
        return smooth

    def is_on_plateau(self, points: Array, unit_radius: float) -> Array:
        """Whether a level area, and not just a curve, is within reach."""
        flat, before = np.zeros((2, points.shape[1]), bool)
        ways = directions(12).T[:, :, None]
        for way in [*ways, ways[0]]:
            now = np.zeros_like(flat)
            now[~flat] = self.is_level(points[:, ~flat] + unit_radius * self.span * way)
            flat, before = flat | (now & before), now
        return flat

    def _determinant(self, points: Array, size: Array) -> Array:
        (a, b), (_b, c) = self.formula.derivatives(*points).hessian / size
        return a * c - b * b

    @np.errstate(all="ignore")
    def singularity(self, points: Array) -> tuple[Array, Array]:
        """For level points: whether H may be singular there, and how far off each coordinate may be.

        The gradient's error leaves the place uncertain by H⁻¹ times that error. H counts as invertible
        only if its determinant is much the same throughout that uncertainty.
        """
        hessian = self.formula.derivatives(*points).hessian
        size = np.abs(hessian).max(axis=(0, 1))
        (a, b), (_b, c) = hessian / size
        determinant = a * c - b * b
        errors = (4 * self.gradient_error(points) + np.finfo(float).tiny) / size
        shifts = np.array([[c, -b], [-b, a]]) * errors[:, None] / determinant
        steady = np.abs(determinant) > 16 * _SLACK * (np.abs(a * c) + b * b)
        for shift in (*shifts, *-shifts):
            steady &= np.abs(self._determinant(points + shift, size) / determinant - 1) < 0.2
        doubt = np.abs(shifts).sum(axis=0)
        return ~(steady & (doubt < 0.01 * self.span).all(axis=0)), doubt

    @np.errstate(all="ignore")
    def hessians(self, points: Array, singular: Array) -> tuple[Array, Array]:
        """H at level points, and whether it is singular after all.

        At the centre of sin(r)/r, dividing 0 by 0 wrecks H; but there it is the same from every side.
        """
        hessians = self.formula.derivatives(*points).hessian
        singular = singular | ~(np.abs(self._determinant(points, np.abs(hessians).max(axis=(0, 1)))) > 0)
        suspects = np.flatnonzero(singular)
        ways = np.hstack([1e-4 * directions(4), 2e-4 * directions(4)]) * self.span
        around = self.formula.derivatives(*(points[:, suspects, None] + ways[:, None])).hessian
        mean = around.mean(axis=-1)
        (a, b), (_b, c) = mean
        softest = np.abs(a * c - b * b) / np.abs(mean).max(axis=(0, 1))
        change = np.abs(around - mean[..., None]).max(axis=(0, 1, 3))
        steady = (change < 0.01 * softest) & (softest > 1e-9 * np.abs(mean).max(axis=(0, 1)))
        hessians[..., suspects[steady]], singular[suspects[steady]] = mean[..., steady], False
        return hessians, singular

    def rounded(self, points: Array, digits: int) -> Array:
        """To this many digits after the span's first."""
        places = digits - np.floor(np.log10(self.span.ravel())).astype(int)
        return np.array([np.round(row, place) for row, place in zip(points, places, strict=True)]) + 0.0

    def tidied(self, points: Array, doubt: Array) -> Array:
        """The roundest numbers within `doubt` that are level too, so that the origin is exactly 0."""
        tidy = points
        for digits in (12, 9, 6, 4, 3, 2, 1, 0):
            rounded = self.rounded(points, digits)
            trial = np.where(np.abs(rounded - points) <= doubt, rounded, tidy)
            changed = np.flatnonzero((trial != tidy).any(axis=0))
            kept = changed[self.is_level(trial[:, changed])] if changed.size else changed
            tidy = tidy.copy()
            tidy[:, kept] = trial[:, kept]
        return tidy


def _tail_exponent(node: Node) -> Node | None:
    """The u for which the node's slope, or that of its reciprocal, can fade like exp(−|u|)."""
    match node.op, node.args:
        case "exp" | "expm1" | "softplus" | "sigmoid" | "cosh" | "sinh", (u,):
            return u
        case "tanh", (u,):
            return 2 * u
        case "pow", (base, u) if u.varies:
            return u * Node("log", base)
    return None


def _is_whole(exponent: Node) -> bool:
    exponent = exponent.args[0] if exponent.op == "neg" else exponent
    return exponent.op == "number" and exponent.value.is_integer()


@lru_cache(maxsize=16)
def judge_of(formula: str, domain: Bounds) -> Judge:
    return Judge(parse(formula), domain)
