"""The window's lessons: which one is running, and the ways to start, leave and write one."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from app.document.workspace import Bookmark
from app.lessons.player import Phase, Player
from app.lessons.progress import ProgressFile
from app.system.waiting import retire
from app.view.tabs import Tabs
from app.widgets.controls import consent
from compute.core import i18n
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons.lesson import MAX_STEPS, Lesson, course, load_lesson

if TYPE_CHECKING:
    from app.lessons.editor import Editor


class Lessons(QObject):
    changed = Signal()
    term_wanted = Signal(str)  # A bold phrase in the language on show, or a formula's LaTeX.

    def __init__(self, tabs: Tabs, body: QBoxLayout) -> None:
        super().__init__(tabs)
        self._tabs, self._body = tabs, body
        self.player: Player | None = None
        self.band: QWidget | None = None
        self.path: Path | None = None
        self.editor: Editor | None = None
        self.progress = ProgressFile(lambda message: tabs.notice.say(message, bad=True, lasting=True))
        self._name = self._came_from = ""

    def start_shipped(self, name: str, index: int | None = None) -> None:
        self.start(load_lesson(course()[name]), name, index)
        self._name = name

    def start_file(self, lesson: Lesson, path: Path, index: int | None = None) -> None:
        # By title, so that the answers stay when the file is moved or a corrected one is sent.
        self.start(lesson, f"file:{lesson.title or path.name}", index)
        self.path = path
        if self.editor is not None and self.editor.path == path and not self.editor.unsaved:
            self.editor.load(lesson, path)

    def start(self, lesson: Lesson, key: str, index: int | None = None) -> None:
        self._stop()
        self._tabs.needed.emit()
        self.player = Player(self._tabs, lesson, key, self.progress)
        self.player.finished.connect(self.finish)
        self.player.changed.connect(self.changed)
        self.player.start(index)
        self._build_band()

    def bookmark(self) -> Bookmark | None:
        """A trial from the editor has none."""
        if (player := self.player) is None or not (self._name or self.path):
            return None
        # A challenge that was solved is solved again by its scene.
        answered = player.phase is not Phase.ASKING and not player.solved
        return Bookmark(
            name=self._name,
            path=str(self.path or ""),
            step=player.index,
            answered=answered,
            exploring=player.exploring,
        )

    def resume(self, bookmark: Bookmark) -> None:
        try:
            if bookmark.name in course():
                self.start_shipped(bookmark.name, bookmark.step)
            elif consent.ask(self._tabs, path := Path(bookmark.path), lesson := load_lesson(path)):
                self.start_file(lesson, path, bookmark.step)
        except Refusal as refusal:
            message = _("The lesson that you were following was not opened. {reason}")
            self._tabs.notice.say(message.format(reason=refusal), bad=True, lasting=True)
        if player := self.player:
            # The file may have changed, and another question must not be given away.
            if bookmark.answered and (answer := player.record.answer_to(player.lesson, player.index)):
                player.given = answer.value if answer.right is not None else None
                player.forward()
            player.explore(bookmark.exploring)

    def start_again(self) -> None:
        if self.player is not None:
            self.player.go_to(0)

    def edit_running(self) -> None:
        if self.player is None:
            return
        editor, lesson = self.edit(), self.player.lesson
        if not editor.continues(lesson, self.path):
            with suppress(Refusal):  # The file may have been saved since, or be gone.
                lesson = load_lesson(self.path) if self.path else lesson
            if self.path is None or consent.ask(editor, self.path, lesson):
                editor.load(lesson, self.path)

    def leave(self) -> None:
        self._stop()
        self._tabs.update_modes()
        self.changed.emit()

    def finish(self) -> None:
        """The end of a lesson of the course leads to the next, so that a clicker is enough."""
        names = list(course())
        following = names[names.index(self._name) + 1 :] if self._name else []
        if following:
            finished = self._name
            self.start_shipped(following[0], 0)
            self._came_from = finished
        else:
            self.leave()
            self._tabs.notice.say(_("That is the end of the lesson."))

    def turn_back(self) -> None:
        """One press too many at the end of a lesson can be taken back."""
        if self.player is not None and self.player.index == 0 and self._came_from:
            self.start_shipped(self._came_from, MAX_STEPS)
        elif self.player is not None:
            self.player.back()

    def edit(self, show: bool = True) -> "Editor":
        if self.editor is None:
            self.editor = self._new_editor()
        if show:
            self.editor.show()
            self.editor.raise_()
            self.editor.activateWindow()
        return self.editor

    def _new_editor(self) -> "Editor":
        from app.lessons.editor import Editor

        editor = Editor(self._tabs)
        editor.trial_wanted.connect(self.start)
        editor.stage_wanted.connect(self.leave)
        return editor

    def restyle(self) -> None:
        self._build_band()
        if (old := self.editor) is not None and old.language != i18n.language():
            self.editor = self._new_editor()
            self.editor.take_over(old)
            old.hide()
            retire(old)

    def _stop(self) -> None:
        if self.player is not None:
            self.player.stop()
        self.player, self.path, self._name, self._came_from = None, None, "", ""
        self._build_band()

    def _build_band(self) -> None:
        if self.band is not None:
            self.band.hide()
            self.band.deleteLater()
            self.band = None
        if self.player is not None:
            from app.lessons.band import Band

            self.band = band = Band(self.player)
            band.leave.clicked.connect(self.leave)
            band.words.term_clicked.connect(self.term_wanted)
            self._body.addWidget(self.band)
