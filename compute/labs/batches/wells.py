"""Flat and sharp: find the two minima and their basins, and release noisy runs."""

from collections.abc import Generator, Iterator

import numpy as np

from compute.core.jobs import Update
from compute.core.pace import Pace
from compute.critical.classify import bottoms
from compute.critical.curvature import spectrum
from compute.critical.ground import Ground
from compute.critical.grouping import grouped
from compute.critical.judge import judge_of
from compute.fast.random import bits
from compute.formula import parse
from compute.labs.batches.results import ELSEWHERE, Crowd, Minimum, MoreRuns, Wells
from compute.optimizers.racer import Racer
from compute.runs.jobs import record
from compute.surfaces.grid import GRID_SIZE, Bounds, Point, grid

Array = np.ndarray

STOPS = 200
CANDIDATES = 40  # The lowest pits of the grid, which are refined to minima.
CHOICES = 6  # The lowest minima, of which the sharpest and the flattest are compared.


def _pits(values: Array) -> Array:
    """For each cell, the flat index of the cell where stepping to the lowest neighbour comes to an end."""
    size = len(values)
    walled = np.pad(np.where(np.isfinite(values), values, np.inf), 1, constant_values=np.inf)
    moves = [(0, 0), *((j, i) for j in (-1, 0, 1) for i in (-1, 0, 1) if j or i)]
    around = np.stack([walled[1 + j : 1 + j + size, 1 + i : 1 + i + size] for j, i in moves])
    ends = np.arange(values.size) + np.array([j * size + i for j, i in moves])[around.argmin(axis=0).ravel()]
    while not np.array_equal(ends, further := ends[ends]):
        ends = further
    return ends


@np.errstate(all="ignore")
def _wells(formula: str, domain: Bounds) -> Wells:
    judge, (x, y) = judge_of(formula, domain), grid(domain)
    values = judge.formula.value(x, y)
    ends = _pits(values)
    pits = np.flatnonzero(ends == np.arange(ends.size))
    pits = pits[np.argsort(values.take(pits), kind="stable")[:CANDIDATES]]
    below = bottoms(judge, np.array([x.take(pits), y.take(pits)]), judge.span / GRID_SIZE, GRID_SIZE)
    kept = (below.ground == Ground.MINIMUM) & judge.inside(below.at)
    pits, below = pits[kept], below.where(kept)

    # Several pits of a narrow valley may lead to one minimum, or to one level floor.
    groups, found = grouped(judge, below), []
    losses, _gradients, hessians = judge.formula.derivatives(*below.at)
    curvatures = np.where(judge.is_smooth(below.at), spectrum(hessians)[0][1], np.inf)  # A kink is sharpest.
    for first in np.sort(np.unique(groups, return_index=True)[1]):
        minimum = Minimum(below.at[:, first], float(losses[first]), float(curvatures[first]))
        found.append((minimum, pits[groups == groups[first]]))

    ranked = sorted(found[:CHOICES], key=lambda each: -each[0].curvature)
    pair = [ranked[0], ranked[-1]] if len(ranked) > 1 else []
    basins = np.full(values.size, ELSEWHERE, np.int8)
    for which, (_minimum, own) in enumerate(pair):
        basins[np.isin(ends, own)] = which
    return Wells(formula, domain, tuple(minimum for minimum, _own in pair), basins.reshape(values.shape))


def wells(formula: str, domain: Bounds) -> Iterator[Update[Wells]]:
    yield Update(_wells(formula, domain))


def seed_of(seed: int, run: int) -> int:
    return int(bits(np.uint64(seed), run)) >> 1


def crowd(
    formula: str, start: Point, noise: float, runs: int, steps: int, train: Racer, seed: int
) -> Iterator[Update[Crowd]]:
    loss, pace = parse(formula), Pace((runs + 1) * steps)
    stops = np.linspace(0, steps, min(STOPS, steps) + 1).round().astype(int)

    def places(noise: float, own_seed: int) -> Generator[Update, None, Array]:
        points = (yield from record(loss, start, train, steps, noise, own_seed, pace)).points
        return np.where((stops < len(points))[:, None], points.take(stops, axis=0, mode="clip"), np.nan)

    calm = yield from places(0.0, 0)
    fresh: list[Array] = []
    showing = Pace(eager=True)
    for run in range(runs):
        fresh.append((yield from places(noise, seed_of(seed, run))) if noise else calm)
        if run + 1 == runs or showing.due():
            new = np.array(fresh)
            first = len(new) == run + 1
            yield Update(Crowd(train, noise, stops, new, calm) if first else MoreRuns(new), (run + 1) / runs)
            fresh = []
