"""Small widgets that the home page, the guide and the search share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label, tooltip


def heading(text: str, size: int, colour: str = "") -> QLabel:
    words, look = label(text), theme.now
    words.setStyleSheet(f"font-size: {look.px(size)}px; font-weight: 600; color: {colour or look.ink};")
    return words


def command(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    button = push_button(text, role)
    button.setAutoDefault(True)  # Enter presses it.
    button.clicked.connect(lambda: run())
    return button


def link(text: str, run: Callable[[], object]) -> QPushButton:
    """It takes the width that it is given, so a long one cannot widen its column."""
    button = command(text, run, "link")
    button.setStyleSheet("text-align: left; padding-left: 0;")
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    button.setToolTip(tooltip(text))
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    return button


class Scroller(QScrollArea):
    """A column that scrolls up and down."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def new_column(self, margin: int, spacing: int, name: str = "") -> QVBoxLayout:
        """In place of the old one, which outlives the click that asked for this."""
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        page, px = QWidget(), theme.now.px
        page.setObjectName(name)
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        outer, column = QVBoxLayout(page), QVBoxLayout()
        outer.setContentsMargins(px(margin), px(12), px(margin), px(12))
        outer.addLayout(column)
        outer.addStretch(1)
        column.setSpacing(px(spacing))
        self.setWidget(page)
        return column
