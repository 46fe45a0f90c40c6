"""A loss of two variables, sampled on a grid."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

GRID_SIZE = 201  # Odd, so that a centred domain samples its middle.
Point = tuple[float, float]
Bounds = tuple[tuple[float, float], tuple[float, float]]


def grid(domain: Bounds, size: int = GRID_SIZE) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of size × size points that include the corners, one row per y, ascending."""
    x, y = np.meshgrid(np.linspace(*domain[0], size), np.linspace(*domain[1], size))
    return x, y


def interpolated(values: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Bilinear, at finite shares u of a grid's width and v of its height. Beyond an edge, the edge."""
    rows, columns = values.shape
    x, y = np.clip(u, 0, 1) * (columns - 1), np.clip(v, 0, 1) * (rows - 1)
    i, j = np.minimum(x.astype(int), columns - 2), np.minimum(y.astype(int), rows - 2)
    s, t = x - i, y - j
    below = values[j, i] * (1 - s) + values[j, i + 1] * s
    above = values[j + 1, i] * (1 - s) + values[j + 1, i + 1] * s
    return below * (1 - t) + above * t


@dataclass(frozen=True, eq=False)
class Surface:
    values: np.ndarray  # As `grid` lays them out; NaN where there is no finite value.
    domain: Bounds
    variables: tuple[str, str] = ("x", "y")
    formula: str = ""

    @classmethod
    def of(
        cls, values: ArrayLike, domain: Bounds, variables: tuple[str, str] = ("x", "y"), formula: str = ""
    ) -> Self:
        values = np.asarray(values, dtype=float)
        return cls(np.where(np.isfinite(values), values, np.nan), domain, variables, formula)

    def value_at(self, x: Any, y: Any) -> np.ndarray:
        """Interpolated between the grid's points, and NaN outside the domain."""
        (left, right), (bottom, top) = self.domain
        u, v = (np.asarray(x) - left) / (right - left), (np.asarray(y) - bottom) / (top - bottom)
        inside = (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)
        return np.where(
            inside, interpolated(self.values, np.where(inside, u, 0), np.where(inside, v, 0)), np.nan
        )


def window_around(points: np.ndarray) -> tuple[Point, ...]:
    """A range for each column that holds all the rows, with a margin."""
    ranges = []
    for values in points.T:
        low, high = float(values.min()), float(values.max())
        margin = 0.12 * (high - low) if high - low > 1e-9 * abs(high) else max(2.0, abs(high))
        ranges.append((low - margin, high + margin))
    return tuple(ranges)


def points_across(window: tuple[Point, ...], size: int) -> np.ndarray:
    """A grid over one or two ranges, as a row for each point."""
    axes = np.meshgrid(*(np.linspace(*ends, size) for ends in window))
    return np.column_stack([axis.ravel() for axis in axes])
