"""The price of a larger H: a better best threshold, but a wider gap."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.generalization.base import TIPS, DataView, explained, loss
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.i18n import N_, _
from compute.labs.generalization.facts import TradeOffReadout
from compute.labs.generalization.scene import TRADE_OFF


class TradeOffView(DataView):
    now: TradeOffReadout
    title = N_("Model complexity")
    words = {
        "u": N_(
            "With {n:,} examples, the guarantee is best at about {size:,} thresholds. A smaller H "
            "misses the good thresholds, and a larger H widens the gap."
        ),
        "falling": N_(
            "With {n:,} examples the curve is not U-shaped: the gap stays so small that more "
            "thresholds do no harm."
        ),
        "rising": N_(
            "With {n:,} examples the curve is not U-shaped: more thresholds widen the gap faster "
            "than they lower the best loss."
        ),
        "flat": N_(
            "On these data the curve is not U-shaped: the number of thresholds makes almost no difference."
        ),
        "true_loss_rises": N_("The true loss of the learnt threshold rises too."),
        "true_loss_stays": N_("But the true loss of the learnt threshold does not rise."),
    }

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
        self.tab.playback.go_to(int(np.abs(np.log(self.now[TRADE_OFF].sizes / size)).argmin()))

    def frames_per_second(self) -> float:
        return 2.0

    def frame_label(self) -> str:
        return f"|H| = {self.now[TRADE_OFF].sizes[self.frame]:,}"

    def draw(self) -> None:
        self.source.draw()
        means, look, frame = self.now[TRADE_OFF], theme.now, self.frame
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
            for name, values, colour, width, style, label in (
                ("reached", means.reached_loss, look.faint, 2.5, DOTTED, _("learnt threshold's true loss")),
                ("best", means.best_loss, look.ink, 3, SOLID, _("best possible loss")),
                ("gap", gap, look.series[3], 3, DASHED, _("gap 2ε")),
            ):
                self.parts.line(name, sizes, values, colour, width, style, label, **shown)
            self.parts.points("best here", [sizes[frame]], [means.best_loss[frame]], look.ink, 13)
            self.parts.points("gap here", [sizes[frame]], [gap[frame]], look.series[3], 13, "s")
        margin = 0.12 * np.ptp(total) + 0.002
        with self.total.drawing(x=ends, y=(total.min() - 1.5 * margin, total.max() + margin)):
            self.total.rule("here", x=sizes[frame], colour=look.muted)
            self.total.line("sum", sizes, total, look.accent, 3.5, **shown)
            self.total.points("sum here", [sizes[frame]], [total[frame]], look.accent, 13)
            if not self.concealed:
                size, least = sizes[means.best], total[means.best]
                self.total.points("least", [size], [least], look.accent, 22, hollow=True)
                words, anchor = _("lowest at |H| = {size:,}").format(size=size), (float(size > 100), 0)
                self.total.text("name", size, least - 0.3 * margin, f" {words} ", look.accent, anchor, 15)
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

    def table(self) -> Mapping[str, Sequence[Any]]:
        means = self.now[TRADE_OFF]
        return {
            "|H|": means.sizes.tolist(),
            "L(h_all, D_all)": means.best_loss.tolist(),
            "2ε": (2 * means.widest_gap).tolist(),
            "L(h_all, D_all) + 2ε": means.guarantee.tolist(),
            "L(h_train, D_all)": means.reached_loss.tolist(),
        }

    def stated(self) -> tuple[str, ...]:
        return ("trade_off_n",)
