"""The widgets of a lesson's band, arranged under or beside the stage in type that fits."""

import math
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.controls.inputs import Field, push_button
from app.widgets.text.labels import SMALLEST, FittedText, label
from app.widgets.text.prose import LinkedProse, Prose, prose_height
from compute.core.i18n import _
from compute.lessons import marking

HEIGHT = 168
LOW_HEIGHT = 122  # While the controls are out and nothing is asked, the lab needs the room more.
COMPACT_HEIGHT, COMPACT_READABLE = 100, 15  # In a low window.
MOST_HEIGHT = 0.4  # Of the window. A long text makes the band grow up to this, and then its type shrinks.
WIDTH = 0.33  # Of the window, beside the picture.
LEAST_WIDTH = 285  # What its row of buttons needs there.
LARGEST, READABLE = 22, 17  # Sizes of type.
COMPACT_SHARES = 0.5, 0.6, 0.7, 0.4  # Of the first column. A low window takes the one that is lowest.
GAP, MARGIN = 6, 16
UNLIMITED = 2**24 - 1  # Qt's QWIDGETSIZE_MAX.
DOWN, ACROSS = QBoxLayout.Direction.TopToBottom, QBoxLayout.Direction.LeftToRight
Sides = list[tuple[list[QWidget], float]]  # What each column holds, and its share of the width.


class ChoiceButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.prose = Prose(17, centred=True)
        self.prose.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.now.px(10), 1, theme.now.px(6), 1)
        row.addWidget(self.prose)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def _column(*widgets: QWidget, spacing: int) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setSpacing(theme.now.px(spacing))
    for widget in widgets:
        column.addWidget(widget)
    return column


