"""Where a practice question is answered. It marks the answer, words the verdict and keeps the record."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from app.practice import records
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.controls.notice import Notice
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.practice.marking import Key, read_answer
from compute.practice.record import Outcome


class Question(NamedTuple):
    topic: str
    name: int | str  # Within its topic's record.
    key: Key
    choices: Sequence[str] = ()


class AnswerRow(QWidget):
    answered = Signal()  # `outcome` and `feedback` are new.
    finished = Signal()  # The student wants the next question.

    def __init__(self, notice: Notice, size: float = 14) -> None:
        super().__init__()
        look, self._notice = theme.now, notice
        self.question: Question | None = None
        self.outcome, self.feedback, self._onward = Outcome.OPEN, "", ""
        self.field, self.score = QLineEdit(), label(role="muted", wrap=False)
        self.field.setAccessibleName(_("Your answer"))
        self.field.setPlaceholderText(_("Your answer"))
        self.field.setToolTip(_("Type a number, or arithmetic such as 3/8, ln(20) or 1 - 0.5/sqrt(2)."))
        self.field.setFixedWidth(look.px(13 * size))
        self.field.setStyleSheet(f"font-size: {look.px(size + 4)}px")
        self.field.returnPressed.connect(self._submit)
        self.choices: list[QPushButton] = []
        self.submit, self.reveal = push_button(_("Check"), "primary"), push_button(_("Show me"))
        self.submit.setMinimumWidth(look.px(90))
        self.submit.clicked.connect(self._submit)
        self.reveal.clicked.connect(self.give_up)
        for button in (self.submit, self.reveal):
            button.setAutoDefault(True)  # Enter presses it.
        self.setStyleSheet(f"QPushButton {{ font-size: {look.px(size)}px; }}")
        self._offered, row, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.field, self.submit, self.reveal):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self.score)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._offered)
        column.addLayout(row)

    def ask(self, question: Question, outcome: Outcome, onward: str) -> None:
        """`onward` is what the button says once the question is settled."""
        if question != self.question:
            self.question, self.feedback = question, ""
            self.field.clear()
            self._offer(question.choices)
        self.outcome, self._onward = outcome, onward
        self._show_state()

    def take_focus(self) -> None:
        """A row of choices keeps it for itself, so that a spare Enter chooses nothing."""
        (self.field if not self.choices else self.submit if self.outcome.settled else self).setFocus()

    def give_up(self) -> None:
        if self.question and not self.outcome.settled:
            self._conclude(self.question, Outcome.REVEALED, "")

    def _offer(self, choices: Sequence[str]) -> None:
        for button in self.choices:
            button.hide()
            button.deleteLater()
        self.choices = [push_button(f"{number}.  {text}") for number, text in enumerate(choices, 1)]
        for index, button in enumerate(self.choices):
            button.clicked.connect(partial(self._choose, index))
            button.setAutoDefault(True)
            button.setMinimumWidth(1)  # The row must be free to narrow, to find that they need two lines.
        self._arrange_choices()

    def _arrange_choices(self) -> None:
        widest = max((button.sizeHint().width() for button in self.choices), default=0) + theme.now.px(6)
        across = len(self.choices) if widest * len(self.choices) <= self.width() else 3
        for index, button in enumerate(self.choices):
            self._offered.removeWidget(button)
            self._offered.addWidget(button, *divmod(index, across))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange_choices()

    def _show_state(self) -> None:
        settled = self.outcome.settled
        self.field.setReadOnly(settled)
        self.field.setHidden(bool(self.choices))
        self.submit.setText(self._onward if settled else _("Check"))
        self.submit.setVisible(settled or not self.choices)
        self.reveal.setEnabled(not settled)
        if settled and self.question and self.choices:
            for index, button in enumerate(self.choices):
                button.setEnabled(False)
                if index == self.question.key.answer:
                    self._stamp(index, "✓", theme.now.good)

    def _stamp(self, index: int, sign: str, colour: str) -> None:
        assert self.question is not None
        button = self.choices[index]
        button.setText(f"{sign}  {self.question.choices[index]}")
        button.setStyleSheet(f"color: {colour}; border-color: {colour};")
        button.setEnabled(False)

    def _choose(self, index: int) -> None:
        self._stamp(index, "✗", theme.now.bad)  # The right one is stamped again once it settles the question.
        self._mark(index)

    def _submit(self) -> None:
        if self.outcome.settled:
            self.finished.emit()
        elif self.field.text().strip():
            try:
                self._mark(read_answer(self.field.text()))
            except Refusal as refusal:
                self.feedback = refusal.message
                self.answered.emit()
            if not self.outcome.settled:
                self.field.selectAll()
        self.take_focus()

    def _mark(self, given: float) -> None:
        if (question := self.question) is None:
            return
        verdict = question.key.mark(given)
        if not verdict.right:
            hint = question.key.hint(verdict)
            feedback = _("✗ Not yet. {hint}").format(hint=hint) if verdict.counts else hint
        elif question.choices:
            feedback = _("✓ Right. Press Enter to go on.")
        else:
            feedback = _("✓ Right: it is {value}. Press Enter to go on.").format(
                value=shown(question.key.answer)
            )
        self._conclude(question, self.outcome.after(verdict), feedback)

    def _conclude(self, question: Question, outcome: Outcome, feedback: str) -> None:
        self.outcome, self.feedback = outcome, feedback
        try:
            records.keep(question.topic, question.name, outcome)
        except Refusal as refusal:
            self._notice.say(refusal.message, bad=True)
        self._show_state()
        self.take_focus()
        self.answered.emit()
