"""The monkey's single gestures, each at a random place that a user could reach."""

import random
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QWindow
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from app.lessons.editor.fields import GrowingText
from app.practice.page import PracticePage
from app.shell.driver import Driver
from app.shell.window import Window
from app.system.waiting import wait
from compute.core.i18n import _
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
PROSE = (
    *("Which way?", "The **loss** is $x^2$.", "$$\\frac{a}{b}$$", "$$\\begin{aligned} a &= b \\\\ c"),
    *("$$", "$^$", "It is [[racer1_loss]].", "[[loss]] [[", "學習率 $\\eta$", "One\n\nTwo", "word " * 900),
)
ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down
KEYS = (
    *("Shift+Left", "Shift+Up", "Ctrl+Left", "Ctrl+Right", "Ctrl+Up", "Ctrl+Down", "+", "-", "0"),
    *("Tab", "Tab", "Tab", "Shift+Backtab", "Space", "Space", "Home", "End", "Return", "Esc", "Delete"),
    *("Backspace", "A", "B", "1", "2", "PgDown", "PgDown", "PgUp", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y"),
)
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class Hands:
    def __init__(self, window: Window, seed: int) -> None:
        self.window, self.random, self.watch = window, random.Random(seed), Watch(window)
        self.driver = Driver(window)

    def arrow(self) -> None:
        key = self.random.choice(ARROWS)
        self.watch.note(key.name)
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QApplication.sendEvent(self.focused(), QKeyEvent(kind, key, Modifier.NoModifier))

    def hover(self) -> None:
        handle, at = self.place()
        idle = Button.NoButton, Button.NoButton, Modifier.NoModifier
        QApplication.sendEvent(handle, QMouseEvent(QEvent.Type.MouseMove, at, handle.mapToGlobal(at), *idle))

    def click(self) -> None:
        handle, at = self.place()
        send = self.random.choice([QTest.mouseClick] * 7 + [QTest.mouseDClick])
        button = self.random.choice([Button.LeftButton] * 20 + [Button.RightButton, Button.MiddleButton])
        send(handle, button, self._modifier(), at)

    def wheel(self) -> None:
        notches = self.random.choice([-1, 1, -3, 3, -100, 100])
        QTest.wheelEvent(*self.place(), QPoint(0, 120 * notches), QPoint(), self._modifier())

    def drag(self) -> None:
        """It may leave the window, and a key may be pressed on the way."""
        (handle, at), modifier = self.place(), self._modifier()
        reach = self.random.choice([10, 100, 300, 3000])
        QTest.mousePress(handle, Button.LeftButton, modifier, at)
        for _move in range(2):
            at += QPoint(self.random.randint(-reach, reach), self.random.randint(-reach, reach))
            if self.random.random() < 0.05:
                self.key()
            if isValid(handle):
                QTest.mouseMove(handle, at)
        QTest.mouseRelease(handle if isValid(handle) else self.focused(), Button.LeftButton, modifier, at)

    def key(self) -> None:
        self.press(self.random.choice(KEYS))

    def type(self, within: QWidget | None = None) -> None:
        if (field := self.pick(QLineEdit, QPlainTextEdit, within=within)) is None:
            return
        old = field.text() if isinstance(field, QLineEdit) else ""
        suited = FORMULAS if "x" in old or "w" in old else LISTS if " " in old else NUMBERS
        kinds = [PROSE if isinstance(field, GrowingText) else suited] * 8 + [JUNK, NUMBERS, LISTS]
        self.fill(field, self.random.choice(self.random.choice(kinds)))
        self.press(self.random.choice(["Return"] * 6 + ["Tab", "Esc", "Backspace"]))

    def fill(self, field: QLineEdit | QPlainTextEdit, text: str) -> None:
        self.watch.note(f"{text[:30]!r} in {field.accessibleName()}")
        field.setFocus(Qt.FocusReason.TabFocusReason)
        field.selectAll()
        QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Modifier.NoModifier, text))

    def button(self, within: QWidget | None = None) -> None:
        if button := self.pick(QAbstractButton, within=within):
            self.click_on(button)

    def choose(self, within: QWidget | None = None) -> None:
        if (menu := self.pick(QComboBox, within=within)) is not None and menu.count():
            row = self.random.randrange(menu.count())
            self.watch.note(f"{menu.itemText(row)!r} in {menu.accessibleName()}")
            menu.showPopup()
            menu.view().setCurrentIndex(menu.model().index(row, 0))
            QTest.keyClick(menu.view(), Qt.Key.Key_Return)

    def row(self, within: QWidget | None = None) -> None:
        """Of a list or a table."""
        if items := self.pick(QAbstractItemView, within=within):
            handle, at = self.place(items)
            QTest.mouseClick(handle, Button.LeftButton, Modifier.NoModifier, at)

    def use(self, page: QWidget | None, times: int = 1) -> None:
        """A few of its controls, for as long as it is on show."""
        for _time in range(times):
            if page is None or not isValid(page) or not page.isVisible():
                return
            self.random.choice([self.button] * 3 + [self.type, self.type, self.choose, self.row])(page)
            wait(0)
            self.answer_popup()

    def answer_popup(self, chance: float = 0.8) -> None:
        """It would otherwise take all the input."""
        popup = QApplication.activePopupWidget()
        if popup is not None and self.random.random() < chance:
            self.watch.count(type(popup).__name__)
            if isinstance(popup, QMenu):
                self.choose_in(popup)
            else:
                for key in [*[Qt.Key.Key_Down] * self.random.randrange(12), Qt.Key.Key_Return]:
                    QTest.keyClick(popup.focusWidget() or popup, key)
                self.answer_popup()
        while popup := QApplication.activePopupWidget():
            popup.close()

    def focused(self) -> QWindow:
        modal = QApplication.activeModalWidget()
        return modal.windowHandle() if modal else QApplication.focusWindow() or self.window.windowHandle()

    def press(self, keys: str) -> None:
        self.watch.note(keys)
        if not isinstance(QApplication.activeModalWidget(), QFileDialog):
            chord = QKeySequence(keys)[0]  # type: ignore[index]
            QTest.keyClick(self.focused(), chord.key(), chord.keyboardModifiers())

    def pick(self, *kinds: Any, within: QWidget | None = None) -> Any:
        """A widget that is on show, in the window or in one that it has opened. It is scrolled into sight."""
        root = within or self._front()
        # `findChildren` would make the root keep PySide's wrapper of every scroll bar that it ever held.
        widgets = (each for each in QApplication.allWidgets() if isinstance(each, kinds))
        found = [
            each for each in widgets if each.isVisible() and each.isEnabled() and root.isAncestorOf(each)
        ]
        found.sort(key=lambda each: each.mapTo(root, QPoint()).toTuple())
        return self.driver.scroll_to(self.random.choice(found)) if found else None

    def place(self, widget: QWidget | None = None) -> tuple[QWindow, QPoint]:
        widget = widget or self._target()
        at = QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))
        self.watch.note(f"{type(widget).__name__} {widget.accessibleName()[:30]!r} at {at.toTuple()}")
        return widget.window().windowHandle(), widget.mapTo(widget.window(), at)

    def click_on(self, button: QAbstractButton) -> None:
        self.watch.note(button.text() or button.accessibleName())
        at = button.mapTo(button.window(), button.rect().center())
        QTest.mouseClick(button.window().windowHandle(), Button.LeftButton, Modifier.NoModifier, at)

    def choose_in(self, menu: Any, text: str = "") -> None:
        if not menu.isVisible():
            menu.popup(self.window.geometry().center())
        offered = (each for each in menu.actions() if each.isEnabled() and not each.isSeparator())
        if actions := [each for each in offered if text in ("", each.text())]:
            action = self.random.choice(actions)
            self.watch.note(action.text())
            menu.setActiveAction(action)
            if action.menu():
                self.choose_in(action.menu())
            else:
                QTest.keyClick(menu, Qt.Key.Key_Return)
        else:
            menu.close()

    def command(self, *texts: str) -> None:
        """One of these from its menu, unless it is greyed out."""
        text = _(self.random.choice(texts))
        self.choose_in(next(each for each in self.window.actions() if each.text() == text).parent(), text)
        wait(0)

    def side_windows(self) -> list[QWidget]:
        sides = self.window.presenter.notes, *self.window.findChildren(QDialog, options=DIRECT)
        return [side for side in sides if side is not None and side.isVisible()]

    def practice_page(self) -> PracticePage | None:
        pages = self.window.findChildren(PracticePage, options=DIRECT)
        return next((page for page in pages if page.isVisible()), None)

    def _front(self) -> QWidget:
        page = self.window.presenter.steps.sheet or self.practice_page() or self.window
        return self.random.choice([page, *self.side_windows()])

    def _target(self) -> QWidget:
        panels = [panel for panel in self.window.tab.stage.panels.values() if isValid(panel)]
        chance, widget = self.random.random(), None
        if chance < 0.2:
            widget = self.pick(QAbstractSlider)
        elif chance < 0.85 and (shown := [panel.content for panel in panels if panel.isVisible()]):
            widget = self.random.choice(shown)
        return widget or self._front()

    def _modifier(self) -> Modifier:
        return self.random.choice(
            [Modifier.NoModifier] * 8 + [Modifier.ShiftModifier, Modifier.ControlModifier]
        )
