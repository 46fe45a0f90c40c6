"""One problem laid out: its question, what is given, its formulas or working, and its picture."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from app.practice.answer_row import AnswerRow
from app.practice.pictures import Picture
from app.widgets import theme
from app.widgets.controls.notice import Notice
from app.widgets.text.equation import Equation, Plain, Tex
from app.widgets.text.labels import FittedText, label
from app.widgets.text.prose import Prose
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.practice.problem import GAP, Problem, tex
from compute.practice.record import Outcome


@dataclass(frozen=True)
class _Meaning(Plain):
    """Words beside a symbol, in the interface's typeface."""

    def _scale(self, pixels: float) -> float:
        return 0.74 * pixels / theme.now.px(40)

    def box(self, pixels: float) -> QRectF:
        width = QFontMetricsF(theme.now.font(40)).horizontalAdvance(self.source) * self._scale(pixels)
        return QRectF(0, -0.78 * pixels, width + 0.6 * pixels, 1.04 * pixels)

    def paint(self, painter: QPainter, baseline: QPointF, pixels: float) -> None:
        painter.save()
        painter.translate(baseline + QPointF(0.6 * pixels, 0))
        painter.scale(self._scale(pixels), self._scale(pixels))
        painter.setFont(theme.now.font(40))
        painter.setPen(QColor(theme.now.muted))
        painter.drawText(QPointF(0, 0), self.source)
        painter.restore()


class Sheet(QWidget):
    def __init__(self, notice: Notice, low: bool) -> None:
        """On a `low` page the words give way to the numbers."""
        super().__init__()
        look = theme.now
        self.question, self._banner = Prose(18 if low else 22, centred=True), QFrame()
        self.feedback, gap = FittedText(15 if low else 18, 2), look.px(1 if low else 5)
        self.givens, self.card = Equation(25, height=1, tabular=True), Equation(27, height=1, card=True)
        self.heading, self.picture, self.row = (
            label(role="heading"),
            Picture(),
            AnswerRow(notice, 15 if low else 17),
        )
        self.question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.question.setFixedHeight(look.px(44 if low else 64))
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        inside = QVBoxLayout(self._banner)
        inside.setContentsMargins(look.px(12), gap, look.px(12), gap)
        inside.addWidget(self.feedback)
        self._numbers, middle, column = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.givens, self.heading, self.card):
            self._numbers.addWidget(widget)
        self._numbers.setSpacing(look.px(4))
        middle.addLayout(self._numbers, 58 if low else 64)
        middle.addWidget(self.picture, 42 if low else 36)
        middle.setSpacing(look.px(16))
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(look.px(4 if low else 8))
        column.addWidget(self.question)
        column.addLayout(middle, 1)
        column.addWidget(self._banner)
        column.addWidget(self.row)

    def show_problem(self, problem: Problem) -> None:
        """As far as the row's outcome allows."""
        solved = self.row.outcome.settled
        self.question.set_text(problem.question)
        givens: list[list[Plain]] = [[Tex(each.equation), _Meaning(each.meaning)] for each in problem.givens]
        if problem.unknown:
            value = tex(problem.key.answer) if solved else r"\text{?}"
            givens.append([Tex(f"{problem.unknown} = {value}", theme.now.accent), _Meaning("")])
        self.givens.set_lines(*givens)
        self.heading.setText(_("The working") if solved else _("What to use"))
        if solved:
            lines = [[_piece(each) for each in line] for line in problem.working]
            if problem.unknown:
                lines[-1][-1] = Tex(lines[-1][-1].source, theme.now.good)
        else:
            lines = [[Tex(rule)] for rule in problem.rules]
        self.card.set_lines(*lines)
        # The same before and after, so that nothing moves when the working appears.
        self._numbers.setStretch(0, len(givens) + 1)
        self._numbers.setStretch(2, max(5, len(problem.working) + 1))
        self.picture.show_picture(problem.picture, solved)
        self.feedback.set_text(self._words(problem))
        look, outcome = theme.now, self.row.outcome
        colour = look.accent if outcome is Outcome.REVEALED else look.good if solved else look.backward
        fill = look.tint(colour).name() if solved or self.row.feedback else look.paper
        self._banner.setStyleSheet(f"QFrame {{ background: {fill}; border-radius: {look.px(8)}px; }}")

    def _words(self, problem: Problem) -> str:
        row, key = self.row, problem.key
        if row.outcome is Outcome.REVEALED:
            answer = problem.choices[int(key.answer)] if problem.choices else shown(key.answer)
            return _("The answer: {answer}.").format(answer=answer) + "\n" + problem.point
        if row.outcome.settled:
            return f"{row.feedback}\n{problem.point}".strip()
        if row.feedback:
            return row.feedback
        if problem.choices:
            return _("Click your answer, or press its number.")
        if key.exact:
            return _("Give a whole number. The field also does arithmetic, such as ln(20)/0.5.")
        return _(
            "Give at least three significant figures. You may also type arithmetic, such as 1 - 0.5/sqrt(2)."
        )


def _piece(source: str) -> Plain:
    return Plain("     ") if source == GAP else Tex(source)
