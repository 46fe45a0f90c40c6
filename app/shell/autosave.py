"""Keeps the window's work from one launch to the next.

After a crash it is only offered, so that a scene that crashes the app cannot crash every launch.
"""

import logging
import threading
import time
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.document import preferences
from app.document.autosave_files import AutosaveFile, left_behind, may_need
from app.document.document import same_settings
from app.document.workspace import Draft, TabState, Workspace
from app.lessons.course import Lessons
from app.view.tabs import Tabs
from app.widgets.controls.question import confirm
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.labs.registry import LABS
from compute.lessons import carried

SAVE_EVERY_MS = 2000


class Autosave(QObject):
    def __init__(self, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(tabs)
        self._tabs, self._lessons = tabs, lessons
        self._file = AutosaveFile.new()
        self._lock = self._file.lock()
        self._saved: Workspace | None = None
        self._failure = ""  # The reason, for as long as saving fails.
        self._offered: list[AutosaveFile] = []
        self._timer = QTimer(self, interval=SAVE_EVERY_MS)
        self._timer.timeout.connect(self.save)
        tabs.notice.offer_dismissed.connect(self._put_offers_aside)

    def start(self, quietly: bool = False) -> None:
        """Carry on from the last window that quit, and offer what any other left."""
        self._timer.start()
        carried.discard_unused(may_need)  # While all earlier work is still in its files.
        threading.Thread(target=carried.delete_discarded, daemon=True).start()
        # They lose their mark first: if opening one crashes, the next launch will only offer it.
        unmarked = [file.ended("") for file in left_behind() if file.ending == "quit" and file.mark("")]
        if not unmarked:
            self._offer()
        elif self.restore(unmarked[0]) and not quietly and not self._tabs.notice.warning:
            message = _("Slopewise has carried on from where you quit.")
            self._tabs.notice.say(message, action=(_("Start afresh"), self.start_afresh))

    def save(self) -> bool:
        """False if the work could not be kept. The timer tries again."""
        workspace, started = self._workspace(), time.monotonic()
        if workspace == self._saved:
            return True
        try:
            self._write(workspace)
        except Refusal as refusal:
            if not self._failure:
                logging.warning("Autosave failed: %s", refusal)
                self._tabs.notice.say(f"{_warning()} {refusal}", bad=True, lasting=True)
            self._failure, self._saved = self._failure or refusal.message, None
            return False
        if self._failure:
            self._tabs.notice.withdraw(f"{_warning()} {self._failure}")
        self._saved, self._failure = workspace, ""
        if self._timer.isActive():  # A huge scene must leave the window most of its time.
            self._timer.setInterval(max(SAVE_EVERY_MS, round(10_000 * (time.monotonic() - started))))
        return True

    def finish(self) -> bool:
        """False if the work cannot be kept, and the user would rather not quit."""
        if not self._timer.isActive():
            return True
        self._saved = None  # Written again, so that the window that quits last has the newest file.
        if self.save():
            self._file.mark("quit")
        else:
            question = _(
                "Slopewise cannot keep your work for the next launch. "
                "If you quit now, all that you have not saved to a file will be lost.\n\n{reason}"
            )
            if not confirm(self._tabs, question.format(reason=self._failure), _("Quit anyway")):
                return False
        self._timer.stop()
        self._lock.unlock()
        preferences.change(lab=self._tabs.current.lab.name)
        return True

    def start_afresh(self) -> None:
        tabs, earlier = self._tabs, AutosaveFile.new().ended("earlier")
        if (workspace := self._workspace()).empty:
            tabs.show_lab(next(iter(LABS)))
            return
        try:
            earlier.write(workspace)
        except Refusal as refusal:
            message = _("Slopewise has not started afresh, because your work could not be kept. {reason}")
            tabs.notice.say(message.format(reason=refusal), bad=True, lasting=True)
            return
        self._clear()
        self.save()
        message = _("Slopewise has started afresh. Your work is kept in File ▸ Earlier work.")
        tabs.notice.say(message, action=(_("Restore it"), partial(self.restore, earlier)))

    def restore(self, file: AutosaveFile) -> bool:
        notice, restored = self._tabs.notice, False
        self._withdraw_offer()
        try:
            restored = self._put_back(file.read())
        except Refusal as refusal:
            notice.say(refusal.message, bad=True, lasting=True)
        if restored and self.save():
            with suppress(OSError):
                file.path.unlink()
        self._offer(but=file if restored else None)
        return restored

    def _workspace(self) -> Workspace:
        tabs: list[TabState] = []
        for tab in self._tabs.opened.values():
            document = tab.document
            if document.set_aside or document.path or document.scene != tab.lab.default_scene():
                states = *document.set_aside, (document.scene, document.origin, document.path)
                tabs += map(TabState._make, states)
        draft = None
        if (editor := self._lessons.editor) and editor.unsaved:
            draft = Draft(editor.lesson, editor.origin, editor.path, editor.wanted)
        kept = {lab: dict(tab.kept) for lab, tab in self._tabs.opened.items() if tab.kept}
        return Workspace(self._tabs.current.lab.name, tuple(tabs), self._lessons.bookmark(), draft, kept)

    def _put_back(self, workspace: Workspace) -> bool:
        """What the tabs held goes under it, for Undo. False if the writer keeps another lesson instead."""
        lessons = self._lessons
        if (draft := workspace.draft) and not lessons.edit(draft.shown).load(
            draft.lesson, draft.path, draft.origin
        ):
            return False
        self._tabs.needed.emit()
        lessons.leave()
        on_show = {state.scene.lab: state for state in workspace.tabs}
        with self._tabs.shared_data.paused():
            for state in workspace.tabs:
                if state is not on_show[state.scene.lab]:
                    self._tabs.tab_of(state.scene.lab).document.restore(*state)
            if workspace.bookmark:
                lessons.resume(workspace.bookmark)
            for lab, state in on_show.items():
                document = self._tabs.tab_of(lab).document
                if not (lessons.player and lessons.player.lab == lab and _alike(state, document.scene)):
                    document.restore(*state)
        for lab, kept in workspace.kept.items():
            self._tabs.tab_of(lab).kept.update(kept)
        self._tabs.show_lab(workspace.lab)
        return True

    def _clear(self) -> None:
        self._lessons.leave()
        if editor := self._lessons.editor:
            editor.discard()
        with self._tabs.shared_data.paused():
            for tab in self._tabs.opened.values():
                tab.playback.pause()
                tab.kept.clear()
                tab.document.clear(tab.lab.default_scene())
        self._tabs.show_lab(next(iter(LABS)))

    def _write(self, workspace: Workspace) -> None:
        if workspace.empty:
            with suppress(OSError):
                self._file.path.unlink()
            return
        self._file.make_folder()
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        self._file.write(workspace)

    def _offer(self, but: AutosaveFile | None = None) -> None:
        self._offered = [
            file for file in left_behind() if file.ending != "earlier" and file not in (but, self._file)
        ]
        self.restyle()

    def restyle(self) -> None:
        """Say the offer, in the present language."""
        if self._offered:
            file = self._offered[0]
            message = _("There is unsaved work from {date}. You can also find it in File ▸ Earlier work.")
            action = _("Restore it"), partial(self.restore, file)
            self._tabs.notice.stand(message.format(date=file.date()), action)

    def _withdraw_offer(self) -> None:
        self._offered = []
        self._tabs.notice.stand_down()

    def _put_offers_aside(self) -> None:
        for file in self._offered:
            file.mark("earlier")
        self._offered = []


def _warning() -> str:
    return _("Autosave is not working, so save your work to a file. Slopewise will keep trying.")


def _alike(state: TabState, scene: Scene) -> bool:
    return (
        state.path is None and same_settings(state.scene, scene) and state.scene.view.name == scene.view.name
    )
