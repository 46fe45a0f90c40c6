"""A chart's axes, curves, labels and legend, legible from the back row."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QTransform

from app.system.pyqtgraph_private import QuickAxis, Symbols, is_exporting
from app.widgets import theme
from app.widgets.segments import as_complex, clipped, crosses, dashes, joined
from app.widgets.surface import strokes
from app.widgets.ticks import axis_ticks, clearest, log_ticks, tick_texts
from compute.core.i18n import _

MOST_DASHES = 20_000
_LABEL_MARGINS = 8  # Pixels that Qt leaves around a text item.


def _fitting_title(name: str, log: bool, room: float) -> tuple[str, int]:
    look, whole, short = theme.now, name, name
    if log and name:
        whole, short = _("{axis} (log scale)").format(axis=name), _("{axis} (log)").format(axis=name)
    for text, size in ((whole, 14), (short, 14), (short, 13), (short, 12), (short, 11)):
        if QFontMetrics(look.font(size)).horizontalAdvance(text) + _LABEL_MARGINS <= room:
            break
    return text, look.px(size)


class Axis(QuickAxis):
    """Set `log` or `whole` (ticks at whole numbers only) before drawing."""

    _name: tuple[str, bool] | None = None
    _title = "", 0  # Its words and type size, as they fit.

    def __init__(self, side: str, log: bool) -> None:
        super().__init__(side)
        look = theme.now
        self.log, self.whole = log, False
        self._named: dict[float, str] | None = None
        self._metrics = QFontMetrics(look.font(13))
        self.setPen(look.pen(look.faint, 1))
        self.setTextPen(look.muted)
        self.setStyle(tickFont=look.font(13), tickLength=look.px(4), maxTickLevel=0, tickAlpha=255)
        self.setStyle(hideOverlappingLabels=look.px(60), tickTextOffset=look.px(3))
        self.setStyle(textFillLimits=[(0, 2.0)], autoExpandTextSpace=False)
        self.enableAutoSIPrefix(False)

    def placed(self, values: Any) -> np.ndarray:
        """Where data values go on this axis; NaN where they cannot."""
        values = np.array(values, dtype=float, ndmin=1)
        return np.log10(np.where(values > 0, values, np.nan)) if self.log else values

    def value(self, place: float) -> float:
        return float(10.0**place if self.log else place)

    def set_name(self, name: str) -> None:
        if (name, self.log) != self._name:
            self._name, self.is_set_up = (name, self.log), True
            if self.orientation == "bottom":
                self.setHeight(theme.now.px(42 if name else 24))
            self.resizeEvent()

    def resizeEvent(self, event: Any = None) -> None:
        """The title is shortened, then shrunk, to fit the chart, and is kept inside it."""
        view, upright = self.getViewWidget(), self.orientation == "left"
        if self._name is None or view is None:
            return
        room = view.height() if upright else view.width()
        if (title := _fitting_title(*self._name, room)) != self._title:
            self._title = text, pixels = title
            self.setLabel(html.escape(text) or None, color=theme.now.muted, **{"font-size": f"{pixels}px"})
        super().resizeEvent(event)
        box = self.label.sceneBoundingRect()
        start, end = (box.top(), box.bottom()) if upright else (box.left(), box.right())
        shift = max(-start, min(0, room - end))
        overhang = box.bottom() - self.label.document().documentMargin() - view.height()  # It cuts off a _.
        self.label.moveBy(*((0, shift) if upright else (shift, -max(0, overhang))))

    def set_named_ticks(self, ticks: Mapping[float, str] | None) -> None:
        named = None if ticks is None else {self.placed(at)[0]: name for at, name in ticks.items()}
        if named != self._named:
            self._named = named
            self.forget_ticks()

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        most = pixels / theme.now.px(62 if self.orientation == "bottom" else 36)
        if self._named is not None:
            choices = [[at for at in self._named if low <= at <= high]]
        else:
            choices = log_ticks(low, high, most) if self.log else [axis_ticks(low, high, most, self.whole)]
        upright = self.orientation == "left"
        if not (self.log or (upright and self._named)):  # A signed log scale has named ticks.
            return [(1.0, choices[0])]

        def room(ticks: list[float]) -> list[float]:
            """What each number takes, with a gap, in the units of the axis."""
            metrics, gap = self._metrics, theme.now.px(8)
            height = metrics.height() if self.log else metrics.ascent()
            sizes = (
                height if upright else metrics.horizontalAdvance(text) + gap for text in self._texts(ticks)
            )
            return [size * (high - low) / max(pixels, 1) for size in sizes]

        return [(1.0, clearest([sorted(each) for each in choices], room))]

    def _texts(self, places: Sequence[float]) -> list[str]:
        if self._named is not None:
            return [self._named[at] for at in places]
        texts = tick_texts([self.value(min(at, 308) if self.log else at) for at in places])
        return [text.removeprefix("1×") for text in texts] if self.log else texts

    def tickStrings(self, places: Sequence[float], _scale: float, _spacing: float) -> list[str]:
        texts = self._texts(places)
        if self.orientation == "left":
            needed = max(map(self._metrics.horizontalAdvance, texts), default=0)
            width = needed + theme.now.px(32 if self.labelText else 10)
            # It shrinks only by a lot, so that the plot does not jitter as the numbers change.
            if not 0 <= (self.fixedWidth or 0) - width < theme.now.px(24):
                self.setWidth(width)
        return texts


class Curve(pg.PlotCurveItem):
    """On screen Qt strokes separate segments far faster than one wide path.

    An export gets the path: PySide never frees the segments that it hands to the relay.
    """

    colour, width, style = "", 0.0, Qt.PenStyle.SolidLine
    in_segments = False

    def __init__(self) -> None:
        super().__init__(antialias=True)
        self.setSegmentedLineMode("off")

    def paint(self, painter: QPainter, *options: Any) -> None:
        if not self.in_segments or is_exporting(self):
            super().paint(painter, *options)
            return
        # Under the chart's uneven scale, Qt would stroke each segment as a path.
        to_pixels = painter.worldTransform()
        scale, shift = (to_pixels.m11(), to_pixels.m22()), (to_pixels.dx(), to_pixels.dy())
        segments = joined(np.column_stack(self.getData()) * scale + shift)
        painter.setWorldTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        segments = segments[np.isfinite(as_complex(segments)).all(axis=1)]
        pen = strokes.pen(self.colour, self.width)
        if self.style == Qt.PenStyle.DashLine:
            size = np.array(self.getViewWidget().size().toTuple())
            period = 6 * pen.widthF()  # As Qt's own dashes have.
            segments = dashes(clipped(segments / size)[0] * size, 0.75 * period, period, 0, MOST_DASHES)
            _turns, segments = strokes.joints(segments)  # Or the seams would make it pale.
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        strokes.lines(painter, segments, pen)
        painter.setWorldTransform(to_pixels)


class Label(pg.TextItem):
    wanted_anchor = 0.5, 1.0

    def keep_within(self, span: Sequence[float], pixels: float) -> None:
        """Slide along its point rather than run off the chart's side."""
        across, down = self.wanted_anchor
        place = pixels * (self.pos().x() - span[0]) / (span[1] - span[0] or 1)
        if 0 <= place <= pixels:
            width = self.textItem.boundingRect().width()
            across = min(max(across, 1 - (pixels - place) / width), place / width)
        if (across, down) != (self.anchor.x(), self.anchor.y()):
            self.setAnchor((across, down))


