"""The strip under or beside the stage that carries a lesson's words and takes its answers."""

import math
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from app.lessons.player import Phase, Player
from app.view.tab import view_type
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.controls.inputs import Field, push_button
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Marker
from app.widgets.text.labels import SMALLEST, FittedText, label
from app.widgets.text.prose import LinkedProse, Prose, prose_height
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons import marking
from compute.lessons.lesson import Question

HEIGHT = 168
LOW_HEIGHT = 122  # While the controls are out and nothing is asked, the lab needs the room more.
MOST_HEIGHT = 0.4  # Of the window. A long text makes the band grow up to this, and then its type shrinks.
WIDTH = 0.33  # Of the window, beside the picture.
LARGEST, READABLE = 22, 17  # Sizes of type.
GAP, MARGIN = 6, 16
UNLIMITED = 2**24 - 1  # Qt's QWIDGETSIZE_MAX.
DOWN, ACROSS = QBoxLayout.Direction.TopToBottom, QBoxLayout.Direction.LeftToRight


class ChoiceButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.prose = Prose(17, centred=True)
        self.prose.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.now.px(10), 1, theme.now.px(6), 1)
        row.addWidget(self.prose)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def _column(*widgets: QWidget, spacing: int) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setSpacing(theme.now.px(spacing))
    for widget in widgets:
        column.addWidget(widget)
    return column


