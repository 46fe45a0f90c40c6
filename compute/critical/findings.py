"""What the search for critical points gives."""

from dataclasses import dataclass

import numpy as np

from compute.surfaces.grid import Bounds, Point

Array = np.ndarray


@dataclass(frozen=True, eq=False)
class CriticalCurve:
    points: Array  # n × 2, in order. Where curves cross, the line doubles back to cover every branch.
    value: float
    kind: str  # `minimum` or `maximum` if the loss rises or falls on both sides, else `degenerate`.


@dataclass(frozen=True)
class Corner:
    """A minimum or maximum at a kink. It has no gradient, so it is not a critical point."""

    at: Point
    value: float
    kind: str


@dataclass(frozen=True, eq=False)
class Findings:
    """The arrays have a row for each isolated critical point."""

    formula: str
    domain: Bounds
    at: Array
    values: Array
    kinds: Array  # `minimum`, `maximum`, `saddle` or `degenerate`
    hessians: Array
    eigenvalues: Array
    escapes: Array  # The unit eigenvector of the lower eigenvalue.
    curves: tuple[CriticalCurve, ...]
    corners: tuple[Corner, ...]
    creases: tuple[Corner, ...]  # Some points of each kink that is a whole curve of minima or maxima.
    flat_share: float  # Of the domain, where the gradient and the Hessian are zero to the last digit.
    crowded: bool  # The surface is too fine or too flat for the search, which has probably missed some.

    def count(self, kind: str) -> int:
        return int((self.kinds == kind).sum())
