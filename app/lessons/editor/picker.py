"""A list in groups, with search, that drops from a button."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.widgets import theme
from app.widgets.text.labels import label, tooltip
from compute.core.i18n import _

PASSED_ON = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class Entry(NamedTuple):
    group: str
    text: str
    reading: str  # Its present value.
    value: Any


class Picker(QFrame):
    def __init__(
        self, anchor: QWidget, entries: Iterable[Entry], take: Callable[[Any], object], if_empty: str = ""
    ) -> None:
        super().__init__(anchor.window(), Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("card")
        self._take, self._if_empty = take, if_empty
        look = theme.now
        self.search = QLineEdit(placeholderText=_("Search"))
        self.search.setAccessibleName(_("Search"))
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self.tree = tree = QTreeWidget(columnCount=2)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setAccessibleName(_("Search results"))
        tree.setFont(look.font(14))
        tree.setFrameShape(QFrame.Shape.NoFrame)
        tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tree.setIndentation(look.px(10))
        tree.setStyleSheet(f"QTreeView::item {{ padding: {look.px(2)}px 0; }}")
        tree.setItemsExpandable(False)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        tree.itemClicked.connect(self._choose)
        self._nothing = label(role="muted")
        column = QVBoxLayout(self)
        for widget in (self.search, self._nothing, tree):
            column.addWidget(widget)

        self._groups: dict[str, QTreeWidgetItem] = {}
        self.rows: list[tuple[QTreeWidgetItem, Entry]] = []
        for entry in entries:
            if entry.group not in self._groups:
                group = self._groups[entry.group] = QTreeWidgetItem(tree, [entry.group])
                group.setFlags(Qt.ItemFlag.ItemIsEnabled)
                group.setFont(0, look.font(14, bold=True))
            item = QTreeWidgetItem(self._groups[entry.group], [entry.text, entry.reading])
            item.setToolTip(0, tooltip(entry.text))
            item.setForeground(1, QColor(look.muted))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.rows.append((item, entry))
        tree.expandAll()
        self._filter("")
        self._drop_from(anchor)

    def eventFilter(self, _search: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.tree.currentItem())
        elif event.key() in PASSED_ON:
            QApplication.sendEvent(self.tree, event)
        else:
            return False
        return True

    def _drop_from(self, anchor: QWidget) -> None:
        """It stays within the window."""
        px, window = theme.now.px, anchor.window()
        self.resize(min(px(580), window.width()), min(px(400), window.height()))
        below = anchor.mapTo(window, QPoint(0, anchor.height()))
        x, y = min(below.x(), px(60)), min(below.y(), window.height() - self.height())
        self.move(window.mapToGlobal(QPoint(x, y)))
        self.show()
        self.search.setFocus()

    def _filter(self, text: str) -> None:
        words, found = text.casefold().split(), []
        for item, entry in self.rows:
            name = entry.value if isinstance(entry.value, str) else ""
            matches = all(word in f"{entry.group} {entry.text} {name}".casefold() for word in words)
            item.setHidden(not matches)
            if matches:
                found.append((item, entry))
        for title, group in self._groups.items():
            group.setHidden(all(entry.group != title for _item, entry in found))
        self._nothing.setText(_("Nothing matches these words.") if self.rows else self._if_empty)
        self._nothing.setHidden(bool(found))
        if found:
            self.tree.setCurrentItem(found[0][0])

    def _choose(self, chosen: QTreeWidgetItem | None) -> None:
        for item, entry in self.rows:
            if item is chosen and not item.isHidden():
                self.close()
                self._take(entry.value)
                return
