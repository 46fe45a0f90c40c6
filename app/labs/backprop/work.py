"""Why backpropagation is worth it: its work against that of nudging each weight."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.backprop.base import LabView
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.labs.backprop.results import Work


def _count(value: float) -> str:
    return f"{value:,.0f}"


class WorkView(LabView):
    name, title, needs = "work", N_("Why it pays"), ("work",)

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.chart = Chart(_("weights and biases P"), _("multiplications"), log_x=True, log_y=True)
        self.chart.dragged.connect(self._choose)
        self.sums = Equation(size=22, height=92, centred=True, tabular=True, card=True)
        stage.add(
            "work",
            _("The work for one example's whole gradient, as the hidden layers grow wider"),
            self.chart,
        )
        stage.add("equation", "", self.sums, row=1, pinned=True)
        stage.share(rows=(1, 0))
        inspector.note(
            _(
                "Nudging needs a forward pass for each weight and bias, and one more to compare with. "
                "The counts leave aside the activation functions and the cost."
            )
        )
        self.add_shape_controls(inspector)

    @property
    def work(self) -> Work:
        return self.result("work")

    def frames(self) -> int:
        return len(self.work.shapes)

    def opening_frame(self) -> int:
        return self.work.own

    def frame_label(self) -> str:
        return _("{count} weights and biases").format(count=_count(self.work.parameters[self.frame]))

    def marks(self) -> Sequence[Mark]:
        return [Mark(self.work.own, _("Your network"), theme.now.accent)]

    def draw(self) -> None:
        work, frame, look = self.work, self.frame, theme.now
        size, upto = work.parameters[frame], frame if self.concealed else None
        nudging, backpropagation = _("nudging each weight"), _("backpropagation")
        with self.chart.drawing(legend="bottom right"):
            self.chart.rule("size", x=size)
            for name, counts, colour, style, symbol in (
                (nudging, work.nudging, look.ink, DASHED, "s"),
                (backpropagation, work.backpropagation, look.backward, SOLID, "o"),
            ):
                self.chart.line(symbol, work.parameters, counts, colour, 3, style, name, upto, future=False)
                self.chart.points(f"{symbol} now", [size], [counts[frame]], colour, 14, symbol)
        forward, backward = _count(work.forward[frame]), _count(work.backward[frame])
        self.sums.set_lines(
            [
                Plain(f"{nudging}\u2003"),
                Plain(_("({count} + 1) × {forward} forward").format(count=_count(size), forward=forward)),
                Plain(f"= {_count(work.nudging[frame])}"),
            ],
            [
                Plain(f"{backpropagation}\u2003", look.backward),
                Plain(
                    _("{forward} forward + {backward} backward").format(forward=forward, backward=backward)
                ),
                Plain(f"= {_count(work.backpropagation[frame])}", look.backward),
            ],
        )

    def _ratio(self) -> float:
        return float(self.work.nudging[self.frame] / self.work.backpropagation[self.frame])

    def caption(self) -> str:
        work, frame, ratio = self.work, self.frame, self._ratio()
        text = _(
            "For {shape}, nudging is {ratio} times the work; backpropagation costs {passes} forward passes."
        )
        return text.format(
            shape="-".join(map(str, work.shapes[frame])),
            ratio=f"{ratio:,.{int(ratio < 100)}f}",
            passes=f"{work.backpropagation[frame] / work.forward[frame]:.1f}",
        )

    def facts(self) -> dict[str, Fact]:
        work, frame = self.work, self.frame
        return {
            "parameters": Fact(_("The number of weights and biases"), int(work.parameters[frame])),
            "forward": Fact(_("Multiplications in a forward pass"), int(work.forward[frame])),
            "nudging": Fact(_("Multiplications for nudging each weight"), int(work.nudging[frame])),
            "backpropagation": Fact(
                _("Multiplications for backpropagation"), int(work.backpropagation[frame])
            ),
            "ratio": Fact(_("How many times more work nudging is"), self._ratio()),
            "passes": Fact(
                _("The work of backpropagation, in forward passes"),
                float(work.backpropagation[frame] / work.forward[frame]),
            ),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {
            _("weights and biases P"): self.work.parameters.tolist(),
            _("nudging each weight"): self.work.nudging.tolist(),
            _("backpropagation"): self.work.backpropagation.tolist(),
        }

    def _choose(self, size: float, _work: float) -> None:
        self.tab.playback.go_to(int(np.abs(np.log(self.work.parameters / size)).argmin()))
