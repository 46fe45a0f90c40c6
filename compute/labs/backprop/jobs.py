"""The jobs about a network: one update, a whole run and the work they take, and what `run` prints."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from compute.core.jobs import Update, drain
from compute.data.datasets import data_report, load_dataset
from compute.labs.backprop.results import MoreTraining, Pass, Problem, Training, Work, with_bias_column
from compute.labs.backprop.scene import MAX_HESSIAN_PARAMETERS, BackpropScene
from compute.labs.backprop.setup import Setup, Train, check_parameters
from compute.network.hessian import hessian
from compute.network.initial import initial_parameters, suited_scheme
from compute.network.model import trace

if TYPE_CHECKING:
    from compute.network.training import Trainer

NUDGE = 1e-5  # Of a weight's size, or of 1 if that is more.
NUDGES_PER_SLICE = 100
MAX_KEPT_NUMBERS = 1_000_000
MAX_KEPT_UPDATES = 5_000


def prepare(setup: Setup) -> Problem:
    if setup.data is None:
        dataset, inputs, targets = None, np.array(setup.inputs), np.array(setup.targets)
        network = setup.network()
    else:
        dataset = load_dataset(setup.data, setup.network)
        network = setup.network(dataset.shape)
        inputs, targets = dataset.inputs, dataset.targets(network.sizes[-1])
    if setup.draw is None:
        theta = network.join(setup.weights, setup.biases)
    elif setup.draw.equal:
        theta = np.zeros(network.parameter_count)
        for weights in network.split(theta)[0]:
            weights[:] = setup.draw.scale / 2
    else:
        theta = initial_parameters(network, setup.seed, suited_scheme(setup.activation), setup.draw.scale)
    return Problem(network, theta, inputs, targets, dataset)


def _trainer(problem: Problem, train: Train, steps: int, record: bool = False) -> "Trainer":
    # Imported here, so that the first picture does not wait for the kernels.
    from compute.network.training import Trainer

    start = problem.network, problem.theta, problem.inputs, problem.targets
    return Trainer(*start, train, steps, record=record)


def training(setup: Setup, train: Train) -> Iterator[Update[Training]]:
    problem = prepare(setup)
    trainer = _trainer(problem, train, train.steps, record=True)
    every = 1 + train.steps // min(MAX_KEPT_UPDATES + 1, MAX_KEPT_NUMBERS // len(problem.theta))

    def stretches() -> Iterator[MoreTraining]:
        while not trainer.done:
            stretch = trainer.advance()
            rows = np.arange(-stretch.first % every, len(stretch.losses), every)
            yield MoreTraining(
                stretch.losses, stretch.first + rows, stretch.thetas[rows], stretch.gradients[rows]
            )
        end = trace(problem.network, trainer.theta, problem.inputs, problem.targets)
        yield MoreTraining(
            *(np.array([last]) for last in (end.loss, train.steps, trainer.theta, end.gradient))
        )

    for index, more in enumerate(stretches()):
        progress = trainer.step / (train.steps + 1)
        yield Update(more if index else Training(problem, train, **vars(more)), progress)


def one_pass(setup: Setup, train: Train, update: int, example: int) -> Iterator[Update[Pass]]:
    """A later update is reached by making the same run as `training` does."""
    problem, updated = prepare(setup), None
    if update or not train.is_plain_descent:
        trainer = _trainer(problem, train, max(train.steps, update + 1))
        while trainer.step < update:
            trainer.advance(until=update)
            yield Update(progress=0.9 * trainer.step / update)
        problem = replace(problem, theta=trainer.theta.copy())
        trainer.advance(1)
        updated = trainer.theta
    yield from _pass(problem, train, update, min(example, len(problem.inputs) - 1), updated)


def _pass(
    problem: Problem, train: Train, update: int, example: int, updated: np.ndarray | None
) -> Iterator[Update[Pass]]:
    network, theta, inputs, targets = problem.network, problem.theta, problem.inputs, problem.targets
    traced, rows = trace(network, theta, inputs, targets), partial(with_bias_column, network)
    with np.errstate(all="ignore"):
        updated = theta - train.lr * traced.gradient if updated is None else updated
        loss = float(network.costs(updated, inputs, targets).sum())
    nudges, slopes = NUDGE * np.maximum(1, np.abs(theta)), []
    state = Pass(network, traced, example, update, train, rows(theta), rows(updated), loss, rows(nudges))
    for first in range(0, len(theta), NUDGES_PER_SLICE):
        if len(theta) > NUDGES_PER_SLICE:
            # A large network is shown at once, and its check follows.
            yield Update(None if first else state, first / len(theta))
        slopes.append(_slopes_by_nudging(problem, example, first, nudges[first : first + NUDGES_PER_SLICE]))
    yield Update(replace(state, nudged=rows(np.concatenate(slopes))))


@np.errstate(all="ignore")
def _slopes_by_nudging(problem: Problem, example: int, first: int, nudges: np.ndarray) -> np.ndarray:
    """ΔC/Δw for the parameters from `first` on, each moved by its own nudge in its own copy of θ."""
    theta, one = problem.theta, (problem.inputs[[example]], problem.targets[[example]])
    moves = np.eye(len(nudges), len(theta), first) * nudges[:, None]
    up, down = (problem.network.costs(moved, *one)[:, 0] for moved in (theta + moves, theta - moves))
    return (up - down) / (2 * nudges)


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
    problem = Problem(network, tenths(network.parameter_count), tenths(inputs)[None], target[None])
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


def report(scene: BackpropScene) -> dict[str, Any]:
    problem = prepare(scene.setup)
    traced = trace(problem.network, problem.theta, problem.inputs, problem.targets)
    weight_gradients, bias_gradients = problem.network.split(traced.gradient)
    result = {
        "loss": traced.loss,
        "weight_gradients": weight_gradients,
        "bias_gradients": bias_gradients,
        "examples": [
            {
                "z": [layer.z[:, example] for layer in traced.layers],
                "dC_dz": [layer.dC_dz[:, example] for layer in traced.layers],
                "output": traced.layers[-1].a[:, example],
            }
            for example in range(len(problem.inputs))
        ],
    }
    if scene.hessian:
        result["hessian_eigenvalues"] = _eigenvalues(problem)
    if "train" in scene.model_fields_set:
        result["training"] = {"losses": drain(training(scene.setup, scene.train)).losses}
    return result | data_report(scene.data)


def _eigenvalues(problem: Problem) -> np.ndarray:
    check_parameters(problem.network, MAX_HESSIAN_PARAMETERS, "hessian")
    matrix = hessian(problem.network, problem.theta, problem.inputs, problem.targets)
    return np.linalg.eigvalsh(matrix) if np.isfinite(matrix).all() else np.full(len(matrix), np.nan)
