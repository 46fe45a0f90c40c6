"""A run from every start, or with every pair of settings: coarse first, then finer."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

from compute.core.jobs import Update
from compute.formula import Formula, parse
from compute.labs.race.basins import Basins
from compute.labs.race.results import RunMap, Sweep
from compute.labs.race.scene import NEAR
from compute.optimizers.descent import ends, gradient_function
from compute.optimizers.racer import Racer
from compute.optimizers.settling import NEVER, heavy_ball
from compute.optimizers.update import column_of, make_plan
from compute.runs.verdicts import has_flown_off
from compute.surfaces.grid import Bounds, Point, grid

Array = np.ndarray

_COARSEST = 16  # About this many points along a side in the first picture.
_JUDGED_AT_ONCE = 2**15  # Ends, when no picture waits for them. Each call of the judge has a cost of its own.


def _passes(size: int) -> list[tuple[int, Array]]:
    """Each pass's stride, and the points that no coarser pass has done."""
    stride = 1 << max(0, (size // _COARSEST).bit_length() - 1)
    done, passes = np.zeros((size, size), bool), []
    while stride:
        new = np.zeros_like(done)
        new[::stride, ::stride] = True
        passes.append((stride, np.flatnonzero(new & ~done)))
        done, stride = new, stride // 2
    return passes


class _Sheet:
    """A map being filled in. `plans` and `starts` have, for each racer, one entry or one for each point."""

    def __init__(self, formula: Formula, blank: RunMap, plans: list[Array], starts: Array) -> None:
        self.formula, self.blank, self.plans, self.starts = formula, blank, plans, starts
        self.size = blank.losses.shape[1]
        self.losses = blank.losses.reshape(len(plans), -1)

    def run(self, racer: int, cells: Array, noise: float, seed: int, radius: Array | None) -> Iterator[tuple]:
        plans = self.plans[racer]
        address = gradient_function(self.formula, self.blank.racers[racer], alone=plans.size > 1)
        span = np.ptp(self.blank.domain, axis=1)
        for part, places, arrivals in ends(
            address,
            plans[cells] if plans.size > 1 else plans,
            self.starts[:, cells],
            noise,
            seed,
            radius,
            NEVER if plans.size > 1 else heavy_ball(self.blank.racers[racer], noise, span),
        ):
            losses = self.formula.value(*places)
            finite = np.isfinite(losses) & np.isfinite(places).all(axis=0)
            self.losses[racer, cells[part]] = np.where(finite, losses, np.nan)
            starts = self.starts[:, cells[part]]
            places[:, has_flown_off(starts, places, self.formula.value(*starts), losses)] = np.nan
            yield cells[part], places, arrivals

    def outcomes(self, noise: float, seed: int) -> Iterator[Update[RunMap]]:
        """Only where the first racer's runs end."""
        basins, found = Basins(self.formula, self.blank.domain), np.zeros(self.size**2, np.int32)
        first, waiting = 0, []
        for cells, places, _arrivals in self.run(0, np.arange(found.size), noise, seed, None):
            waiting.append(places)
            if (done := cells[-1] + 1) >= min(first + _JUDGED_AT_ONCE, found.size):
                found[first:done] = yield from basins.add(np.hstack(waiting), first / found.size)
                first, waiting = done, []
            yield Update(progress=cells[-1] / found.size)
        _grounds, numbers, minima = basins.numbered()
        yield Update(
            replace(self.blank, basin=numbers[found].reshape(self.blank.losses.shape), minima=minima)
        )

    def pictures(self, noise: float, seed: int) -> Iterator[Update[RunMap]]:
        radius = NEAR * np.ptp(self.blank.domain, axis=1)
        arrivals, found = np.zeros(self.losses.shape, np.float32), np.zeros(self.losses.shape, np.int32)
        # The finished point that stands in for each.
        stand_in = np.zeros(self.losses.shape, np.int32)
        basins, done = Basins(self.formula, self.blank.domain), 0

        def picture() -> RunMap:
            def filled(values: Array) -> Array:
                return np.take_along_axis(values, stand_in, 1).reshape(self.blank.losses.shape)

            grounds, numbers, minima = basins.numbered()
            return replace(
                self.blank,
                losses=filled(self.losses),
                ground=filled(grounds[found]),
                basin=filled(numbers[found]),
                arrivals=filled(arrivals),
                minima=minima,
            )

        due = np.inf
        for stride, cells in _passes(self.size):
            for racer in range(len(self.plans)):
                for part, places, steps in self.run(racer, cells, noise, seed, radius):
                    arrivals[racer, part] = steps
                    found[racer, part] = yield from basins.add(places, done / self.losses.size)
                    yield Update(progress=done / self.losses.size)
                    self._spread(stand_in[racer], part, stride)
                    done += part.size
                    if (now := perf_counter()) > due and done < self.losses.size:
                        shown = picture()
                        due = perf_counter() + max(0.1, 10 * (perf_counter() - now))
                        yield Update(shown, done / self.losses.size)
            if due == np.inf and stride > 1:
                yield Update(picture(), done / self.losses.size)
                due = perf_counter() + 0.05
        yield Update(picture())

    def _spread(self, stand_in: Array, cells: Array, stride: int) -> None:
        rows, columns = np.divmod(cells[:, None, None], self.size)
        offsets, edge = np.arange(stride), self.size - 1
        covered = np.minimum(rows + offsets[:, None], edge) * self.size + np.minimum(columns + offsets, edge)
        stand_in[covered] = cells[:, None, None]


def basins(
    formula: str,
    domain: Bounds,
    racers: tuple[Racer, ...],
    steps: int,
    noise: float,
    seed: int,
    size: int,
    pictures: bool,
) -> Iterator[Update[RunMap]]:
    blank = RunMap(racers, steps, domain, np.full((len(racers), size, size), np.nan))
    plans = [np.array([make_plan(racer, steps)]) for racer in racers]
    sheet = _Sheet(parse(formula), blank, plans, np.reshape(grid(domain, size), (2, -1)))
    return (sheet.pictures if pictures else sheet.outcomes)(noise, seed)


def settings(
    formula: str,
    domain: Bounds,
    racer: Racer,
    start: Point,
    sweeps: tuple[Sweep, Sweep],
    steps: int,
    noise: float,
    seed: int,
    size: int,
    pictures: bool,
) -> Iterator[Update[RunMap]]:
    loss, plans = parse(formula), np.array([make_plan(racer, steps)]).repeat(size * size)
    for sweep, values in zip(sweeps, np.meshgrid(*(sweep.values(size) for sweep in sweeps)), strict=True):
        column_of(plans, racer, sweep.key)[:] = values.ravel()
    limit = stability_limit(loss, domain, racer, sweeps)
    blank = RunMap((racer,), steps, domain, np.full((1, size, size), np.nan), sweeps, limit=limit)
    sheet = _Sheet(loss, blank, [plans], np.broadcast_to(np.array(start)[:, None], (2, size * size)))
    return (sheet.pictures if pictures else sheet.outcomes)(noise, seed)


def stability_limit(
    formula: Formula, domain: Bounds, racer: Racer, sweeps: tuple[Sweep, Sweep]
) -> Array | None:
    """Theory gives one for a steady rate on a convex quadratic, whose Hessian is the same everywhere."""
    keys, bound = [sweep.key for sweep in sweeps], racer.entry.stable_below
    if (
        bound is None
        or "lr" not in keys
        or racer.lookahead
        or racer.sam
        or racer.schedule.decay != "constant"
    ):
        return None
    hessians = formula.derivatives(*grid(domain, 14)).hessian.reshape(2, 2, -1)
    if not np.ptp(hessians, axis=2).max() < 1e-9 * abs(hessians).max():
        return None
    least, largest = np.linalg.eigvalsh(hessians[..., 0])
    if least < -1e-12 * largest:
        return None
    other = sweeps[1 - keys.index("lr")]
    values = other.values(48)
    rates = [bound(racer.edit({other.key: value}).momentum) / largest for value in values.tolist()]
    return np.column_stack([rates, values] if keys[0] == "lr" else [values, rates])
