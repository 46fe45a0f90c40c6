"""The keys of a presentation. They come before the window's own."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

from app.lessons.course import Lessons
from app.shell.presenter.presenter import Presenter
from app.shell.presenter.tools import Tools
from app.widgets.surface.canvas import ARROWS

Key, Modifier = Qt.Key, Qt.KeyboardModifier
BLANKING = Key.Key_B, Key.Key_Period


class Keys:
    def __init__(self, presenter: Presenter, tools: Tools, lessons: Lessons) -> None:
        self._presenter, self._tools, self._lessons = presenter, tools, lessons
        self._blanked_at: float | None = None  # If that was the last key.

    def take(self, event: QKeyEvent) -> bool:
        """False if the key is left for the window."""
        presenter, key = self._presenter, event.key()
        blanked_at, self._blanked_at = self._blanked_at, None
        if (steps := presenter.steps.open_list) is not None:
            steps.keyPressEvent(event)
        elif event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier | Modifier.MetaModifier):
            return False
        elif presenter.active and key in BLANKING:
            if not event.isAutoRepeat():
                self._blank_or_list(blanked_at)
        elif action := self._action(event):
            action()
            if self._tools.bar is not None:
                self._tools.bar.show_state()
        else:
            return False
        return True

    def turn_page(self, direction: int) -> bool:
        """False if the clicker's press is left for the lesson."""
        presenter, self._blanked_at = self._presenter, None
        if (steps := presenter.steps.open_list) is not None:
            steps.move_by(direction)
        elif not presenter.blank.isHidden():
            presenter.blank.hide()
        else:
            if presenter.active:
                self._tools.glass.stop_pointing()
            return False
        return True

    def _blank_or_list(self, blanked_at: float | None) -> None:
        """A clicker has no button to spare, so a double press of this one opens the list of steps."""
        now, quick = time.monotonic(), QGuiApplication.styleHints().mouseDoubleClickInterval() / 1000
        if blanked_at is not None and now - blanked_at < quick and self._lessons.player is not None:
            self._presenter.blank.hide()
            self._presenter.steps.toggle()
        else:
            self._presenter.toggle_blank()
            self._blanked_at = now if self._presenter.blank.isVisible() else None

    def _action(self, event: QKeyEvent) -> Callable[[], object] | None:
        presenter, player, key = self._presenter, self._lessons.player, event.key()
        name = QKeySequence(key).toString()
        if not presenter.active and name not in ("G", "End"):
            return None
        commands = (each for each in self._tools.commands() if each.key_name == name and each.applies())
        if command := next(commands, None):
            return (lambda: None) if event.isAutoRepeat() else command.run
        if not presenter.active:
            return None
        glass = self._tools.glass
        if key in ARROWS and event.modifiers() & Modifier.ShiftModifier:
            return partial(glass.nudge, ARROWS[key][0], -ARROWS[key][1])
        if Key.Key_1 <= key <= Key.Key_9 and player and not player.predicting:
            return partial(self._start_number, event)
        actions: dict[int, Callable[[], object]] = {
            Key.Key_Plus: partial(glass.grow, 1),
            Key.Key_Equal: partial(glass.grow, 1),
            Key.Key_Minus: partial(glass.grow, -1),
            Key.Key_Backspace: partial(glass.erase, only_last=True),
        }
        if glass.in_use:
            actions[Key.Key_Escape] = glass.put_tools_down
        return actions.get(key)

    def _start_number(self, event: QKeyEvent) -> None:
        self._presenter.steps.toggle()
        self.take(event)
