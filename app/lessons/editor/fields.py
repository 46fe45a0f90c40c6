"""Controls that each show one key of the draft, edit it as they are used, and are marked in place."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QPlainTextEdit,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QToolButton,
    QWidget,
)

from app.lessons.editor.desk import Desk
from app.lessons.editor.form import Form, button
from app.system.waiting import take_out
from app.widgets import theme
from app.widgets.controls.icons import icon_button, paint_icon
from app.widgets.controls.inputs import Field, Menu
from app.widgets.text.labels import label, tooltip
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import typed
from compute.lessons.marking import filled

Read = Callable[[], Any]
Write = Callable[[Any], Mapping[str, Any]]


class Bound(Form):
    """Subclasses add `input`, implement `show_value` and call `submit`."""

    input: QWidget

    def __init__(
        self, desk: Desk, key: str, title: str = "", read: Read | None = None, write: Write | None = None
    ) -> None:
        super().__init__(desk)
        self.key = key
        self.read = read or (lambda: desk.draft.get(key))
        self._write = write or (lambda value: {key: value})
        self.box.setSpacing(theme.now.px(1))
        self.top = self.row()
        if title:
            self.top.add(label(title, "muted"), stretch=1)
        self.error = label(role="error")
        self.box.addWidget(self.error)
        self.error.hide()

    def add_below(self, widget: QWidget) -> None:
        self.box.insertWidget(self.box.indexOf(self.error), widget)
        self.parts.append((widget, None))

    def show_value(self, value: Any) -> None:
        """A control made only of other parts has nothing more to show."""

    def fault(self) -> str:
        return self.draft.lack_at(self.key)

    def refresh(self) -> None:
        self.show_value(self.read())
        self.mark(self.fault())
        super().refresh()

    def submit(self, value: Any, typing: bool = False) -> bool:
        try:
            self.draft.edit(self._write(value), typing)
        except Refusal as refusal:
            self.mark(refusal.message)
            return False
        return True

    def mark(self, message: str) -> None:
        self.error.setText(message)
        self.error.setVisible(bool(message))


class GrowingText(QPlainTextEdit):
    """As high as its text, so that only the whole form scrolls."""

    entered = Signal()

    def __init__(self, lines: int) -> None:
        super().__init__(tabChangesFocus=True)
        self._lines = lines
        self.setAcceptDrops(False)  # A file that is dropped is for the editor or the window.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A line that is a hair too long would bring a bar over the last line.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(2)
        self.document().contentsChanged.connect(self._grow)
        self._grow()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.OtherFocusReason):
            self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and not QApplication.clipboard().text():
            event.ignore()  # The editor makes a step of a picture.
        elif self._lines == 1 and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._next_text().setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grow()

    def _grow(self) -> None:
        """Qt wraps a paragraph only when asked for its size."""
        self.ensurePolished()
        document, margins = self.document(), self.contentsMargins()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        text = sum(self.blockBoundingRect(block).height() for block in blocks)
        least = self._lines * self.fontMetrics().lineSpacing() + document.documentMargin()
        self.setFixedHeight(
            math.ceil(max(text, least) + document.documentMargin()) + margins.top() + margins.bottom() + 2
        )

    def _next_text(self) -> QWidget:
        following = self.nextInFocusChain()
        while following and following is not self:
            if isinstance(following, GrowingText) and following.isVisible():
                return following
            following = following.nextInFocusChain()
        return self


class TextField(Bound):
    input: GrowingText

    def __init__(
        self,
        desk: Desk,
        key: str,
        title: str,
        lines: int = 1,
        quotes: bool = True,
        hint: str = "",
        inline: bool = False,
    ) -> None:
        """Text that `quotes` may hold the run's numbers. An `inline` field has its title inside it."""
        super().__init__(desk, key, "" if inline else title)
        self._shown, self._quotes = "", quotes
        self.input = GrowingText(lines)
        self.input.setAccessibleName(title)
        self.input.setPlaceholderText(title if inline else hint)
        self.input.textChanged.connect(self._typed)
        self.input.entered.connect(lambda: desk.looked_at.emit(key))
        if inline:
            self.top.add(self.input, stretch=1)
        else:
            self.add_below(self.input)
        if quotes:
            self.insert = icon_button("number", _("Insert a number from the run"), 22)
            self.insert.clicked.connect(lambda: desk.pick_fact(self.insert, self._insert, asked=self._asked))
            self.top.add(self.insert, desk.evidence.facts)

    @property
    def _asked(self) -> bool:
        """Whether students read it while the question is open."""
        return self.key == "text" or self.key.endswith((".ask", ".text", ".hint"))

    def show_value(self, value: str) -> None:
        if value != self._shown:
            self._shown = value
            with QSignalBlocker(self.input):
                self.input.setPlainText(value)
            self.input.moveCursor(QTextCursor.MoveOperation.End)

    def fault(self) -> str:
        try:
            filled(self._shown, self.desk.evidence.facts(self._asked) if self._quotes else None)
        except Refusal as refusal:
            return refusal.message[:200]
        return super().fault()

    def _typed(self) -> None:
        self._shown = self.input.toPlainText()
        if not self.submit(self._shown, typing=True):
            self.show_value(self.read())  # A field must not show text that saving would leave out.

    def _insert(self, name: str) -> None:
        self.input.insertPlainText(f"[[{name}]]")
        self.input.setFocus()


