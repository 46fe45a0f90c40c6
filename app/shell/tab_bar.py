"""The bar across the top: the home page, the labs' names, and the main commands on the right."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QWidget

from app.system.keyboard import as_printed
from app.system.waiting import retire
from app.widgets import theme
from app.widgets.controls.icons import icon
from app.widgets.controls.inputs import push_button
from compute.core.i18n import _
from compute.labs.registry import LABS

HOME = "home"
MARGIN, ICON, LEAST_GAP = 10, 18, 13


class Tool(NamedTuple):
    icon: str
    text: str
    keys: str
    run: Callable[[], object]


def tabbed_labs() -> list[str]:
    return [lab.name for lab in LABS.values() if not lab.host]


class TabBar(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QPushButton] = {}  # By lab, and the home page's.
        self.places: QWidget | None = None
        self._tools: list[QPushButton] = []
        self._row = QHBoxLayout(self)

    def build(self, home: Tool, tools: Sequence[Tool], places: QWidget | None = None) -> None:
        """When room is short, the tools lose their words: the last first, then `home`, then the first.

        In a low window, `places` stands in for the labs' names.
        """
        self.places = places
        while item := self._row.takeAt(0):
            if widget := item.widget():
                widget.hide()
                retire(widget)
        margin = theme.now.px(MARGIN)
        self._row.setContentsMargins(margin, 0, margin, 0)
        self._row.setSpacing(0)
        self.buttons = {HOME: self._add_tool(home)}
        if places:
            self._row.addWidget(places)
        for name in () if places else tabbed_labs():
            self.buttons[name] = self._add(_(LABS[name].title))
            self.buttons[name].clicked.connect(lambda _on=False, name=name: self.chosen.emit(name))
        for button in self.buttons.values():
            button.setCheckable(True)
        self._row.addStretch(1)
        first, *others = map(self._add_tool, tools)
        self._tools = [first, self.buttons[HOME], *others]
        self._fit()
        # Qt would show them a turn later. A menu bar that measures this one before then gives it no room.
        for widget in filter(None, (places, *self.buttons.values(), *self._tools)):
            widget.show()

    def show_current(self, place: str) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == place)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if self.buttons:
            self._fit()

    def _add(self, text: str) -> QPushButton:
        button = push_button(text, "tab")
        button.setAccessibleName(text)
        button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum)  # Chinese is taller.
        self._row.addWidget(button)
        return button

    def _add_tool(self, tool: Tool) -> QPushButton:
        button = self._add(tool.text)
        button.setIcon(icon(tool.icon))
        button.setIconSize(QSize(1, 1) * theme.now.px(ICON))
        button.setToolTip(f"{tool.text} ({as_printed(tool.keys)})")
        button.clicked.connect(lambda: tool.run())
        return button

    def _fit(self) -> None:
        """The gaps give way first, then the tools' words, and then the type shrinks."""
        look, tools = theme.now, self._tools
        buttons = [*dict.fromkeys([*self.buttons.values(), *tools])]
        if self.places:
            self.setStyleSheet("QPushButton { padding: 0; }")
            for button in buttons:
                button.setText("")
                button.setFixedWidth(look.px(2 * ICON))
            return
        choices = [(16, count) for count in range(len(tools), 0, -1)] + [(15, 1), (14, 1)]
        for size, worded in choices + [(size, 0) for size in range(15, 9, -1)]:
            metrics = QFontMetrics(look.font(size))
            texts = {
                button: "" if button in tools[worded:] else button.accessibleName() for button in buttons
            }
            widths = {
                button: metrics.horizontalAdvance(text) + look.px(ICON + 4) * (button in tools)
                for button, text in texts.items()
            }
            gap = (self.width() - 2 * look.px(MARGIN) - sum(widths.values())) // len(buttons)
            if gap >= look.px(LEAST_GAP * size / 16):
                break
        self.setStyleSheet(
            f"QPushButton {{ font-size: {look.px(size)}px; padding-left: 0; padding-right: 0; }}"
        )
        for button in buttons:
            button.setText(texts[button])
            button.setFixedWidth(widths[button] + max(0, min(gap, look.px(26))))
