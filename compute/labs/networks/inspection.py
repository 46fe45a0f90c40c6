"""What trained networks answer, and what goes on in their layers. These use the plain passes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compute.core.jobs import Update
from compute.labs.networks.results import Answers, Fit, Layers, Mistakes
from compute.labs.networks.runs import Run, trained
from compute.labs.networks.settings import Recipe
from compute.network.evaluation import evaluate
from compute.network.model import trace
from compute.surfaces.grid import points_across, window_around

Array = np.ndarray
GRID, TILE = 64, 20
BLOCK = 256  # Points at a time, so that the layers' values stay in the processor's cache.
MOST_POINTS, MOST_MISTAKES, MOST_TILES = 600, 24, 64
LOOKED_AT = 500  # Training examples.


def _window(run: Run) -> tuple[tuple[float, float], ...]:
    """The same for every racer. A few far points do not shrink the rest."""
    inputs = run.sets.test.inputs
    if len(inputs) < 200:
        return window_around(np.vstack([inputs, run.sets.train.inputs]))
    return window_around(np.quantile(inputs, (0.01, 0.99), axis=0))


@np.errstate(all="ignore")
def fit_of(run: Run, epoch: int) -> Fit:
    window, train = _window(run), run.sets.train
    linear = replace(run.network, output="linear", loss="squared")
    theta, points = run.theta_at(epoch), points_across(window, GRID if len(window) == 2 else 200)
    blocks = np.split(points, range(BLOCK, len(points), BLOCK))
    outputs = np.vstack([linear.responses(theta, block)[-1] for block in blocks])
    return Fit(outputs.astype(np.float32), train.inputs[:MOST_POINTS], train.values[:MOST_POINTS], window)


@np.errstate(all="ignore")
def _mistakes(run: Run, epoch: int) -> Mistakes:
    theta, test, side = run.theta_at(epoch), run.sets.test, run.sets.about.side
    given = evaluate(run.network, [theta], test.inputs, test.targets)[1][0]
    wrong = np.flatnonzero(given != test.values)
    output = run.network.forward(theta, test.inputs[wrong])[-1]
    lead = np.diff(np.sort(output.z, axis=0)[-2:], axis=0)[0]
    worst = np.argsort(-lead, kind="stable")[:MOST_MISTAKES]
    rows = wrong[worst]
    pictures = test.inputs[rows].reshape(-1, side, side)
    return Mistakes(len(wrong), pictures, given[rows], test.values[rows].astype(int))


def answers(recipes: tuple[Recipe, ...], chosen: int, epoch: int) -> Iterator[Update[Answers]]:
    runs = yield from trained(recipes, 0.9)
    about, fits = runs[0].sets.about, []
    for run in runs if len(about.features) == 1 or (len(about.features) == 2 and about.classes) else ():
        fits.append(fit_of(run, epoch))
        yield Update(progress=0.95)
    yield Update(Answers(epoch, tuple(fits), _mistakes(runs[chosen], epoch) if about.side else None))


def _tiles(run: Run, epoch: int) -> Array:
    """Each first neuron's weights or, with two inputs, its activation over the plane."""
    theta, side = run.theta_at(epoch), run.sets.about.side
    weights = run.network.split(theta)[0][0][:MOST_TILES]
    if weights.shape[1] != 2:
        return weights.reshape(len(weights), side or 1, -1)
    points = points_across(_window(run), TILE)
    return run.network.forward(theta, points)[0].a[:MOST_TILES].reshape(-1, TILE, TILE)[:, ::-1]


@np.errstate(all="ignore")
def _signals(run: Run, epoch: int) -> tuple[Array, Array, int]:
    inputs, targets, _values = run.sets.train.part(slice(LOOKED_AT))
    layers = trace(run.network, run.theta_at(epoch), inputs, targets).layers
    spreads = np.array([layer.a.std(axis=1).mean() for layer in layers[:-1]])
    gradients = np.array([np.sqrt(np.mean(layer.dL_dW**2)) / len(inputs) for layer in layers])
    dead = sum(int((layer.a == 0).all(axis=1).sum()) for layer in layers if layer.activation == "relu")
    return spreads, gradients, dead


def layers(recipes: tuple[Recipe, ...], chosen: int, epoch: int) -> Iterator[Update[Layers]]:
    runs, signals = (yield from trained(recipes, 0.9)), []
    for run in runs:
        signals.append(_signals(run, epoch))
        yield Update(progress=0.95)
    spreads, gradients, dead = zip(*signals, strict=True)
    yield Update(Layers(epoch, spreads, gradients, dead, _tiles(runs[chosen], epoch)))
