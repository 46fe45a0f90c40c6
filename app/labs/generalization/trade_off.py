"""The price of a larger H: a better best threshold, but a wider gap."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.generalization.base import TIPS, DataView, explained, loss
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.labs.generalization.results import TradeOff

VISIBLE = 0.003  # A smaller rise could be the noise of the averages.


class TradeOffView(DataView):
    name, title, needs = "trade_off", N_("The trade-off"), ("trade_off",)

    @property
    def means(self) -> TradeOff:
        return self.result("trade_off")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.parts = Chart(_("hypotheses |H|"), _("error rate"), log_x=True)
        self.total = Chart(_("hypotheses |H|"), _("error rate"), log_x=True)
        for chart in (self.parts, self.total):
            chart.dragged.connect(lambda size, _y: self._point_at(size))
        self.equation = Equation(23, height=50, centred=True, card=True)
        stage.add("parts", _("Means over random sets of thresholds"), self.parts)
        stage.add("sum", _("Their sum, magnified: the guarantee"), self.total, 0, 1)
        stage.add("equation", "", self.equation, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), (1, 1))
        inspector.slider("trade_off_n", _("examples N"), 5, 1000, log=True, tip=_(TIPS["n"]))
        self.note = inspector.note()
        self.add_more(inspector)

    def _point_at(self, size: float) -> None:
        if self.result("trade_off"):
            self.tab.playback.go_to(int(np.abs(np.log(self.means.sizes / size)).argmin()))

    def frames(self) -> int:
        return len(self.means.sizes)

    def opening_frame(self) -> int:
        return 0 if self.concealed else int(self.means.guarantee.argmin())

    def frames_per_second(self) -> float:
        return 2.0

    def frame_label(self) -> str:
        return f"|H| = {self.means.sizes[self.frame]:,}"

    def draw(self) -> None:
        self.source.draw()
        means, look, frame = self.means, theme.now, self.frame
        sizes, total, gap = means.sizes, means.guarantee, 2 * means.widest_gap
        note = _(
            "Each point is the mean over {trials:,} random sets of thresholds, each with its own training "
            "set. Here ε is the widest gap of any h in the set."
        )
        self.note.setText(note.format(trials=means.trials))
        shown: dict[str, Any] = {"upto": frame, "future": False} if self.concealed else {}
        ends = (0.85, 1.2 * sizes[-1])
        with self.parts.drawing(x=ends, y=(0, 1.45 * max(means.reached_loss.max(), gap.max(), 0.01))):
            self.parts.rule("here", x=sizes[frame], colour=look.muted)
            self.parts.line(
                "reached",
                sizes,
                means.reached_loss,
                look.faint,
                2.5,
                DOTTED,
                _("true loss of h_train"),
                **shown,
            )
            self.parts.line(
                "best", sizes, means.best_loss, look.ink, 3, label=_("best possible loss"), **shown
            )
            self.parts.line("gap", sizes, gap, look.series[3], 3, DASHED, _("gap 2ε"), **shown)
            self.parts.points("best here", [sizes[frame]], [means.best_loss[frame]], look.ink, 13)
            self.parts.points("gap here", [sizes[frame]], [gap[frame]], look.series[3], 13, "s")
        margin = 0.12 * np.ptp(total) + 0.002
        with self.total.drawing(x=ends, y=(total.min() - 1.5 * margin, total.max() + margin)):
            self.total.rule("here", x=sizes[frame], colour=look.muted)
            self.total.line("sum", sizes, total, look.accent, 3.5, **shown)
            self.total.points("sum here", [sizes[frame]], [total[frame]], look.accent, 13)
            if not self.concealed:
                best = int(total.argmin())
                self.total.points("least", [sizes[best]], [total[best]], look.accent, 22, hollow=True)
                words = " " + _("least at |H| = {size:,}").format(size=sizes[best]) + " "
                self.total.text(
                    "name",
                    sizes[best],
                    total[best] - 0.3 * margin,
                    words,
                    look.accent,
                    (float(sizes[best] > 100), 0),
                    15,
                )
        self.equation.set_lines(
            [
                loss("train", "all", look.muted),
                Plain("≤"),
                loss("all", "all"),
                explained(r"+\ 2\varepsilon", "epsilon", colour=look.series[3]),
                Plain(f"= {means.best_loss[frame]:.3f} + {gap[frame]:.3f}"),
                Plain(f"= {total[frame]:.3f}", look.accent),
            ]
        )

    def _shape(self) -> str:
        total = self.means.guarantee
        falls, rises = (total[[0, -1]] - total.min() > VISIBLE).tolist()
        return "u" if falls and rises else "falling" if falls else "rising" if rises else "flat"

    def caption(self) -> str:
        means = self.means
        text = {
            "u": _(
                "With {n:,} examples the guarantee is best at about {size:,} thresholds: fewer miss the "
                "good ones, and more widen the gap."
            ),
            "falling": _(
                "With {n:,} examples there is no U: the gap stays so small that more thresholds do no harm."
            ),
            "rising": _(
                "With {n:,} examples there is no U: more thresholds widen the gap faster than they help."
            ),
            "flat": _("On these data there is no U: the number of thresholds makes next to no difference."),
        }[self._shape()]
        if means.reached_loss[-1] - means.reached_loss.min() > VISIBLE:
            real = _("The true loss of h_train rises too.")
        else:
            real = _("The true loss of h_train, though, does not rise.")
        return text.format(n=means.n, size=means.sizes[means.guarantee.argmin()]) + " " + real

    def facts(self) -> dict[str, Fact]:
        means, frame = self.means, self.frame
        return {
            "n": Fact(_("The size of the training set"), means.n),
            "hypotheses": Fact(_("The number of thresholds, |H|"), int(means.sizes[frame])),
            "best_loss": Fact(_("The loss of h_all on all the data"), float(means.best_loss[frame])),
            "gap": Fact(_("The gap 2ε"), float(2 * means.widest_gap[frame])),
            "guarantee": Fact(_("The best loss plus the gap"), float(means.guarantee[frame])),
            "true_loss": Fact(_("The loss of h_train on all the data"), float(means.reached_loss[frame])),
            "best_hypotheses": Fact(
                _("The |H| with the best guarantee"), int(means.sizes[means.guarantee.argmin()])
            ),
            "best_guarantee": Fact(_("The best guarantee"), float(means.guarantee.min())),
            "shape": Fact(_("The shape of the sum"), self._shape()),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        means = self.means
        return {
            "|H|": means.sizes.tolist(),
            "L(h_all, D_all)": means.best_loss.tolist(),
            "2ε": (2 * means.widest_gap).tolist(),
            "L(h_all, D_all) + 2ε": means.guarantee.tolist(),
            "L(h_train, D_all)": means.reached_loss.tolist(),
        }
