"""A line through two columns of a table: its loss as a bowl over w and b, and runs on that bowl."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compute.data.examples import Coding
from compute.optimizers.racer import Racer
from compute.surfaces.grid import Bounds, Point, Surface, grid

Array = np.ndarray
ARRIVED = 1e-3  # A loss this far above the least, as a share of the target's variance, is the best fit.


@dataclass(frozen=True)
class Bowl:
    """The mean of (w x + b − ŷ)² over the examples depends on these five numbers alone."""

    x_mean: float
    x_deviation: float
    target_mean: float
    target_deviation: float
    correlation: float

    @property
    def best(self) -> Point:
        w = self.correlation * self.target_deviation / self.x_deviation
        return w, self.target_mean - w * self.x_mean

    @property
    def least_loss(self) -> float:
        return max(0.0, 1 - self.correlation**2) * self.target_deviation**2

    @property
    def tolerance(self) -> float:
        return ARRIVED * self.target_deviation**2

    @np.errstate(all="ignore")
    def excess(self, w: Any, b: Any) -> Any:
        """The loss above the least. The line's tilt and its height at the mean of x each add a square."""
        tilt, height = np.subtract(w, self.best[0]), np.multiply(w, self.x_mean) + b - self.target_mean
        return (tilt * self.x_deviation) ** 2 + height**2

    def loss(self, w: Any, b: Any) -> Any:
        return self.least_loss + self.excess(w, b)

    @property
    def curvatures(self) -> tuple[float, float]:
        """The Hessian's eigenvalues. The small one comes from the determinant, which does not cancel."""
        squares, mean = self.x_deviation**2 + self.x_mean**2, self.x_mean
        large = squares + 1 + float(np.hypot(squares - 1, 2 * mean))
        return 4 * self.x_deviation**2 / large, large

    @property
    def elongation(self) -> float:
        """A contour's length over its width."""
        small, large = self.curvatures
        return (large / small) ** 0.5

    @property
    def scaled(self) -> "Bowl":
        """For the input (x − mean) / s.d."""
        return Bowl(0.0, 1.0, self.target_mean, self.target_deviation, self.correlation)

    def to_scaled(self, w: Any, b: Any) -> tuple[Any, Any]:
        """The same line, as a function of the scaled input."""
        return w * self.x_deviation, b + w * self.x_mean

    def from_scaled(self, w: Any, b: Any) -> tuple[Any, Any]:
        return w / self.x_deviation, b - w / self.x_deviation * self.x_mean

    @property
    def usual_start(self) -> Point:
        """A poor line that still crosses the examples: too low, and tilted the wrong way."""
        tilt = -0.4 if self.correlation >= 0 else 0.4
        return self.from_scaled(tilt * self.target_deviation, self.target_mean - self.target_deviation)

    @property
    def usual_domain(self) -> Bounds:
        """It holds the best fit and the usual start. With a scaled input it is square."""
        reach = 1.9 * self.target_deviation
        w_reach = reach / self.x_deviation
        b_reach, (w, b) = float(np.hypot(reach, w_reach * self.x_mean)), self.best
        return (w - w_reach, w + w_reach), (b - b_reach, b + b_reach)

    def surface(self, domain: Bounds | None, variables: tuple[str, str]) -> Surface:
        domain = domain or self.usual_domain
        return Surface.of(self.loss(*grid(domain)), domain, variables)


@dataclass(frozen=True, eq=False)
class LineRun:
    racer: Racer
    rate: float  # The best that was found for it on this bowl.
    points: Array  # The start, then (w, b) after each step, in its own bowl's terms.
    excess: Array
    arrival: int | None  # The step from which it stays at the best fit.


@dataclass(frozen=True, eq=False)
class Pair:
    """Two columns of numbers, in the rows that have both."""

    file: str
    choices: tuple[str, ...]  # The keys of all columns that could be either.
    coding: Coding
    x: Array  # Some of the examples, to draw.
    targets: Array
    bowl: Bowl

    @property
    def input(self) -> str:
        return self.coding.inputs[0].key

    @property
    def target(self) -> str:
        return self.coding.target.key


@dataclass(frozen=True, eq=False)
class LineFit:
    pair: Pair
    start: Point
    raw: tuple[LineRun, ...] = ()  # These are empty unless there is a race.
    scaled: tuple[LineRun, ...] = ()
