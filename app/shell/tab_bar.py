"""The labs' names across the top, with the main commands on the right."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QPushButton, QSizePolicy

from app.system.waiting import retire
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from compute.core.i18n import _
from compute.labs.registry import LABS


class TabBar(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QPushButton] = {}
        self._row = QHBoxLayout(self)

    def build(self, commands: Sequence[tuple[str, QMenu | Callable[[], object]]]) -> None:
        while item := self._row.takeAt(0):
            if widget := item.widget():
                widget.hide()
                retire(widget)
        px = theme.now.px
        self._row.setContentsMargins(px(14), 0, px(14), 0)
        self._row.setSpacing(0)
        for lab in LABS.values():
            if not lab.host:
                button = self.buttons[lab.name] = self._add(_(lab.title))
                button.setCheckable(True)
                button.clicked.connect(lambda _on=False, name=lab.name: self.chosen.emit(name))
        self._row.addStretch(1)
        for text, action in commands:
            button = self._add(text)
            run = partial(self._drop_down, button, action) if isinstance(action, QMenu) else action
            button.clicked.connect(lambda _on=False, run=run: run())

    def show_current(self, lab: str) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == lab)

    def _drop_down(self, button: QPushButton, menu: QMenu) -> None:
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _add(self, text: str) -> QPushButton:
        button = push_button(text, "tab")
        self._row.addWidget(button, 100)
        button.ensurePolished()
        button.setMaximumWidth(button.sizeHint().width() + theme.now.px(20))  # The gaps give way first.
        return button
