"""The lessons of the course, each with the student's progress and score."""

import tomllib
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout

from app.lessons.progress import Progress, Standing, standing
from app.shell.parts import Tile, words
from app.widgets import theme
from app.widgets.text.labels import label, tooltip
from compute.core.i18n import _
from compute.lessons.lesson import course, shipped_lesson


@cache
def outline(lesson: str) -> tuple[str, str]:
    """Its title and summary. Loading the whole lesson would load its labs too."""
    table = tomllib.loads(course()[lesson].read_text("utf-8").partition("[[steps]]")[0])
    return table["title"], table["summary"]


def started_lessons(progress: Progress) -> dict[str, Standing]:
    known = (name for name in course() if name in progress.lessons)
    found = {name: standing(shipped_lesson(name), progress.lessons[name]) for name in known}
    return {name: each for name, each in found.items() if each.started}


def _state(known: Standing) -> str:
    score = _("score {right} / {questions}").format(right=known.first_try, questions=known.questions)
    if known.finished:
        return f"✓ {score}"
    return _("step {step} / {steps}").format(step=known.step + 1, steps=known.steps)


class LessonRow(Tile):
    def __init__(self, number: int, lesson: str, known: Standing | None, run: Callable[[], object]) -> None:
        look, (title, summary) = theme.now, outline(lesson)
        super().__init__(f"{number}. {_(title)}", run)
        self.lesson = lesson
        self._done = 0.0 if known is None else 1.0 if known.finished else known.step / known.steps
        self.setToolTip(tooltip(_(summary)))
        self.state = label(_state(known) if known else "", "small", wrap=False)
        if known and known.finished:
            self.state.setStyleSheet(f"color: {look.backward if known.weak else look.good};")
        self.setAccessibleDescription(self.state.text())
        row = QHBoxLayout(self)
        row.setContentsMargins(look.px(10), look.px(6), look.px(10), look.px(7))
        row.addWidget(words(self.accessibleName(), 14), 1)
        row.addWidget(self.state)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        inset, thickness = theme.now.px(5), theme.now.px(3)
        bar = QRectF(inset, self.height() - thickness, self._done * (self.width() - 2 * inset), thickness)
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(theme.now.accent))
