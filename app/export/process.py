"""The process that draws the window's exports, since Qt paints widgets only on a process's main thread."""

import multiprocessing
import os
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.process import BaseProcess
from typing import Any

from PySide6.QtCore import QTimer

from app.export.order import Order
from app.system import language, opengl, startup
from app.system.application import application
from app.system.waiting import wait
from app.widgets import theme
from app.widgets.style import apply_theme
from app.worker.array_pipe import ArrayPipe
from app.worker.link import WorkerLink
from compute.core import i18n
from compute.core.errors import Refusal
from compute.core.i18n import _

POLL_SECONDS = 0.05
IDLE_MS = 120_000  # The process then ends, and gives its memory back.


@dataclass(frozen=True)
class _Request:
    order: Order
    dark: bool
    language: str
    solid: bool  # Whether the window draws in 3D.


def _serve(pipe: Any) -> None:
    from app.export.produce import faults_refused, produce

    startup.start_log()
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"  # No second icon in the Dock.
    multiprocessing.current_process().daemon = False  # Or it could have no worker, which ends when it does.
    app, link = application(), WorkerLink()
    inward, outward, told = ArrayPipe(pipe), ArrayPipe(pipe), 0.0

    def pace(done: float) -> None:
        nonlocal told
        if done != told:
            outward.send(told := float(done))

    with suppress(EOFError, OSError):  # The window has gone, however it went.
        while True:
            while not pipe.poll(POLL_SECONDS):
                wait(0)
            request: _Request = inward.receive()
            os.environ["SLOPEWISE_NO_OPENGL"] = "0" if request.solid else "1"
            apply_theme(app, theme.DARK if request.dark else theme.LIGHT)
            language.speak(request.language)
            try:
                with faults_refused():
                    contents = produce(request.order, link, pace)
            except Refusal as refusal:
                if refusal.__cause__:
                    startup.log.error("An export failed.", exc_info=refusal.__cause__)
                outward.send(refusal)
            else:
                outward.send(contents)
    os._exit(0)


@dataclass
class Export:
    """An order on its way."""

    contents: Future[list[bytes]] = field(init=False)
    progress: float = 0.0
    cancelled: threading.Event = field(default_factory=threading.Event)


class Exporter:
    """The window's end. It starts the process and talks to it on a thread, so that the window never waits."""

    def __init__(self) -> None:
        self.process: BaseProcess | None = None
        self._thread = ThreadPoolExecutor(1)
        self._idle = QTimer(application(), interval=IDLE_MS, singleShot=True)
        self._idle.timeout.connect(lambda: self._thread.submit(self._end))

    def start(self, order: Order) -> Export:
        """In the window's present theme and language. Orders are made one after another."""
        export, request = Export(), _Request(order, theme.now.dark, i18n.language(), opengl.available())
        export.contents = self._thread.submit(self._exchange, request, export)
        self._idle.start()
        return export

    def _begin(self) -> None:
        self._end()
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._outward, self._inward = ArrayPipe(self._pipe), ArrayPipe(self._pipe)
        process = context.Process(target=_serve, args=(far_end,), name="slopewise-export", daemon=True)
        process.start()
        far_end.close()
        self.process = process

    def _end(self) -> None:
        if self.process:
            self.process.kill()
            self.process.join()
            self.process = None
            self._pipe.close()
            del self._outward, self._inward  # They hold the last order's arrays.

    def _exchange(self, request: _Request, export: Export) -> list[bytes]:
        if not (self.process and self.process.is_alive()):
            self._begin()
        try:
            self._outward.send(request)
            while not export.cancelled.is_set():
                reply = self._inward.receive() if self._pipe.poll(POLL_SECONDS) else export.progress
                if isinstance(reply, Refusal):
                    raise reply
                if isinstance(reply, list):
                    return reply
                export.progress = reply
        except (EOFError, OSError):
            self._end()
            raise Refusal(_("The export failed, perhaps for lack of memory. Try a smaller size.")) from None
        self._end()
        raise CancelledError


@cache
def exporter() -> Exporter:
    return Exporter()