class NumberField(Bound):
    input: Field

    def __init__(
        self,
        desk: Desk,
        key: str,
        title: str,
        tip: str = "",
        read: Read | None = None,
        write: Write | None = None,
    ) -> None:
        super().__init__(desk, key, title, read, write)
        self._typing = False  # A keystroke can restart the step, which takes the keyboard for a moment.
        self.setToolTip(tooltip(tip))
        self.input = self.top.add(Field())
        self.input.setAccessibleName(title or tip)
        self.input.setFixedWidth(theme.now.px(80))
        self.input.textEdited.connect(self._typed)
        self.input.editingFinished.connect(self._finish)

    def to_text(self, value: Any) -> str:
        return "" if value is None else f"{value:.10g}".replace("-", "−")

    def from_text(self, text: str) -> Any:
        number = typed(text)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def show_value(self, value: Any) -> None:
        if not (self._typing or (self.input.hasFocus() and self.input.isModified())):
            self.input.setText(self.to_text(value))
            self.input.setCursorPosition(0)

    def _typed(self, text: str) -> None:
        self._typing = True
        with suppress(Refusal):  # It may be on its way to being a number.
            self.submit(self.from_text(text), typing=True)
        self._typing = False

    def _finish(self) -> None:
        """What was not taken gives way to the value that is kept, with the reason."""
        if self._typing:
            return
        text, modified = self.input.text(), self.input.isModified()
        self.input.setModified(False)
        if modified:
            try:
                self.submit(self.from_text(text), typing=True)
            except Refusal as refusal:
                self.mark(refusal.message)
        with suppress(LookupError, AttributeError, TypeError):  # Its row has just been removed.
            self.show_value(self.read())


class _CheckBox(QCheckBox):
    """Qt's own box does not grow with the text, and can hardly be seen in the dark theme."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isChecked():
            self.initStyleOption(option := QStyleOptionButton())
            box = self.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, self)
            with QPainter(self) as painter:
                paint_icon(painter, "tick", QRectF(box), theme.now.paper)


class Tick(Bound):
    input: QCheckBox

    def __init__(
        self, desk: Desk, key: str, title: str, read: Read | None = None, write: Write | None = None
    ) -> None:
        super().__init__(desk, key, "", read, write)
        self.input = self.top.add(_CheckBox(title.replace("&", "&&")))
        self.input.clicked.connect(self._flip)

    def _flip(self, on: bool) -> None:
        if not self.submit(on):
            self.input.setChecked(not on)

    def show_value(self, value: Any) -> None:
        self.input.setChecked(bool(value))


class Options(Bound):
    input: Menu

    def __init__(
        self,
        desk: Desk,
        key: str,
        title: str,
        options: Callable[[], Mapping[Any, str]],
        read: Read | None = None,
        write: Write | None = None,
        titled: bool = True,
    ) -> None:
        super().__init__(desk, key, title * titled, read, write)
        self._options = options
        self._listed: dict[Any, str] = {}
        self.input = self.top.add(Menu(), stretch=2)
        self.input.setAccessibleName(title)
        self.input.activated.connect(self._choose)

    def show_value(self, value: Any) -> None:
        options = dict(self._options())
        options.setdefault(value, str(value))  # A file may name what this view does not have.
        if options != self._listed:
            self._listed = options
            self.input.clear()
            self.input.addItems(list(options.values()))
        self.input.setCurrentIndex(list(options).index(value))

    def _choose(self, index: int) -> None:
        value = list(self._listed)[index]
        self.input.setFocus()
        if value != self.read() and not self.submit(value):
            self.show_value(self.read())


class Rows(Bound):
    """A list in the draft. `fill` puts the controls for an item's key, and its remove button, in a row."""

    def __init__(
        self, desk: Desk, key: str, title: str, fill: Callable[[Form, str, QToolButton], object]
    ) -> None:
        super().__init__(desk, key, title)
        self._fill = fill
        self._rows, self.buttons = Form(desk), Form(desk, across=True)
        self.buttons.box.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.add_below(self._rows)
        self.add_below(self.buttons)

    def adds(self, text: str, action: Callable[[], object], most: int) -> None:
        self.input = self.buttons.add(button(text, action), lambda: len(self.read()) < most)

    def append(self, item: Any) -> None:
        self.submit((*self.read(), item))

    def show_value(self, value: tuple[Any, ...]) -> None:
        rows = self._rows
        while len(rows.parts) > len(value):
            take_out(rows.parts.pop()[0])
        grows = len(rows.parts) < len(value)
        for index in range(len(rows.parts), len(value)):
            remove = icon_button("close", _("Remove"), 22)
            remove.clicked.connect(lambda _on=False, index=index: self._remove(index))
            self._fill(rows.group(), f"{self.key}.{index}", remove)
        if grows:
            self._order_tab_stops()

    def _order_tab_stops(self) -> None:
        """Qt would put the new rows last of all."""
        whole: Form = self
        while isinstance(parent := whole.parentWidget(), Form):
            whole = parent
        for one, after in pairwise(whole.tab_stops()):
            self.setTabOrder(one, after)

    def _remove(self, index: int) -> None:
        items = self.read()
        self.submit(items[:index] + items[index + 1 :])
