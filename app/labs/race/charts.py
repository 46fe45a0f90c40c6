"""A chart over the steps of a race, of whichever quantity is chosen. Drag to scrub; scroll to zoom."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QMenu, QToolButton

from app.labs.race.base import RacingView
from app.labs.race.curves import Curves, Stroke
from app.view.panel import Panel
from app.view.racer_looks import colour_of
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.controls.icons import icon_button
from app.widgets.ticks import ticks as named_ticks
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.race.facts import names_of
from compute.labs.race.stability import steeper_parameter
from compute.runs.results import Paths

TITLES = {
    "loss": N_("Loss L"),
    "gradient": N_("Gradient norm ‖g‖"),
    "rate": N_("Learning rate ηᵗ"),
    "sigma": N_("Gradient size σ of {name}"),
    "effective": N_("Effective learning rate of {name}"),
    "limit": N_("Effective learning rate of {name} for the steeper parameter"),
    "distance": N_("Distance to the minimum below"),
    "first": N_("Parameter {first}"),
    "second": N_("Parameter {second}"),
}
AXES = {"loss": N_("loss L"), "gradient": "‖g‖", "rate": "ηᵗ", "sigma": "σ", "distance": N_("distance")}
AXES |= dict.fromkeys(("effective", "limit"), N_("effective rate"))
DEPTH = 1e-8  # A log axis shows at most this much below its top.


@dataclass(frozen=True)
class Series:
    racer: int
    values: np.ndarray
    label: str = ""
    dashed: bool = False

    @property
    def colour(self) -> str:
        """The dashed one is the same racer's second parameter, or its limit."""
        return colour_of(self.racer if not self.dashed else 0 if self.racer else 6)


@np.errstate(all="ignore")
def series_of(kind: str, paths: Paths) -> list[Series]:
    runs = list(enumerate(paths.runs))
    if kind in ("sigma", "effective"):
        for index, run in runs:
            rate, sigma = run.scaling() if run.trace is not None and run.last else (None, None)
            if (values := sigma if kind == "sigma" else rate) is not None:
                columns, names = np.broadcast_to(values, (run.last, 2)).T.copy(), parse(paths.formula).labels
                return [Series(index, columns[p], names[p], dashed=bool(p)) for p in range(2)]
        return []
    if kind == "limit":
        for index, run in runs:
            if steep := steeper_parameter(paths.formula, run):
                rates = Series(index, steep.rates, parse(paths.formula).labels[steep.axis])
                return [rates, Series(index, steep.limits, _("limit: 2 / second derivative"), dashed=True)]
        return []
    if kind == "distance":
        return [Series(i, np.hypot(*(run.points - run.goal).T)) for i, run in runs if run.goal is not None]
    if kind == "rate":
        return [Series(i, run.learning_rates(0, run.last).copy()) for i, run in runs if run.last]
    if kind in ("first", "second"):
        return [Series(i, run.points[:, int(kind == "second")]) for i, run in runs]
    return [Series(i, run.losses if kind == "loss" else run.gradient_norms) for i, run in runs]


def fitted_range(parts: list[np.ndarray], may_be_log: bool) -> tuple[tuple[float, float], bool]:
    """The ends of an axis, round so that they seldom move, and whether it should be logarithmic."""
    finite = [part if np.isfinite(part).all() else part[np.isfinite(part)] for part in parts]
    low = min((float(part.min()) for part in finite if part.size), default=0.0)
    high = max((float(part.max()) for part in finite if part.size), default=1.0)
    low, high = max(min(low, 1e290), -1e300), min(max(high, -1e290), 1e300)
    if may_be_log and low >= 0 and high > max(20 * low, 1e-280):
        top = 10 ** (np.ceil(3 * np.log10(high) + 0.2) / 3)
        return (10 ** (np.floor(3 * np.log10(max(low, top * DEPTH)) - 0.2) / 3), top), True
    if high - low <= max(1e-9 * abs(high), 1e-280):
        margin = abs(high) / 2 if abs(high) > 1e-280 else 1.0
        return (low - margin, high + margin), False
    notch = 2 ** np.floor(np.log2((high - low) / 8))
    return (np.floor(low / notch - 0.3) * notch, np.ceil(high / notch + 0.3) * notch), False


