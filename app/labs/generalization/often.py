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
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.generalization.facts import OftenReadout
from compute.labs.generalization.scene import DRAWS, SWEEP
from compute.statistics.bounds import bound, confidence_interval


class OftenView(DataView):
    now: OftenReadout
    title = N_("Bad training sets")
    words = {
        "bound_says_nothing": N_(
            "{bad:,} of {trials:,} draws were bad ({share}%). The bound, {bound}, is above 1 and "
            "tells us nothing."
        ),
        "bound_promises": N_(
            "{bad:,} of {trials:,} draws were bad ({share}%). The bound guarantees a probability "
            "of at most {bound}."
        ),
        "few_labellings": N_(
            "It counts all {hypotheses:,} thresholds, although they can label {n:,} examples in "
            "only {ways:,} ways."
        ),
        "overlapping": N_(
            "It adds up the thresholds’ probabilities, although they tend to fail on the same draws."
        ),
        "one_threshold": N_(
            "Hoeffding’s inequality must hold for any data, so it is loose even for one threshold."
        ),
    }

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

    def frames_per_second(self) -> float:
        return 6.0

    def frame_label(self) -> str:
        return _("draws: {trials:,}").format(trials=self.now[DRAWS].trials[self.frame])

    def draw(self) -> None:
        draws, (bad, trials) = self.now[DRAWS], self.now.tally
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
        draws, chart, look = self.now[DRAWS], self.gaps, theme.now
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
        if (sweep := self.now.get(SWEEP)) is None:
            return
        chart, look, draws, (bad, trials) = self.sweep, theme.now, self.now[DRAWS], self.now.tally
        row = min(self.frame, len(sweep.trials) - 1)
        counts, done = sweep.bad[row], sweep.trials[row]
        floor = 0.2 / self.now.scene_of(SWEEP).trials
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
            measured, unseen = (sweep.sizes[seen], counts[seen] / done), (sweep.sizes[~seen], high[~seen])
            chart.line("trend", *measured, look.accent, 2)
            chart.points("measured", *measured, look.accent, label=_("measured, with 95% interval"))
            if not seen.all():
                chart.points("none", *unseen, look.accent, 11, "t", True, _("no bad draw seen"))
            chart.points("here", [draws.n], [bad / trials], look.ink, 14, "d")

    def table(self) -> Mapping[str, Sequence[Any]]:
        if (sweep := self.now.get(SWEEP)) is None:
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

    def stated(self) -> tuple[str, ...]:
        return "n", "epsilon", "hypotheses", "trials"
