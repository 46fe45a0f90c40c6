"""The strip under the stage that carries a lesson's words and takes its answers."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from app.lessons.player import Phase, Player
from app.view.tab import views_of
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.controls.inputs import Field, push_button
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Marker
from app.widgets.text.labels import FittedText, label
from app.widgets.text.prose import LinkedProse, Prose, prose_height
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons import marking
from compute.lessons.lesson import Question

HEIGHT = 168
LOW_HEIGHT = 122  # While the controls are out and nothing is asked, the lab needs the room more.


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


class Band(QFrame):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._asked = -1
        px = theme.now.px
        self.setObjectName("band")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self.heading = FittedText(size=16, lines=1, colour=theme.now.accent)
        self.come_back = push_button(_("Back to the step"), "link")
        self.explore = push_button(_("Show the controls"), "link")
        self.back = icon_button("back", _("Previous step (Page Up)"))
        self.next = push_button("", "primary")
        self.leave = icon_button("close", _("Leave the lesson"))
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        for button in (self.come_back, self.explore, self.back, self.next, self.leave):
            top.addWidget(button)

        self.words = LinkedProse(23)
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
        self._side = QWidget()
        side = QVBoxLayout(self._side)
        side.setContentsMargins(0, 0, 0, 0)
        side.setSpacing(px(3))
        for widget in (*self.choices, self.prompt):
            side.addWidget(widget, 1)
        side.addWidget(self.error)
        side.addWidget(self._entry)
        self._side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        body = QHBoxLayout()
        body.setSpacing(px(20))
        body.addWidget(self.words, 3)
        body.addWidget(self._side, 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(px(16), px(5), px(12), px(7))
        column.setSpacing(px(3))
        column.addLayout(top)
        column.addLayout(body, 1)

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
        place = f"{_(player.lesson.title)}  {player.index + 1}/{len(player.lesson.steps)}"
        self.heading.set_text(f"{_(step.title)}  ·  {place}" if step.title else place)
        strayed = bool(player.tabs.opened) and player.strayed
        self.come_back.setVisible(strayed)
        self.explore.setVisible(not player.challenging and not player.predicting)
        self.explore.setText(_("Hide the controls") if player.exploring else _("Show the controls"))
        self.back.setEnabled(player.index > 0)
        asking = player.phase is Phase.ASKING
        self.next.setText(_("Show the answer") if asking else _("Finish") if player.at_end else _("Next"))
        self.words.set_text(self._words(), look.muted if strayed else look.ink)
        self._side.setVisible(question is not None)
        self.setFixedHeight(look.px(LOW_HEIGHT if player.exploring and self._can_be_low() else HEIGHT))
        if self._asked != (asked := player.index if asking else -1):
            self._asked = asked
            self.field.setText(player.typed)
            self.error.setText("")
        if question is None:
            return
        self._show_choices(question)
        self.prompt.setVisible(question.kind != "choice")
        self.prompt.set_text(*self._prompt(question))
        self._entry.setVisible(player.predicting and question.kind != "choice")
        self.error.setVisible(bool(self.error.text()))
        if question.kind == "point" and not strayed:
            self._show_points()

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

    def _can_be_low(self) -> bool:
        px, player = theme.now.px, self._player
        needed = prose_height(self.words.text(), px(17), player.tabs.window().width() - px(28))
        return player.step.question is None and needed <= px(70)

    def _words(self) -> str:
        player, question = self._player, self._player.step.question
        doubt = (
            ""
            if player.outcome.as_written
            else "**" + _("This run does not bear out the text below.") + "**\n"
        )
        if question is None:
            return doubt + player.text(player.step.text)
        if player.phase is not Phase.SHOWN:
            return f"{player.text(player.step.text, asked=True)}\n**{player.text(question.ask, asked=True)}**"
        verdict = {True: f"**{_('Right.')}** ", False: f"**{_('Not this time.')}** ", None: ""}[player.right]
        return doubt + verdict + player.text(question.reason or question.ask)

    def _show_choices(self, question: Question) -> None:
        player, look = self._player, theme.now
        for index, button in enumerate(self.choices):
            button.setVisible(question.kind == "choice" and index < len(question.choices))
            if button.isHidden():
                continue
            sign, colour = f"**{marking.LETTERS[index]}**  ", look.ink
            if player.phase is Phase.SHOWN and index in player.outcome.right_choices:
                sign, colour = "**✓**  ", look.good
            elif index == player.given:
                sign, colour = ("**✗**  ", look.bad) if player.phase is Phase.SHOWN else (sign, look.accent)
            elif not player.predicting:
                colour = look.muted
            text = player.text(question.choices[index].text, asked=True)
            button.prose.set_text(sign + text, colour)
            button.setAccessibleName(text)

    def _prompt(self, question: Question) -> tuple[str, str]:
        player, look = self._player, theme.now
        if player.challenging:
            if player.strayed and not marking.broken_rules(player.step, player.tab.document.scene):
                name = player.step.scene.view.name
                views = views_of(player.tab.lab)
                title = next((view.title for view in views if view.name == name), views[0].title)
                text = _("The challenge is marked in the view “{view}”. Return to it when you are ready.")
                return text.format(view=_(title)), look.muted
            if player.strayed:
                return _(
                    "Something has changed that this challenge keeps fixed. Undo it, or go back to the step."
                ), look.bad
            return _("Use the controls. The lab marks the challenge as soon as you meet it."), look.muted
        if player.predicting:
            return (
                _("Click on the map, or type the point.") if question.kind == "point" else _("Type a number.")
            ), look.muted
        if question.kind == "challenge":
            return (
                ("**✓ " + _("Solved") + "**", look.good)
                if player.solved
                else (_("This is one solution."), look.muted)
            )
        lines = (
            []
            if player.given is None
            else [_("You said {answer}.").format(answer=player.given_text(player.given))]
        )
        if player.phase is Phase.SHOWN and player.facts:
            lines.append("**" + _("The run gives {answer}.").format(answer=player.outcome.answer) + "**")
        return "\n".join(lines), {True: look.good, False: look.bad, None: look.ink}[player.right]

    def _show_points(self) -> None:
        given = self._player.given
        marks = [Marker(given, theme.now.ink, "cross", _("your answer"))] if isinstance(given, tuple) else []
        for canvas in self._player.tab.stage.findChildren(Canvas):
            canvas.installEventFilter(self)
            if canvas.layers.get("answer", []) != marks:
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
            self.error.show()
