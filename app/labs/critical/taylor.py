"""Taylor's formula drawn over the real surface, with its three terms and its error."""

from typing import Any

import numpy as np

from app.labs.critical.base import TIPS, CriticalView, with_headroom
from app.labs.critical.blocks import stack
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, Chart
from app.widgets.surface.overlays import Curve, Handle
from app.widgets.text.equation import Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.critical.facts import TaylorReadout
from compute.labs.critical.results import Taylor
from compute.labs.critical.scene import TAYLOR
from compute.surfaces.scene import SURFACE

_TERMS = (
    (r"L(\theta')", N_("constant"), "probe"),
    (r"(\theta - \theta')^{T} g", N_("linear term, from g"), "gradient"),
    (r"\text{½} (\theta - \theta')^{T} H (\theta - \theta')", N_("quadratic term, from H"), "hessian"),
)


class TaylorView(CriticalView):
    now: TaylorReadout
    title, opens_on = N_("Taylor approximation"), "taylor"
    words = {
        "theta_undefined": N_("The loss is not defined at θ."),
        "nearer_hint": N_("Drag θ nearer to the probe."),
        "bend_alone": N_(
            "At a critical point the linear term is zero, so the quadratic term gives the shape. "
            "It predicts {estimate} at θ; the real loss is {actual}."
        ),
        "predicts": N_(
            "Using only the loss and its derivatives at θ′, the formula predicts {estimate} at θ; "
            "the real loss is {actual}."
        ),
        "error_hint": N_("Drag θ towards θ′ and watch the error."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.chart = Chart(_("distance from θ′ towards θ"), _("loss L"))
        stage.add("line", _("Along the line from θ′ to θ"), self.chart, 0, 1)
        self.add_card(stage, (6, 5), 92, 22)
        self.add_controls(inspector)
        orders = {
            0: _("the constant term only"),
            1: _("up to the linear term"),
            2: _("up to the quadratic term"),
        }
        inspector.choice("order", _("Terms of the approximation"), orders)
        self.add_probe_controls(inspector)
        self.add_offset_controls(inspector, _("The point θ"))

    def draw_results(self) -> None:
        taylor, reading, colour = self.now[TAYLOR], self.now.reading, theme.now.series[3]
        ends = np.array([reading.at, np.add(reading.at, taylor.offset)])
        handle = Handle("offset", ends[1], colour, "θ", "circle")
        self.draw_surface([Curve(ends, theme.now.ink, 2, dashed=True)], [handle], probe_label="θ′")
        for canvas in self.canvases.values():
            canvas.set_second(taylor.sheet if reading.formula == self.now[SURFACE].formula else None, colour)
        length = float(np.hypot(*taylor.offset))
        distances = length * taylor.distances
        heights = None if self.concealed else with_headroom(taylor.losses, taylor.approximations)
        with self.chart.drawing(y=heights, legend="top left"):
            for name, place in (("θ′", 0), ("θ", length)):
                self.chart.rule(name, x=place, style=DOTTED)
                if heights:
                    self.chart.text(f"{name} name", place, heights[1], name, anchor=(0, -0.1), size=18)
            if not self.concealed:
                self.chart.line("loss", distances, taylor.losses, theme.now.ink, 3, label=_("real loss"))
                self.chart.line("taylor", distances, taylor.approximations, colour, 3, DASHED, _("Taylor"))
                span, name = [taylor.estimate, taylor.actual], self.in_figures(_("error"))
                self.chart.line("error", [length] * 2, span, theme.now.bad, 3, label=name)
                self.chart.points("estimate", [length], [taylor.estimate], colour)
                self.chart.points("actual", [length], [taylor.actual], theme.now.ink)
            self.chart.points("probe", [0], [reading.value], theme.now.ink, 13, hollow=True)
        self._write(taylor, colour)

    def _write(self, taylor: Taylor, colour: str) -> None:
        def number(value: float, colour: str = "") -> Plain:
            return Plain(self.hidden(shown(value, steady=bool(value))), colour)

        real = stack(Tex(r"L(\theta)"), number(taylor.actual), heading=_("real loss"), least_width=3.8)
        pieces: list[Plain] = [real]
        for power, (latex, heading, tip) in enumerate(_TERMS[: taylor.order + 1]):
            term = Tex(latex, colour), number(taylor.terms[power], colour)
            sign = Plain("+" if power else "=")
            pieces += [stack(sign, sign), stack(*term, heading=_(heading), tip=_(TIPS[tip]))]
        error = Plain(_("error"), theme.now.bad), number(taylor.error, theme.now.bad)
        pieces += [stack(Plain("+"), Plain("+")), stack(*error, heading=_("remainder"), least_width=5)]
        self.write_card(*pieces)

    def table(self) -> dict[str, Any]:
        taylor = self.now[TAYLOR]
        distances = np.hypot(*taylor.offset) * taylor.distances
        return {
            _("distance"): distances,
            _("real loss"): taylor.losses,
            _("approximation"): taylor.approximations,
        }
