"""SWATS (Keskar and Socher, 2017): Adam, until the rate at which SGD would take the same step has settled.

It takes dot products over a run's parameters, so it cannot be written one parameter at a time.
"""

from dataclasses import replace
from math import sqrt

import numpy as np

from compute.core.i18n import N_
from compute.optimizers.explain import Account, History, Term, account
from compute.optimizers.rule import EPSILON, read_rule

Array = np.ndarray

SETTINGS = "beta1", "beta2", "switch_tolerance"
# The rows of its state. The last two have one number for each run; the rate Λ is 0 until the switch.
M, V, MEAN_RATE, SGD_RATE = range(4)

AS_ADAM = """m ← β₁ m + (1 − β₁) g
v ← β₂ v + (1 − β₂) g²
m̂ = m / (1 − β₁^k)
σ = (√v + ε) / √(1 − β₂^k)
θ ← θ − η m̂ / σ"""
AS_SGD = "m ← β₁ m + g\nθ ← θ − (1 − β₁) Λ m"


def step(theta: Array, g: Array, state: Array, settings: Array, eta: float, k: int, runs: int) -> None:
    """`update` compiles this. Parameter p of run r is `theta[p * runs + r]`."""
    beta1, beta2, tolerance = settings[0], settings[1], settings[2]
    seen = 1 - beta2 ** float(k)
    scale = eta * sqrt(seen) / (1 - beta1 ** float(k))
    negligible = 1e4 * np.finfo(theta.dtype).tiny  # Subnormal numbers are many times slower.
    for run in range(runs):
        sgd_rate, pp, pg = state[SGD_RATE, run], 0.0, 0.0
        for i in range(run, theta.size, runs):
            m = beta1 * state[M, i] + (1.0 if sgd_rate > 0 else 1 - beta1) * g[i]
            state[M, i] = m if abs(m) > negligible else 0 * m
            if sgd_rate > 0:
                theta[i] -= (1 - beta1) * sgd_rate * m
                continue
            v = beta2 * state[V, i] + (1 - beta2) * g[i] * g[i]
            state[V, i] = v if v > negligible else 0 * v
            p = -scale * m / (sqrt(v) + EPSILON)
            theta[i] += p
            pp, pg = pp + p * p, pg + p * g[i]
        if pg != 0:
            gamma = pp / -pg  # SGD at this rate would go as far along p as Adam does.
            state[MEAN_RATE, run] = beta2 * state[MEAN_RATE, run] + (1 - beta2) * gamma
            estimate = state[MEAN_RATE, run] / seen
            if k > 1 and estimate > 0 and abs(estimate - gamma) < tolerance * estimate:
                state[SGD_RATE, run] = estimate
                for i in range(run, theta.size, runs):
                    state[M, i] = 0.0


def explain(history: History) -> Account:
    sgd_rate = history.state[SGD_RATE][:, :1]
    before = account(read_rule(AS_ADAM), history)
    after = account(read_rule(AS_SGD), replace(history, settings={**history.settings, "Lambda": sgd_rate}))
    switched = sgd_rate > 0
    terms = (*after.terms, Term("Λ", N_("the learning rate that SWATS estimated for SGD"), sgd_rate))
    return replace(
        replace(after, terms=terms) if switched[-1, 0] else before,
        step=np.where(switched, after.step, before.step),
        rate=np.where(switched, (1 - history.settings["beta1"]) * sgd_rate, before.rate),
        sigma=np.where(switched, np.nan, before.sigma),  # type: ignore[arg-type]
        lines=np.concatenate(
            [np.where(switched, np.nan, before.lines), np.where(switched, after.lines, np.nan)]
        ),
    )
