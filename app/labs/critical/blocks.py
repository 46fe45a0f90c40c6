"""Pieces of an equation that hold changing numbers, and so are painted rather than typeset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from app.widgets import theme
from app.widgets.text.equation import Plain
from compute.core.numbers import shown

_ROW, _GAP, _BRACKET, _AXIS = 1.15, 0.6, 0.4, 0.28  # In ems.
_HEADING = 0.72


@dataclass(frozen=True)
class Block(Plain):
    """Rows of pieces around the line's middle, perhaps in square brackets and under a few words."""

    rows: tuple[tuple[Plain, ...], ...] = ()
    bracketed: bool = False
    heading: str = ""
    least_width: float = 0  # Of a column, in ems, so that changing numbers do not shift their neighbours.
    depth: int = 0  # Rows to leave room for, so that headings line up.

    def _columns(self) -> list[float]:
        return [
            max(self.least_width, *(cell.box(1).width() for cell in column))
            for column in zip(*self.rows, strict=True)
        ]

    def _body(self) -> QRectF:
        columns, height = self._columns(), _ROW * max(len(self.rows), self.depth)
        width = sum(columns) + _GAP * (len(columns) - 1) + 2 * _BRACKET * self.bracketed
        return QRectF(0, -_AXIS - height / 2, width, height)

    def box(self, pixels: float) -> QRectF:
        box = self._body()
        if self.heading:
            box.setTop(box.top() - 1.4 * _HEADING)
            box.setWidth(max(box.width(), Plain(self.heading).box(_HEADING).width()) + _GAP)
        return QRectF(box.topLeft() * pixels, box.size() * pixels)

    def paint(self, painter: QPainter, baseline: QPointF, pixels: float) -> None:
        body, width = self._body(), self.box(1).width()
        left = (width - body.width()) / 2
        if self.heading:
            words = Plain(self.heading, theme.now.muted)
            place = QPointF((width - words.box(_HEADING).width()) / 2, body.top() - 0.5 * _HEADING)
            words.paint(painter, baseline + place * pixels, _HEADING * pixels)
        columns = self._columns()
        for index, row in enumerate(self.rows):
            x, y = left + _BRACKET * self.bracketed, _ROW * (index - (len(self.rows) - 1) / 2)
            for cell, column in zip(row, columns, strict=True):
                place = QPointF(x + (column - cell.box(1).width()) / 2, y)
                cell.paint(painter, baseline + place * pixels, pixels)
                x += column + _GAP
        if self.bracketed:
            painter.setPen(QPen(QColor(self.colour or theme.now.ink), pixels / 16))
            for edge, inward in ((left + 0.1, 0.22), (left + body.width() - 0.1, -0.22)):
                top, bottom = body.top(), body.bottom()
                corners = (edge + inward, top), (edge, top), (edge, bottom), (edge + inward, bottom)
                painter.drawPolyline([baseline + QPointF(*corner) * pixels for corner in corners])


def stack(*pieces: Plain, heading: str = "", tip: str = "", least_width: float = 0, depth: int = 2) -> Block:
    source = "; ".join(piece.source for piece in pieces)
    return Block(source, "", tip, tuple((piece,) for piece in pieces), False, heading, least_width, depth)


def matrix(
    entries: np.ndarray | Sequence[Sequence[str]],
    colour: str = "",
    heading: str = "",
    tip: str = "",
    least_width: float = 0,
) -> Block:
    """Of numbers or of texts. A vector stands upright."""
    if isinstance(entries, np.ndarray):
        entries = [[shown(value, 3) for value in row] for row in entries.reshape(len(entries), -1)]
    rows = tuple(tuple(Plain(text, colour) for text in row) for row in entries)
    source = "[" + "; ".join(" ".join(row) for row in entries) + "]"
    return Block(source, colour, tip, rows, True, heading, least_width)


@dataclass(frozen=True)
class Blank(Plain):
    """Keeps the place of a piece that is not revealed yet."""

    piece: Plain = Plain("")  # noqa: RUF009

    def box(self, pixels: float) -> QRectF:
        return self.piece.box(pixels)

    def paint(self, painter: QPainter, baseline: QPointF, pixels: float) -> None:
        pass
