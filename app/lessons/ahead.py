"""Typesets the formulas that a lesson will show next, one at a time, while the present step is read."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer

from app.lessons.player import Player
from app.widgets.text.prose import formula_source, formulas_in
from compute.lessons import marking
from compute.lessons.lesson import Step

PAUSE_MS = 15


def _texts(step: Step) -> Iterator[str]:
    yield step.text
    if question := step.question:
        yield from (question.ask, *(choice.text for choice in question.choices), question.reason)
    yield step.why


class TypesettingAhead(QTimer):
    def __init__(self, player: Player) -> None:
        super().__init__(player, interval=PAUSE_MS)
        self._player = player
        self._index: int | None = None
        self._formulas: Iterator[str] = iter(())
        self.timeout.connect(self._set_one)
        player.changed.connect(self._follow)

    def _follow(self) -> None:
        if (index := self._player.index) != self._index:
            texts = (text for step in self._player.lesson.steps[index : index + 2] for text in _texts(step))
            self._formulas = (each for text in texts for each in formulas_in(marking.filled(text, None)))
            self._index = index
            self.start()

    def _set_one(self) -> None:
        if not self._player.tabs.current.drawn:
            return
        if (formula := next(self._formulas, None)) is None:
            self.stop()
        else:
            formula_source(formula)
