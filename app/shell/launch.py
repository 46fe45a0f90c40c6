"""Starting the application."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, QTimer

from app.document import preferences
from app.shell.gradual import Gradual
from app.shell.idle_work import IdleWork
from app.shell.window import DESIGN_SIZE, Window
from app.system import language, startup
from app.system.application import application
from app.view.tab import views_of
from app.worker.link import WorkerLink
from app.worker.precompiler import start_precompiler
from app.worker.process import WorkerProcess
from compute.labs.registry import LABS

TITLE_BAR = 48  # Pixels, at most. Its real height is not known until the window is on screen.


class _Milestones(QObject):
    """Logs how far the launch got, and when, and starts the work that waits for each stage."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._shown = self._pictured = False
        self._painted = QTimer(self, singleShot=True)
        self._painted.timeout.connect(self._note)
        window.installEventFilter(self)
        window.home.building.finished.connect(window.update)  # Its last cards are out of sight.
        # The charts, the typesetter and the lab take a third of the launch, so they come later.
        window.tab.hide()
        window.home.building.blockSignals(True)  # Its gallery would load them.
        window.update()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == (QEvent.Type.UpdateRequest if self._shown else QEvent.Type.Paint):
            self._painted.start()
        return False

    def _note(self) -> None:
        if not self._shown:
            self._shown = True
            startup.log.info("The window is on screen.")
            Gradual(self).run(_load_lab(self._window))
        home, tab = self._window.home, self._window.tab
        whole = not home.building.isActive() if home.on_show else tab.ready and tab.drawn
        if not self._pictured and (whole or tab.drawn_early):
            self._pictured = True
            startup.log.info("The first picture is on screen.")
        if whole:
            self._window.removeEventFilter(self)
            startup.log.info("The first result is on screen.")
            start_precompiler()


def new_window(link: WorkerLink, size: tuple[int, int] | None = None, lab: str = next(iter(LABS))) -> Window:
    """With no size, the window takes most of the screen."""
    window = Window(link)
    room = window.screen().availableSize()
    window.resize(QSize(*size) if size else (room * 0.85).expandedTo(QSize(*DESIGN_SIZE)).boundedTo(room))
    window.restyle()
    window.tabs.show_lab(lab)
    if size is None and window.height() + TITLE_BAR > room.height():
        window.showMaximized()  # Or its foot would be off the screen.
    else:
        window.show()
    return window


def _load_lab(window: Window) -> Iterator[object]:
    yield import_module("pyqtgraph")
    yield import_module("app.system.typesetter")
    yield views_of(window.tab.lab)
    window.tab.start()
    window.home.building.blockSignals(False)
    IdleWork(window)


def launch(worker: WorkerProcess, file: Path | None) -> int:
    app = application()
    preferences.now = preferences.load()
    language.speak(preferences.now.language)
    link = WorkerLink(worker)
    lab = preferences.now.lab if preferences.now.lab in LABS else next(iter(LABS))
    if preferences.now.lab:
        preferences.change(lab="")  # A lab that crashes must not open at every launch.
    window = new_window(link, lab=lab)
    sys.excepthook = window.notice.report_exception
    app.file_opened.connect(window.files.open)
    app.aboutToQuit.connect(window.close)  # Logging out may end the program without closing its windows.
    at_home = preferences.now.at_home
    window.autosave.start(quietly=file is not None or at_home)
    if at_home and not file:
        window.home.open(at_launch=True)
    if file:
        window.files.open(file)
    _Milestones(window)
    status = app.exec()
    link.close()
    return status
