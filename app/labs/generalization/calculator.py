"""How many examples are enough: the bound, and the bound solved for N."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.generalization.base import add_sliders, explained
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.text.equation import Equation, Line, Plain
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.generalization.facts import CalculatorReadout
from compute.labs.generalization.scene import MAX_N, GeneralizationScene
from compute.statistics.bounds import bound, least_size, samples_needed, shown_bound


def bound_line(n: int, epsilon: float, hypotheses: int, concealed: bool) -> Line:
    formula = r"P(\mathrm{bad}) \leq |H| \cdot 2\,\mathrm{exp}({-2}N\varepsilon^2)"
    answer = "?" if concealed else shown_bound(n, epsilon, hypotheses)
    return [
        explained(formula, "hypotheses", "n", "epsilon"),
        Plain(f"= {hypotheses:,} · 2 exp(−2 · {n:,} · {epsilon:g}²)"),
        Plain(f"= {answer}", theme.now.series[3]),
    ]


def draw_bounds(chart: Chart, right: float, epsilon: float, hypotheses: int, floor: float) -> None:
    """Both bounds against N, on a log axis that ends at `floor`, where they are straight lines."""
    chart.rule("certain", y=1.0, colour=theme.now.faint)
    for name, size, colour, style, label in (
        ("union", hypotheses, theme.now.series[3], SOLID, _("union bound")),
        ("one", 1, theme.now.series[5], DASHED, _("Hoeffding, one h")),
    ):
        ends = np.array([0, min(right, samples_needed(epsilon, floor / 10, size))])
        chart.line(name, ends, bound(ends, epsilon, size), colour, 3, style, label)


class CalculatorView(View[GeneralizationScene]):
    now: CalculatorReadout
    title = N_("How many examples?")
    words = {
        "enough": N_(
            "{n:,} examples are enough. With probability at least 1 − δ, the learnt threshold's "
            "true loss is at most 2ε = {gap:g} above the best possible. The bound needs {needed:,} "
            "examples."
        ),
        "bound_says_nothing": N_(
            "With {n:,} examples the bound is above 1, so it tells us nothing. {needed:,} examples "
            "would bring it down to δ = {delta:g}."
        ),
        "too_few": N_(
            "With {n:,} examples the bound is {bound}, which is still above δ = {delta:g}. "
            "{needed:,} examples would be enough."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.falling = Chart(_("examples N"), _("bound on P(bad)"), log_y=True)
        self.falling.dragged.connect(lambda x, _y: self.edit({"n": min(MAX_N, max(1, round(x)))}))
        self.growing = Chart(_("hypotheses |H|"), _("examples needed"), log_x=True)
        self.growing.dragged.connect(
            lambda x, _y: self.edit({"hypotheses": max(1, round(float(f"{x:.2g}")))})
        )
        self.equation = Equation(24, height=124, centred=True, card=True)
        stage.add("bound", _("The bound falls quickly with N"), self.falling, hint=_("drag N"))
        stage.add("needed", _("The N needed grows slowly"), self.growing, 0, 1, hint=_("drag |H|"))
        stage.add("equation", "", self.equation, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), (1, 1))
        add_sliders(inspector, "n", "epsilon", "delta", "hypotheses")
        self._enough = inspector.button(_("Use just enough examples"), self._use_enough)

    def _use_enough(self) -> None:
        self.edit({"n": self.now.needed})

    def _needs(self) -> tuple[list[int], list[int]]:
        """Powers of ten as |H|, and the examples that each needs."""
        sizes = [10**power for power in range(max(9, len(str(self.scene.hypotheses - 1))) + 1)]
        return sizes, [samples_needed(self.scene.epsilon, self.scene.delta, size) for size in sizes]

    def draw(self) -> None:
        scene, look, needed = self.scene, theme.now, self.now.needed
        n, epsilon, hypotheses = scene.n, scene.epsilon, scene.hypotheses
        self._enough.setEnabled(not self.concealed and n != needed <= MAX_N)
        right, floor = max(1.6 * needed, n), scene.delta / 1e4
        with self.falling.drawing(x=(0, right), y=(floor, max(1e2, 20 * hypotheses))):
            self.falling.rule("delta", y=scene.delta, colour=look.good, width=2)
            self.falling.text("delta name", right, scene.delta, f"δ = {scene.delta:g}", look.good, (1, 0), 15)
            self.falling.rule("n", x=n, colour=look.ink, style=DOTTED)
            if not self.concealed:
                draw_bounds(self.falling, right, epsilon, hypotheses, floor)
                self.falling.points("enough", [needed], [scene.delta], look.good, 20, hollow=True)
                self.falling.points("here", [n], [bound(n, epsilon, hypotheses)], look.ink, 16, "d")
        sizes, needs = self._needs()
        named = sizes[:: 1 + len(sizes) // 5]
        self.growing.set_ticks(x={size: shown(size).replace("1×10", "10") for size in named})
        with self.growing.drawing(x=(1, sizes[-1]), y=(0, 1.1 * needs[-1])):
            self.growing.rule("size", x=hypotheses, colour=look.ink, style=DOTTED)
            if not self.concealed:
                self.growing.line("needed", sizes, needs, look.good, 3)
                self.growing.points("here", [hypotheses], [needed], look.good, 20, hollow=True)
                anchor = (1.0, 1.0) if hypotheses > 100 else (0.0, 0.0)
                self.growing.text("number", hypotheses, needed, f"  {needed:,}  ", look.good, anchor, 17)
        self.equation.set_lines(bound_line(n, epsilon, hypotheses, self.concealed), self._need_line())

    def _need_line(self) -> Line:
        scene, source = self.scene, r"N \geq \frac{\ln(2|H| / \delta)}{2\varepsilon^2}"
        formula = explained(source, "n", "hypotheses", "delta", "epsilon")
        numbers = Plain(f"= ln(2 · {scene.hypotheses:,} / {scene.delta:g}) / (2 · {scene.epsilon:g}²)")
        exact = least_size(scene.epsilon, scene.delta, scene.hypotheses)
        answer = _("= {exact:,.1f}, so {needed:,}").format(exact=exact, needed=self.now.needed)
        return [formula, numbers, Plain("= ?" if self.concealed else answer, theme.now.good)]

    def table(self) -> Mapping[str, Sequence[Any]]:
        return dict(zip(("|H|", _("examples needed")), self._needs(), strict=True))

    def stated(self) -> tuple[str, ...]:
        return "n", "epsilon", "delta", "hypotheses"
