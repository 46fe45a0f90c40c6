"""The practice page, which lies over the labs until the student leaves it."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QObject, QRegularExpression, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QRegularExpressionValidator, QShortcut
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QMainWindow,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from app.practice.answer_row import Question
from app.practice.records import records
from app.practice.sheet import Sheet
from app.practice.topic_list import TopicList, score_words
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.controls.notice import Notice
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.practice.catalogue import TOPICS
from compute.practice.record import Outcome

LOW_HEIGHT = 620
Key = Qt.Key
# Their shortcuts would step, undo or reset the lab underneath, out of sight.
_KEPT_FROM_THE_MENUS = Key.Key_PageUp, Key.Key_PageDown, Key.Key_Z, Key.Key_Y, Key.Key_R


class PracticePage(QWidget):
    left = Signal()
    lesson_wanted = Signal(str)
    lab_wanted = Signal(str)  # For the topic of this name.

    def __init__(self, window: QMainWindow, notice: Notice) -> None:
        super().__init__(window)
        self._notice, self._under = notice, cast(QWidget, window.centralWidget())
        self.topic, self.number = next(iter(TOPICS.values())), 1
        self._body = QWidget(self)
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._under.installEventFilter(self)
        for key, direction in (
            (Key.Key_Up, -1),
            (Key.Key_Down, 1),
        ):  # A button would keep these keys for itself.
            shortcut = QShortcut(QKeySequence(key), self, partial(self._turn_topic, direction))
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.hide()

    def open(self, topic: str = "") -> None:
        """With no topic, on the one that was last on show."""
        if self.isHidden():
            self._build()
            self.setGeometry(self._under.geometry())
            self.show()
        self.raise_()
        self._choose(topic or self.topic.name)

    def leave(self) -> None:
        self.hide()
        self.window().setFocus()
        self.left.emit()

    def restyle(self) -> None:
        if not self.isHidden():
            old = self.sheet.row
            self._build()
            self._show(self.number, old.outcome)
            self.sheet.row.field.setText(old.field.text())
            self.sheet.row.feedback = old.feedback
            self._refresh()

    def _build(self) -> None:
        look = theme.now
        self._body.hide()
        self._body.deleteLater()
        self._body = QWidget()
        across = QHBoxLayout(self._body)
        across.setContentsMargins(0, 0, 0, 0)
        across.setSpacing(0)
        across.addWidget(self._build_side())
        across.addLayout(main := QVBoxLayout(), 1)
        low = self._under.height() < look.px(LOW_HEIGHT)
        main.setContentsMargins(*map(look.px, (12, 2, 10, 5) if low else (24, 12, 20, 16)))
        main.addLayout(self._build_header())
        self.sheet, self._stack = Sheet(self._notice, low), QStackedWidget()
        self.sheet.row.answered.connect(self._refresh)
        self.sheet.row.finished.connect(self._go_on)
        self._stack.addWidget(self.sheet)
        self._stack.addWidget(self._build_invitation())
        main.addWidget(self._stack, 1)
        if layout := self.layout():
            layout.addWidget(self._body)
        for button in (self.back, self.lesson, self.visit):
            button.setAutoDefault(True)  # Enter presses it.
        self._body.show()

    def _build_side(self) -> QWidget:
        look, side = theme.now, QWidget()
        side.setObjectName("inspector")
        side.setFixedWidth(look.px(250))
        column = QVBoxLayout(side)
        column.setContentsMargins(*[look.px(10)] * 4)
        self.back, self.topics = push_button(_("‹ Leave practice"), "link"), TopicList()
        self.back.clicked.connect(self.leave)
        self.topics.chosen.connect(self._choose)
        column.addWidget(self.back, alignment=Qt.AlignmentFlag.AlignLeft)
        column.addWidget(self.topics)
        column.addStretch()
        keys = label(
            _("↑ and ↓ change the topic. Page Down shows the working, then goes on. Esc leaves."), "small"
        )
        keys.setContentsMargins(look.px(9), 0, 0, 0)
        column.addWidget(keys)
        return side

    def _build_header(self) -> QHBoxLayout:
        look, header = theme.now, QHBoxLayout()
        self.title, self.counter, self.number_field = (
            label(wrap=False),
            label(_("Question"), "muted"),
            QLineEdit(),
        )
        self.title.setStyleSheet(f"font-size: {look.px(24)}px; font-weight: 600; color: {look.accent};")
        self.number_field.setAccessibleName(_("Question"))
        self.number_field.setToolTip(_("The same number gives the same question on every computer."))
        self.number_field.setValidator(
            QRegularExpressionValidator(QRegularExpression("[1-9][0-9]{0,5}"), header)
        )
        self.number_field.setFixedWidth(look.px(66))
        self.number_field.returnPressed.connect(lambda: self._show(int(self.number_field.text())))
        self.lesson = push_button(_("Open the lesson"), "link")
        self.lesson.clicked.connect(lambda: self.lesson_wanted.emit(self.topic.lesson))
        header.setSpacing(look.px(8))
        header.addWidget(self.title, 1)
        for widget in (self.counter, self.number_field, self.lesson):
            header.addWidget(widget)
        return header

    def _build_invitation(self) -> QWidget:
        look, page = theme.now, QWidget()
        words = label(
            _(
                "In this practice you follow a whole network forward and backward, and work out one "
                "number at a time on its diagram. Your answers there count here too."
            )
        )
        words.setStyleSheet(f"font-size: {look.px(21)}px;")
        self.visit = push_button(_("Practise on the network"), "primary")
        self.visit.setStyleSheet(f"font-size: {look.px(17)}px; padding: {look.px(8)}px {look.px(16)}px;")
        self.visit.clicked.connect(lambda: self.lab_wanted.emit(self.topic.name))
        column = QVBoxLayout(page)
        column.setContentsMargins(0, look.px(12), 0, 0)
        column.setSpacing(look.px(20))
        column.addWidget(words)
        column.addWidget(self.visit, alignment=Qt.AlignmentFlag.AlignLeft)
        column.addStretch()
        return page

    def _choose(self, name: str) -> None:
        self.topic = TOPICS[name]
        self._show(records()[name].next_question())

    def _show(self, number: int, outcome: Outcome | None = None) -> None:
        topic, self.number = self.topic, number
        self.title.setText(_(topic.title))
        self.number_field.setText(str(number))
        self._stack.setCurrentIndex(bool(topic.lab))
        for widget in (self.counter, self.number_field):
            widget.setHidden(bool(topic.lab))
        if topic.lab:
            self.visit.setFocus()
        else:
            self.problem = problem = topic.problem(number)
            if outcome is None:  # A settled question can be worked again, though it does not count again.
                outcome = (
                    Outcome.MISSED
                    if records()[topic.name].outcome(number) is Outcome.MISSED
                    else Outcome.OPEN
                )
            self.sheet.row.question = None
            self.sheet.row.ask(
                Question(topic.name, number, problem.key, problem.choices), outcome, _("Next question")
            )
            self.sheet.row.take_focus()
        self._refresh()

    def _refresh(self) -> None:
        known = records()
        self.topics.show_records(self.topic.name, known)
        if not self.topic.lab:
            self.sheet.show_problem(self.problem)
            record, row = known[self.topic.name], self.sheet.row
            again = record.outcome(self.number).settled and not row.outcome.settled
            row.score.setText(
                _("You have had this question, so it does not count.") if again else score_words(record)
            )

    def _go_on(self) -> None:
        self._show(records()[self.topic.name].next_question(self.number))

    def _turn_topic(self, direction: int) -> None:
        names = list(TOPICS)
        self._choose(names[(names.index(self.topic.name) + direction) % len(names)])

    def _actions(self) -> dict[int, Callable[[], None]]:
        row = self.sheet.row
        actions: dict[int, Callable[[], None]] = {
            Key.Key_Escape: self.leave,
            Key.Key_PageUp: lambda: self._show(max(1, self.number - 1)),
            Key.Key_PageDown: self.visit.click
            if self.topic.lab
            else self._go_on
            if row.outcome.settled
            else row.give_up,
        }
        if not self.topic.lab:
            actions |= {Key.Key_1 + index: button.click for index, button in enumerate(row.choices)}
        return actions

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes on to the lab or the lesson underneath."""
        if action := self._actions().get(event.key()):
            action()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in _KEPT_FROM_THE_MENUS)
            return event.isAccepted()
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes round this page, and never to what lies under it."""
        row = self.sheet.row
        order = (
            row.field,
            *row.choices,
            row.submit,
            row.reveal,
            self.visit,
            self.number_field,
            self.lesson,
            self.back,
        )
        stops = [each for each in order[:: 1 if forward else -1] if each.isVisible() and each.isEnabled()]
        if not stops:  # Qt also asks while the page is being hidden or built again.
            return super().focusNextPrevChild(forward)
        place = next((index for index, each in enumerate(stops) if each.hasFocus()), -1)
        stops[(place + 1) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self.setGeometry(self._under.geometry())
        return False
