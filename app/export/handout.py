"""A lesson on paper: a handout, or a worksheet and its key."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter
from PySide6.QtWidgets import QWidget

from app.export.figure import paint_figure, pdf_writer
from app.export.relay import relayed
from app.export.sheet import Sheet
from app.export.studio import Pace, settle
from app.view.host import DisplayMode
from app.view.tab import LabTab
from app.widgets import theme
from app.widgets.text.prose import paint_prose, prose_height
from app.worker.link import WorkerLink
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.lessons.lesson import Lesson, Step
from compute.lessons.marking import LETTERS, Facts, filled, outcome

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 794, 1123, 56  # A4, in 96ths of an inch.
COLUMN = PAGE_WIDTH - 2 * MARGIN
FIGURE_SIZE = 1180, 480
LEAST_STAGE_HEIGHT = 400  # A figure with a long legend grows, rather than leave its panels less.
TEXT = 14


class _Paper:
    def __init__(self, title: str, studio: QWidget) -> None:
        self._studio, dots_per_inch = studio, studio.logicalDpiX()
        self._buffer = QBuffer()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = pdf_writer(self._buffer, QPageSize(QPageSize.PageSizeId.A4), dots_per_inch)
        self._writer.setTitle(title)
        self.painter = QPainter(self._writer)
        self.painter.scale(dots_per_inch / 96, dots_per_inch / 96)
        self._page = 0
        self._start_page()
        self.write(f"**{title}**", 24)

    def _start_page(self) -> None:
        self._page, self._y = self._page + 1, float(MARGIN)
        page = QRectF(0, 0, PAGE_WIDTH, PAGE_HEIGHT)
        self.painter.fillRect(page, QColor(theme.now.paper))
        self.painter.setFont(replace(theme.now, scale=1).font(11))
        self.painter.setPen(QColor(theme.now.muted))
        self.painter.drawText(
            page.adjusted(0, PAGE_HEIGHT - MARGIN, 0, 0), Qt.AlignmentFlag.AlignCenter, str(self._page)
        )

    def make_room(self, height: float) -> None:
        if self._y + height > PAGE_HEIGHT - MARGIN and self._y > MARGIN:
            self._writer.newPage()
            self._start_page()

    def end_page(self) -> None:
        self._y = PAGE_HEIGHT

    def write(self, text: str, pixels: int = TEXT) -> None:
        if height := prose_height(text, pixels, COLUMN):
            self.make_room(height)
            with relayed(self._studio, self.painter) as painter:
                paint_prose(painter, text, QPointF(MARGIN, self._y), pixels, COLUMN, theme.now.ink)
            self._y += height + 0.6 * pixels

    def section(self, heading: str, figure: QWidget | None, paragraphs: list[str]) -> None:
        """It stays on one page if it can."""
        scale = COLUMN / figure.width() if figure else 0
        figure_height = figure.height() * scale + 8 if figure else 0
        self.make_room(44 + figure_height + sum(prose_height(text, TEXT, COLUMN) + 9 for text in paragraphs))
        self._y += 10
        self.write(f"**{heading}**", 17)
        if figure:
            self.painter.save()
            self.painter.translate(MARGIN, self._y)
            self.painter.scale(scale, scale)
            paint_figure(figure, self.painter)
            self.painter.restore()
            self._y += figure_height
        for text in paragraphs:
            self.write(text)

    def finished(self) -> bytes:
        if self.painter.isActive():
            self.painter.end()
        return bytes(self._buffer.data().data())


def _question(step: Step, facts: Facts) -> Iterator[str]:
    assert step.question is not None
    yield filled(step.text, facts)
    yield f"**{filled(step.question.ask, facts)}**"
    yield "\n".join(
        f"{LETTERS[i]}. {filled(each.text, facts)}" for i, each in enumerate(step.question.choices)
    )


def answer_paragraphs(step: Step, facts: Facts) -> Iterator[str]:
    result = outcome(step, facts)
    if not result.as_written:
        yield "**" + _("The result of this run does not agree with the text below.") + "**"
    if result.answer:
        yield "**" + _("Answer: {answer}").format(answer=result.answer) + "**"
    yield filled(step.question.reason if step.question else step.text, facts)


def figure_mode(step: Step, answered: bool) -> DisplayMode:
    return DisplayMode(
        folded=True,
        captioned=False,
        bare=True,
        withheld="" if answered else step.withheld,
        focus=step.focus(answered),
        focused_view=(step.ending() if answered else step.scene).view.name,
    )


def _figure(studio: Sheet, scene: Scene, mode: DisplayMode, pace: Pace, done: float) -> LabTab:
    tab = studio.load(scene, mode)
    settle(tab, pace, done)
    studio.annotate(tab, pace, done)
    foot = studio.foot.heightForWidth(studio.width()) if studio.foot.isVisible() else 0
    studio.setFixedHeight(max(theme.now.px(FIGURE_SIZE[1]), theme.now.px(LEAST_STAGE_HEIGHT) + foot))
    settle(tab, pace, done)
    return tab


def lesson_pdfs(
    lesson: Lesson, kind: Literal["handout", "worksheet"], link: WorkerLink, pace: Pace
) -> list[bytes]:
    """A handout, or a worksheet and its key."""
    studio = Sheet(link, (theme.now.px(FIGURE_SIZE[0]), theme.now.px(FIGURE_SIZE[1])), margin=0)
    title = _(lesson.title)
    sheet = key = _Paper(title, studio)
    if kind == "worksheet":
        key = _Paper(_("{lesson}: answers").format(lesson=title), studio)
        sheet.write(_("Name:") + " " + "_" * 40)
    with ExitStack() as tidying:
        for tidy in (studio.deleteLater, studio.clear, sheet.finished, key.finished):
            tidying.callback(tidy)
        for index, step in enumerate(lesson.steps):
            heading, asked, done = f"{index + 1}. {_(step.title)}", [], index / len(lesson.steps)
            if question := step.question:
                mode = replace(figure_mode(step, answered=False), concealed=question.kind != "challenge")
                tab = _figure(studio, step.opening(), mode, pace, done)
                asked = list(_question(step, tab.view.facts()))
                if kind == "worksheet":
                    blank = _("Your answer") + ": " + "_" * 40
                    # Later steps build on the answer, so none of them may be in sight.
                    wait = [_("Answer before you turn the page.")] if index + 1 < len(lesson.steps) else []
                    sheet.section(heading, None if question.cover else studio, [*asked, blank, *wait])
                    sheet.end_page()
            tab = _figure(studio, step.ending(), figure_mode(step, answered=True), pace, done)
            facts = tab.view.facts()
            (key if question else sheet).section(
                heading, studio, [*asked, *answer_paragraphs(step, facts), filled(step.why, facts)]
            )
        if lesson.recap:
            key.section(_("Recap"), None, [filled(point, None) for point in lesson.recap])
        return [sheet.finished()] if key is sheet else [sheet.finished(), key.finished()]
