"""A message that floats over the window and blocks nothing."""

import logging
import traceback
from collections.abc import Callable
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.labels import label
from compute.core.i18n import _

MAX_CHARACTERS = 600
LEAST_WIDTH = 520  # Of a long text, however narrow the room.
Action = tuple[str, Callable[[], object]]  # A button's text, and what it does.


class Notice(QFrame):
    offer_dismissed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("notice")
        self.faults: list[str] = []
        self.standing: tuple[str, Action] | None = None
        self._window = window
        # Where it may float, and whether at the foot of that room.
        self.room: Callable[[], tuple[QRect, bool]] = lambda: (window.rect(), False)
        self._bad = False
        self._label = label()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._action: Callable[[], object] = self.hide
        self.button = QPushButton()
        self.button.clicked.connect(self._act)
        close = icon_button("close", _("Dismiss"))
        close.clicked.connect(self._dismiss)
        row = QHBoxLayout(self)
        row.addWidget(self._label, 1)
        row.addWidget(self.button)
        row.addWidget(close)
        self._timer = QTimer(self, singleShot=True, interval=9000)
        self._timer.timeout.connect(self._end)
        window.installEventFilter(self)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    @property
    def warning(self) -> bool:
        """Whether bad news is on show."""
        return self._bad and not self.isHidden()

    def say(
        self,
        text: str,
        bad: bool = False,
        lasting: bool = False,
        action: Action | None = None,
    ) -> None:
        self._label.setText(text[:MAX_CHARACTERS])
        self._bad = bad
        self.setStyleSheet(f"#notice {{ border-color: {theme.now.bad if bad else theme.now.accent}; }}")
        self.button.setVisible(action is not None)
        if action:
            self.button.setText(action[0])
            self._action = action[1]
        self._timer.stop()
        if not lasting:
            self._timer.start()
        self.show()
        self.place()

    def stand(self, text: str, action: Action) -> None:
        """An offer that comes back after other notices, until it is taken or dismissed."""
        self.standing = text, action
        if not self.warning:
            self.say(text, lasting=True, action=action)

    def stand_down(self) -> None:
        if standing := self.standing:
            self.standing = None
            self.withdraw(standing[0])

    def withdraw(self, text: str) -> None:
        if self.text() == text[:MAX_CHARACTERS]:
            self._end()

    def report_exception(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self.report_fault("".join(traceback.format_exception(kind, error, trace)))

    def report_fault(self, details: str) -> None:
        logging.error("%s", details)
        self.faults = [*self.faults[-19:], details]
        self.say(
            _("Something went wrong inside Slopewise. Your work is safe, and Undo may get you past it."),
            bad=True,
            action=(_("Copy details"), lambda: QGuiApplication.clipboard().setText(details)),
        )

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.place()
        return False

    def _act(self) -> None:
        action = self._action
        self._end()
        action()

    def _dismiss(self) -> None:
        if self.standing and self.text() == self.standing[0]:
            self.offer_dismissed.emit()
        self._end()

    def _end(self) -> None:
        self._bad = False
        if self.standing and self.text() != self.standing[0]:
            self.stand(*self.standing)
        else:
            self.standing = None
            self.hide()

    def place(self) -> None:
        if self.isHidden():
            return
        px, (room, at_foot) = theme.now.px, self.room()
        self._label.ensurePolished()
        words = self._label.fontMetrics().size(0, self._label.text()).width()
        extras = px(80) + (0 if self.button.isHidden() else self.button.sizeHint().width())
        width = min(words + extras, px(820), max(room.width() - px(20), px(LEAST_WIDTH)))
        height = max(self.heightForWidth(width), px(48))
        left = max(px(10), min(room.center().x() - width // 2, self._window.width() - width - px(10)))
        self.setGeometry(left, room.bottom() - height - px(10) if at_foot else room.top(), width, height)
        self.raise_()
