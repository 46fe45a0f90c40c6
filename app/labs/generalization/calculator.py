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
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.generalization.scene import MAX_N, GeneralizationScene
from compute.statistics.bounds import bound, least_size, samples_needed, shown_bound


def bound_line(n: int, epsilon: float, hypotheses: int, concealed: bool) -> Line:
    formula = explained(
        r"P(\mathrm{bad}) \leq |H| \cdot 2\,\mathrm{exp}({-2}N\varepsilon^2)", "hypotheses", "n", "epsilon"
    )
    answer = "?" if concealed else shown_bound(n, epsilon, hypotheses)
    return [
        formula,
        Plain(f"= {hypotheses:,} · 2 exp(−2 · {n:,} · {epsilon:g}²)"),
        Plain(f"= {answer}", theme.now.series[3]),
    ]


def draw_bounds(chart: Chart, right: float, epsilon: float, hypotheses: int, floor: float) -> None:
    """Both bounds against N, on a log axis that ends at `floor`, where they are straight lines."""
    look = theme.now
    chart.rule("certain", y=1.0, colour=look.faint)
    curves = (
        ("union", hypotheses, look.series[3], _("union bound")),
        ("one", 1, look.series[5], _("Hoeffding, one h")),
    )
    for (name, size, colour, label), style in zip(curves, (SOLID, DASHED), strict=True):
        ends = np.array([0, min(right, samples_needed(epsilon, floor / 10, size))])
        chart.line(name, ends, bound(ends, epsilon, size), colour, 3, style, label)


class CalculatorView(View[GeneralizationScene]):
    name, title = "calculator", N_("How many examples?")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.falling = Chart(_("examples N"), _("bound on P(bad)"), log_y=True)
        self.falling.dragged.connect(lambda x, _y: self.edit({"n": min(MAX_N, max(1, round(x)))}))
        self.growing = Chart(_("hypotheses |H|"), _("examples needed"), log_x=True)
        self.growing.dragged.connect(
            lambda x, _y: self.edit({"hypotheses": max(1, round(float(f"{x:.2g}")))})
        )
        self.equation = Equation(24, height=124, centred=True, card=True)
        stage.add("bound", _("The bound falls quickly"), self.falling, hint=_("drag N"))
        stage.add("needed", _("The need grows slowly"), self.growing, 0, 1, hint=_("drag |H|"))
        stage.add("equation", "", self.equation, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), (1, 1))
        add_sliders(inspector, "n", "epsilon", "delta", "hypotheses")
        self._enough = inspector.button(_("Use just enough examples"), lambda: self.edit({"n": self.needed}))

    @property
    def needed(self) -> int:
        return samples_needed(self.scene.epsilon, self.scene.delta, self.scene.hypotheses)

    def _sizes(self) -> np.ndarray:
        return np.array([10**power for power in range(max(9, len(str(self.scene.hypotheses - 1))) + 1)])

    def _needs(self) -> list[int]:
        return [samples_needed(self.scene.epsilon, self.scene.delta, size) for size in self._sizes().tolist()]

    def draw(self) -> None:
        scene, look, needed = self.scene, theme.now, self.needed
        self._enough.setEnabled(not self.concealed and scene.n != needed <= MAX_N)
        right, floor = max(1.6 * needed, scene.n), scene.delta / 1e4
        with self.falling.drawing(x=(0, right), y=(floor, max(1e2, 20 * scene.hypotheses))):
            self.falling.rule("delta", y=scene.delta, colour=look.good, width=2)
            self.falling.text("delta name", right, scene.delta, f"δ = {scene.delta:g}", look.good, (1, 0), 15)
            self.falling.rule("n", x=scene.n, colour=look.ink, style=DOTTED)
            if not self.concealed:
                draw_bounds(self.falling, right, scene.epsilon, scene.hypotheses, floor)
                self.falling.points("enough", [needed], [scene.delta], look.good, 20, hollow=True)
                self.falling.points(
                    "here", [scene.n], [bound(scene.n, scene.epsilon, scene.hypotheses)], look.ink, 16, "d"
                )
        sizes, needs = self._sizes(), self._needs()
        named = sizes[:: 1 + len(sizes) // 5].tolist()
        self.growing.set_ticks(x={size: shown(size).replace("1×10", "10") for size in named})
        with self.growing.drawing(x=(1, sizes[-1]), y=(0, 1.1 * needs[-1])):
            self.growing.rule("size", x=scene.hypotheses, colour=look.ink, style=DOTTED)
            if not self.concealed:
                self.growing.line("needed", sizes, needs, look.good, 3)
                self.growing.points("here", [scene.hypotheses], [needed], look.good, 20, hollow=True)
                anchor = (1.0, 1.0) if scene.hypotheses > 100 else (0.0, 0.0)
                self.growing.text(
                    "number", scene.hypotheses, needed, f"  {needed:,}  ", look.good, anchor, 17
                )
        self.equation.set_lines(
            bound_line(scene.n, scene.epsilon, scene.hypotheses, self.concealed), self._need_line()
        )

    def _need_line(self) -> Line:
        scene = self.scene
        formula = explained(
            r"N \geq \frac{\ln(2|H| / \delta)}{2\varepsilon^2}", "n", "hypotheses", "delta", "epsilon"
        )
        numbers = Plain(f"= ln(2 · {scene.hypotheses:,} / {scene.delta:g}) / (2 · {scene.epsilon:g}²)")
        exact = least_size(scene.epsilon, scene.delta, scene.hypotheses)
        answer = _("= {exact:,.1f}, so {needed:,}").format(exact=exact, needed=self.needed)
        return [formula, numbers, Plain("= ?" if self.concealed else answer, theme.now.good)]

    def caption(self) -> str:
        scene = self.scene
        if scene.n >= self.needed:
            text = _(
                "{n:,} examples are enough: with probability at least 1 − δ, h_train is at most 2ε = "
                "{gap:g} worse than h_all. The fewest that will do is {needed:,}."
            )
        elif bound(scene.n, scene.epsilon, scene.hypotheses) >= 1:
            text = _(
                "With {n:,} examples the bound is above 1 and says nothing; {needed:,} would bring it down "
                "to δ = {delta:g}."
            )
        else:
            text = _(
                "With {n:,} examples the bound is {bound}, still above δ = {delta:g}; {needed:,} would be "
                "enough."
            )
        numbers = {
            "gap": 2 * scene.epsilon,
            "bound": shown_bound(scene.n, scene.epsilon, scene.hypotheses, 3),
        }
        return text.format(n=scene.n, needed=self.needed, delta=scene.delta, **numbers)

    def facts(self) -> dict[str, Fact]:
        scene = self.scene
        return {
            "n": Fact(_("The size of the training set"), scene.n),
            "epsilon": Fact(_("The allowed gap ε"), scene.epsilon),
            "delta": Fact(_("The allowed probability δ"), scene.delta),
            "hypotheses": Fact(_("The number of thresholds, |H|"), scene.hypotheses),
            "bound": Fact(
                _("The union bound on P(bad)"), float(bound(scene.n, scene.epsilon, scene.hypotheses))
            ),
            "hoeffding": Fact(_("Hoeffding’s bound for one threshold"), float(bound(scene.n, scene.epsilon))),
            "samples_needed": Fact(_("The number of examples that is enough"), self.needed),
            "verdict": Fact(_("Whether N is enough"), "enough" if scene.n >= self.needed else "short"),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {"|H|": self._sizes().tolist(), _("examples needed"): self._needs()}
