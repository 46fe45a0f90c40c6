"""Training runs, which are kept between jobs: a slider retrains only the racer that it moves."""

import math
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.recent import Recent
from compute.fast.side_by_side import Task, side_by_side
from compute.labs.networks import limits
from compute.labs.networks.results import SHARPNESS_EXAMPLES, TRAIN_ACCURACY, Curves, has_diverged
from compute.labs.networks.sets import Examples, Sets, holding_back, sets_of
from compute.labs.networks.settings import Recipe
from compute.network.evaluation import evaluate
from compute.network.hessian import sharpness
from compute.network.initial import initial_parameters, suited_scheme
from compute.network.model import Network
from compute.network.training import Trainer, norm

Array = np.ndarray
TURN_SECONDS = 0.004
TURN_WORK = 150_000_000  # Parameters × examples of a forward pass that take about that long.
MOST_WAITING = 32  # Epochs by which training may run ahead of its measuring.


def start_of(recipe: Recipe, network: Network) -> Array:
    if recipe.start is None:
        scheme = suited_scheme(network.activation)
        return initial_parameters(network, recipe.seed, scheme, recipe.racer.start_scale)
    weights, biases = recipe.start
    given = [(len(rows), *{len(row) for row in rows}) for rows in weights], [(len(row),) for row in biases]
    for key, found, parts in zip(
        ("weights", "biases"), given, network.split(np.empty(network.parameter_count)), strict=True
    ):
        if found != [part.shape for part in parts]:
            message = _("These do not fit a network with layers of {sizes} neurons, counting its inputs.")
            raise Refusal(message.format(sizes="-".join(map(str, network.sizes))), key)
    return network.join(weights, biases) * recipe.racer.start_scale


