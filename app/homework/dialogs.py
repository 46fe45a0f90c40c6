"""The lecturer's two windows: a look at the homework before it goes out, and its marks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from app.homework.missed import missed_chart, save_missed_chart
from app.homework.spreadsheet import save_marks
from app.widgets import theme
from app.widgets.controls.file_dialogs import ask_where_to_save
from app.widgets.controls.inputs import Field, push_button
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.homework.hand_in import file_name
from compute.homework.marks import Marks
from compute.homework.students_copy import save_students_copy
from compute.homework.variants import drawn_values, plain, written_values
from compute.labs.storage import SUFFIX
from compute.lessons.lesson import Lesson


def _lines(lines: list[str], name: str) -> QPlainTextEdit:
    box = QPlainTextEdit("\n\n".join(lines), readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(name)
    return box


class _Dialog(QDialog):
    """A column with a line of news and a row of buttons at its foot."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room, px = parent.window().size(), theme.now.px
        self.resize(min(px(width), room.width() - 30), min(px(height), room.height() - 30))
        self.column, self.news, self._buttons = QVBoxLayout(), label(role="muted"), QHBoxLayout()
        outer = QVBoxLayout(self)
        outer.addLayout(self.column, 1)
        outer.addWidget(self.news)
        outer.addLayout(self._buttons)
        self._buttons.addStretch()
        self.news.hide()

    def button(self, text: str, run: Callable[[], object], role: str = "") -> QPushButton:
        button = push_button(text, role)
        button.clicked.connect(lambda: run())
        button.setDefault(role == "primary")
        self._buttons.addWidget(button)
        return button

    def save(
        self, title: str, name: str, kinds: dict[str, str], write: Callable[[Path], None]
    ) -> Path | None:
        if (path := ask_where_to_save(self, title, name, kinds)) is None:
            return None
        try:
            write(path)
            news, colour = _("Saved {file}.").format(file=path), theme.now.muted
        except Refusal as refusal:
            news, colour, path = refusal.message, theme.now.bad, None
        self.news.setText(news)
        self.news.setStyleSheet(f"color: {colour};")
        self.news.show()
        return path


class SettingDialog(_Dialog):
    trial_wanted = Signal(str)  # A student's id.
    saved = Signal(Path)

    def __init__(self, parent: QWidget, lesson: Lesson, name: str, warnings: list[str]) -> None:
        super().__init__(parent, _("Save as homework"), 680, 520 if warnings else 340)
        self._lesson, self._name = lesson, name
        about = _(
            "The students' copy holds no answers, hints, reasons, solutions or notes. Keep your own copy, "
            "since the marking needs it. This is open-book work: the labs can compute any answer."
        )
        self.column.addWidget(label(about))
        self.warnings = _lines(warnings, _("Warnings"))
        if warnings:
            self.column.addWidget(label(_("Warnings"), "heading"))
            self.column.addWidget(self.warnings, 3)
        else:
            self.column.addWidget(
                label("✓ " + _("Every question could be solved in each variant that was tried."))
            )
        self.student, self.values = Field(), _lines([], _("This student's values"))
        self.student.setAccessibleName(_("Student id"))
        self.student.textChanged.connect(self._show_values)
        self.trial = push_button(_("Try this variant"))
        self.trial.setAutoDefault(False)
        self.trial.clicked.connect(self._try)
        if any(step.vary for step in lesson.steps):
            row = QHBoxLayout()
            row.addWidget(label(_("Preview the variant of the id"), "heading", wrap=False))
            row.addWidget(self.student, 1)
            row.addWidget(self.trial)
            self.column.addLayout(row)
            self.column.addWidget(self.values, 2)
        self.column.addStretch()
        self.student.setText("1")
        self.button(_("Cancel"), self.reject)
        self.button(_("Save the students' copy…"), self._save, "primary")

    def _show_values(self, student: str) -> None:
        lesson, line = self._lesson, _("Step {number}: {reason}")
        self.values.setPlainText(
            "\n".join(
                line.format(number=number, reason=written_values(step.scene, values))
                for number, step in enumerate(lesson.steps, 1)
                if plain(student) and (values := drawn_values(lesson.title, step, student))
            )
        )
        self.trial.setEnabled(bool(plain(student)))

    def _try(self) -> None:
        self.accept()
        self.trial_wanted.emit(self.student.text())

    def _save(self) -> None:
        kinds, write = {SUFFIX: _("Slopewise lesson")}, partial(save_students_copy, self._lesson)
        if path := self.save(_("Save as homework"), f"{self._name}-students", kinds, write):
            self.saved.emit(path)
            self.accept()


def summary(marks: Marks) -> str:
    text = _("Students marked: {students}. Mean score: {mean} out of {most}. Files left out: {files}.")
    return text.format(
        students=len(marks.students),
        mean=shown(sum(map(marks.score, marks.students)) / max(1, len(marks.students)), 3),
        most=shown(sum(marks.worth.values())),
        files=len(marks.left_out),
    )


class MarksDialog(_Dialog):
    def __init__(self, parent: QWidget, marks: Marks) -> None:
        title = _(marks.title)
        super().__init__(parent, _("Marks: {lesson}").format(lesson=title), 860, 560)
        self.marks, self._name = marks, file_name(title, "marks")
        self.summary, self.pages = label(summary(marks), "heading"), QTabWidget()
        if marks.students:
            self.pages.addTab(missed_chart(marks), _("Which questions the class missed"))
            self.pages.addTab(self._table(), _("Marks"))
        self.problems = _lines(problems := marks.left_out + marks.remarks, _("Problems"))
        if problems:
            self.pages.addTab(self.problems, f"{_('Problems')} ({len(problems)})")
        self.column.addWidget(self.summary)
        self.column.addWidget(self.pages, 1)
        self.button(_("Close"), self.accept)
        self.button(_("Save the chart…"), self._save_chart).setEnabled(bool(marks.students))
        self.button(_("Save the marks…"), self._save_marks, "primary").setEnabled(bool(marks.students))

    def _table(self) -> QTableWidget:
        columns = self.marks.table()
        table = QTableWidget(len(self.marks.students), len(columns))
        table.setAccessibleName(_("Marks"))
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setTabKeyNavigation(False)
        headings = [_("Student id"), _("Student's name"), _("Score"), _("Full marks")]
        table.setHorizontalHeaderLabels(
            headings + [_("Step {number}").format(number=n) for n in self.marks.worth]
        )
        table.verticalHeader().hide()
        for column, values in enumerate(columns.values()):
            for row, value in enumerate(values):
                table.setItem(row, column, QTableWidgetItem(str(value)))
        table.resizeColumnsToContents()
        return table

    def _save_marks(self) -> None:
        kinds = {".xlsx": _("Excel workbook"), ".csv": _("CSV table")}
        self.save(_("Save the marks"), self._name, kinds, partial(save_marks, self.marks))

    def _save_chart(self) -> None:
        kinds = {".png": _("PNG picture"), ".svg": _("SVG drawing"), ".pdf": _("PDF drawing")}
        self.save(_("Save picture"), self._name, kinds, partial(save_missed_chart, self.marks))
