"""What the monkey counts as a fault: an exception, a stall, a hang or a blank view."""

import faulthandler
import re
import sys
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from PySide6.QtCore import QAbstractEventDispatcher, qInstallMessageHandler

from app.shell.window import Window
from app.system.waiting import wait_until
from compute.core.errors import internal_error
from compute.labs.registry import BOARD

STALL_SECONDS = 3  # Of CPU without returning to the event loop, so that a busy machine does not count.
HANG_SECONDS = 240


class Watch:
    def __init__(self, window: Window) -> None:
        self._window = window
        self.faults: Counter[str] = Counter()
        self.screens: Counter[str] = Counter()
        self._actions: deque[str] = deque(["start"], maxlen=14)
        self._last_turn = time.process_time()
        self._stopped = threading.Event()
        self._warnings = {"Mouse event ", "Keyboard eve"}  # QTest says so when input is of no use.

    def __enter__(self) -> None:
        self._usual_hook, sys.excepthook = sys.excepthook, self._take_exception
        QAbstractEventDispatcher.instance().awake.connect(self._turned)
        self._usual_handler = qInstallMessageHandler(self._take_warning)
        self._turned()
        self._stopped.clear()
        threading.Thread(target=self._watch_for_stalls, daemon=True).start()

    def __exit__(self, *_error: object) -> None:
        self._stopped.set()
        faulthandler.cancel_dump_traceback_later()
        QAbstractEventDispatcher.instance().awake.disconnect(self._turned)
        qInstallMessageHandler(self._usual_handler)
        sys.excepthook = self._usual_hook

    @contextmanager
    def action(self, number: int, name: str) -> Iterator[None]:
        self._actions.append(f"{number} {name}")
        if number % 20 == 1:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__ or sys.stderr)
        try:
            yield
        except Exception:
            self._report(traceback.format_exc())

    def note(self, detail: object) -> None:
        self._actions[-1] += f" · {detail}"

    def count(self, *screens: str) -> None:
        self.screens.update(screens)

    def await_picture(self) -> None:
        """Give a new view a moment, or most of the actions would meet only its waiting sign."""
        with suppress(TimeoutError):
            wait_until(lambda: self._window.tab.ready or self._window.tab.settled, 1)

    def look(self, closely: bool) -> None:
        tab = self._window.tab
        while self._window.notice.faults:
            self._report(self._window.notice.faults.pop())
        # Exports, scripts and marking report a fault of their own only in words.
        if internal_error("").message in (notice := self._window.notice.text()):
            self._report(notice)
        if not tab.drawn or tab.results.refusal or tab.mode.covered:
            return
        name = f"{tab.lab.name}/{tab.view.name}"
        if not tab.stage.updatesEnabled():
            self._report(f"Blank: {name} is never painted.")
        elif not tab.ready:
            if tab.settled:
                self._report(f"Blank: {name} has nothing to draw and nothing to wait for.")
        elif not (tab.mode.concealed or tab.lab is BOARD or tab.caption.text()):
            self._report(f"Blank: {name} has no caption.")
        elif closely:
            tab.view.facts()
            for panel in tab.stage.panels.values():
                if panel.isVisible() and not tab.mode.concealed and tab.settled:
                    picture = panel.content.grab().toImage()
                    pixels = np.frombuffer(picture.constBits() or b"", np.uint32)
                    if len(pixels) and (pixels == pixels[0]).all():
                        self._report(f"Blank: the panel {panel.name} of {name} is all one colour.")

    def _turned(self) -> None:
        self._last_turn = time.process_time()

    def _watch_for_stalls(self) -> None:
        reported = None
        while not self._stopped.wait(0.5):
            if reported != self._last_turn and time.process_time() - self._last_turn > STALL_SECONDS:
                reported = self._last_turn
                frame = sys._current_frames()[threading.main_thread().ident or 0]
                self._report("".join([*traceback.format_stack(frame), "Stall: the window does not answer."]))

    def _take_exception(self, _kind: object, error: BaseException, _trace: object) -> None:
        self._report("".join(traceback.format_exception(error)))

    def _take_warning(self, _kind: object, _context: object, text: str) -> None:
        if text[:12] not in self._warnings:
            self._warnings.add(text[:12])
            print(f"Qt warns after {self._actions[-1]}: {text}", flush=True)

    def _report(self, details: str) -> None:
        """Faults are alike if they are of one type and come from one line of Slopewise."""
        places = re.findall(r'File "[^"]*[/\\]((?:app|compute|scripts)[/\\][^"]*", line \d+)', details)
        kind = f"{details.splitlines()[-1].partition(':')[0]} {places[-1]}" if places else details
        self.faults[kind] += 1
        if self.faults[kind] == 1:
            scene = self._window.tab.document.scene.model_dump(exclude_defaults=True, exclude={"note"})
            print("FAULT", details, *self._actions, f"{self._window.tab.lab.name} {scene}"[:1500], sep="\n")
            print(flush=True)
