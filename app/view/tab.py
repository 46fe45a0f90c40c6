"""One lab's page: the stage, the inspector, the caption and the transport around its current view."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from app.document.document import Document, same_settings
from app.system.waiting import retire
from app.view.host import DisplayMode
from app.view.inspector import Inspector
from app.view.playback import Playback
from app.view.results import Results
from app.view.stage import Stage
from app.view.transport import Activity, Transport
from app.view.view import View
from app.view.view_bar import ViewBar
from app.widgets import theme
from app.widgets.controls.notice import Notice
from app.widgets.surface.canvas import Canvas
from app.widgets.text.labels import FittedText
from app.worker.link import WorkerLink
from compute.core.errors import Refusal, internal_error
from compute.core.facts import Fact
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.labs.registry import LABS, Lab
from compute.labs.storage import presets
from compute.lessons.focus import INSPECTOR, Focus

PATIENCE_MS = 18  # An edit waits this long for its result, so that the two are painted as one.
BREATH_MS = 1  # Between the stages of a long task. With none, Qt may run two of them in a row.


def views_of(lab: Lab) -> list[type[View[Any]]]:
    return list(resolve_name(f"app.labs.{lab.name}:VIEWS"))


def views_on_tab(lab: Lab) -> list[tuple[str, type[View[Any]]]]:
    """Those of every lab that shares its tab, each with its lab's name."""
    sharing = [each for each in LABS.values() if (lab.host or lab.name) in (each.name, each.host)]
    return [(each.name, view) for each in sharing for view in views_of(each)]


def view_type(lab: Lab, name: str) -> type[View[Any]]:
    views = views_of(lab)
    return next((view for view in views if view.name == name), views[0])


def opening_scene(lab: Lab, name: str) -> Scene:
    """What the view of this name first shows."""
    preset = view_type(lab, name).opens_on
    scene = presets(lab.name)[preset] if preset else lab.default_scene()
    return scene if scene.view.name == name else scene.edit({"view.name": name, "view.frame": None})


