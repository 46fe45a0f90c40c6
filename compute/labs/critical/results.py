"""What the jobs of the Critical points lab give."""

from dataclasses import dataclass

import numpy as np

from compute.runs.results import Run
from compute.surfaces.grid import Point, Surface

Array = np.ndarray


@dataclass(frozen=True, eq=False)
class Reading:
    """The loss and its derivatives at the probe."""

    formula: str
    at: Point
    value: float
    gradient: Array
    hessian: Array
    eigenvalues: Array  # Ascending.
    eigenvectors: Array  # In rows.
    kind: str  # A kind of critical point, or `slope`, `flat`, `kink` or `undefined`.

    @property
    def is_critical(self) -> bool:
        return self.kind in ("minimum", "maximum", "saddle", "degenerate")

    @property
    def can_escape(self) -> bool:
        return self.kind != "undefined" and bool(self.eigenvalues[0] < 0)


@dataclass(frozen=True, eq=False)
class Taylor:
    reading: Reading
    offset: Point  # θ − θ′
    terms: tuple[float, float, float]  # The constant, the gradient's and the Hessian's; 0 where left out.
    order: int
    actual: float
    sheet: Surface  # The approximation near the probe.
    distances: Array  # Along the line from θ′ through θ, as multiples of the offset.
    losses: Array
    approximations: Array

    @property
    def estimate(self) -> float:
        return sum(self.terms)

    @property
    def error(self) -> float:
        return self.actual - self.estimate


@dataclass(frozen=True, eq=False)
class Slice:
    direction: Array  # A unit vector v.
    losses: Array
    slope: float  # vᵀg
    curvature: float  # vᵀHv
    shape: str  # At the probe: `minimum`, `maximum`, `level` or `slope`.


@dataclass(frozen=True, eq=False)
class Slices:
    reading: Reading
    offset: Point
    distances: Array
    slices: tuple[Slice, Slice, Slice]  # Along the two eigenvectors, and along the offset.


@dataclass(frozen=True, eq=False)
class Ring:
    reading: Reading
    radius: float
    angles: Array  # In degrees, ascending from 0 to 360.
    points: Array
    rises: Array  # The loss there less the loss at the centre.
    shape: str  # `minimum`, `maximum`, `saddle`, `valley`, `ridge`, `slope`, `level` or `undefined`.
    ways_down: int


@dataclass(frozen=True, eq=False)
class Working:
    """The Hessian by hand. The formulas are LaTeX."""

    reading: Reading
    loss: str
    gradient: tuple[str, ...]
    hessian: tuple[str, ...]
    u: Array  # The lower eigenvalue's eigenvector, with its larger entry 1 in size.
    step: float
    stepped_loss: float  # At the probe plus `step` times u.

    @property
    def form(self) -> float:
        """uᵀHu"""
        return float(self.reading.eigenvalues[0] * (self.u @ self.u))

    @property
    def estimate(self) -> float:
        slope = float(self.u @ self.reading.gradient)
        return self.reading.value + self.step * slope + self.step**2 * self.form / 2


@dataclass(frozen=True, eq=False)
class Descents:
    reading: Reading
    runs: dict[str, Run]  # By method: `gd`, `noise`, `momentum`, `eigenvector` or `newton`.
    slides: Array  # For each step of `eigenvector`, whether it went along u.
    saddle: Point | None  # The saddle that the runs meet, if there is one.
    is_maximum: bool  # Whether that point is a maximum instead.
    saddle_loss: float
    loss_range: tuple[float, float] | None  # What matters of the runs that do not blow up.
    escaped: dict[str, int | None]  # The step from which each stays clearly below that saddle.
