"""The stage: a grid of titled panels, any of which can fill it."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QHelpEvent, QInputEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from app.view.host import SceneEditor
from app.view.panel import Panel
from app.view.spotlight import OUTLINE_GAP, Spotlight
from app.widgets import theme
from app.widgets.controls.icons import icon
from app.widgets.surface.canvas import Canvas
from app.widgets.text.labels import FittedText, label
from compute.lessons.focus import Focus

BANNER_HEIGHT = 24
LOW_ASPECT = 1.9  # A compact stage that is this much wider than high sets its panels side by side.
Cell = tuple[int, int, int, int]  # The row and column, and how many of each.


class Stage(QWidget):
    menu_wanted = Signal(str, QPoint)

    def __init__(self, view: SceneEditor[Any]) -> None:
        super().__init__()
        self._view = view
        self.panels: dict[str, Panel] = {}
        self._shares: tuple[Sequence[int], Sequence[int]] = (), ()
        self._low_columns: Mapping[str, int] = {}
        self._low = False
        self._filling = ""
        self._focus = Focus()
        self.spotlight = Spotlight(self, self.panels)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(theme.now.px(14))
        self._grid.setVerticalSpacing(theme.now.px(6))
        self._cells: dict[str, Cell] = {}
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
        mode = self._view.tab.mode
        panel = self.panels[name] = Panel(name, title, content, pinned, hint, mode.concealed or mode.locked)
        panel.enlarge.clicked.connect(lambda: self._toggle_filling(name))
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

    def share_when_low(self, columns: Mapping[str, int]) -> None:
        """For a low window: each column's panels from the top, such as "loss gradient", and its share."""
        self._low_columns = columns

    def set_wanted(self, name: str, wanted: bool) -> None:
        """Show or hide a panel."""
        if self.panels[name].wanted != wanted:
            self.panels[name].wanted = wanted
            self._lay_out()

    def fill_with(self, name: str) -> None:
        if name != self._filling:
            self._filling = name
            self._lay_out()

    def set_focus(self, focus: Focus) -> None:
        """A lesson's step enlarges and hides panels."""
        if focus != self._focus:
            self._focus = focus
            self._set_margins()
            self._lay_out()

    @property
    def focus(self) -> Focus:
        return self._focus

    @property
    def shows_one_map(self) -> bool:
        """Whether the picture is a single map or surface, which is about as high as it is wide."""
        return self._lone_panel is not None and self._lone_panel.findChild(Canvas) is not None

    @property
    def shows_one_wide_picture(self) -> bool:
        """Such as a network's diagram, which says so with the property "wide"."""
        return self._lone_panel is not None and bool(self._lone_panel.content.property("wide"))

    @property
    def _lone_panel(self) -> Panel | None:
        shown = [panel for panel in self.panels.values() if not panel.isHidden() and not panel.pinned]
        return shown[0] if len(shown) == 1 else None

    def set_banner(self, text: str) -> None:
        if text != self.banner.text():
            self.banner.set_text(text)
            self.banner.setVisible(bool(text))
            self._set_margins()

    def _set_margins(self) -> None:
        """Room for the banner, and for the outline around a panel that a lesson points at."""
        px, outlined = theme.now.px, any(pointer.is_whole_panel for pointer in self._focus.point)
        across, down = (px(2 * each) * outlined for each in OUTLINE_GAP)
        self._grid.setContentsMargins(
            across, down + px(BANNER_HEIGHT) * bool(self.banner.text()), across, down
        )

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
        low = self._view.tab.mode.compact and self.width() > LOW_ASPECT * self.height()
        if self._low_columns and low != self._low:
            self._low = low
            self._lay_out()
        self._waiting.setGeometry(self.rect())
        self.spotlight.setGeometry(self.rect())
        self.banner.resize(self.width(), theme.now.px(BANNER_HEIGHT))
        super().resizeEvent(event)

    def _toggle_filling(self, name: str) -> None:
        shrinking = name == (self._focus.enlarge or self._filling)
        self.set_focus(self._focus.edit({"enlarge": ""}))
        self._view.edit({"view.panel": "" if shrinking else name})

    def _lay_out(self) -> None:
        shown = [name for name, panel in self.panels.items() if panel.wanted and name not in self._focus.hide]
        free = [name for name in shown if not self.panels[name].pinned]
        chosen = next((name for name in (self._focus.enlarge, self._filling) if name in free), None)
        rows, columns = self._shares
        cells = {name: self._cells[name] for name in shown}
        if chosen:
            stacked = [chosen, *(name for name in shown if name not in free)]
            cells, rows, columns = {name: (row, 0, 1, 1) for row, name in enumerate(stacked)}, (1,), (1,)
        elif self._low:
            cells, rows, columns = _side_by_side(self._low_columns, free, shown)
        elif self._focus.hide:
            rows, columns = (
                _in_use(rows, [cells[name][::2] for name in free]),
                _in_use(columns, [cells[name][1::2] for name in free]),
            )
            for name in free:
                others = [cell for other, cell in cells.items() if other != name]
                cells[name] = _grown(cells[name], others, rows, columns)
        for name, panel in self.panels.items():
            self._grid.removeWidget(panel)
            self._grid.addWidget(panel, *cells.get(name, self._cells[name]))
            panel.setVisible(name in cells)
            panel.enlarge.setIcon(icon("shrink" if name == chosen else "enlarge"))
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, rows[row] if row < len(rows) else 0)
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, columns[column] if column < len(columns) else 0)


def _side_by_side(
    shares: Mapping[str, int], free: list[str], shown: list[str]
) -> tuple[dict[str, Cell], list[int], list[int]]:
    """The cells, and the shares of the rows and columns. Pinned panels go under the rest."""
    stacks = {names: stack for names in shares if (stack := [each for each in names.split() if each in free])}
    rows = max(map(len, stacks.values()), default=1)
    cells = {
        name: (row, column, rows // len(stack), 1)
        for column, stack in enumerate(stacks.values())
        for row, name in enumerate(stack)
    }
    pinned = [name for name in shown if name not in free]
    cells |= {name: (row, 0, 1, max(1, len(stacks))) for row, name in enumerate(pinned, rows)}
    return cells, [1] * rows, [shares[names] for names in stacks]


def _in_use(shares: Sequence[int], spans: list[tuple[int, ...]]) -> list[int]:
    """No share for a row or column that no panel lies in."""
    return [
        share * any(first <= line < first + count for first, count in spans)
        for line, share in enumerate(shares)
    ]


def _grown(cell: Cell, others: list[Cell], rows: Sequence[int], columns: Sequence[int]) -> Cell:
    """The largest block around a cell that meets no other."""

    def squares(block: Cell) -> set[tuple[int, int]]:
        return set(product(range(block[0], block[0] + block[2]), range(block[1], block[1] + block[3])))

    def size(block: Cell) -> tuple[int, int]:
        top, left, down, across = block
        return sum(rows[top : top + down]) * sum(columns[left : left + across]), down * across

    own, taken = squares(cell), set().union(*map(squares, others))
    blocks = (
        (top, left, bottom - top, right - left)
        for top, bottom in combinations(range(len(rows) + 1), 2)
        for left, right in combinations(range(len(columns) + 1), 2)
    )
    fitting = [block for block in blocks if own <= squares(block) and not taken & squares(block)]
    return max([cell, *fitting], key=size)
