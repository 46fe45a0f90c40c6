"""Real training: the same network trained once with each batch size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from compute.errors import Refusal
from compute.i18n import _
from compute.scenes.network import Network, Shape
from compute.scenes.optimizers import Racer

Array = np.ndarray
Comparison = Literal["epochs", "updates", "accuracy"]

MAX_PARAMETERS = 500_000
MAX_BATCH_WORK = 2_000_000_000  # Parameters × batch size: one update cannot be cancelled.
MAX_UPDATES = 100_000_000


@dataclass(frozen=True)
class Course:
    """How long each network is trained."""

    compare: Comparison
    length: int  # Epochs, or else updates.
    goal: float | None = None  # The training accuracy that ends a run early.

    def updates(self, examples: int, batch_size: int, stop: int) -> int:
        return stop * -(-examples // batch_size) if self.compare == "epochs" else stop

    def stops(self, looks: int) -> list[int]:
        """The epochs or updates after which accuracy is measured, from 0."""
        if self.goal is None:
            places = np.linspace(0, self.length, min(looks, self.length) + 1)
        else:
            # Each 5% past the last, so that no run overshoots its goal by much.
            places = np.r_[0, np.geomspace(1, self.length, 2 + int(20 * np.log(self.length)))]
        return sorted({round(place) for place in places.tolist()})


def training_count(examples: int, share: float) -> int:
    """At least one example is trained on, and at least one is left to test on."""
    return max(min(round(share * examples), examples - 1), 1)


def check_limits(
    data: Shape, train_share: float, hidden: tuple[int, ...], batch_sizes: tuple[int, ...], course: Course
) -> None:
    network, examples = (
        Network((data.features, *hidden, data.classes)),
        training_count(data.examples, train_share),
    )
    if network.parameter_count > MAX_PARAMETERS:
        message = _("This network has {count:,} parameters; the limit is {limit:,}.")
        raise Refusal(message.format(count=network.parameter_count, limit=MAX_PARAMETERS), "hidden")
    sizes = [min(size, examples) for size in batch_sizes]
    if max(sizes) > (largest := MAX_BATCH_WORK // network.parameter_count):
        message = _("With this network a batch may hold at most {limit:,} examples.")
        raise Refusal(message.format(limit=largest), "batch_sizes")
    if (most := course.updates(examples, min(sizes), course.length)) > MAX_UPDATES:
        message = _("Batch size {size:,} would need {count:,} updates; the limit is {limit:,}.")
        raise Refusal(message.format(size=min(sizes), count=most, limit=MAX_UPDATES), "epochs")


@dataclass(frozen=True)
class Look:
    """One network at one stop."""

    updates: int
    loss: float  # The mean cross-entropy on the whole training set.
    train_accuracy: float
    test_accuracy: float
    test_right: int  # Bit i says whether it gets test example i right.


@dataclass(frozen=True)
class Run:
    batch_size: int  # At most the size of the training set.
    per_epoch: int  # Updates; the last takes what is left.
    seconds_per_epoch: float
    looks: tuple[Look, ...]  # One for each stop so far, or until it reached the goal.
    losses: Array | None = None  # Once finished: each epoch's mean cost, as met by its updates.

    @property
    def seconds_per_update(self) -> float:
        return self.seconds_per_epoch / self.per_epoch

    def at(self, stop: int) -> Look:
        return self.looks[min(stop, len(self.looks) - 1)]


@dataclass(frozen=True)
class Sweep:
    network: Network
    racer: Racer
    course: Course
    train_examples: int
    test_examples: int
    stops: tuple[int, ...]  # Those planned.
    runs: tuple[Run, ...]  # By ascending batch size, each size once.
    digits: Array | None  # If they are the data: one picture of each, to show what is being learnt.
    finished: bool = False

    @property
    def last(self) -> int:
        """The index of the latest stop."""
        return max(len(run.looks) for run in self.runs) - 1


@dataclass(frozen=True)
class Quoted:
    """The lecture's sweep, on MNIST with a V100, as read off its plots."""

    examples = 60_000
    batch_sizes = (1, 10, 100, 1000, 10_000, 60_000)
    seconds_per_epoch = (365, 43, 14, 9, 9, 9)
    train_accuracy = (0.982, 0.991, 0.992, 0.986, 0.955, 0.838)

    @property
    def seconds_per_update(self) -> Array:
        return np.multiply(self.seconds_per_epoch, self.batch_sizes) / self.examples


QUOTED = Quoted()
