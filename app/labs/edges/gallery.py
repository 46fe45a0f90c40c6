"""Pictures of two classes, each with its edge count and, if it is misclassified, a cross."""

import math
from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.labs.edges.plots import class_colour
from app.widgets import theme
from app.widgets.controls.icons import paint_icon
from app.widgets.images import image_of
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.data.pictures.collection import Page, Thumbnail


class Picture:
    """RGB pixels, with smoothly scaled copies for the last two sizes painted."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.image = image_of(pixels)
        self._scaled: dict[int, QImage] = {}

    def paint(self, painter: QPainter, box: QRect) -> None:
        side = max(1, round(painter.deviceTransform().mapRect(QRectF(box)).width()))
        if side not in self._scaled:
            scaled = self.image.scaled(side, side, mode=Qt.TransformationMode.SmoothTransformation)
            self._scaled = dict([*self._scaled.items(), (side, scaled)][-2:])
        painter.drawImage(box, self._scaled[side])


def paint_label(
    painter: QPainter, box: QRect, text: str, colour: str, size: float, bold: bool = False
) -> None:
    painter.setFont(theme.now.font(size, bold))
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, fitting)


class Gallery(QWidget):
    chosen = Signal(int)  # The picture's index in the collection.

    def __init__(self, choosing: bool = True, counts_shown: bool = True) -> None:
        super().__init__()
        self.page: Page | None = None
        self.headings = "", ""
        self.wrong: Collection[int] = ()
        self.selected: int | None = None
        self._pictures: dict[tuple[int, int, str], Picture] = {}
        self._cursor = 0
        self._counts_shown = counts_shown
        if choosing:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_page(
        self, page: Page, headings: tuple[str, str], wrong: Collection[int] = (), selected: int | None = None
    ) -> None:
        if page is not self.page:
            old = self._pictures if self.page and self.page.data == page.data else {}
            self._pictures = {
                _key(each): old.get(_key(each)) or Picture(each.pixels)
                for each in page.thumbnails
                if each.pixels is not None
            }
        elif (headings, wrong, selected) == (self.headings, self.wrong, self.selected):
            return
        self.page, self.headings, self.wrong, self.selected = page, headings, wrong, selected
        self.update()

    def _grid(self) -> tuple[list[QRect], int, int]:
        """Each class's room, and the columns and side that make the pictures largest."""
        assert self.page is not None
        px, width, height = theme.now.px, self.width(), self.height()
        half = (width - px(16)) // 2
        beside = [QRect(0, 0, half, height), QRect(width - half, 0, half, height)]
        above = [QRect(0, 0, width, height // 2), QRect(0, height // 2, width, height // 2)]
        options = []
        for rooms in (above, beside):
            for columns in range(1, self.page.size + 1):
                down = (rooms[0].height() - px(24)) // math.ceil(self.page.size / columns) - px(21)
                options.append((rooms, columns, max(1, min(rooms[0].width() // columns - px(6), down))))
        return max(options, key=lambda option: option[2])

    def places(self) -> list[tuple[Thumbnail, QRect]]:
        if self.page is None:
            return []
        px, (rooms, columns, side), placed = theme.now.px, self._grid(), []
        for label, room in enumerate(rooms):
            pitch = min(room.width() // columns, side + px(24))
            left = room.center().x() - (pitch * (columns - 1) + side) // 2
            members = [each for each in self.page.thumbnails if each.label == label]
            for number, each in enumerate(members):
                row, column = divmod(number, columns)
                top = room.top() + px(24) + row * (side + px(21))
                placed.append((each, QRect(left + column * pitch, top, side, side)))
        return placed

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.page is None:
            return
        px = theme.now.px
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for label, room in enumerate(self._grid()[0]):
                heading = QRect(room.left(), room.top(), room.width(), px(22))
                paint_label(painter, heading, self.headings[label], class_colour(label), 15, bold=True)
            for number, (each, box) in enumerate(self.places()):
                self._paint_one(painter, each, box, self.hasFocus() and number == self._cursor)

    def _paint_one(self, painter: QPainter, each: Thumbnail, box: QRect, focused: bool) -> None:
        look, px, wrong = theme.now, theme.now.px, each.index in self.wrong
        if picture := self._pictures.get(_key(each)):
            picture.paint(painter, box)
        else:
            painter.fillRect(box, look.tint(class_colour(each.label)))
            paint_label(painter, box, each.name, look.muted, 15)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if focused or each.index == self.selected:
            style = Qt.PenStyle.DotLine if focused else Qt.PenStyle.SolidLine
            painter.setPen(look.pen(look.accent, 3, style))
        else:
            painter.setPen(look.pen(look.bad, 1.5) if wrong else look.pen(look.border, 1))
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), px(3), px(3))
        under = QRect(box.left() - px(3), box.bottom() + 1, box.width() + px(6), px(19))
        count = f"{each.count:,}" if self._counts_shown else "?"
        paint_label(painter, under, count, look.bad if wrong else look.ink, 14, bold=wrong)
        if wrong:
            badge = QRectF(box.right() - px(17), box.top() - px(2), px(20), px(20))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.bad))
            painter.drawEllipse(badge)
            paint_icon(painter, "close", badge.adjusted(px(2), px(2), -px(2), -px(2)), look.paper)

    def _at(self, point: QPointF) -> Thumbnail | None:
        return next((each for each, box in self.places() if box.contains(point.toPoint())), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (each := self._at(event.position())):
            self.chosen.emit(each.index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        places = self.places()
        columns = self._grid()[1] if places else 0
        moves = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -columns, Qt.Key.Key_Down: columns}
        if places and (move := moves.get(event.key())):  # type: ignore[call-overload]
            self._cursor = (self._cursor + move) % len(places)
            self.update()
        elif places and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(places[self._cursor % len(places)][0].index)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._counts_shown and (each := self._at(QPointF(event.pos()))):
            text = _("{name}: {count:,} edge pixels.").format(name=each.name, count=each.count)
            if each.index in self.wrong:
                text += " " + _("The classifier gets it wrong.")
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)


def _key(each: Thumbnail) -> tuple[int, int, str]:
    return each.index, each.count, each.name