class RaceChart(Chart):
    def __init__(self, view: RacingView, stage: Stage, name: str, row: int, column: int) -> None:
        super().__init__("")  # The title names both axes, which leaves the curves more room.
        self.centralLayout.setContentsMargins(0, theme.now.px(6), theme.now.px(30), 0)
        self._view, self._panel_name = view, name
        self.x_axis.whole = True
        self.panel: Panel = stage.add(name, " ", self, row, column)
        self.series: list[Series] = []
        self.y_range = (0.0, 1.0)
        self.curves = Curves(self.getViewBox())
        self._legend.other_curves = self.curves.segments
        self.dragged.connect(lambda step, _value: view.tab.playback.go_to(max(0, round(step))))

    def offer_choice(self) -> QMenu:
        """Each action's data is the name of a quantity."""
        self.menu = QMenu(self)
        for kind, title in TITLES.items():
            words = _(title).format(name=_("the chosen optimizer"), first="θ₁", second="θ₂")
            self.menu.addAction(words).setData(kind)
        button = icon_button("down", _("Choose what this chart shows"), 22)
        button.setMenu(self.menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        self.panel.add_tool(button)
        return self.menu

    def _span(self) -> tuple[int, int]:
        steps = max(self._view.frames() - 1, 1)
        first, last = self._view.scene.view.span or (0, steps)
        return (first, min(last, steps)) if 0 <= first < min(last, steps) else (0, steps)

    def show_race(self, kind: str, target: float | None = None) -> None:
        view, paths, frame = self._view, self._view.now.paths, self._view.frame
        first, last = self._span()
        if view.fresh(f"{self._panel_name} series", paths, kind):
            self.series = series_of(kind, paths)
        end = min(last, frame) if view.concealed else last
        if view.fresh(f"{self._panel_name} curves", paths, kind, first, last, end, target, view.now.chosen):
            self._fit(kind, paths, slice(first, end + 1), target)
            drawn = [
                Stroke(
                    each.values[: end + 1] if view.concealed else each.values,
                    each.colour,
                    2.6 if each.racer == view.now.chosen else 1.9,
                    each.dashed,
                )
                for each in sorted(self.series, key=lambda each: each.racer == view.now.chosen)
            ]
            self.curves.show_strokes(drawn, (first, last), self.y_range, self.y_axis.log)
        self.curves.show_frame(frame)
        with self.drawing(x=(first, last), y=self.y_range):
            for each in self.series:
                self._name(each.label, each.colour, DASHED if each.dashed else SOLID)
            if frame < last:
                self.rule("now", x=frame)
            if target is not None:
                self.rule("target", y=target, style=DASHED, label=_("target loss"))
            if not self.series:
                missing = (
                    _("No minimum was found.")
                    if kind == "distance"
                    else _("This optimizer has no such value.")
                )
                self.text(
                    "none",
                    (first + last) / 2,
                    self.y_axis.value(np.mean(self.y_axis.placed(self.y_range))),
                    missing,
                    theme.now.muted,
                    (0.5, 0.5),
                )

    def _fit(self, kind: str, paths: Paths, span: slice, target: float | None) -> None:
        wild = {i for i, run in enumerate(paths.runs) if run.verdict.wild}
        # A racer that blows up leaves the chart; it does not stretch it.
        parts = [each.values[span][: 1 if each.racer in wild else None] for each in self.series]
        if all(each.racer in wild for each in self.series):
            parts = [each.values[span][:20] for each in self.series]
            parts = [part[abs(part) * DEPTH * 10 <= abs(part[:1]).max(initial=0) + DEPTH] for part in parts]
        parts += [] if target is None else [np.array([target])]
        self.y_range, log = fitted_range(parts, kind not in ("first", "second", "rate"))
        if log != self.y_axis.log:
            self.y_axis.log = log
            self.y_axis.forget_ticks()
        # A low chart would otherwise get a single tick.
        ticks = dict(named_ticks(*self.y_range, 5))
        self.set_ticks(y=ticks if not log and len(set(ticks.values())) > 1 else None)
        labels, name = (
            parse(paths.formula).labels,
            names_of([r.racer for r in paths.runs])[self._view.now.chosen],
        )
        title = _(TITLES[kind]).format(name=name, first=labels[0], second=labels[1])
        words = _("{quantity} (log scale) by step") if log else _("{quantity} by step")
        self.panel.set_title(words.format(quantity=title))
        symbol = {"first": labels[0], "second": labels[1]}.get(kind) or _(AXES[kind])
        self.set_labels(self._view.in_figures(_("step")), self._view.in_figures(symbol))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._view.tab.ready:
            return
        (first, last), steps = self._span(), self._view.frames() - 1
        about, shrink = (
            self.value_at(event.position())[0],
            0.7 ** max(-9, min(event.angleDelta().y() / 120, 9)),
        )
        width = max(round((last - first) * shrink), 10)
        first = max(0, min(round(about - (about - first) * shrink), steps - width))
        self._view.edit({"view.span": (first, first + width) if width < steps else None})
