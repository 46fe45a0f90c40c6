"""Optimizers on a surface: one run with its whole history, or very many with only their ends."""

import math
from collections.abc import Iterator
from time import perf_counter

import numpy as np
from numba import get_num_threads, prange

from compute.fast.blocks import WIDE, evaluate_block
from compute.fast.kernels import inlined, kernel, parallel_kernel
from compute.fast.random import normal, stream
from compute.formula import Formula
from compute.formula.compiled import GX, GY, HXX, HXY, HYY, VALUE, block_function
from compute.optimizers.explain import GRADIENT, NEWTON, STATE
from compute.optimizers.newton import newton_direction
from compute.optimizers.racer import Racer
from compute.optimizers.swats import SGD_RATE
from compute.optimizers.update import SWATS, climb, learning_rate, update

Array = np.ndarray

BLOCK = 384  # Runs that go through all their steps together; their state fits the first-level cache.
SLICE = 0.01  # Seconds of work between two chances to cancel.


def gradient_function(formula: Formula, racer: Racer, alone: bool = False) -> int:
    """For blocks of runs, or for a run `alone`, which also needs the loss."""
    rows = HYY + 1 if racer.optimizer == "newton" else VALUE + alone
    return block_function(formula, rows, 1 if alone else WIDE)


@inlined
def _shake(out: Array, noise: float, key: np.uint64, t: int) -> None:
    if noise > 0:
        dx, dy = noise * normal(key, 2 * t), noise * normal(key, 2 * t + 1)
        for r in range(out.shape[1]):
            out[GX, r] += dx
            out[GY, r] += dy


@inlined
def _sense(address: int, plan: np.record, run: tuple, noise: float, key: np.uint64, t: int) -> None:
    """Turn the gradients at θ into the ones that the optimizer is given."""
    theta, g, out, uphill = run
    _shake(out, noise, key, t)
    if plan.sam_radius > 0:
        climb(plan, theta, g, uphill.reshape(-1), out.shape[1])
        evaluate_block(address, uphill, out, out.shape[1])
        _shake(out, noise, key, t)


@inlined
def _aim(plan: np.record, out: Array) -> None:
    if plan.newton:
        for r in range(out.shape[1]):
            out[GX, r], out[GY, r] = newton_direction(
                out[GX, r], out[GY, r], out[HXX, r], out[HXY, r], out[HYY, r], 1e-15
            )


@kernel
def learning_rates(plan: np.record, count: int) -> Array:
    rates = np.empty(count)
    for t in range(count):
        rates[t] = learning_rate(plan, t)
    return rates


@kernel
def follow(
    address: int,
    plan: np.record,
    first: int,
    last: int,
    theta: Array,
    state: Array,
    noise: float,
    seed: int,
    path: Array,
    losses: Array,
    norms: Array,
    trace: Array,
    switch: Array,
) -> int:
    """Record points `first` to `last − 1` of one run. Returns the first that is not finite, or `last`.

    A `trace` with rows gets each step's gradient, Newton's direction, and the state before it. `switch` gets
    the step at which SWATS goes over to SGD.
    """
    out = np.empty((HYY + 1, 1))
    point, g, key = theta.reshape((2, 1)), out.reshape(-1)[:2], stream(seed, 0)
    tracing, run = trace.shape[1] > 0, (theta, g, out, np.empty((2, 1)))
    for t in range(first, last):
        evaluate_block(address, point, out, 1)
        path[t, 0], path[t, 1], losses[t] = theta[0], theta[1], out[VALUE, 0]
        norm = math.sqrt(g[0] * g[0] + g[1] * g[1])
        norms[t] = norm if 1e-140 < norm < 1e140 else math.hypot(g[0], g[1])
        if not (math.isfinite(losses[t]) and math.isfinite(theta[0]) and math.isfinite(theta[1])):
            return t
        if t == plan.steps:
            break
        _sense(address, plan, run, noise, key, t)
        if tracing:
            for p in range(2):
                trace[GRADIENT, t, p] = g[p]
                for row in range(len(trace) - STATE):
                    trace[STATE + row, t, p] = state[row, p]
        _aim(plan, out)
        if tracing:
            trace[NEWTON, t, 0], trace[NEWTON, t, 1] = g[0], g[1]
        update(plan, t, theta, g, state, 1)
        if plan.rule == SWATS and switch[0] == 0 and state[SGD_RATE, 0] > 0:
            switch[0] = t + 1
    return last