def scored(network: Network, thetas: Array, examples: Examples) -> Generator[None, None, Array]:
    """A row with the mean loss and the accuracy at each θ, worked out a few milliseconds at a time."""
    totals, count = np.zeros((len(thetas), 2)), len(examples.inputs)
    chunk = max(1, TURN_WORK // network.parameter_count // 64) * 64
    together = max(1, chunk // count)
    for first in range(0, count, chunk):
        part = examples.part(slice(first, first + chunk))
        for row in range(0, len(thetas), together):
            costs, given = evaluate(network, thetas[row : row + together], part.inputs, part.targets)
            totals[row : row + together] += np.column_stack([costs, (given == part.values).sum(axis=1)])
            yield
    totals[:, 1] *= np.isfinite(totals[:, 0]) if network.sizes[-1] > 1 else np.nan
    return totals / count


class Run:
    """One task trains, and another measures each epoch, so that a single run can use two cores."""

    def __init__(self, recipe: Recipe, sets: Sets) -> None:
        self.recipe, racer = recipe, recipe.racer
        self.sets = holding_back(sets) if racer.early_stopping else sets
        self.network = recipe.network(sets.shape)
        self.kept: dict[float, Array] = {}  # θ by epoch.
        self.finished, self.progress = False, 0.0
        self._measures: list[list[float]] = []
        self._norms: list[float] = []
        self._end, self._least_held_back = -1, math.inf
        self._waiting: deque[tuple[int, Array]] = deque()
        self._sharpness: dict[int, float] = {}
        self.tasks: tuple[Task, Task] = self._train(start_of(recipe, self.network)), self._measure()

    @property
    def last(self) -> int:
        return self._end

    def curves(self) -> Curves:
        measures = np.array(self._measures[: self._end + 1])
        norms = np.array(self._norms[: self._end])
        return Curves(self.recipe, self.network, self.sets.about, measures, norms, self.finished)

    @property
    def outcome(self) -> list[float]:
        """Its last measures, or NaN if it has diverged."""
        ends = np.array([self._measures[0], self._measures[min(self._end, len(self._measures) - 1)]])
        return [math.nan] * 4 if has_diverged(ends) else ends[1].tolist()

    def theta_at(self, epoch: float) -> Array:
        return self.kept[max(kept for kept in self.kept if kept <= min(epoch, self._end))]

    def path(self) -> tuple[Array, Array]:
        """The epochs and the θ at each, for as long as its loss was in reach."""
        epochs = sorted(epoch for epoch in self.kept if epoch <= self._end)
        if math.isnan(self.outcome[0]):
            sound = [not has_diverged(np.array([self._measures[0], row])) for row in self._measures]
            epochs = [epoch for epoch in epochs if epoch <= max(0, [*sound, False].index(False) - 1)]
        return np.array(epochs, float), np.array([self.kept[epoch] for epoch in epochs])

    def sharpness_at(self, epoch: int) -> Generator[None, None, float]:
        if (epoch := min(epoch, self._end)) not in self._sharpness:
            first = self.sets.train.part(slice(SHARPNESS_EXAMPLES))
            self._sharpness[epoch] = yield from sharpness(self.network, self.theta_at(epoch), *first[:2])
        return self._sharpness[epoch]

    def _train(self, start: Array) -> Task:
        recipe, racer, train = self.recipe, self.recipe.racer, self.sets.train
        per_epoch = -(-len(train.inputs) // (racer.batch_size or 1))
        options: Any = {"shuffled": recipe.shuffle, "dropout": racer.dropout, "l2": racer.l2, "alone": True}
        steps = recipe.epochs * per_epoch
        trainer = Trainer(
            self.network, start, *train[:2], racer, steps, racer.batch_size, True, recipe.seed, **options
        )
        each_epoch = not recipe.brief or racer.early_stopping or recipe.goal is not None
        fine = not recipe.brief and self.network.parameter_count <= limits.FINE_PARAMETERS
        self._waiting.append((0, trainer.theta.copy()))
        until = time.perf_counter() + TURN_SECONDS
        for epoch in range(1, recipe.epochs + 1) if each_epoch else [recipe.epochs][: recipe.epochs]:
            parts = limits.FINE_POINTS if fine and epoch <= limits.FINE_EPOCHS else 1
            for mark in sorted({epoch * per_epoch - part * per_epoch // parts for part in range(parts)}):
                while trainer.step < mark:
                    if self.finished:
                        return
                    if (waits := len(self._waiting) > MOST_WAITING) or time.perf_counter() > until:
                        yield waits
                        until = time.perf_counter() + TURN_SECONDS
                        continue
                    trainer.advance(until=mark, seconds=TURN_SECONDS)
                    self.progress = trainer.step / steps
                if mark % per_epoch:
                    self.kept[mark / per_epoch] = trainer.theta.copy()
            self._norms.append(float(norm(trainer.gradient)))
            self._waiting.append((epoch, trainer.theta.copy()))

    def _measure(self) -> Task:
        while not self.finished:
            if not self._waiting:
                yield True
                continue
            # The start goes alone, so that there is something to draw at once.
            count = len(self._waiting) if self._measures else 1
            epochs, thetas = zip(*(self._waiting.popleft() for _each in range(count)), strict=True)
            columns = []
            for examples in filter(None, (self.sets.train, self.sets.test, self.sets.held_back)):
                columns.append((yield from scored(self.network, np.array(thetas), examples)))
            for epoch, theta, (train, test, *held) in zip(
                epochs, thetas, np.stack(columns, 1).tolist(), strict=True
            ):
                if not self.finished:
                    self._note(
                        epoch, theta, [train[0], test[0], train[1], test[1]], held[0][0] if held else None
                    )

    def _note(self, epoch: int, theta: Array, measures: list[float], held_back: float | None) -> None:
        recipe = self.recipe
        self._measures.append(measures)
        is_stop = epoch in _STOPS and not (recipe.brief and epoch)
        if is_end := held_back is None or held_back < self._least_held_back or not epoch:
            if self._end not in _STOPS or recipe.brief:
                self.kept.pop(self._end, None)
            self._end, self._least_held_back = epoch, held_back or 0
        if is_stop or is_end:
            self.kept[epoch] = theta
        reached = recipe.goal is not None and measures[TRAIN_ACCURACY] >= recipe.goal
        self.finished = epoch == recipe.epochs or reached or not math.isfinite(measures[0])


_STOPS = frozenset(limits.STOPS)
_runs = Recent[Run](limits.MAX_KEPT)


def runs_of(recipes: Sequence[Recipe]) -> Generator[Update[Any], None, list[Run]]:
    """As far as earlier jobs have trained them."""
    all_sets, runs = [], []
    for recipe in recipes:
        all_sets.append((yield from sets_of(recipe)))
    limits.check_limits(recipes, [sets.shape for sets in all_sets])
    for key in zip(recipes, all_sets, strict=True):
        if (run := _runs.get(key)) is None:
            run = Run(*key)
            # A run also keeps its data alive, and there should not be thousands to search through.
            size = limits.kept_numbers(run.recipe, run.network) + run.sets.train.inputs.size // 4 + 500_000
            _runs.keep(key, run, min(size, limits.MAX_KEPT))
        runs.append(run)
    return runs


def training(runs: Sequence[Run]) -> Iterator[float]:
    """Trains them to their ends, and yields the share that is done."""
    tasks = dict.fromkeys(task for run in runs if not run.finished for task in run.tasks)
    try:
        for _pause in side_by_side(tasks):
            yield min(0.99, sum(run.finished or run.progress for run in runs) / len(runs))
    except Exception:
        _runs.clear()  # A task that has failed cannot be resumed.
        raise


def trained(recipes: Sequence[Recipe], share: float = 0.5) -> Generator[Update[Any], None, list[Run]]:
    """For other jobs, of whose progress training is that share: `runs = yield from trained(recipes)`."""
    runs = yield from runs_of(recipes)
    for done in training(runs):
        yield Update(progress=share * done)
    return runs
