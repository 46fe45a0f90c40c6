"""Why backpropagation is worth it: its work against that of nudging each weight."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.backprop.base import NetworkView
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.i18n import N_, _
from compute.labs.backprop.facts import WorkReadout
from compute.labs.backprop.scene import WORK


def _count(value: float) -> str:
    return f"{value:,.0f}"


class WorkView(NetworkView):
    now: WorkReadout
    title = N_("Computing cost")
    words = {
        "work": N_(
            "For {shape}, finite differences take {ratio} times as much work as backpropagation, "
            "which costs as much as {passes} forward passes."
        )
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.chart = Chart(_("weights and biases P"), _("multiplications"), log_x=True, log_y=True)
        self.chart.dragged.connect(self._choose)
        self.sums = Equation(size=22, height=92, centred=True, tabular=True, card=True)
        title = _("The work for one example's whole gradient, as the hidden layers grow wider")
        stage.add("work", title, self.chart)
        stage.add("equation", "", self.sums, row=1, pinned=True)
        stage.share(rows=(1, 0))
        inspector.note(
            _(
                "Finite differences need one forward pass for each weight and bias, and one more to "
                "compare with. The counts do not include the activation functions or the cost C."
            )
        )
        self.add_shape_controls(inspector)

    def frame_label(self) -> str:
        return _("{count} weights and biases").format(count=_count(self.now[WORK].parameters[self.frame]))

    def marks(self) -> Sequence[Mark]:
        return [Mark(self.now[WORK].own, _("Your network"), theme.now.accent)]

    def draw(self) -> None:
        work, frame, look = self.now[WORK], self.frame, theme.now
        size, upto = work.parameters[frame], frame if self.concealed else None
        nudging, backpropagation = _("finite differences"), _("backpropagation")
        with self.chart.drawing(legend="bottom right"):
            self.chart.rule("size", x=size)
            for name, counts, colour, style, symbol in (
                (nudging, work.nudging, look.ink, DASHED, "s"),
                (backpropagation, work.backpropagation, look.backward, SOLID, "o"),
            ):
                self.chart.line(symbol, work.parameters, counts, colour, 3, style, name, upto, future=False)
                self.chart.points(f"{symbol} now", [size], [counts[frame]], colour, 14, symbol)
        forward, backward = _count(work.forward[frame]), _count(work.backward[frame])
        by_nudging = _("({count} + 1) × {forward} forward").format(count=_count(size), forward=forward)
        by_passes = _("{forward} forward + {backward} backward").format(forward=forward, backward=backward)
        slow, quick = (f"= {_count(counts[frame])}" for counts in (work.nudging, work.backpropagation))
        self.sums.set_lines(
            [Plain(f"{nudging}\u2003"), Plain(by_nudging), Plain(slow)],
            [Plain(f"{backpropagation}\u2003", look.backward), Plain(by_passes), Plain(quick, look.backward)],
        )

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {
            _("weights and biases P"): self.now[WORK].parameters.tolist(),
            _("finite differences"): self.now[WORK].nudging.tolist(),
            _("backpropagation"): self.now[WORK].backpropagation.tolist(),
        }

    def _choose(self, size: float, _work: float) -> None:
        self.tab.playback.go_to(int(np.abs(np.log(self.now[WORK].parameters / size)).argmin()))

    def stated(self) -> tuple[str, ...]:
        return ("draw.hidden",)
