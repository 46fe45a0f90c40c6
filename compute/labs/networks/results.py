"""What the jobs of the Networks lab give."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from compute.labs.networks.settings import Recipe
from compute.network.model import Network
from compute.surfaces.grid import Bounds, Surface

Array = np.ndarray
BLOWN_UP = 10  # A run whose training loss ends this many times higher than it began has diverged.
SHARPNESS_EXAMPLES = 1000
TRAIN_LOSS, TEST_LOSS, TRAIN_ACCURACY, TEST_ACCURACY, SHARPNESS = range(5)


class About(NamedTuple):
    """The data that a run learns from."""

    train_examples: int
    test_examples: int
    features: tuple[str, ...]
    classes: tuple[str, ...]  # Empty when the target is a number.
    target: str
    side: int  # Of its pictures, or 0 if it has none.
    standardized: bool
    edge_count_accuracy: float | None  # On the test set, of the best threshold for the training set.


@dataclass(frozen=True, eq=False)
class Curves:
    recipe: Recipe
    network: Network
    about: About
    measures: Array  # A row for the start and for each epoch so far; the columns are TRAIN_LOSS and the rest.
    gradient_norms: Array  # Of each epoch's last batch.
    finished: bool

    @property
    def last(self) -> int:
        return len(self.measures) - 1

    @property
    def diverged(self) -> bool:
        return has_diverged(self.measures)

    @property
    def batch_size(self) -> int:
        return min(self.recipe.racer.batch_size or 1, self.about.train_examples)

    @property
    def best_epoch(self) -> int:
        return int(np.nan_to_num(self.measures[:, TEST_LOSS], nan=np.inf).argmin())

    def at(self, epoch: int, measure: int) -> float:
        """A run that has ended stays where it ended."""
        return float(self.measures[min(epoch, self.last), measure])


def has_diverged(measures: Array) -> bool:
    first, last = measures[[0, -1], TRAIN_LOSS].tolist()
    return not math.isfinite(last) or last > BLOWN_UP * first


class Track(NamedTuple):
    """A path, projected on the plane."""

    epochs: Array  # With fractions, since the first epochs are kept in parts.
    points: Array
    distances: Array  # From the plane.
    travelled: Array  # The distance from its start.

    def place_at(self, epoch: float) -> int:
        return int(np.searchsorted(self.epochs, epoch, "right")) - 1

    def share_off_plane(self, epoch: float) -> float:
        at = self.place_at(epoch)
        return float(self.distances[at] / self.travelled[at]) if self.travelled[at] else 0.0


@dataclass(frozen=True, eq=False)
class Terrain:
    losses: Array  # One row for each b, ascending. It is coarse at first.
    surface: Surface  # The same, interpolated for drawing.
    tracks: dict[int, Track]  # By racer. Those of another shape have none.
    through: tuple[int, ...]  # The racers whose ends lie on the plane.
    home: Bounds  # Around the paths.


class Line(NamedTuple):
    """The losses on the straight line through two runs' ends, which are at 0 and 1."""

    places: Array
    train_losses: Array
    test_losses: Array

    @property
    def ridge(self) -> float:
        """The highest training loss between the two."""
        return float(self.train_losses[(self.places >= 0) & (self.places <= 1)].max())


class Sharpening(NamedTuple):
    epochs: Array
    sharpness: Array


class Fit(NamedTuple):
    """What one network makes of one or two inputs."""

    outputs: Array  # Each output's z, over a grid of the window.
    inputs: Array  # Some of its training examples,
    values: Array  # and their targets as it saw them.
    window: tuple[tuple[float, float], ...]


class Mistakes(NamedTuple):
    """Test pictures that a network puts in the wrong class, the most confident first."""

    total: int
    pictures: Array
    given: Array
    wanted: Array


class Answers(NamedTuple):
    """Of one epoch. Data of one or two inputs has fits, and pictures have mistakes."""

    epoch: int
    fits: tuple[Fit, ...] = ()
    mistakes: Mistakes | None = None


class Sweep(NamedTuple):
    """Arrays go by shape (wide, then deep), width and seed. Runs that are still to come are NaN."""

    about: About
    networks: tuple[tuple[Network, ...], ...]
    outcomes: Array  # With a last axis for TRAIN_LOSS and the rest.
    fits: dict[tuple[int, int], Fit]  # Of the first seed.
    finished: bool


class Layers(NamedTuple):
    """Of each racer at one epoch, layer by layer."""

    epoch: int
    spreads: tuple[Array, ...]  # The mean, over the hidden layer's neurons, of a's s.d. over the examples.
    gradients: tuple[Array, ...]  # The root mean square of ∂L/∂w.
    dead: tuple[int, ...]  # ReLU neurons that give 0 for every example looked at.
    tiles: Array  # A picture for each of the chosen racer's first neurons.
