"""When a long job next reports, which is also its next chance to be cancelled."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

from compute.core.jobs import Update

SLICE = 0.01  # Seconds between two updates.


class Pace:
    def __init__(self, total: int = 1, eager: bool = False) -> None:
        """An `eager` job shows its first partial result sooner, for a hand on a slider."""
        self.total, self.done = total, 0
        self._next = perf_counter() + (0.15 * SLICE if eager else SLICE)

    def due(self) -> bool:
        if (now := perf_counter()) < self._next:
            return False
        self._next = now + SLICE
        return True

    def after(self, work: int) -> Iterator[Update[Any]]:
        """Yields progress if it is due, so that short jobs never do."""
        self.done += work
        if self.due():
            yield Update(progress=min(self.done / self.total, 0.99))
