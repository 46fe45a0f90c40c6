"""Jobs about a single update."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from compute.core.jobs import Update, drain, stage
from compute.labs.backprop.problem import prepare
from compute.labs.backprop.results import Pass, Problem, Work, is_plain_descent, with_bias_column
from compute.labs.backprop.setup import Setup, Train
from compute.network.model import trace

NUDGE = 1e-5  # Of a weight's size, or of 1 if that is more.
NUDGES_PER_SLICE = 100


def one_pass(setup: Setup, train: Train, update: int, example: int) -> Iterator[Update[Pass]]:
    problem, updated = prepare(setup), None
    if update or not is_plain_descent(train):
        # Imported here, so that the first picture does not wait for the optimizers' kernels.
        from compute.labs.backprop.training import replay

        theta, updated = yield from stage(replay(problem, train, update), 0, 0.9)
        problem = replace(problem, theta=theta)
    yield from _pass(problem, train, update, min(example, len(problem.inputs) - 1), updated)


def _pass(
    problem: Problem, train: Train, update: int, example: int, updated: np.ndarray | None
) -> Iterator[Update[Pass]]:
    network, theta = problem.network, problem.theta
    traced = trace(network, theta, problem.inputs, problem.targets)
    one = problem.inputs[example : example + 1], problem.targets[example : example + 1]
    with np.errstate(all="ignore"):
        if updated is None:
            updated = theta - train.lr * traced.gradient
        loss = float(network.costs(updated, problem.inputs, problem.targets).sum())
        nudges = NUDGE * np.maximum(1, np.abs(theta))
    layers = partial(with_bias_column, network)
    nudged = np.full_like(theta, np.nan)
    state = Pass(
        network, traced, example, update, train, layers(theta), layers(updated), loss, layers(nudges)
    )
    for first in range(0, len(theta), NUDGES_PER_SLICE):
        if len(theta) > NUDGES_PER_SLICE:
            # A large network is shown at once, and its check follows.
            yield Update(None if first else state, first / len(theta))
        some = slice(first, first + NUDGES_PER_SLICE)
        with np.errstate(all="ignore"):
            moves = np.eye(len(nudges[some]), len(theta), first) * nudges[some, None]
            up, down = (network.costs(moved, *one)[:, 0] for moved in (theta + moves, theta - moves))
            nudged[some] = (up - down) / (2 * nudges[some])
    yield Update(replace(state, nudged=layers(nudged)))


def practice(setup: Setup) -> Iterator[Update[Pass]]:
    """A network shaped like the scene's, with one example, in numbers that suit a pencil."""
    network = prepare(setup).network
    generator = np.random.default_rng(setup.seed)

    def tenths(count: int) -> np.ndarray:
        """Never 0 or ±1, which would hide a slip."""
        sizes = generator.choice([2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15], count)
        return sizes * generator.choice([-1, 1], count) / 10

    inputs, outputs = network.sizes[0], network.sizes[-1]
    if network.output in ("sigmoid", "softmax"):
        target = np.eye(outputs)[generator.integers(outputs)]
    else:
        target = tenths(outputs)
    problem = Problem(
        network, tenths(network.parameter_count), tenths(inputs)[np.newaxis], target[np.newaxis]
    )
    yield Update(drain(_pass(problem, Train(), 0, 0, None)))


def multiplications(sizes: tuple[int, ...]) -> tuple[int, int]:
    """In a forward and in a backward pass, leaving aside the activation functions and the cost."""
    weights = [entering * neurons for entering, neurons in pairwise(sizes)]
    carrying_back, amplifying, gradients = sum(weights[1:]), sum(sizes[1:]), sum(weights)
    return sum(weights), carrying_back + amplifying + gradients


def work(setup: Setup) -> Iterator[Update[Work]]:
    network = prepare(setup).network
    own = network.sizes
    depth = max(1, len(own) - 2)
    widths = np.unique(np.round(2 ** np.arange(0, 12.1, 0.5))).astype(int).tolist()
    counted = {
        shape: replace(network, sizes=shape).parameter_count
        for shape in (own, *((own[0], *[width] * depth, own[-1]) for width in widths))
    }
    shapes = sorted(counted, key=counted.__getitem__)
    forward, backward = np.array([multiplications(shape) for shape in shapes], dtype=float).T
    parameters = np.array([counted[shape] for shape in shapes], dtype=float)
    yield Update(Work(shapes, parameters, forward, backward, shapes.index(own)))
