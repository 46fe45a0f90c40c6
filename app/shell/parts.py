"""Small widgets that the home page, the guide and the search share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from app.system.waiting import retire
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label


def heading(text: str, size: int, colour: str = "") -> QLabel:
    widget = words(text, size, colour)
    widget.setStyleSheet(f"{widget.styleSheet()} font-weight: 600;")
    return widget


def command(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    button = push_button(text, role)
    button.setAutoDefault(True)  # Enter presses it.
    button.clicked.connect(lambda: run())
    return button


class Tile(QPushButton):
    """A button that holds labels, so that its words wrap where a plain button's would be cut off."""

    def __init__(self, name: str, run: Callable[[], object]) -> None:
        super().__init__(autoDefault=True)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: run())


def words(text: str, size: int, colour: str = "") -> QLabel:
    widget, look = label(text), theme.now
    widget.setStyleSheet(f"font-size: {look.px(size)}px; color: {colour or look.ink};")
    return widget


def link(text: str, run: Callable[[], object]) -> Tile:
    button, look = Tile(text, run), theme.now
    button.setProperty("role", "link")
    column = QVBoxLayout(button)
    column.setContentsMargins(1, look.px(3), 1, look.px(3))
    column.addWidget(words(text, 14, look.accent))
    return button


class Scroller(QScrollArea):
    """A column that scrolls up and down."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def discard(self) -> bool:
        """False if there was no column."""
        if (page := self.widget()) is None or page.isHidden():
            return False
        page.hide()
        retire(page)
        return True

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
