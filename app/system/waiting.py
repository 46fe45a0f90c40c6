"""Waiting while the event loop runs on."""

import gc
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

T = TypeVar("T")


def wait(seconds: float) -> None:
    """Run the event loop. Unlike `QTest.qWait` it lets the thread that reads the worker's pipe run."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_until(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came within {seconds} s.")
        wait(0.002)


@contextmanager
def collecting_between_events() -> Iterator[None]:
    """For widgets that are built where no `IdleWork` runs.

    Left to itself, Python may collect a widget in the middle of a `connect`. That waits for ever if the
    widget's destructor needs the lock that `connect` holds.
    """
    was_enabled, timer = gc.isenabled(), QTimer(interval=500)
    gc.disable()
    timer.timeout.connect(lambda: gc.collect(0))
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        if was_enabled:
            gc.collect(1)
            gc.enable()


def retire(owner: QObject) -> None:
    """Delete it once no dialog is open. Qt crashes on returning to a deleted control that opened one."""
    if QApplication.activeModalWidget():
        QTimer.singleShot(200, owner, partial(retire, owner))
    else:
        owner.deleteLater()


def aside(work: Callable[[], T]) -> T:
    """Do slow work on a thread, while the window goes on painting."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        wait_until(future.done)
    return future.result()
