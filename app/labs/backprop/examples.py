"""Several examples, whose gradients add up to ∂L/∂w."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.labs.backprop.base import OVERFLOWED
from app.labs.backprop.card import Card
from app.labs.backprop.composer import Moment
from app.labs.backprop.stepping import DiagramView
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import Chart
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.backprop.steps import Kind
from compute.labs.backprop.working import working

MOST_BARS = 60


class ExamplesView(DiagramView):
    """A frame for each example, and a last one for their sum."""

    name, title = "examples", N_("Examples")
    opens_on = "examples"

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.card, self.chart = Card(height=126), Chart(_("example n"))
        self.chart.x_axis.whole = True
        self.chart.pressed.connect(lambda x, _y: self.tab.playback.go_to(max(0, round(x) - 1)))
        stage.add("network", _("The network"), self.make_diagram(), hint=_("click a weight to follow it"))
        stage.add("sum", _("Its gradients"), self.chart, column=1)
        stage.add("equation", "", self.card, row=1, columns=2, pinned=True)
        stage.share(rows=(1, 0), columns=(9, 4))
        self.add_source_control(inspector)
        self.add_example_controls(inspector)
        self.add_network_controls(inspector.fold(_("Network")))

    def frames(self) -> int:
        return self.state.examples + 1

    def frames_per_second(self) -> float:
        return max(0.7, self.frames() / 10)

    @property
    def _summing(self) -> bool:
        return self.frame == self.state.examples

    def frame_label(self) -> str:
        if self._summing:
            return _("the sum")
        return _("example {number} / {count}").format(number=self.frame + 1, count=self.state.examples)

    def example_on_show(self) -> int:
        return min(self.frame, self.state.examples - 1) if self.tab.ready else 0

    def draw(self) -> None:
        look, state = theme.now, replace(self.state, example=self.example_on_show())
        step = self.chosen._replace(kind=Kind.TOTAL if self._summing else Kind.GRADIENT)
        self.diagram.show_moment(Moment(state, self.walk, len(self.walk) - 2, step))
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
            each = _("each")
            if len(shares) <= MOST_BARS:
                self.chart.bars("shares", numbers[:seen], shares[:seen], look.backward, 0.6, label=each)
            else:
                self.chart.line(
                    "line", numbers, shares, look.backward, 1, label=each, upto=seen - 1, future=False
                )
            self.chart.line("sum", numbers, running, look.ink, label=_("sum"), upto=seen - 1, future=False)
            self.chart.points("now", [seen], [running[seen - 1]], look.ink)

    def caption(self) -> str:
        state, step = self.state, self.chosen
        shares = state.shares(step)
        if state.overflowed:
            return _(OVERFLOWED)
        if state.examples == 1:
            text = _("With one example the loss L is its cost C. Add an example to see two gradients add up.")
        elif not self._summing:
            text = _(
                "Example {number} has its own two passes and adds {share}, which brings the sum to {total}."
            )
        elif (shares > 0).any() and (shares < 0).any():
            text = _(
                "The {count} examples pull this weight both ways; what is left is ∂L/∂{symbol} = {total}."
            )
        else:
            text = _(
                "No example pulls against another here, and the {count} add up to ∂L/∂{symbol} = {total}."
            )
        example = self.example_on_show()
        share, total = shown(shares[example]), shown(shares[: example + 1].sum())
        return text.format(
            number=example + 1, count=len(shares), share=share, total=total, symbol=state.symbol(step)
        )

    def facts(self) -> dict[str, Fact]:
        label = _("The chosen weight's ∂C/∂w in example {number}")
        shares = self.state.shares(self.chosen)[:MOST_BARS].tolist()
        return super().facts() | {
            f"share{number}": Fact(label.format(number=number), share)
            for number, share in enumerate(shares, 1)
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        state, step = self.state, self.chosen
        return {
            _("example"): range(1, state.examples + 1),
            "C": state.trace.costs.tolist(),
            "∂z/∂w": state.forward_values(step).tolist(),
            "∂C/∂z": state.trace.layers[step.layer].dC_dz[step.row].tolist(),
            "∂C/∂w": state.shares(step).tolist(),
        }
