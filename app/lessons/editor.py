"""Writing a lesson from the views on screen, with no text editor."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.document import preferences
from app.document.document import same_settings
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls import consent
from app.widgets.controls.file_dialogs import place_to_save
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label
from compute.core import i18n
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons.lesson import Lesson, Question, Step, save_lesson
from compute.lessons.marking import PLACEHOLDER, Facts, written

POINT_SHARE = 0.08  # Of the map's longer side: how near a click must be.


class Editor(QWidget):
    trial_wanted = Signal(object, str, int)
    stage_wanted = Signal()

    def __init__(self, tabs: Tabs) -> None:
        super().__init__(tabs, Qt.WindowType.Tool)
        self._tabs = tabs
        self.lesson = self.origin = Lesson()  # The origin is what was opened or saved.
        self.language = i18n.language()
        self.path: Path | None = None
        self._removed: list[tuple[int, Step]] = []
        self._tried: Lesson | None = None
        self._showing = False
        self.setWindowTitle(_("Write a lesson"))
        self.resize(theme.now.px(760), theme.now.px(600))

        self.name = QLineEdit(maxLength=200)
        self.name.setPlaceholderText(_("The lesson's title"))
        self.name.setAccessibleName(_("The lesson's title"))
        self.name.textEdited.connect(lambda text: self._change({"title": text}))
        self.steps = QListWidget()
        self.steps.setAccessibleName(_("Steps"))
        self.steps.currentRowChanged.connect(self._select)
        self._put_back = self._button(_("Undo remove"), self._undo_remove)
        left = QVBoxLayout()
        left.addWidget(self.name)
        left.addWidget(self._button(_("Add this view as a step"), self.add_step, "primary"))
        left.addWidget(self.steps, 1)
        left.addLayout(
            _row(
                self._button(_("Move up"), lambda: self._move(-1)),
                self._button(_("Move down"), lambda: self._move(1)),
            )
        )
        left.addLayout(_row(self._button(_("Remove"), self._remove), self._put_back))
        self.recap = QPlainTextEdit(tabChangesFocus=True)
        self.recap.setPlaceholderText(_("The recap at the end: write one point on each line."))
        self.recap.setAccessibleName(_("Recap"))
        self.recap.setFixedHeight(theme.now.px(110))
        self.recap.textChanged.connect(self._recap_typed)
        left.addWidget(self.recap)

        self.fields = {
            key: QPlainTextEdit(tabChangesFocus=True)
            for key in ("title", "text", "question.ask", "question.hint", "question.reason", "why", "notes")
        }
        for key, field in self.fields.items():
            field.setMinimumHeight(theme.now.px(36))
            field.textChanged.connect(lambda key=key: self._typed(key))
        self.fields["title"].setFixedHeight(theme.now.px(36))
        self.fields["text"].setPlaceholderText(
            _("Put mathematics between dollar signs, as in $\\eta = 0.1$.")
        )
        self.insert = self._fact_menu(_("Insert a number"), self._insert)
        self.ask = self._fact_menu(_("Ask for a number"), self._ask)
        self._unask = self._button(_("No question"), self._drop_question)
        self._play = self._button(_("Play up to this frame"), self._toggle_play)
        self._play.setCheckable(True)
        self._details = QWidget()
        self._form = QFormLayout(self._details)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(_("Title"), self.fields["title"])
        self._form.addRow(_("Text"), self.fields["text"])
        self._form.addRow("", _row(self.insert, self.ask, self._unask))
        self._form.addRow(_("Question"), self.fields["question.ask"])
        self._form.addRow(_("Hint"), self.fields["question.hint"])
        self._form.addRow(_("Reason"), self.fields["question.reason"])
        self._form.addRow(_("Why?"), self.fields["why"])
        self._form.addRow(_("Your notes"), self.fields["notes"])
        self._form.addRow("", _row(self._button(_("Use the view on screen"), self._retake), self._play))
        self.status = label(role="muted")
        right = QVBoxLayout()
        right.addWidget(self._details, 1)
        right.addWidget(self.status)
        right.addLayout(
            _row(
                self._button(_("New lesson"), lambda: self.load(Lesson(), None)),
                self._button(_("Try it"), self._try),
                self._button(_("Save as…"), lambda: self.save(ask=True)),
                self._button(_("Save"), self.save, "primary"),
            )
        )
        both = QHBoxLayout(self)
        both.addLayout(left, 2)
        both.addLayout(right, 3)
        self._show(-1)

    @property
    def unsaved(self) -> bool:
        return bool(self.lesson.steps) and self.lesson != self.origin

    @property
    def _step(self) -> Step:
        return self.lesson.steps[self.steps.currentRow()]

    def load(self, lesson: Lesson, path: Path | None, origin: Lesson | None = None) -> bool:
        """False if the writer would rather go on with the present lesson."""
        if self.unsaved and lesson != self.lesson and not self._may_discard():
            return False
        self._tried = None
        self.lesson, self.path, self.origin, self._removed = lesson, path, origin or lesson, []
        self.name.setText(lesson.title)
        self._show_recap()
        self._show(0)
        return True

    def discard(self) -> None:
        self.origin = self.lesson
        self.load(Lesson(), None)
        self.hide()

    def take_over(self, old: "Editor") -> None:
        self.load(old.lesson, old.path, old.origin)
        self._removed, self._tried = old._removed, old._tried
        self._show(old.steps.currentRow())
        self.setGeometry(old.geometry())
        self.setVisible(old.isVisible())

    def continues(self, lesson: Lesson, path: Path | None) -> bool:
        """Whether the lesson being written is this one, as it is or with later changes."""
        return lesson is self._tried or (self.unsaved and path is not None and path == self.path)

    def add_step(self) -> None:
        row = self.steps.currentRow() + 1
        steps = list(self.lesson.steps)
        steps.insert(row, Step(title=_(self._tabs.current.view.title), scene=self._scene_on_screen()))
        if self._change({"steps": steps}):
            self._show(row)
            self.fields["text"].setFocus()

    def save(self, ask: bool = False) -> bool:
        if not self.lesson.steps:
            self.status.setText(_("Add a step first."))
            return False
        path = place_to_save(self, self.path, self.origin, ask)
        if path is None:
            return False
        if not self.lesson.title and path != self.path:  # Students' answers are kept by the title.
            self._change({"title": f"{path.stem[:150]} {time.strftime('%Y-%m-%d %H:%M')}"})
            self.name.setText(self.lesson.title)
        try:
            save_lesson(self.lesson, path)
        except Refusal as refusal:
            self.status.setText(refusal.message)
            return False
        self.path, self.origin = path, self.lesson
        preferences.add_recent(path)
        consent.assume(path, self.lesson)
        self.status.setText(_("Saved {file}.").format(file=path))
        return True

    def _may_discard(self) -> bool:
        button = QMessageBox.StandardButton
        question = _("Save the lesson that you are writing first?")
        choice = QMessageBox.question(
            self, "Slopewise", question, button.Save | button.Discard | button.Cancel
        )
        return choice == button.Discard or (choice == button.Save and self.save())

    def _button(self, text: str, action: Any, role: str = "") -> QPushButton:
        button = push_button(text, role)
        button.clicked.connect(lambda: action())
        return button

    def _fact_menu(self, text: str, take: Any) -> QPushButton:
        button, menu = push_button(text), QMenu(self)

        def fill() -> None:
            menu.clear()
            menu.setStyleSheet("menu-scrollable: 1;")
            for name, fact in self._facts().items():
                if not isinstance(fact.value, str):
                    words = f"{fact.label}: {written(fact.value, 4)}".replace("&", "&&")
                    menu.addAction(words, partial(take, name))
            if menu.isEmpty():
                menu.addAction(_("Click the step in the list, to bring its view on screen.")).setEnabled(
                    False
                )

        menu.aboutToShow.connect(fill)
        button.setMenu(menu)
        return button

    def _facts(self) -> Facts:
        tab, ending = self._tabs.current, self._step.ending()
        scene = tab.document.scene
        return (
            tab.view.facts()
            if tab.ready and same_settings(scene, ending) and scene.view.name == ending.view.name
            else {}
        )

    def _scene_on_screen(self) -> Any:
        tab = self._tabs.current
        frame = tab.view.frame if tab.ready and not tab.results.busy else tab.document.scene.view.frame
        return tab.document.scene.edit({"view.frame": frame, "title": "", "note": ""})

    def _insert(self, name: str) -> None:
        self.fields["question.reason" if self._step.question else "text"].insertPlainText(f"[[{name}]]")

    def _ask(self, name: str) -> None:
        fact, step = self._facts()[name], self._step
        ask = _("Predict this: {fact}.").format(fact=fact.label)
        frame = step.ending().view.frame or 0
        # The step's own picture shows the number, so ask at an earlier frame, or under a cover.
        question = Question(kind="number", ask=ask, fact=name, within=1e-6, cover=frame == 0)
        if isinstance(fact.value, tuple):
            sides = getattr(step.scene, "domain", ((0, 1),))
            within = POINT_SHARE * max(high - low for low, high in sides)
            question = question.edit({"kind": "point", "within": within})
        # The text is read before the run is played, when its numbers would be other ones.
        moved = step.text if frame and not step.question and PLACEHOLDER.search(step.text) else ""
        question = question.edit({"reason": step.question.reason if step.question else moved})
        self._replace_question(
            {"question": question, "text": "" if moved else step.text, **self._stretch(frame)}
        )
        if moved:
            self.status.setText(
                _("The text quotes the run, so it is now the reason, shown after the answer.")
            )

    def _drop_question(self) -> None:
        step = self._step
        reason = step.question.reason if step.question else ""
        text = "\n".join(filter(None, (step.text, reason)))
        self._replace_question({"question": None, "reveal": None, "after": None, "text": text})

    def _replace_question(self, changes: dict[str, Any]) -> None:
        old = self._step
        if old.question:
            self._removed.append((self.steps.currentRow(), old))
            changes = changes | {"id": None}  # It stays with the old question, as its answers do.
        self._change_step(changes)
        if old.question and self._step != old:
            self.status.setText(_("Undo remove brings back a copy of the step with its old question."))

    def _stretch(self, frame: int) -> dict[str, Any]:
        return {"play": (0, frame), "scene": self._step.scene.edit({"view.frame": None})} if frame else {}

    def _toggle_play(self) -> None:
        if self._step.play:
            self._change_step({"play": None, "scene": self._step.ending()})
        else:
            self._change_step(self._stretch(self._step.scene.view.frame or 0))

    def _retake(self) -> None:
        scene, played = self._scene_on_screen(), self._step.play
        self._change_step({"scene": scene, "reveal": None, "play": None})
        if played:
            self._toggle_play()

    def _move(self, by: int) -> None:
        steps, row = list(self.lesson.steps), self.steps.currentRow()
        if row >= 0 and 0 <= row + by < len(steps):
            steps.insert(row + by, steps.pop(row))
            self._change({"steps": steps})
            self._show(row + by)

    def _remove(self) -> None:
        steps, row = list(self.lesson.steps), self.steps.currentRow()
        if row >= 0:
            self._removed.append((row, steps.pop(row)))
            self._change({"steps": steps})
            self._show(row)

    def _undo_remove(self) -> None:
        steps, (row, step) = list(self.lesson.steps), self._removed[-1]
        steps.insert(row, step)
        if self._change({"steps": steps}):
            self._removed.pop()
            self._show(row)

    def _try(self) -> None:
        if self.lesson.steps:
            self._tried = self.lesson
            self.trial_wanted.emit(self.lesson, "", self.steps.currentRow())
            self._tabs.activateWindow()

    def _typed(self, key: str) -> None:
        if self._showing:
            return
        row, field = self.steps.currentRow(), self.fields[key]
        if self._change({f"steps.{row}.{key}": field.toPlainText()}):
            self.steps.item(row).setText(f"{row + 1}. {self._step.title}")
        else:  # A field must not show text that saving would leave out.
            self._show_step()
            field.moveCursor(QTextCursor.MoveOperation.End)

    def _recap_typed(self) -> None:
        points = [line for line in self.recap.toPlainText().splitlines() if line.strip()]
        if not self._change({"recap": points}):
            self._show_recap()
            self.recap.moveCursor(QTextCursor.MoveOperation.End)

    def _show_recap(self) -> None:
        with QSignalBlocker(self.recap):
            self.recap.setPlainText("\n".join(self.lesson.recap))

    def _change_step(self, changes: dict[str, Any]) -> None:
        row = self.steps.currentRow()
        self._change({f"steps.{row}.{key}": value for key, value in changes.items()})
        self._show(row)

    def _change(self, changes: dict[str, Any]) -> bool:
        try:
            self.lesson = self.lesson.edit(changes)
        except Refusal as refusal:
            self.status.setText(refusal.message)
            return False
        self.status.setText("")
        return True

    def _select(self, row: int) -> None:
        if not self._showing and row >= 0:
            self._show_step()
            self.stage_wanted.emit()
            self._tabs.show_scene(self._step.ending())

    def _show(self, row: int) -> None:
        self._showing = True
        self.steps.clear()
        self.steps.addItems([f"{number}. {step.title}" for number, step in enumerate(self.lesson.steps, 1)])
        self.steps.setCurrentRow(min(row, len(self.lesson.steps) - 1))
        self._put_back.setEnabled(bool(self._removed))
        self._show_step()

    def _show_step(self) -> None:
        self._showing = True
        step = self._step if self.lesson.steps else None
        self._details.setEnabled(step is not None)
        self._unask.setVisible(bool(step and step.question))
        self._play.setChecked(bool(step and step.play))
        for key, field in self.fields.items():
            present = step is not None and (step.question is not None or not key.startswith("question."))
            self._form.setRowVisible(field, present or not key.startswith("question."))
            field.setPlainText(step.get(key) if step and present else "")
        self._showing = False


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
