"""Work that is done between events, in small pieces, so that it never lands in the middle of a gesture."""

import gc
from collections.abc import Iterator
from importlib import import_module

from PySide6.QtCore import QObject, QSize, QTimer
from PySide6.QtWidgets import QApplication

from app.shell.window import Window
from app.system import opengl
from app.system.collector import Collector
from app.view.tab import views_of
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, shipped_lesson

REST_MS = 250
PREPARING_MS = 20


def _prepare() -> Iterator[object]:
    """What the first visit to each lab would otherwise wait for."""
    yield import_module("numpy.ma")  # NumPy loads it at the first `median`.
    yield import_module("app.lessons.band")
    for lab in LABS.values():
        yield lab.default_scene()
        yield presets(lab.name)
        yield views_of(lab)
    for lesson in course():
        yield shipped_lesson(lesson)
    if opengl.available():
        yield None
        from app.widgets.surface import gallery, renderer

        yield renderer.renderer()
        # A driver finishes compiling the shaders only when they first draw.
        yield gallery.thumbnail(next(iter(gallery.GALLERY.values())), QSize(16, 16))


class IdleWork(QObject):
    """Loads the other labs, and starts the collector. What is loaded is frozen, so that it is never swept."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        Collector(self, lambda: window.tab.drawn)
        gc.freeze()
        self.prepared = False
        self._preparations = _prepare()
        self._timer = QTimer(self, interval=REST_MS)
        self._timer.timeout.connect(self._work)
        self._timer.start()

    def _work(self) -> None:
        if not QApplication.mouseButtons():
            self.prepared = next(self._preparations, self) is self
            self._timer.setInterval(PREPARING_MS)
            gc.freeze()
        if self.prepared:
            self._timer.stop()
