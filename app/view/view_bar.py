"""The row of a tab's named views."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from app.view.view import View
from app.widgets import theme
from compute.core.i18n import _

_FITS = ((14, 11), (14, 6), (14, 3), (13, 3), (12, 3), (11, 2), (10, 1))  # Type size and padding.


class ViewBar(QWidget):
    chosen = Signal(str, str)

    def __init__(self, views: Sequence[tuple[str, type[View[Any]]]], current: View[Any]) -> None:
        super().__init__()
        self.offers_choice = len(views) > 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        self._rows = QHBoxLayout(), QHBoxLayout()
        for row in self._rows:
            row.setSpacing(theme.now.px(4))
            row.addStretch()
            column.addLayout(row)
        self._buttons: list[QPushButton] = []
        for lab, view in views:
            button = QPushButton(_(view.title))
            button.setProperty("role", "view")
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setChecked(view is type(current))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _on=False, lab=lab, name=view.name: self.chosen.emit(lab, name))
            self._buttons.append(button)
        self._in_first_row = 0
        self._break_after(len(self._buttons))

    def _break_after(self, count: int) -> None:
        if count != self._in_first_row:
            self._in_first_row = count
            for row, buttons in zip(self._rows, (self._buttons[:count], self._buttons[count:]), strict=True):
                for place, button in enumerate(buttons):
                    row.insertWidget(place, button)

    def _fit(self, buttons: Sequence[QPushButton]) -> tuple[int, int] | None:
        """The largest type and padding with which these names fit in one row."""
        look, names = theme.now, [button.text() for button in buttons]
        for size, padding in _FITS:
            words = sum(map(QFontMetrics(look.font(size)).horizontalAdvance, names))
            if words + len(names) * (2 * look.px(padding) + look.px(4) + 3) <= self.width():
                return size, padding
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the names do not fit, the gaps give way, then the type shrinks, and then the row breaks."""
        look, buttons = theme.now, self._buttons
        count = len(buttons) if self._fit(buttons) else (len(buttons) + 1) // 2
        self._break_after(count)
        size, padding = min(self._fit(row) or _FITS[-1] for row in (buttons[:count], buttons[count:]))
        rule = f"font-size: {look.px(size)}px; padding: {look.px(4)}px {look.px(padding)}px;"
        sheet = "" if padding == 11 else f"QPushButton {{ {rule} }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        super().resizeEvent(event)
