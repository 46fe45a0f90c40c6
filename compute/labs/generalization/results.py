"""What the jobs of the Generalization lab give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from compute.data.thresholds import Classes
from compute.statistics.bounds import largest_good_gap

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    """One training set beside D_all."""

    titles: tuple[str, str]
    draw: int
    among: int  # If it is the worst of many draws, of how many.
    train: Classes
    whole: Classes
    test: Classes | None
    thresholds: Ints  # H, with one h for each labelling.

    @cached_property
    def h_train(self) -> int:
        return self.train.best(self.thresholds)

    @cached_property
    def h_all(self) -> int:
        return self.whole.best(self.thresholds)

    def h(self, data: str) -> int:
        """The best threshold on the data "train" or "all"."""
        return self.h_train if data == "train" else self.h_all

    def loss(self, h: str, data: str) -> float:
        """`loss("train", "all")` is L(h_train, D_all). The data may also be "test"."""
        classes = {"train": self.train, "all": self.whole, "test": self.test}[data]
        return np.nan if classes is None else float(classes.loss(self.h(h)))

    @property
    def excess(self) -> float:
        return self.loss("train", "all") - self.loss("all", "all")

    @cached_property
    def _gaps(self) -> Ints:
        seen, true = self.train.errors(self.thresholds), self.whole.errors(self.thresholds)
        return np.abs(seen * self.whole.size - true * self.train.size)

    @cached_property
    def h_widest(self) -> int:
        return int(self.thresholds[self._gaps.argmax()])

    @property
    def widest_gap(self) -> float:
        return float(self._gaps.max()) / (self.train.size * self.whole.size)

    def outside(self, epsilon: float) -> Ints:
        """The thresholds whose gap is above ε."""
        return self.thresholds[self._gaps > largest_good_gap(epsilon, self.train.size, self.whole.size)]

    def is_bad(self, epsilon: float) -> bool:
        return len(self.outside(epsilon)) > 0


@dataclass(frozen=True)
class Draws:
    """Many training sets of one size. Each row is the tally after `trials[row]` of them."""

    n: int
    epsilon: float
    hypotheses: int
    best_loss: float
    bin_width: float
    trials: Ints
    bad: Ints
    gaps: Ints  # Rows × bins: the histogram of each draw's widest gap.


@dataclass(frozen=True)
class Sweep:
    """How many draws were bad at each N. Each row is the tally after `trials[row]` draws."""

    epsilon: float
    hypotheses: int
    sizes: Ints
    trials: Ints
    bad: Ints


@dataclass(frozen=True)
class Overlap:
    thresholds: Ints
    bad: NDArray[np.bool_]  # Draws × thresholds: whether the draw is bad due to that h.

    @cached_property
    def cells(self) -> list[int]:
        """After each threshold, how many cells are bad."""
        return self.bad.sum(axis=0).cumsum().tolist()

    @cached_property
    def rows(self) -> list[int]:
        """After each threshold, how many draws have a bad cell."""
        return np.logical_or.accumulate(self.bad, axis=1).sum(axis=0).tolist()


@dataclass(frozen=True)
class TradeOff:
    """Means over random sets H of each size, each with a training set of its own."""

    n: int
    trials: int
    sizes: Ints
    best_loss: Floats  # L(h_all, D_all)
    widest_gap: Floats
    reached_loss: Floats  # L(h_train, D_all)

    @property
    def guarantee(self) -> Floats:
        """L(h_train, D_all) ≤ L(h_all, D_all) + 2ε, with the least ε that holds for every h."""
        return self.best_loss + 2 * self.widest_gap

    @property
    def best(self) -> int:
        """The index of the size with the best guarantee."""
        return int(self.guarantee.argmin())
