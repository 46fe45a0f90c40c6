"""The network diagram, whose weights, biases, inputs and targets can be dragged, typed or nudged by key."""

from functools import reduce
from itertools import pairwise, product

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPolygonF,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from app.labs.backprop.diagram_composer import Moment, compose
from app.labs.backprop.diagram_layout import Geometry, centred, distance, geometry
from app.labs.backprop.diagram_shapes import Handle, Picture, Tag, pen
from app.widgets import theme
from app.widgets.controls.inputs import Field
from app.widgets.text.labels import tooltip
from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import typed

NUDGE = 0.1
PIXELS_PER_NUDGE = 5
HELP = N_(
    "Drag a number up or down, or double-click it to type a value. With the keyboard, ↓ "
    "selects a number, Tab selects the next, ↑ and ↓ change it, and Enter lets you type."
)


class Diagram(QWidget):
    picked = Signal(object)  # A Handle, or None for the background.
    edited = Signal(object, float)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("wide", True)
        self.moment: Moment | None = None
        self.changeable: tuple[str, ...] = ()  # The kinds of Handle that respond.
        self.cursor_at: Handle | None = None
        self._hovered: Handle | None = None
        self._picture: Picture | None = None
        self._press: tuple[QPointF, float] | None = None
        self._dragging = False
        self._held: float | None = None  # The value under a held key, which the results may lag behind.
        self.editor = Field(self)
        self.editor.setAccessibleName(_("New value"))
        self.editor.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.editor.editingFinished.connect(self._finish_typing)
        self.editor.hide()
        self.editor.installEventFilter(self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(_("The network"))
        self.setAccessibleDescription(_(HELP))

    def show_moment(self, moment: Moment) -> None:
        if self.moment is not None and self.moment.state.network.sizes != moment.state.network.sizes:
            self.cursor_at = self._hovered = self._press = None
            self.editor.hide()
        self.moment = moment
        self._compose_again()

    @property
    def shape(self) -> Geometry:
        assert self.moment is not None
        sizes = self.moment.state.network.sizes
        return geometry(sizes, self.width(), self.height(), theme.now.scale, self.moment.widened)

    @property
    def picture(self) -> Picture:
        if self.moment is None:
            return Picture()
        if self._picture is None:
            attended = {handle for handle in (self._hovered, self.cursor_at) if handle is not None}
            self._picture = compose(self.moment, self.shape, attended)
        return self._picture

    def pixel_of(self, handle: Handle) -> QPointF:
        shape, tag = self.shape, self._tag_of(handle)
        if tag is not None:
            return tag.at * shape.unit
        if handle.what == "weight" and handle.source < len(shape.centres[handle.layer]):
            return shape.line(*handle.weight).center() * shape.unit
        column = {"input": 0, "target": -1}.get(handle.what, handle.layer + 1)
        return shape.centres[column][handle.neuron] * shape.unit

    def frame(self) -> QRectF:
        """The box through the outermost neurons."""
        if self.moment is None:
            return QRectF(self.rect())
        box = QPolygonF(
            [at * self.shape.unit for column in self.shape.centres for at in column]
        ).boundingRect()
        flat = 0 if box.height() else self.shape.radius * self.shape.unit
        return box.adjusted(0, -flat, 0, flat)

    def parts(self) -> dict[str, QPainterPath]:
        """By name, what a lesson can point at."""
        if self.moment is None:
            return {}
        shape, parts = self.shape, {}
        to_pixels = QTransform.fromScale(shape.unit, shape.unit)
        for column, centres in enumerate(shape.centres):
            for row, centre in enumerate(centres, 1):
                name = f"neuron {column} {row}" if column else f"input {row}"
                body = centred(centre, QSizeF(2, 2) * shape.radius)
                near = body.adjusted(shape.radius / 2, -14, -shape.radius / 2, 14)
                box = reduce(
                    QRectF.united, (tag.box for tag in self.picture.tags if tag.box.intersects(near)), body
                )
                parts[name] = QPainterPath()
                parts[name].addRoundedRect(to_pixels.mapRect(box.adjusted(-6, -6, 6, 6)), 12, 12)
        for layer, (before, after) in enumerate(pairwise(shape.centres)):
            for neuron, source in product(range(len(after)), range(len(before))):
                wire = shape.line(layer, neuron, source)
                inside = shape.radius / wire.length()
                path = QPainterPath(wire.pointAt(inside) * shape.unit)
                path.lineTo(wire.pointAt(1 - inside) * shape.unit)
                parts[f"weight {layer + 1} {neuron + 1} {source + 1}"] = path
        return parts

    def _compose_again(self) -> None:
        self._picture = None
        self.update()

    def _tag_of(self, handle: Handle | None) -> Tag | None:
        return next((tag for tag in reversed(self.picture.tags) if handle and tag.handle == handle), None)

    def _tag_at(self, pixel: QPointF) -> Tag | None:
        tags = reversed(self.picture.tags)
        return next((tag for tag in tags if tag.box.contains(pixel / self.shape.unit)), None)

    def _handle_at(self, pixel: QPointF) -> Handle | None:
        """A label first, then a neuron for its bias, then a wire for its weight."""
        if self.moment is None:
            return None
        shape, tag = self.shape, self._tag_at(pixel)
        point = pixel / shape.unit
        if tag is not None and tag.handle is not None:
            return tag.handle
        for layer, (before, after) in enumerate(pairwise(shape.centres)):
            for neuron, centre in enumerate(after):
                if QLineF(centre, point).length() <= shape.radius:
                    return Handle("weight", layer, neuron, len(before))
        for layer, (before, after) in enumerate(pairwise(shape.centres)):
            if before[0].x() + shape.radius < point.x() < after[0].x():
                wires = product([layer], range(len(after)), range(len(before)))
                nearest = min(wires, key=lambda key: distance(shape.line(*key), point))
                return Handle("weight", *nearest) if distance(shape.line(*nearest), point) < 7 else None
        return None

    def _handles(self) -> list[Handle]:
        """In the order in which Tab visits them."""
        assert self.moment is not None
        sizes = self.moment.state.network.sizes
        weights = [Handle("weight", *weight) for weight in self.moment.state.weights]
        inputs = [Handle("input", neuron=index) for index in range(sizes[0])]
        targets = [Handle("target", neuron=index) for index in range(sizes[-1])]
        return [handle for handle in (*inputs, *weights, *targets) if handle.what in self.changeable]

    def _value(self, handle: Handle) -> float:
        assert self.moment is not None
        state = self.moment.state
        if handle.what == "weight":
            return float(state.parameters[handle.layer][handle.neuron, handle.source])
        return float((state.entering(0) if handle.what == "input" else state.target)[handle.neuron])

    def _point_at(self, handle: Handle | None) -> None:
        self.cursor_at, self._held = handle if handle and handle.what in self.changeable else None, None
        self._compose_again()

    def _start_typing(self, text: str = "") -> None:
        if self.cursor_at is None:
            return
        self.editor.resize(theme.now.px(96), self.editor.sizeHint().height())
        corner = self.pixel_of(self.cursor_at).toPoint() - self.editor.rect().center()
        self.editor.move(max(0, corner.x()), max(0, corner.y()))
        self.editor.setText(text or f"{self._value(self.cursor_at):.10g}")
        self.editor.setModified(bool(text))
        self.editor.show()
        self.editor.setFocus()
        if not text:
            self.editor.selectAll()

    def _finish_typing(self) -> None:
        changed = self.editor.isModified() and self.editor.text().strip()
        self.editor.setModified(False)
        self.editor.setProperty("refused", False)
        if changed and self.cursor_at is not None:
            try:
                self.edited.emit(self.cursor_at, typed(self.editor.text()))
            except Refusal as refusal:
                self.editor.setProperty("refused", True)  # It then stays open to be corrected.
                self.refused.emit(refusal.message)

    def eventFilter(self, _editor: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and event.reason() != Qt.FocusReason.PopupFocusReason:  # type: ignore[attr-defined]
            self._finish_typing()
            self.editor.hide()
            if QApplication.focusWidget() is None:
                self.setFocus()
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.moment is not None:
            tag = self._tag_at(QPointF(event.pos()))
            lines = tag.tip.split("\n") if tag else []
            if tag and tag.handle and tag.handle.what in self.changeable:
                lines.append(_(HELP))
            QToolTip.showText(event.globalPos(), "".join(map(tooltip, lines)), self)
            return True
        if event.type() == QEvent.Type.Leave and self._hovered is not None:
            self._hovered = None
            self._compose_again()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._point_at(self._handle_at(event.position()))
            self._press = (event.position(), self._value(self.cursor_at)) if self.cursor_at else None
            self._dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is not None and self.cursor_at is not None:
            start, value = self._press
            nudges = int((start.y() - event.position().y()) / theme.now.px(PIXELS_PER_NUDGE))
            self._dragging |= nudges != 0
            if self._dragging:
                self.edited.emit(self.cursor_at, round(value + NUDGE * nudges, 10))
        elif (hovered := self._handle_at(event.position())) != self._hovered:
            self._hovered = hovered
            movable = hovered is not None and hovered.what in self.changeable
            self.setCursor(Qt.CursorShape.SizeVerCursor if movable else Qt.CursorShape.ArrowCursor)
            self._compose_again()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._dragging and self.editor.isHidden():
            self.picked.emit(self.cursor_at)
        self._press, self._dragging = None, False

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self._press = None
        self._start_typing()

    def focusNextPrevChild(self, forward: bool) -> bool:
        if self.cursor_at is not None and self.hasFocus() and self.cursor_at in (handles := self._handles()):
            index = handles.index(self.cursor_at) + (1 if forward else -1)
            self._point_at(handles[index] if 0 <= index < len(handles) else None)
            self.picked.emit(self.cursor_at)
            if self.cursor_at is not None:
                return True
        return super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.cursor_at
        direction = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(key, 0)  # type: ignore[call-overload]
        if self.moment is None or not self.changeable:
            event.ignore()
        elif cursor is None and direction:
            self._point_at(self._handles()[0])
            self.picked.emit(self.cursor_at)
        elif cursor is not None and direction:
            start = self._held if event.isAutoRepeat() and self._held is not None else self._value(cursor)
            self._held = round(start + NUDGE * direction, 10)
            self.edited.emit(cursor, self._held)
        elif cursor is not None and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._start_typing()
        elif cursor is not None and event.text() and event.text() in "0123456789-":
            self._start_typing(event.text())
        elif key == Qt.Key.Key_Escape and (cursor is not None or self.moment.whole_chain):
            self._point_at(None)
            self.picked.emit(None)
        else:
            event.ignore()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._picture = None

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.moment is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.shape.unit, self.shape.unit)
            self.picture.paint(painter)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for handle, width in ((self._hovered, 1.5), (self.cursor_at, 2.5)):
                if handle and handle.what in self.changeable and (tag := self._tag_of(handle)):
                    painter.setPen(pen(theme.now.ink, width))
                    painter.drawRoundedRect(tag.box.adjusted(-2, -2, 2, 2), 8, 8)
