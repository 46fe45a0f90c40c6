"""The lecturer's own display: notes, the answer, and what comes next."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from app.export.handout import answer_paragraphs
from app.export.studio import Studio
from app.labs.board.writing import as_prose
from app.lessons.course import Lessons
from app.lessons.step_list import StepList
from app.lessons.step_sheet import instruction
from app.lessons.thumbnails import Thumbnails
from app.view.host import DisplayMode
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.text.labels import label
from app.widgets.text.prose import Prose
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.labs.board.scene import BoardScene
from compute.lessons.lesson import Step
from compute.lessons.marking import filled


def _on_board(step: Step) -> str:
    return as_prose(step.scene.text) if isinstance(step.scene, BoardScene) else ""


class Notes(QWidget):
    def __init__(self, tabs: Tabs, lessons: Lessons, thumbnails: Thumbnails) -> None:
        super().__init__(tabs, Qt.WindowType.Window)
        self._tabs, self._lessons, self._thumbnails = tabs, lessons, thumbnails
        self.setWindowTitle(_("Lecturer's notes"))
        self.share_shortcuts()
        self.now, self.notes, self.answer, self.following = (Prose(22) for _each in range(4))
        self.steps = StepList(lessons, thumbnails, private=True)
        self.steps.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys belong to the presentation.
        self.steps.number_typed.connect(self._show_instruction)
        self.instruction = label(role="muted")
        whole, side, grid = QHBoxLayout(self), QVBoxLayout(), QGridLayout()
        whole.setSpacing(theme.now.px(14))
        whole.addLayout(side, 1)
        whole.addLayout(grid, 4)
        side.addWidget(self.instruction)
        side.addWidget(self.steps, 1)
        grid.setSpacing(theme.now.px(14))
        parts = (
            (_("On screen"), self.now),
            (_("Your notes"), self.notes),
            (_("The answer"), self.answer),
            (_("Next"), self.following),
        )
        for index, (title, prose) in enumerate(parts):
            row, column = divmod(index, 2)
            grid.addWidget(label(title, "heading"), 2 * row, column)
            grid.addWidget(prose, 2 * row + 1, column)
            grid.setRowStretch(2 * row + 1, 1)
            grid.setColumnStretch(column, 1)
        # The answer is needed before the class sees it, so its scene is run out of sight.
        self._studio = Studio(tabs.link, (tabs.window().width(), tabs.window().height()), self)
        self._rehearsed: Step | None = None
        lessons.changed.connect(self._show_lesson)
        self._show_lesson()
        self._show_instruction()

    def share_shortcuts(self) -> None:
        """The clicker works whichever window has the focus. Call it again when the menus are built again."""
        for action in self.actions():
            self.removeAction(action)
        self.addActions(self._tabs.window().actions())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        QCoreApplication.sendEvent(self._tabs.window(), event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._studio.clear()
        self._thumbnails.stop()
        super().closeEvent(event)

    def _show_instruction(self) -> None:
        idle = _("Click a step, or press G to choose one.")
        self.instruction.setText(instruction(self.steps) if self.steps.choosing else idle)

    def _show_lesson(self) -> None:
        player = self._lessons.player
        if player is None:
            self.now.set_text(_("Start a lesson to see its notes here."))
            for prose in (self.notes, self.answer, self.following):
                prose.set_text("")
            self._rehearsed = None
            return
        step, later = player.step, player.lesson.steps[player.index + 1 :]
        asked = step.question is not None
        lines = [f"**{player.index + 1}. {_(step.title)}**", player.text(step.text, asked) or _on_board(step)]
        self.now.set_text("\n".join([*lines, player.text(step.question.ask, asked) if step.question else ""]))
        self.notes.set_text(player.text(step.notes))
        self.following.set_text(
            f"**{_(later[0].title)}**\n{filled(later[0].text, None) or _on_board(later[0])}"
            if later
            else _("That is the end of the lesson.")
        )
        if step is not self._rehearsed and (not asked or player.asked_facts is not None):
            self._rehearsed = step
            self.answer.set_text("…" if asked else "")
            self._studio.clear()
            if asked:
                player.record_answer()
                self._studio.load(step.ending(), DisplayMode(folded=True, bare=True)).refreshed.connect(
                    self._show_answer
                )
                self._show_answer()
        elif step is not self._rehearsed:
            self.answer.set_text("…")

    def _show_answer(self) -> None:
        tab = self._studio.tab
        if tab and self._rehearsed and tab.ready and not tab.results.busy:
            try:
                self.answer.set_text("\n".join(answer_paragraphs(self._rehearsed, tab.view.facts())))
            except Refusal as refusal:
                self.answer.set_text(refusal.message)
