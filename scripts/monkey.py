"""Send seeded random clicks, drags, keys and junk to the real window, and list every distinct fault.

The monkey does not wait for the picture, so a seed repeats its choices only as far as timing allows.
"""

import argparse
import faulthandler
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDrag, QKeyEvent, QKeySequence, QMouseEvent, QWindow
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QProgressDialog,
    QWidget,
)
from shiboken6 import isValid

from app.document import preferences
from app.shell.driver import Driver
from app.shell.idle_work import IdleWork
from app.shell.launch import new_window
from app.shell.window import Window
from app.system.application import application
from app.system.waiting import wait, wait_until
from app.view.tab import views_of
from app.worker.link import WorkerLink
from compute.labs.registry import LABS
from scripts import memory
from scripts.watch import Watch

NUMBERS = (
    *("0", "1", "2", "3", "5", "8", "17", "100", "1000", "-1", "-0", "0.5", "0,5", "0.999999", "1,250"),
    *("1e-9", "1e-300", "5e-324", "1e6", "1e18", "1e300", "-1e300", "1e999", "9" * 30, "nan", "inf"),
)
LISTS = "1, 1", "0, 0", "2, 3, 1", "1", "2, 16, 16, 2", "-1e300, 1e300", "1, 2, 4, 8", "0 0 0", "(1; 2)"
FORMULAS = (
    *("0", "7", "x", "y", "x*y", "1/x", "1/(x-y)", "1/0", "0/0", "log(x)", "sqrt(x*y)", "sqrt(-1-x^2)"),
    *("tan(x*y)", "abs(x)+abs(y)", "max(x,y)", "relu(x)", "exp(x^2*y^4)", "exp(exp(exp(x)))", "x^y"),
    *("1e300*x^2", "1e-300*x*y", "1e308*x-1e308*y", "1e15+x", "sin(1e9x)", "-x^2-y^2", "x^2+", "((x"),
)
JUNK = (
    "",
    " ",
    "-",
    ".",
    "1e",
    "abc",
    "<b>x</b>",
    "&amp;",
    "{0} %s",
    "$\\frac{$",
    "[[x]]",
    "損失",
    "😀",
    "x" * 500,
)
ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down
KEYS = (
    *("Shift+Left", "Shift+Up", "Ctrl+Left", "Ctrl+Right", "Ctrl+Up", "Ctrl+Down", "+", "-", "0"),
    *("Tab", "Tab", "Tab", "Shift+Backtab", "Space", "Space", "Home", "End", "Return", "Esc", "Delete"),
    *("Backspace", "A", "B", "1", "2", "PgDown", "PgDown", "PgUp", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y"),
)
SHORTCUTS = "F5", "F6", "Ctrl+D", "Ctrl+=", "Ctrl+-", "Ctrl+0", "Ctrl+L", "Ctrl+Shift+R", "Ctrl+Shift+C"
QUERIES = "saddle", "adam", "学习率", "η", "what is a batch?", "a", "过拟合 test"
SIZES = (800, 560), (1024, 768), (1280, 720), (1920, 1080), (800, 1080), (1920, 560)
REST_EVERY = 5000
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier


class Monkey(QObject):
    def __init__(self, window: Window, seed: int, scratch: Path) -> None:
        super().__init__(window)
        self.window, self.random, self.scratch = window, random.Random(seed), scratch
        self.watch = Watch(window)
        self.done: Counter[str] = Counter()
        self._weights: dict[Callable[[], None], float] = {
            self.arrow: 400,
            self.key: 120,
            self.hover: 400,
            self.click: 100,
            self.wheel: 40,
            self.drag: 40,
            self.type: 45,
            self.button: 25,
            self.choose: 12,
            self.view: 4,
            self.home: 1.5,
            self.search: 1.5,
            self.guide: 2,
            self.reset: 3,
            self.menu: 2,
            self.shortcut: 1.5,
            self.resize: 1,
            self.drop: 1,
            self.lesson: 0.7,
            self.kill: 0.2,
        }
        self._fill_scratch()
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        self._answering = QTimer(self, interval=40)
        self._answering.timeout.connect(self._answer_dialog)

    def run(self, actions: int) -> None:
        self.window.installEventFilter(self)
        self._answering.start()
        with self.watch:
            for _number in range(actions):
                action = self.random.choices(list(self._weights), list(self._weights.values()))[0]
                self.done[action.__name__] += 1
                with self.watch.action(self.done.total(), action.__name__):
                    self._tidy()
                    action()
                    if action not in (self.arrow, self.hover):  # These pile up, as on a slow computer.
                        wait(0)
                        self.watch.look(closely=self.random.random() < 0.03)
        self._answering.stop()
        self.window.removeEventFilter(self)

    def rest(self) -> None:
        for side in self._all_sides():
            side.close()
        with self.watch, self.watch.action(self.done.total() + 1, "rest"):
            memory.come_to_rest(self.window)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if quitting := event.type() == QEvent.Type.Close:
            event.ignore()
        return quitting

    def arrow(self) -> None:
        key = self.random.choice(ARROWS)
        self.watch.note(key.name)
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QApplication.sendEvent(self._focused(), QKeyEvent(kind, key, Modifier.NoModifier))

    def key(self) -> None:
        self._press(self.random.choice(KEYS))

    def shortcut(self) -> None:
        self._press(self.random.choice(SHORTCUTS))

    def reset(self) -> None:
        self._press("Ctrl+R")

    def hover(self) -> None:
        handle, at = self._place()
        idle = Button.NoButton, Button.NoButton, Modifier.NoModifier
        QApplication.sendEvent(handle, QMouseEvent(QEvent.Type.MouseMove, at, handle.mapToGlobal(at), *idle))

    def click(self) -> None:
        handle, at = self._place()
        send = self.random.choice([QTest.mouseClick] * 7 + [QTest.mouseDClick])
        button = self.random.choice([Button.LeftButton] * 20 + [Button.RightButton, Button.MiddleButton])
        send(handle, button, self._modifier(), at)

    def wheel(self) -> None:
        notches = self.random.choice([-1, 1, -3, 3, -100, 100])
        QTest.wheelEvent(*self._place(), QPoint(0, 120 * notches), QPoint(), self._modifier())

    def drag(self) -> None:
        """It may leave the window, and a key may be pressed on the way."""
        (handle, at), modifier = self._place(), self._modifier()
        reach = self.random.choice([10, 100, 300, 3000])
        QTest.mousePress(handle, Button.LeftButton, modifier, at)
        for _move in range(2):
            at += QPoint(self.random.randint(-reach, reach), self.random.randint(-reach, reach))
            if self.random.random() < 0.05:
                self.key()
            if isValid(handle):
                QTest.mouseMove(handle, at)
        QTest.mouseRelease(handle if isValid(handle) else self._focused(), Button.LeftButton, modifier, at)

    def type(self) -> None:
        if field := self._pick(QLineEdit, QPlainTextEdit):
            old = field.text() if isinstance(field, QLineEdit) else ""
            suited = FORMULAS if "x" in old or "w" in old else LISTS if " " in old else NUMBERS
            text = self.random.choice(self.random.choice([suited] * 8 + [JUNK, NUMBERS, LISTS]))
            self.watch.note(f"{text[:30]!r} in {field.accessibleName()}")
            field.setFocus()
            field.selectAll()
            QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Modifier.NoModifier, text))
            self._press(self.random.choice(["Return"] * 6 + ["Tab", "Esc", "Backspace"]))

    def button(self) -> None:
        if button := self._pick(QAbstractButton):
            self._click_on(button)

    def choose(self) -> None:
        if (menu := self._pick(QComboBox)) and menu.count():
            row = self.random.randrange(menu.count())
            self.watch.note(f"{menu.itemText(row)!r} in {menu.accessibleName()}")
            menu.showPopup()
            menu.view().setCurrentIndex(menu.model().index(row, 0))
            QTest.keyClick(menu.view(), Qt.Key.Key_Return)

    def view(self) -> None:
        """Each view is as likely as any other, however many its lab has."""
        lab, view = self.random.choice([(lab, view) for lab in LABS.values() for view in views_of(lab)])
        if self.window.lessons.player and self.random.random() < 0.4:
            self.window.lessons.leave()
        self.window.presenter.stop()
        hosts = [each.name for each in LABS.values() if not each.host]
        self._press(f"Ctrl+{hosts.index(lab.host or lab.name) + 1}")
        self.window.tab.view_chosen.emit(lab.name, view.name)
        self.watch.await_picture()

    def home(self) -> None:
        self._press("Ctrl+Shift+H")
        self._use(self.window.home)

    def search(self) -> None:
        self._press("Ctrl+K")
        text = self.random.choice(self.random.choice([QUERIES, QUERIES, JUNK]))
        self.watch.note(repr(text[:30]))
        QApplication.sendEvent(self._focused(), QKeyEvent(QEvent.Type.KeyPress, 0, Modifier.NoModifier, text))
        for _press in range(self.random.randrange(3)):
            self._press(self.random.choice(["Down", "Up", "PgDown"]))
        self._press(self.random.choice(["Return"] * 4 + ["Esc", "Tab"]))

    def guide(self) -> None:
        self._press(self.random.choice(["F1", "Ctrl+G"]))
        for _click in range(self.random.randrange(4)):
            self._use(self.window.navigation.guide)

    def _use(self, page: QWidget) -> None:
        """Scroll to one of its buttons and click it, perhaps before the page is whole."""
        wait(self.random.choice([0, 0.1]))
        if button := self._pick(QAbstractButton, within=page):
            Driver(self.window).scroll_to(button)
            self._click_on(button)

    def menu(self) -> None:
        self._choose_in(self.random.choice(self.window.menuBar().actions()).menu())

    def lesson(self) -> None:
        """The Lessons menu, and then the clicker."""
        self._choose_in(self.window.menuBar().actions()[4].menu())
        for _step in range(self.random.randrange(12)):
            self._press("PgDown")

    def resize(self) -> None:
        size = self.random.choice([*SIZES, (self.random.randint(800, 1400), self.random.randint(560, 900))])
        self.watch.note(size)
        self.window.resize(*size)

    def drop(self) -> None:
        paths = self.random.sample(sorted(self.scratch.iterdir()), self.random.randint(1, 2))
        self.watch.note([path.name for path in paths])
        Driver(self.window).drop(*paths, settle=False)

    def kill(self) -> None:
        self.window.link.worker.process.kill()

    def _focused(self) -> QWindow:
        return QApplication.focusWindow() or self.window.windowHandle()

    def _press(self, keys: str) -> None:
        self.watch.note(keys)
        chord = QKeySequence(keys)[0]  # type: ignore[index]
        QTest.keyClick(self._focused(), chord.key(), chord.keyboardModifiers())

    def _modifier(self) -> Modifier:
        return self.random.choice(
            [Modifier.NoModifier] * 8 + [Modifier.ShiftModifier, Modifier.ControlModifier]
        )

    def _pick(self, *kinds: Any, within: QWidget | None = None) -> Any:
        """A widget that is on show, in the window or in one that it has opened."""
        root = within or self.random.choice([self.window.centralWidget(), *self._side_windows()])
        # `findChildren` would make the root keep PySide's wrapper of every scroll bar that it ever held.
        widgets = (each for each in QApplication.allWidgets() if isinstance(each, kinds))
        found = [each for each in widgets if each.isVisible() and root.isAncestorOf(each)]
        found.sort(key=lambda each: each.mapTo(root, QPoint()).toTuple())
        widget = self.random.choice(found) if found else None
        if widget and self.window.tab.drawn and self.window.tab.inspector.isAncestorOf(widget):
            self.window.tab.inspector.pane.scroller.ensureWidgetVisible(widget)
        return widget

    def _side_windows(self) -> list[QWidget]:
        sides = (self.window.presenter.notes,)
        return [side for side in sides if side is not None and side.isVisible()]

    def _all_sides(self) -> list[QWidget]:
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        return [*self._side_windows(), *self.window.findChildren(QDialog, options=direct)]

    def _place(self) -> tuple[QWindow, QPoint]:
        panels = [panel for panel in self.window.tab.stage.panels.values() if isValid(panel)]
        chance, widget = self.random.random(), None
        if chance < 0.2:
            widget = self._pick(QAbstractSlider)
        elif chance < 0.85 and (shown := [panel.content for panel in panels if panel.isVisible()]):
            widget = self.random.choice(shown)
        widget = widget or self.random.choice([self.window.centralWidget(), *self._side_windows()])
        at = QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))
        self.watch.note(f"{type(widget).__name__} {widget.accessibleName()[:30]!r} at {at.toTuple()}")
        return widget.window().windowHandle(), widget.mapTo(widget.window(), at)

    def _click_on(self, button: QAbstractButton) -> None:
        self.watch.note(button.text() or button.accessibleName())
        at = button.mapTo(button.window(), button.rect().center())
        QTest.mouseClick(button.window().windowHandle(), Button.LeftButton, Modifier.NoModifier, at)

    def _choose_in(self, menu: Any) -> None:
        if not menu.isVisible():
            menu.popup(self.window.geometry().center())
        if actions := [each for each in menu.actions() if each.isEnabled() and not each.isSeparator()]:
            action = self.random.choice(actions)
            self.watch.note(action.text())
            menu.setActiveAction(action)
            if action.menu():
                self._choose_in(action.menu())
            else:
                QTest.keyClick(menu, Qt.Key.Key_Return)

    def _tidy(self) -> None:
        """Menus and side windows would otherwise take all the input. There may be no window manager."""
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QMenu) and self.random.random() < 0.1:
            self._choose_in(popup)
        while popup := QApplication.activePopupWidget():
            popup.close()
        if self.random.random() < 0.02:
            self.window.navigation.close_search()
            self.window.navigation.close_guide()
            for side in self._all_sides():
                side.close()
        if not (active := QApplication.activeWindow()) or not active.isVisible():
            self.window.activateWindow()

    def _answer_dialog(self) -> None:
        """Random input never reaches a file dialog: it is cancelled, or given a scratch path."""
        QDrag.cancel()  # Dragging selected text would wait for a real mouse.
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog):
            if self.random.random() < 0.1:
                dialog.cancel()
        elif isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            if self.random.random() < 0.6:
                saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
                wants_folder = dialog.fileMode() == QFileDialog.FileMode.Directory
                paths: Sequence[Path] = [
                    path for path in sorted(self.scratch.iterdir()) if path.is_dir() == wants_folder
                ]
                path = self.scratch / f"saved-{self.done.total()}" if saving else self.random.choice(paths)
                dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
                dialog.findChildren(QLineEdit, "fileNameEdit")[0].setText(str(path))
                dialog.accept()
            else:
                dialog.reject()
        elif isinstance(dialog, QDialog):
            dialog.done(self.random.randint(0, 1))

    def _fill_scratch(self) -> None:
        for corners, name in enumerate(("<b>cats & dogs", "=寶可夢"), 3):
            folder = self.scratch / (name.replace("<b>", "") if sys.platform == "win32" else name)
            folder.mkdir()
            for turn in range(4):
                picture = Image.new("L", (60, 60), "white")
                ImageDraw.Draw(picture).regular_polygon((30, 30, 10 + 5 * turn), corners, 20 * turn, "black")
                picture.save(folder / f"{turn}.png")
        (self.scratch / "empty").mkdir()
        picture.save(self.scratch / "picture.png")
        rows = "".join(f"{row % 7},{row * row % 5},{'ab'[row % 2]}\n" for row in range(40))
        (self.scratch / "examples.csv").write_text(f"u,v,label\n{rows}")
        (self.scratch / "counts.csv").write_text("class,edges\na,10\nb,10\n")
        (self.scratch / "broken.slopewise").write_text("lab = ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
        os.environ["SLOPEWISE_HOME"] = home
        application()
        preferences.add_recent(Path(scratch, "broken.slopewise"))  # File dialogs then start there.
        link = WorkerLink()
        window = new_window(link, (1024, 768))
        window.activateWindow()
        wait_until(window.isActiveWindow)
        window.autosave.start()
        IdleWork(window)
        monkey = Monkey(window, options.seed, Path(scratch))
        print(f"Seed {options.seed}", flush=True)
        readings = []
        while (left := options.actions - monkey.done.total()) > 0:
            monkey.run(min(left, 1000))
            print(
                f"{monkey.done.total():,} actions, {len(monkey.watch.faults)} distinct faults,",
                f"{time.process_time():.0f} s of CPU, window {memory.megabytes(os.getpid())} MB,",
                f"worker {memory.megabytes(link.worker.process.pid)} MB",
                flush=True,
            )
            if monkey.done.total() % REST_EVERY == 0:
                monkey.rest()
                readings.append(memory.megabytes(os.getpid()))
                print(f"At rest: window {readings[-1]} MB, {len(QApplication.allWidgets())} widgets")
        print(dict(monkey.done))
        link.close()
    growth = memory.growth(readings) if len(readings) >= memory.FEWEST_READINGS else 0
    if growth:
        print(f"Over the second half, the window's memory at rest changed by {growth:+.1%}.")
    return bool(monkey.watch.faults) or growth > memory.LEVEL


if __name__ == "__main__":
    sys.exit(main())
