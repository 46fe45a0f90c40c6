"""The two diagrams of the one-hot view. Each is laid out on a fixed sheet, then fitted to its panel."""

from collections.abc import Mapping, Sequence
from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.labs.softmax.common import SYMBOLS, colour_of, numbered
from app.widgets import theme
from app.widgets.surface import strokes
from app.widgets.text.labels import tooltip
from compute.core.i18n import N_, _

CLASSES = (N_("cat"), N_("dog"), N_("bird"))

Distances = Mapping[tuple[int, int], str]


class Drawing(QWidget):
    SHEET: tuple[int, int]

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, _event: QPaintEvent) -> None:
        width, height = self.SHEET
        scale = min(self.width() / width, self.height() / height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * width) / 2, (self.height() - scale * height) / 2)
            painter.scale(scale, scale)
            self.draw(painter)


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


def _distance(painter: QPainter, at: QPointF, text: str) -> None:
    painter.fillRect(
        QRectF(at.x() - 6 - 5.5 * len(text), at.y() - 12, 12 + 11 * len(text), 24), QColor(theme.now.paper)
    )
    _write(painter, at.x(), at.y(), text, theme.now.ink)


class CodesDrawing(Drawing):
    SHEET = 380, 420

    def __init__(self) -> None:
        super().__init__()
        self.order: Sequence[int] = ()
        self.numbers: Distances = {}
        self.vectors: Distances | None = None

    def show_codes(self, order: Sequence[int], numbers: Distances, vectors: Distances | None) -> None:
        self.order, self.numbers, self.vectors = order, numbers, vectors
        self.update()

    def draw(self, painter: QPainter) -> None:
        line = [QPointF(70 + 120 * place, 112) for place in range(3)]
        _write(painter, 0, 14, _("As class numbers"), theme.now.muted, 16, 1)
        for (i, j), text in self.numbers.items():
            rise = QPointF(0, -130 * (j - i - 1))
            arc = QPainterPath(line[i])
            arc.quadTo((line[i] + line[j]) / 2 + rise, line[j])
            painter.strokePath(arc, QPen(QColor(theme.now.faint), 2))
            _distance(painter, arc.pointAtPercent(0.5), text)
        for place, kind in enumerate(self.order):
            _disc(painter, line[place], 17, colour_of(kind), str(place + 1), solid=True)
            _write(painter, line[place].x(), 144, _(CLASSES[kind]), colour_of(kind))
        if self.vectors is None:
            return
        corners = [QPointF(110, 366), QPointF(190, 227), QPointF(270, 366)]
        _write(painter, 0, 190, _("As one-hot vectors"), theme.now.muted, 16, 1)
        for (i, j), text in self.vectors.items():
            painter.setPen(QPen(QColor(theme.now.faint), 2))
            painter.drawLine(corners[i], corners[j])
            _distance(painter, (corners[i] + corners[j]) / 2, text)
        for place, kind in enumerate(self.order):
            at, code = corners[place], ", ".join(str(int(each == place)) for each in range(3))
            _disc(painter, at, 11, colour_of(kind), solid=True)
            x, y, side = (
                (at.x() + 20, at.y(), 1) if place == 1 else (at.x() + 14 * (place - 1), at.y() + 30, 0)
            )
            _write(painter, x, y, f"{_(CLASSES[kind])} ({code})", colour_of(kind), side=side)


class NetworkDrawing(Drawing):
    SHEET = 580, 380

    def __init__(self) -> None:
        super().__init__()
        self.order: Sequence[int] = ()
        self.outputs, self.one_hot, self.softmax = 0, False, False
        self.setToolTip(tooltip(_(SYMBOLS)))

    def show_network(self, order: Sequence[int], outputs: int, one_hot: bool, softmax: bool) -> None:
        self.order, self.outputs, self.one_hot, self.softmax = order, outputs, one_hot, softmax
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.outputs:
            return
        look, rows = theme.now, (100, 205, 310)
        inputs, hidden = ([QPointF(x, y) for y in rows] for x in (28, 150))
        outputs = [QPointF(280, y) for y in rows[: self.outputs]]
        colours = [colour_of(kind) if self.one_hot else look.ink for kind in self.order]
        painter.setPen(QPen(QColor(look.faint), 1.5))
        for start, end in product(inputs, hidden):
            painter.drawLine(start, end)
        for end, colour in zip(outputs, colours, strict=False):
            painter.setPen(QPen(QColor(colour), 2.2))
            for start in hidden:
                painter.drawLine(start, end)
            painter.setPen(
                QPen(QColor(colour), 2.2, Qt.PenStyle.SolidLine if self.softmax else Qt.PenStyle.DotLine)
            )
            painter.drawLine(end, QPointF(430 if self.softmax else 505, end.y()))
            if self.softmax:
                painter.setPen(QPen(QColor(colour), 2.2, Qt.PenStyle.DotLine))
                painter.drawLine(QPointF(430, end.y()), QPointF(505, end.y()))
        for i in range(3):
            _disc(painter, inputs[i], 22, look.muted, numbered("x", i))
            _disc(painter, hidden[i], 22, look.muted, numbered("a", i))
        for i, at in enumerate(outputs):
            _disc(painter, at, 24, colours[i], numbered("y", i) if self.one_hot else "y")
        if self.softmax:
            painter.setPen(QPen(QColor(look.ink), 2))
            painter.setBrush(QColor(look.panel))
            painter.drawRoundedRect(QRectF(332, 66, 46, 278), 10, 10)
            strokes.upright_text(painter, QPointF(355, 205), "softmax")
            for i, y in enumerate(rows):
                _disc(painter, QPointF(430, y), 24, colours[i], numbered("y′", i))
        self._draw_target(painter, rows, colours)
        names = [(28, _("input")), (150, _("hidden")), (280, _("output")), (530, _("target ŷ"))]
        for x, name in names + [(424, _("probability"))] * self.softmax:
            _write(painter, x, 42, name, look.muted, 16)

    def _draw_target(self, painter: QPainter, rows: Sequence[int], colours: Sequence[str]) -> None:
        """The target for an example of the class in the middle place."""
        for i, text in enumerate(("0", "1", "0") if self.one_hot else ("2",)):
            painter.setPen(QPen(QColor(colours[i]), 2))
            painter.setBrush(theme.now.tint(colours[i]))
            painter.drawRoundedRect(QRectF(508, rows[i] - 22, 44, 44), 6, 6)
            _write(painter, 530, rows[i], text, colours[i], 20)
        _write(
            painter, 530, 360 if self.one_hot else 145, _(CLASSES[self.order[1]]), colour_of(self.order[1])
        )
