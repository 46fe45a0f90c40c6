"""Four things that the scatter hides. Each is a frame, with a caption that reads its panel."""

from collections.abc import Iterator

import numpy as np

from app.labs.minimum_ratio.base import TOLERANCES, RunsView, sign_colours
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.minimum_ratio.facts import ROUNDING, ReasonsReadout
from compute.labs.minimum_ratio.results import GROUPS, NEGATIVE, Runs
from compute.labs.minimum_ratio.scene import LONGER

SWEEP = np.geomspace(*TOLERANCES, 89)


def _extremes(runs: Runs) -> Iterator[tuple[np.ndarray, str, str]]:
    """The fifths with the lowest and the highest losses, each with its colour and name."""
    if groups := runs.fifths():
        yield groups[0], theme.now.series[2], _("lowest loss")
        yield groups[-1], theme.now.series[3], _("highest loss")


class ReasonsView(RunsView):
    now: ReasonsReadout
    title = N_("What the ratio hides")
    words = {
        "too_few": N_("There are too few runs that did not diverge to compare them."),
        "only_flatter": N_(
            "The runs with the highest loss have more flat directions than those with the lowest "
            "({flat} against {best_flat}), but not more negative ones ({negative} against "
            "{best_negative})."
        ),
        "signs": N_(
            "The runs with the highest loss average {flat} flat and {negative} negative "
            "directions. Those with the lowest loss average {best_flat} and {best_negative}."
        ),
        "one_scale": N_(
            "When every network starts at s = {s}, the ratio averages {best} in the best fifth of "
            "the runs and {worst} in the worst."
        ),
        "scales": N_(
            "The ratio averages {small} in the fifth of the runs with the smallest starting "
            "scales, and {large} in the fifth with the largest."
        ),
        "waiting": N_("Training a few of the networks for longer…"),
        "longer_diverges": N_("With longer training these networks diverge."),
        "fades": N_(
            "The negative curvature fades: the lowest eigenvalue shrinks from {early} at step "
            "{first} to {late} at step {last}, while the highest is about {highest}."
        ),
        "lasts": N_(
            "The lowest eigenvalue is {early} at step {first} and {late} at step {last}, "
            "while the highest is about {highest}."
        ),
        "tolerance": N_(
            "With a tolerance of {tolerance}, the ratio averages {ratio} in the best fifth of the "
            "runs, and {count} of the {total} runs have no negative eigenvalue."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.signs = Chart(_("fifths of the runs, by loss"), _("eigenvalues per run"))
        self.scale = Chart(_("starting scale s"), _("minimum ratio"), log_x=True)
        self.longer = Chart(_("steps"), _("−λ, lowest"), log_x=True, log_y=True)
        self.tolerance = Chart(_("flat tolerance"), _("minimum ratio"), log_x=True)
        stage.add("signs", _("1. Negative, or only flat?"), self.signs, 0, 0)
        stage.add("scale", _("2. Does the starting scale decide the ratio?"), self.scale, 0, 1)
        stage.add("longer", _("3. Does the negative curvature last?"), self.longer, 1, 0)
        stage.add("tolerance", _("4. What counts as flat"), self.tolerance, 1, 1, hint=_("drag the line"))
        self.equation = Equation(20, height=40, centred=True, card=True)
        stage.add("equation", "", self.equation, 2, 0, columns=2, pinned=True)
        stage.share((1, 1, 0), (1, 1))
        self.signs.set_ticks(x={1: _("lowest"), 2: "2", 3: "3", 4: "4", GROUPS: _("highest")})
        self.tolerance.dragged.connect(lambda x, _y: self.edit({"flat_tolerance": float(f"{x:.2g}")}))
        yield
        self.add_experiment(inspector)

    def frames_per_second(self) -> float:
        return 0.2

    def frame_label(self) -> str:
        return _("panel {number} / {total}").format(number=self.frame + 1, total=self.frames())

    def draw(self) -> None:
        look, tolerance = theme.now, shown(self.scene.flat_tolerance)
        formula = _("minimum ratio = eigenvalues λ above {tolerance} ÷ all {count}")
        count = self.now.runs.eigenvalues.shape[1]
        self.equation.set_lines([Plain(formula.format(tolerance=tolerance, count=count))])
        charts = self.signs, self.scale, self.longer, self.tolerance
        painters = self._draw_signs, self._draw_scale, self._draw_longer, self._draw_tolerance
        for place, (chart, paint) in enumerate(zip(charts, painters, strict=True)):
            border = look.pen(look.ink, 2) if place == self.frame else look.pen(look.border, 1)
            chart.getViewBox().setBorder(border)
            hidden = self.concealed and place > self.frame
            if chart is self.longer and not self.fresh("longer", self.now.get(LONGER), hidden):
                continue  # It has many lines, and the tolerance moves none of them.
            if hidden:
                with chart.drawing():
                    pass
            else:
                paint(chart, self.now.runs)

    def _draw_signs(self, chart: Chart, runs: Runs) -> None:
        labels, symbols = (_("negative"), _("flat (≈ 0)"), _("positive")), ("t", "s", "t1")
        with chart.drawing(x=(0.6, GROUPS + 2.1), y=(0, runs.eigenvalues.shape[1])):
            if fifths := self.now.fifths:
                for kind, colour in enumerate(sign_colours()):
                    places, counts = np.arange(GROUPS) + 1, fifths.counts[:, kind]
                    chart.line(f"line {kind}", places, counts, colour)
                    chart.points(
                        f"dots {kind}", places, counts, colour, 12, symbols[kind], label=labels[kind]
                    )

    def _draw_scale(self, chart: Chart, runs: Runs) -> None:
        ratios, low, high = self.now.ratios, runs.scales.min() / 1.2, runs.scales.max() * 1.2
        ticks = {at: shown(at) for at in (0.3, 1, 3, 10, 30) if low <= at <= high}
        chart.set_ticks(x=ticks if len(ticks) > 2 else None)
        with chart.drawing(x=(low, high), y=(0, 1.04)):
            chart.points("all", runs.scales, ratios, theme.now.faint, 6)
            for (group, colour, label), symbol in zip(_extremes(runs), "os", strict=False):
                chart.points(symbol, runs.scales[group], ratios[group], colour, 8, symbol, label=label)

    def _draw_longer(self, chart: Chart, _runs: Runs) -> None:
        with chart.drawing(legend="bottom left"):
            if longer := self.now.get(LONGER):
                lowest = np.vstack([longer.lowest, longer.typical()])
                *each, typical = np.where(lowest < -ROUNDING, -lowest, np.nan)
                for index, sizes in enumerate(each):
                    chart.line(f"run {index}", longer.steps, sizes, theme.now.faint, 1)
                label = _("median of {count}").format(count=len(each))
                chart.line("median", longer.steps, typical, sign_colours()[NEGATIVE], 3.5, label=label)

    def _draw_tolerance(self, chart: Chart, runs: Runs) -> None:
        with chart.drawing(x=TOLERANCES, y=(0, 1.04)):
            for (group, colour, label), style in zip(_extremes(runs), (SOLID, DASHED), strict=False):
                ordered = np.sort(runs.eigenvalues[group], axis=None)
                above = 1 - np.searchsorted(ordered, SWEEP, side="right") / len(ordered)
                chart.line(label, SWEEP, above, colour, style=style, label=label)
            tolerance = float(np.clip(self.scene.flat_tolerance, *TOLERANCES))
            chart.rule("now", x=tolerance, colour=theme.now.ink, width=3)
