"""The home page, which takes the place of the labs until the user goes to one."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from app.document import preferences
from app.lessons.course import Lessons
from app.lessons.progress import Standing
from app.shell.gradual import Gradual
from app.shell.guide.views import view_helps
from app.shell.home.course_list import LessonRow, started_lessons
from app.shell.home.gallery import Shelf
from app.shell.home.next_steps import NextSteps
from app.shell.parts import Scroller, heading, link
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.lessons.lesson import course

SIDE_WIDTH = 370
PAINTING_MS = 150  # The rest of the page comes on screen before the gallery loads the labs.


class Home(QWidget):
    toggled = Signal()
    view_wanted = Signal(str, str)
    practice_wanted = Signal(str)  # A topic, or none.
    glossary_wanted = Signal()
    formulas_wanted = Signal()

    def __init__(self, pages: QStackedWidget, tabs: Tabs, lessons: Lessons) -> None:
        """`pages` shows the labs as its first page."""
        super().__init__()
        self._pages, self._tabs, self._lessons = pages, tabs, lessons
        self.building = Gradual(self)
        self.side, self.gallery = Scroller(), Scroller()
        self.next_steps: NextSteps | None = None
        self._top: QVBoxLayout | None = None  # None until the gallery is built in the present theme.
        self._was_in_lab = False
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.side)
        row.addWidget(self.gallery, 1)
        pages.addWidget(self)
        tabs.needed.connect(self.leave)
        tabs.shown.connect(self.leave)

    @property
    def on_show(self) -> bool:
        return self._pages.currentWidget() is self

    def open(self, at_launch: bool = False) -> None:
        tab = self._tabs.current
        if not self.on_show:
            self._was_in_lab = not at_launch or tab.document.scene != tab.lab.default_scene()
            self._pages.setCurrentWidget(self)
            preferences.change(at_home=True)
        self.refresh()
        self.toggled.emit()

    def leave(self) -> None:
        if self.on_show:
            self._pages.setCurrentIndex(0)
            preferences.change(at_home=False)
            self._tabs.current.stage.setFocus()
            self.toggled.emit()

    def discard_column(self) -> bool:
        """False if none was left. The old picture stays until the page is built again."""
        self.building.stop()
        self._top = self.next_steps = None
        self.setUpdatesEnabled(False)
        return self.gallery.discard() or self.side.discard()

    def restyle(self) -> None:
        if self.on_show:
            self.building.run(self._refresh_in_own_turn())

    def _refresh_in_own_turn(self) -> Iterator[None]:
        self.refresh()
        yield

    def refresh(self) -> None:
        if not self.on_show:
            return
        self.setUpdatesEnabled(True)
        known = started_lessons(self._lessons.progress.read())
        self._list_course(known)
        if self._top is None:
            column = self.gallery.new_column(18, 8)
            column.addLayout(top := QVBoxLayout())
            self._top = top
            self.building.run(self._fill_gallery(column), PAINTING_MS)
        elif self.next_steps is not None:
            self.next_steps.hide()
            self.next_steps.deleteLater()
        self.next_steps = NextSteps(self._tabs, self._lessons, known, self._was_in_lab)
        self.next_steps.practice_wanted.connect(self.practice_wanted)
        self._top.addWidget(self.next_steps)
        self.next_steps.carry_on.setFocus()

    def turn_page(self, direction: int, by_clicker: bool) -> None:
        bar = self.gallery.verticalScrollBar()
        if by_clicker and self.next_steps is not None:
            self.next_steps.carry_on.click()
        else:
            bar.setValue(bar.value() + direction * bar.pageStep())

    def _list_course(self, known: Mapping[str, Standing]) -> None:
        look, column = theme.now, self.side.new_column(16, 4, "inspector")
        self.side.setFixedWidth(min(look.px(SIDE_WIDTH), self.window().width() // 3))
        column.addWidget(heading("Slopewise", 28, look.accent))
        column.addWidget(label(_("See how neural networks are trained."), "muted"))
        column.addSpacing(look.px(6))
        column.addWidget(heading(_("The course"), 17))
        if known:
            finished = sum(each.finished for each in known.values())
            text = _("Lessons finished: {finished} of {lessons}. A score counts first tries.")
            column.addWidget(label(text.format(finished=finished, lessons=len(course())), "small"))
        for number, name in enumerate(course(), 1):
            start = partial(self._lessons.start_shipped, name)
            column.addWidget(LessonRow(number, name, known.get(name), start))
        column.addLayout(links := QHBoxLayout())
        links.addWidget(link(_("Glossary"), self.glossary_wanted.emit))
        links.addWidget(link(_("Formula sheet"), self.formulas_wanted.emit))

    def _fill_gallery(self, column: QVBoxLayout) -> Iterator[None]:
        """A tab at a time, since the titles of its views load its lab."""
        for title, entries in groupby(view_helps().values(), lambda entry: entry.tab_title):
            column.addSpacing(theme.now.px(6))
            column.addWidget(heading(_("Experiments: {lab}").format(lab=_(title)), 17))
            column.addWidget(Shelf(list(entries), self.view_wanted.emit))
            yield None
