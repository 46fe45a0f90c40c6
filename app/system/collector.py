"""Collects garbage between events, a little at a time.

Left to itself, Python may collect a widget in the middle of a `connect`, which waits for ever if the widget's
destructor needs the lock that `connect` holds. It may also collect on a thread where Qt's objects must not be
destroyed.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QTimer

from app.system import heap

REST_MS = 250
YOUNG_OBJECTS = 5000  # Fewer are not worth a collection.
OVERDUE_OBJECTS = 100_000  # With fewer, a collection waits for a quiet moment.
SWEEPS = 3  # Of one generation, to each of the next. With more, old pages pile up and take long to free.


class Collector(QTimer):
    def __init__(self, parent: QObject | None = None, is_quiet: Callable[[], bool] = lambda: True) -> None:
        super().__init__(parent, interval=REST_MS)
        self._is_quiet, self._untrimmed = is_quiet, False
        gc.disable()
        self.timeout.connect(self._sweep)
        self.start()

    def _sweep(self) -> None:
        young, young_sweeps, older_sweeps = gc.get_count()
        if young < OVERDUE_OBJECTS and not self._is_quiet():
            return
        if self._untrimmed:
            self._untrimmed = False
            heap.trim()
        elif older_sweeps >= SWEEPS:
            self._untrimmed = True
            gc.collect(2)
        elif young > YOUNG_OBJECTS:
            gc.collect(int(young_sweeps >= SWEEPS - 1))


@contextmanager
def collecting_between_events() -> Iterator[None]:
    """For widgets that are built outside the main window."""
    was_enabled, collector = gc.isenabled(), Collector()
    try:
        yield
    finally:
        collector.stop()
        if was_enabled:
            gc.collect(1)
            gc.enable()
