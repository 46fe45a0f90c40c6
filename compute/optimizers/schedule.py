"""The learning rate at each step, in plain Python. `update.py` compiles it for the kernels."""

from enum import IntEnum
from math import cos, pi, sqrt
from typing import Any

Decay = IntEnum("Decay", "constant exponential step inverse_sqrt linear cosine")


def learning_rate(plan: Any, t: int) -> float:
    """ηᵗ, for t from 0."""
    if t < plan.warmup:
        return plan.lr * (t + 1) / plan.warmup
    s, span = t - plan.warmup, plan.steps - plan.warmup
    if plan.decay == Decay.constant:
        return plan.lr
    if plan.decay == Decay.exponential or plan.decay == Decay.step:
        factor = plan.gamma ** float(s if plan.decay == Decay.exponential else s // plan.every)
        return plan.lr * factor if factor > 1e-290 else 0.0  # Subnormal numbers are many times slower.
    if plan.decay == Decay.inverse_sqrt:
        return plan.lr / sqrt(1 + s)
    if plan.decay == Decay.linear:
        return plan.lr * (1 - s / span)
    return plan.lr * (1 + cos(pi * s / span)) / 2
