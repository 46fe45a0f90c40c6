"""The facts that a step ends on, worked out off screen, so that a wrong answer can have a second try."""

from dataclasses import replace

from PySide6.QtCore import QObject

from app.view.results import Results
from app.view.tab import LabTab, view_type
from compute.core.scene import Scene
from compute.lessons.marking import Facts


class AnswerKey(Results):
    def __init__(self, ending: Scene, tab: LabTab, parent: QObject) -> None:
        """What `tab` has already computed is not computed again."""
        super().__init__(tab.link, parent)
        self._ending, self._readout = ending, view_type(tab.lab, ending.view.name).readout
        jobs = ending.jobs()
        self.slots = {
            name: replace(slot)
            for name, slot in tab.results.slots.items()
            if slot.done and slot.job == jobs.get(name)
        }
        self.follow(ending)

    def facts(self) -> Facts | None:
        """Call once it is not `busy`. None if the run has no picture."""
        now = self._readout(self._ending, self.slots)
        if self.refusal or self.crash or any(now.get(job) is None for job in now.needs):
            return None
        return now.facts()
