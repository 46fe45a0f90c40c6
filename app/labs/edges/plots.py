"""What the charts of edge counts share, here and in the Generalization lab."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.ticks import round_ticks
from compute.data.thresholds import Classes

CURVE_POINTS = 240


def class_colour(label: int) -> str:
    return theme.now.series[(2, 6)[label]]


def span(classes: Classes, *also: int) -> tuple[float, float]:
    """Round ends for an axis that holds every count."""
    values = np.concatenate([classes.values[[0, -1]], also]) if classes.size else np.array([0, classes.top])
    step = bin_width((values.min(), values.max() + 1), 12)
    return float(max(0, (values.min() - 1) // step * step)), float(((values.max() + 1) // step + 1) * step)


def bin_width(ends: tuple[float, float], most: int) -> float:
    return round_ticks(0, max(1, ends[1] - ends[0]), most, whole=True)[1]


class Histograms:
    """Both classes, as outlined bars that show through each other."""

    def __init__(self, classes: Classes, ends: tuple[float, float], most_bins: int) -> None:
        # A handful of examples is clearest as one thin bar each.
        width = bin_width(ends, most_bins if classes.size > 15 else 100)
        self._edges = np.arange(ends[0] // width * width, ends[1] + width, width)
        self._heights = [np.diff(np.searchsorted(counts, self._edges)) for counts in classes.counts]
        self.tallest = float(max(1, *(bars.max() for bars in self._heights)))

    def draw(self, chart: Chart, titles: Sequence[str]) -> None:
        for label, bars in enumerate(self._heights):
            xs, ys = np.repeat(self._edges, 2), np.pad(np.repeat(bars, 2), 1)
            chart.band(f"bars {label}", xs, np.zeros(len(xs)), ys, class_colour(label))
            chart.line(
                f"outline {label}", xs, ys, class_colour(label), 2, (SOLID, DASHED)[label], titles[label]
            )


def curve_points(classes: Classes, *through: int) -> np.ndarray:
    """The thresholds at which to draw a loss: both sides of every step, or a fine grid if there are many."""
    steps = classes.steps
    if len(steps) > CURVE_POINTS // 2:
        steps = np.linspace(steps[1] - 1, steps[-1], CURVE_POINTS).round()
    else:
        steps = np.concatenate([steps, steps - 1])
    return np.unique(np.concatenate([steps, through, [1, classes.top]]).clip(1).astype(np.int64))


class DragChart(Chart):
    """A chart with one value along its x axis that follows the mouse and the arrow keys."""

    def __init__(
        self, x_label: str, y_label: str, move: Callable[[float], object], nudge: Callable[[int], object]
    ) -> None:
        super().__init__(x_label, y_label)
        self._nudge = nudge
        self.dragged.connect(lambda x, _y: move(x))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if direction is None:
            event.ignore()
        else:
            self._nudge(direction * (1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 10))
