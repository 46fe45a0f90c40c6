"""A step's formula, and the same with numbers: each with its symbol beneath, and matrices in brackets."""

from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from app.labs.backprop.diagram_layout import centred
from app.labs.backprop.diagram_shapes import Text, pen
from app.widgets import theme
from app.widgets.text.equation import Plain, Tex
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.labs.backprop.working import MEANINGS, Grid, Piece, Term, Working

FORMULA_SIZE, NUMBER_SIZE, CELL_SIZE, SYMBOL_SIZE = 24, 25, 22, 14
ROW, GAP, UNDER, BESIDE = 25, 6, 19, 28
BASELINE = 0.33  # Below the middle of a number, as a share of its size.


def _colour(term: Term) -> str:
    return {"plain": theme.now.ink, "forward": theme.now.forward, "backward": theme.now.backward}[term.role]


def _width(term: Term, size: float) -> float:
    return max(Plain(term.text).box(size).width() + 8 * term.bold, _symbol(term.symbol).width)


def _symbol(symbol: str) -> Text:
    return Text(symbol, theme.now.muted, SYMBOL_SIZE)


def _paint_term(painter: QPainter, term: Term, centre: QPointF, size: float) -> None:
    text = Plain(term.text, _colour(term))
    width = text.box(size).width()
    if term.bold:
        painter.setPen(pen(_colour(term), 1.2))
        painter.setBrush(QColor(theme.now.paper))
        painter.drawRoundedRect(centred(centre, QSizeF(width + 8, size + 1)), 5, 5)
    text.paint(painter, centre + QPointF(-width / 2, BASELINE * size), size)


@dataclass
class _Set:
    """A piece with its measures. `at` is the middle of its numbers, and its symbol hangs below them."""

    piece: Piece
    at: QPointF = field(default_factory=QPointF)

    def __post_init__(self) -> None:
        piece = self.piece
        self.named = isinstance(piece, Grid) or bool(piece.symbol)
        if isinstance(piece, Term):
            self.width, self.height = _width(piece, NUMBER_SIZE), NUMBER_SIZE + 2
        else:
            gap = 12 if piece.brackets else 7
            self.columns = [
                max(_width(term, CELL_SIZE) for term in column) + gap
                for column in zip(*piece.rows, strict=True)
            ]
            self.width = max(sum(self.columns) + 6, _symbol(piece.symbol).width)
            self.height = ROW * len(piece.rows) + 2

    def cells(self) -> list[tuple[Term, QPointF]]:
        assert isinstance(self.piece, Grid)
        left, top = self.at.x() - sum(self.columns) / 2, self.at.y() - self.height / 2 + 1
        return [
            (term, QPointF(left + sum(self.columns[:j]) + self.columns[j] / 2, top + ROW * (i + 0.5)))
            for i, row in enumerate(self.piece.rows)
            for j, term in enumerate(row)
        ]

    def symbols(self) -> list[tuple[str, QPointF]]:
        y = self.at.y() + self.height / 2 + UNDER / 2
        if isinstance(self.piece, Grid) and not self.piece.brackets:
            return [(term.symbol, QPointF(at.x(), y)) for term, at in self.cells()[: len(self.columns)]]
        return [(self.piece.symbol, QPointF(self.at.x(), y))]

    def paint(self, painter: QPainter) -> None:
        if isinstance(self.piece, Term):
            _paint_term(painter, self.piece, self.at, NUMBER_SIZE)
        else:
            for term, at in self.cells():
                _paint_term(painter, term, at, CELL_SIZE)
            painter.setPen(pen(theme.now.ink, 1.3))
            for side in (-1, 1) if self.piece.brackets else ():
                x, y = side * (sum(self.columns) / 2 + 1), self.height / 2
                corners = ((x - 5 * side, -y), (x, -y), (x, y), (x - 5 * side, y))
                painter.drawPolyline(QPolygonF([self.at + QPointF(*corner) for corner in corners]))
        for symbol, at in self.symbols() if self.named else ():
            _symbol(symbol).paint(painter, at)


