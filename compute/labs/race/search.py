"""A fair race: every racer's learning rate is searched with the same budget."""

import math
from collections.abc import Iterator

import numpy as np

from compute.core.jobs import Update, stage
from compute.core.pace import Pace
from compute.formula import parse
from compute.labs.race.results import usual_target
from compute.labs.race.scene import SEARCH_BUDGET, SEARCH_RATES
from compute.optimizers.racer import Racer
from compute.runs.jobs import record
from compute.runs.results import steps_to
from compute.runs.scene import paths_job
from compute.surfaces.grid import Point

_COARSE = 49  # Four rates in each factor of ten; the rest of the budget goes around the best of them.


def search(
    formula: str,
    start: Point,
    racers: tuple[Racer, ...],
    steps: int,
    noise: float,
    seed: int,
    target: float | None,
) -> Iterator[Update[tuple[float | None, tuple[float, ...]]]]:
    """The target, and each racer's rate that gets there for good soonest or, failing that, ends lowest."""
    if target is None:
        race = yield from stage(paths_job(formula, start, racers, steps, noise, seed).updates(), 0, 0.02)
        target = usual_target(race)
    loss, pace = parse(formula), Pace(len(racers) * SEARCH_BUDGET * steps + 1)
    coarse = np.geomspace(*SEARCH_RATES, _COARSE)
    around = np.geomspace(coarse[0] / coarse[1], coarse[1] / coarse[0], SEARCH_BUDGET - _COARSE + 2)[1:-1]
    best = []
    for racer in racers:
        scores: dict[float, tuple[float, float]] = {}
        for factors in (coarse, around):
            middle = min(scores, key=scores.__getitem__, default=1.0)
            for factor in factors:
                rate = float(f"{middle * factor:.3g}")
                run = yield from record(loss, start, racer.edit({"lr": rate}), steps, noise, seed, pace)
                arrival = steps_to(run.losses, target)
                score = (math.inf if arrival is None else arrival, float(run.losses[-1]))
                scores[rate] = (math.inf, math.inf) if run.failure else score
        rate = min(scores, key=scores.__getitem__)
        best.append(rate if scores[rate][1] < math.inf and racer.uses_rate else racer.lr)
    yield Update((target if math.isfinite(target) else None, tuple(best)))
