"""The steps of the running lesson as thumbnails, to choose from by mouse, keys, clicker or number."""

import math

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from app.lessons.course import Lessons
from app.lessons.player import Phase
from app.lessons.thumbnails import STAGE, WIDTH, Thumbnails
from app.widgets import theme
from app.widgets.surface import strokes
from compute.core.i18n import _

LEAST_WIDTH, MARGIN, TITLE = 205, 7, 42  # Of a card.
Key = Qt.Key
CHOOSING_KEYS = Key.Key_Return, Key.Key_Enter, Key.Key_Space, Key.Key_B, Key.Key_Period
MOVING_KEYS = Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End


def digit_of(event: QKeyEvent) -> str:
    return chr(event.key()) if Key.Key_0 <= event.key() <= Key.Key_9 else ""


class StepList(QListWidget):
    finished = Signal()  # A step has been chosen, or none will be.
    number_typed = Signal()

    def __init__(self, lessons: Lessons, thumbnails: Thumbnails, private: bool) -> None:
        """A `private` one is for the lecturer's eyes only."""
        super().__init__()
        self._lessons, self._thumbnails, self._private = lessons, thumbnails, private
        self._listed: object = None
        self.choosing = False  # Whether it has the keys.
        self.number = ""
        self.setAccessibleName(_("Steps"))
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(_Cards(self))
        self.itemClicked.connect(self._choose)
        thumbnails.drawn.connect(self._show_pictures)
        lessons.changed.connect(self._list_steps)
        self._list_steps()

    @property
    def first_withheld(self) -> int | None:
        """Later steps build on the answer to an open question, so their titles and pictures wait for it."""
        player = self._lessons.player
        if player is None or self._private or player.lesson.homework:  # Homework never shows an answer.
            return None
        later = player.index + 1
        is_open = player.step.question is not None and player.phase is not Phase.SHOWN
        return later if is_open and later < len(player.lesson.steps) else None

    def begin(self) -> None:
        self.choosing = True
        self._return_to_step()

    def end(self) -> None:
        if self.choosing:
            self.choosing = False
            self._return_to_step()
            self.finished.emit()

    def move_by(self, steps: int) -> None:
        self._type("")
        self.setCurrentRow(min(max(self.currentRow() + steps, 0), self.count() - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if digit := digit_of(event):
            longer = self.number + digit
            self._type((longer if int(longer) <= self.count() else digit).lstrip("0"))
        elif key == Key.Key_Backspace:
            self._type(self.number[:-1])
        elif key in (Key.Key_Left, Key.Key_Right):
            self.move_by(1 if key == Key.Key_Right else -1)
        elif key in MOVING_KEYS:
            self._type("")
            super().keyPressEvent(event)
        elif key in CHOOSING_KEYS and not event.isAutoRepeat():
            self._choose()
        elif key in (Key.Key_Escape, Key.Key_G) and not event.isAutoRepeat():
            self.end()
        event.accept()  # No key may reach the lesson, where a letter would be an answer.

    def resizeEvent(self, event: QResizeEvent) -> None:
        px = theme.now.px
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2
        most = max(1, room // px(LEAST_WIDTH))
        for columns in range(min(max(1, room // px(WIDTH)), most), most + 1):  # The largest cards that fit.
            picture = (room // columns - 2 * px(MARGIN)) * STAGE[1] // STAGE[0]
            card = QSize(room // columns, picture + px(TITLE) + 2 * px(MARGIN))
            if math.ceil(self.count() / columns) * card.height() <= self.height():
                break
        self.setGridSize(card)
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def paint_card(self, painter: QPainter, cell: QRectF, index: int) -> None:
        look, player, px = theme.now, self._lessons.player, theme.now.px
        if player is None or index >= len(player.lesson.steps):
            return
        card = cell.adjusted(px(MARGIN), px(MARGIN), -px(MARGIN), -px(MARGIN))
        box, words = card.adjusted(0, 0, 0, -px(TITLE)), QRectF(card)
        words.setTop(box.bottom())
        on_screen, marked = index == player.index, self.choosing and index == self.currentRow()
        painter.fillRect(words, QColor(look.accent if on_screen else look.panel))
        picture = None if self._is_withheld(index) else self._thumbnails.of(player.lesson, index)
        if picture:
            painter.drawPixmap(box, picture, QRectF(picture.rect()))
        else:
            asked = self._is_withheld(index) or (picture is not None and player.lesson.steps[index].question)
            painter.setPen(QColor(look.faint))
            painter.setFont(look.font(30))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "?" if asked else "…" * (picture is None))
        painter.setPen(QColor(look.paper if on_screen else look.ink))
        painter.setFont(look.font(14))
        words.adjust(px(6), 0, -px(4), 0)
        # Wrapping wastes some of each of the two lines.
        title = painter.fontMetrics().elidedText(
            self.item(index).text(), Qt.TextElideMode.ElideRight, int(1.65 * words.width())
        )
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextWordWrap.value, title)
        painter.setPen(strokes.pen(look.backward, 5) if marked else strokes.pen(look.border, 1))
        painter.drawRect(card)

    def _is_withheld(self, index: int) -> bool:
        return (first := self.first_withheld) is not None and index >= first

    def _list_steps(self) -> None:
        player = self._lessons.player
        if (listed := player and (player.lesson, player.index, self.first_withheld)) == self._listed:
            return
        self._listed = listed
        steps = player.lesson.steps if player else ()
        if len(steps) != self.count():
            self.clear()
            self.addItems([""] * len(steps))
        for index, step in enumerate(steps):
            self.item(index).setText(f"{index + 1}. {'' if self._is_withheld(index) else _(step.title)}")
        self._return_to_step()

    def _return_to_step(self) -> None:
        self._type("")
        if player := self._lessons.player:
            self.setCurrentRow(player.index)
            self.scrollTo(self.currentIndex(), QListWidget.ScrollHint.PositionAtCenter)
        self._show_pictures()

    def _show_pictures(self) -> None:
        self.viewport().update()

    def _type(self, number: str) -> None:
        self.number = number if number and int(number) <= self.count() else ""
        if self.number:
            self.setCurrentRow(int(number) - 1)
        self.number_typed.emit()

    def _choose(self) -> None:
        index, player = self.currentRow(), self._lessons.player
        self.end()
        if player and (index != player.index or player.strayed or self._lessons.recap):
            player.go_to(index)


class _Cards(QStyledItemDelegate):
    def __init__(self, steps: StepList) -> None:
        super().__init__(steps)
        self._steps = steps

    def sizeHint(self, _option: QStyleOptionViewItem, _index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self._steps.gridSize()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self._steps.paint_card(painter, QRectF(option.rect), index.row())
        painter.restore()
