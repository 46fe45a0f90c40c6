"""Ways off a saddle: the race's optimizers, and a step along the eigenvector of a negative eigenvalue."""

import math
from collections.abc import Iterator

import numpy as np

from compute.core.jobs import Update, stage
from compute.critical.classify import critical_near
from compute.critical.ground import Ground
from compute.critical.judge import Judge, judge_of
from compute.fast.blocks import evaluate_block
from compute.fast.kernels import kernel
from compute.formula import Formula
from compute.formula.compiled import GX, GY, HXX, HXY, HYY, VALUE, block_function
from compute.labs.critical.local import read
from compute.labs.critical.results import Descents
from compute.optimizers.racer import Racer
from compute.runs import verdicts
from compute.runs.jobs import paths
from compute.runs.results import Run, steps_to
from compute.surfaces.grid import Bounds, Point

Array = np.ndarray

_CLEAR_DROP = 0.1  # A run has escaped when it has made this share of the best run's fall below the saddle.


@kernel
def _slide(
    address: int, lr: float, stride: float, points: Array, losses: Array, norms: Array, slides: Array
) -> int:
    """θ ← the lowest of θ − ηg and, where λ < 0, θ ± su. Returns how many points have a finite loss."""
    here, tried, out = np.empty((2, 1)), np.empty((2, 3)), np.empty((6, 3))
    for t in range(len(points)):
        here[0, 0], here[1, 0] = x, y = points[t, 0], points[t, 1]
        evaluate_block(address, here, out, 1)
        losses[t], norms[t] = out[VALUE, 0], math.hypot(out[GX, 0], out[GY, 0])
        if not (math.isfinite(losses[t]) and math.isfinite(norms[t])):
            return t
        if t + 1 == len(points):
            break
        a, b, c = out[HXX, 0], out[HXY, 0], out[HYY, 0]
        lowest = (a + c) / 2 - math.hypot((a - c) / 2, b)
        angle = math.atan2(-2 * b, c - a) / 2
        ux, uy = math.cos(angle), math.sin(angle)
        tried[0, 0], tried[1, 0] = x - lr * out[GX, 0], y - lr * out[GY, 0]
        tried[0, 1], tried[1, 1] = x + stride * ux, y + stride * uy
        tried[0, 2], tried[1, 2] = x - stride * ux, y - stride * uy
        best = 0
        if lowest < 0:
            evaluate_block(address, tried, out, 3)
            for choice in (1, 2):
                best = choice if out[VALUE, choice] < out[VALUE, best] else best
        points[t + 1, 0], points[t + 1, 1], slides[t] = tried[0, best], tried[1, best], best > 0
    return len(points)


def _eigenvector_run(loss: Formula, at: Point, racer: Racer, steps: int, stride: float) -> tuple[Run, Array]:
    points, losses, norms = np.empty((steps + 1, 2)), np.empty(steps + 1), np.empty(steps + 1)
    points[0], slides = at, np.zeros(steps, bool)
    stop = _slide(block_function(loss, 6), racer.lr, stride, points, losses, norms, slides)
    kept = max(stop, 1)
    history = points[:kept], losses[:kept], norms[:kept]
    if stop <= steps:
        verdict = verdicts.diverged(stop, points[stop], *history[1:], points[kept - 1])
    else:
        (verdict,) = verdicts.verdicts(loss, [verdicts.History(*history)], noisy=False)
    return Run(racer, *history, np.array([racer.lr]), verdict, ()), slides[: kept - 1]


def _saddle_met(judge: Judge, runs: list[Run]) -> tuple[Point | None, bool]:
    """The first point with a way down and no slope that any run comes near, and whether it is a maximum."""
    count = max(len(run.points) for run in runs)
    moments = np.unique(np.linspace(0, count - 1, 48).astype(int))
    seeds = np.array([run.points[min(moment, run.last)] for moment in moments for run in runs]).T
    for part in np.split(seeds, [1], axis=1):  # Usually the probe is on it.
        found = critical_near(judge, part, 0.035 * judge.span)
        found = found.where(np.flatnonzero(np.isin(found.ground, (Ground.SADDLE, Ground.MAXIMUM)))[:1])
        if found.ground.size:
            x, y = judge.tidied(found.at, np.fmin(found.doubt, 1e-6 * judge.span))[:, 0]
            return (float(x), float(y)), found.ground[0] == Ground.MAXIMUM
    return None, False


def _lowest_in_view(judge: Judge, run: Run) -> float:
    """A surface may have no bottom, so only what happens inside the domain sets a scale."""
    return float(run.losses[judge.inside(run.points.T)].min(initial=run.losses[0]))


def _loss_range(start: float, level: float, low: float) -> tuple[float, float] | None:
    high = float(np.fmax(level, min(start, level + (level - low)) if level > low else start))
    return (low - 0.06 * (high - low), high + 0.25 * (high - low)) if low < high else None


def racer_for(method: str, lr: float, momentum: float, newton_lr: float) -> Racer:
    if method == "momentum":
        return Racer(optimizer="momentum", lr=lr, momentum=momentum)
    return Racer(optimizer="newton", lr=newton_lr) if method == "newton" else Racer(optimizer="gd", lr=lr)


def descents(
    formula: str,
    domain: Bounds,
    at: Point,
    methods: tuple[str, ...],
    steps: int,
    lr: float,
    stride: float,
    noise: float,
    momentum: float,
    newton_lr: float,
    seed: int,
) -> Iterator[Update[Descents]]:
    judge = judge_of(formula, domain)
    runs, slides = {}, np.zeros(0, bool)
    for index, method in enumerate(methods):
        racer = racer_for(method, lr, momentum, newton_lr)
        if method == "eigenvector":
            runs[method], slides = _eigenvector_run(judge.formula, at, racer, steps, stride)
            continue
        shake = noise if method == "noise" else 0.0
        job = paths(formula, at, (racer,), steps, shake, seed, None, False)
        runs[method] = (yield from stage(job, index / len(methods), (index + 1) / len(methods))).runs[0]
    saddle, is_maximum = _saddle_met(judge, list(runs.values())) if len(methods) > 1 else (None, False)
    level = math.nan if saddle is None else float(judge.formula.value(*saddle))
    low, escaped = min(_lowest_in_view(judge, run) for run in runs.values()), {}
    if saddle is not None and level - low > 100 * judge.value_error(np.array(saddle)):
        clear = level - _CLEAR_DROP * (level - low)
        arrivals = {name: steps_to(run.losses, clear) for name, run in runs.items()}
        escaped = {name: step for name, step in arrivals.items() if step is not None}
    loss_range = _loss_range(runs[methods[0]].losses[0], level, low)
    yield Update(
        Descents(read(judge, at), runs, slides, saddle, bool(is_maximum), level, loss_range, escaped)
    )
