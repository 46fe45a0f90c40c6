"""What the jobs of the Batches lab give."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from compute.core.jobs import Increment
from compute.formula import parse
from compute.network.model import Network
from compute.optimizers.racer import NetworkRacer, Racer
from compute.surfaces.grid import Bounds, Surface

Array = np.ndarray
Comparison = Literal["epochs", "updates", "accuracy"]
Model = Literal["line", "wave"]

TRUTH = {"line": (1.5, 1.0), "wave": (2.0, 0.0)}  # The (w, b) that the examples are drawn from.
SHUFFLES = 100  # A run that gets out might be lucky, so it is tried with this many.
GRID = 81
LEVEL = 0.02  # A gradient shorter than this counts as none.
POOR = 0.1  # A loss this far above that of the true parameters counts as a poor fit.


@dataclass(frozen=True, eq=False)
class Examples:
    model: Model
    x: Array
    targets: Array

    @np.errstate(all="ignore")
    def predict(self, theta: Any, x: ArrayLike) -> Array:
        w, b = theta
        z = np.multiply(w, x) + b
        return np.sin(z) if self.model == "wave" else z

    @np.errstate(all="ignore")
    def loss(self, theta: Any, batch: Array | slice = slice(None)) -> Array:
        """The mean squared error on a batch, or on all examples. θ is (w, b), which may be arrays."""
        each = [np.asarray(parameter)[..., None] for parameter in theta]
        return np.mean((self.predict(each, self.x[batch]) - self.targets[batch]) ** 2, axis=-1)

    def surface(self, domain: Bounds, batch: Array | slice = slice(None)) -> Surface:
        w, b = (np.linspace(low, high, GRID) for low, high in domain)
        return Surface.of(self.loss((w, b[:, None]), batch), domain, ("w", "b"))

    @property
    def true_loss(self) -> float:
        return float(self.loss(TRUTH[self.model]))


@dataclass(frozen=True, eq=False)
class FitRun:
    batch_size: int
    orders: Array  # A row per epoch: the examples in the order of their use.
    points: Array  # The start, then (w, b) after each update.
    gradients: Array  # Of each update's batch.
    losses: Array  # On all examples, at each point.

    @property
    def per_epoch(self) -> int:
        return -(-self.orders.shape[1] // self.batch_size)

    @property
    def updates(self) -> int:
        return len(self.gradients)

    @property
    def diverged(self) -> bool:
        return not self.losses[-1] < 1e6 * (1 + self.losses[0])

    def batch(self, update: int) -> Array:
        epoch, place = divmod(update, self.per_epoch)
        return self.orders[epoch, place * self.batch_size : (place + 1) * self.batch_size]


@dataclass(frozen=True, eq=False)
class Fit:
    examples: Examples
    racer: NetworkRacer
    full: FitRun
    small: FitRun
    escapes: int | None = None  # Of `SHUFFLES`, counted only if the full batch is stuck.

    @property
    def stuck(self) -> bool:
        """Whether the full batch has come to rest at a poor fit."""
        level = np.hypot(*self.full.gradients[-1]) < LEVEL
        return bool(level and self.full.losses[-1] > self.examples.true_loss + POOR)

    def is_out(self, loss: ArrayLike) -> Array:
        """Whether a loss is nearer to that of the true parameters than to the stuck run's."""
        return np.asarray(loss) < (self.full.losses[-1] + self.examples.true_loss) / 2

    @property
    def outcome(self) -> str:
        """`diverged`, `same`, `escaped`, `stuck`, `small_lower` or `full_lower`."""
        if self.full.diverged or self.small.diverged:
            return "diverged"
        if self.small.per_epoch == 1:
            return "same"
        if self.stuck:
            return "escaped" if self.is_out(self.small.losses[-1]) else "stuck"
        return "small_lower" if self.small.losses[-1] < self.full.losses[-1] else "full_lower"

    @property
    def escape_update(self) -> int | None:
        """The update after which a run that ends outside the trap is first outside it."""
        return int(self.is_out(self.small.losses).argmax()) if self.outcome == "escaped" else None


