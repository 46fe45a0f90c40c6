"""Columns of controls that follow the draft, and show only what the step in hand needs."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from app.lessons.editor.desk import Desk
from app.widgets import theme
from app.widgets.controls.icons import icon, icon_button
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label, tooltip

W = TypeVar("W", bound=QWidget)
When = Callable[[], object]


def button(text: str, action: Callable[[], object], role: str = "link", tip: str = "") -> QPushButton:
    made = push_button(text, role)
    made.setToolTip(tooltip(tip))
    made.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
    made.clicked.connect(lambda: action())
    return made


class Form(QFrame):
    def __init__(self, desk: Desk, across: bool = False) -> None:
        super().__init__()
        self.desk, self.draft = desk, desk.draft
        self.box = QHBoxLayout(self) if across else QVBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(theme.now.px(5))
        self.parts: list[tuple[QWidget, When | None]] = []

    def add(self, part: W, when: When | None = None, stretch: int = 0) -> W:
        """It is on show, and reads the draft, only `when` that is true."""
        self.box.addWidget(part, stretch)
        self.parts.append((part, when))
        return part

    def row(self, when: When | None = None) -> "Form":
        return self.add(Form(self.desk, across=True), when)

    def group(self, when: When | None = None) -> "Form":
        return self.add(Form(self.desk), when)

    def card(self, when: When | None = None) -> "Form":
        card = self.group(when)
        card.setObjectName("card")
        card.box.setContentsMargins(*[theme.now.px(6)] * 4)
        return card

    def fold(self, name: str, title: Callable[[], str], when: When | None = None) -> "Form":
        """Its controls are put away behind a heading."""
        frame, unfolded = self.card(when), self.desk.unfolded
        header = frame.add(push_button("", "fold"))
        header.setObjectName(name)

        def opened() -> bool:
            header.setText(title())
            header.setIcon(icon("down" if name in unfolded else "forward"))
            return name in unfolded

        header.clicked.connect(lambda: frame._toggle(name))
        return frame.group(opened)

    def opener(self, name: str, tip: str) -> QToolButton:
        """A small button whose `isChecked` shows a group of this form."""
        opener, unfolded = icon_button("more", tip, 22), self.desk.unfolded
        opener.setCheckable(True)
        opener.setChecked(name in unfolded)
        opener.clicked.connect(lambda: self._toggle(name))
        return opener

    def _toggle(self, name: str) -> None:
        self.desk.unfolded ^= {name}
        self.refresh()

    def note(self, words: Callable[[], tuple[str, bool | None]], when: When | None = None) -> "Note":
        return self.add(Note(self.desk, words), when)

    def named(self, name: Callable[[], str], tool: QWidget) -> None:
        """A line that names an item of a list."""
        line = self.row()
        line.add(Note(self.desk, lambda: (name(), None)), stretch=1)
        line.add(tool)

    def lead_with(self, part: QWidget) -> None:
        self.box.insertWidget(0, part)
        self.parts.insert(0, (part, None))

    def tab_stops(self) -> Iterator[QWidget]:
        """In the order on screen. Not by layout, since PySide keeps their items after Qt frees them."""
        for part, _when in self.parts:
            if isinstance(part, Form):
                yield from part.tab_stops()
            elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
                yield part

    def refresh(self) -> None:
        for part, when in self.parts:
            wanted = when is None or bool(when())
            if when is not None:
                part.setVisible(wanted)
            if wanted and isinstance(part, Form):
                part.refresh()


class Note(Form):
    def __init__(self, desk: Desk, words: Callable[[], tuple[str, bool | None]]) -> None:
        """`words` gives a sentence, and whether it is good news, bad or neither."""
        super().__init__(desk)
        self._words = words
        self.label = self.add(label(role="small"))

    def refresh(self) -> None:
        text, good = self._words()
        sign, role = {True: ("✓ ", "good"), False: ("✗ ", "error"), None: ("", "small")}[good]
        self.label.setText(sign + text)
        self.label.setVisible(bool(text))
        if role != self.label.property("role"):
            self.label.setProperty("role", role)
            self.label.style().polish(self.label)