def _flow(pieces: list[_Set], width: float) -> QSizeF:
    """Place the pieces in centred lines, breaking before a + or an =."""
    groups: list[list[_Set]] = []
    for each in pieces:
        if not groups or (isinstance(each.piece, Term) and each.piece.text in ("+", "=")):
            groups.append([])
        groups[-1].append(each)

    def length(line: list[_Set]) -> float:
        return sum(each.width + GAP for each in line) - GAP

    lines: list[list[_Set]] = []
    used = 0.0
    for group in groups:
        used += length(group) + GAP
        if not lines or used - GAP > width:
            lines.append([])
            used = length(group) + GAP
        lines[-1] += group
    widest, y = max(map(length, lines), default=0.0), 0.0
    for line in lines:
        x, height = (widest - length(line)) / 2, max(each.height for each in line)
        for each in line:
            each.at = QPointF(x + each.width / 2, y + height / 2)
            x += each.width + GAP
        y += height + 2 + UNDER * any(each.named for each in line)
    return QSizeF(widest, y)


class WorkingCard(QWidget):
    def __init__(self, height: float = 0, largest: float = 1.0) -> None:
        """With no `height` it takes what it is given, and its type may grow to `largest` times the usual."""
        super().__init__()
        self.working: Working | None = None
        self._largest = largest
        self._pieces: list[_Set] = []
        self._origin, self._scale, self._beside = QPointF(), 1.0, False
        self.setMinimumHeight(theme.now.px(height))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAccessibleName(_("Equation"))

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    def show_working(self, working: Working) -> None:
        if working != self.working:
            self.working, self._pieces = working, [_Set(piece) for piece in working.pieces]
            self.setAccessibleDescription(self.text())
            self.update()

    def text(self) -> str:
        rows = [
            row
            for each in self._pieces
            for row in (each.piece.rows if isinstance(each.piece, Grid) else [[each.piece]])
        ]
        return " ".join(term.text for row in rows for term in row if term.text)

    def _arrange(self, formula: QRectF) -> QPointF:
        """Put the formula above or beside the numbers, whichever is larger. Returns its baseline."""
        look = theme.now
        room = QSizeF(max(1, self.width() - look.px(24)), max(1, self.height() - look.px(10)))

        def whole(beside: bool, width: float) -> QSizeF:
            numbers = _flow(self._pieces, width)
            if beside:
                return QSizeF(
                    formula.width() + BESIDE + numbers.width(), max(formula.height(), numbers.height())
                )
            return QSizeF(max(formula.width(), numbers.width()), formula.height() + 8 + numbers.height())

        def scale(choice: tuple[bool, float]) -> float:
            size = whole(*choice)
            return min(room.width() / size.width(), room.height() / size.height(), self._largest * look.scale)

        widths = [1e9, *(room.width() / look.scale * share for share in (1.5, 1.2, 1.0, 0.8))]
        choices = [(beside, width) for width in widths for beside in (False, True)]
        # An unbroken line is worth a little size.
        best = max(choices, key=lambda choice: scale(choice) * (1.1 if choice[1] == 1e9 else 1))
        self._scale, size, numbers = scale(best), whole(*best), _flow(self._pieces, best[1])
        corner = (
            QPointF(self.width() / self._scale - size.width(), self.height() / self._scale - size.height())
            / 2
        )
        self._beside = best[0]
        if self._beside:
            spare = size.height() - numbers.height()
            self._origin = corner + QPointF(formula.width() + BESIDE, min(spare, (spare + UNDER) / 2))
            middle = self._origin.y() + (numbers.height() - UNDER - 2) / 2
            return QPointF(corner.x(), middle + BASELINE * NUMBER_SIZE)
        self._origin = corner + QPointF((size.width() - numbers.width()) / 2, formula.height() + 8)
        return corner + QPointF((size.width() - formula.width()) / 2, -formula.top())

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_backing(painter, self)
            if self.working is None:
                return
            formula = Tex(self.working.formula)
            baseline = self._arrange(formula.box(FORMULA_SIZE))
            painter.scale(self._scale, self._scale)
            formula.paint(painter, baseline, FORMULA_SIZE)
            if self._beside and "=" not in (self.working.formula[-1], self.text()[:1]):
                x, height = self._origin.x() - BESIDE / 2, self.height() / self._scale
                painter.setPen(pen(theme.now.faint, 1))
                painter.drawLine(QPointF(x, 0.2 * height), QPointF(x, 0.8 * height))
            painter.translate(self._origin)
            for each in self._pieces:
                each.paint(painter)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            symbols = dict.fromkeys(symbol for each in self._pieces for symbol, _at in each.symbols())
            text = "".join(tooltip(_(MEANINGS[symbol])) for symbol in symbols if symbol in MEANINGS)
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)


def paint_backing(painter: QPainter, widget: QWidget) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.now.panel))
    painter.drawRoundedRect(widget.rect(), theme.now.px(8), theme.now.px(8))
