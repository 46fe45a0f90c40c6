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
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons.lesson import MAX_STEPS, Lesson, course, load_lesson, shipped_lesson
from compute.lessons.wording import translated

if TYPE_CHECKING:
    from app.lessons.editor.dock import Editor


class Lessons(QObject):
    changed = Signal()
    steps_wanted = Signal()
    term_wanted = Signal(str)  # A bold phrase in the language on show, or a formula's LaTeX.

    def __init__(self, tabs: Tabs, body: QBoxLayout, dock: QBoxLayout) -> None:
        super().__init__(tabs)
        self._tabs, self._body, self._dock = tabs, body, dock
        self._presenting = False
        self.player: Player | None = None
        self.band: QWidget | None = None
        self.recap: QWidget | None = None  # Or the page that homework is handed in from.
        self.varied: tuple[Lesson, Path | None] | None = None  # What the variant on trial was drawn from.
        self.path: Path | None = None
        self.editor: Editor | None = None
        self.progress = ProgressFile(lambda message: tabs.notice.say(message, bad=True, lasting=True))
        self.text_hidden = self.by_click = False  # The lecturer's switches, which outlast a lesson.
        self._name = self._came_from = ""
        self._asked: object = None
        self.changed.connect(self._show_new_question)
        tabs.shown.connect(self._close_recap)

    @property
    def settled(self) -> bool:
        return self.editor is None or self.editor.settled

    def start_shipped(self, name: str, index: int | None = None) -> None:
        self.start(shipped_lesson(name), name, index)
        self._name = name

    def start_file(self, lesson: Lesson, path: Path, index: int | None = None) -> None:
        # By title, so that the answers stay when the file is moved or a corrected one is sent.
        self.start(lesson, f"file:{lesson.title or path.name}", index)
        self.path = path
        if self.editor is not None and self.editor.path == path and not self.editor.unsaved:
            self.editor.load(lesson, path)

    def start(self, lesson: Lesson, key: str, index: int | None = None) -> None:
        self._run(lesson, key, index, Player)

    def _run(self, lesson: Lesson, key: str, index: int | None, kind: type[Player]) -> None:
        from app.lessons.ahead import TypesettingAhead  # It loads the typesetter.

        self._stop()
        self._tabs.needed.emit()
        if lesson.homework:
            from app.lessons.homework_player import HomeworkPlayer

            kind = HomeworkPlayer
        self.player = kind(self._tabs, lesson, key, self.progress)
        self.player.finished.connect(self.finish)
        self.player.changed.connect(self.changed)
        self.player.always_by_click = self.by_click
        TypesettingAhead(self.player)
        self.player.start(index)
        self._build_band()
        if lesson.homework:
            self._show_recap()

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
            if bookmark.answered:
                player.restore_answer()
            player.explore(bookmark.exploring)

    def start_again(self) -> None:
        if self.player is not None:
            self.player.start_again()

    def redo_mistakes(self, name: str = "") -> None:
        """Of the lesson of the course that has this name, or else of the one that is running."""
        if name:
            self.start_shipped(name)
        if self.player is not None:
            self.player.start_again(only_mistakes=True)

    def edit_running(self) -> None:
        if self.player is None:
            return
        if self.player.lesson.homework:
            self._tabs.notice.say(_("This is a students' copy, so it holds no answers."), bad=True)
            return
        editor, index = self.edit(show=False), self.player.index
        lesson, path = self.varied or (self.player.lesson, self.path)
        if not editor.continues(lesson, path):
            with suppress(Refusal):  # The file may have been saved since, or be gone.
                lesson = load_lesson(path) if path else translated(lesson) if self._name else lesson
            if (path and not consent.ask(editor, path, lesson)) or not editor.load(lesson, path):
                return
        self.edit().open(index)

    def leave(self) -> None:
        self._stop()
        self._tabs.update_modes()
        self._tabs.put_board_away()
        self.changed.emit()

    def finish(self) -> None:
        """The last step leads to the recap, and that to the next lesson, so that a clicker is enough."""
        if self.recap is None:
            self._show_recap()
        elif self.player is not None and self.player.lesson.homework:
            self.recap.setFocus()
        elif following := self._following():
            finished = self._name
            self.start_shipped(following, 0)
            self._came_from = finished
        else:
            self.leave()

    def turn_back(self) -> None:
        """One press too many at the end of a lesson can be taken back."""
        if self.recap is not None:
            self._close_recap()
        elif self.player is not None and self.player.step_frame(-1):
            return
        elif self.player is not None and self.player.index == 0 and self._came_from:
            self.start_shipped(self._came_from, MAX_STEPS)
        elif self.player is not None:
            self.player.back()

    def toggle_text(self) -> None:
        self.text_hidden = not self.text_hidden
        if self.band is not None and self.recap is None:
            self.band.setHidden(self.text_hidden)
        self._tabs.update_modes()

    def toggle_by_click(self) -> None:
        self.by_click = not self.by_click
        if self.player is not None:
            self.player.go_by_click(self.by_click)

    def put_lecturers_switches_back(self) -> None:
        if self.text_hidden:
            self.toggle_text()
        if self.by_click:
            self.toggle_by_click()

    def finish_run(self) -> None:
        if self.player is not None:
            self.player.finish_run()

    def _show_new_question(self) -> None:
        """A hall cannot answer what it has not read."""
        player = self.player
        asked = (player.lesson, player.index) if player and player.phase is Phase.ASKING else None
        before, self._asked = self._asked, asked
        if self.text_hidden and asked not in (None, before):
            self.toggle_text()

    def edit(self, show: bool = True) -> "Editor":
        """During a presentation it waits out of sight, and the lesson on show goes on."""
        if self.editor is None:
            from app.lessons.editor.dock import Editor

            self.editor = editor = Editor(self._tabs)
            editor.trial_wanted.connect(self.start)
            editor.staging.preview_wanted.connect(self._run)
            editor.staging.recap_wanted.connect(self._preview_recap)
            editor.staging.leaving.connect(self.leave)
            self._dock.insertWidget(0, editor)
            self.changed.connect(self._tell_editor)
        self._tell_editor()
        if show:
            self.editor.wanted = True
            if not self._presenting:
                self._tabs.needed.emit()
                if self.player is not self.editor.staging.preview:
                    self.leave()
            self._tell_editor()
        return self.editor

    def write(self) -> None:
        self.edit().open()

    def add_view(self) -> None:
        step = self.edit(show=False).step_on_stage()  # Before a running lesson takes its picture away.
        self.edit().add([step])

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._tell_editor()

    def _preview_recap(self, wanted: bool) -> None:
        self._close_recap()
        if wanted:
            self._show_recap()

    def _tell_editor(self) -> None:
        if self.editor is not None:
            self.editor.follow(self.player, self._presenting)

    def restyle(self) -> None:
        recapping = self.recap is not None
        self._build_band()
        if recapping:
            self._show_recap()
        if self.editor is not None:
            self.editor.restyle()

    def _stop(self) -> None:
        if self.player is not None:
            self.player.stop()
        self.player, self.path, self._name, self._came_from = None, None, "", ""
        self.varied = None
        self._build_band()

    def _following(self) -> str:
        names = list(course())
        return next(iter(names[names.index(self._name) + 1 :]), "") if self._name else ""

    def _show_recap(self) -> None:
        assert self.player is not None and self.band is not None
        self.recap = self._new_sheet() if self.player.lesson.homework else self._new_recap()
        self._tabs.hide()
        self.band.hide()
        self._body.addWidget(self.recap, 1)
        self.recap.setFocus()

    def _new_sheet(self) -> QWidget:
        from app.lessons.homework_player import HomeworkPlayer
        from app.lessons.homework_sheet import HomeworkSheet

        assert isinstance(self.player, HomeworkPlayer)
        sheet = HomeworkSheet(self.player)
        sheet.leave.clicked.connect(self.leave)
        return sheet

    def _new_recap(self) -> QWidget:
        from app.lessons.recap import Recap

        assert self.player is not None
        title = shipped_lesson(following).title if (following := self._following()) else ""
        recap = Recap(self.player.lesson, self.player.record, title, self._tabs.current.mode.compact)
        recap.points.term_clicked.connect(self.term_wanted)
        recap.redo.clicked.connect(lambda: self.redo_mistakes())
        recap.back.clicked.connect(self._close_recap)
        recap.leave.clicked.connect(self.leave)
        recap.next.clicked.connect(self.finish)
        recap.setFocusProxy(recap.next)
        return recap

    def _close_recap(self) -> None:
        if self.recap is not None and self.band is not None:
            self.recap.hide()
            retire(self.recap)
            self.recap = None
            self._tabs.show()
            self.band.setHidden(self.text_hidden)
            self._tabs.current.stage.setFocus()

    def _build_band(self) -> None:
        self._close_recap()
        if self.band is not None:
            self.band.hide()
            self.band.deleteLater()
            self.band = None
        if self.player is not None:
            if self.player.lesson.homework:
                from app.lessons.homework_band import HomeworkBand as Band
            else:
                from app.lessons.band import Band  # type: ignore[assignment]

            self.band = band = Band(self.player, self._body)  # type: ignore[arg-type]
            band.leave.clicked.connect(self.leave)
            band.term_clicked.connect(self.term_wanted)
            band.steps.clicked.connect(self.steps_wanted)
            self._body.addWidget(self.band)
            if self.text_hidden:
                band.hide()
