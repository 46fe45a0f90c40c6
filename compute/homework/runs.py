"""The facts that scenes end on. Equal scenes share them, and scenes that are alike share their jobs."""

import math
from collections.abc import Generator
from time import perf_counter
from typing import TypeVar

from compute.core.facts import Slot
from compute.core.jobs import T
from compute.core.scene import Scene
from compute.labs.registry import LABS
from compute.lessons.marking import Facts

P = TypeVar("P")

LONGEST_CALL = 0.5  # A longer call counts as this many seconds, since it is usually the compiler's.


class TooSlow(Exception):
    pass


class Runs:
    def __init__(self) -> None:
        self.seconds = 0.0  # Spent in jobs so far.
        self._facts: dict[str, Facts | None] = {}
        self._slots: dict[str, Slot] = {}  # Only the last result of each job, since results can be large.

    def facts(self, scene: Scene, patience: float = math.inf) -> Generator[None, None, Facts]:
        """It pauses whenever a job does. `TooSlow` ends a run that takes more seconds than `patience`."""
        if (key := repr(scene)) not in self._facts:
            try:
                self._facts[key] = yield from self._run(scene, self.seconds + patience)
            except TooSlow:
                self._facts[key] = None
        if (facts := self._facts[key]) is None:
            raise TooSlow
        return facts

    def _run(self, scene: Scene, deadline: float) -> Generator[None, None, Facts]:
        readout, slots = LABS[scene.lab].readout_type(scene.view.name), {}
        for name, job in scene.jobs().items():
            if name in [handle.name for handle in readout.only_drawn]:
                continue
            if name not in self._slots or self._slots[name].job != job:
                value, resumed = None, perf_counter()
                for update in job.updates():
                    value = update.applied_to(value)
                    self.seconds += min(perf_counter() - resumed, LONGEST_CALL)
                    if self.seconds > deadline:
                        raise TooSlow
                    yield
                    resumed = perf_counter()
                self._slots[name] = Slot(job, value)
            slots[name] = Slot(job, self._slots[name].value, scene, 1, True)
        return readout(scene, slots).facts()


def pausing(work: Generator[None, None, T], progress: P) -> Generator[P, None, T]:
    """Does the work, and yields `progress` at each of its pauses."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        yield progress
