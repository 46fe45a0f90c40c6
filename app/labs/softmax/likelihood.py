"""Cross-entropy as the negative logarithm of the likelihood."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.softmax.logit_controls import LogitControls
from app.labs.softmax.symbols import SYMBOLS, colour_of, numbered
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from app.widgets import theme
from app.widgets.charts.chart import DOTTED, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.softmax.facts import LikelihoodReadout, shown_exp
from compute.labs.softmax.scene import SHARES, SoftmaxScene

EDGE = 0.001  # How near to 0 and 1 a drag may come.


class LikelihoodView(View[SoftmaxScene]):
    now: LikelihoodReadout
    title = N_("Likelihood")
    words = {
        "likelihood": N_(
            "The likelihood of all the right classes is {likelihood}. The cross-entropy is its "
            "negative logarithm, {loss}, so lowering the cross-entropy raises the likelihood."
        )
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self._held = 0
        self.chart = Chart(_("probability p given to the right class"), _("cross-entropy −ln p"))
        self.chart.pressed.connect(self._grab)
        self.chart.dragged.connect(self._drag)
        self.numbers = Equation(28, height=100, centred=True, tabular=True)
        self.equation = Equation(23, height=84, centred=True, card=True)
        stage.add("curve", _("The cost of each example"), self.chart, 0, 0, hint=_("drag them"))
        stage.add("numbers", _("All the examples together"), self.numbers, 0, 1)
        stage.add("equation", "", self.equation, 1, 0, columns=2, pinned=True)
        stage.share(rows=(1, 0), columns=(6, 5))
        inspector.heading(_("Example 1"))
        self.controls = LogitControls(self, inspector)
        inspector.heading(_("The other examples"))
        inspector.slider(
            "other_examples",
            _("how many"),
            0,
            5,
            read=lambda scene: len(scene.other_examples),
            write=lambda count: {
                "other_examples": (*self.scene.other_examples, *[0.5] * 6)[: max(int(count), 0)]
            },
        )
        self.others = inspector.group()

    def arrange(self) -> None:
        self.controls.arrange()
        if self.fresh("others", len(self.scene.other_examples)):
            self.others.clear()
            for i in range(len(self.scene.other_examples)):
                title = _("probability {symbol}").format(symbol=numbered("p", i + 1))
                self.others.slider(f"other_examples.{i}", title, 0.01, 1.0)

    def _grab(self, x: float, y: float) -> None:
        pointer = self.chart.pixel_of(x, y)
        places = [self.chart.pixel_of(math.exp(-cost), cost) for cost in self.now.costs]
        self._held = int(np.argmin([(place - pointer).manhattanLength() for place in places]))

    def _drag(self, x: float, _y: float) -> None:
        scene, p = self.scene, round(min(max(x, EDGE), 1 - EDGE), 3)
        if 0 < self._held <= len(scene.other_examples):
            self.edit({f"other_examples.{self._held - 1}": p})
        else:
            rivals = np.logaddexp.reduce(np.delete(scene.logits, scene.right_class))
            self.edit({f"logits.{scene.right_class}": round(float(rivals) + math.log(p / (1 - p)), 2)})

    def draw(self) -> None:
        costs = self.now.costs
        top = max(5.0, 1.15 * costs.max())
        heights = np.linspace(0, 1, 140) ** 2 * top
        with self.chart.drawing(x=(-0.02, 1.04), y=(-0.03 * top, top)):
            if not self.concealed:
                self.chart.line(
                    "curve", np.exp(-heights), heights, theme.now.ink, label=self.in_figures("−ln p")
                )
            for n, cost in enumerate(costs):
                p, colour, height = math.exp(-cost), colour_of(n), 0 if self.concealed else cost
                self.chart.line(f"guide {n}", [p, p, -0.02], [0, height, height], colour, 2, DOTTED)
                self.chart.points(f"point {n}", [p], [height], colour, 18)
                self.chart.text(f"name {n}", p, height, numbered("p", n), colour, (-0.1, 1.15), 18)
        self._draw_numbers(costs)
        self._draw_equation(costs)

    def _draw_numbers(self, costs: np.ndarray) -> None:
        muted, total, hide = theme.now.muted, float(costs.sum()), self._unless_concealed
        tip = _("p is the probability that the model gives to an example's right class.")
        rows = [(muted, _("example"), "", "p", "", "−ln p")]
        for n, cost in enumerate(costs):
            times, plus = ("  ×", "  +") if n else ("", "")
            rows.append((colour_of(n), str(n + 1), times, shown_exp(-cost), plus, hide(shown(cost))))
        rows.append((theme.now.ink, _("all"), "  =", hide(shown_exp(-total)), "  =", hide(shown(total))))
        rows.append((muted, "", "", _("likelihood"), "", _("loss L")))
        self.numbers.set_lines(*([Plain(cell, colour, tip) for cell in cells] for colour, *cells in rows))

    def _draw_equation(self, costs: np.ndarray) -> None:
        def worked_out(cost: float) -> Plain:
            return Plain("= " + self._unless_concealed(f"−ln {shown_exp(-cost)} = {shown(cost)}"))

        first = rf"-\Sigma_i\, \hat{{y}}_i \ln y'_i = {{-}}\ln y'_{{{self.now[SHARES].right_class + 1}}}"
        whole = r"L = {-}\Sigma_n \ln p_n = {-}\ln \Pi_n\, p_n"
        tip = _("Σ is a sum, and Π a product, over the examples.")
        self.equation.set_lines(
            [Plain(_("Example 1:"), colour_of(0)), Tex(first, "", _(SYMBOLS)), worked_out(costs[0])],
            [Plain(_("All:"), theme.now.muted), Tex(whole, "", tip), worked_out(costs.sum())],
        )

    def _unless_concealed(self, text: str) -> str:
        return "?" if self.concealed else text

    def table(self) -> Mapping[str, Sequence[Any]]:
        costs = self.now.costs
        return {_("example"): range(1, len(costs) + 1), "p": np.exp(-costs).tolist(), "−ln p": costs.tolist()}
