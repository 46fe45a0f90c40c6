"""The two diagrams of the one-hot view. Each is laid out on a fixed sheet, then fitted to its panel."""

from collections.abc import Callable
from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.labs.softmax.symbols import colour_of, numbered
from app.widgets import theme
from app.widgets.surface import strokes
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.softmax.facts import AS_NUMBERS, AS_VECTORS, CLASSES, OneHotReadout


class Drawing(QWidget):
    def __init__(self, sheet_width: int, sheet_height: int) -> None:
        super().__init__()
        self._sheet = sheet_width, sheet_height
        self._draw: Callable[[QPainter], None] = lambda _painter: None

    def show_drawing(self, draw: Callable[[QPainter], None]) -> None:
        self._draw = draw
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        width, height = self._sheet
        scale = min(self.width() / width, self.height() / height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * width) / 2, (self.height() - scale * height) / 2)
            painter.scale(scale, scale)
            self._draw(painter)


def _write(
    painter: QPainter, x: float, y: float, text: str, colour: str, size: int = 18, side: complex = 0
) -> None:
    font = QFont()
    font.setPixelSize(size)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    strokes.text(painter, QPointF(x, y), text, side)


def _disc(
    painter: QPainter, at: QPointF, radius: float, colour: str, text: str = "", solid: bool = False
) -> None:
    painter.setPen(QPen(QColor(colour), 2))
    painter.setBrush(QColor(colour) if solid else theme.now.tint(colour))
    painter.drawEllipse(at, radius, radius)
    _write(painter, at.x(), at.y(), text, theme.now.paper if solid else colour)


def _distance(painter: QPainter, at: QPointF, distance: float, concealed: bool) -> None:
    text = "?" if concealed else shown(distance, 3)
    half = 6 + 5.5 * len(text)
    painter.fillRect(QRectF(at.x() - half, at.y() - 12, 2 * half, 24), QColor(theme.now.paper))
    _write(painter, at.x(), at.y(), text, theme.now.ink)


def draw_codes(now: OneHotReadout, painter: QPainter) -> None:
    line = [QPointF(70 + 120 * place, 112) for place in range(3)]
    _write(painter, 0, 14, _("As class numbers"), theme.now.muted, 16, 1)
    for (i, j), distance in AS_NUMBERS.items():
        rise = QPointF(0, -130 * (j - i - 1))
        arc = QPainterPath(line[i])
        arc.quadTo((line[i] + line[j]) / 2 + rise, line[j])
        painter.strokePath(arc, QPen(QColor(theme.now.faint), 2))
        _distance(painter, arc.pointAtPercent(0.5), distance, now.concealed)
    for place, kind in enumerate(now.order):
        _disc(painter, line[place], 17, colour_of(kind), str(place + 1), solid=True)
        _write(painter, line[place].x(), 144, _(CLASSES[kind]), colour_of(kind))
    if now.stage == "numbers":
        return
    corners = [QPointF(110, 366), QPointF(190, 227), QPointF(270, 366)]
    _write(painter, 0, 190, _("As one-hot vectors"), theme.now.muted, 16, 1)
    for (i, j), distance in AS_VECTORS.items():
        painter.setPen(QPen(QColor(theme.now.faint), 2))
        painter.drawLine(corners[i], corners[j])
        _distance(painter, (corners[i] + corners[j]) / 2, distance, now.concealed)
    for place, kind in enumerate(now.order):
        at, code = corners[place], ", ".join(str(int(each == place)) for each in range(3))
        _disc(painter, at, 11, colour_of(kind), solid=True)
        x, y, side = (at.x() + 20, at.y(), 1) if place == 1 else (at.x() + 14 * (place - 1), at.y() + 30, 0)
        _write(painter, x, y, f"{_(CLASSES[kind])} ({code})", colour_of(kind), side=side)


def draw_network(now: OneHotReadout, painter: QPainter) -> None:
    look, rows, one_hot, softmax = theme.now, (100, 205, 310), now.stage != "numbers", now.stage == "softmax"
    inputs, hidden = ([QPointF(x, y) for y in rows] for x in (28, 150))
    outputs = [QPointF(280, y) for y in rows[: now.outputs]]
    colours = [colour_of(kind) if one_hot else look.ink for kind in now.order]
    painter.setPen(QPen(QColor(look.faint), 1.5))
    for start, end in product(inputs, hidden):
        painter.drawLine(start, end)
    for end, colour in zip(outputs, colours, strict=False):
        painter.setPen(QPen(QColor(colour), 2.2))
        for start in hidden:
            painter.drawLine(start, end)
        last = QPointF(430, end.y()) if softmax else end
        if softmax:
            painter.drawLine(end, last)
        painter.setPen(QPen(QColor(colour), 2.2, Qt.PenStyle.DotLine))
        painter.drawLine(last, QPointF(505, end.y()))
    for i in range(3):
        _disc(painter, inputs[i], 22, look.muted, numbered("x", i))
        _disc(painter, hidden[i], 22, look.muted, numbered("a", i))
    for i, at in enumerate(outputs):
        _disc(painter, at, 24, colours[i], numbered("y", i) if one_hot else "y")
    if softmax:
        painter.setPen(QPen(QColor(look.ink), 2))
        painter.setBrush(QColor(look.panel))
        painter.drawRoundedRect(QRectF(332, 66, 46, 278), 10, 10)
        strokes.upright_text(painter, QPointF(355, 205), "softmax")
        for i, y in enumerate(rows):
            _disc(painter, QPointF(430, y), 24, colours[i], numbered("y′", i))
    middle = now.order[1]  # The target on show is for an example of this class.
    for i, text in enumerate(("0", "1", "0") if one_hot else ("2",)):
        painter.setPen(QPen(QColor(colours[i]), 2))
        painter.setBrush(look.tint(colours[i]))
        painter.drawRoundedRect(QRectF(508, rows[i] - 22, 44, 44), 6, 6)
        _write(painter, 530, rows[i], text, colours[i], 20)
    _write(painter, 530, 360 if one_hot else 145, _(CLASSES[middle]), colour_of(middle))
    names = [(28, _("input")), (150, _("hidden")), (280, _("output")), (530, _("target ŷ"))]
    for x, name in names + [(424, _("probability"))] * softmax:
        _write(painter, x, 42, name, look.muted, 16)
