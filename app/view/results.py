"""A tab's results, kept in step with its scene by rerunning only the jobs whose inputs changed."""

import itertools
from functools import partial

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from app.worker.link import WorkerLink
from app.worker.process import Reply
from compute.core.errors import Refusal
from compute.core.facts import Slot
from compute.core.jobs import Job
from compute.core.scene import Scene

_owners = itertools.count()


class Results(QObject):
    changed = Signal(bool)  # Whether it is neither the first nor the last that a job has to show.
    crashed = Signal(str)

    def __init__(self, link: WorkerLink, parent: QObject) -> None:
        super().__init__(parent)
        self._link = link
        self._prefix = f"{next(_owners)}/"
        self.slots: dict[str, Slot] = {}
        self.version = 0  # Goes up at each change of the slots.
        self._resting: dict[str, Slot] = {}  # Finished for another view, which may come back.

    @property
    def busy(self) -> bool:
        return not all(slot.done for slot in self.slots.values())

    @property
    def progress(self) -> float:
        return min((slot.progress for slot in self.slots.values() if not slot.done), default=1.0)

    @property
    def refusal(self) -> Refusal | None:
        return next((slot.refusal for slot in self.slots.values() if slot.refusal), None)

    @property
    def crash(self) -> str:
        return next((slot.crash for slot in self.slots.values() if slot.done and slot.crash), "")

    def follow(self, scene: Scene, again: bool = False) -> None:
        jobs, self.version = scene.jobs(), self.version + 1
        self._drop([name for name in self.slots if name not in jobs])
        if again:
            self._resting.clear()
        asked = []
        for name, job in jobs.items():
            if name not in self.slots:
                resting = self._resting.pop(name, Slot())
                self.slots[name] = resting if resting.job == job else Slot()
            slot = self.slots[name]
            if again or slot.job != job:
                slot.job, slot.progress, slot.done, slot.refusal = job, 0.0, False, None
                asked.append((self._prefix + name, job, partial(self._take, slot, job, scene)))
        self._link.submit(asked)

    def cancel(self) -> None:
        self._drop(list(self.slots))

    def _drop(self, names: list[str]) -> None:
        for name in names:
            slot = self.slots.pop(name)
            if slot.done:
                self._resting[name] = slot
            else:
                self._link.submit([(self._prefix + name, None, lambda _reply: None)])

    def _take(self, slot: Slot, job: Job, scene: Scene, reply: Reply) -> None:
        if not isValid(self):  # Its owner has gone, and took it along.
            self.cancel()
            return
        update, first, self.version = reply.update, False, self.version + 1
        if update is not None and update.value is not None:
            first = slot.scene is not scene
            slot.value, slot.scene = update.applied_to(slot.value), scene
        if job is slot.job:
            slot.progress = update.progress if update else 1.0
            slot.done = update is None
            slot.refusal, slot.crash = reply.refusal, reply.crash
        if reply.crash:
            self.crashed.emit(reply.crash)
        streaming = update is not None and not first and update.progress < 1
        self.changed.emit(bool(streaming))  # A NumPy bool crashes Qt.