class Band(QFrame):
    term_clicked = Signal(str)

    def __init__(self, player: Player, room: QBoxLayout) -> None:
        """`room` holds the tabs, and will hold the band."""
        super().__init__()
        self._player, self._room = player, room
        self._asked: object = None
        self._fitted: object = None
        self.beside = False
        px = theme.now.px
        self.setObjectName("band")

        self.heading = FittedText(size=16, lines=1, colour=theme.now.accent)
        self.place = FittedText(size=14, lines=1, colour=theme.now.muted)
        self.why = push_button("")
        self.come_back = push_button(_("Back to the step"), "link")
        self.explore = push_button(_("Show the controls"), "link")
        self.back = icon_button("back", _("Previous step (Page Up)"))
        self.next = push_button("", "primary")
        self.leave = icon_button("close", _("Leave the lesson"))
        self._links, self._buttons = QHBoxLayout(), QHBoxLayout()
        for button in (self.why, self.come_back, self.explore):
            self._links.addWidget(button)
        self._links.addStretch()
        self._buttons.addStretch()
        for each in (self.back, self.next, self.leave):
            self._buttons.addWidget(each)
        self._top, self._bottom = QHBoxLayout(), QVBoxLayout()
        self._top.addWidget(self.heading, 1)
        self._top.addLayout(self._links)
        self._top.addLayout(self._buttons)

        self.words, self.feedback = LinkedProse(LARGEST), LinkedProse(LARGEST)
        self.question, self.verdict = Prose(LARGEST), Prose(LARGEST)
        self.choices = [ChoiceButton() for _letter in marking.LETTERS]
        self.prompt = Prose(17)
        self.field = Field()
        self.field.setAccessibleName(_("Your answer"))
        self.field.setPlaceholderText(_("Your answer"))
        self.submit = push_button(_("Answer"), "primary")
        self.error = label(role="error")
        self._entry = QWidget()
        entry = QHBoxLayout(self._entry)
        entry.setContentsMargins(0, 0, 0, 0)
        entry.addWidget(self.field, 1)
        entry.addWidget(self.submit)
        self._columns = [_column(spacing=GAP) for _side in range(2)]
        self._body = QHBoxLayout()
        self._body.setSpacing(px(20))
        for side in self._columns:
            side.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._body.addLayout(side)
        column = _column(self.place, spacing=4)
        self.setLayout(column)
        column.setContentsMargins(px(MARGIN), px(6), px(MARGIN), px(GAP))
        column.addLayout(self._top)
        column.addLayout(self._body, 1)
        column.addLayout(self._bottom)
        self._replies = [*self.choices, self.prompt, self.error, self._entry]
        for widget in (self.words, self.question, *self._replies, self.verdict, self.feedback):
            self._columns[0].addWidget(widget)

        self.words.term_clicked.connect(self.term_clicked)
        self.feedback.term_clicked.connect(self.term_clicked)
        self.why.clicked.connect(lambda: player.explain(not player.explaining))
        self.come_back.clicked.connect(player.come_back)
        self.explore.clicked.connect(lambda: player.explore(not player.exploring))
        self.back.clicked.connect(player.back)
        self.next.clicked.connect(player.forward)
        self.submit.clicked.connect(self._submit)
        self.field.returnPressed.connect(self._submit)
        self.field.textChanged.connect(lambda text: setattr(player, "typed", text.strip()))
        for index, choice in enumerate(self.choices):
            choice.clicked.connect(partial(self._choose, index))
        player.changed.connect(self.show_state)
        self.show_state()

    def show_state(self) -> None:
        player, look = self._player, theme.now
        step, question = player.step, player.step.question
        strayed, asking = bool(player.tabs.opened) and player.strayed, player.phase is Phase.ASKING
        self._choose_side(strayed)
        count = f"{player.route.index(player.index) + 1}/{len(player.route)}"
        place = f"{_('Redoing your mistakes') if player.redoing else _(player.lesson.title)}  {count}"
        self.place.set_text(place)
        self.heading.set_text("  ·  ".join(filter(None, (_(step.title), "" if self.beside else place))))
        self.come_back.setVisible(strayed)
        self.explore.setVisible(not asking)
        self.explore.setText(_("Hide the controls") if player.exploring else _("Show the controls"))
        self.why.setVisible(bool(self._explanation()))
        self.why.setText(
            _("Hint") if asking else _("Close the explanation") if player.explaining else _("Why?")
        )
        self.back.setEnabled(player.index > player.route[0])
        self.next.setText(_("Show the answer") if asking else _("Finish") if player.at_end else _("Next"))
        ink = look.muted if strayed else look.ink
        doubt = (
            ""
            if player.outcome.as_written
            else "**" + _("This run does not bear out the text below.") + "**\n"
        )
        self.words.set_text(doubt + player.text(step.text, asked=question is not None), ink)
        self.question.set_text(f"**{player.text(question.ask, asked=True)}**" if question else "", ink)
        self.verdict.set_text(*self._verdict())
        self.feedback.set_text(self._feedback(), ink)
        self.prompt.set_text(
            *(self._prompt(question) if question and question.kind != "choice" else ("", ""))
        )
        if self._asked != (asked := (player.index, asking, player.missed)):
            self._asked = asked
            self.field.setText(player.typed)
            self.error.setText("")
            if asking and isinstance(player.missed, float):
                self.field.setFocus()
        self._show_choices(question)
        self._entry.setVisible(player.predicting and question is not None and question.kind != "choice")
        self._fit()
        if question and question.kind == "point" and not strayed:
            self._show_points()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _choose_side(self, strayed: bool) -> None:
        """The side stays as it is until the step's own picture is there to go by."""
        player = self._player
        beside = player.step.focus(answered=player.phase is not Phase.ASKING and not player.solved).beside
        if beside is None:
            known = bool(player.tabs.opened) and not strayed and player.tab.ready and player.tab.drawn
            beside = player.tab.stage.shows_one_map if known else self.beside
        if beside != self.beside:
            self.beside = beside
            old, new = (self._top, self._bottom) if beside else (self._bottom, self._top)
            for row in (self._links, self._buttons):
                old.removeItem(row)
                new.addLayout(row)
            self.setProperty("beside", beside)
            self.style().polish(self)
        self.place.setVisible(beside)
        self._room.setDirection(ACROSS if beside else DOWN)

    def _sides(self) -> list[tuple[list[QWidget], float]]:
        """What each column holds, and its share of the width."""
        question = self._player.step.question
        asked: list[QWidget] = [self.words, self.question]
        told: list[QWidget] = [self.verdict, self.feedback]
        if self.beside or (question is None and not self.feedback.text()):
            return [([*asked, *self._replies, *told], 1.0), ([], 0.0)]
        if question and question.kind == "choice":
            return [([*asked, *told], 0.64), (self._replies, 0.36)]
        return [(asked, 0.5), ([*self._replies, *told], 0.5)]

    def _height_of(self, widget: QWidget, pixels: int, width: float) -> int:
        px = theme.now.px
        small = min(pixels, px(READABLE))
        if isinstance(widget, Prose):
            return math.ceil(prose_height(widget.text(), small if widget is self.prompt else pixels, width))
        if isinstance(widget, ChoiceButton):
            text = prose_height(widget.prose.text(), small, width - px(16))
            return math.ceil(text) + px(14 if self.beside else 4) if text else 0
        if widget is self.error:
            return self.error.heightForWidth(int(width)) if self.error.text() else 0
        return 0 if widget.isHidden() else widget.sizeHint().height()

    def _fit(self) -> None:
        """One size of type for all the text: the largest that fits."""
        px, window, sides = theme.now.px, self._player.tabs.window(), self._sides()
        texts = [each.text() for each in self.findChildren(Prose)], self.error.text()
        low = self._player.exploring and self._player.step.question is None
        state = texts, sides, window.size(), self.height(), self.beside, low, self._entry.isHidden()
        if state == self._fitted:
            return
        self._fitted = state
        width = round(WIDTH * window.width()) if self.beside else window.width()
        across = width - 2 * px(MARGIN) - px(2) - (px(20) if sides[1][0] else 0)
        frame = px(10 + GAP + 4) + self._top.sizeHint().height()
        if self.beside:
            frame += self.place.sizeHint().height() + self._bottom.sizeHint().height() + px(8)
        least, most = px(LOW_HEIGHT if low else HEIGHT), round(MOST_HEIGHT * window.height())
        for pixels in range(px(LARGEST), px(SMALLEST) - 1, -1):
            heights = [
                [self._height_of(each, pixels, share * across - 2) for each in side] for side, share in sides
            ]
            needed = frame + max(sum(each + px(GAP) for each in side if each) - px(GAP) for side in heights)
            if needed <= (self.height() if self.beside else least if pixels > px(READABLE) else most):
                break
        for index, (column, (side, share)) in enumerate(zip(self._columns, sides, strict=True)):
            self._body.setStretch(index, round(100 * share))
            for widget, height in zip(side, heights[index], strict=True):
                for each in self._columns:
                    each.removeWidget(widget)
                column.addWidget(widget)
                widget.setFixedHeight(height)
                widget.setVisible(height > 0)
        free, fixed = QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed
        self.setSizePolicy(*((fixed, free) if self.beside else (free, fixed)))
        if self.beside:
            self.setMinimumSize(width, 0)
            self.setMaximumSize(width, UNLIMITED)
        else:
            self.setMinimumSize(0, height := min(max(least, needed), max(least, most)))
            self.setMaximumSize(UNLIMITED, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While a point is asked for, a click on the surface is the answer and moves nothing."""
        question = self._player.step.question
        if not (self._player.predicting and question and question.kind == "point"):
            return False
        if (
            isinstance(watched, ContourMap)
            and isinstance(event, QMouseEvent)
            and event.button() == Qt.MouseButton.LeftButton
        ):
            if event.type() == QEvent.Type.MouseButtonRelease and (
                point := watched.from_pixel(event.position())
            ):
                self._player.answer(point)
            return True
        return False

    def _explanation(self) -> str:
        """An explanation may give the answer away, so it waits for it."""
        player, question = self._player, self._player.step.question
        if question and player.challenging:
            return player.text(question.hint, asked=True)
        return player.text(player.step.why) if question is None or player.phase is Phase.SHOWN else ""

    def _verdict(self) -> tuple[str, str]:
        player, look = self._player, theme.now
        if player.predicting and player.given is not None:
            return _("Checking your answer…"), look.muted
        if player.predicting and player.missed is not None:
            return f"**{_('Not quite. Try once more.')}**", look.bad
        if player.phase is not Phase.SHOWN or player.right is None or player.solved:
            return "", ""
        if not player.right:
            return f"**{_('Not this time.')}**", look.bad
        return f"**{_('Right.') if player.missed is None else _('Right at the second try.')}**", look.good

    def _feedback(self) -> str:
        player, question = self._player, self._player.step.question
        if player.explaining:
            return self._explanation()
        if player.predicting:
            return player.text(player.hint, asked=True)
        return player.text(question.reason) if question and player.phase is Phase.SHOWN else ""

    def _show_choices(self, question: Question | None) -> None:
        player, look = self._player, theme.now
        choices = question.choices if question and question.kind == "choice" else ()
        for button in self.choices[len(choices) :]:
            button.prose.set_text("")
        for index, (button, choice) in enumerate(zip(self.choices, choices, strict=False)):
            sign, colour, shown = "", look.ink, player.phase is Phase.SHOWN
            if shown and index in player.outcome.right_choices:
                sign, colour = "  ✓", look.good
            elif index == player.missed or (shown and index == player.given):
                sign, colour = "  ✗", look.bad
            elif index == player.given:
                colour = look.accent
            elif not player.predicting:
                colour = look.muted
            text = player.text(choice.text, asked=True)
            button.prose.set_text(f"**{marking.LETTERS[index]}**{sign}  {text}", colour)
            button.setAccessibleName(text)

    def _prompt(self, question: Question) -> tuple[str, str]:
        player, look = self._player, theme.now
        if player.challenging:
            if player.strayed and not marking.broken_rules(player.step, player.tab.document.scene):
                title = view_type(player.tab.lab, player.step.scene.view.name).title
                text = _("The challenge is marked in the view “{view}”. Return to it when you are ready.")
                return text.format(view=_(title)), look.muted
            if player.strayed:
                return _(
                    "Something has changed that this challenge keeps fixed. Undo it, or go back to the step."
                ), look.bad
            return _("Use the controls. The lab marks the challenge as soon as you meet it."), look.muted
        tries = [player.given_text(each) for each in (player.missed, player.given) if each is not None]
        if player.predicting and not tries:
            return (
                _("Click on the map, or type the point.") if question.kind == "point" else _("Type a number.")
            ), look.muted
        if question.kind == "challenge":
            return (
                ("**✓ " + _("Solved") + "**", look.good)
                if player.solved
                else (_("This is one solution."), look.muted)
            )
        said = _("You said {first}, and then {second}.") if tries[1:] else _("You said {answer}.")
        lines = [said.format(answer=tries[0], first=tries[0], second=tries[-1])] if tries else []
        if player.phase is Phase.SHOWN and player.facts:
            lines.append("**" + _("The run gives {answer}.").format(answer=player.outcome.answer) + "**")
        return " ".join(lines), look.ink

    def _show_points(self) -> None:
        tries = (
            (self._player.missed, theme.now.bad, _("first try")),
            (self._player.given, theme.now.ink, _("your answer")),
        )
        marks = [Marker(at, colour, "cross", name) for at, colour, name in tries if isinstance(at, tuple)]
        for canvas in self._player.tab.stage.findChildren(Canvas):
            canvas.installEventFilter(self)
            canvas.set_overlays("answer", marks)

    def _choose(self, index: int, _checked: bool = False) -> None:
        self._player.answer(index)

    def _submit(self) -> None:
        question = self._player.step.question
        assert question is not None
        try:
            self._player.answer(marking.read_answer(question, self.field.text().strip()))
        except Refusal as refusal:
            self.error.setText(refusal.message)
            self._fit()