class LabTab(QWidget):
    view_chosen = Signal(str, str)  # The lab, which may be another that shares this tab, and its view.
    scene_offered = Signal(object)
    refreshed = Signal()
    panel_menu_wanted = Signal(str, QPoint)

    def __init__(self, lab: Lab, link: WorkerLink, gesture: Callable[[], int | None], notice: Notice) -> None:
        super().__init__()
        self.lab, self.link, self.notice = lab, link, notice
        self.mode = DisplayMode()
        self.document = Document(lab.default_scene(), gesture, self)
        self.results = Results(link, self)
        self.playback = Playback(self.document, self.results, self._playable)
        self.kept: dict[str, Any] = {}
        self._page: QWidget | None = None
        self._building: Iterator[None] | None = None  # The pieces that the page still lacks.
        self._unpainted: list[Canvas] = []
        self._outdated = self._blank = True
        self._opening = False  # Whether the results of a new page or an opened scene are still coming.
        self._early = False  # Whether part of the picture is on show before the view is ready.
        self._arranged: Scene | None = None
        self._refusal: Refusal | None = None
        self._drawing_seconds = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.document.changed.connect(self._scene_changed)
        self.document.left_unsaved.connect(self._tell_of_unsaved)
        self.results.changed.connect(self._results_changed)
        self.results.crashed.connect(notice.report_fault)
        link.compiling_changed.connect(self.refresh_soon)

    @cached_property
    def view(self) -> View[Any]:
        """Each page has a new one. The first loads the lab, which a launch does not wait for."""
        return self._view_type()(self)

    @property
    def stage(self) -> Stage:
        return self.view.stage

    @property
    def focus(self) -> Focus:
        return self.mode.focus if self.mode.focused_view == self.document.scene.view.name else Focus()

    def _playable(self) -> View[Any] | None:
        return self.view if self.ready and not self.mode.concealed else None

    @property
    def ready(self) -> bool:
        """Whether the view on show has what it needs to draw."""
        return (
            self._page is not None
            and not self._page.isHidden()
            and self._page_suits
            and all(self.view.now.get(job) is not None for job in self.view.readout.needs)
        )

    @property
    def _page_suits(self) -> bool:
        return not self._outdated and type(self.view) is self._view_type()

    @property
    def on_show(self) -> bool:
        """False for the few events that a new page takes to appear."""
        return self.stage.isVisible() and self.stage.updatesEnabled()

    @property
    def drawn_early(self) -> bool:
        """Whether what needs no kernel, such as the surface, is on show while the rest is awaited."""
        return self._early and self.on_show

    @property
    def drawn(self) -> bool:
        """Whether the picture shows all that has arrived."""
        return self._page is not None and not self._timer.isActive()

    @property
    def settled(self) -> bool:
        """Whether the picture is the final one for the scene."""
        return self.drawn and not self.results.busy

    def start(self) -> None:
        """Show the page. A new one comes a few events later."""
        self.results.follow(self.document.scene)
        self.show()
        if self._building and self._page_suits:
            self._timer.start(BREATH_MS)
        elif self._page_suits:
            self.refresh()
        else:
            self.renew_page()

    def take_focus(self) -> None:
        """A page that is yet to be built takes it when it is shown."""
        if self._page is not None:
            self.stage.setFocus()

    def choose_view(self, name: str, keep_scene: bool) -> None:
        scene = self.document.scene
        if name == scene.view.name:
            return
        self.playback.pause()
        old, new = opening_scene(self.lab, scene.view.name), opening_scene(self.lab, name)
        untouched = same_settings(scene, old) and self.document.path is None
        if untouched and not keep_scene and not same_settings(old, new):
            self.document.load(new)
        else:
            self.document.edit({"view.name": name, "view.frame": None, "view.panel": ""})

    def facts_at(self, frame: int) -> dict[str, Fact] | None:
        """The view's facts at another frame, without going there. None if that needs other results."""
        later = self.view.now.at(frame)
        drawn = {job.name: None for job in later.only_drawn}
        return later.facts() if later.scene.jobs() | drawn == self.document.scene.jobs() | drawn else None

    def drop(self, paths: list[Path]) -> bool:
        while (self._building or not self._page_suits) and not self.isHidden():
            self.refresh()
        return self.view.drop(paths)

    def offer(self, scene: Scene) -> None:
        """Open a scene of another lab."""
        self.scene_offered.emit(scene)

    def inspector_folds_at(self, width: int) -> bool:
        return self._page is not None and self.inspector.pane.folds_at(width)

    def toggle_inspector(self) -> None:
        if self._page is not None:
            self.inspector.pane.toggle()

    def compute_again(self) -> None:
        self.results.follow(self.document.scene, again=True)
        self.refresh_soon()

    def set_mode(self, mode: DisplayMode) -> None:
        if mode != self.mode:
            self.mode = mode
            self.renew_page()  # No view can then keep an answer that it drew earlier.

    def renew_page(self) -> None:
        """Build it again soon, in the present theme and language. The old one is frozen until then."""
        self._outdated = True
        self.setUpdatesEnabled(False)
        self._timer.start(BREATH_MS)

    def discard_page(self) -> bool:
        """False if there was none. The next refresh builds it again."""
        page, self._page, self._building, self._unpainted = self._page, None, None, []
        if page is not None:
            self.renew_page()
            self.view.stage = Stage(self.view)  # A command that comes meanwhile finds no panels.
            page.hide()
            retire(page)
        return page is not None

    def refresh_soon(self, streaming: bool = False) -> None:
        """Changes that arrive together are drawn once. Partial results leave the window time for input."""
        self._refresh_within(min(200, max(45, round(4000 * self._drawing_seconds))) if streaming else 0)

    def _refresh_within(self, delay: int) -> None:
        if not self._timer.isActive() or delay < self._timer.remainingTime():
            self._timer.start(delay)

    def refresh(self) -> None:
        self._timer.stop()
        if self.isHidden():
            return  # `start` catches up.
        if self._page is None or not self._page_suits:
            # A new page takes several turns, with input between them. The old picture stays meanwhile.
            self.setUpdatesEnabled(False)
            self._begin_page()
            self._building, self._blank, self._outdated = self._fill_page(), True, False
            self._opening = self.results.busy
            self._timer.start(BREATH_MS)
        elif self._building:
            self._timer.start(BREATH_MS)
            if next(self._building, self) is self:
                self._building = None
        elif self._page.isHidden():
            self._timer.start(BREATH_MS)
            self._page.show()
            if self.isVisible() and not _keeps_focus(self.window().focusWidget()):
                self.stage.setFocus()
        elif self._blank and self.ready and (formula := next(self._unset, None)):
            self._timer.start(BREATH_MS)
            formula.box(1)
        elif self._blank and self.ready:
            self._blank = False
            self._draw_unpainted()
        elif not self._early and self._may_draw_early():
            self._early = True
            self._draw_unpainted()
        elif self._unpainted:
            self._timer.start(BREATH_MS)
            self._unpainted.pop().prepare()
        else:
            self.setUpdatesEnabled(True)
            self.stage.setUpdatesEnabled(True)
            self._draw()

    def _draw_unpainted(self) -> None:
        """A wholly new picture is the slowest, so it is painted in later turns."""
        self.stage.setUpdatesEnabled(False)
        self._timer.start(BREATH_MS)
        self._draw()
        self._unpainted = [each for each in self.stage.findChildren(Canvas) if each.isVisible()]

    def catch_up(self) -> None:
        """Suit the controls to the scene before the next drawing, so that input meets no outdated one."""
        if self._page is not None and self._page_suits and not self._building:
            self._arrange()

    def _arrange(self) -> None:
        scene = self.document.scene
        if self._arranged is None or _without_frame(scene) != _without_frame(self._arranged):
            self.view.arrange()
            self.inspector.show_scene()
            self.stage.fill_with(scene.view.panel)
            self._arranged = scene

    def _draw(self) -> None:
        started = time.perf_counter()
        self._arrange()
        self._show_refusal()
        self._early = self._may_draw_early()
        pictured = self._early or (self.ready and not self.mode.covered)
        self.stage.set_waiting("" if pictured else self._waiting_text())
        self.stage.set_banner("" if self.results.refusal else self.view.banner())
        if self.ready:
            self.view.draw()
        elif self._early:
            self.view.draw_early()
        pointers = self.focus.point if self.ready and not self.mode.covered else ()
        by_fact = any(isinstance(pointer.at, str) for pointer in pointers)
        self.stage.spotlight.point(pointers, self.view.facts() if by_fact else {})
        excuse = self._waiting_text() if self._early else ""
        self.caption.set_text(self.view.caption() if self.ready and not self.mode.concealed else excuse)
        if not self.mode.bare:
            self.transport.show_state(self.view if self.ready else None)
        self.activity.show_state(self.results.busy, self.results.progress, self.link.compiling)
        self._drawing_seconds = time.perf_counter() - started
        self.refreshed.emit()

    def _may_draw_early(self) -> bool:
        """Once begun, it goes on through the short pauses between kernels."""
        results = self.results
        awaited = results.busy and not (self.ready or self.mode.covered or results.refusal or results.crash)
        return awaited and (self._early or self.link.compiling) and self.view.can_draw_early

    def hideEvent(self, event: QHideEvent) -> None:
        self.playback.pause()
        super().hideEvent(event)

    def _scene_changed(self) -> None:
        if not self.isHidden():
            self.results.follow(self.document.scene)
            if not self.document.just_edited:
                self._blank, self._opening = True, self.results.busy
            self._refresh_within(PATIENCE_MS if self.results.busy else 0)

    def _results_changed(self, streaming: bool = False) -> None:
        # Each may change every panel. One that is half painted is finished first, or it might never be.
        self._blank |= self._opening and self.stage.updatesEnabled()
        self._opening &= self.results.busy
        self.refresh_soon(streaming)

    def _tell_of_unsaved(self, file: str) -> None:
        self.notice.say(_("Your changes to {file} are not saved. Undo goes back to them.").format(file=file))

    def _view_type(self) -> type[View[Any]]:
        return view_type(self.lab, self.document.scene.view.name)

    def _waiting_text(self) -> str:
        if self.mode.covered:
            return _("Make your prediction first.")
        if refusal := self.results.refusal:
            return refusal.message
        if self.results.crash:
            return internal_error(self.results.crash).message
        if self.link.compiling:
            return _("Compiling for this computer. This is needed only once.")
        return _("Computing…")

    def _show_refusal(self) -> None:
        refusal = self.results.refusal
        if refusal is self._refusal:
            return
        if self._refusal is not None:
            self.notice.withdraw(self._refusal.message)
        if refusal is not None:
            self.notice.say(refusal.message, bad=True, lasting=True, action=self.view.remedy(refusal))
            self.inspector.mark(refusal)
        self._refusal = refusal

    def _begin_page(self) -> None:
        """The parts that every view has."""
        self.discard_page()
        px = theme.now.px
        retire(self.view)
        self.view = self._view_type()(self)
        self.stage.menu_wanted.connect(self.panel_menu_wanted)
        self.inspector = Inspector(self.view, self.stage)
        self.caption = FittedText(size=17 if self.mode.compact else 19, lines=2)
        self.caption.setAccessibleName(_("Caption"))
        self.transport = Transport(self.playback, self.mode.slim)
        self.activity = Activity()
        self.view_bar = ViewBar(views_on_tab(self.lab), self.view)
        self.view_bar.chosen.connect(self.view_chosen)

        self._page = QWidget(self)  # Giving it a parent later would style every widget in it again.
        row = QHBoxLayout(self._page)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        column = QVBoxLayout()
        column.setContentsMargins(*map(px, (10, 4, 8, 3) if self.mode.slim else (16, 6, 14, 8)))
        column.setSpacing(px(4))
        column.addWidget(self.view_bar)
        column.addWidget(self.stage, 1)
        column.addWidget(self.caption)
        column.addWidget(self.transport)
        row.addLayout(column, 1)
        row.addWidget(self.inspector.pane)
        self.activity.setParent(self.stage)
        self._arranged, self._early, self._unset = None, False, self.view.slow_formulas()
        self._page.hide()
        self._layout.addWidget(self._page)

    def _fill_page(self) -> Iterator[None]:
        yield from self.view.build(self.stage, self.inspector) or ()
        yield
        self.inspector.finish()
        self.stage.set_focus(self.focus)
        self.view_bar.setVisible(self.view_bar.offers_choice and not (self.mode.folded or self.mode.compact))
        self.caption.setVisible(self.mode.captioned)
        self.transport.setHidden(self.mode.bare)
        if self.mode.folded:
            self.inspector.fold_controls_away()
        if self.mode.covered or (self.mode.folded and INSPECTOR in self.focus.hide):
            self.inspector.pane.hide()
        yield
        self._arrange()


def _keeps_focus(widget: QWidget | None) -> bool:
    """A new page does not take the keys from a field, or from anything in the lesson editor."""
    if widget is None:
        return False
    return (
        isinstance(widget, QLineEdit) or widget.property("keeps_focus") or _keeps_focus(widget.parentWidget())
    )


def _without_frame(scene: Scene) -> tuple[Any, ...]:
    return *(value for key, value in scene if key != "view"), *(
        value for key, value in scene.view if key != "frame"
    )
