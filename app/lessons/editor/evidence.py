"""The facts of the step in hand, whatever the stage shows."""

from PySide6.QtCore import QObject, Signal

from app.lessons.answer_key import AnswerKey
from app.view.tabs import Tabs
from compute.core.scene import Scene
from compute.lessons.lesson import Step
from compute.lessons.marking import Facts


class Evidence(QObject):
    changed = Signal()

    def __init__(self, tabs: Tabs, parent: QObject) -> None:
        super().__init__(parent)
        self._tabs = tabs
        self._scenes: tuple[Scene, ...] = ()  # At the end, and where there is a question, as it is put.
        self._keys: list[AnswerKey] = []
        self._facts: list[Facts | None] = []
        tabs.refreshed.connect(self._compute)

    @property
    def busy(self) -> bool:
        return len(self._facts) < len(self._scenes)

    def facts(self, asked: bool = False) -> Facts | None:
        """None until they are known, or if the run has no picture."""
        return self._facts[-1 if asked else 0] if self._facts else None

    def follow(self, step: Step | None) -> None:
        scenes: tuple[Scene, ...] = ()
        if step:
            scenes = (step.ending(), step.opening()) if step.question or step.unfinished else (step.ending(),)
        if scenes != self._scenes:
            for key in self._keys:
                key.cancel()
                key.deleteLater()
            self._scenes, self._keys, self._facts = scenes, [], []
        self._compute()

    def _compute(self) -> None:
        if not self.busy or self._keys:
            return
        tab = self._tabs.tab_of(self._scenes[0].lab)
        if tab.isVisible() and tab.results.busy:  # It is probably computing the same run.
            return
        self._keys = [AnswerKey(scene, tab, self) for scene in self._scenes]
        for key in self._keys:
            key.changed.connect(self._collect)
        self._collect()

    def _collect(self) -> None:
        if self.busy and self._keys and not any(key.busy for key in self._keys):
            self._facts = [key.facts() for key in self._keys]
            self.changed.emit()