@dataclass(frozen=True)
class Budget:
    """How long each network is trained."""

    compare: Comparison
    length: int  # Epochs, or else updates.
    goal: float | None = None  # The training accuracy that ends a run early.

    def updates(self, examples: int, batch_size: int, stop: int) -> int:
        return stop * -(-examples // batch_size) if self.compare == "epochs" else stop

    def stops(self, evaluations: int) -> list[int]:
        """The epochs or updates after which accuracy is measured, from 0."""
        if self.goal is None:
            places = np.linspace(0, self.length, min(evaluations, self.length) + 1)
        else:
            # Each 5% past the last, so that no run overshoots its goal by much.
            places = np.r_[0, np.geomspace(1, self.length, 2 + int(20 * np.log(self.length)))]
        return sorted({round(place) for place in places.tolist()})


@dataclass(frozen=True)
class Evaluation:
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
    evaluations: tuple[Evaluation, ...]  # One for each stop so far, or until it reached the goal.
    losses: Array | None = None  # Once finished: each epoch's mean cost, as met by its updates.

    @property
    def seconds_per_update(self) -> float:
        return self.seconds_per_epoch / self.per_epoch

    def at(self, stop: int) -> Evaluation:
        return self.evaluations[min(stop, len(self.evaluations) - 1)]


@dataclass(frozen=True)
class Sweep:
    network: Network
    racer: Racer
    budget: Budget
    train_examples: int
    test_examples: int
    stops: tuple[int, ...]  # Those planned.
    runs: tuple[Run, ...]  # By ascending batch size, each size once.
    digits: Array | None  # If they are the data: one picture of each, to show what is being learnt.
    finished: bool = False

    @property
    def last(self) -> int:
        """The index of the latest stop."""
        return max(len(run.evaluations) for run in self.runs) - 1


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

SHARP, FLAT, ELSEWHERE = range(3)


@dataclass(frozen=True, eq=False)
class Minimum:
    at: Array
    loss: float
    curvature: float  # The Hessian's larger eigenvalue.


@dataclass(frozen=True, eq=False)
class Wells:
    formula: str
    domain: Bounds
    minima: tuple[Minimum, ...]  # The sharp one and the flat one, or none if there are not two.
    basins: Array  # On a surface's grid: `SHARP`, `FLAT` or `ELSEWHERE`, by where the way downhill ends.

    @property
    def direction(self) -> Array:
        """The unit vector from the sharp minimum to the flat one."""
        way = self.minima[FLAT].at - self.minima[SHARP].at
        return way / np.hypot(*way)

    @property
    def apart(self) -> float:
        return self.distance_of(self.minima[FLAT].at)

    def line(self, distances: ArrayLike) -> Array:
        """Points on the line through both minima, by their distance from the sharp one."""
        return self.minima[SHARP].at + np.multiply.outer(distances, self.direction)

    def distance_of(self, point: Array) -> float:
        return float((point - self.minima[SHARP].at) @ self.direction)

    def loss(self, points: Array, shift: float = 0.0) -> Array:
        """The training loss, or with a shift the test loss."""
        return parse(self.formula).value(*(points - shift * self.direction).T)

    def cost(self, which: int, shift: float) -> float:
        """How much higher the test loss is than the training loss at a minimum."""
        return float(self.loss(self.minima[which].at, shift)) - self.minima[which].loss

    def basin_of(self, points: Array) -> Array:
        """For points along the last axis. Those out of view, or lost, are `ELSEWHERE`."""
        low, high = np.transpose(self.domain)
        inside = ((points >= low) & (points <= high)).all(axis=-1)
        shares = (np.where(inside[..., None], points, low) - low) / (high - low)
        cells = np.rint(shares * (len(self.basins) - 1)).astype(int)
        return np.where(inside, self.basins[cells[..., 1], cells[..., 0]], ELSEWHERE)

    def tally(self, places: Array) -> Array:
        """From runs × stops × 2, how many runs are in each of the three places at each stop."""
        basins = self.basin_of(places)
        return np.array([(basins == place).sum(axis=0) for place in (SHARP, FLAT, ELSEWHERE)])


@dataclass(frozen=True, eq=False)
class Crowd:
    racer: Racer
    noise: float
    stops: Array  # The steps at which the runs' places are kept.
    places: Array  # Runs so far × stops × 2; NaN once a run has diverged.
    calm: Array  # Stops × 2: the same run without noise.


@dataclass(frozen=True)
class MoreRuns(Increment[Crowd]):
    places: Array

    def added_to(self, result: Crowd) -> Crowd:
        return replace(result, places=np.concatenate([result.places, self.places]))
