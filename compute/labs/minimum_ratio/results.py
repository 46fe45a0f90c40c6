"""What the jobs of the Minimum ratio lab give."""

from dataclasses import dataclass

import numpy as np

from compute.core.jobs import Increment
from compute.surfaces.grid import Surface

Array = np.ndarray
GROUPS = 5  # Runs are compared by fifths of the loss.
NEGATIVE, FLAT, POSITIVE = range(3)


def sign_counts(eigenvalues: Array, tolerance: float) -> Array:
    """How many along the last axis are negative, flat and positive. NaN is none of them."""
    kinds = eigenvalues < -tolerance, abs(eigenvalues) <= tolerance, eigenvalues > tolerance
    return np.stack([kind.sum(axis=-1) for kind in kinds], axis=-1)


@dataclass(frozen=True)
class Runs:
    """Where the networks that have finished ended up, in order. A diverged one has NaN throughout."""

    losses: Array
    gradient_norms: Array
    scales: Array
    steps: Array
    eigenvalues: Array  # A row per run, ascending.
    gradient_tolerance: float

    def __len__(self) -> int:
        return len(self.losses)

    def columns(self) -> tuple[Array, Array, Array, Array, Array]:
        return self.losses, self.gradient_norms, self.scales, self.steps, self.eigenvalues

    def first(self, count: int) -> "Runs":
        losses, norms, scales, steps, eigenvalues = (column[:count] for column in self.columns())
        return Runs(losses, norms, scales, steps, eigenvalues, self.gradient_tolerance)

    @property
    def diverged(self) -> Array:
        return np.isnan(self.losses)

    @property
    def settled(self) -> Array:
        """Whether each reached a small gradient."""
        return self.gradient_norms < self.gradient_tolerance

    def ratios(self, tolerance: float) -> Array:
        """The minimum ratio: positive eigenvalues ÷ all eigenvalues."""
        return np.where(self.diverged, np.nan, (self.eigenvalues > tolerance).mean(axis=1))

    def fifths(self) -> list[Array]:
        """The runs that did not diverge, from the lowest losses to the highest; none if they are too few."""
        order = np.argsort(self.losses, kind="stable")[: len(self) - self.diverged.sum()]
        return np.array_split(order, GROUPS) if len(order) >= GROUPS else []


@dataclass(frozen=True)
class MoreRuns(Increment[Runs]):
    new: Runs

    def added_to(self, result: Runs) -> Runs:
        pairs = zip(result.columns(), self.new.columns(), strict=True)
        losses, norms, scales, steps, eigenvalues = map(np.concatenate, pairs)
        return Runs(losses, norms, scales, steps, eigenvalues, result.gradient_tolerance)


@dataclass(frozen=True)
class ChosenRun:
    """One network from close by."""

    index: int
    run: Runs  # Of this one alone.
    examples: Array  # Rows of x and the target.
    fit: Array  # Rows of x and the network's output.
    ranks: tuple[int, int]  # Of the slice's eigenvectors, from 0.
    slice: Surface  # The loss along them.


@dataclass(frozen=True)
class LongerTraining:
    """The first few networks, trained on without stopping at a small gradient."""

    steps: Array
    lowest: Array  # Each one's lowest eigenvalue after those steps, a row per network; NaN once it diverges.

    def typical(self) -> Array:
        """The median at each step, of the networks that never diverged."""
        whole = self.lowest[np.isfinite(self.lowest).all(axis=1)]
        return np.median(whole, axis=0) if len(whole) else np.full(len(self.steps), np.nan)
