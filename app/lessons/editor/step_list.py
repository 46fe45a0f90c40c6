"""The list of steps, and the buttons that add, move and remove them."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QListWidget, QToolButton

from app.lessons.editor.desk import Desk
from app.lessons.editor.form import Form, When
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from compute.core.i18n import _
from compute.lessons.lesson import Step


def _name(number: int, step: Step, shares_title: bool) -> str:
    words = step.title or step.text or getattr(step.scene, "text", "") or _("(no title)")
    if shares_title and not step.unfinished:  # Steps that are added from one view all get its title.
        words = (
            " · ".join(filter(None, (step.title, step.question.ask if step.question else step.text))) or words
        )
    name = f"{number}. {words[:200]}".replace("\n", " ")
    return f"⚠ {name}  ({_('unfinished question')})" if step.unfinished else name


class StepList(QListWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._draft = draft = desk.draft
        self.setAccessibleName(_("Steps"))
        self.setFont(theme.now.font(14))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.currentRowChanged.connect(draft.select)
        self.itemClicked.connect(lambda: desk.step_wanted.emit(""))
        self.itemActivated.connect(lambda: desk.step_wanted.emit(""))
        self.model().rowsMoved.connect(self._dragged)

    def refresh(self) -> None:
        steps = self._draft.lesson.steps
        titles = Counter(step.title for step in steps)
        with QSignalBlocker(self):
            while self.count() > len(steps):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(steps) - self.count()))
            for row, step in enumerate(steps):
                self.item(row).setText(_name(row + 1, step, titles[step.title] > 1))
            self.setCurrentRow(self._draft.row)
        rows = min(len(steps), max(2, self.window().height() // theme.now.px(140)))
        self.setFixedHeight(rows * self.sizeHintForRow(0) + 2 * self.frameWidth())
        self.setVisible(bool(steps))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self._draft.remove()
        else:
            super().keyPressEvent(event)

    def _dragged(
        self, _parent: QModelIndex, row: int, _last: int, _to_parent: QModelIndex, before: int
    ) -> None:
        self._draft.move(row, before - (before > row))


class StepTools(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, across=True)
        draft = self.draft
        self.box.setSpacing(0)
        self._usable: list[tuple[QToolButton, When]] = []
        self._tool("up", _("Move up"), lambda: draft.move(draft.row, draft.row - 1), lambda: draft.row)
        self._tool(
            "down",
            _("Move down"),
            lambda: draft.move(draft.row, draft.row + 1),
            lambda: draft.row < len(draft.lesson.steps) - 1,
        )
        self._tool("bin", _("Remove this step"), draft.remove, lambda: draft.lesson.steps)
        self._tool("undo", _("Undo"), draft.undo, lambda: draft.can_undo)
        self._tool("redo", _("Redo"), draft.redo, lambda: draft.can_redo)

    def _tool(self, picture: str, tip: str, action: Callable[[], object], usable: When) -> None:
        tool = self.add(icon_button(picture, tip))
        tool.clicked.connect(lambda: action())
        self._usable.append((tool, usable))

    def refresh(self) -> None:
        for tool, usable in self._usable:
            tool.setEnabled(bool(usable()))
