"""What a lecturer can do to the picture: point, draw, light, magnify, hide the text and step by hand."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.lessons.course import Lessons
from app.shell.presenter.command import Command, Tool
from app.shell.presenter.presenter import Presenter
from app.shell.presenter.tool_bar import ToolBar
from app.view.tabs import Tabs
from app.widgets.surface.contour_map import ContourMap
from compute.core.i18n import _

if TYPE_CHECKING:
    from app.shell.presenter.glass import Glass


class Tools(QObject):
    def __init__(self, presenter: Presenter, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(presenter)
        self._presenter, self._tabs, self._lessons = presenter, tabs, lessons
        self.bar: ToolBar | None = None
        self._told_of_lock = False
        presenter.changed.connect(self._follow_presenter)

    @cached_property
    def glass(self) -> "Glass":
        """Loaded when it is first used, which keeps the launch short."""
        from app.shell.presenter.glass import Glass

        glass = Glass(self._tabs, self._lessons, self._is_locked)
        glass.mouse_moved.connect(self._offer_bar)
        glass.drag_refused.connect(self._tell_of_lock)
        return glass

    def commands(self) -> list[Command]:
        presenter, lessons = self._presenter, self._lessons

        def on_glass(tool: Tool, title: str, key: str) -> Command:
            def is_on() -> bool:
                return presenter.active and self.glass.is_on(tool)

            return Command(tool, title, key, self._presenting(lambda: self.glass.toggle(tool)), is_on)

        def in_lesson() -> bool:
            return lessons.player is not None

        def running() -> bool:
            return lessons.player is not None and lessons.player.frames_to_come

        def has_ink() -> bool:
            return presenter.active and bool(self.glass.ink.strokes)

        hide_text, by_click, blank = map(
            self._presenting, (lessons.toggle_text, lessons.toggle_by_click, presenter.toggle_blank)
        )
        return [
            Command(
                "steps", _("List of steps"), "G", presenter.steps.toggle, applies=in_lesson, shortcut="Ctrl+J"
            ),
            on_glass("pen", _("Pen"), "P"),
            Command("erase", _("Erase the ink"), "X", lambda: self.glass.erase(), applies=has_ink),
            on_glass("spotlight", _("Spotlight"), "S"),
            on_glass("zoom", _("Zoom"), "Z"),
            Command("text", _("Hide the text"), "T", hide_text, lambda: lessons.text_hidden),
            Command("frames", _("One frame for each click"), "F", by_click, lambda: lessons.by_click),
            Command("last", _("Finish the run"), "End", lessons.finish_run, applies=running),
            Command("blank", _("Blank the screen"), "B", blank),
            Command(
                "controls",
                _("Controls while presenting"),
                "F6",
                presenter.toggle_controls,
                lambda: presenter.show_controls,
                lambda: presenter.active,
                "F6",
            ),
        ]

    def restyle(self) -> None:
        if self.bar is not None:
            self.bar.hide()
            self.bar.deleteLater()
            self.bar = None

    def _presenting(self, run: Callable[[], object]) -> Callable[[], None]:
        """A tool that is chosen from the menu starts the presentation."""

        def present_and_run() -> None:
            if not self._presenter.active:
                self._presenter.toggle()
            run()

        return present_and_run

    def _follow_presenter(self) -> None:
        if not self._presenter.active:
            self.glass.lift()
            self._told_of_lock = False
        elif self.glass.isHidden():
            self.glass.lay()

    def _offer_bar(self) -> None:
        if self.bar is None:
            stop = Command("close", _("Stop presenting"), "F5", self._presenter.stop)
            # With its names, it would come under a pen that is about to draw, and take the stroke.
            compact, introduce = self._tabs.current.mode.compact, not self.glass.in_use
            self.bar = ToolBar(self._tabs.window(), [*self.commands(), stop], compact, introduce)
        self.bar.appear()

    def _is_locked(self, picture: QWidget) -> bool:
        player = self._lessons.player
        question = player.step.question if player and player.predicting else None
        wants_click = question is not None and question.kind == "point" and isinstance(picture, ContourMap)
        return self._tabs.current.mode.locked and not wants_click

    def _tell_of_lock(self) -> None:
        if not self._told_of_lock:
            self._told_of_lock = True
            self._tabs.notice.say(_("The mouse only points while you present. Press F6 to drag things."))
