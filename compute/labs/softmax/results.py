"""What the jobs of the Softmax lab give."""

from dataclasses import dataclass

import numpy as np

from compute.network.model import Loss
from compute.runs.results import Verdict


@dataclass(frozen=True, eq=False)
class Shares:
    logits: np.ndarray
    right_class: int
    probabilities: np.ndarray
    losses: dict[Loss, float]
    gradients: dict[Loss, np.ndarray]  # With respect to the logits.

    @property
    def probability(self) -> float:
        """That of the right class."""
        return float(self.probabilities[self.right_class])

    @property
    def log_sum(self) -> float:
        """ln Σ exp(y). The sum itself may be too large for a number."""
        return float(np.logaddexp.reduce(self.logits))

    @property
    def lead(self) -> float:
        """How far the right class's logit is above the others together. Its share is the sigmoid of this."""
        others = np.delete(self.logits, self.right_class)
        return float(self.logits[self.right_class] - np.logaddexp.reduce(others))


@dataclass(frozen=True, eq=False)
class LossRun:
    """One loss descended, with the first class as the right one. It keeps only the steps that are drawn."""

    steps: np.ndarray
    points: np.ndarray
    losses: np.ndarray
    gradient_norms: np.ndarray
    probabilities: np.ndarray  # y′₁
    crossing: int | None  # The first step at which y′₁ is above ½.
    verdict: Verdict

    def row(self, step: int) -> int:
        """Where a frame's step is kept; the last row if the run had diverged by then."""
        return int(np.searchsorted(self.steps, step, side="right")) - 1


@dataclass(frozen=True, eq=False)
class Duel:
    timeline: tuple[int, ...]  # The step at each frame.
    descents: dict[Loss, LossRun]
