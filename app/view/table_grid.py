"""A table's first rows, under each column's role, kind and count of missing cells."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar, QToolTip, QWidget

from app.widgets import theme
from app.widgets.text.labels import tooltip
from compute.core.i18n import N_, _, ngettext
from compute.data.tables.preview import ColumnPreview, Preview, Role

ROLES: dict[Role, str] = {"input": N_("Input"), "target": N_("Target"), "left_out": N_("Left out")}
KINDS = {
    "numbers": N_("numbers"),
    "row_numbers": N_("row numbers"),
    "ids": N_("ids"),
    "text": N_("free text"),
    "dates": N_("dates"),
    "constant": N_("one value"),
    "mostly_empty": N_("mostly empty"),
}
HEADING, FIRST_ROLE, KIND, MISSING, FIRST_ROW = 0, 1, 4, 5, 6  # The grid's lines.
TEXT_SIZE = 14


def _kind(column: ColumnPreview) -> str:
    if column.slip:
        return _("a bad cell")
    if column.kind == "categories":
        count = column.categories
        return ngettext("{count:,} category", "{count:,} categories", count).format(count=count)
    return _(KINDS[column.kind])


class TableGrid(QWidget):
    """It shows whole columns only. Arrow keys choose a column and change its role."""

    role_chosen = Signal(int, str)
    moved = Signal()  # Other columns may be on show.

    def __init__(self) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self._widths: dict[int, float] = {}
        self._current = 0
        self._hovered: tuple[int, int] | None = None
        self.bar = QScrollBar(Qt.Orientation.Horizontal, self)
        self.bar.setProperty("tool", True)
        self.bar.valueChanged.connect(lambda _first: self.update())
        self.bar.valueChanged.connect(self.moved)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def _columns(self) -> tuple[ColumnPreview, ...]:
        return self.preview.columns if self.preview else ()

    def show_preview(self, preview: Preview) -> None:
        if preview is self.preview:
            return
        same = [each.key for each in self._columns] == [each.key for each in preview.columns]
        self.preview, self._widths = preview, {}
        self._fit_bar()
        if not same:
            self.bar.setValue(0)
            self._go_to(next((at for at, each in enumerate(self._columns) if each.role == "target"), 0))
        self._describe()
        self.update()

    # Where things are.

    @property
    def _line_height(self) -> float:
        return theme.now.px(27)

    def _labels(self) -> list[str]:
        numbers = self.preview.row_numbers if self.preview else ()
        labels = ["", *map(_, ROLES.values()), _("Kind"), _("Missing"), *map(str, numbers)]
        return labels[: int((self.height() - self.bar.height() - 2) / self._line_height)]

    @property
    def _margin(self) -> float:
        metrics = QFontMetricsF(theme.now.font(TEXT_SIZE, bold=True))
        return max(map(metrics.horizontalAdvance, self._labels()), default=0) + theme.now.px(16)

    def _width(self, place: int) -> float:
        if place not in self._widths:
            column, look = self._columns[place], theme.now
            bold, plain = (QFontMetricsF(look.font(TEXT_SIZE, bold)) for bold in (True, False))
            cells = min(max(map(plain.horizontalAdvance, column.cells)), look.px(130))
            needed = max(bold.horizontalAdvance(column.title), plain.horizontalAdvance(_kind(column)), cells)
            self._widths[place] = min(needed, look.px(200)) + look.px(14)
        return self._widths[place]

    def _fitting(self, places: range) -> Iterator[int]:
        """At least one."""
        room = self.width() - self._margin
        for place in places:
            if (room := room - self._width(place)) < 0 and place != places[0]:
                return
            yield place

    def spans(self) -> dict[int, tuple[float, float]]:
        """The left edge and the width of each column on show. They share the room that is left."""
        places, left = list(self._fitting(range(self.bar.value(), len(self._columns)))), self._margin
        spare = (self.width() - left - sum(map(self._width, places))) / max(len(places), 1)
        spans = {}
        for place in places:
            spans[place] = left, self._width(place) + min(spare, theme.now.px(90))
            left += spans[place][1]
        return spans

    def role_centre(self, place: int, role: Role) -> QPointF:
        return self._box(self.spans()[place], FIRST_ROLE + list(ROLES).index(role)).center()

    def _box(self, span: tuple[float, float], line: int) -> QRectF:
        return QRectF(span[0], line * self._line_height, span[1], self._line_height)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        line = int(point.y() // self._line_height)
        found = (place for place, (left, width) in self.spans().items() if 0 <= point.x() - left < width)
        return next(((place, line) for place in found if 0 <= line < len(self._labels())), None)

    def _first_when_last_is(self, place: int) -> int:
        return min(self._fitting(range(place, -1, -1)), default=0)

    def _fit_bar(self) -> None:
        height, margin = theme.now.px(12), round(self._margin)
        self.bar.setGeometry(margin, self.height() - height, self.width() - margin, height)
        last = self._first_when_last_is(len(self._columns) - 1)
        self.bar.setMaximum(last)
        self.bar.setPageStep(max(1, len(self._columns) - last))
        self.bar.setVisible(last > 0)

    def _go_to(self, place: int) -> None:
        self._current = place = max(0, min(place, len(self._columns) - 1))
        if self._columns:
            self.bar.setValue(min(max(self.bar.value(), self._first_when_last_is(place)), place))

    def _describe(self) -> None:
        for column in self._columns[self._current : self._current + 1]:
            self.setAccessibleDescription(", ".join((column.title, _(ROLES[column.role]), _kind(column))))

    # Input.

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit_bar()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.bar.event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self._hover(cell if cell and FIRST_ROLE <= cell[1] < KIND else None)

    def leaveEvent(self, _event: QEvent) -> None:
        self._hover(None)

    def _hover(self, cell: tuple[int, int] | None) -> None:
        if cell != self._hovered:
            self._hovered = cell
            self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and cell and FIRST_ROLE <= cell[1] < KIND:
            self._current = cell[0]
            self.role_chosen.emit(cell[0], list(ROLES)[cell[1] - FIRST_ROLE])
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sideways: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        upright: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        if not self._columns or event.key() not in sideways | upright:
            event.ignore()
            return
        self._go_to(self._current + sideways.get(event.key(), 0))
        if step := upright.get(event.key()):
            roles = list(ROLES)
            role = roles[(roles.index(self._columns[self._current].role) + step) % len(roles)]
            self.role_chosen.emit(self._current, role)
        self._describe()
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            cell = self._cell_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(self._tip(*cell) if cell else ""), self)
            return True
        return super().event(event)

    def _tip(self, place: int, line: int) -> str:
        column = self._columns[place]
        if line == KIND and column.categories and column.role == "input":
            return _("One-hot: each category gets an input of its own, which is 1 in its rows and else 0.")
        return column.slip if line == KIND else self._text(column, line)

    # Painting.

    @staticmethod
    def _text(column: ColumnPreview, line: int) -> str:
        if line >= FIRST_ROW:
            return " ".join(column.cells[line - FIRST_ROW].split())
        texts = {HEADING: " ".join(column.title.split()), KIND: _kind(column), MISSING: f"{column.missing:,}"}
        return texts.get(line, "")

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (spans := self.spans()):
            return
        look, labels, right = theme.now, self._labels(), sum(spans[max(spans)])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, span in spans.items():
                self._paint_column(painter, place, span, len(labels))
            margin = 0, self._margin
            for line, text in enumerate(labels):
                box, is_role = self._box(margin, line), FIRST_ROLE <= line < KIND
                self._write(painter, box, text, look.ink if is_role else look.muted, is_role)
                strong = line + 1 in (FIRST_ROLE, KIND, FIRST_ROW)
                painter.setPen(look.pen(look.faint if strong else look.border, 1))
                painter.drawLine(box.bottomLeft(), QPointF(right, box.bottom()))

    def _paint_column(self, painter: QPainter, place: int, span: tuple[float, float], lines: int) -> None:
        look, column = theme.now, self._columns[place]
        whole = self._box(span, 0).united(self._box(span, lines - 1))
        wash = {"input": QColor(look.paper), "target": look.tint(look.accent), "left_out": QColor(look.panel)}
        painter.fillRect(whole, wash[column.role])
        used = column.role != "left_out"
        for line in range(lines):
            box, colour = self._box(span, line), look.ink if used else look.muted
            if FIRST_ROLE <= line < KIND:
                self._paint_role(painter, place, line, box)
                continue
            gap = line >= FIRST_ROW and column.gaps[line - FIRST_ROW]
            if used and (gap or (line == MISSING and column.missing) or (line == KIND and column.slip)):
                painter.fillRect(box, look.tint(look.bad))
                colour = look.bad
            self._write(painter, box, self._text(column, line), colour, bold=line == HEADING)
        if self.hasFocus() and place == self._current:
            painter.setPen(look.pen(look.ink, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(whole.adjusted(1, 1, -1, -1))

    def _paint_role(self, painter: QPainter, place: int, line: int, box: QRectF) -> None:
        assert self.preview is not None
        look, role = theme.now, list(ROLES)[line - FIRST_ROLE]
        offered = role == "target" and place in self.preview.candidates
        if offered or (place, line) == self._hovered:
            painter.fillRect(box, look.tint(look.accent, 0.25))
        chosen = role == self._columns[place].role
        colour = look.muted if role == "left_out" else look.accent
        painter.setPen(look.pen(colour if chosen or offered else look.faint, 1.5))
        painter.setBrush(QColor(look.paper))
        painter.drawEllipse(box.center(), look.px(8), look.px(8))
        if chosen:
            painter.setBrush(QColor(colour))
            painter.drawEllipse(box.center(), look.px(4), look.px(4))

    @staticmethod
    def _write(painter: QPainter, box: QRectF, text: str, colour: str, bold: bool) -> None:
        painter.setFont(font := theme.now.font(TEXT_SIZE, bold))
        painter.setPen(QColor(colour))
        fitted = QFontMetricsF(font).elidedText(
            text, Qt.TextElideMode.ElideRight, box.width() - theme.now.px(8)
        )
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, fitted)
