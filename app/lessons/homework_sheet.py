"""The page where a student gives a name and id, sees which questions are open, and saves the hand-in."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from app.lessons.homework_player import HomeworkPlayer
from app.widgets import theme
from app.widgets.controls.file_dialogs import ask_where_to_save
from app.widgets.controls.inputs import push_button
from app.widgets.controls.question import confirm
from app.widgets.text.labels import FittedText, label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.homework.hand_in import MAX_NAME, SUFFIX, file_name, one_line
from compute.homework.variants import plain

STEP = Qt.ItemDataRole.UserRole


class HomeworkSheet(QWidget):
    def __init__(self, player: HomeworkPlayer) -> None:
        super().__init__()
        self._player, look, px = player, theme.now, theme.now.px
        title = FittedText(size=26, lines=1, colour=look.accent)
        title.set_text(
            _("Homework: {lesson}").format(lesson=_(player.copy.title))
            if player.copy.title
            else _("Homework")
        )
        about = _(
            "You can change any answer until you hand in, and your answers are kept on this computer. "
            "At the end, save your hand-in and send that file to your lecturer."
        )
        self.name, self.student = QLineEdit(player.draft.name), QLineEdit(player.draft.id)
        who = QHBoxLayout()
        for field, text in ((self.name, _("Your name")), (self.student, _("Student id"))):
            field.setMaxLength(MAX_NAME)
            field.setAccessibleName(text)
            field.setStyleSheet(f"font-size: {px(17)}px;")
            who.addWidget(label(text, "heading", wrap=False))
            who.addWidget(field, 1)
        self.name.returnPressed.connect(self.student.setFocus)
        self.student.returnPressed.connect(self._carry_on)
        self.student.textEdited.connect(self._show_answers)
        self.questions = QListWidget()
        self.questions.setObjectName("card")
        self.questions.setWordWrap(True)
        self.questions.setSpacing(px(3))
        self.questions.setAccessibleName(_("Questions"))
        self.questions.setFont(look.font(17))
        self.questions.itemClicked.connect(self._open)
        self.questions.itemActivated.connect(self._open)
        self.news = label()
        done = bool(player.draft.id) and not self._open_steps()
        self.leave, self.next = push_button(_("Leave the lesson")), push_button("", "" if done else "primary")
        self.save = push_button(_("Save my hand-in…"), "primary" if done else "")
        self.next.clicked.connect(self._carry_on)
        self.save.clicked.connect(self.hand_in)
        buttons = QHBoxLayout()
        buttons.addWidget(self.leave)
        buttons.addStretch()
        buttons.addWidget(self.next)
        buttons.addWidget(self.save)
        for button in (self.leave, self.next, self.save):
            button.setStyleSheet(f"font-size: {px(17)}px; padding: {px(8)}px {px(16)}px;")
            button.setAutoDefault(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(px(40), px(14), px(40), px(16))
        column.setSpacing(px(10))
        column.addWidget(title)
        column.addWidget(label(about, "muted"))
        column.addLayout(who)
        column.addWidget(self.questions, 1)
        column.addWidget(self.news)
        column.addLayout(buttons)
        self._show_answers()
        self.setFocusProxy(self.save if done else self.next if player.draft.id else self.name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key may answer the question that is out of sight."""
        event.setAccepted(event.key() != Qt.Key.Key_Escape)

    def hand_in(self) -> None:
        player = self._player
        if not self._sign_in():
            return
        question = _("You have not answered the questions in these steps: {steps}. Save your hand-in anyway?")
        steps = ", ".join(str(index + 1) for index in self._open_steps())
        if steps and not confirm(self, question.format(steps=steps), _("Save anyway")):
            return
        name = file_name(player.draft.id, player.draft.name, _(player.copy.title))
        if path := ask_where_to_save(self, _("Save my hand-in"), name + SUFFIX, {SUFFIX: _("Hand-in")}):
            try:
                player.hand_in(path)
                self._show_answers()
            except Refusal as refusal:
                self._say(refusal.message, theme.now.bad)

    def _known(self) -> bool:
        """Whether the id in the field is the one whose answers are open."""
        return bool(own := self._player.draft.id) and plain(self.student.text()) == plain(own)

    def _open_steps(self) -> list[int]:
        answered = self._player.answers()
        return [
            index
            for index, step in enumerate(self._player.lesson.steps)
            if step.question and index + 1 not in answered
        ]

    def _say(self, text: str, colour: str) -> None:
        self.news.setText(text)
        self.news.setStyleSheet(f"color: {colour}; font-weight: 600;")

    def _show_answers(self) -> None:
        player, look, known = self._player, theme.now, self._known()
        self.save.setEnabled(known)
        self.questions.clear()
        weighted = any(step.question and step.question.worth != 1 for step in player.lesson.steps)
        for index, step in enumerate(player.lesson.steps):
            if step.question:
                answer = player.answer_text(index) if known else ""
                parts = [_("Step {number}").format(number=index + 1), _(step.title)]
                parts.append(_("worth {marks}").format(marks=shown(step.question.worth)) if weighted else "")
                parts.append(
                    _("Your answer: {answer}").format(answer=answer) if answer else _("not answered")
                )
                item = QListWidgetItem(f"{'●' if answer else '○'}  " + "  ·  ".join(filter(None, parts)))
                item.setData(STEP, index)
                self.questions.addItem(item)
        count = self.questions.count()
        self.next.setText(_("Go to the questions") if known else _("Start"))
        if not known:
            self._say(_("Give your name and id first. Your questions may depend on your id."), look.ink)
        elif player.draft.saved_as:
            self._say(
                _("These answers are saved in {file}. Send that file to your lecturer.").format(
                    file=player.draft.saved_as
                ),
                look.good,
            )
        else:
            text = _("You have answered {answered} of {count}. These answers are not in a hand-in yet.")
            self._say(text.format(answered=count - len(self._open_steps()), count=count), look.ink)

    def _sign_in(self) -> bool:
        player, name, student = self._player, one_line(self.name.text()), one_line(self.student.text())
        if not (name and plain(student)):
            self._say(_("Give your name and id first. Your questions may depend on your id."), theme.now.bad)
            (self.student if name else self.name).setFocus()
            return False
        is_new = not self._known() and player.draft_of(student) is None
        keep = is_new and plain(name) == plain(player.draft.name)  # The id is only being corrected.
        try:
            player.sign_in(name, student, keep)
        except Refusal as refusal:
            self._say(refusal.message, theme.now.bad)
            return False
        return True

    def _carry_on(self) -> None:
        if self._sign_in():
            self._player.go_to(self._player.index)

    def _open(self, item: QListWidgetItem) -> None:
        index = item.data(STEP)
        if self._sign_in():
            self._player.go_to(index)
