"""The search field and its results, over the dimmed window."""

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from app.shell.guide.glossary import Term
from app.shell.guide.views import ViewHelp, view_helps
from app.shell.search.index import Place, Target, search
from app.widgets import theme
from app.widgets.controls.cover import Cover
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.lessons.lesson import shipped_lesson

MAX_RESULTS = 100
MAX_QUERY = 200
Index = QModelIndex | QPersistentModelIndex
_KIND, _DETAIL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


def _worded(target: Target) -> tuple[str, str, str]:
    """Its kind, its title and a line of detail."""
    match target:
        case Term():
            return _("Term"), target.title, _(target.text)
        case ViewHelp():
            return _("View"), _(target.ask), f"{_(target.tab_title)} ▸ {_(target.title)}"
        case Place(name, index):
            lesson = shipped_lesson(name)
            if index is None:
                return _("Lesson"), _(lesson.title), _(lesson.summary)
            place = _("{lesson}, step {step}").format(lesson=_(lesson.title), step=index + 1)
            return _("Lesson step"), _(lesson.steps[index].title), place
        case _:
            view = view_helps()[target.lab, target.view.name]
            return _("Preset"), _(target.title), f"{_(view.tab_title)} ▸ {_(view.title)}"


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(0, theme.now.px(50))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look = theme.now
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, look.tint(look.accent))
        room = option.rect.adjusted(look.px(10), look.px(4), -look.px(10), -look.px(4))
        side, half = look.px(92), room.height() // 2
        for text, box, size, colour in (
            (index.data(_KIND), QRect(0, 0, side, half), 13, look.accent),
            (index.data(), QRect(side, 0, room.width() - side, half), 15, look.ink),
            (index.data(_DETAIL), QRect(side, half, room.width() - side, half), 13, look.muted),
        ):
            painter.setFont(font := look.font(size))
            painter.setPen(QColor(colour))
            shown = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box.translated(room.topLeft()), Qt.AlignmentFlag.AlignVCenter, shown)


class SearchBox(Cover):
    chosen = Signal(object)  # A `Target`.
    closed = Signal()

    def __init__(self, window: QWidget) -> None:
        """It is made for one search, in the present theme and language, and deleted when it closes."""
        super().__init__(window, "#70000000")
        px = theme.now.px
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._focus_before = window.focusWidget()
        self.found: list[Target] = []
        card = QFrame()
        card.setObjectName("card")
        card.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        card.setMaximumSize(px(760), px(560))
        self.field = QLineEdit(maxLength=MAX_QUERY, placeholderText=_("Search in English or Chinese"))
        self.field.setAccessibleName(_("Search"))
        self.field.setStyleSheet(f"font-size: {px(19)}px; padding: {px(6)}px;")
        self.results, self.status = QListWidget(), label(role="small")
        self.results.setItemDelegate(_TwoLines(self.results))
        self.results.setFrameShape(QFrame.Shape.NoFrame)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(card)
        column.setContentsMargins(*[px(12)] * 4)
        for widget in (self.field, self.results, self.status):
            column.addWidget(widget)
        row = QHBoxLayout(self)
        row.setContentsMargins(*[px(30)] * 4)
        row.addWidget(card)
        self.field.textChanged.connect(self._search)
        self.field.returnPressed.connect(self._choose)
        self.results.itemClicked.connect(self._choose)
        self.clicked.connect(self.close)
        self._search("")
        self.show()
        self.field.setFocus()

    def closeEvent(self, _event: QCloseEvent) -> None:
        before = self._focus_before
        if self.field.hasFocus():  # Qt would hand the keys to whichever control comes next.
            (before if before and isValid(before) and before.isVisible() else self.window()).setFocus()
        self.closed.emit()

    def event(self, event: QEvent) -> bool:
        # As shortcuts, Page Up and Page Down would step the lesson underneath.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in _LIST_KEYS)
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        elif event.key() in _LIST_KEYS:
            self.results.keyPressEvent(event)
        event.accept()

    def focusNextPrevChild(self, _forward: bool) -> bool:
        return True  # Tab must not reach what lies underneath.

    def _search(self, query: str) -> None:
        self.found = search(query)[:MAX_RESULTS] if query.strip() else list(view_helps().values())
        self.results.clear()
        for kind, title, detail in map(_worded, self.found):
            item = QListWidgetItem(title)
            item.setData(_KIND, kind)
            item.setData(_DETAIL, detail)
            self.results.addItem(item)
        self.results.setCurrentRow(0)
        self.status.setText(
            _("Find a view, a preset, a lesson step or a term. ↑ and ↓ choose, Enter opens, and Esc closes.")
            if self.found
            else _("Nothing was found. Try fewer words, or the name in the other language.")
        )

    def _choose(self) -> None:
        if self.found and self.close():
            self.chosen.emit(self.found[self.results.currentRow()])
