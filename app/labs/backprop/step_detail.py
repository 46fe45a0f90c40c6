"""A small companion to the equation: the activation and its slope, a check by nudging, or the key."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from app.labs.backprop.diagram_composer import Moment
from app.labs.backprop.diagram_shapes import Text, pen
from app.labs.backprop.working_card import paint_backing
from app.widgets import theme
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.backprop.results import Check, nudge_check
from compute.labs.backprop.steps import Kind
from compute.network.backpropagation import ACTIVATIONS

WIDTH, HEIGHT = 196, 140


class StepDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Text] = []
        self._curves: Moment | None = None
        self.setFixedWidth(theme.now.px(WIDTH))

    def sizeHint(self) -> QSize:
        return QSize(theme.now.px(WIDTH), theme.now.px(HEIGHT))

    def show_moment(self, moment: Moment) -> None:
        state, step, look = moment.state, moment.step, theme.now
        self._curves, self.lines, tip = None, [], ""
        if step.kind is Kind.GRADIENT and step.source is not None and not moment.asking:
            check, symbol = nudge_check(state, step), state.symbol(step)
            self.lines = [
                Text(_("backpropagation"), look.muted, 14),
                Text(shown(check.exact, 7, steady=True), look.backward, 18),
                Text(_("finite difference ΔC/Δ{symbol}").format(symbol=symbol), look.muted, 14),
                Text(shown(check.nudged, 7, steady=True), look.ink, 18),
                Text(*_verdict(check)),
            ]
            tip = _(
                "This checks the gradient by a finite difference: {symbol} moves by {nudge} in each "
                "direction, and the change in C is measured."
            )
            tip = tip.format(symbol=symbol, nudge=shown(check.nudge, 2))
        elif step.kind in (Kind.TOTAL, Kind.UPDATE):
            self.lines = [Text(_("the loss L"), look.muted, 14), Text(shown(state.trace.loss), look.ink, 20)]
            if step.kind is Kind.UPDATE and not moment.asking:
                colour = look.good if state.updated_loss < state.trace.loss else look.bad
                self.lines += [
                    Text(_("after the update"), look.muted, 14),
                    Text(shown(state.updated_loss), colour, 20),
                ]
        elif step.kind in (Kind.ACTIVATION, Kind.BACKWARD) and state.function(step.layer) != "softmax":
            self._curves = moment
            tip = _("The activation function σ and its slope σ′, with a dot at this neuron's z.")
        else:
            self.lines = [
                Text(_("forward: z, then a →"), look.forward),
                Text(_("← backward: ∂C/∂z"), look.backward),
                Text(_("weights on the lines"), look.ink),
                Text(_("b: bias, ŷ: target"), look.ink),
            ]
        self.setToolTip(tooltip(tip))
        self.setAccessibleDescription(" ".join([*(line.text for line in self.lines), tip]))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_backing(painter, self)
            scale = theme.now.scale
            painter.translate(0, (self.height() - HEIGHT * scale) / 2)
            painter.scale(scale, scale)
            if self._curves is not None:
                _paint_curves(painter, self._curves)
            for index, line in enumerate(self.lines):
                y = HEIGHT / 2 + (index - (len(self.lines) - 1) / 2) * 25
                line.within(WIDTH - 14).paint(painter, QPointF(WIDTH / 2, y))


def _verdict(check: Check) -> tuple[str, str]:
    if not np.isfinite(check.nudged):
        return "", theme.now.muted
    return (
        (_("✓ They agree"), theme.now.good) if check.agrees else (_("✗ C bends sharply here"), theme.now.bad)
    )


def _paint_curves(painter: QPainter, moment: Moment) -> None:
    state, step, look = moment.state, moment.step, theme.now
    chosen = slice(None) if step.neuron is None else slice(step.neuron, step.neuron + 1)
    marked = [values(step.layer)[chosen] for values in (state.z, state.a, state.slope)]
    reach = float(np.clip(np.ceil(np.nan_to_num(np.abs(marked[0]).max(), posinf=0) + 0.5), 5, 1e6))
    z = np.linspace(-reach, reach, 61)
    function = ACTIVATIONS[state.function(step.layer)]
    with np.errstate(all="ignore"):
        slope = function.slope(z, a := function.value(z))
    low, high = float(np.round(a.min())), float(np.round(a.max()))
    box = QRectF(30, 28, WIDTH - 46, HEIGHT - 54)

    def point(x: float, y: float) -> QPointF:
        return QPointF(
            box.center().x() + x / reach * box.width() / 2,
            box.bottom() - (y - low) / (high - low) * box.height(),
        )

    painter.setPen(pen(look.faint, 1))
    painter.drawLines([QLineF(point(-reach, 0), point(reach, 0)), QLineF(point(0, low), point(0, high))])
    for x, text in ((-reach, shown(-reach)), (0, "z"), (reach, shown(reach))):
        Text(text, look.muted, 13).within(28).paint(painter, QPointF(point(x, 0).x(), box.bottom() + 14))
    for y in (low, high):
        Text(shown(y), look.muted, 13).within(26).paint(painter, QPointF(15, point(0, y).y()))
    curves = ((a, marked[1], look.forward, "σ(z)", 62), (slope, marked[2], look.backward, "σ′(z)", 140))
    for index, (values, dots, colour, name, x) in enumerate(curves):
        Text(name, colour).paint(painter, QPointF(x, 13))
        line = pen(colour, 2.2)
        line.setStyle(Qt.PenStyle.DashLine if index else Qt.PenStyle.SolidLine)
        painter.setPen(line)
        painter.drawLine(QPointF(x - 40, 14), QPointF(x - 22, 14))
        painter.drawPolyline(
            QPolygonF([point(*pair) for pair in zip(z.tolist(), values.tolist(), strict=True)])
        )
        painter.setPen(pen(look.paper, 1.5))
        painter.setBrush(QColor(colour))
        for at, value in zip(marked[0], dots, strict=True):
            if abs(at) <= reach:
                painter.drawEllipse(point(at, value), 5.5, 5.5)
