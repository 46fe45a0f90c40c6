"""How likely a training set is to be bad: Hoeffding's inequality, the union bound, and measured shares."""

import math
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from compute.core.numbers import raised, shown

Z_95 = 1.959963984540054


def bound(n: Any, epsilon: Any, hypotheses: int = 1) -> Any:
    """P(bad) ≤ |H| · 2 exp(−2Nε²). With one hypothesis it is Hoeffding's inequality."""
    return hypotheses * 2 * np.exp(-2 * n * epsilon**2)


def shown_bound(n: int, epsilon: float, hypotheses: int, figures: int = 4) -> str:
    """Never 0, though it may be far too small for a float."""
    if (value := bound(n, epsilon, hypotheses)) > 1e-290:
        return shown(value, figures)
    exact = Context(Emin=MIN_EMIN).exp(Decimal(math.log(2 * hypotheses) - 2 * n * epsilon**2))
    digits, _mark, exponent = f"{exact:.{figures - 1}e}".partition("e")
    return f"{float(digits):g}×10{raised(int(exponent))}"


def least_size(epsilon: float, delta: float, hypotheses: int) -> float:
    """The bound is at most δ once N ≥ ln(2|H| / δ) / (2ε²)."""
    return math.log(2 * hypotheses / delta) / (2 * epsilon**2)


def samples_needed(epsilon: float, delta: float, hypotheses: int) -> int:
    return math.ceil(least_size(epsilon, delta, hypotheses))


def largest_good_gap(epsilon: float, n: int, size: int) -> int:
    """ε in units of 1 / (N · |D_all|), in which every gap is whole. A gap of exactly ε is not bad."""
    return math.floor(Fraction(str(epsilon)) * n * size)


def confidence_interval(successes: Any, trials: Any) -> tuple[Any, Any]:
    """Wilson's 95% interval for a share; it stays honest when the share is zero."""
    centre = successes + Z_95**2 / 2
    reach = Z_95 * np.sqrt(successes * (1 - successes / trials) + Z_95**2 / 4)
    low = np.where(successes > 0, centre - reach, 0.0)
    return low / (trials + Z_95**2), np.minimum(1.0, (centre + reach) / (trials + Z_95**2))
