"""Flat and sharp: slide the test loss away from the training loss, and count where noisy runs end."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from app.labs.batches.data import BatchesView
from app.labs.batches.surface_panel import SurfacePanel, add_solid_switch
from app.view.formula_field import FormulaField
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls, on_one_line
from app.view.rule_lines import rule_in_a_row
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.overlays import Curve, Dots, Handle, Marker, Overlay, Shape
from app.widgets.text.equation import Equation, Plain, Tex
from app.widgets.ticks import round_ticks
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.batches.facts import PLACE_NAMES, PLACES, WellsReadout
from compute.labs.batches.results import ELSEWHERE
from compute.labs.batches.scene import CROWD, WELLS
from compute.surfaces.scene import SURFACE

SHAPES: tuple[Shape, Shape] = ("triangle_down", "square")
ALONG = np.linspace(-0.5, 1.75, 451)  # The cut, from the sharp minimum at 0 to the flat one at 1.


class WellsView(BatchesView):
    now: WellsReadout
    title = N_("Flat and sharp minima")
    words = {
        "no_minima": N_(
            "Fewer than two minima are in view, so there is nothing to compare. Zoom out, or "
            "change the training loss."
        ),
        "equally_sharp": N_(
            "The two minima are about equally sharp, with curvatures of {most} and {least}, so "
            "this surface cannot show the benefit of a flat minimum."
        ),
        "no_shift": N_("With no shift, the test loss is the training loss."),
        "costs": N_(
            "A shift of {shift} changes the loss by {sharp} at the sharp minimum and by {flat} "
            "at the flat one."
        ),
        "flat_costs_more": N_(
            "The Hessian is a misleading measure of sharpness here: a shift of {shift} changes the "
            "loss by {flat} at the flat minimum and by only {sharp} at the sharp one."
        ),
        "unequal_costs": N_(
            "The Hessian is misleading here. It says that both minima are about equally sharp, but "
            "a shift of {shift} changes the loss by {sharp} at A and by {flat} at B."
        ),
        "all_stay": N_("At step {step}, all {runs} runs are in the sharp basin, where they began."),
        "carried_out": N_(
            "By step {step}, noise has moved {flat} of {runs} runs into the flat basin. Without "
            "noise, none leave."
        ),
        "some_elsewhere": N_(
            "At step {step}, {sharp} runs are in the sharp basin, {flat} in the flat one "
            "and {elsewhere} in neither."
        ),
        "in_basins": N_("At step {step}, {sharp} runs are in the sharp basin and {flat} in the flat one."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        look = theme.now
        self.colours, self.test_colour = (look.series[1], look.series[2], look.muted), look.series[6]
        self.surface = SurfacePanel(self, stage, "map", 0, "wells.start", "domain")
        self.slice = Chart(_("distance from the sharp minimum"), _("loss L"))
        self.slice.setCursor(Qt.CursorShape.SizeHorCursor)
        self.slice.pressed.connect(self._grip)
        self.slice.dragged.connect(self._slide)
        self._held = 0.0
        self.counts = Chart(_("step"), _("runs"))
        self.counts.x_axis.whole = self.counts.y_axis.whole = True
        self.equation = Equation(18, height=36, centred=True, card=True, most_height=100)
        stage.add("slice", _("Slice through both minima"), self.slice, 0, 1, hint=_("drag the test loss"))
        stage.add("counts", _("Runs in each minimum's basin"), self.counts, 1, 1)
        stage.add("equation", "", self.equation, 2, 0, columns=2, pinned=True)
        stage.share((6, 5, 0), (1, 1))

        tip = _(
            "How far the test loss is shifted from the training loss, along the line through both minima."
        )
        on_one_line(inspector.slider("wells.shift", _("shift s"), -1.0, 1.0, tip=tip))
        tip = _(
            "The standard deviation of the noise added to each gradient. It imitates the noise of "
            "a small batch."
        )
        on_one_line(inspector.slider("wells.noise", _("noise τ"), 0.0, 5.0, tip=tip))
        on_one_line(inspector.slider("wells.runs", _("runs"), 10, 1000, log=True))
        on_one_line(inspector.slider("wells.steps", _("steps"), 50, 10_000, log=True))
        inspector.add(OptimizerControls(self, "wells.train", rates=(1e-3, 0.5)))
        inspector.button(_("Run again with new noise"), lambda: self.edit(self.next_seed()))
        add_solid_switch(inspector)
        inspector.fold(_("Training loss")).add(FormulaField(self))

    @property
    def names(self) -> list[str]:
        names = [_(name) for name in PLACE_NAMES]
        return ["A", "B", names[ELSEWHERE]] if self.now.equally_sharp else names

    def _grip(self, x: float, _y: float) -> None:
        self._held = x - self.scene.wells.shift

    def _slide(self, x: float, _y: float) -> None:
        if self.tab.ready and self.now[WELLS].minima:
            digits = 2 - int(np.floor(np.log10(self.now[WELLS].apart)))
            if abs(x - self._held - self.scene.wells.shift) > 0.5 * 10.0**-digits:
                self.edit({"wells.shift": round(x - self._held, digits) + 0.0})

    def arrange(self) -> None:
        self.surface.arrange()

    def frame_label(self) -> str:
        stops = self.now[CROWD].stops
        return _("step {step} / {steps}").format(step=f"{stops[self.frame]:,}", steps=f"{stops[-1]:,}")

    def draw(self) -> None:
        wells, crowd = self.now[WELLS], self.now[CROWD]
        if self.fresh("slice", wells, self.scene.wells.shift):
            self._draw_slice()
        if self.fresh("equation", crowd.racer):
            self.equation.set_lines(self._equation())
        if self.surface.is_stale(self.now[SURFACE], wells, crowd, self.frame, self.scene.wells.start):
            self._draw_surface()
        if self.fresh("counts", wells, crowd, self.frame):
            self._draw_counts()

    def _draw_surface(self) -> None:
        if self.fresh("cut", self.now[WELLS]):
            self._marks = self._cut()
        now = self.now[CROWD].places[:, self.frame]
        basins = self.now[WELLS].basin_of(now)
        overlays: list[Overlay] = [
            *(Dots(now[basins == place], colour, 2.6) for place, colour in enumerate(self.colours)),
            *self._marks,
            Handle("start", self.scene.wells.start, theme.now.accent),
        ]
        title, hint = _("The runs on the training loss"), _("click to move the start")
        self.surface.show(title, self.now[SURFACE], overlays, self.scene.view.height, hint=hint)

    def _cut(self) -> list[Overlay]:
        if not self.now[WELLS].minima:
            return []
        marks = zip(self.now[WELLS].minima, self.colours, SHAPES, self.names, strict=False)
        return [
            Curve(
                self.now[WELLS].line(self.now[WELLS].apart * ALONG[[0, -1]]),
                theme.now.faint,
                1.2,
                dashed=True,
            ),
            *(Marker(minimum.at, colour, shape, name, 5) for minimum, colour, shape, name in marks),
        ]

    def _draw_slice(self) -> None:
        wells, chart, shift = self.now[WELLS], self.slice, self.scene.wells.shift
        if not wells.minima:
            with chart.drawing((0, 1), (0, 1)):
                chart.text("none", 0.5, 0.5, _("Fewer than two minima are in view."), anchor=(0.5, 0.5))
            return
        across = _("distance from A") if self.now.equally_sharp else _("distance from the sharp minimum")
        chart.set_labels(across, _("loss L"))
        along = wells.apart * ALONG
        training, test = wells.loss(wells.line(along)), wells.loss(wells.line(along), shift)
        # The range is the training loss's alone, so that it holds still under the hand.
        finite = training[np.isfinite(training)]
        between = (along >= 0) & (along <= wells.apart) & np.isfinite(training)
        low, ridge = finite.min(), training[between].max(initial=finite.min())
        high = ridge + 0.55 * (ridge - low) if ridge > low else finite.max()
        with chart.drawing((along[0], along[-1]), (low - 0.3 * (high - low), high), "top right"):
            chart.line("training", along, training, theme.now.ink, label=_("training"))
            if shift or not self.concealed:  # A question about a shift still to come shows only one curve.
                chart.line("test", along, test, self.test_colour, style=DASHED, label=_("test"))
            for place, minimum in enumerate(wells.minima):
                x, cost, colour = wells.distance_of(minimum.at), wells.cost(place, shift), self.colours[place]
                chart.points(f"minimum {place}", [x], [minimum.loss], colour, 12, "ts"[place])
                if not self.concealed:
                    chart.line(f"gap {place}", [x, x], [minimum.loss, minimum.loss + cost], colour, 5)
                    text = ("+" if cost >= 0 else "") + shown(cost, 2, steady=True)
                    tip = _("How much higher the test loss is than the training loss at this minimum.")
                    below = minimum.loss - 0.02 * (high - low)
                    chart.text(f"cost {place}", x, below, text, colour, (0.5, 0.0), 18, tip)

    def _draw_counts(self) -> None:
        chart, stops, tally = self.counts, self.now[CROWD].stops, self.now.tally
        runs, future = len(self.now[CROWD].places), not self.concealed
        chart.set_ticks(x={step: f"{step:,.0f}" for step in round_ticks(0, stops[-1], 3, whole=True)})
        # The room on the right is the legend's.
        with chart.drawing((0, 1.7 * stops[-1]), (-0.05 * runs, 1.05 * runs), "top right"):
            for place, style in enumerate((SOLID, DASHED, DOTTED)):
                counts, colour = tally[place], self.colours[place]
                if place != ELSEWHERE or counts[: self.frame + 1].any():
                    label = _("{place}: {count}").format(place=self.names[place], count=counts[self.frame])
                    chart.line(PLACES[place], stops, counts, colour, 3, style, label, self.frame, future)
            chart.rule("now", x=stops[self.frame], width=1)

    def _equation(self) -> list[Plain]:
        shift = _("s is the shift, and u the unit vector from the sharp minimum to the flat one.")
        noise = _("τ is the size of the noise; ξ is a new random number for each step and each parameter.")
        return [
            Tex(r"L_{\mathrm{test}}(\theta) = L(\theta - s\,u)", self.test_colour, shift),
            Plain("   "),
            Tex(r"g = \nabla L(\theta) + \tau\,\xi,\; \xi \sim N(0, 1)", tip=noise),
            *rule_in_a_row(self.now[CROWD].racer),
        ]

    def table(self) -> dict[str, Any]:
        return {
            _("step"): self.now[CROWD].stops.tolist(),
            **dict(zip(self.names, self.now.tally.tolist(), strict=True)),
        }

    def stated(self) -> tuple[str, ...]:
        return "wells.train", "wells.noise", "wells.shift", "wells.runs"
