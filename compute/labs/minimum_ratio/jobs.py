"""Train many small networks, and take the exact Hessian where each one stops."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from time import perf_counter
from typing import Any

import numba
import numpy as np

from compute.core.jobs import Update
from compute.core.numbers import lowered
from compute.core.pace import SLICE
from compute.core.recent import Recent
from compute.data.datasets import load_dataset
from compute.data.examples import TrainingData
from compute.fast.random import uniforms
from compute.labs.minimum_ratio.results import ChosenRun, LongerTraining, MoreRuns, Runs, sign_counts
from compute.labs.minimum_ratio.scene import Experiment, MinimumRatioScene
from compute.network.evaluation import mean_losses
from compute.network.hessian import hessian
from compute.network.initial import initial_parameters
from compute.network.model import trace
from compute.network.training import Trainer
from compute.surfaces.grid import Surface, grid

Array = np.ndarray

SCALE_STREAM = -1  # Streams from 0 up draw the networks' parameters.
SLICE_SIZE = 61
DISTANCES = np.geomspace(1e-4, 2, 60)  # Tried as the slice's half-width.


@lru_cache(maxsize=1)
def curve(examples: int) -> tuple[Array, Array]:
    data = load_dataset(TrainingData(source="curve", examples=examples, noise=0))
    return data.inputs, data.targets(1)


def start(experiment: Experiment, index: int) -> tuple[float, Array]:
    """A network's scale s, and its parameters drawn from N(0, s²)."""
    low, high = experiment.scale
    scale = low * (high / low) ** uniforms(experiment.seed, SCALE_STREAM, index + 1)[index]
    return scale, initial_parameters(experiment.network, experiment.seed, "normal", scale, index)


@dataclass(frozen=True)
class Ending:
    scale: float
    steps: int
    theta: Array
    loss: float
    gradient: Array
    hessian: Array  # All NaN, like the loss and the gradient, if the run diverged.


def _train(trainer: Trainer, until: int) -> Iterator[Update[Any]]:
    while trainer.step < min(until, trainer.steps) and np.isfinite(trainer.theta).all():
        trainer.advance(until=until)
        yield Update(progress=0.9 * trainer.step / until)


def _ending(experiment: Experiment, scale: float, trainer: Trainer) -> Ending:
    at = (experiment.network, trainer.theta, *curve(experiment.examples))
    passes, curvature = trace(*at), hessian(*at)
    with np.errstate(all="ignore"):
        loss, gradient = passes.loss, passes.gradient
        finite = np.isfinite(loss + gradient @ gradient + abs(curvature).sum())
        share = 1 / experiment.examples if finite else np.nan
        return Ending(scale, trainer.step, trainer.theta, share * loss, share * gradient, share * curvature)


def trained(experiment: Experiment, index: int) -> Generator[Update[Any], None, Ending]:
    network, train, data = experiment.network, experiment.train, curve(experiment.examples)
    scale, theta = start(experiment, index)
    tolerance = train.gradient_tolerance
    trainer = Trainer(network, theta, *data, train, train.steps, mean=True, tolerance=tolerance)
    yield from _train(trainer, train.steps)
    return _ending(experiment, scale, trainer)


def summary(ending: Ending) -> tuple[float, float, float, float, Array]:
    """A row of `Runs`."""
    if np.isnan(ending.loss):
        return np.nan, np.nan, ending.scale, np.nan, ending.gradient
    norm = float(np.linalg.norm(ending.gradient))
    return ending.loss, norm, ending.scale, ending.steps, np.linalg.eigvalsh(ending.hessian)


def gathered(experiment: Experiment, rows: list[Any]) -> Runs:
    losses, norms, scales, steps, spectra = (np.array(column, float) for column in zip(*rows, strict=True))
    return Runs(losses, norms, scales, steps, spectra, experiment.train.gradient_tolerance)


def runs(experiment: Experiment, count: int) -> Iterator[Update[Runs]]:
    """Runs differ much in length, so each thread takes the next network as soon as it is free.

    The kernels let go of the GIL, and these networks are too small to start threads of their own.
    """
    waiting, rows, sent = iter(range(count)), {}, 0

    def work() -> Iterator[Any]:
        for index in waiting:
            rows[index] = summary((yield from trained(experiment, index)))
            yield None

    def resume(worker: Iterator[Any], deadline: float) -> None:
        for _progress in worker:
            if perf_counter() > deadline:
                return

    workers = [work() for _thread in range(numba.get_num_threads())]
    with ThreadPoolExecutor(len(workers)) as pool:
        while sent < count:
            list(pool.map(resume, workers, [perf_counter() + 2 * SLICE] * len(workers)))
            ready = [rows.pop(index) for index in takewhile(rows.__contains__, range(sent, count))]
            new = gathered(experiment, ready) if ready else None
            yield Update(MoreRuns(new) if new and sent else new, (sent + len(ready)) / count)
            sent += len(ready)


