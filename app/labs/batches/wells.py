"""Flat and sharp: slide the test loss away from the training loss, and count where noisy runs end."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from app.labs.batches.data import TableTaker
from app.labs.batches.ground import Ground, add_solid_switch
from app.view.formula_field import FormulaField
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls, on_one_line
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.charts.ticks import round_ticks
from app.widgets.surface.overlays import Curve, Dots, Handle, Marker, Overlay, Shape
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.batches.results import ELSEWHERE, FLAT, SHARP, Crowd, Wells

PLACES = ("sharp", "flat", "elsewhere")
SHAPES: tuple[Shape, Shape] = ("triangle_down", "square")
EQUALLY_SHARP = 1.1  # Curvatures within this factor.
NAMES = (N_("sharp"), N_("flat"), N_("neither"))


class WellsView(TableTaker):
    name, title, needs = "wells", N_("Flat and sharp"), ("surface", "wells", "crowd")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        look = theme.now
        self.colours, self.test_colour = (look.series[1], look.series[2], look.muted), look.series[6]
        self.ground = Ground(self, stage, "map", 0, "wells.start", "domain")
        self.slice = Chart(_("distance from the sharp minimum"), _("loss L"))
        self.slice.setCursor(Qt.CursorShape.SizeHorCursor)
        self.slice.pressed.connect(self._grip)
        self.slice.dragged.connect(self._slide)
        self._held = 0.0
        self.counts = Chart(_("step"), _("runs"))
        self.counts.x_axis.whole = self.counts.y_axis.whole = True
        self.equation = Equation(18, height=36, centred=True, card=True)
        stage.add("slice", _("Cut through both minima"), self.slice, 0, 1, hint=_("drag the test loss"))
        stage.add("counts", _("Runs in each minimum's basin"), self.counts, 1, 1)
        stage.add("equation", "", self.equation, 2, 0, columns=2, pinned=True)
        stage.share((6, 5, 0), (1, 1))

        tip = _("How far the test loss lies from the training loss, along the line through both minima.")
        on_one_line(inspector.slider("wells.shift", _("shift s"), -1.0, 1.0, tip=tip))
        tip = _(
            "The standard deviation of the noise on each gradient. It stands in for a small batch's noise."
        )
        on_one_line(inspector.slider("wells.noise", _("noise τ"), 0.0, 5.0, tip=tip))
        on_one_line(inspector.slider("wells.runs", _("runs"), 10, 1000, log=True))
        on_one_line(inspector.slider("wells.steps", _("steps"), 50, 10_000, log=True))
        inspector.add(OptimizerControls(self, "wells.train", rates=(1e-3, 0.5)))
        inspector.button(_("Release them again"), lambda: self.edit(self.next_seed()))
        add_solid_switch(inspector)
        inspector.fold(_("Training loss")).add(FormulaField(self))

    @property
    def wells(self) -> Wells:
        return self.result("wells")

    @property
    def equally_sharp(self) -> bool:
        curvatures = [minimum.curvature for minimum in self.wells.minima]
        return bool(curvatures) and curvatures[SHARP] <= EQUALLY_SHARP * curvatures[FLAT]

    @property
    def names(self) -> list[str]:
        return ["A", "B", _(NAMES[ELSEWHERE])] if self.equally_sharp else [_(name) for name in NAMES]

    @property
    def crowd(self) -> Crowd:
        return self.result("crowd")

    @property
    def tally(self) -> np.ndarray:
        """How many runs are in each place, at each stop."""
        if self.fresh("tally", self.wells, self.crowd):
            self._tally = self.wells.tally(self.crowd.places)
        return self._tally

    def _grip(self, x: float, _y: float) -> None:
        self._held = x - self.scene.wells.shift

    def _slide(self, x: float, _y: float) -> None:
        if self.tab.ready and self.wells.minima:
            digits = 2 - int(np.floor(np.log10(self.wells.distance_of(self.wells.minima[FLAT].at))))
            if abs(x - self._held - self.scene.wells.shift) > 0.5 * 10.0**-digits:
                self.edit({"wells.shift": round(x - self._held, digits) + 0.0})

    def arrange(self) -> None:
        self.ground.arrange()

    def frames(self) -> int:
        return len(self.crowd.stops)

    def frame_label(self) -> str:
        stops = self.crowd.stops
        return _("step {step} / {steps}").format(step=f"{stops[self.frame]:,}", steps=f"{stops[-1]:,}")

    def draw(self) -> None:
        wells, crowd = self.wells, self.crowd
        if self.fresh("slice", wells, self.scene.wells.shift):
            self._draw_slice()
        if self.fresh("equation", crowd.racer):
            self.equation.set_lines(self._equation())
        if self.ground.is_stale(self.result("surface"), wells, crowd, self.frame, self.scene.wells.start):
            self._draw_ground()
        if self.fresh("counts", wells, crowd, self.frame):
            self._draw_counts()

    def _draw_ground(self) -> None:
        if self.fresh("cut", self.wells):
            self._marks = self._cut()
        now = self.crowd.places[:, self.frame]
        basins = self.wells.basin_of(now)
        overlays: list[Overlay] = [
            *(Dots(now[basins == place], colour, 2.6) for place, colour in enumerate(self.colours)),
            *self._marks,
            Handle("start", self.scene.wells.start, theme.now.accent),
        ]
        title = _("The runs on the training loss")
        self.ground.show(
            title, self.result("surface"), overlays, self.scene.view.height, hint=_("click to move the start")
        )

    def _along(self) -> np.ndarray:
        apart = self.wells.distance_of(self.wells.minima[FLAT].at)
        return apart * np.linspace(-0.5, 1.75, 451)

    def _cut(self) -> list[Overlay]:
        if not self.wells.minima:
            return []
        marks = zip(self.wells.minima, self.colours, SHAPES, self.names, strict=False)
        return [
            Curve(self.wells.line(self._along()[[0, -1]]), theme.now.faint, 1.2, dashed=True),
            *(Marker(minimum.at, colour, shape, name, 5) for minimum, colour, shape, name in marks),
        ]

    def _draw_slice(self) -> None:
        wells, chart, shift = self.wells, self.slice, self.scene.wells.shift
        if not wells.minima:
            with chart.drawing((0, 1), (0, 1)):
                chart.text("none", 0.5, 0.5, _("Fewer than two minima are in view."), anchor=(0.5, 0.5))
            return
        across = _("distance from A") if self.equally_sharp else _("distance from the sharp minimum")
        chart.set_labels(across, _("loss L"))
        along = self._along()
        training, test = wells.loss(wells.line(along)), wells.loss(wells.line(along), shift)
        # The range is the training loss's alone, so that it holds still under the hand.
        finite = training[np.isfinite(training)]
        between = (along >= 0) & (along <= wells.distance_of(wells.minima[FLAT].at)) & np.isfinite(training)
        low, ridge = finite.min(), training[between].max(initial=finite.min())
        high = ridge + 0.55 * (ridge - low) if ridge > low else finite.max()
        with chart.drawing((along[0], along[-1]), (low - 0.3 * (high - low), high), "top right"):
            chart.line("training", along, training, theme.now.ink, label=_("training"))
            chart.line("test", along, test, self.test_colour, style=DASHED, label=_("test"))
            for place, minimum in enumerate(wells.minima):
                x, cost, colour = wells.distance_of(minimum.at), wells.cost(place, shift), self.colours[place]
                chart.points(f"minimum {place}", [x], [minimum.loss], colour, 12, "ts"[place])
                if not self.concealed:
                    chart.line(f"gap {place}", [x, x], [minimum.loss, minimum.loss + cost], colour, 5)
                    text = ("+" if cost >= 0 else "") + shown(cost, 2, steady=True)
                    tip = _("How much higher the test loss is than the training loss at this minimum.")
                    chart.text(
                        f"cost {place}",
                        x,
                        minimum.loss - 0.02 * (high - low),
                        text,
                        colour,
                        (0.5, 0.0),
                        18,
                        tip,
                    )

    def _draw_counts(self) -> None:
        chart, stops, tally = self.counts, self.crowd.stops, self.tally
        runs = len(self.crowd.places)
        chart.set_ticks(x={step: f"{step:,.0f}" for step in round_ticks(0, stops[-1], 3, whole=True)})
        # The room on the right is the legend's.
        with chart.drawing((0, 1.7 * stops[-1]), (-0.05 * runs, 1.05 * runs), "top right"):
            for place, style in enumerate((SOLID, DASHED, DOTTED)):
                if place != ELSEWHERE or tally[place, : self.frame + 1].any():
                    label = _("{place}: {count}").format(
                        place=self.names[place], count=tally[place, self.frame]
                    )
                    chart.line(
                        PLACES[place],
                        stops,
                        tally[place],
                        self.colours[place],
                        3,
                        style,
                        label,
                        self.frame,
                        not self.concealed,
                    )
            chart.rule("now", x=stops[self.frame], width=1)

    def _equation(self) -> list[Plain]:
        racer = self.crowd.racer
        tip = _("θ is the point, and η is the learning rate.") + " " + _(racer.entry.summary)
        return [
            Tex(
                r"L_{\mathrm{test}}(\theta) = L(\theta - s\,u)",
                self.test_colour,
                _("s is the shift, and u the unit vector from the sharp minimum to the flat one."),
            ),
            Plain("   "),
            Tex(
                r"g = \nabla L(\theta) + \tau\,\xi,\; \xi \sim N(0, 1)",
                tip=_("τ is the size of the noise; ξ is drawn afresh for each step and each parameter."),
            ),
            Plain("   "),
            *(Tex(line, tip=tip) for line in racer.entry.equations(racer)),
        ]

    def caption(self) -> str:
        wells, shift, (sharp, flat, elsewhere) = self.wells, self.scene.wells.shift, self.tally[:, self.frame]
        if not wells.minima:
            return _("There are not two minima in view to compare: zoom out, or change the training loss.")
        most, least = (minimum.curvature for minimum in wells.minima)
        if self.equally_sharp:
            return _(
                "The two minima are about equally sharp, with curvatures of {most} and {least}, "
                "so this surface cannot show what flatness gains."
            ).format(most=shown(most, 3), least=shown(least, 3))
        costs = {
            "shift": shown(shift, 3),
            "sharp": shown(wells.cost(SHARP, shift), 2, steady=True),
            "flat": shown(wells.cost(FLAT, shift), 2, steady=True),
        }
        if shift == 0:
            first = _("With no shift, the test loss is the training loss.")
        else:
            first = _("A shift of {shift} costs the sharp minimum {sharp} and the flat one {flat}.").format(
                **costs
            )
        runs, began = len(self.crowd.places), self.tally[:, 0].argmax()
        if began == SHARP and sharp == runs:
            second = _("At step {step}, all {runs} runs are in the sharp basin, where they began.")
        elif began == SHARP and flat >= elsewhere and wells.basin_of(self.crowd.calm[self.frame]) == SHARP:
            second = _(
                "By step {step}, noise has carried {flat} of {runs} runs into the flat basin; "
                "without it none leave."
            )
        elif elsewhere:
            second = _(
                "At step {step}, {sharp} runs are in the sharp basin, {flat} in the flat one "
                "and {elsewhere} in neither."
            )
        else:
            second = _("At step {step}, {sharp} runs are in the sharp basin and {flat} in the flat one.")
        step = f"{self.crowd.stops[self.frame]:,}"
        return f"{first} {second.format(step=step, runs=runs, sharp=sharp, flat=flat, elsewhere=elsewhere)}"

    def facts(self) -> dict[str, Fact]:
        wells, crowd, shift, tally = self.wells, self.crowd, self.scene.wells.shift, self.tally
        found = {
            "shift": Fact(_("the shift of the test loss"), shift),
            "noise": Fact(_("the standard deviation of the noise"), crowd.noise),
            "runs": Fact(_("the number of runs"), len(crowd.places)),
            "step": Fact(_("the step on show"), int(crowd.stops[self.frame])),
            "steps": Fact(_("the steps of each run"), int(crowd.stops[-1])),
            "calm_end": Fact(_("where a run without noise ends"), PLACES[wells.basin_of(crowd.calm[-1])]),
            "most_end": Fact(_("where most runs end"), PLACES[tally[:, -1].argmax()]),
        }
        for place, key in enumerate(PLACES):
            own: dict[str, tuple[str, Any]] = {
                "runs": (_("the runs now counted as “{place}”"), int(tally[place, self.frame])),
                "final_runs": (_("the runs counted as “{place}” at the end"), int(tally[place, -1])),
                "final_share": (
                    _("the share of runs counted as “{place}” at the end"),
                    tally[place, -1] / len(crowd.places),
                ),
            }
            if place < len(wells.minima):
                minimum, cost = wells.minima[place], wells.cost(place, shift)
                own |= {
                    "at": (_("where the {place} minimum is"), tuple(minimum.at.tolist())),
                    "loss": (_("the training loss at the {place} minimum"), minimum.loss),
                    "test_loss": (_("the test loss at the {place} minimum"), minimum.loss + cost),
                    "cost": (_("what the shift costs the {place} minimum"), cost),
                    "curvature": (
                        _("the Hessian's larger eigenvalue at the {place} minimum"),
                        minimum.curvature,
                    ),
                }
            found |= {
                f"{key}_{name}": Fact(label.format(place=_(NAMES[place])), value)
                for name, (label, value) in own.items()
            }
        if wells.minima:
            tests = [found[f"{key}_test_loss"].value for key in PLACES[:2]]
            found["better_on_test"] = Fact(
                _("the minimum with the lower test loss"), PLACES[int(np.argmin(tests))]
            )
        return found

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {_("step"): self.crowd.stops.tolist()} | {
            name: counts.tolist() for name, counts in zip(self.names, self.tally, strict=True)
        }
