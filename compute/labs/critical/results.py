"""What the jobs of the Critical points lab give."""

from dataclasses import dataclass

import numpy as np

from compute.core.i18n import N_
from compute.runs.results import Run
from compute.surfaces.grid import Point, Surface

Array = np.ndarray

METHODS = {
    "gd": N_("Gradient descent"),
    "noise": N_("With noise"),
    "momentum": N_("Momentum"),
    "eigenvector": N_("Eigenvector step"),
    "newton": N_("Newton"),
}


@dataclass(frozen=True, eq=False)
class Reading:
    """The loss and its derivatives at the probe."""

    formula: str
    at: Point
    kind: str  # A kind of critical point, or `slope`, `flat`, `too_flat`, `kink` or `undefined`.
    value: float
    gradient: Array
    hessian: Array
    eigenvalues: Array  # Ascending.
    eigenvectors: Array  # In rows.

    @property
    def is_critical(self) -> bool:
        return self.kind in ("minimum", "maximum", "saddle", "degenerate")

    @property
    def can_escape(self) -> bool:
        return self.kind != "undefined" and bool(self.eigenvalues[0] < 0)


@dataclass(frozen=True, eq=False)
class AtProbe:
    reading: Reading


@dataclass(frozen=True, eq=False)
class Taylor(AtProbe):
    offset: Point  # θ − θ′
    terms: tuple[float, ...]  # The constant, the gradient's and the Hessian's; 0 where left out.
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
class Slices(AtProbe):
    offset: Point
    distances: Array
    slices: tuple[Slice, ...]  # Along the two eigenvectors, and along the offset.


@dataclass(frozen=True, eq=False)
class Ring(AtProbe):
    radius: float
    angles: Array  # In degrees, ascending from 0 to 360.
    points: Array
    rises: Array  # The loss there less the loss at the centre.
    shape: (
        str  # `minimum`, `maximum`, `saddle`, `valley`, `ridge`, `slope`, `level`, `too_flat`, `undefined`.
    )
    ways_down: int


@dataclass(frozen=True, eq=False)
class Working(AtProbe):
    """The Hessian by hand. The formulas are LaTeX."""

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
class Descents(AtProbe):
    runs: dict[str, Run]  # By the keys of `METHODS`.
    slides: Array  # For each step of `eigenvector`, whether it went along u.
    saddle: Point | None  # The saddle that the runs meet, if there is one.
    is_maximum: bool  # Whether that point is a maximum instead.
    saddle_loss: float
    loss_range: tuple[float, float] | None  # What matters of the runs that do not blow up.
    escaped: dict[str, int]  # Of those that get clearly below that saddle to stay, the step.
