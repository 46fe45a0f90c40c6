"""The classifier f_h, which says "busy" when e(x) ≥ h, and its loss: the error rate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

LEAST_TOP = 10_000


@dataclass(frozen=True)
class Classes:
    """The edge counts of two classes, each sorted, and which of the two is the busy one."""

    counts: tuple[NDArray[np.int64], NDArray[np.int64]]
    busy: int

    @classmethod
    def of(cls, counts: NDArray[np.int64], labels: NDArray[np.int8], busy: int | None = None) -> Self:
        """Unless it is given, the busy class is the one with the larger mean; the second, on a tie."""
        first, second = np.sort(counts[labels == 0]), np.sort(counts[labels == 1])
        if busy is None:
            busy = int(int(second.sum()) * len(first) >= int(first.sum()) * len(second))
        return cls((first, second), busy)

    @property
    def size(self) -> int:
        return len(self.counts[0]) + len(self.counts[1])

    @cached_property
    def values(self) -> NDArray[np.int64]:
        """The distinct counts, ascending."""
        return np.union1d(*self.counts)

    @property
    def top(self) -> int:
        """h runs from 1 to this."""
        return max(LEAST_TOP, int(self.values.max(initial=0)) + 1)

    def predicted(self, count: Any, h: int) -> Any:
        """f_h: the label for an edge count, or for an array of them."""
        return np.where(count >= h, self.busy, 1 - self.busy)

    def mistakes(self, label: int, h: ArrayLike) -> Any:
        """How many examples of one class f_h gets wrong."""
        below = np.searchsorted(self.counts[label], h)
        return below if label == self.busy else len(self.counts[label]) - below

    def errors(self, h: ArrayLike) -> Any:
        return self.mistakes(0, h) + self.mistakes(1, h)

    def loss(self, h: ArrayLike) -> Any:
        """L(h, D), for one h or an array of them."""
        return self.errors(h) / max(self.size, 1)

    @cached_property
    def steps(self) -> NDArray[np.int64]:
        """The smallest h that gives each possible labelling; the loss is level between them."""
        return np.union1d(1, self.values + 1)

    def best(self, hypotheses: NDArray[np.int64] | None = None) -> int:
        """The smallest h with the least loss, of all or of these ascending ones."""
        hypotheses = self.steps if hypotheses is None else hypotheses
        return int(hypotheses[np.argmin(self.errors(hypotheses))])

    def evenly_spaced(self, size: int) -> NDArray[np.int64]:
        """The set H whose k-th threshold is ⌈k · top / |H|⌉, with one h for each labelling that it gives."""
        first_reaching = (self.steps - 1).astype(object) * size // self.top + 1
        return np.unique((-(-first_reaching * self.top // size)).astype(np.int64))
