"""What the editor's controls share: the draft, its facts and the stage."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtWidgets import QWidget

from app.lessons.editor import changes, entries
from app.lessons.editor.draft import Draft
from app.lessons.editor.evidence import Evidence
from app.lessons.editor.picker import Picker
from app.lessons.editor.stage_picker import StagePicker
from app.view.panel import Panel
from app.view.tab import LabTab
from app.view.tabs import Tabs
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene


class Desk(QObject):
    looked_at = Signal(str)  # The writer has turned to this key.
    step_wanted = Signal(str)  # The stage must show the step, at the moment of this key.
    refused = Signal(str)

    def __init__(self, tabs: Tabs, parent: QObject) -> None:
        super().__init__(parent)
        self.tabs, self.draft, self.evidence = tabs, Draft(self), Evidence(tabs, self)
        self.unfolded: set[str] = set()  # It outlasts the widgets, which a change of size builds again.

    def edit(self, changes: Mapping[str, Any]) -> None:
        """For an edit that has no field to be marked in."""
        self.attempt(lambda: self.draft.edit(changes))

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except Refusal as refusal:
            self.refused.emit(refusal.message)
            return False
        return True

    def scene_on_stage(self) -> Scene:
        tab = self.tabs.current
        frame = tab.view.frame if tab.ready and not tab.results.busy else tab.document.scene.view.frame
        return tab.document.scene.edit({"view.frame": frame, "title": "", "note": ""})

    def take_reveal(self) -> None:
        draft = self.draft
        self.attempt(lambda: draft.edit(changes.revealing(draft.step, draft.question, self.scene_on_stage())))

    def pick_on_stage(self, key: str, prompt: str, take: Callable[[Panel, QPoint], bool]) -> None:
        """On the step as it stands at the moment of `key`."""
        self.step_wanted.emit(key)
        self.draft.changed.connect(StagePicker(self.tabs, prompt, take).close)

    def tab_showing(self, scene: Scene) -> LabTab | None:
        """The tab on show, if it has this scene's panels and controls."""
        tab = self.tabs.current
        same_view = (tab.lab.name, tab.document.scene.view.name) == (scene.lab, scene.view.name)
        return tab if same_view and tab.ready else None

    def label_of(self, name: str) -> str:
        fact = (self.evidence.facts() or {}).get(name)
        return fact.label if fact else name

    def pick_fact(
        self,
        anchor: QWidget,
        take: Callable[[str], object],
        kinds: entries.Kinds = entries.ANYTHING,
        asked: bool = False,
    ) -> None:
        empty = _("The run is still being computed.") if self.evidence.busy else _("This view has none.")
        Picker(anchor, entries.facts_of(self.evidence.facts(asked), kinds), take, empty)
