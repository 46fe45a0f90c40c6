"""Typeset mathematics. `Tex` is set once and cached; `Plain` costs nothing, for changing numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, QEvent, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from app.system import typesetter
from app.widgets import theme
from app.widgets.text.labels import tooltip

TINY = 0.7  # Of the usual size of type.
_EM = 40  # Everything is set at this size and scaled when painted.
_ANY_COLOUR = "#010203"  # Stands for the colour of the text until that is known.


@cache
def math_family() -> str:
    path = typesetter.FONT
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(path)))[0]


@lru_cache(maxsize=100)  # A formula is measured in one colour, and soon painted in another.
def _svg(source: str) -> bytes:
    source = source.replace(
        r"\partial", "𝜕"
    )  # The italic one, set as a letter and not spaced as an operator.
    source = re.sub(r"(?<=[(,=])\s*[-−]", r"\\text{−}", source)  # A sign, not a subtraction.
    return typesetter.svg(source, _EM, _ANY_COLOUR)


@lru_cache(maxsize=400)  # Each holds about 60 kB.
def _typeset(source: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(_svg(source).replace(_ANY_COLOUR.encode(), colour.encode())))


@cache
def _em_font() -> QFont:
    font = QFont(math_family())
    font.setPixelSize(_EM)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@dataclass(frozen=True)
class Plain:
    """Any text, translated words included."""

    source: str
    colour: str = ""
    tip: str = ""

    def box(self, pixels: float) -> QRectF:
        """The extent at a type size in pixels, around the left end of the baseline."""
        width = QFontMetricsF(_em_font()).horizontalAdvance(self.source) / _EM
        return QRectF(0, -0.78 * pixels, width * pixels, 1.04 * pixels)

    def paint(self, painter: QPainter, baseline: QPointF, pixels: float) -> None:
        painter.save()
        painter.translate(baseline)
        painter.scale(pixels / _EM, pixels / _EM)
        painter.setFont(_em_font())
        painter.setPen(QColor(self.colour or theme.now.ink))
        painter.drawText(QPointF(0, 0), self.source)
        painter.restore()


@dataclass(frozen=True)
class Tex(Plain):
    """LaTeX, in which `coloured` parts may differ. Its typeface has no Chinese: keep words in `Plain`."""

    def box(self, pixels: float) -> QRectF:
        box = _typeset(self.source, self.colour or theme.now.ink).viewBoxF()
        return QRectF(QPointF(0, box.top()) * (pixels / _EM), box.size() * (pixels / _EM))

    def paint(self, painter: QPainter, baseline: QPointF, pixels: float) -> None:
        _typeset(self.source, self.colour or theme.now.ink).render(
            painter, self.box(pixels).translated(baseline)
        )


def coloured(source: str, colour: str) -> str:
    return rf"\textcolor{{{colour}}}{{{source}}}"


Line = Sequence[Plain]


class Equation(QWidget):
    """Lines of pieces. A long line breaks between pieces or shrinks, whichever leaves larger type."""

    def __init__(
        self,
        size: float = 22,
        height: float = 0,
        centred: bool = False,
        tabular: bool = False,
        card: bool = False,
        most_height: float = 0,
    ) -> None:
        """With a `height` the widget keeps its size, but for formulas so long that they would be tiny.

        For those it grows up to `most_height`. `tabular` lines up the pieces in columns.
        """
        super().__init__()
        self.lines: tuple[tuple[Plain, ...], ...] = ()
        self._pixels, self._centred, self._tabular, self._card = theme.now.px(size), centred, tabular, card
        self._margin = theme.now.px(10) if card else 0
        self._height = theme.now.px(height) if height else 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(self._height)
        self._most_height = round(most_height * theme.now.scale)
        self._grown_for: object = None

    def set_lines(self, *lines: Line) -> None:
        if (new := tuple(tuple(line) for line in lines if line)) != self.lines:
            self.lines = new
            size = self._place(self.lines)[1]  # This also typesets them, ahead of the painting.
            if not self._height:
                self.setMinimumHeight(round(size.height()) + 2 * self._margin + 2)
            self._grow()
            self.update()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._grow()

    def _grow(self) -> None:
        """Numbers that change with the frame do not count, or the picture above would jump."""
        if not self._most_height:
            return
        state = self.width(), [piece for line in self.lines for piece in line if isinstance(piece, Tex)]
        if state != self._grown_for:
            self._grown_for, width, height = state, self.width() - 2 * self._margin, self._height
            if self._place(self.lines)[1].width() * TINY > width:
                broken = self._place(self._broken(width / 0.8))[1]
                height = max(height, min(math.ceil(0.8 * broken.height()) + self._margin, self._most_height))
            self.setMinimumHeight(height)

    def text(self) -> str:
        return "\n".join(" ".join(piece.source for piece in line) for line in self.lines)

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    def _place(self, lines: Sequence[Line]) -> tuple[list[tuple[Plain, QPointF]], QSizeF]:
        """Each piece's baseline at full size, and the size of the whole."""
        gap, placed, y = 0.3 * self._pixels, [], 0.0
        boxes = [[piece.box(self._pixels) for piece in line] for line in lines]
        widths = [[box.width() for box in line] for line in boxes]
        if self._tabular:
            columns = [line[:-1] for line in widths]
            for line_widths in widths:
                for i in range(len(line_widths) - 1):
                    line_widths[i] = max(other[i] for other in columns if len(other) > i)
        totals = [sum(line) + gap * (len(line) - 1) for line in widths]
        widest = max(totals, default=0.0)
        for line, line_boxes, line_widths, total in zip(lines, boxes, widths, totals, strict=True):
            y += max(0.78 * self._pixels, *(-box.top() for box in line_boxes))
            x = (widest - total) / 2 if self._centred and not self._tabular else 0.0
            for piece, width in zip(line, line_widths, strict=True):
                placed.append((piece, QPointF(x, y)))
                x += width + gap
            y += max(0.26 * self._pixels, *(box.bottom() for box in line_boxes)) + gap
        return placed, QSizeF(widest, max(0.0, y - gap))

    def _broken(self, width: float) -> list[Line]:
        lines: list[Line] = []
        for line in self.lines:
            current: list[Plain] = []
            for piece in line:
                if current and self._place([[*current, piece]])[1].width() > width:
                    lines.append(current)
                    current = []
                current.append(piece)
            lines.append(current)
        return lines

    def _fitted(self) -> tuple[list[tuple[Plain, QPointF]], float]:
        """Baselines in the widget, and the type size."""
        room = QRectF(self.rect()).adjusted(self._margin, self._margin / 2, -self._margin, -self._margin / 2)

        def scale_for(layout: tuple[list[tuple[Plain, QPointF]], QSizeF]) -> float:
            return min(
                1.0, room.width() / max(1.0, layout[1].width()), room.height() / max(1.0, layout[1].height())
            )

        layout = self._place(self.lines)
        if scale_for(layout) < 0.85 and not self._tabular:
            broken = [self._place(self._broken(room.width() / scale)) for scale in (1.0, 0.8, 0.65)]
            layout = max([layout, *broken], key=scale_for)
        (placed, size), scale = layout, max(0.01, scale_for(layout))
        spare = room.size() - size * scale
        corner = room.topLeft() + QPointF(spare.width() / 2 * self._centred, spare.height() / 2)
        return [(piece, corner + at * scale) for piece, at in placed], self._pixels * scale

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._card:
                painter.setPen(QColor(theme.now.panel))
                painter.setBrush(QColor(theme.now.panel))
                painter.drawRoundedRect(self.rect(), theme.now.px(8), theme.now.px(8))
            placed, pixels = self._fitted()
            for piece, baseline in placed:
                piece.paint(painter, baseline, pixels)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            placed, pixels = self._fitted()
            for piece, baseline in placed:
                if piece.tip and piece.box(pixels).translated(baseline).contains(event.pos()):
                    QToolTip.showText(event.globalPos(), tooltip(piece.tip), self)
                    return True
        return super().event(event)
