"""The band of a homework step. It shows the student's own answer, and never whether it is right."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from app.lessons.band import Band
from app.lessons.editor import entries
from app.lessons.homework_player import HomeworkPlayer
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.surface.overlays import Marker
from compute.core.i18n import _
from compute.lessons.lesson import Question


class HomeworkBand(Band):
    _player: HomeworkPlayer

    def __init__(self, player: HomeworkPlayer, room: QBoxLayout) -> None:
        self.clear, self.overview = push_button(_("Clear"), "link"), push_button("", "link")
        self._written: object = None  # The step and the answer that the field holds.
        self._typing = False
        super().__init__(player, room)
        for place, button in enumerate((self.overview, self.clear)):
            self._links.insertWidget(place, button)
        self.clear.setAccessibleName(_("Clear my answer"))
        self.clear.clicked.connect(player.clear_answer)
        self.overview.clicked.connect(player.finished)
        self.field.textEdited.connect(self._take_typing)
        self.show_state()

    def show_state(self) -> None:
        super().show_state()
        player, question = self._player, self._player.step.question
        self.next.setText(_("Finish") if player.index + 1 == len(player.lesson.steps) else _("Next"))
        self.overview.setText(_("All my answers"))
        answer = player.answer_text(player.index)
        if self.clear.parent():
            self.clear.setVisible(bool(answer))
        if (player.index, answer) != self._written and not self._typing:
            self.field.setText(answer if question and question.kind in ("number", "point") else "")
        self._written = player.index, answer

    def _take_typing(self, text: str) -> None:
        self._typing = True
        self._player.answer_in_words(text.strip())
        self._typing = False

    def _sides(self) -> list[tuple[list[QWidget], float]]:
        """The student's own values take the verdict's widget, and are read before the question."""
        sides = [
            ([each for each in side if each is not self.verdict], share) for side, share in super()._sides()
        ]
        sides[0][0].insert(1, self.verdict)
        return sides

    def _verdict(self) -> tuple[str, str]:
        values = self._player.own_values if self._player.draft.id else ""
        return _("In your variant, {values}.").format(values=values) if values else "", theme.now.accent

    def _choice_look(self, index: int) -> tuple[str, str]:
        chosen = self._player.answer_to(self._player.index) == index + 1
        return ("  ●", theme.now.accent) if chosen else ("", theme.now.ink)

    def _prompt(self, question: Question) -> tuple[str, str]:
        player, look = self._player, theme.now
        answer, broken = player.answer_text(player.index), player.challenging and player.strayed
        if answer and not broken:
            return _("Your answer: {answer}").format(answer=answer), look.ink
        text, colour = super()._prompt(question)
        if not player.challenging:
            return text, colour
        if not broken:
            text = _("Use the controls. The settings that you leave here are your answer.")
        return f"{text}\n{self._freedom(question)}".strip(), colour

    def _freedom(self, question: Question) -> str:
        """Nothing is said if a setting has no name on screen, since the list would then be too short."""
        tab = self._player.tab
        settings = entries.settings_of(self._player.step.scene, tab.inspector.controls() if tab.ready else ())
        titles = {each.value: entries.setting_title(each) for each in settings}
        if not question.free or not titles.keys() >= set(question.free):
            return ""
        return _("You may change only: {settings}.").format(
            settings=", ".join(titles[key] for key in question.free)
        )

    def _markers(self) -> list[Marker]:
        point = self._player.answer_to(self._player.index)
        return [Marker(point, theme.now.ink, "cross", _("your answer"))] if point else []