@dataclass(frozen=True)
class Entry:
    label: str
    colour: str
    sample: Qt.PenStyle | str  # A line's style or a point's symbol.
    hollow: bool = False


class Legend(pg.GraphicsObject):
    def __init__(self, box: Any, items: Mapping[str, Any]) -> None:
        super().__init__(box)
        self._box, self._items = box, items
        self.other_curves: Callable[[], list[np.ndarray]] = list  # Segments in pixels, of no item.
        self._entries: list[Entry] = []
        self._corner = ""
        self._rect = QRectF()
        self.setZValue(1e6)
        box.sigResized.connect(self._place)

    def show_entries(self, entries: list[Entry], corner: str) -> None:
        if (entries, corner) != (self._entries, self._corner):
            self._entries, self._corner = entries, corner
            self.prepareGeometryChange()
            px, metrics = theme.now.px, QFontMetrics(theme.now.font(13))
            widest = max((metrics.horizontalAdvance(entry.label) for entry in entries), default=0)
            self._rect = QRectF(0, 0, widest + px(40), px(18) * len(entries) + px(4)) if entries else QRectF()
            self.update()
        self._place()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_options: Any) -> None:
        look, px = theme.now, theme.now.px
        backing = QColor(look.paper)
        backing.setAlphaF(0.85)
        painter.fillRect(self._rect, backing)
        painter.setFont(look.font(13))
        for index, entry in enumerate(self._entries):
            y = px(11) + index * px(18)
            if isinstance(entry.sample, str):
                shape = QTransform().translate(px(16), y).scale(px(10), px(10)).map(Symbols[entry.sample])
                if entry.hollow:
                    painter.strokePath(shape, look.pen(entry.colour))
                else:
                    painter.fillPath(shape, QColor(entry.colour))
            else:
                painter.setPen(look.pen(entry.colour, 2.5, entry.sample))
                painter.drawLine(QPointF(px(5), y), QPointF(px(27), y))
            painter.setPen(QColor(look.ink))
            painter.drawText(QPointF(px(34), y + px(4.5)), entry.label)

    def _place(self, *_box: Any) -> None:
        """In the corner asked for, unless it would cover a curve there and another corner is empty."""
        if not self._entries:
            return
        gap = theme.now.px(4)
        xs = [gap, self._box.width() - self._rect.width() - gap][:: -1 if "right" in self._corner else 1]
        ys = [gap, self._box.height() - self._rect.height() - gap][:: -1 if "bottom" in self._corner else 1]
        chosen, *others = (self._rect.translated(x, y) for x in xs for y in ys)
        if self._covers_curve(chosen):
            chosen = next(filter(self._is_empty, others), chosen)
        self.setPos(chosen.topLeft())

    def _covers_curve(self, place: QRectF) -> bool:
        place = place.adjusted(0, -theme.now.px(2), 0, theme.now.px(2))  # A line has a width.
        area = self._box.mapToView(place).boundingRect()
        curves = (item.getData() for item in self._items.values() if isinstance(item, Curve))
        return any(crosses(joined(np.column_stack(curve)), area) for curve in curves) or any(
            crosses(line, place) for line in self.other_curves()
        )

    def _is_empty(self, place: QRectF) -> bool:
        """Rules do not count: one that follows the frame would chase the legend about."""
        others = (item for item in self._items.values() if not isinstance(item, Curve | pg.InfiniteLine))
        boxes = (item.mapRectToItem(self._box, item.boundingRect()) for item in others)
        return not (any(map(place.intersects, boxes)) or self._covers_curve(place))
