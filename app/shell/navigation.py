"""The ways to find things: the home page, the search and the guide, and where each of their links leads."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QStackedWidget

from app.lessons.course import Lessons
from app.shell.home.page import Home
from app.view import inspector_pane
from app.view.tabs import Tabs
from app.widgets import theme

if TYPE_CHECKING:
    from app.shell.guide.drawer import Drawer
    from app.shell.search.box import SearchBox
    from app.shell.search.index import Target

LEAST_WIDTH = 885  # What a page needs, in the design's pixels.


class Navigation(QObject):
    """The guide and the search are loaded when they are first used, which keeps the launch short."""

    def __init__(self, pages: QStackedWidget, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(pages)
        self._pages, self._tabs, self._lessons = pages, tabs, lessons
        self.home = Home(pages, tabs, lessons)
        self.search_box: SearchBox | None = None
        self.home.view_wanted.connect(self.open_view)
        self.home.glossary_wanted.connect(self.show_glossary)
        self.home.formulas_wanted.connect(self.show_formulas)
        self.home.practice_wanted.connect(self._practise)
        self.home.toggled.connect(self.close_guide)
        self.home.toggled.connect(self.close_search)
        tabs.shown.connect(self.close_search)
        self._question: object = None
        lessons.changed.connect(self._close_guide_for_question)
        lessons.term_wanted.connect(lambda phrase: self.guide.look_up(phrase))

    @cached_property
    def guide(self) -> "Drawer":
        from app.shell.guide.drawer import Drawer

        guide = Drawer(self._pages.window(), self._tabs)
        guide.view_wanted.connect(self.open_view)
        guide.toggled.connect(self._place_guide)
        guide.toggled.connect(self.close_search)
        self._lessons.changed.connect(self._place_guide)
        self._pages.installEventFilter(self)
        return guide

    @property
    def guide_open(self) -> bool:
        return "guide" in vars(self) and not self.guide.isHidden()

    @property
    def settled(self) -> bool:
        return not (self.home.building.isActive() or (self.guide_open and self.guide.building.isActive()))

    def explain_view(self) -> None:
        """The home page is no view, so there it is the glossary."""
        (self.guide.show_glossary if self.home.on_show else self.guide.toggle_view)()

    def show_glossary(self) -> None:
        self.guide.show_glossary()

    def show_formulas(self) -> None:
        self.guide.show_formulas()

    def close_guide(self) -> None:
        if self.guide_open:
            self.guide.leave()

    def search(self) -> None:
        from app.shell.search.box import SearchBox

        self.close_search()
        self.search_box = SearchBox(self._pages.window())
        self.search_box.chosen.connect(self._open)
        self.search_box.closed.connect(self._forget_search)

    def close_search(self) -> None:
        if self.search_box is not None:
            self.search_box.close()

    def open_view(self, lab: str, name: str) -> None:
        self._lessons.leave()
        self._tabs.open_view(lab, name)

    def discard_column(self) -> bool:
        """One of the guide's or the home page's, ahead of `restyle`. False if none was left."""
        if "guide" in vars(self):
            self.guide.building.stop()
            if self.guide.scroller.discard():
                return True
        return self.home.discard_column()

    def restyle(self) -> None:
        self.close_search()
        self.home.restyle()
        if self.guide_open:
            self.guide.restyle()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._place_guide()
        return False

    def _close_guide_for_question(self) -> None:
        """What was looked up for an earlier step could give the answer away."""
        player = self._lessons.player
        question = player.step if player and player.predicting else None
        if question is not None and question is not self._question:
            self.close_guide()
        self._question = question

    def _practise(self, topic: str) -> None:
        from app.shell.practice import open_practice

        open_practice(self._pages.window(), topic)

    def _forget_search(self) -> None:
        self.search_box = None

    def _open(self, target: "Target") -> None:
        from app.shell.guide.glossary import Term
        from app.shell.guide.views import ViewHelp
        from app.shell.search.index import Place

        match target:
            case Term():
                self.guide.show_terms([target])
            case ViewHelp():
                self.open_view(target.lab, target.view)
            case Place(lesson, step):
                self._lessons.start_shipped(lesson, step)
            case _:
                self._lessons.leave()
                self._tabs.show_scene(target)

    def _place_guide(self) -> None:
        pages, guide = self._pages, self.guide
        corner = pages.mapTo(pages.window(), QPoint(pages.width() - guide.width(), 0))
        guide.setGeometry(corner.x(), corner.y(), guide.width(), pages.height())
        pages.setContentsMargins(0, 0, self._room_for_guide() if self.guide_open else 0, 0)

    def _room_for_guide(self) -> int:
        """Where room is short, it covers a lab's controls so that the picture keeps its size."""
        px, width = theme.now.px, self.guide.width()
        left = self._pages.width() - width
        if self.home.on_show or self._lessons.player is not None:
            return width if left >= px(LEAST_WIDTH) else 0
        ample = left >= px(inspector_pane.AMPLE_WIDTH)
        # Whether they are folded now depends on this answer, so asking that could go round for ever.
        folded = self._tabs.current.inspector_folds_at(left + px(inspector_pane.WIDTH))
        return width if ample or folded else width - px(inspector_pane.WIDTH)
