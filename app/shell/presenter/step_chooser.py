"""Opens the list of steps: on the lecturer's own display if there is one, and else over the window."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.lessons.course import Lessons
from app.view.tabs import Tabs
from compute.core.i18n import _

if TYPE_CHECKING:
    from app.lessons.step_list import StepList
    from app.lessons.step_sheet import StepSheet
    from app.lessons.thumbnails import Thumbnails


class StepChooser(QObject):
    """Its parts are loaded when they are first used, which keeps the launch short."""

    covering = Signal()  # The list is about to lie over the window.

    def __init__(self, window: QWidget, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(window)
        self._window, self._tabs, self._lessons = window, tabs, lessons
        self.private: StepList | None = None
        self.sheet: StepSheet | None = None
        lessons.steps_wanted.connect(self.toggle)
        tabs.shown.connect(self.close)
        tabs.needed.connect(self.close)

    @cached_property
    def thumbnails(self) -> "Thumbnails":
        from app.lessons.thumbnails import Thumbnails

        return Thumbnails(self._tabs)

    @property
    def open_list(self) -> "StepList | None":
        """The one that has the keys."""
        steps = self.sheet.steps if self.sheet else self.private
        return steps if steps is not None and steps.choosing else None

    def toggle(self) -> None:
        from app.lessons.step_sheet import StepSheet

        if self.open_list is not None:
            self.close()
            return
        if self._lessons.player is None:
            self._tabs.notice.say(_("Start a lesson to see its steps."))
            return
        self._tabs.needed.emit()
        if self.private is not None and self.private.isVisible():
            self.private.begin()
            self._window.setFocus()  # It passes the keys on, and a field would keep them.
        else:
            self.covering.emit()
            self.sheet = StepSheet(self._window, self._lessons, self.thumbnails)
            self.sheet.steps.finished.connect(self._put_sheet_away)
            self.sheet.show()
            self.sheet.steps.begin()
            self.sheet.steps.setFocus()

    def close(self) -> None:
        if (steps := self.open_list) is not None:
            steps.end()

    def _put_sheet_away(self) -> None:
        if self.sheet is not None:
            self.sheet.hide()
            self.sheet.deleteLater()
            self.sheet = None
            self.thumbnails.stop()
            self._tabs.current.stage.setFocus()
