"""When a difference between two racers counts: on every seed, and by more than chance would give."""

import math
from typing import Literal, NamedTuple

import numpy as np

CLEAR_RATIO = 1.1  # Of two losses, or two sharpnesses.


class Comparison(NamedTuple):
    """Of a racer against another, by their means over the seeds."""

    verdict: Literal["higher", "lower", "unclear", "diverged"]
    own: float
    other: float


def _compared(own: np.ndarray, other: np.ndarray, least: float) -> Comparison:
    means = float(own.mean()), float(other.mean())
    if math.isnan(sum(means)):
        return Comparison("diverged", *means)
    if abs(means[0] - means[1]) <= least or not ((own > other).all() or (own < other).all()):
        return Comparison("unclear", *means)
    return Comparison("higher" if means[0] > means[1] else "lower", *means)


def compare_sizes(own: np.ndarray, other: np.ndarray) -> Comparison:
    return _compared(own, other, (CLEAR_RATIO - 1) * min(abs(own.mean()), abs(other.mean())))


def compare_accuracies(own: np.ndarray, other: np.ndarray, examples: int) -> Comparison:
    """A difference must be over twice the standard error of an accuracy on that many examples."""
    share = (own.mean() + other.mean()) / 2
    return _compared(own, other, 2 * math.sqrt(max(share * (1 - share), 1 / examples) / examples))


def hoeffding_gap(parameters: int, bits: int, examples: int, delta: float = 0.05) -> float:
    """The ε at which 2|H| exp(−2Nε²) = δ, with one h for each setting of the parameters' bits."""
    return math.sqrt((parameters * bits * math.log(2) + math.log(2 / delta)) / (2 * examples))
