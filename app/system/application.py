"""The QApplication, with what the desktop expects of it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QMessageLogContext, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import resources
from app.system import heap, keyboard, startup, typeface
from compute.core.i18n import _


def _arguments() -> list[str]:
    """macOS sends each argument back as a file to open, even the launcher. Qt drops those that it knows.

    Options are left out, since Qt would take some for its own.
    """
    given = (each.encode(errors="replace").decode() for each in (*sys.orig_argv, *sys.argv))
    return ["slopewise", *(each for each in given if not each.startswith("-"))]


class Application(QApplication):
    file_opened = Signal(Path)  # macOS sends an event where other systems pass an argument.

    def __init__(self) -> None:
        super().__init__(_arguments())
        self.setFont(typeface.with_small_digits(self.font()))
        self.setDesktopFileName("slopewise")
        self.setWindowIcon(QIcon(str(resources.ROOT / "icon.svg")))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


@contextmanager
def fatal_messages_reported() -> Iterator[None]:
    """Qt aborts if it cannot reach the screen, and says why only to a terminal."""
    messages = []

    def take(kind: QtMsgType, _context: QMessageLogContext, text: str) -> None:
        messages.append(text)
        if kind != QtMsgType.QtFatalMsg:
            return
        if startup.lacks_display():
            message = _("There is no display to open a window on. The commands run and render need none.")
            print(f"slopewise: {message}", file=sys.stderr, flush=True)
        else:
            cause = _("No window can be opened: {reason}").format(reason=messages[0])
            startup.report_failure(cause, "\n".join(messages))
        os._exit(1)

    usual = qInstallMessageHandler(take)
    try:
        yield
    finally:
        qInstallMessageHandler(usual)


def application() -> Application:
    if QApplication.instance() is None:
        heap.share_among_threads()
        keyboard.reach_fcitx(os.environ)
        with fatal_messages_reported():
            Application()
    app = cast(Application, QApplication.instance())
    app.setApplicationName("Slopewise")
    # By default, Tab on a Mac passes over buttons and sliders.
    app.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
    if not app.styleSheet():
        app.setStyle("Fusion")
    return app
