"""Real training: one network for each batch size, all from the same weights, trained in turns and timed.

Taking turns keeps the picture live, and lets whatever else the machine is doing slow all sizes alike.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.pace import SLICE, Pace
from compute.data.datasets import load_dataset, split
from compute.data.examples import Dataset, Shape, TrainingData
from compute.labs.batches.limits import check_limits, training_count
from compute.labs.batches.results import Budget, Evaluation, Run, Sweep
from compute.network.evaluation import evaluate
from compute.network.initial import initial_parameters, suited_scheme
from compute.network.model import Activation, Network
from compute.network.training import Stretch, Trainer
from compute.optimizers.racer import Racer

# A stretch this short usually runs without the system handing its core to another program.
STRETCH_SECONDS = 0.001
# After this many, every other stretch is long, since the bookkeeping of a short one adds a tenth to its time.
SHORT_STRETCHES = 16
EVALUATION_WORK = 100_000_000  # Parameters × examples that are evaluated between two chances to cancel.


class Learner:
    """A trainer that keeps its own time and each epoch's mean cost."""

    def __init__(self, trainer: Trainer, batch_size: int, examples: int) -> None:
        self.trainer, self.batch_size, self.examples = trainer, batch_size, examples
        self.evaluations: list[Evaluation] = []
        # The quickest stretch counts, as in `timeit`: other work on the machine only ever adds time.
        self.seconds_per_example = math.inf
        self._stretches = 0
        self._costs = np.zeros(-(-trainer.steps // trainer.updates_per_epoch))

    def seen(self, updates: int) -> int:
        """How many examples that many updates use."""
        epochs, rest = divmod(updates, self.trainer.updates_per_epoch)
        return epochs * self.examples + rest * self.batch_size

    def advance(self, until: int) -> int:
        """Train for one stretch, and return how many examples it used."""
        self._stretches += 1
        seconds = SLICE if self._stretches > SHORT_STRETCHES and self._stretches % 2 else STRETCH_SECONDS
        count = max(1, int(seconds / (self.seconds_per_example * self.batch_size)))
        stretch = self.trainer.advance(count, until=until)
        used = self.seen(self.trainer.step) - self.seen(stretch.first)
        self.seconds_per_example = min(self.seconds_per_example, max(stretch.seconds, 1e-9) / used)
        self._add_costs(stretch)
        return used

    def _add_costs(self, stretch: Stretch) -> None:
        """One by one and in order, so that the sums do not depend on how the run was cut up."""
        steps = np.arange(stretch.first, self.trainer.step)
        epochs, places = np.divmod(steps, self.trainer.updates_per_epoch)
        sizes = np.minimum(self.batch_size, self.examples - places * self.batch_size)
        with np.errstate(all="ignore"):
            np.add.at(self._costs, epochs, stretch.losses * sizes)

    def has_ended(self, goal: float | None) -> bool:
        last = self.evaluations[-1]
        return (
            goal is not None and last.updates > 0 and (last.train_accuracy >= goal or math.isnan(last.loss))
        )

    def run(self, finished: bool) -> Run:
        seconds = self.seconds_per_example * self.examples
        run = Run(self.batch_size, self.trainer.updates_per_epoch, seconds, tuple(self.evaluations))
        if not finished:
            return run
        counts = np.minimum(np.arange(self.seen(self.trainer.step), 0, -self.examples), self.examples)
        return replace(run, losses=self._costs[: len(counts)] / counts)


def sets_of(dataset: Dataset, train_share: float, seed: int) -> tuple[Dataset, Dataset]:
    if not dataset.classes:
        message = _(
            "Accuracy needs classes, but the column “{column}” seems to hold a quantity. "
            "Choose another, or say that its numbers are classes."
        )
        raise Refusal(message.format(column=dataset.target[:40]), "data.target")
    count = len(dataset.inputs)
    if count < 2:
        raise Refusal(
            _("At least two examples are needed: one to train on and one to test."), "data.examples"
        )
    return split(dataset, training_count(count, train_share), seed)


def sweep(
    data: TrainingData,
    train_share: float,
    hidden: tuple[int, ...],
    activation: Activation,
    racer: Racer,
    batch_sizes: tuple[int, ...],
    budget: Budget,
    seed: int,
    evaluations: int,
) -> Iterator[Update[Sweep]]:
    def check(shape: Shape) -> None:
        check_limits(shape, train_share, hidden, batch_sizes, budget)

    dataset = load_dataset(data, check)
    check(dataset.shape)
    train, test = sets_of(dataset, train_share, seed)
    count, classes = len(train.inputs), len(train.classes)
    network = Network((train.inputs.shape[1], *hidden, classes), activation, "softmax", "cross_entropy")
    sizes = sorted({min(size, count) for size in batch_sizes})

    inputs, labels = np.concatenate([train.inputs, test.inputs]), np.concatenate([train.labels, test.labels])
    del train, test  # With the clothes, these copies take 110 MB.
    targets = np.eye(classes)[labels]
    theta = initial_parameters(network, seed, suited_scheme(activation))
    learners = []
    for size in sizes:
        steps = budget.updates(count, size, budget.length)
        trainer = Trainer(network, theta, inputs[:count], targets[:count], racer, steps, size, True, seed)
        learners.append(Learner(trainer, size, count))
    pace = Pace(sum(learner.seen(learner.trainer.steps) for learner in learners))

    def measure(learner: Learner) -> Iterator[Update]:
        total, right = 0.0, np.empty(len(inputs), bool)
        chunk = EVALUATION_WORK // network.parameter_count
        for first, end in pairwise([*range(0, count, chunk), *range(count, len(inputs), chunk), len(inputs)]):
            part = slice(first, end)
            (cost,), (given,) = evaluate(network, [learner.trainer.theta], inputs[part], targets[part])
            right[part] = (given == labels[part]) & math.isfinite(cost)
            total += float(cost) if first < count else 0
            yield from pace.after(0)
        loss = total / count
        accuracies = float(right[:count].mean()), float(right[count:].mean())
        bits = int.from_bytes(np.packbits(right[count:], bitorder="little").tobytes(), "little")
        learner.evaluations.append(Evaluation(learner.trainer.step, loss, *accuracies, bits))

    yield from measure(learners[0])
    for learner in learners[1:]:
        learner.evaluations.append(learners[0].evaluations[0])

    stops = budget.stops(evaluations)
    digits = inputs[np.unique(labels, return_index=True)[1]] if data.source == "digits" else None
    result = Sweep(network, racer, budget, count, len(inputs) - count, tuple(stops), (), digits)
    for stop in stops[1:]:
        for learner in learners:
            if not learner.has_ended(budget.goal):
                until = budget.updates(count, learner.batch_size, stop)
                while learner.trainer.step < until:
                    yield from pace.after(learner.advance(until))
                yield from measure(learner)
        finished = stop == stops[-1] or all(learner.has_ended(budget.goal) for learner in learners)
        runs = tuple(learner.run(finished) for learner in learners)
        progress = 1.0 if finished else pace.done / pace.total
        yield Update(replace(result, runs=runs, finished=finished), progress)
        if finished:
            return
