"""Twenty examples: the same fit with the full batch and with small ones."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compute.core.jobs import Update
from compute.core.pace import Pace
from compute.data.datasets import NOISE_STREAM
from compute.fast.kernels import kernel
from compute.fast.random import normals, shuffle, stream
from compute.labs.batches.results import SHUFFLES, TRUTH, Examples, Fit, FitRun, Model
from compute.optimizers.racer import NetworkRacer
from compute.optimizers.update import climb, make_plan, update

Array = np.ndarray


@kernel
def _find_gradient(wave: bool, x: Array, targets: Array, batch: Array, theta: Array, g: Array) -> None:
    g[0] = g[1] = 0
    for n in batch:
        z = theta[0] * x[n] + theta[1]
        y, slope = (math.sin(z), math.cos(z)) if wave else (z, 1.0)
        dC_dz = 2 * (y - targets[n]) * slope
        g[0] += dC_dz * x[n] / len(batch)
        g[1] += dC_dz / len(batch)


@kernel
def _descend(
    wave: bool, x: Array, targets: Array, plan: np.record, size: int, seed: int, trial: int, record: tuple
) -> None:
    orders, points, gradients = record
    theta, uphill, state, t = points[0].copy(), np.empty(2), np.zeros((plan.rows, 2)), 0
    for epoch in range(len(orders)):
        shuffle(orders[epoch], stream(seed, trial * len(orders) + epoch))
        for first in range(0, len(x), size):
            batch, g = orders[epoch, first : first + size], gradients[t]
            _find_gradient(wave, x, targets, batch, theta, g)
            if plan.sam_radius > 0:  # The gradient on show stays the one at θ.
                climb(plan, theta, g, uphill, np.intp(1))
                g = np.empty(2)
                _find_gradient(wave, x, targets, batch, uphill, g)
            update(plan, t, theta, g, state, np.intp(1))
            t += 1
            points[t, 0], points[t, 1] = theta[0], theta[1]


def fit(
    model: Model,
    examples: int,
    noise: float,
    data_seed: int,
    batch_size: int,
    epochs: int,
    start: tuple[float, float],
    train: NetworkRacer,
    seed: int,
) -> Iterator[Update[Fit]]:
    x = np.linspace(-2, 2, examples)
    exact = Examples(model, x, x).predict(TRUTH[model], x)
    data = Examples(model, x, exact + noise * normals(data_seed, NOISE_STREAM, examples))
    batch_size = min(batch_size, examples)

    def record(size: int, trial: int) -> tuple[Array, Array, Array]:
        updates = epochs * -(-examples // size)
        kept = np.zeros((epochs, examples), np.int64), np.empty((updates + 1, 2)), np.zeros((updates, 2))
        kept[1][0] = start
        _descend(model == "wave", x, data.targets, make_plan(train, updates, (1, 1)), size, seed, trial, kept)
        return kept

    def descent(size: int) -> FitRun:
        orders, points, gradients = record(size, 0)
        return FitRun(size, orders, points, gradients, data.loss(points.T))

    result = Fit(data, train, descent(examples), descent(batch_size))
    if result.outcome in ("escaped", "stuck"):
        pace, ends = Pace(SHUFFLES), np.empty((SHUFFLES, 2))
        yield Update(result, progress=0)
        for trial in range(SHUFFLES):
            ends[trial] = record(batch_size, trial)[1][-1]
            yield from pace.after(1)
        result = replace(result, escapes=int(result.is_out(data.loss(ends.T)).sum()))
    yield Update(result)
