"""A tab that is never on screen, for drawing and computing scenes without disturbing the window."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.system.waiting import wait, wait_until
from app.view.host import DisplayMode
from app.view.tab import LabTab
from app.widgets.controls.notice import Notice
from app.worker.link import WorkerLink
from compute.core.errors import Refusal, internal_error
from compute.core.facts import Slot
from compute.core.scene import Scene
from compute.labs.registry import LABS

Pace = Callable[[float], None]  # Told the progress of an export. It raises to cancel.


def settle(tab: LabTab, pace: Pace, done: float | None = None) -> None:
    """Wait for the final picture, or raise the reason why there is none.

    Meanwhile `pace` is told `done`, or else how far the results have come.
    """

    def settled() -> bool:
        pace(tab.results.progress if done is None else done)
        return tab.settled

    wait_until(settled, float("inf"))
    wait(0)
    if refusal := tab.results.refusal:
        raise refusal
    if tab.results.crash:
        raise internal_error(tab.results.crash)
    if not tab.ready:
        raise Refusal(tab.notice.text())


class Studio(QWidget):
    def __init__(self, link: WorkerLink, size: tuple[int, int], parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.link = link
        self.tab: LabTab | None = None
        self.notice = Notice(self)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setFixedSize(*size)
        self.show()

    def load(
        self, scene: Scene, mode: DisplayMode, slots: Mapping[str, Slot] = {}, kept: Mapping[str, Any] = {}
    ) -> LabTab:
        """`slots` are another tab's finished results for this scene, and `kept` is its `kept`."""
        if self.tab is None or slots or self.tab.lab.name != scene.lab:
            self.clear()
            self.tab = LabTab(LABS[scene.lab], self.link, lambda: None, self.notice)
            self.tab.hide()  # So that it asks for nothing until it has the scene.
            self.tab.results.slots.update(slots)
            self.tab.kept.update(kept)
            self._layout.insertWidget(0, self.tab, 1)
        self.tab.set_mode(mode)
        self.tab.document.load(scene)
        self.tab.start()
        return self.tab

    def clear(self) -> None:
        if self.tab is not None:
            self.tab.results.cancel()
            self.tab.hide()
            self.tab.deleteLater()
            self.tab = None
