"""Play, pause and step. They only ever choose a frame."""

import time
from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.document.document import Document
from app.view.results import Results


class Playable(Protocol):
    @property
    def frame(self) -> int: ...
    def frames(self) -> int: ...
    def frame_after(self, direction: int) -> int: ...
    def frames_per_second(self) -> float: ...


class Clock:
    """Tests replace `lap`, so that they need not wait for an animation."""

    _last = 0.0

    def lap(self) -> float:
        """The seconds since the last lap. A stall counts for little, or the play would jump."""
        before, self._last = self._last, time.monotonic()
        return min(self._last - before, 0.25)


class Playback(QObject):
    toggled = Signal()

    def __init__(self, document: Document, results: Results, on_show: Callable[[], Playable | None]) -> None:
        super().__init__(document)
        self._document, self._results, self._on_show = document, results, on_show
        self.speed = 1.0
        self._until: int | None = None
        self._due = 0.0  # Frames owed to the clock.
        self._clock = Clock()
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def usable(self) -> bool:
        return self._view() is not None

    def _view(self) -> Playable | None:
        return view if (view := self._on_show()) and view.frames() > 1 else None

    def play(self, until: int | None = None) -> None:
        if not (view := self._view()):
            return
        self._show(view, 0 if until is None and view.frame >= view.frames() - 1 else view.frame)
        self._until, self._due = until, 0.0
        self._clock.lap()
        self._timer.start()
        self.toggled.emit()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.toggled.emit()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def go_to(self, frame: int) -> None:
        """Negative frames count from the end."""
        self.pause()
        if view := self._view():
            self._show(view, frame if frame >= 0 else view.frames() + frame)

    def step(self, direction: int) -> None:
        if view := self._view():
            self.go_to(max(0, view.frame_after(direction)))

    def _show(self, view: Playable, frame: int) -> None:
        self._document.edit({"view.frame": max(0, min(int(frame), view.frames() - 1))})

    def _tick(self) -> None:
        if not (view := self._view()):
            self.pause()
            return
        self._due += self._clock.lap() * view.frames_per_second() * self.speed
        last = view.frames() - 1 if self._until is None else min(self._until, view.frames() - 1)
        if self._due >= 1:
            self._show(view, min(last, max(view.frame + int(self._due), view.frame_after(1))))
            self._due %= 1
        if view.frame >= last and not self._results.busy:
            self.pause()
