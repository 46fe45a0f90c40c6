"""Several examples, whose gradients add up to ∂L/∂w."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.labs.backprop.diagram_composer import Moment
from app.labs.backprop.stepping import DiagramView
from app.labs.backprop.working_card import WorkingCard
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import Chart
from compute.core.i18n import N_, _
from compute.labs.backprop.step_facts import ExamplesReadout
from compute.labs.backprop.steps import Kind
from compute.labs.backprop.working import working

MOST_BARS = 60


class ExamplesView(DiagramView):
    now: ExamplesReadout
    title, opens_on = N_("Sum over examples"), "examples"
    words = {
        "one_example": N_(
            "With one example the loss L is its cost C. Add an example to see two gradients add up."
        ),
        "adds": N_(
            "Example {number} has its own forward and backward pass. Its gradient is {share}, so "
            "the sum is now {total}."
        ),
        "both_ways": N_(
            "The gradients of the {count} examples have different signs and partly cancel. Their "
            "sum is ∂L/∂{symbol} = {total}."
        ),
        "one_way": N_(
            "No two of the {count} examples have gradients of opposite signs. Their sum is "
            "∂L/∂{symbol} = {total}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.card, self.chart = WorkingCard(height=126), Chart(_("example n"))
        self.chart.x_axis.whole = True
        self.chart.pressed.connect(lambda x, _y: self.tab.playback.go_to(max(0, round(x) - 1)))
        stage.add("network", _("The network"), self.make_diagram(), hint=_("click a weight to select it"))
        stage.add("sum", _("The selected weight's gradients"), self.chart, column=1)
        stage.add("equation", "", self.card, row=1, columns=2, pinned=True)
        stage.share(rows=(1, 0), columns=(9, 4))
        self.add_source_control(inspector)
        self.add_example_controls(inspector)
        self.add_network_controls(inspector.fold(_("Network")))

    def frames_per_second(self) -> float:
        return max(0.7, self.frames() / 10)

    def frame_label(self) -> str:
        if self.now.summing:
            return _("the sum")
        return _("example {number} / {count}").format(number=self.frame + 1, count=self.now.state.examples)

    def example_on_show(self) -> int:
        return self.now.example if self.tab.ready else 0

    def draw(self) -> None:
        look, state = theme.now, replace(self.now.state, example=self.now.example)
        step = self.now.chosen._replace(kind=Kind.TOTAL if self.now.summing else Kind.GRADIENT)
        self.diagram.show_moment(Moment(state, self.now.order, len(self.now.order) - 2, step))
        self.card.show_working(working(state, step))

        shares, seen, symbol = state.shares(step), state.example + 1, state.symbol(step)
        numbers, running = np.arange(1, len(shares) + 1), np.cumsum(shares)
        both = np.concatenate([shares, running, [0]])
        both = both[np.isfinite(both)]
        low, high = both.min(), both.max()
        y = None if self.concealed or low == high else (low - 0.08 * (high - low), high + 0.3 * (high - low))
        self.chart.set_labels(_("example n"), f"∂C/∂{symbol}")
        with self.chart.drawing(x=(0.4, len(shares) + 0.6), y=y, legend="top left"):
            self.chart.rule("zero", y=0)
            each = _("each example")
            if len(shares) <= MOST_BARS:
                self.chart.bars("shares", numbers[:seen], shares[:seen], look.backward, 0.6, label=each)
            else:
                self.chart.line(
                    "line", numbers, shares, look.backward, 1, label=each, upto=seen - 1, future=False
                )
            self.chart.line("sum", numbers, running, look.ink, label=_("sum"), upto=seen - 1, future=False)
            self.chart.points("now", [seen], [running[seen - 1]], look.ink)

    def table(self) -> Mapping[str, Sequence[Any]]:
        state, step = self.now.state, self.now.chosen
        return {
            _("example"): range(1, state.examples + 1),
            "C": state.trace.costs.tolist(),
            "∂z/∂w": state.forward_values(step).tolist(),
            "∂C/∂z": state.trace.layers[step.layer].dC_dz[step.row].tolist(),
            "∂C/∂w": state.shares(step).tolist(),
        }
