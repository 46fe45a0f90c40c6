"""One step of any optimizer: its schedule, its rule, and Lookahead."""

from enum import IntEnum
from math import cos, pi, sqrt
from typing import Any

import numpy as np

from compute.fast.kernels import borrowing_kernel, inlined, kernel
from compute.optimizers import rules
from compute.optimizers.racer import Racer
from compute.optimizers.state import SLOTS, SLOW

Array = np.ndarray

Rule = IntEnum(
    "Rule",
    "gd momentum nesterov adagrad adagrad_lecture rmsprop rmsprop_lecture adadelta "
    "adam adamw amsgrad radam swats newton",
)
Decay = IntEnum("Decay", "constant exponential step inverse_sqrt linear cosine")

_COPIED = ("lr", "momentum", "alpha", "rho", "beta1", "beta2", "weight_decay", "switch_tolerance")
_WHOLE = ("rule", "bias_correction", "steps", "decay", "warmup", "every", "lookahead_k")
PLAN = np.dtype(
    (
        np.record,
        [(name, np.float64) for name in (*_COPIED, "gamma", "lookahead_alpha")]
        + [(name, np.int64) for name in _WHOLE],
    ),
    align=True,
)


def make_plan(racer: Racer, steps: int) -> np.record:
    """A racer's settings as a record that kernels can read."""
    schedule, lookahead = racer.schedule, racer.lookahead
    values = {name: getattr(racer, name) for name in (*_COPIED, "bias_correction")} | {
        "rule": Rule[racer.optimizer],
        "steps": steps,
        "decay": Decay[schedule.decay],
        "warmup": schedule.warmup,
        "gamma": schedule.gamma,
        "every": schedule.every,
        "lookahead_k": lookahead.k if lookahead else 0,
        "lookahead_alpha": lookahead.alpha if lookahead else 0,
    }
    return np.array([tuple(values[name] for name in PLAN.names or ())], PLAN)[0]


@kernel
def new_state(size: int) -> Array:
    return np.zeros((SLOTS, size))


@inlined
def learning_rate(plan: np.record, t: int) -> float:
    """ηᵗ, for t from 0."""
    if t < plan.warmup:
        return plan.lr * (t + 1) / plan.warmup
    s, span = t - plan.warmup, plan.steps - plan.warmup
    if plan.decay == Decay.constant:
        return plan.lr
    if plan.decay == Decay.exponential:
        return plan.lr * rules.flushed(plan.gamma ** float(s))
    if plan.decay == Decay.step:
        return plan.lr * rules.flushed(plan.gamma ** float(s // plan.every))
    if plan.decay == Decay.inverse_sqrt:
        return plan.lr / sqrt(1 + s)
    if plan.decay == Decay.linear:
        return plan.lr * (1 - s / span)
    return plan.lr * (1 + cos(pi * s / span)) / 2


# It allocates nothing, and counting references to its arrays would cost more than a small step does.
@borrowing_kernel
def update(plan: np.record, t: int, theta: Array, g: Array, state: Array, runs: Any) -> None:
    """Take step t in place. Parameter p of run r is `theta[p * runs + r]`; a network is one run."""
    rule, eta, k = plan.rule, learning_rate(plan, t), t + 1
    if plan.lookahead_k and t == 0:
        for i in range(theta.size):
            state[SLOW, i] = theta[i]

    if rule == Rule.gd or rule == Rule.newton:  # For Newton, the caller has turned g into H⁺g.
        rules.gradient_descent(theta, g, eta)
    elif rule == Rule.momentum:
        rules.momentum(theta, g, state, eta, plan.momentum)
    elif rule == Rule.nesterov:
        rules.nesterov(theta, g, state, eta, plan.momentum)
    elif rule == Rule.adagrad or rule == Rule.adagrad_lecture:
        rules.adagrad(theta, g, state, eta, 1.0 if rule == Rule.adagrad else 1 / k)
    elif rule == Rule.rmsprop or rule == Rule.rmsprop_lecture:
        starts_at_g = rule == Rule.rmsprop_lecture and t == 0
        rules.rmsprop(theta, g, state, eta, 0.0 if starts_at_g else plan.alpha)
    elif rule == Rule.adadelta:
        rules.adadelta(theta, g, state, eta, plan.rho)
    elif rule == Rule.adam or rule == Rule.adamw:
        rules.adam(theta, g, state, eta, plan, k, plan.weight_decay if rule == Rule.adamw else 0.0)
    elif rule == Rule.amsgrad:
        rules.amsgrad(theta, g, state, eta, plan, k)
    elif rule == Rule.radam:
        rules.radam(theta, g, state, eta, plan.beta1, plan.beta2, k)
    elif rule == Rule.swats:
        rules.swats(theta, g, state, eta, plan, k, runs)

    if plan.lookahead_k and k % plan.lookahead_k == 0:
        alpha = plan.lookahead_alpha
        for i in range(theta.size):
            theta[i] = state[SLOW, i] = state[SLOW, i] + alpha * (theta[i] - state[SLOW, i])
