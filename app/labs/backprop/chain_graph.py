"""Draws a formula's graph at one step of the chain rule."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QToolTip, QWidget

from app.labs.backprop.chain_layout import CARD, GAP, SUM_RADIUS, lay_out
from app.labs.backprop.diagram_shapes import Text
from app.widgets import theme
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.core.numbers import shown, shown_factor
from compute.labs.backprop.graph import Graph

SMALLEST, LARGEST = 0.72, 1.35  # Where the whole would be smaller, the picture follows the step.


def _write(painter: QPainter, box: QRectF, text: str, colour: str, size: int, bold: bool = False) -> None:
    """Centred, and set smaller if it is too long."""
    Text(text, colour, size, bold).within(box.width() - 6).paint(painter, box.center())


class GraphDiagram(QWidget):
    chosen = Signal(int)  # A vertex was clicked.

    def __init__(self) -> None:
        super().__init__()
        self.graph: Graph | None = None
        self._frame, self._concealed = 0, False
        self._pan = QPointF()
        self._pressed: QPointF | None = None
        self._moved = False

    def show_step(self, graph: Graph, frame: int, concealed: bool) -> None:
        """If `concealed`, the step's own result is a question mark."""
        if frame != self._frame or self.graph is None or graph.formula != self.graph.formula:
            self._pan = QPointF()
        self.graph, self._frame, self._concealed = graph, frame, concealed
        self.sheet = lay_out(len(graph.vertices), tuple((edge.source, edge.target) for edge in graph.edges))
        self.update()

    def transform(self) -> QTransform:
        assert self.graph is not None
        bounds, step = self.sheet.bounds, self.graph.steps[self._frame]
        fit = min(self.width() / bounds.width(), self.height() / bounds.height())
        scale = min(
            max(fit, SMALLEST * theme.now.scale * min(1, self.width() / theme.now.px(900))),
            LARGEST * theme.now.scale,
        )
        focus = self.sheet.centres[step.vertex] + self._pan
        spare_x = max(bounds.width() - self.width() / scale, 0) / 2
        spare_y = max(bounds.height() - self.height() / scale, 0) / 2
        middle = bounds.center()
        x = min(max(focus.x(), middle.x() - spare_x), middle.x() + spare_x)
        y = min(max(focus.y(), middle.y() - spare_y), middle.y() + spare_y)
        return (
            QTransform().translate(self.width() / 2, self.height() / 2).scale(scale, scale).translate(-x, -y)
        )

    def vertex_at(self, pixel: QPointF) -> int | None:
        if self.graph is None:
            return None
        at = self.transform().inverted()[0].map(pixel)
        return next((i for i, centre in enumerate(self.sheet.centres) if CARD.contains(at - centre)), None)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.graph is None:
            return
        graph, look = self.graph, theme.now
        step, past = graph.steps[self._frame], graph.steps[: self._frame + 1]
        valued = {*graph.variables.values(), *(each.vertex for each in past if each.kind == "forward")}
        crossed = {each.edge for each in past if each.edge is not None}
        summed = {each.vertex for each in past if each.kind in ("seed", "sum")}
        summed |= {each.vertex for each in past if each.kind == "edge" and each.vertex not in self.sheet.sums}
        lit: dict[str, list] = {
            "forward": [i for i, edge in enumerate(graph.edges) if edge.target == step.vertex],
            "edge": [step.edge],
            "sum": graph.leaving(step.vertex),
        }
        active = lit.get(step.kind, [])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform(), True)
            seen = self.transform().inverted()[0].mapRect(QRectF(self.rect())).adjusted(-99, -99, 99, 99)
            edges = [
                i
                for i, path in enumerate(self.sheet.paths)
                if path.controlPointRect().adjusted(0, -1, 0, 1).intersects(seen)
            ]
            for i in sorted(edges, key=lambda i: i in active):
                colour = look.forward if graph.edges[i].target in valued else look.faint
                self._draw_edge(
                    painter, i, look.backward if i in crossed else colour, i in active, i in crossed
                )
            for i in crossed.intersection(edges):
                self._draw_edge_numbers(painter, i, self._concealed and i == step.edge)
            for i, centre in enumerate(self.sheet.centres):
                if seen.contains(centre):
                    self._draw_vertex(painter, i, i in valued, i in summed)

    def _draw_edge(self, painter: QPainter, edge: int, colour: str, active: bool, backward: bool) -> None:
        assert self.graph is not None
        path, size = self.sheet.paths[edge], 13 if active else 10
        painter.strokePath(path, QPen(QColor(colour), 5 if active else 2, c=Qt.PenCapStyle.FlatCap))
        # The arrowhead says which way the last thing went.
        inset = SUM_RADIUS * (self.graph.edges[edge].source in self.sheet.sums)
        along = path.percentAtLength(inset) if backward else 1.0
        painter.save()
        painter.translate(path.pointAtPercent(along))
        painter.rotate(180 * backward - path.angleAtPercent(along))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawPolygon([QPointF(3, 0), QPointF(-size, 0.6 * size), QPointF(-size, -0.6 * size)])
        painter.restore()

    def _draw_edge_numbers(self, painter: QPainter, index: int, hidden: bool) -> None:
        """The slope by which the derivative is multiplied, beside the card that it comes from."""
        assert self.graph is not None
        path, edge = self.sheet.paths[index], self.graph.edges[index]
        text = "× ?" if hidden else f"×{shown_factor(edge.slope, 3)}"
        has_room = path.length() > 2 * GAP or edge.source in self.sheet.sums
        width = min(12 + 10 * len(text), GAP + 14 * has_room - 2)
        at = path.pointAtPercent(path.percentAtLength(max(path.length() - GAP / 2 - 6, 0)))
        box = QRectF(min(at.x() - width / 2, path.currentPosition().x() - width - 1), at.y() - 11, width, 22)
        if path.length() < GAP + 12:  # On so short an edge it would hide the arrow.
            box.translate(0, -21)
        else:
            painter.setPen(QPen(QColor(theme.now.backward), 1))
            painter.setBrush(QColor(theme.now.paper))
            painter.drawRoundedRect(box, 11, 11)
        _write(painter, box, text, theme.now.backward, 16)

    def _draw_vertex(self, painter: QPainter, index: int, valued: bool, summed: bool) -> None:
        assert self.graph is not None
        look, vertex, step = theme.now, self.graph.vertices[index], self.graph.steps[self._frame]
        forward = step.kind in ("inputs", "forward")
        active = not vertex.operation if step.kind in ("inputs", "done") else index == step.vertex
        accent, box = look.forward if forward else look.backward, CARD.translated(self.sheet.centres[index])
        if index in self.sheet.sums:
            at, adding = self.sheet.sums[index], active and step.kind == "sum"
            colour = look.backward if summed else look.forward if valued and forward else look.faint
            painter.setPen(QPen(QColor(colour), 2.5))
            painter.drawLine(QPointF(box.right(), at.y()), at)
            painter.setBrush(QColor(colour if adding else look.paper))
            radius = 3 if forward else SUM_RADIUS  # Going forward it is only a fork.
            painter.drawEllipse(at, radius, radius)
            if not forward:
                painter.setPen(QPen(QColor(look.paper if adding else colour), 3))
                for arm in (QPointF(6, 0), QPointF(0, 6)):
                    painter.drawLine(at - arm, at + arm)
        painter.setPen(QPen(QColor(accent if active else look.faint), 3 if active else 1.5))
        painter.setBrush(look.tint(accent, 0.08) if active else QColor(look.panel))
        corner = 10 if vertex.operation else 26
        painter.drawRoundedRect(box, corner, corner)
        rows = [QRectF(box.left(), box.top() + 4 + 25 * row, box.width(), 25) for row in range(3)]
        title = f"{vertex.name} = {vertex.operation}" if vertex.operation else vertex.name
        _write(painter, rows[0], title, look.ink, 17)
        asked = self._concealed and active and step.kind != "inputs"
        value = "?" if asked and forward else shown(vertex.value)
        gradient = "?" if asked else shown(vertex.gradient)
        if valued:
            _write(painter, rows[1], value, look.forward, 19, True)
        if summed:
            _write(painter, rows[2], f"← {gradient}", look.backward, 18, True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._moved = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.graph is None or self._pressed is None:
            return
        if self._moved or (event.position() - self._pressed).manhattanLength() > 4:
            inverse = self.transform().inverted()[0]
            middle = inverse.map(QRectF(self.rect()).center() + self._pressed - event.position())
            self._pan = middle - self.sheet.centres[self.graph.steps[self._frame].vertex]
            self._pressed, self._moved = event.position(), True
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._moved and (vertex := self.vertex_at(event.position())) is not None:
            self.chosen.emit(vertex)
        self._pressed = None

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and self.graph
            and (i := self.vertex_at(QPointF(event.pos()))) is not None
        ):
            text = _(
                "This card shows the value of {name} and, after the arrow, ∂L/∂{name}. Click it to see "
                "the calculation."
            )
            QToolTip.showText(event.globalPos(), tooltip(text.format(name=self.graph.vertices[i].name)), self)
            return True
        return super().event(event)
