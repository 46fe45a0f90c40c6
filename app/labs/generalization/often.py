"""Many training sets: how often one is bad, beside the bounds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.generalization.base import DataView, add_sliders, explained
from app.labs.generalization.calculator import bound_line, draw_bounds
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DOTTED, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.generalization.results import Draws, Sweep
from compute.statistics.bounds import bound, confidence_interval, shown_bound


class OftenView(DataView):
    name, title, needs = "often", N_("How often is it bad?"), ("draws",)

    @property
    def draws(self) -> Draws:
        return self.result("draws")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.gaps = Chart(_("widest gap of any h"), _("% of the draws"))
        self.gaps.y_axis.whole = True
        self.gaps.y_axis.setWidth(theme.now.px(58))  # Room for 100, so that ε stays under the mouse.
        self.gaps.dragged.connect(lambda x, _y: self.edit({"epsilon": min(1.0, max(0.001, round(x, 3)))}))
        self.sweep = Chart(_("examples N"), _("P(bad)"), log_y=True)
        self.sweep.dragged.connect(lambda x, _y: self.edit({"n": max(1, round(x))}))
        self.equation = Equation(23, height=50, centred=True, card=True)
        stage.add("gaps", _("The gap of each draw"), self.gaps, hint=_("drag ε"))
        stage.add("sweep", _("Measured, and the bounds"), self.sweep, 0, 1, hint=_("drag N"))
        stage.add("equation", "", self.equation, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), (4, 6))
        add_sliders(inspector, "n", "epsilon", "hypotheses", "trials")
        self.measured = inspector.card().add(Equation(18))
        self.add_more(inspector)

    def frames(self) -> int:
        return len(self.draws.trials)

    def frames_per_second(self) -> float:
        return 6.0

    def frame_label(self) -> str:
        return _("draws: {trials:,}").format(trials=self.draws.trials[self.frame])

    def _tally(self) -> tuple[int, int]:
        return int(self.draws.bad[self.frame]), int(self.draws.trials[self.frame])

    def draw(self) -> None:
        draws, (bad, trials) = self.draws, self._tally()
        self.source.draw()
        self._draw_gaps()
        self._draw_sweep()
        self.equation.set_lines(bound_line(draws.n, draws.epsilon, draws.hypotheses, self.concealed))
        start = explained(r"P(\mathrm{bad})", "epsilon")
        if self.concealed:
            self.measured.set_lines([start, Plain("≈ ?")])
            return
        low, high = (shown(float(end), 3) for end in confidence_interval(bad, trials))
        interval = Plain(_("95% interval: {low} to {high}").format(low=low, high=high), theme.now.muted)
        self.measured.set_lines([start, Plain(f"≈ {bad:,} / {trials:,}")], [interval])

    def _draw_gaps(self) -> None:
        draws, chart, look = self.draws, self.gaps, theme.now
        heights = 100 * draws.gaps[self.frame] / draws.trials[self.frame] * (not self.concealed)
        centres = (np.arange(len(heights)) + 0.5) * draws.bin_width
        good, top = centres < draws.epsilon, 1.2 * max(1, heights.max())
        # Neither axis follows the value being dragged, or it would run away under the mouse.
        right = max(min(1.0, 2.8 / draws.n**0.5), draws.epsilon, centres[heights > 0].max(initial=0))
        with chart.drawing(x=(0, right), y=(0, top)):
            for name, part, colour in (("good", good, look.faint), ("bad", ~good, look.bad)):
                if part.any():
                    chart.bars(name, centres[part], heights[part], colour, draws.bin_width)
            chart.rule("epsilon", x=draws.epsilon, colour=look.ink, width=2.5)
            chart.points("handle", [draws.epsilon], [0.93 * top], look.ink, 18, "d")
            chart.text("name", draws.epsilon, 0.93 * top, f"ε = {draws.epsilon:g}  ", look.ink, (1, 0.5), 15)
            chart.text("bad side", draws.epsilon, 0.93 * top, "  " + _("bad →"), look.bad, (0, 0.5), 15)

    def _draw_sweep(self) -> None:
        sweep: Sweep | None = self.result("sweep")
        if sweep is None:
            return
        chart, look, draws, (bad, trials) = self.sweep, theme.now, self.draws, self._tally()
        row = min(self.frame, len(sweep.trials) - 1)
        counts, done = sweep.bad[row], sweep.trials[row]
        floor = 0.2 / self.scene_of("sweep").trials
        right = max(round(1.03 * sweep.sizes[-1]), draws.n)
        with chart.drawing(x=(0, right), y=(floor, max(2e3, 300 * sweep.hypotheses))):
            draw_bounds(chart, right, sweep.epsilon, sweep.hypotheses, floor)
            chart.rule("n", x=draws.n, colour=look.ink, style=DOTTED)
            if self.concealed:
                return
            low, high = confidence_interval(counts, done)
            seen = counts > 0
            whiskers = np.column_stack([np.maximum(low, floor), high, np.full(len(low), np.nan)])
            chart.line("intervals", np.repeat(sweep.sizes, 3), whiskers.ravel(), look.accent, 2)
            chart.line("trend", sweep.sizes[seen], counts[seen] / done, look.accent, 2)
            chart.points(
                "measured",
                sweep.sizes[seen],
                counts[seen] / done,
                look.accent,
                label=_("measured, with 95% interval"),
            )
            if not seen.all():
                chart.points(
                    "none", sweep.sizes[~seen], high[~seen], look.accent, 11, "t", True, _("no bad draw seen")
                )
            chart.points("here", [draws.n], [bad / trials], look.ink, 14, "d")

    def caption(self) -> str:
        draws, (bad, trials) = self.draws, self._tally()
        if bound(draws.n, draws.epsilon, draws.hypotheses) >= 1:
            text = _(
                "{bad:,} of {trials:,} draws were bad ({share}%). The bound, {bound}, is above 1 and says "
                "nothing."
            )
        else:
            text = _(
                "{bad:,} of {trials:,} draws were bad ({share}%). The bound promises a probability of at "
                "most {bound}."
            )
        if draws.hypotheses > draws.n + 1:
            why = _(
                "It adds up all {hypotheses:,} thresholds, though they can label {n:,} examples in only "
                "{ways:,} ways."
            )
        elif draws.hypotheses > 1:
            why = _("It adds up the thresholds’ chances, though they tend to fail on the same draws.")
        else:
            why = _(
                "Hoeffding’s inequality must hold for any data, so it is cautious even for one threshold."
            )
        limit = shown_bound(draws.n, draws.epsilon, draws.hypotheses, 3)
        numbers = {"share": shown(100 * bad / trials, 3), "bound": limit, "ways": draws.n + 1}
        return f"{text} {why}".format(
            bad=bad, trials=trials, hypotheses=draws.hypotheses, n=draws.n, **numbers
        )

    def facts(self) -> dict[str, Fact]:
        draws, (bad, trials) = self.draws, self._tally()
        low, high = confidence_interval(bad, trials)
        return {
            "n": Fact(_("The size of the training set"), draws.n),
            "epsilon": Fact(_("The allowed gap ε"), draws.epsilon),
            "hypotheses": Fact(_("The number of thresholds, |H|"), draws.hypotheses),
            "trials": Fact(_("The number of draws"), trials),
            "bad": Fact(_("The number of bad draws"), bad),
            "p_bad": Fact(_("The share of bad draws"), bad / trials),
            "p_bad_low": Fact(_("The low end of the 95% interval"), float(low)),
            "p_bad_high": Fact(_("The high end of the 95% interval"), float(high)),
            "final_p_bad": Fact(
                _("The share of bad draws in the end"), float(draws.bad[-1] / draws.trials[-1])
            ),
            "bound": Fact(
                _("The union bound on P(bad)"), float(bound(draws.n, draws.epsilon, draws.hypotheses))
            ),
            "hoeffding": Fact(_("Hoeffding’s bound for one threshold"), float(bound(draws.n, draws.epsilon))),
            "labellings": Fact(_("The most ways in which thresholds label N examples"), draws.n + 1),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        sweep: Sweep | None = self.result("sweep")
        if sweep is None:
            return {}
        low, high = confidence_interval(sweep.bad[-1], sweep.trials[-1])
        columns = {
            "N": sweep.sizes,
            _("draws"): np.full(len(low), sweep.trials[-1]),
            _("P(bad)"): sweep.bad[-1] / sweep.trials[-1],
            _("The low end of the 95% interval"): low,
            _("The high end of the 95% interval"): high,
            _("Hoeffding, one h"): bound(sweep.sizes, sweep.epsilon),
            _("union bound"): bound(sweep.sizes, sweep.epsilon, sweep.hypotheses),
        }
        return {heading: column.tolist() for heading, column in columns.items()}
