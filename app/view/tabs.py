"""The labs' tabs: all that a lesson, an export or a file command needs of the window."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QStackedWidget

from app.document import shared_data
from app.document.gestures import Gestures
from app.view.host import DisplayMode
from app.view.tab import LabTab, opening_scene
from app.widgets.controls.notice import Notice
from app.worker.link import WorkerLink
from compute.core.scene import Scene
from compute.labs.registry import BOARD, LABS


class Tabs(QStackedWidget):
    shown = Signal()  # A lab has been brought to the front.
    needed = Signal()  # Whatever covers the tabs should make way.
    edited = Signal()
    refreshed = Signal()
    view_chosen = Signal(str, str)
    panel_menu_wanted = Signal(str, QPoint)

    def __init__(self, link: WorkerLink, notice: Notice, mode_for: Callable[[str], DisplayMode]) -> None:
        super().__init__()
        self.link, self.notice, self._mode_for = link, notice, mode_for
        self.opened: dict[str, LabTab] = {}
        self.shared_data = shared_data.SharedData()
        self.gestures = Gestures(self)
        self.gestures.arriving.connect(lambda: self.current.catch_up())
        self._last_on_tab: dict[str, str] = {}
        self._last_lab = next(iter(LABS))

    @property
    def current(self) -> LabTab:
        return cast(LabTab, self.currentWidget())

    def tab_of(self, lab: str) -> LabTab:
        if lab not in self.opened:
            tab = self.opened[lab] = LabTab(LABS[lab], self.link, self.gestures.current, self.notice)
            tab.mode = self._mode_for(lab)
            tab.refreshed.connect(self.refreshed)
            tab.panel_menu_wanted.connect(self.panel_menu_wanted)
            tab.view_chosen.connect(self.view_chosen)
            tab.scene_offered.connect(self.show_scene)
            tab.document.changed.connect(self.edited)
            self.addWidget(tab)
            if lab in shared_data.LABS:
                self.shared_data.join(tab.document)
        return self.opened[lab]

    def show_lab(self, lab: str) -> LabTab:
        tab = self.tab_of(lab)
        self._last_on_tab[tab.lab.host or lab] = lab
        if tab.lab is not BOARD:
            self._last_lab = lab
        self.setCurrentWidget(tab)
        tab.start()
        tab.take_focus()
        self.shown.emit()
        return tab

    def put_board_away(self) -> None:
        """It has no tab, so it does not outlast its lesson."""
        if board := self.opened.get(BOARD.name):
            if board is self.current:
                self.show_lab(self._last_lab)
            board.document.clear(BOARD.default_scene())

    def show_tab(self, host: str) -> None:
        """Of the labs that share it, the one that was last on show."""
        self.show_lab(self._last_on_tab.get(host) or host)

    def open_view(self, lab: str, name: str) -> None:
        """As it first opens, unless the tab holds a file or the user's own changes."""
        tab = self.tab_of(lab)
        if tab.document.path or tab.document.modified:
            tab.choose_view(name, keep_scene=True)
            self.show_lab(lab)
        else:
            self.show_scene(opening_scene(tab.lab, name))

    def show_scene(self, scene: Scene, path: Path | None = None) -> LabTab:
        tab = self.tab_of(scene.lab)
        tab.playback.pause()
        tab.document.load(scene, path)
        return self.show_lab(scene.lab)

    def update_modes(self) -> None:
        for lab, tab in self.opened.items():
            tab.set_mode(self._mode_for(lab))
