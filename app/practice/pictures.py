"""Draws a problem's picture. What would give the answer away waits until the question is settled."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.text.equation import Tex
from compute.practice.problem import Flow, Mark, Plot, tex

_SYMBOLS = {"dots": "o", "squares": "s", "crosses": "x"}
_LEGEND_ROW = 0.085  # The share of the chart's height that is kept clear for each entry.


class FlowDiagram(QWidget):
    """From top to bottom, with each link's slope beside it."""

    def __init__(self) -> None:
        super().__init__()
        self._flow, self._solved = Flow([], {}), False

    def show_flow(self, flow: Flow, solved: bool) -> None:
        self._flow, self._solved = flow, solved
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, levels = theme.now, self._flow.levels
        radius, pixels = look.px(25), look.px(21)
        rows = np.linspace(radius + 4, self.height() - radius - 4, len(levels))
        middle = self.width() * (0.5 if any(len(level) > 1 for level in levels) else 0.3)
        places = {
            name: QPointF(middle + (i - (len(level) - 1) / 2) * 0.42 * self.width(), y)
            for level, y in zip(levels, rows, strict=True)
            for i, name in enumerate(level)
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (start, end), slope in self._flow.slopes.items():
                link = QLineF(places[start], places[end])
                self._paint_arrow(painter, link, radius + look.px(3))
                d = r"\partial " if end in self._flow.partial else "d"
                value = f" = {tex(slope)}" if self._solved else ""
                name = Tex(rf"\frac{{{d}{end}}}{{{d}{start}}}{value}", look.backward)
                box, gap = name.box(pixels), look.px(16)
                left = -box.width() - gap if link.center().x() < middle - 1 else gap
                name.paint(painter, link.center() + QPointF(left, -box.center().y()), pixels)
            for symbol, place in places.items():
                painter.setPen(look.pen(look.forward))
                painter.setBrush(look.tint(look.forward))
                painter.drawEllipse(place, radius, radius)
                name = Tex(symbol)
                name.paint(painter, place - name.box(1.2 * pixels).center(), 1.2 * pixels)

    def _paint_arrow(self, painter: QPainter, link: QLineF, clearance: float) -> None:
        painter.setPen(theme.now.pen(theme.now.muted))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        tip = link.pointAt(1 - clearance / max(link.length(), 1))
        painter.drawLine(link.p1(), tip)
        for turn in (155, -155):
            painter.drawLine(QLineF.fromPolar(theme.now.px(11), link.angle() + turn).translated(tip))


class Picture(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.diagram = Chart(""), FlowDiagram()
        self.addWidget(self.chart)
        self.addWidget(self.diagram)

    def show_picture(self, picture: Plot | Flow, solved: bool) -> None:
        if isinstance(picture, Flow):
            self.setCurrentWidget(self.diagram)
            self.diagram.show_flow(picture, solved)
            return
        chart, marks = self.chart, [mark for mark in picture.marks if solved or not mark.late]
        self.setCurrentWidget(chart)
        chart.set_log_y(picture.log_y)
        chart.set_labels(picture.x_label, picture.y_label)
        chart.set_ticks(picture.x_ticks, picture.y_ticks)
        # Only what is on show sets a range that has numbers on it, since the range could hint at the rest.
        across = [np.ravel(mark.x) for mark in marks if mark.shape != "level"] + [[*(picture.x_ticks or ())]]
        up = [np.ravel(mark.y) for mark in marks if mark.shape != "upright"] + [[*(picture.y_ticks or ())]]
        bars = any(mark.shape == "bars" for mark in marks)
        heights = chart.y_axis.placed(np.concatenate([*up, [0] * bars]))
        low, high = _padded(heights, 0, _LEGEND_ROW * sum(bool(mark.label) for mark in marks))
        y = chart.y_axis.value(low), chart.y_axis.value(high)
        with chart.drawing(_padded(np.concatenate(across), 0.5 * bars, 0), y):
            for index, mark in enumerate(marks):
                self._draw(f"{mark.shape} {index}", mark)

    def _draw(self, name: str, mark: Mark) -> None:
        look, chart, (shape, x, y, role, label, _late) = theme.now, self.chart, mark
        colour = {"first": look.forward, "second": look.backward, "answer": look.good}.get(role, look.muted)
        across, up = np.ravel(x), np.ravel(y)
        if shape in _SYMBOLS:
            chart.points(name, x, y, colour, 14, _SYMBOLS[shape], label=label)
        elif shape == "bars":
            chart.bars(name, x, y, colour, label=label)
        elif shape in ("upright", "level"):
            at = (across[0], None) if shape == "upright" else (None, up[0])
            width, style = (1.5, DOTTED) if role == "background" else (2.5, DASHED)
            chart.rule(name, at[0], at[1], colour, width, style, label)
        else:
            chart.line(name, x, y, colour, 3, DASHED if shape == "dashes" else SOLID, label)
            if shape == "arrow":
                chart.points(
                    f"{name} head", across[1:], up[1:], colour, 16, "t2" if across[1] > across[0] else "t3"
                )


def _padded(values: np.ndarray, margin: float, headroom: float) -> tuple[float, float]:
    low, high = np.nanmin(values) - margin, np.nanmax(values) + margin
    span = (high - low) or 1.0
    return low - 0.07 * span, high + span * (0.07 + headroom / (1 - headroom))
