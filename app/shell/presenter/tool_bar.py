"""The bar of tools that comes to the edge of the presentation while the mouse moves."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from app.shell.presenter.command import Command
from app.widgets import theme
from app.widgets.controls.icons import icon

STAY_MS = 2000


class ToolBar(QFrame):
    """The tools' names are shown the first time and under the mouse. Else there are only icons and keys."""

    def __init__(self, window: QWidget, commands: Sequence[Command], compact: bool, introduce: bool) -> None:
        """A `compact` bar has only icons until it is pointed at, as more would cover the axis's numbers."""
        super().__init__(window)
        px = theme.now.px
        self.setObjectName("card")
        self.setStyleSheet(
            f"QPushButton {{ border-color: transparent; text-align: left; padding: {px(4)}px; }}"
        )
        self._compact, self._named = compact, introduce and not compact
        self._buttons: list[tuple[Command, QPushButton]] = []
        column = QVBoxLayout(self)
        column.setContentsMargins(*[px(2)] * 4)
        column.setSpacing(0)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        for command in commands:
            button = QPushButton(icon(command.icon), "")
            button.setCheckable(command.is_on is not None)
            button.setIconSize(QSize(1, 1) * px(17))
            button.setAccessibleName(command.title)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(partial(self._run, command))
            column.addWidget(button)
            self._buttons.append((command, button))
        self.leaving = QTimer(self, singleShot=True, interval=STAY_MS)
        self.leaving.timeout.connect(self._leave)
        self.hide()

    def appear(self) -> None:
        if self.isHidden():
            self.show_state()
            self.show()
            self.raise_()
        for command, button in self._buttons:  # There may be ink now, or a run may have ended.
            button.setEnabled(command.applies())
        self.leaving.start()

    def show_state(self) -> None:
        for command, button in self._buttons:
            key = "" if self._compact else f" {command.key_name}"
            button.setText(f" {command.title} ({command.key_name})" if self._named else key)
            button.setChecked(bool(command.is_on and command.is_on()))
            button.setEnabled(command.applies())
        self.adjustSize()
        self.move(theme.now.px(2), max(0, (self.window().height() - self.height()) // 5))

    def enterEvent(self, _event: QEnterEvent) -> None:
        self._named = True
        self.show_state()

    def leaveEvent(self, _event: QEvent) -> None:
        self._named = False
        self.show_state()
        self.leaving.start()

    def _run(self, command: Command, _checked: bool = False) -> None:
        command.run()
        self.show_state()

    def _leave(self) -> None:
        if not self.underMouse():
            self._named = False
            self.hide()
