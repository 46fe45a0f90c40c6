"""Keeps the window's work from one launch to the next.

After a crash it is only offered, so that a scene that crashes the app cannot crash every launch.
"""

import logging
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app import preferences
from app.autosave_files import AutosaveFile, left_behind
from app.widgets.question import confirm
from app.workspace import Workspace
from compute.errors import Refusal
from compute.i18n import _
from compute.registry import LABS

if TYPE_CHECKING:
    from app.window import Window

SAVE_EVERY_MS = 2000


class Autosave(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._file = AutosaveFile.new()
        self._lock = self._file.lock()
        self._saved: Workspace | None = None
        self._failure = ""  # The reason, for as long as saving fails.
        self._offered: list[AutosaveFile] = []
        self._timer = QTimer(self, interval=SAVE_EVERY_MS)
        self._timer.timeout.connect(self.save)
        window.restyled.connect(self._say_offer)
        window.notice.offer_dismissed.connect(self._put_offers_aside)

    def start(self, quietly: bool = False) -> None:
        """Carry on from the last window that quit, and offer what any other left."""
        self._timer.start()
        # They lose their mark first: if opening one crashes, the next launch will only offer it.
        unmarked = [file.ended("") for file in left_behind() if file.ending == "quit" and file.mark("")]
        if not unmarked:
            self._offer()
        elif self.restore(unmarked[0]) and not quietly and not self._window.notice.warning:
            message = _("Slopewise has carried on from where you quit.")
            self._window.notice.say(message, action=(_("Start afresh"), self.start_afresh))

    def save(self) -> bool:
        """False if the work could not be kept. The timer tries again."""
        workspace, started = Workspace.of(self._window), time.monotonic()
        if workspace == self._saved:
            return True
        try:
            self._write(workspace)
        except Refusal as refusal:
            if not self._failure:
                logging.warning("Autosave failed: %s", refusal)
                self._window.notice.say(f"{_warning()} {refusal}", bad=True, lasting=True)
            self._failure, self._saved = self._failure or refusal.message, None
            return False
        if self._failure:
            self._window.notice.withdraw(f"{_warning()} {self._failure}")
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
            if not confirm(self._window, question.format(reason=self._failure), _("Quit anyway")):
                return False
        self._timer.stop()
        self._lock.unlock()
        preferences.change(lab=self._window.tab.lab.name)
        return True

    def start_afresh(self) -> None:
        window, earlier = self._window, AutosaveFile.new().ended("earlier")
        if (workspace := Workspace.of(window)).empty:
            window.show_lab(next(iter(LABS)))
            return
        try:
            earlier.write(workspace)
        except Refusal as refusal:
            message = _("Slopewise has not started afresh, because your work could not be kept. {reason}")
            window.notice.say(message.format(reason=refusal), bad=True, lasting=True)
            return
        workspace.clear(window)
        self.save()
        message = _("Slopewise has started afresh. Your work is kept in File ▸ Earlier work.")
        window.notice.say(message, action=(_("Restore it"), partial(self.restore, earlier)))

    def restore(self, file: AutosaveFile) -> bool:
        notice, restored = self._window.notice, False
        self._withdraw_offer()
        try:
            restored = file.read().restore(self._window)
        except Refusal as refusal:
            notice.say(refusal.message, bad=True, lasting=True)
        if restored and self.save():
            with suppress(OSError):
                file.path.unlink()
        self._offer(but=file if restored else None)
        return restored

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
        self._say_offer()

    def _say_offer(self) -> None:
        if self._offered:
            file = self._offered[0]
            message = _("There is unsaved work from {date}. You can also find it in File ▸ Earlier work.")
            action = _("Restore it"), partial(self.restore, file)
            self._window.notice.stand(message.format(date=file.date()), action)

    def _withdraw_offer(self) -> None:
        self._offered = []
        self._window.notice.stand_down()

    def _put_offers_aside(self) -> None:
        for file in self._offered:
            file.mark("earlier")
        self._offered = []


def _warning() -> str:
    return _("Autosave is not working, so save your work to a file. Slopewise will keep trying.")