def longer_training(experiment: Experiment, count: int) -> Iterator[Update[LongerTraining]]:
    """The lowest eigenvalue along the way, when training goes on for ten times the steps."""
    network, train, data = experiment.network, experiment.train, curve(experiment.examples)
    last = 10 * max(train.steps, 10)
    steps, lowest = np.rint(np.geomspace(last / 100, last, 7)).astype(int), []
    for index in range(count):
        scale, theta = start(experiment, index)
        trainer, row = Trainer(network, theta, *data, train, last, mean=True), []
        for step in steps.tolist():
            yield from (Update(progress=index / count) for _slice in _train(trainer, step))
            row.append(summary(_ending(experiment, scale, trainer))[-1][0])
        lowest.append(row)
        yield Update(LongerTraining(steps, np.array(lowest)), (index + 1) / count)


_endings = Recent[Ending]()  # So that another slice of a run does not train it again.


def chosen_run(
    experiment: Experiment, index: int, ranks: tuple[int, int], reach: float
) -> Iterator[Update[ChosenRun]]:
    """One run's spectrum, its fit, and its loss in the plane of two eigenvectors."""
    key = experiment, index
    ending = _endings.get(key) or _endings.keep(key, (yield from trained(experiment, index)))

    network, (inputs, targets) = experiment.network, curve(experiment.examples)
    domain, heights = ((-1.0, 1.0), (-1.0, 1.0)), np.full((SLICE_SIZE, SLICE_SIZE), np.nan)
    if not np.isnan(ending.loss):
        eigenvalues, eigenvectors = np.linalg.eigh(ending.hessian)
        # Either sign is an eigenvector. Take the one that goes downhill.
        u, v = (e if e @ ending.gradient <= 0 else -e for e in eigenvectors.T[list(ranks)])
        across, up = reach * _half_widths(experiment, ending, eigenvalues[list(ranks)], np.array([u, v]))
        domain = ((-across, across), (-up, up))
        for row, (along_u, along_v) in enumerate(zip(*grid(domain, SLICE_SIZE), strict=True)):
            thetas = ending.theta + np.outer(along_u, u) + np.outer(along_v, v)
            heights[row] = mean_losses(network, thetas, inputs, targets)
            if row % 8 == 0:
                yield Update(progress=0.9 + 0.1 * row / SLICE_SIZE)

    x = np.linspace(inputs[0], inputs[-1], 401)
    fit = np.hstack([x, network.responses(ending.theta, x)[-1]])
    surface = Surface.of(heights, domain, ("u" + lowered(ranks[0] + 1), "u" + lowered(ranks[1] + 1)))
    run = gathered(experiment, [summary(ending)])
    yield Update(ChosenRun(index, run, np.hstack([inputs, targets]), fit, ranks, surface))


def _half_widths(experiment: Experiment, ending: Ending, eigenvalues: Array, directions: Array) -> Array:
    """How far to go along each direction so that both bends show: they may differ a millionfold.

    Neither goes past where the Taylor series stops holding, nor climbs much higher than the other.
    """
    data, relief = curve(experiment.examples), []
    rounding = 1e-12 * (1 + ending.loss)
    both_ways = np.concatenate([DISTANCES, -DISTANCES])
    for eigenvalue, direction in zip(eigenvalues, directions, strict=True):
        slope, bend = both_ways * (direction @ ending.gradient), eigenvalue * both_ways**2 / 2
        real = mean_losses(experiment.network, ending.theta + np.outer(both_ways, direction), *data)
        size = abs(slope) + abs(bend)
        holds = (abs(real - ending.loss - slope - bend) <= size / 2 + rounding).reshape(2, -1).all(axis=0)
        relief.append(size[: max(1, np.logical_and.accumulate(holds).sum())])
    common = max(min(sizes[-1] for sizes in relief), 1000 * rounding)
    return np.array([DISTANCES[max(0, (sizes <= 1.5 * common).sum() - 1)] for sizes in relief])


def report(scene: MinimumRatioScene) -> dict[str, Any]:
    result = scene.runs_job().result()
    negative, flat, positive = sign_counts(result.eigenvalues, scene.flat_tolerance).T
    columns = {
        "loss": result.losses,
        "gradient_norm": result.gradient_norms,
        "ratio": result.ratios(scene.flat_tolerance),
        "negative": negative,
        "flat": flat,
        "positive": positive,
        "scale": result.scales,
        "settled": result.settled,
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return {"runs": [dict(zip(columns, row, strict=True)) for row in rows]}
