"""Tells which edits belong to one movement of the hand, so that they undo together."""

import time

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent

WHEEL_PAUSE_SECONDS = 0.5
_SETTLING_SECONDS = 0.05  # The release itself may still make an edit.
_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress
_RELEASES = QEvent.Type.MouseButtonRelease, QEvent.Type.KeyRelease
_ACTING = frozenset((*_PRESSES, *_RELEASES, QEvent.Type.Wheel))


class Gestures(QObject):
    """An event filter for the native window, which sees all input before any widget does."""

    arriving = Signal()  # A click, a key or a turn of the wheel is about to reach its widget.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._number = 0
        self._lasts_until = 0.0
        self._wheeling = False

    def current(self) -> int | None:
        return self._number if time.monotonic() < self._lasts_until else None

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in _ACTING:
            self.arriving.emit()
        if isinstance(event, QKeyEvent) and event.isAutoRepeat():
            return False
        if kind in _PRESSES:
            self._number += 1
            self._lasts_until, self._wheeling = float("inf"), False
        elif kind in (*_RELEASES, QEvent.Type.FocusOut):
            self._lasts_until = min(self._lasts_until, time.monotonic() + _SETTLING_SECONDS)
        elif kind == QEvent.Type.Wheel:
            self._number += not self._wheeling or self.current() is None
            self._lasts_until, self._wheeling = time.monotonic() + WHEEL_PAUSE_SECONDS, True
        return False
