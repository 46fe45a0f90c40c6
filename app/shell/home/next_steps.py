"""The cards at the top of the home page: where to carry on, practice, and what to review."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from app.lessons.course import Lessons
from app.lessons.progress import Standing
from app.practice.records import records
from app.shell.home.course_list import outline
from app.shell.parts import command, heading, link
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.lessons.lesson import course
from compute.practice.catalogue import TOPICS


class NextSteps(QWidget):
    practice_wanted = Signal(str)

    def __init__(self, tabs: Tabs, lessons: Lessons, known: Mapping[str, Standing], was_in_lab: bool) -> None:
        super().__init__()
        self._tabs, self._lessons, self._known = tabs, lessons, known
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.now.px(12))
        self._grid.setColumnStretch(0, 3)
        self._grid.setColumnStretch(1, 2)
        self.carry_on = self._add_carry_on(was_in_lab)
        self._add_practice()
        self._add_weak_topics()

    def _card(self, title: str, text: str, cell: tuple[int, int, int, int]) -> QVBoxLayout:
        card, px = QFrame(), theme.now.px
        card.setObjectName("card")
        column = QVBoxLayout(card)
        column.setContentsMargins(px(14), px(10), px(14), px(12))
        column.setSpacing(px(5))
        column.addWidget(heading(title, 17))
        column.addWidget(words := label(text, "muted"), 1)
        words.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(card, *cell)
        return column

    def _add_carry_on(self, was_in_lab: bool) -> QPushButton:
        back = self._tabs.needed.emit
        title, text, action, run = self._next_in_course(back)
        card = self._card(title, text, (0, 0, 1, 1))
        card.addLayout(row := QHBoxLayout())
        row.setSpacing(theme.now.px(12))
        row.addWidget(button := command(action, run, "primary"))
        if was_in_lab and self._lessons.player is None:
            row.addWidget(link(_("Go back to {lab}").format(lab=_(self._tabs.current.lab.title)), back), 1)
        row.addStretch()
        return button

    def _add_practice(self) -> None:
        tried = sum(record.tried for record in records().values())
        right = sum(record.right_at_first_try for record in records().values())
        text = _("Work out new problems by hand, and find out what went wrong if you make a mistake.")
        if tried:
            text = _("Right at the first try: {right} of {count}").format(right=right, count=tried)
        button = command(_("Choose a topic"), partial(self.practice_wanted.emit, ""))
        self._card(_("Practice"), text, (0, 1, 1, 1)).addWidget(button, alignment=Qt.AlignmentFlag.AlignLeft)

    def _add_weak_topics(self) -> None:
        links = [
            link(
                _("Redo my mistakes: {lesson}").format(lesson=_(outline(name)[0])),
                partial(self._lessons.redo_mistakes, name),
            )
            for name, known in self._known.items()
            if known.weak
        ] + [
            link(
                _("Practise: {topic}").format(topic=_(TOPICS[name].title)),
                partial(self.practice_wanted.emit, name),
            )
            for name, record in records().items()
            if record.weak
        ]
        if links:
            card = self._card(_("Topics to review"), _("You missed many questions on these."), (1, 0, 1, 2))
            card.addLayout(grid := QGridLayout())
            grid.setVerticalSpacing(0)
            for number, each in enumerate(links):
                grid.addWidget(each, *divmod(number, 2))

    def _next_in_course(self, back: Callable[[], object]) -> tuple[str, str, str, Callable[[], object]]:
        """The card's title and text, and its button's text and action."""
        place, carry_on = _("You are at step {step} of {steps} in “{lesson}”."), _("Carry on")
        if player := self._lessons.player:
            lesson = player.lesson
            text = place.format(step=player.index + 1, steps=len(lesson.steps), lesson=_(lesson.title))
            return _("Where you were"), text, carry_on, back
        known, start = self._known, self._lessons.start_shipped
        if name := next((name for name in reversed(list(known)) if not known[name].finished), ""):
            text = place.format(
                step=known[name].step + 1, steps=known[name].steps, lesson=_(outline(name)[0])
            )
            return _("Where you were"), text, carry_on, partial(start, name)
        if name := next((name for name in course() if name not in known), ""):
            title, summary = map(_, outline(name))
            return (
                title,
                summary,
                _("Start the next lesson") if known else _("Start the course"),
                partial(start, name),
            )
        text = _("You have finished every lesson. You can take any of them again.")
        return _("The course is complete"), text, _("Start the course"), partial(start, next(iter(course())))
