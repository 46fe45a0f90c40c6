"""A chart with named axes, whose contents are declared afresh at each drawing and reused underneath."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene

from app.widgets import theme
from app.widgets.charts.parts import Axis, Curve, Entry, Label, Legend
from app.widgets.charts.stripes import Stripes
from app.widgets.text.labels import tooltip

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
MAX_POINTS = 1600


def thinned(values: np.ndarray, most: int = MAX_POINTS) -> np.ndarray:
    """The indices to draw: the least and greatest of each stretch, so that no burst is lost."""
    count = len(values)
    if count <= most:
        return np.arange(count)
    stretch = -(-2 * count // most)
    whole = count - count % stretch
    blocks, starts = values[:whole].reshape(-1, stretch), np.arange(0, whole, stretch)
    tail = [whole + pick(values[whole:]) for pick in (np.argmin, np.argmax)] if whole < count else []
    ends = np.array([0, count - 1, *tail])
    return np.unique(np.concatenate([ends, starts + blocks.argmin(1), starts + blocks.argmax(1)]))


@lru_cache(maxsize=256)
def _symbol_style(look: theme.Theme, colour: str, hollow: bool, crowded: bool) -> tuple[QPen, QBrush]:
    """pyqtgraph draws a symbol afresh for each new pen or brush, even one equal to the last."""
    if hollow:
        return look.pen(colour, 2), pg.mkBrush(None)
    # In a crowd, pale outlines would cover the points beneath them.
    return pg.mkPen(None) if crowded else look.pen(look.paper, 1), pg.mkBrush(colour)


class Chart(pg.GraphicsView):
    """Call `line`, `points`, `bars`, `band`, `rule` and `text` inside `with chart.drawing():`.

    They all take data values, also on a log axis. Any other pyqtgraph item can be added with `item`.
    """

    pressed = Signal(float, float)
    dragged = Signal(float, float)  # Also sent for the press that starts the drag.

    def __init__(self, x_label: str, y_label: str = "", log_x: bool = False, log_y: bool = False) -> None:
        look = theme.now
        super().__init__(background=look.paper)
        self.x_axis, self.y_axis = Axis("bottom", log_x), Axis("left", log_y)
        self._items: dict[str, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._used: set[str] = set()
        self._extents: dict[str, np.ndarray] = {}
        self._entries: list[Entry] = []
        # Not a PlotWidget, whose hidden menus and axes take three times as long to build as all this.
        self._box = pg.ViewBox(enableMenu=False)  # Born with a parent, it would never update its scale.
        grid = self.centralLayout
        grid.setSpacing(0)
        grid.setContentsMargins(0, look.px(8), look.px(24), 0)
        grid.addItem(self._box, 0, 1)
        for axis, cell in ((self.x_axis, (1, 1)), (self.y_axis, (0, 0))):
            axis.linkToView(self._box)
            axis.setZValue(0.5)
            grid.addItem(axis, *cell)
        for part, stretch in enumerate((1, 100)):
            grid.setColumnPreferredWidth(part, 0)
            grid.setColumnStretchFactor(part, stretch)
            grid.setRowPreferredHeight(1 - part, 0)
            grid.setRowStretchFactor(1 - part, stretch)
        self._legend = Legend(self._box, self._items)
        self._stripes = Stripes(self._box)
        self._box.setMouseEnabled(False, False)
        self._box.disableAutoRange()
        self._box.sigResized.connect(self._keep_labels_inside)
        self._box.setBorder(look.pen(look.border, 1))
        self.setAntialiasing(True)
        # An index would keep a removed item whose bounds had changed unannounced, and Qt would crash on it.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setInteractive(False)  # No item wants the mouse, and pyqtgraph leaks the points that it hits.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # The panel has the menu.
        self.set_labels(x_label, y_label)

    def frame(self) -> QRectF:
        """The box between the axes."""
        return self.viewportTransform().mapRect(self._box.sceneBoundingRect())

    def getViewBox(self) -> Any:
        return self._box

    def set_log_y(self, log: bool) -> None:
        if log != self.y_axis.log:
            self.y_axis.log, self.y_axis.picture = log, None

    def set_labels(self, x_label: str, y_label: str = "") -> None:
        self.x_axis.set_name(x_label)
        self.y_axis.set_name(y_label)

    @contextmanager
    def drawing(
        self,
        x: tuple[float, float] | None = None,
        y: tuple[float, float] | None = None,
        legend: str = "top right",
    ) -> Iterator[None]:
        """Whatever is not declared inside goes away. An axis with no range given fits the data."""
        self._used, self._entries = set(), []
        low, high = self._range(1, self.y_axis, y, 0) if y is not None else (-math.inf, math.inf)
        self._reach = low - 1e3 * (high - low), high + 1e3 * (high - low)  # Qt may drop a longer line.
        yield
        for name in self._items.keys() - self._used:
            self._box.removeItem(self._items.pop(name))
            self._inputs.pop(name, None)
            self._inputs.pop(f"{name} thinned", None)
            self._extents.pop(name, None)
        wanted = [self._range(0, self.x_axis, x, 0.0), self._range(1, self.y_axis, y, 0.05)]
        if wanted != self._box.viewRange():
            self._box.setRange(xRange=wanted[0], yRange=wanted[1], padding=0)
            self._box.updateMatrix()  # Left until the painting, it would call for a second one.
        self._keep_labels_inside()
        self._stripes.show_through([item for item in self._items.values() if isinstance(item, Curve)])
        self._legend.show_entries(self._entries, legend)

    def item(self, name: str, make: Callable[[], Any]) -> Any:
        """The item of this name, made if it is new. It is drawn above those declared before it."""
        if name not in self._items:
            self._items[name] = make()
            self._box.addItem(self._items[name], ignoreBounds=True)
        self._used.add(name)
        self._items[name].setZValue(len(self._used))
        return self._items[name]

    def line(
        self,
        name: str,
        x: ArrayLike | None,
        y: ArrayLike,
        colour: str,
        width: float = 2.5,
        style: Qt.PenStyle = SOLID,
        label: str = "",
        upto: int | None = None,
        future: bool = True,
    ) -> None:
        """`x` defaults to 0, 1, 2… Past the index `upto` the line is faint, or absent without `future`."""
        values = np.asarray(y, dtype=float)
        places = np.arange(len(values), dtype=float) if x is None else np.asarray(x, dtype=float)
        kept = self._kept(name, values)
        if upto is not None and len(values):
            if future:
                faint = theme.now.tint(colour, 0.3).name()
                self._curve(
                    f"{name} future", places[kept], values[kept], faint, width * 0.7, style, under=True
                )
            upto = min(upto, len(values) - 1)
            kept = np.append(kept[: np.searchsorted(kept, upto)], upto)
        self._curve(name, places[kept], values[kept], colour, width, style)
        self._name(label, colour, style)

    def points(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        size: float = 10,
        symbol: str = "o",
        hollow: bool = False,
        label: str = "",
    ) -> None:
        """`symbol` is one of pyqtgraph's, such as "o", "s", "t1", "d" or "x"."""
        item = self.item(name, lambda: pg.ScatterPlotItem(antialias=True))
        xs, ys = self.x_axis.placed(x), self.y_axis.placed(y)
        if self._changed(name, xs, ys, colour, size, symbol, hollow):
            look, finite = theme.now, np.isfinite(xs) & np.isfinite(ys)
            pen, brush = _symbol_style(look, colour, hollow, len(xs) > 300)
            item.setData(xs[finite], ys[finite], size=look.px(size), symbol=symbol, pen=pen, brush=brush)
        self._name(label, colour, symbol, hollow)

    def bars(
        self,
        name: str,
        x: ArrayLike,
        heights: ArrayLike,
        colour: str,
        width: float = 0.8,
        label: str = "",
    ) -> None:
        """On a log axis they rise from the bottom of the chart, and otherwise from zero."""
        item = self.item(name, lambda: pg.BarGraphItem(x=[0], height=[0], width=1))
        xs, tops = self.x_axis.placed(x), self.y_axis.placed(heights)
        if self._changed(name, xs, tops, colour, width):
            fill, finite = QColor(colour), np.isfinite(tops)
            floor = float(tops[finite].min(initial=0)) - 30 if self.y_axis.log else 0.0
            item.setOpts(
                x=xs,
                y0=floor,
                height=np.where(finite, tops - floor, 0),
                width=width,
                brush=fill,
                pen=pg.mkPen(None),
            )
            self._extents[name] += [[-width / 2, width / 2], [0, 0]]
            if not self.y_axis.log:
                self._extents[name][1] = min(0, self._extents[name][1, 0]), max(0, self._extents[name][1, 1])
        self._name(label, colour, "s")

    def band(
        self, name: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, label: str = ""
    ) -> None:
        item = self.item(name, lambda: pg.QtWidgets.QGraphicsPathItem())
        places = self.x_axis.placed(x)
        xs = np.concatenate([places, places[::-1]])
        ys = np.concatenate([self.y_axis.placed(low), self.y_axis.placed(high)[::-1]])
        if self._changed(name, xs, ys, colour):
            fill, finite = QColor(colour), np.isfinite(xs) & np.isfinite(ys)
            fill.setAlphaF(0.18)
            item.setPath(pg.arrayToQPath(xs[finite], ys[finite]))
            item.setBrush(fill)
            item.setPen(pg.mkPen(None))
        self._name(label, theme.now.tint(colour, 0.4).name(), "s")

    def rule(
        self,
        name: str,
        x: float | None = None,
        y: float | None = None,
        colour: str = "",
        width: float = 1.5,
        style: Qt.PenStyle = SOLID,
        label: str = "",
    ) -> None:
        """A line across the whole chart, at `x` or at `y`."""
        place = (self.y_axis.placed(y) if x is None else self.x_axis.placed(x))[0]
        if math.isfinite(place):
            item = self.item(name, lambda: pg.InfiniteLine(angle=0 if x is None else 90))
            item.setPos(place)
            if (pen := theme.now.pen(colour or theme.now.muted, width, style)) != item.pen:
                item.setPen(pen)
            self._name(label, colour or theme.now.muted, style)

    def text(
        self,
        name: str,
        x: float,
        y: float,
        text: str,
        colour: str = "",
        anchor: tuple[float, float] = (0.5, 1.0),
        size: float = 14,
        tip: str = "",
    ) -> None:
        """`anchor` is the point of the text that sits at (x, y): (0, 0) is its top left corner."""
        at = self.x_axis.placed(x)[0], self.y_axis.placed(y)[0]
        if math.isfinite(at[0]) and math.isfinite(at[1]):
            item = self.item(name, Label)
            if self._inputs.get(name) != (inputs := (text, colour, anchor, size, tip)):
                self._inputs[name] = inputs
                item.setFont(theme.now.font(size))
                item.setText(text, colour or theme.now.ink)
                item.wanted_anchor = anchor
                item.setToolTip(tooltip(tip))
            item.setPos(*at)

    def set_ticks(self, x: Mapping[float, str] | None = None, y: Mapping[float, str] | None = None) -> None:
        """Ticks of your own, as names by value."""
        for axis, ticks in ((self.x_axis, x), (self.y_axis, y)):
            axis.set_named_ticks(ticks)

    def pixel_of(self, x: float, y: float) -> QPointF:
        place = QPointF(self.x_axis.placed(x)[0], self.y_axis.placed(y)[0])
        return self.viewportTransform().map(self._box.mapViewToScene(place))

    place_pixel = pixel_of

    def parts(self) -> dict[str, QPainterPath]:
        """By name, what a lesson can point at: a line itself, or a box around anything else."""
        parts, margin = {}, theme.now.px(4)
        axes = self.frame()
        for name, item in self._items.items():
            to_pixels = item.deviceTransform(self.viewportTransform())
            if isinstance(item, Curve):
                parts[name] = to_pixels.map(item.getPath())
            elif not (box := to_pixels.mapRect(item.boundingRect()) & axes).isNull():
                parts[name] = QPainterPath()
                parts[name].addRoundedRect(box.adjusted(-margin, -margin, margin, margin), margin, margin)
        return parts

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        """The nearest point inside the axes."""
        at = self._box.mapSceneToView(self.mapToScene(pixel.toPoint()))
        across, up = self._box.viewRange()
        return self.x_axis.value(np.clip(at.x(), *across)), self.y_axis.value(np.clip(at.y(), *up))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(*self.value_at(event.position()))
            self.dragged.emit(*self.value_at(event.position()))
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(*self.value_at(event.position()))
        super().mouseMoveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _keep_labels_inside(self, *_box: Any) -> None:
        for item in self._items.values():
            if isinstance(item, Label):
                item.keep_within(self._box.viewRange()[0], self._box.width())

    def _kept(self, name: str, values: np.ndarray) -> np.ndarray:
        if len(values) < 30 * MAX_POINTS:
            return thinned(values)
        # A long history is thinned once, and known again by its memory, which `values` keeps alive here.
        memory = values.__array_interface__
        known = self._inputs.get(f"{name} thinned")
        if known is None or known[0] != memory:
            known = self._inputs[f"{name} thinned"] = memory, values, thinned(values)
        return known[2]

    def _curve(
        self,
        name: str,
        x: np.ndarray,
        y: np.ndarray,
        colour: str,
        width: float,
        style: Qt.PenStyle,
        under: bool = False,
    ) -> None:
        item = self.item(name, Curve)
        if under:
            item.setZValue(0)
        xs, ys = self.x_axis.placed(x), self.y_axis.placed(y).clip(*self._reach)
        if self._changed(name, xs, ys, colour, width, style):
            item.colour, item.width, item.style = colour, width, style
            item.in_segments = style in (SOLID, DASHED) and len(xs) > 20
            item.setData(xs, ys, pen=theme.now.pen(colour, width, style), connect="finite")

    def _changed(self, name: str, x: np.ndarray, y: np.ndarray, *style: Any) -> bool:
        inputs = (x.tobytes(), y.tobytes(), *style)
        if self._inputs.get(name) == inputs:
            return False
        self._inputs[name] = inputs
        finite = np.isfinite(x) & np.isfinite(y)
        self._extents[name] = np.array(
            [[part[finite].min(initial=np.inf), part[finite].max(initial=-np.inf)] for part in (x, y)]
        )
        return True

    def _range(self, index: int, axis: Axis, given: Sequence[float] | None, margin: float) -> list[float]:
        if given is not None:
            low, high = axis.placed(given)
            margin = 0
        else:
            low = min((extent[index, 0] for extent in self._extents.values()), default=0.0)
            high = max((extent[index, 1] for extent in self._extents.values()), default=1.0)
        if not (math.isfinite(low) and math.isfinite(high)):
            low, high = 0.0, 1.0
        low, high = max(low, -1e150), min(high, 1e150)
        if high - low <= 1e-12 * abs(high):
            spread = abs(high) / 2 or 1.0
            low, high = low - spread, high + spread
        return [float(low - margin * (high - low)), float(high + margin * (high - low))]

    def _name(self, label: str, colour: str, sample: Qt.PenStyle | str, hollow: bool = False) -> None:
        if label:
            self._entries.append(Entry(label, colour, sample, hollow))
