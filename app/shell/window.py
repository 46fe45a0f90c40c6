"""The window: a bar of tabs over one page for each lab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QMoveEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QMainWindow,
    QStackedWidget,
    QStyle,
    QVBoxLayout,
    QWidget,
)

from app.document import preferences
from app.lessons.course import Lessons
from app.shell.autosave import Autosave
from app.shell.file_commands import FileCommands
from app.shell.menus import Commands, build_menus, show_panel_menu
from app.shell.navigation import LEAST_WIDTH, Navigation
from app.shell.presenter.keys import BLANKING, Keys
from app.shell.presenter.presenter import Presenter
from app.shell.presenter.tools import Tools
from app.shell.tab_bar import HOME, TabBar
from app.system import opengl
from app.view.host import DisplayMode
from app.view.tab import BREATH_MS, LabTab
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls.notice import Notice
from app.widgets.style import apply_theme
from app.worker.link import WorkerLink
from compute.core.i18n import _

DESIGN_SIZE = 1280, 720
LEAST_ROOM = LEAST_WIDTH, 560  # In the design's pixels. With less, words would crowd out the pictures.
PRESENTING_SCALE = 1.1  # With more, the words would take all the room that the bars give up.
# A 1280 × 720 projector at 150% is 853 × 480, less a title bar and a task bar. Its pixels are large.
LEAST_SIZE, COMPACT_SCALE = (800, 400), 0.8


class Window(QMainWindow):
    restyled = Signal()

    def __init__(self, link: WorkerLink) -> None:
        super().__init__()
        self.link, self.bar, self.notice = link, TabBar(), Notice(self)
        self.tabs = tabs = Tabs(link, self.notice, self._mode_for)
        self.setCentralWidget(centre := QWidget())
        self._built_compact = False
        self._body = body = QVBoxLayout(centre)
        body.setContentsMargins(0, 0, 0, 0)
        body.setSpacing(0)
        body.addWidget(self.bar)
        body.addWidget(pages := QStackedWidget(), 1)
        pages.addWidget(desk := QWidget())
        dock = QHBoxLayout(desk)  # The lesson editor comes to stand on the left.
        dock.setContentsMargins(0, 0, 0, 0)
        dock.setSpacing(0)
        dock.addWidget(labs := QWidget(), 1)
        room = QVBoxLayout(labs)  # The tabs, with a lesson's text under or beside them.
        room.setContentsMargins(0, 0, 0, 0)
        room.setSpacing(0)
        room.addWidget(tabs, 1)
        self.lessons = lessons = Lessons(tabs, room, dock)
        self.files, self.autosave = FileCommands(tabs, lessons), Autosave(tabs, lessons)
        self.navigation, self.presenter = Navigation(pages, tabs, lessons), Presenter(self, tabs, lessons)
        self.tools = Tools(self.presenter, tabs, lessons)
        self._presenters_keys = Keys(self.presenter, self.tools, lessons)
        self.home = self.navigation.home
        parts = (
            self.bar,
            tabs,
            lessons,
            self.files,
            self.autosave,
            self.presenter,
            self.tools,
            self.navigation,
        )
        self._commands = Commands(self, *parts, self.restyle, self.scale_at, self.turn_page)
        self.notice.room = self._room_for_notices
        tabs.refreshed.connect(self.notice.place)
        self.home.toggled.connect(self.notice.place)
        self.bar.chosen.connect(tabs.show_tab)
        self.home.toggled.connect(self._show_place)
        self.presenter.changed.connect(lambda: lessons.set_presenting(self.presenter.active))
        self.presenter.changed.connect(self.restyle)
        tabs.view_chosen.connect(self.show_view)
        tabs.panel_menu_wanted.connect(partial(show_panel_menu, tabs))
        tabs.edited.connect(self._show_title)
        tabs.shown.connect(self._show_place)
        tabs.shown.connect(self._tell_of_missing_opengl)
        for part in (lessons, self.navigation, self.autosave, self.presenter, self.tools):
            self.restyled.connect(part.restyle)
        self._resizing = QTimer(self, singleShot=True, interval=150)
        self._resizing.timeout.connect(self._follow_size)
        self._restyling = QTimer(self, singleShot=True, interval=BREATH_MS)
        self._restyling.timeout.connect(self.restyle)
        self._rebuilding = QTimer(self, singleShot=True, interval=BREATH_MS)
        self._rebuilding.timeout.connect(self._rebuild)
        self.setAcceptDrops(True)
        self.setMinimumSize(*LEAST_SIZE)
        self.resize(*DESIGN_SIZE)

    @property
    def tab(self) -> LabTab:
        return self.tabs.current

    @property
    def compact(self) -> bool:
        """Whether it is so low that the tabs and the views must share the row of the menus."""
        return self.height() < LEAST_ROOM[1]

    @property
    def settled(self) -> bool:
        player = self.lessons.player
        changing = any(timer.isActive() for timer in (self._resizing, self._restyling, self._rebuilding))
        at_rest = self.navigation.settled and self.lessons.settled and (player is None or player.at_rest)
        return self.tab.settled and not changing and at_rest

    def show_view(self, lab: str, name: str) -> None:
        player = self.lessons.player
        self.tabs.tab_of(lab).choose_view(name, keep_scene=player is not None and player.challenging)
        self.tabs.show_lab(lab)

    def restyle(self) -> None:
        """Build everything again in the present theme, size and language."""
        # Qt would style the old pages again. They go one to a turn, the one on show last.
        if self.navigation.discard_column():
            self._restyling.start()
            return
        tabs = sorted(self.tabs.opened.values(), key=lambda tab: tab is self.tab)
        discarded = next((tab for tab in tabs if tab.discard_page()), self.tab)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if discarded is not self.tab:
            self._restyling.start()
            return
        self.tabs.update_modes()
        look = theme.DARK if preferences.now.dark else theme.LIGHT
        look = replace(look, scale=self._scale(), density=self.devicePixelRatioF())
        recoloured = look.dark != theme.now.dark
        apply_theme(cast(QApplication, QApplication.instance()), look)
        if recoloured and self.isVisible():
            self._rebuilding.start()  # Every pixel is painted anew, which is enough for this turn.
        else:
            self._rebuild()

    def _rebuild(self) -> None:
        self._built_compact = self.compact
        build_menus(self._commands, self.compact)
        self._place_bar()
        self.menuBar().setHidden(self.presenter.active)
        self.bar.setHidden(self.presenter.active and not self.presenter.show_controls)
        if self.tabs.opened:
            self._show_place()
        self.restyled.emit()

    def scale_at(self, text_size: float) -> float:
        """Type and lines grow with the window, in steps of a twentieth."""
        fit = min(self.width() / DESIGN_SIZE[0], self.height() / DESIGN_SIZE[1])
        grown = max(
            COMPACT_SCALE if self.compact else 0.9,
            PRESENTING_SCALE * fit if self.presenter.active else fit**0.65,
        )
        most = max(COMPACT_SCALE, min(self.width() / LEAST_ROOM[0], self.height() / LEAST_ROOM[1]))
        return min(round(20 * grown * text_size), int(20 * most)) / 20

    def turn_page(self, direction: int) -> None:
        """What a clicker's two buttons do."""
        if self._presenters_keys.turn_page(direction):
            return
        if self.home.on_show:
            self.home.turn_page(direction, by_clicker=self.presenter.active)
        elif player := self.lessons.player:
            (player.forward if direction > 0 else self.lessons.turn_back)()
        else:
            self.tab.playback.step(direction)

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self.tabs.gestures)
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._outgrown():
            self._resizing.start()
        super().resizeEvent(event)

    def moveEvent(self, event: QMoveEvent) -> None:
        if self.devicePixelRatioF() != theme.now.density:  # Now on another display.
            self._resizing.start()
        super().moveEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.autosave.finish():
            event.ignore()
            return
        self.presenter.steps.close()
        self.presenter.close_notes()
        self.lessons.leave()
        for tab in self.tabs.opened.values():
            tab.playback.pause()
            tab.results.cancel()
        super().closeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The transport gets the keys that the focused widget has no use for."""
        playback, player = self.tab.playback, self.lessons.player
        actions: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Space: playback.toggle,
            Qt.Key.Key_Left: partial(playback.step, -1),
            Qt.Key.Key_Right: partial(playback.step, 1),
            Qt.Key.Key_Home: partial(playback.go_to, 0),
            Qt.Key.Key_End: partial(playback.go_to, -1),
            Qt.Key.Key_Escape: self.presenter.stop,
        }
        if player and player.by_click and player.frames_to_come and not playback.playing:
            actions[Qt.Key.Key_Space] = player.play_on
        in_sight = player and not (
            player.strayed or self.lessons.text_hidden or self.presenter.blank.isVisible()
        )
        if player and in_sight and player.predicting and player.step.question:
            for index in range(len(player.step.question.choices)):
                actions[Qt.Key(Qt.Key.Key_A + index)] = actions[Qt.Key(Qt.Key.Key_1 + index)] = partial(
                    player.answer, index
                )
        if self.home.on_show:  # No key may act on the lab or the lesson out of sight.
            actions = {Qt.Key.Key_Escape: self.home.leave}
        if self.navigation.guide_open:
            actions[Qt.Key.Key_Escape] = self.navigation.close_guide
        for_guide = self.navigation.guide_open and event.key() == Qt.Key.Key_Escape
        for_home = self.home.on_show and event.key() not in BLANKING
        if not (for_guide or for_home) and self._presenters_keys.take(event):
            return
        if action := actions.get(event.key()):
            action()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Opening may ask a question, and the program that the file came from waits until this returns.
        QTimer.singleShot(0, self, partial(self.files.drop, paths))
        event.acceptProposedAction()

    def _mode_for(self, lab: str) -> DisplayMode:
        player, presenter = self.lessons.player, self.presenter
        if player is None or lab != player.lab:
            folded = presenter.active and not presenter.show_controls
            mode = DisplayMode(folded=folded, foldable=folded or not presenter.active)
        else:
            mode = player.mode(presenter.show_controls)
            editor = self.lessons.editor
            if self.compact and mode.folded and editor is not None and editor.wanted and not presenter.active:
                mode = replace(mode, foldable=True)  # The editor leaves no room for a third column.
        captioned = mode.captioned and not self.lessons.text_hidden
        return replace(
            mode,
            locked=presenter.active and mode.folded and not presenter.show_controls,
            captioned=captioned,
            compact=self.compact,
            slim=self.compact or presenter.active,
        )

    def _tell_of_missing_opengl(self) -> None:
        uses_3d = hasattr(self.tab.document.scene.view, "camera")
        if uses_3d and not preferences.now.told_of_no_opengl and not opengl.available():
            preferences.change(told_of_no_opengl=True)
            self.notice.say(
                _("This computer has no OpenGL 2.1, which 3D needs. Every lab works from its 2D views.")
            )

    def _scale(self) -> float:
        return self.scale_at(preferences.now.text_size)

    def _room_for_notices(self) -> tuple[QRect, bool]:
        """The top of the picture, clear of the views' names; or the foot of the home page's gallery."""
        in_lab = bool(self.tabs.opened) and self.tab.stage.isVisible()
        room = self.home.gallery if self.home.on_show else self.tab.stage if in_lab else self
        return QRect(room.mapTo(self, QPoint()), room.size()), self.home.on_show

    def _outgrown(self) -> bool:
        return (self._scale(), self.compact) != (theme.now.scale, self._built_compact)

    def _place_bar(self) -> None:
        menus, corner = self.menuBar(), Qt.Corner.TopRightCorner
        if self.compact and not (self.presenter.active or menus.isNativeMenuBar()):
            self._body.removeWidget(self.bar)
            menus.setCornerWidget(self.bar, corner)
            self._space_menus()
        elif menus.cornerWidget(corner):
            menus.setCornerWidget(None, corner)  # type: ignore[arg-type]
            menus.setStyleSheet("")
            self._body.insertWidget(0, self.bar)

    def _space_menus(self) -> None:
        """Chinese titles are longer. They move closer, so that even the narrowest window shows them all."""
        menus, px = self.menuBar(), theme.now.px
        menus.ensurePolished()
        titles = [action.text().replace("&", "") for action in menus.actions()]
        gap = menus.style().pixelMetric(QStyle.PixelMetric.PM_MenuBarItemSpacing, None, menus)
        words = sum(menus.fontMetrics().horizontalAdvance(title) + gap for title in titles)
        spare = LEAST_SIZE[0] - self.bar.sizeHint().width() - words
        beside = max(px(3), min(px(8), spare // (2 * len(titles))))
        menus.setStyleSheet(f"QMenuBar::item {{ padding: {px(8)}px {beside}px; }}")

    def _follow_size(self) -> None:
        if self._outgrown() or self.devicePixelRatioF() != theme.now.density:
            self.restyle()

    def _show_place(self) -> None:
        self.bar.show_current(HOME if self.home.on_show else self.tab.lab.host or self.tab.lab.name)
        self._show_title()

    def _show_title(self) -> None:
        document = self.tab.document
        name = document.path.name if document.path else _(self.tab.lab.title)
        title = f"{name}{' •' if document.modified else ''} — Slopewise"
        self.setWindowTitle("Slopewise" if self.home.on_show else title)
