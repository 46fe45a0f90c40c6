"""Optimizers on a surface: one run with its whole history, or very many with only their ends."""

import math
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import numpy as np
from numba import get_num_threads

from compute.fast.blocks import WIDE, evaluate_block
from compute.fast.kernels import inlined, kernel, pasted
from compute.fast.random import normal, stream
from compute.fast.side_by_side import in_shares
from compute.formula import Formula
from compute.formula.compiled import GX, GY, HXX, HXY, HYY, VALUE, block_function
from compute.optimizers.explain import GRADIENT, NEWTON, STATE
from compute.optimizers.newton import newton_direction
from compute.optimizers.racer import Racer
from compute.optimizers.settling import ENDED, NEVER, NOTES, HeavyBall, settle
from compute.optimizers.swats import SGD_RATE
from compute.optimizers.update import SWATS, climb, learning_rate, update

Array = np.ndarray

BLOCK = 384  # Runs that go through all their steps together; their state fits the first-level cache.
SLICE = 0.01  # Seconds of work between two chances to cancel.
_LOOK_EVERY = 16  # The fewest steps between two looks for runs that have ended.
_SHARE_STEPS = 10_000  # Fewer steps, over all its runs, do not repay waking a thread.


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


@inlined
def _pack(memory: Array, rows: int, runs: Array, count: int) -> None:
    """Narrow the lanes to `count` columns, by leaving out some whose runs have ended."""
    kept, spare, filled = np.empty(runs.size, np.int64), runs.size - count, 0
    for lane in range(runs.size):
        dropped = (runs[lane] == ENDED) & (lane - filled < spare)
        kept[filled], runs[filled] = lane, runs[lane]
        filled += not dropped
    for row in range(rows):
        for lane in range(count):
            memory[row * count + lane] = memory[row * runs.size + kept[lane]]


@inlined
def _time_arrivals(seen: Array, stops: Array, places: Array, radius: Array, arrivals: Array) -> None:
    """`arrivals` comes with the last stop at which each run was seen."""
    for r in range(arrivals.size):
        last, arrivals[r], inner = int(arrivals[r]), 0.0, 0.0
        for stop in range(last, -1, -1):
            dx, dy = seen[stop, 2 * r] - places[0, r], seen[stop, 2 * r + 1] - places[1, r]
            outer = (dx / radius[0]) ** 2 + (dy / radius[1]) ** 2
            if outer > 1:
                share = (math.sqrt(outer) - 1) / (math.sqrt(outer) - math.sqrt(inner))
                share = share if share < 1 else 1.0  # Also if a distance overflowed.
                arrivals[r] = stops[stop] + share * (stops[stop + 1] - stops[stop])
                break
            inner = outer


@pasted
def _run_block(address: int, plan: np.record, course: tuple, places: Array, arrivals: Array) -> None:
    """Runs that have ended leave, and the rest close ranks, so that no vector is spent on them."""
    noise, seed, stops, radius, ball = course
    count, rows = arrivals.size, 2 + 2 * plan.rows + NOTES
    # All start on a cache line: a vector that straddles two costs a quarter of the speed.
    memory = np.zeros((HYY + 1 + rows) * count + 8)
    spare = memory[-np.int64(memory.ctypes.data) % 64 // 8 :]
    memory, runs = spare[(HYY + 1) * count :], np.empty(count, np.int64)
    seen = np.empty((stops.size if radius.size else 0, 2 * count))
    for r in range(count):
        memory[r], memory[count + r], runs[r] = places[0, r], places[1, r], r

    t, stop, look, key = 0, 0, 0, stream(seed, 0)
    while count:
        theta, lanes = memory[: 2 * count], memory[: rows * count].reshape((rows, count))
        state = memory[2 * count : (rows - NOTES) * count].reshape((plan.rows, 2 * count))
        g, out = spare[: 2 * count], spare[: (HYY + 1) * count].reshape((HYY + 1, count))
        run, needed = (theta, g, out, np.empty((2, count))), count
        while needed == count:
            while t < stops[stop]:
                evaluate_block(address, lanes, out, count)
                _sense(address, plan, run, noise, key, t)
                _aim(plan, out)
                update(plan, t, theta, g, state, count)
                t += 1
            for lane in range(count if len(seen) else 0):
                r = runs[lane]
                if r != ENDED:
                    seen[stop, 2 * r], seen[stop, 2 * r + 1] = lanes[0, lane], lanes[1, lane]
                    arrivals[r] = stop
            stop += 1
            if t < min(look, plan.steps):
                continue
            look, live = t + _LOOK_EVERY, 0
            if ball.width > 0 and t < plan.steps:
                settle(address, ball, plan, t, lanes, runs, places)
            for lane in range(count):
                x, y = lanes[0, lane], lanes[1, lane]
                if (runs[lane] != ENDED) & ((t == plan.steps) | math.isnan(x) | math.isnan(y)):
                    places[0, runs[lane]], places[1, runs[lane]], runs[lane] = x, y, ENDED
                live += runs[lane] != ENDED
            needed = min(count, live + -live % WIDE)
        _pack(memory, rows, runs, needed)
        count, runs = needed, runs[:needed]
    if len(seen):
        _time_arrivals(seen, stops, places, radius, arrivals)


@kernel
def _run_blocks(
    address: int,
    plans: Array,
    course: tuple,
    places: Array,
    arrivals: Array,
    block: int,
    share: int,
    shares: int,
) -> None:
    for b in range(share, plans.size, shares):
        part = slice(b * block, (b + 1) * block)
        _run_block(address, plans[b], course, places[:, part], arrivals[part])


def ends(
    address: int,
    plans: Array,
    starts: Array,
    noise: float = 0.0,
    seed: int = 0,
    radius: Array | None = None,
    ball: HeavyBall = NEVER,
) -> Iterator[tuple[slice, Array, Array]]:
    """Run from each column of `starts`, with one plan for all or one for each, a slice of time at once.

    Yields which runs are done and where they ended. With a `radius` for each variable it also tells after
    how many steps each stayed that near to its end, judged at steps about 4% apart. With the `ball` that
    the one plan amounts to, runs whose end is certain are cut short.
    """
    count, steps = starts.shape[1], int(plans["steps"][0])
    block = 1 if plans.size > 1 else BLOCK if steps <= 50_000 else BLOCK // 12
    looks = np.geomspace(1, steps, 2 + int(25 * math.log(steps))) if steps else np.zeros(0)
    stops = np.unique(np.r_[0, looks.round().astype(np.int64)])
    course = noise, seed, stops, np.zeros(0) if radius is None else radius, ball
    done, threads = 0, get_num_threads()
    blocks = threads
    while done < count:
        part = slice(done, min(count, done + blocks * block))
        places, arrivals = np.array(starts[:, part], order="C"), np.zeros(part.stop - done)
        these = plans[part] if plans.size > 1 else plans.repeat(-(-arrivals.size // block))
        worth = min(these.size, arrivals.size * steps // _SHARE_STEPS)
        began = perf_counter()
        in_shares(partial(_run_blocks, address, these, course, places, arrivals, block), worth)
        fits = blocks * SLICE / max(perf_counter() - began, 1e-6)
        blocks = threads * max(1, round(min(fits, 8 * blocks) / threads))
        done = part.stop
        yield part, places, arrivals
