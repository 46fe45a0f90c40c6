"""Waiting while the event loop runs on."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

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


def retire(owner: QObject) -> None:
    """Delete it once no dialog is open. Qt crashes on returning to a deleted control that opened one."""
    if QApplication.activeModalWidget():
        QTimer.singleShot(200, owner, partial(retire, owner))
    else:
        owner.deleteLater()


def take_out(part: QWidget) -> None:
    """Retire it, and let its parent forget it now.

    With no parent at all, Python could free it at once, even under a control whose event is being handled.
    """
    part.hide()
    part.setParent(part.window())
    retire(part)


def aside(work: Callable[[], T]) -> T:
    """Do slow work on a thread, while the window goes on painting."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        wait_until(future.done)
    return future.result()
