"""The page that ends a lesson: what to remember, the score, and where to go on."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from app.lessons.progress import Answer, Record, standing
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import FittedText
from app.widgets.text.prose import LinkedProse, Prose
from compute.core.i18n import _
from compute.lessons.lesson import Lesson
from compute.lessons.marking import filled


def _result(answer: Answer | None) -> tuple[str, str]:
    """A sign, and the words for it."""
    if answer is None or answer.pending:
        return "–", _("not answered")
    if answer.right:
        return "✓", _("right at the first try")
    if answer.redone:
        return "✓", _("right when you redid it")
    if answer.second_right:
        return "↻", _("right at the second try")
    return "✗", _("you asked for the answer") if answer.revealed else _("wrong")


def _points(lesson: Lesson) -> str:
    points = lesson.recap or filter(None, [lesson.summary])
    return "\n\n".join(f"{number}.  {filled(point, None)}" for number, point in enumerate(points, 1))


class Recap(QWidget):
    def __init__(self, lesson: Lesson, record: Record, following: str, compact: bool) -> None:
        """`following` is the title of the next lesson, if there is one."""
        super().__init__()
        look, px, score = theme.now, theme.now.px, standing(lesson, record)
        title = FittedText(size=22 if compact else 28, lines=1, colour=look.accent)
        title.set_text(_("Recap: {lesson}").format(lesson=_(lesson.title)) if lesson.title else _("Recap"))
        self.points = LinkedProse(22)
        self.points.set_text(_points(lesson) or _("That is the end of the lesson."))

        self.score = FittedText(size=17 if compact else 21, lines=2)
        words = _("Your score is {right} out of {questions}. It counts the first try at each question.")
        self.score.set_text(words.format(right=score.first_try, questions=score.questions))
        self.results, lines = Prose(17), []
        for index, step in enumerate(lesson.steps):
            if step.question:
                sign, result = _result(record.answer_to(lesson, index))
                name = _(step.title) or _("Step {number}").format(number=index + 1)
                lines.append(f"{sign}  **{name}**" + ("  " if compact else "\n\u2003 ") + result)
        self.results.set_text(("\n" if compact else "\n\n").join(lines))
        self.redo = push_button(_("Redo my mistakes ({count})").format(count=len(score.mistakes)))
        card = QFrame()
        card.setObjectName("card")
        inside = QVBoxLayout(card)
        inside.setContentsMargins(*map(px, (12, 6, 12, 8) if compact else (18, 12, 18, 16)))
        inside.setSpacing(px(10))
        for widget, stretch in ((self.score, 0), (self.results, 1), (self.redo, 0)):
            inside.addWidget(widget, stretch)

        self.back, self.leave = push_button(_("Back to the last step")), push_button(_("Leave the lesson"))
        self.next = push_button(
            _("Next lesson: {lesson}").format(lesson=_(following)) if following else _("Finish"), "primary"
        )
        buttons = QHBoxLayout()
        buttons.addWidget(self.back)
        buttons.addStretch()
        buttons.addWidget(self.leave)
        buttons.addWidget(self.next)
        for button in (self.redo, self.back, self.leave, self.next):
            button.setStyleSheet(f"font-size: {px(17)}px; padding: {px(8)}px {px(16)}px;")
            button.setAutoDefault(True)
        body = QHBoxLayout()
        body.setSpacing(px(18 if compact else 36))
        body.addWidget(self.points, 3)
        body.addWidget(card, 3 if compact else 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(*map(px, (18, 8, 18, 8) if compact else (40, 22, 40, 22)))
        column.setSpacing(px(8 if compact else 16))
        column.addWidget(title)
        column.addLayout(body, 1)
        column.addLayout(buttons)
        card.setVisible(score.questions > 0)
        self.redo.setVisible(bool(score.mistakes))
        self.leave.setVisible(bool(following))