@kernel
def _run_block(
    address: int,
    plan: np.record,
    places: Array,
    low: int,
    runs: int,
    noise: float,
    seed: int,
    stops: Array,
    radius: Array,
    arrivals: Array,
) -> None:
    # All start on a cache line: a vector that straddles two costs a quarter of the speed.
    memory = np.zeros((2 + HYY + 1 + 2 * plan.rows) * runs + 8)
    memory = memory[-np.int64(memory.ctypes.data) % 64 // 8 :]
    theta, g = memory[: 2 * runs], memory[2 * runs : 4 * runs]
    points, out = theta.reshape((2, runs)), memory[2 * runs : 8 * runs].reshape((HYY + 1, runs))
    state = memory[8 * runs : (8 + 2 * plan.rows) * runs].reshape((plan.rows, 2 * runs))
    seen, run = np.empty((stops.size, 2 * runs)), (theta, g, out, np.empty((2, runs)))
    for r in range(runs):
        points[0, r], points[1, r] = places[0, low + r], places[1, low + r]

    t, key = 0, stream(seed, 0)
    for stop in range(stops.size):
        while t < stops[stop]:
            evaluate_block(address, points, out, runs)
            _sense(address, plan, run, noise, key, t)
            _aim(plan, out)
            update(plan, t, theta, g, state, runs)
            t += 1
        lost = 0
        for i in range(theta.size):
            seen[stop, i] = theta[i]
            lost += math.isnan(theta[i])
        if lost == theta.size:
            t = plan.steps

    for r in range(runs):
        places[0, low + r], places[1, low + r] = points[0, r], points[1, r]
        arrivals[low + r] = 0
        inner = 0.0
        for stop in range(stops.size - 2, -1, -1):
            dx, dy = seen[stop, r] - points[0, r], seen[stop, runs + r] - points[1, r]
            outer = (dx / radius[0]) ** 2 + (dy / radius[1]) ** 2
            if outer > 1:
                share = (math.sqrt(outer) - 1) / (math.sqrt(outer) - math.sqrt(inner))
                share = share if share < 1 else 1.0  # Also if a distance overflowed.
                arrivals[low + r] = stops[stop] + share * (stops[stop + 1] - stops[stop])
                break
            inner = outer


@parallel_kernel
def _run_blocks(
    address: int,
    plans: Array,
    places: Array,
    block: int,
    noise: float,
    seed: int,
    stops: Array,
    radius: Array,
    arrivals: Array,
) -> None:
    for b in prange(plans.size):
        low = b * block
        runs = min(block, arrivals.size - low)
        _run_block(address, plans[b], places, low, runs, noise, seed, stops, radius, arrivals)


def ends(
    address: int,
    plans: Array,
    starts: Array,
    noise: float = 0.0,
    seed: int = 0,
    radius: Array | None = None,
) -> Iterator[tuple[slice, Array, Array]]:
    """Run from each column of `starts`, with one plan for all or one for each, a slice of time at once.

    Yields which runs are done and where they ended. With a `radius` for each variable it also tells after
    how many steps each stayed that near to its end, judged at steps about 4% apart.
    """
    count, steps = starts.shape[1], int(plans["steps"][0])
    block = 1 if plans.size > 1 else BLOCK if steps <= 50_000 else BLOCK // 12
    stops = np.array([steps])
    if radius is not None:
        looks = np.geomspace(1, steps, 2 + int(25 * math.log(steps))) if steps else np.zeros(0)
        stops = np.unique(np.r_[0, looks.round().astype(np.int64)])
    radius = np.ones(2) if radius is None else radius
    done, threads = 0, get_num_threads()
    blocks = threads
    while done < count:
        part = slice(done, min(count, done + blocks * block))
        places, arrivals = np.array(starts[:, part], order="C"), np.empty(part.stop - done)
        these = plans[part] if plans.size > 1 else plans.repeat(-(-arrivals.size // block))
        began = perf_counter()
        _run_blocks(address, these, places, block, noise, seed, stops, radius, arrivals)
        fits = blocks * SLICE / max(perf_counter() - began, 1e-6)
        blocks = threads * max(1, round(min(fits, 8 * blocks) / threads))
        done = part.stop
        yield part, places, arrivals
