"""The strip under or beside the stage that carries a lesson's words and takes its answers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout

from app.lessons.band_frame import BandFrame
from app.lessons.player import Phase, Player
from app.view.tab import view_type
from app.widgets import theme
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Curve, Marker, Overlay
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.labs.registry import BOARD
from compute.lessons import marking
from compute.lessons.lesson import Question

LEAST_STAGE = 400  # With less left over, the text goes under the picture.
WIDE_PICTURE_ROOM = 580  # The height at which a wide picture is larger with the text under it.


class Band(BandFrame):
    def __init__(self, player: Player, room: QBoxLayout) -> None:
        super().__init__(player.tabs.window(), room)
        self._player = player
        self._asked: object = None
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
        self.compact = player.tab.mode.compact
        self.stand(self._belongs_beside())
        self.low = player.exploring and question is None
        count = f"{player.route.index(player.index) + 1}/{len(player.route)}"
        place = (
            f"{_('Redoing your mistakes') if player.redoing else _(player.lesson.title)}  {count}".lstrip()
        )
        self.place.set_text(place)
        self.heading.set_text("  ·  ".join(filter(None, (_(step.title), "" if self.beside else place))))
        self.come_back.setVisible(strayed)
        self.explore.setVisible(not asking and player.lab != BOARD.name)
        self.explore.setText(_("Hide the controls") if player.exploring else _("Show the controls"))
        self.why.setVisible(bool(self._explanation()))
        self.why.setText(
            _("Hint") if asking else _("Close the explanation") if player.explaining else _("Why?")
        )
        self.back.setEnabled(player.index > player.route[0] or player.by_click)
        self.next.setText(_("Show the answer") if asking else _("Finish") if player.at_end else _("Next"))
        if player.by_click and player.frames_to_come:
            self.next.setText(_("Next frame"))
        ink = look.muted if strayed else look.ink
        doubt = (
            ""
            if player.outcome.as_written
            else "**" + _("This run does not show what the text below says.") + "**\n"
        )
        self.words.set_text(doubt + player.text(step.text, asked=question is not None), ink)
        if self.compact and player.explaining:
            self.words.set_text("")  # There is room for the text or for its explanation.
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
        self.entry.setVisible(player.predicting and question is not None and question.kind != "choice")
        self.fit()
        if question and question.kind == "point" and not strayed:
            self._show_points()

    def _belongs_beside(self) -> bool:
        """The side stays as it is until there is a picture to go by."""
        tabs = self._player.tabs
        if not (tabs.opened and tabs.current.ready and tabs.current.drawn):
            return self.beside
        tab, column = tabs.current, tabs.current.inspector.pane
        left = self.area.width() - self.width_beside - (0 if column.isHidden() else column.width())
        wanted = tab.stage.shows_one_map if tab.focus.beside is None else tab.focus.beside
        wide = tab.stage.shows_one_wide_picture and self.area.height() >= theme.now.px(WIDE_PICTURE_ROOM)
        if self.compact and column.isHidden() and tab.focus.beside is None and not wide:
            # A low window has more width than height to spare. A board's long lines need that width.
            step = self._player.step
            wanted = bool(step.question or (step.text and tab.lab is not BOARD))
        return wanted and left >= theme.now.px(LEAST_STAGE)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While a point is asked for, a click on the surface is the answer and moves nothing."""
        if (
            isinstance(watched, ContourMap)
            and self._player.predicting
            and (question := self._player.step.question)
            and question.kind == "point"
            and isinstance(event, QMouseEvent)
            and event.button() == Qt.MouseButton.LeftButton
        ):
            if event.type() == QEvent.Type.MouseButtonRelease and (
                point := watched.from_pixel(event.position())
            ):
                self._player.answer(point)
            return True
        return super().eventFilter(watched, event)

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
        player = self._player
        choices = question.choices if question and question.kind == "choice" else ()
        for button in self.choices[len(choices) :]:
            button.prose.set_text("")
        for index, (button, choice) in enumerate(zip(self.choices, choices, strict=False)):
            sign, colour = self._choice_look(index)
            text = player.text(choice.text, asked=True)
            button.prose.set_text(f"**{marking.LETTERS[index]}**{sign}  {text}", colour)
            button.setAccessibleName(text)

    def _choice_look(self, index: int) -> tuple[str, str]:
        """A sign to follow its letter, and its colour."""
        player, look, shown = self._player, theme.now, self._player.phase is Phase.SHOWN
        if shown and index in player.outcome.right_choices:
            return "  ✓", look.good
        if index == player.missed or (shown and index == player.given):
            return "  ✗", look.bad
        return "", look.accent if index == player.given else look.ink if player.predicting else look.muted

    def _prompt(self, question: Question) -> tuple[str, str]:
        player, look = self._player, theme.now
        if player.challenging:
            if player.strayed and not marking.broken_rules(player.step, player.tab.document.scene):
                title = view_type(player.tab.lab, player.step.scene.view.name).title
                text = _("The challenge is marked in the view “{view}”. Return to it when you are ready.")
                return text.format(view=_(title)), look.muted
            if player.strayed and player.being_written:
                text = _("Students may not make this change yet. To allow it, use it as the solution.")
                return text, look.muted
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
            words = _("The right answer is {answer}.") if question.place else _("The run gives {answer}.")
            lines.append(f"**{words.format(answer=player.outcome.answer)}**")
        return " ".join(lines), look.ink

    def _markers(self) -> list[Marker]:
        tries = (
            (self._player.missed, theme.now.bad, _("first try")),
            (self._player.given, theme.now.ink, _("your answer")),
        )
        return [Marker(at, colour, "cross", name) for at, colour, name in tries if isinstance(at, tuple)]

    def _accepted(self) -> list[Overlay]:
        """Once it is no secret: a right place that the lab does not draw, and how near a click had to be."""
        question = self._player.step.question
        if not (question and question.place and self._player.phase is Phase.SHOWN):
            return []
        angles, colour = np.linspace(0, 2 * np.pi, 49), theme.now.good
        ring = question.place + question.within * np.column_stack((np.cos(angles), np.sin(angles)))
        return [Curve(ring, colour, 2, dashed=True), Marker(question.place, colour, "star", _("the answer"))]

    def _show_points(self) -> None:
        for canvas in self._player.tab.stage.findChildren(Canvas):
            canvas.installEventFilter(self)
            canvas.set_overlays("answer", [*self._accepted(), *self._markers()])

    def _choose(self, index: int, _checked: bool = False) -> None:
        self._player.answer(index)

    def _submit(self) -> None:
        question = self._player.step.question
        assert question is not None
        try:
            self._player.answer(marking.read_answer(question, self.field.text().strip()))
        except Refusal as refusal:
            self.error.setText(refusal.message)
            self.fit()
