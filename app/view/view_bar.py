"""The row of a tab's named views."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from app.view.view import View
from app.widgets import theme
from compute.core.i18n import _


class ViewBar(QWidget):
    chosen = Signal(str, str)

    def __init__(self, views: Sequence[tuple[str, type[View[Any]]]], current: View[Any]) -> None:
        super().__init__()
        self.offers_choice = len(views) > 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(theme.now.px(4))
        for lab, view in views:
            button = QPushButton(_(view.title))
            button.setProperty("role", "view")
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setChecked(view is type(current))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _on=False, lab=lab, name=view.name: self.chosen.emit(lab, name))
            row.addWidget(button)
        row.addStretch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the names do not fit, the gaps give way first, and then the type shrinks."""
        look, names = theme.now, [button.text() for button in self.findChildren(QPushButton)]
        for size, padding in ((14, 11), (14, 6), (14, 3), (13, 3), (12, 3), (11, 2), (10, 1)):
            words = sum(map(QFontMetrics(look.font(size)).horizontalAdvance, names))
            if words + len(names) * (2 * look.px(padding) + look.px(4) + 3) <= self.width():
                break
        rule = f"font-size: {look.px(size)}px; padding: {look.px(4)}px {look.px(padding)}px;"
        sheet = "" if padding == 11 else f"QPushButton {{ {rule} }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        super().resizeEvent(event)
