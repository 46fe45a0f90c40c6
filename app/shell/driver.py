"""Uses the window with real mouse and key events, for the self-test, the tests and the benchmarks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QScrollArea, QWidget

from app.shell.window import Window
from app.system.waiting import wait, wait_until
from app.view.controls import Control
from app.view.inspector import Fold
from app.view.tab import LabTab
from app.widgets.surface.view3d import SurfaceView3D
from compute.labs.storage import presets

Place = QPoint | QPointF | None  # In the widget's own pixels; None is its centre.
_LEFT, _PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, window: Window) -> None:
        self.window = window

    @property
    def tab(self) -> LabTab:
        return self.window.tab

    @property
    def view(self) -> Any:
        return self.tab.view

    @property
    def scene(self) -> Any:
        return self.tab.document.scene

    def result(self, job: str) -> Any:
        """By name, for tools that treat all labs alike."""
        return slot.value if (slot := self.tab.results.slots.get(job)) else None

    def settle(self) -> None:
        """Wait for the final picture, and fail on any fault in a job."""
        wait(0)
        wait_until(lambda: self.window.settled)
        for _depth in range(4):  # A change of size climbs one level of nested layouts at a time.
            wait(0)
        if faults := self.window.notice.faults:
            raise RuntimeError(faults.pop())

    def open(self, lab: str, view: str = "", preset: str = "") -> Any:
        if preset:
            self.window.tabs.show_scene(presets(lab)[preset])
        if view:
            self.window.show_view(lab, view)
        self.window.tabs.show_lab(lab)
        self.settle()
        return self.view

    def edit(self, changes: Mapping[str, Any]) -> None:
        self.tab.document.edit(changes)
        self.settle()

    def resize(self, width: int, height: int) -> None:
        self.window.resize(width, height)
        self.settle()

    def shot(self, path: Path | str) -> None:
        self.settle()
        wait_until(lambda: not any(view.sharpening for view in self.window.findChildren(SurfaceView3D)))
        if not self.window.grab().save(str(path)):
            raise OSError(f"Cannot write {path}")

    def control(self, key: str) -> Any:
        """The control for a key, unfolded and scrolled into sight."""
        found: list[Control] = [each for each in self.tab.inspector.controls() if each.key == key]
        return self._reveal(max(found, key=lambda each: each.isVisible()))

    def button(self, text: str) -> QAbstractButton:
        """By its text or accessible name."""
        buttons = [*self.window.findChildren(QAbstractButton)]
        found = [each for each in buttons if text in (each.text().replace("&&", "&"), each.accessibleName())]
        on_page = [each for each in found if each.isVisible() or self.tab.inspector.isAncestorOf(each)]
        return self._reveal(max(on_page, key=lambda each: each.isVisible()))

    def command(self, text: str) -> None:
        """From the menus, by its text."""
        next(each for each in self.window.actions() if each.text() == text).trigger()
        self.settle()

    def click(self, widget: QWidget, at: Place = None, double: bool = False) -> None:
        send = QTest.mouseDClick if double else QTest.mouseClick
        send(widget.window().windowHandle(), _LEFT, _PLAIN, self._in_window(widget, at))
        self.settle()

    def drag(self, widget: QWidget, start: Place, end: Place, moves: int = 4) -> None:
        handle = widget.window().windowHandle()
        first, last = self._in_window(widget, start), self._in_window(widget, end)
        QTest.mousePress(handle, _LEFT, _PLAIN, first)
        for move in range(1, moves + 1):
            QTest.mouseMove(handle, first + (last - first) * (move / moves))
            wait(0.015)
        QTest.mouseRelease(handle, _LEFT, _PLAIN, last)
        self.settle()

    def hover(self, widget: QWidget, at: Place = None) -> None:
        QTest.mouseMove(widget.window().windowHandle(), self._in_window(widget, at))
        self.settle()

    def wheel(self, widget: QWidget, notches: int, at: Place = None) -> None:
        QTest.wheelEvent(
            widget.window().windowHandle(), self._in_window(widget, at), QPoint(0, 120 * notches)
        )
        self.settle()

    def press(self, keys: str, settle: bool = True) -> None:
        """Keys as menus name them, such as "Right" or "Ctrl+Z", go to whatever has the focus."""
        chord = QKeySequence(keys)[0]  # type: ignore[index]
        QTest.keyClick(self.window.windowHandle(), chord.key(), chord.keyboardModifiers())
        if settle:
            self.settle()

    def type(self, field: QWidget | None, text: str) -> None:
        """Replace the text of a field, or of the one with the focus, and press Enter."""
        if field is not None:
            self.click(field)
        self.press("Ctrl+A")
        self.press("Backspace")
        for character in text:
            QApplication.sendEvent(
                self.window.windowHandle(), QKeyEvent(QEvent.Type.KeyPress, 0, _PLAIN, character)
            )
        self.press("Return")

    def choose(self, menu: QComboBox, text: str) -> None:
        if (row := menu.findText(text)) < 0:
            raise LookupError(f"The menu has no {text!r}.")
        menu.showPopup()
        items = menu.view()
        items.setCurrentIndex(items.model().index(row, 0))
        QTest.keyClick(items, Qt.Key.Key_Return)
        self.window.activateWindow()
        self.settle()

    def drop(self, *paths: Path, settle: bool = True) -> None:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        at, copy = QPointF(self.window.rect().center()), Qt.DropAction.CopyAction
        QApplication.sendEvent(self.window, QDragEnterEvent(at, copy, data, _LEFT, _PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(at, copy, data, _LEFT, _PLAIN))
        if settle:
            self.settle()

    def scroll_to(self, widget: QWidget) -> QWidget:
        holder = widget.parent()
        while holder is not None and not isinstance(holder, QScrollArea):
            holder = holder.parent()
        if holder is not None:
            holder.ensureWidgetVisible(widget)
        return widget

    def _reveal(self, widget: Any) -> Any:
        if (pane := self.tab.inspector.pane).folded and pane.scroller.isAncestorOf(widget):
            self.click(pane.handle)
        for fold in self.tab.inspector.findChildren(Fold):
            if fold.isAncestorOf(widget):
                fold.header.setChecked(True)
        wait(0.01)
        return self.scroll_to(widget)

    def _in_window(self, widget: QWidget, at: Place) -> QPoint:
        point = widget.rect().center() if at is None else QPointF(at).toPoint()
        return widget.mapTo(widget.window(), point)