class BandFrame(QFrame):
    term_clicked = Signal(str)

    def __init__(self, window: QWidget, room: QBoxLayout) -> None:
        """`room` holds the tabs, and will hold the band."""
        super().__init__()
        self._window, self._room = window, room
        self.area = cast(QWidget, room.parentWidget())  # Narrower than the window beside the editor.
        self.low = self.compact = False
        self._fitted: object = None
        self.beside = False
        px = theme.now.px
        self.setObjectName("band")

        self.heading = FittedText(size=16, lines=1, colour=theme.now.accent)
        self.place = FittedText(size=14, lines=1, colour=theme.now.muted)
        self.why = push_button("")
        self.come_back = push_button(_("Back to the step"), "link")
        self.explore = push_button(_("Show the controls"), "link")
        self.steps = icon_button("steps", _("List of steps (G)"))
        self.back = icon_button("back", _("Previous step (Page Up)"))
        self.next = push_button("", "primary")
        self.leave = icon_button("close", _("Leave the lesson"))
        self._links, self._buttons = QHBoxLayout(), QHBoxLayout()
        for button in (self.why, self.come_back, self.explore):
            self._links.addWidget(button)
        self._links.addStretch()
        self._buttons.addStretch()
        for each in (self.steps, self.back, self.next, self.leave):
            self._buttons.addWidget(each)
        self._top, self._bottom = QHBoxLayout(), QVBoxLayout()
        self._top.addWidget(self.heading, 1)
        self._top.addLayout(self._links)
        self._top.addLayout(self._buttons)

        self.words, self.feedback = LinkedProse(LARGEST), LinkedProse(LARGEST)
        self.question, self.verdict = LinkedProse(LARGEST, formulas_only=True), Prose(LARGEST)
        self.choices = [ChoiceButton() for _letter in marking.LETTERS]
        self.prompt = Prose(17)
        self.field = Field()
        self.field.setAccessibleName(_("Your answer"))
        self.field.setPlaceholderText(_("Your answer"))
        self.submit = push_button(_("Answer"), "primary")
        self.error = label(role="error")
        self.entry = QWidget()
        entry = QHBoxLayout(self.entry)
        entry.setContentsMargins(0, 0, 0, 0)
        entry.addWidget(self.field, 1)
        entry.addWidget(self.submit)
        self._columns = [_column(spacing=GAP) for _side in range(2)]
        self._body = QHBoxLayout()
        self._body.setSpacing(px(20))
        for side in self._columns:
            side.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._body.addLayout(side)
        column = _column(self.place, spacing=4)
        self.setLayout(column)
        column.setContentsMargins(px(MARGIN), px(6), px(MARGIN), px(GAP))
        column.addLayout(self._top)
        column.addLayout(self._body, 1)
        column.addLayout(self._bottom)
        self._replies = [*self.choices, self.prompt, self.error, self.entry]
        for widget in (self.words, self.question, *self._replies, self.verdict, self.feedback):
            self._columns[0].addWidget(widget)

        for prose in (self.words, self.question, self.feedback):
            prose.term_clicked.connect(self.term_clicked)
        self.area.installEventFilter(self)

    @property
    def width_beside(self) -> int:
        return max(round(WIDTH * self.area.width()), theme.now.px(LEAST_WIDTH))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.area and event.type() == QEvent.Type.Resize:
            self.fit()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()
        super().resizeEvent(event)

    def stand(self, beside: bool) -> None:
        if beside != self.beside:
            self.beside = beside
            old, new = (self._top, self._bottom) if beside else (self._bottom, self._top)
            for row in (self._links, self._buttons):
                old.removeItem(row)
                new.addLayout(row)
            self.setProperty("beside", beside)
            self.style().polish(self)
        self.place.setVisible(beside)
        self._room.setDirection(ACROSS if beside else DOWN)

    def _sides(self) -> Sides:
        asked: list[QWidget] = [self.words, self.question]
        told: list[QWidget] = [self.verdict, self.feedback]
        if self.beside or not (self.question.text() or self.feedback.text()):
            return [([*asked, *self._replies, *told], 1.0), ([], 0.0)]
        if self.choices[0].prose.text():
            return [([*asked, *told], 0.64), (self._replies, 0.36)]
        return [(asked, 0.5), ([*self._replies, *told], 0.5)]

    def _height_of(self, widget: QWidget, pixels: int, width: float) -> int:
        px = theme.now.px
        small = min(pixels, px(READABLE))
        if isinstance(widget, Prose):
            return math.ceil(prose_height(widget.text(), small if widget is self.prompt else pixels, width))
        if isinstance(widget, ChoiceButton):
            text = prose_height(widget.prose.text(), small, width - px(16))
            return math.ceil(text) + px(4 if not self.beside else 8 if self.compact else 14) if text else 0
        if widget is self.error:
            return self.error.heightForWidth(int(width)) if self.error.text() else 0
        return 0 if widget.isHidden() else widget.sizeHint().height()

    def _measure(self, sides: Sides, pixels: int, across: int) -> tuple[int, list[list[int]], Sides]:
        """The height of the taller column, and of each widget."""
        gap = theme.now.px(GAP)
        heights = [
            [self._height_of(each, pixels, share * across - 2) for each in side] for side, share in sides
        ]
        return max(sum(each + gap for each in side if each) - gap for side in heights), heights, sides

    def fit(self) -> None:
        """One size of type for all the text: the largest that fits."""
        px, window, sides = theme.now.px, self._window, self._sides()
        texts = [each.text() for each in self.findChildren(Prose)], self.error.text()
        flags = self.beside, self.low, self.compact, self.entry.isHidden()
        state = texts, sides, self.area.size(), self.height(), flags
        if state == self._fitted:
            return
        self._fitted = state
        width = self.width_beside if self.beside else self.area.width()
        across = width - 2 * px(MARGIN) - px(2) - (px(20) if sides[1][0] else 0)
        frame = px(10 + GAP + 4) + self._top.sizeHint().height()
        if self.beside:
            frame += self.place.sizeHint().height() + self._bottom.sizeHint().height() + px(8)
        least, most = px(LOW_HEIGHT if self.low else HEIGHT), round(MOST_HEIGHT * window.height())
        least *= any(texts[0])  # With nothing to say, the band is only its row of buttons.
        options, readable = [sides], px(COMPACT_READABLE if self.compact else READABLE)
        if self.compact and not self.beside:
            least = min(least, px(COMPACT_HEIGHT))
            if sides[1][0]:
                options = [[(sides[0][0], each), (sides[1][0], 1 - each)] for each in COMPACT_SHARES]
        for pixels in range(px(LARGEST), px(SMALLEST) - 1, -1):
            measured = (self._measure(each, pixels, across) for each in options)
            tallest, heights, sides = min(measured, key=lambda each: each[0])
            needed = frame + tallest
            if needed <= (self.height() if self.beside else least if pixels > readable else most):
                break
        for choice in self.choices:
            choice.prose.set_largest(min(pixels / theme.now.scale, READABLE))
        for index, (column, (side, share)) in enumerate(zip(self._columns, sides, strict=True)):
            self._body.setStretch(index, round(100 * share))
            for widget, height in zip(side, heights[index], strict=True):
                for each in self._columns:
                    each.removeWidget(widget)
                column.addWidget(widget)
                widget.setFixedHeight(height)
                widget.setVisible(height > 0)
        free, fixed = QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed
        self.setSizePolicy(*((fixed, free) if self.beside else (free, fixed)))
        if self.beside:
            self.setMinimumSize(width, 0)
            self.setMaximumSize(width, UNLIMITED)
        else:
            self.setMinimumSize(0, height := min(max(least, needed), max(least, most)))
            self.setMaximumSize(UNLIMITED, height)
