"""The job that runs racers from one start, and keeps their histories."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from compute.core.jobs import Update
from compute.core.pace import Pace
from compute.core.recent import Recent
from compute.formula import Formula, parse
from compute.optimizers import descent
from compute.optimizers.explain import STATE
from compute.optimizers.racer import Racer
from compute.optimizers.update import make_plan
from compute.runs.results import Event, Paths, Run, Verdict
from compute.runs.verdicts import History, diverged, is_swelling, minimum_below, verdicts

Array = np.ndarray

_STRETCH = 20_000  # Steps between two looks at the clock.
_REMEMBERED_STEPS, _REMEMBERED_RUNS = 1_000_000, 40
_LOOK_AHEAD = 20_000  # Further steps, which show whether a loss that grows will stop growing.


@dataclass(frozen=True)
class Record:
    """A run before it is judged. `failure` is set if it diverged."""

    points: Array
    losses: Array
    norms: Array
    switch: int  # The step at which SWATS went over to SGD, or 0.
    trace: Array
    failure: Verdict | None

    def __post_init__(self) -> None:
        for history in self.points, self.losses, self.norms:
            history.flags.writeable = False  # The worker then sends each only once.


def record(
    formula: Formula,
    start: tuple[float, float],
    racer: Racer,
    steps: int,
    noise: float,
    seed: int,
    pace: Pace,
    traced: bool = False,
) -> Generator[Update, None, Record]:
    address, plan = descent.gradient_function(formula, racer, alone=True), make_plan(racer, steps)
    theta, state, switch = np.array(start, float), np.zeros((plan.rows, 2)), np.zeros(1, np.int64)
    points, losses, norms = np.empty((steps + 1, 2)), np.empty(steps + 1), np.empty(steps + 1)
    trace = np.empty((STATE + racer.state_rows, steps if traced else 0, 2))
    for first in range(0, steps + 1, _STRETCH):
        last = min(first + _STRETCH, steps + 1)
        stop = descent.follow(
            address, plan, first, last, theta, state, float(noise), seed, points, losses, norms, trace, switch
        )
        if stop < last:
            kept = max(stop, 1)
            failure = diverged(stop, points[stop], losses[:kept], norms[:kept], points[kept - 1])
            yield from pace.after(steps - first)
            return Record(
                points[:kept], losses[:kept], norms[:kept], switch[0], trace[:, : kept - 1], failure
            )
        yield from pace.after(last - first)
    return Record(points, losses, norms, switch[0], trace, None)


_records = Recent[Record](_REMEMBERED_STEPS)  # A slider moves one racer, and the others need not run again.


def _first_rectified(racer: Racer) -> int:
    """The step from which RAdam's r is above 0, or 0 if there is none."""
    if racer.optimizer != "radam" or (rule := racer.update_rule) is None:
        return 0
    return int((rule.evaluate([rule.final["r"]], racer.values | {"k": np.arange(1000)})[0] > 0).argmax())


def _events(racer: Racer, run: Record) -> tuple[Event, ...]:
    end = len(run.points)
    once = {
        "warmup": racer.schedule.warmup,
        "rectify": _first_rectified(racer),
        "switch": int(run.switch),
    }
    events = [Event(kind, range(step, step + 1)) for kind, step in once.items() if 0 < step < end]
    if racer.lookahead and racer.lookahead.k < end:
        events.append(Event("pull", range(racer.lookahead.k, end, racer.lookahead.k)))
    if run.failure:
        events.append(Event("diverge", range(end - 1, end)))
    return tuple(events)


def paths(
    formula: str,
    start: tuple[float, float],
    racers: tuple[Racer, ...],
    steps: int,
    noise: float,
    seed: int,
    traced: int | None,
    goals: bool,
) -> Iterator[Update[Paths]]:
    loss, pace, records = parse(formula), Pace(len(racers) * (steps + 1)), []
    size = max(steps, _REMEMBERED_STEPS // _REMEMBERED_RUNS)
    for index, racer in enumerate(racers):
        key = formula, start, racer, steps, noise, seed, index == traced
        fresh = record(loss, start, racer, steps, noise, seed, pace, traced=index == traced)
        records.append(_records.get(key) or _records.keep(key, (yield from fresh), size))
    histories = []
    for racer, run in zip(racers, records, strict=True):
        if not run.failure:
            history = History(run.points, run.losses, run.norms, racer.lookahead.k if racer.lookahead else 1)
            if racer.schedule.decay == "constant" and is_swelling(history):
                longer = yield from record(loss, start, racer, steps + _LOOK_AHEAD, noise, seed, pace)
                history = history._replace(sequel=longer.losses[steps:])
            histories.append(history)
    judged = iter(verdicts(loss, histories, noise > 0))
    runs = []
    for index, (racer, run) in enumerate(zip(racers, records, strict=True)):
        rates = descent.learning_rates(make_plan(racer, steps), 1 if racer.schedule.steady else steps)
        verdict, trace = run.failure or next(judged), run.trace if index == traced else None
        runs.append(Run(racer, run.points, run.losses, run.norms, rates, verdict, _events(racer, run), trace))
    if goals:
        runs = [replace(run, goal=minimum_below(loss, run.points[: run.losses.argmin() + 1])) for run in runs]
    yield Update(Paths(formula, start, steps, tuple(runs), noise, seed))
