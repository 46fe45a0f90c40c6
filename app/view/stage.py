"""The stage: a grid of titled panels, any of which can fill it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QHelpEvent, QInputEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from app.view.host import SceneEditor
from app.widgets import theme
from app.widgets.controls.icons import icon, icon_button
from app.widgets.text.labels import FittedText, label
from compute.core.i18n import _

BANNER_HEIGHT = 24


class Panel(QWidget):
    def __init__(self, name: str, title: str, content: QWidget, pinned: bool, hint: str) -> None:
        super().__init__()
        self.name, self.content, self.pinned = name, content, pinned
        self.wanted = True
        self.title = FittedText(size=15, lines=1, colour=theme.now.muted)
        self.enlarge = icon_button("enlarge", _("Fill the stage with this panel, or go back"), 22)
        self.enlarge.setProperty("tool", True)
        self._header = QWidget()
        self._tools = QHBoxLayout(self._header)
        self._tools.setContentsMargins(0, 0, 0, 0)
        self._tools.setSpacing(theme.now.px(4))
        self._tools.addWidget(self.title, 1)
        self._tools.addWidget(self.enlarge)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(theme.now.px(2))
        column.addWidget(self._header)
        column.addWidget(content, 1)
        self.enlarge.setVisible(not pinned)
        self.set_title(title, hint)
        # The grid's stretch factors alone share out the room, whatever the content would like.
        down = QSizePolicy.Policy.Maximum if pinned else QSizePolicy.Policy.Ignored
        self.setSizePolicy(QSizePolicy.Policy.Ignored, down)

    def set_title(self, title: str, hint: str = "") -> None:
        """A `hint` says what to do with the mouse. Exports leave it out."""
        self.plain_title = title
        self.title.set_text(_("{title}: {hint}").format(title=title, hint=hint) if hint else title)
        self._header.setVisible(bool(title))
        if title and not self.content.accessibleName():
            self.content.setAccessibleName(title)

    def add_tool(self, widget: QWidget) -> None:
        """A small control beside the title. Exports leave it out."""
        widget.setProperty("tool", True)
        self._tools.insertWidget(self._tools.count() - 1, widget)


class Stage(QWidget):
    menu_wanted = Signal(str, QPoint)

    def __init__(self, view: SceneEditor[Any]) -> None:
        super().__init__()
        self._view = view
        self.panels: dict[str, Panel] = {}
        self._shares: tuple[Sequence[int], Sequence[int]] = (), ()
        self._filling = ""
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(theme.now.px(14))
        self._grid.setVerticalSpacing(theme.now.px(6))
        self._cells: dict[str, tuple[int, int, int, int]] = {}
        self.banner = FittedText(size=15, lines=1)
        self.banner.setParent(self)
        self.banner.hide()
        self._waiting = label(role="waiting")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._waiting.setParent(self)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def add(
        self,
        name: str,
        title: str,
        content: QWidget,
        row: int = 0,
        column: int = 0,
        rows: int = 1,
        columns: int = 1,
        pinned: bool = False,
        hint: str = "",
    ) -> Panel:
        """A `pinned` panel, such as an equation, takes its own height and stays when another is enlarged."""
        panel = self.panels[name] = Panel(name, title, content, pinned, hint)
        panel.enlarge.clicked.connect(
            lambda: self._view.edit({"view.panel": "" if self._filling == name else name})
        )
        panel.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        panel.customContextMenuRequested.connect(
            lambda at: self.menu_wanted.emit(name, panel.mapToGlobal(at))
        )
        for widget in (content, *content.findChildren(QWidget)):
            widget.installEventFilter(self)
        self._cells[name] = row, column, rows, columns
        self._grid.addWidget(panel, row, column, rows, columns)
        return panel

    def share(self, rows: Sequence[int] = (), columns: Sequence[int] = ()) -> None:
        """Divide the room in these proportions. Give a pinned panel's row 0."""
        if (rows, columns) != self._shares:
            self._shares = rows, columns
            self._lay_out()

    def set_wanted(self, name: str, wanted: bool) -> None:
        """Show or hide a panel."""
        if self.panels[name].wanted != wanted:
            self.panels[name].wanted = wanted
            self._lay_out()

    def fill_with(self, name: str) -> None:
        if name != self._filling:
            self._filling = name
            self._lay_out()

    def set_banner(self, text: str) -> None:
        if text != self.banner.text():
            self.banner.set_text(text)
            self.banner.setVisible(bool(text))
            self._grid.setContentsMargins(0, theme.now.px(BANNER_HEIGHT) if text else 0, 0, 0)

    def set_waiting(self, text: str) -> None:
        """Cover the panels with a reason while there is nothing to draw."""
        self._waiting.setText(text)
        self._waiting.setVisible(bool(text))
        if text:
            self._waiting.raise_()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """Input passes the panels by until there is a result, so that their handlers can count on one."""
        if isinstance(event, QInputEvent | QHelpEvent) and not self._view.tab.ready:
            event.ignore()
            return True
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._waiting.setGeometry(self.rect())
        self.banner.resize(self.width(), theme.now.px(BANNER_HEIGHT))
        super().resizeEvent(event)

    def _lay_out(self) -> None:
        chosen = self.panels.get(self._filling)
        if chosen and (chosen.pinned or not chosen.wanted):
            chosen = None
        rows, columns = ((1,), (1,)) if chosen else self._shares
        below = 0
        for name, panel in self.panels.items():
            self._grid.removeWidget(panel)
            if chosen is None:
                self._grid.addWidget(panel, *self._cells[name])
            else:
                below += panel.pinned
                self._grid.addWidget(panel, below if panel.pinned else 0, 0)
            panel.setVisible(panel.wanted and (chosen in (None, panel) or panel.pinned))
            panel.enlarge.setIcon(icon("shrink" if panel is chosen else "enlarge"))
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, rows[row] if row < len(rows) else 0)
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, columns[column] if column < len(columns) else 0)
