"""What the network diagram is made of, and how each part is painted."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from app.labs.backprop.diagram_layout import centred
from app.widgets import theme


class Handle(NamedTuple):
    """A number that the user may change. A bias is the weight one past its neuron's last."""

    what: Literal["weight", "input", "target"]
    layer: int = 0
    neuron: int = 0
    source: int = 0

    @property
    def weight(self) -> tuple[int, int, int]:
        return self.layer, self.neuron, self.source


@lru_cache(maxsize=64)
def font(size: float, bold: bool = False) -> QFont:
    """For a painter that is already scaled to the theme."""
    face = theme.now.font(bold=bold)
    face.setPixelSize(round(size))
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return face


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


class Text(NamedTuple):
    text: str
    colour: str
    size: float = 15
    bold: bool = False

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)

    def paint(self, painter: QPainter, centre: QPointF) -> None:
        painter.setFont(font(self.size, self.bold))
        painter.setPen(QColor(self.colour))
        painter.drawText(centre + QPointF(-self.width / 2, 0.36 * self.size), self.text)

    def within(self, width: float) -> "Text":
        """Gives up its weight before its size."""
        if self.bold and self.width > width:
            return self._replace(bold=False).within(width)
        return self._replace(size=max(9, min(self.size, int(self.size * width / max(self.width, 1)))))


def pen(colour: str | QColor, width: float) -> QPen:
    return QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)


@dataclass
class Tag:
    """Lines of text, on a backing that hides the wires unless it is `bare`."""

    at: QPointF
    lines: list[Text]
    rim: str = ""
    bare: bool = False
    handle: Handle | None = None
    tip: str = ""

    @cached_property
    def size(self) -> QSizeF:
        return QSizeF(
            max(line.width for line in self.lines) + 10, sum(line.size + 2 for line in self.lines) + 3
        )

    @property
    def box(self) -> QRectF:
        return centred(self.at, self.size)

    def paint(self, painter: QPainter) -> None:
        box = self.box
        if not self.bare:
            painter.setPen(pen(self.rim, 1.5) if self.rim else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.now.paper))
            painter.drawRoundedRect(box, 7, 7)
        top = box.top() + 1.5
        for line in self.lines:
            line.paint(painter, QPointF(self.at.x(), top + line.size / 2 + 1))
            top += line.size + 2


@dataclass
class Body:
    """A neuron; in the backward pass, an amplifier that points left."""

    at: QPointF
    radius: float
    rim: str
    fill: QColor
    lit: bool = False
    shape: Literal["circle", "amplifier", "square"] = "circle"

    def paint(self, painter: QPainter) -> None:
        radius = self.radius
        painter.setPen(pen(self.rim, min(4.5 if self.lit else 1.8, radius / (3 if self.lit else 6))))
        painter.setBrush(self.fill)
        if self.shape == "amplifier":
            corners = ((-1.1, 0), (1.08, -0.92), (1.08, 0.92))
            painter.drawPolygon(QPolygonF([self.at + QPointF(x, y) * radius for x, y in corners]))
        elif self.shape == "square":
            painter.drawRoundedRect(centred(self.at, QSizeF(2, 1.5) * radius), radius / 4, radius / 4)
        else:
            painter.drawEllipse(self.at, radius, radius)


@dataclass
class Flow:
    """A lit wire, with an arrowhead `short` of its end."""

    line: QLineF
    colour: str
    width: float
    short: float | None = None

    def paint(self, painter: QPainter) -> None:
        line = QLineF(self.line)
        if self.short is not None and line.length() > 2 * self.short + 20:
            along = (line.p2() - line.p1()) / line.length()
            tip, size = line.p2() - along * self.short, 5 + 2.6 * self.width
            base, side = tip - along * size, QPointF(-along.y(), along.x()) * size * 0.45
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.colour))
            painter.drawPolygon(QPolygonF([tip, base + side, base - side]))
            line.setP2(base)
        painter.setPen(pen(self.colour, self.width))
        painter.drawLine(line)


@dataclass
class Picture:
    wires: list[QLineF] = field(default_factory=list)
    flows: list[Flow] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)

    def paint(self, painter: QPainter) -> None:
        look, crowded = theme.now, len(self.wires) > 60
        # Hairlines are many times quicker to draw than wide ones.
        painter.setPen(pen(look.tint(look.faint, 0.5), 0) if crowded else pen(look.faint, 1.4))
        painter.drawLines(self.wires)
        parts: list[Flow | Body | Tag] = [*self.flows, *self.bodies, *self.tags]
        for part in parts:
            part.paint(painter)
