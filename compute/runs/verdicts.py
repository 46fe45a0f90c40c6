"""How each run ended, and the evidence. No test depends on the scale or the level of the loss."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compute.critical.classify import bottoms, is_on_kink, locate
from compute.critical.ground import Ground
from compute.critical.judge import Judge, judge_of
from compute.formula import Formula
from compute.runs.results import Verdict

Array = np.ndarray

NEAR = 1e-3  # A run has arrived within this share of the way that it came.
_FAR = 1e6  # A run has blown up once it is this many times as far out, or as high, as it should be.

_AT_REST = {Ground.MINIMUM: "minimum", Ground.SADDLE: "saddle", Ground.MAXIMUM: "maximum"}


class History(NamedTuple):
    """A run whose numbers stayed finite."""

    points: Array
    losses: Array
    norms: Array
    period: int = 1  # Lookahead's k.
    sequel: Array | None = None  # The losses of many further steps, if it `is_swelling`.

    @property
    def last(self) -> int:
        return len(self.points) - 1

    @property
    def window(self) -> int:
        """How many of the last steps show what it is doing now."""
        return min(max(20, self.last // 10), max(self.last // 2, min(self.last, 4)))

    @property
    def tail(self) -> Array:
        return self.points[-self.window - 1 :]

    @property
    def way(self) -> float:
        return float(np.hypot(*(self.points[-1] - self.points[0])))

    @property
    def reach(self) -> float:
        """How near to a critical point counts as having arrived."""
        size = float(abs(self.points[-1]).max())
        return max(NEAR * self.way, 1e-9 * size) if self.way else 1e-4 * (1 + size)

    @property
    def is_at_rest(self) -> bool:
        recent = self.points[-min(5, 1 + self.last // 2) :] - self.points[-1]
        # In a long run every step is short, so it must not drift either.
        drift = self.points[-1] - self.points[-1 - self.last // 200]
        return bool(np.hypot(*recent.T).max() <= self.reach and np.hypot(*drift) <= 2 * self.reach)


def _judge_for(formula: Formula, points: Array) -> Judge:
    """The domain is only a view, so the run sets the scale. Rounding it lets runs share a judge."""
    size = max(float(np.hypot(*(points[-1] - points[0]))), 0.1 * (1 + float(abs(points[-1]).max())))
    span = 4.0 ** math.ceil(math.log(min(size, 1e100), 4))
    return judge_of(formula.text, ((0.0, span), (0.0, span)))


@np.errstate(all="ignore")
def minimum_below(formula: Formula, points: Array) -> Array | None:
    """The minimum that lies downhill from the end of a path, if one is found."""
    judge = _judge_for(formula, points)
    found = bottoms(judge, points[-1][:, None], 0.02 * judge.span, 1e5)
    return found.at[:, 0] if found.ground[0] == Ground.MINIMUM else None


def is_swelling(run: History) -> bool:
    """Whether the loss is above its start and still rising."""
    losses = run.losses[-run.window - 1 :]
    earlier, later = np.array_split(losses, 2)
    return bool(later.size and later.max() > max(earlier.max(), run.losses[0]))


@np.errstate(all="ignore")
def has_flown_off(start: Array, end: Array, first_loss: Array, last_loss: Array) -> Array:
    """Whether a run has gone far uphill, and to an absurd distance. Points are columns."""
    climbed = last_loss - first_loss > 100 * (1 + abs(first_loss))
    return climbed & (np.hypot(*(end - start)) > _FAR * (1 + abs(start).max(axis=0)))


def _has_blown_up(run: History) -> bool:
    top, first = run.losses[-run.window - 1 :].max(), run.losses[0]
    if run.sequel is not None and run.sequel[-100:].max() - first > _FAR * (top - first):
        return True
    return bool(has_flown_off(run.points[0], run.points[-1], first, run.losses[-1]))


def _swinging(run: History, noisy: bool) -> str:
    """Why the run counts as going to and fro, or nothing if it does not."""
    tail, window, norms = run.tail, run.window, run.norms
    # Lookahead always goes out and is pulled back, so its slow weights decide.
    slow = (
        run.points[:: run.period][-max(window // run.period, 4) - 1 :] if 1 < run.period <= run.last else tail
    )
    travelled, net = _distances(slow)
    has_stopped = _distances(tail)[0] * run.last <= NEAR * run.way * window
    if has_stopped or not (net < travelled / 2 or _zigzags(slow) or _zigzags(tail)):
        return ""
    if (np.diff(run.losses[-window - 1 :]) < 0).all() and norms[-1] < 0.9 * norms[-window - 1]:
        return "zigzagging"
    swelling = np.ptp(tail, axis=0).max() / np.ptp(run.points[: min(window, 5) + 1], axis=0).max()
    if run.losses[-1] > run.losses[0] and swelling > (1000 if noisy else 10) and _widens(tail):
        return "widening"
    steep = max(norms[-window:].mean(), norms[-1]) > 0.02 * norms[: window + 1].max()
    return "shaken" if noisy else "bouncing" if steep else "jittering"


def _is_nearly_flat(formula: Formula, point: Array, size: float) -> bool:
    """Whether the slope here is nothing beside the rise and fall of the ground along it."""
    gradient = formula.gradient(*point)
    slope = float(np.hypot(*gradient))
    losses = formula.value(*(point + np.outer(np.linspace(-size, size, 65), gradient / slope)).T)
    losses = losses[np.isfinite(losses)]
    return slope == 0 or bool(losses.size and slope * size < 1e-4 * np.ptp(losses))


def _moving(judge: Judge, run: History) -> str:
    """The reason for a run that is at no critical point, and does not swing."""
    end, net = run.points[-1], _distances(run.tail)[1]
    size = max(run.way, 1.0)
    onward = net * run.last / max(run.window, 1)  # How far another whole race at this pace would take it.
    if run.last and onward <= NEAR * size:
        if is_on_kink(judge, end[:, None], np.full((2, 1), run.reach))[0]:
            return "kink"
        if _is_nearly_flat(judge.formula, end, 16 * size):
            return "plateau"
        if onward <= NEAR * run.way:
            return "stalled"
    if run.losses[-1] > run.losses[0]:
        return "climbing"
    if net > max(run.way / 3, 100 * (1 + abs(run.points[0]).max())) and run.losses[-1] < run.losses[0]:
        return "escaping"
    # At its present pace it would need ten more races to come as far again, or to move by 0.1.
    return "crawling" if 10 * onward <= max(run.way, 0.1) else "descending"


def _verdict(judge: Judge, run: History, noisy: bool, ground: Ground, place: Array) -> Verdict:
    distance = float(np.hypot(*(place - run.points[-1])))
    if _has_blown_up(run):
        reason = "growing"
    elif ground in _AT_REST:
        exact = distance <= 1e-12 * judge.span[0, 0] and judge.is_level(run.points[-1][:, None])[0]
        reason = _AT_REST[ground] if exact else f"near_{_AT_REST[ground]}"
    elif ground == Ground.FLAT:
        reason = "flat"
    else:
        reason = _swinging(run, noisy) or _moving(judge, run)
    pace = _distances(run.tail)[0] / max(run.window, 1)
    return Verdict(reason, run.last, run.losses[-1], run.norms[-1], pace, run.losses[0], distance)


@np.errstate(all="ignore")
def verdicts(formula: Formula, runs: Sequence[History], noisy: bool) -> list[Verdict]:
    judges = [_judge_for(formula, run.points) for run in runs]
    resting = defaultdict(list)
    for index, run in enumerate(runs):
        if run.is_at_rest:
            resting[judges[index]].append(index)
    grounds, places = np.full(len(runs), Ground.SLOPE), np.array([run.points[-1] for run in runs])
    for judge, indices in resting.items():
        found = locate(judge, places[indices].T, np.array([runs[index].reach for index in indices]))
        grounds[indices], places[indices] = found.ground, found.at.T
    return [
        _verdict(judge, run, noisy, Ground(ground), place)
        for judge, run, ground, place in zip(judges, runs, grounds, places, strict=True)
    ]


def _distances(points: Array) -> tuple[float, float]:
    """Along the path, and straight from its first point to its last."""
    return np.hypot(*np.diff(points, axis=0).T).sum(), np.hypot(*(points[-1] - points[0]))


def _widens(points: Array) -> bool:
    half = len(points) // 2
    return bool(np.ptp(points[half:], axis=0).max() > 1.05 * np.ptp(points[: half + 1], axis=0).max())


def _zigzags(points: Array) -> bool:
    moves = np.diff(points[-21:], axis=0)
    return len(moves) > 2 and bool(((moves[1:] * moves[:-1]).sum(axis=1) < 0).all())


def diverged(step: int, point: Array, losses: Array, norms: Array, previous: Array) -> Verdict:
    """`point` is the first without a finite loss; the rest describes the run before it."""
    huge = max(abs(losses[-1]), norms[-1], abs(previous).max()) > 1e30
    overflow = (huge and np.isfinite(norms[-1])) or abs(point).max() > 1e30 or abs(losses[-1]) > 1e100
    no_step = step > 0 and np.isfinite(norms[-1]) and not np.isfinite(point).all() and not huge
    return Verdict(
        "no_step" if no_step else "overflow" if overflow else "undefined", step, losses[-1], norms[-1], np.nan
    )
