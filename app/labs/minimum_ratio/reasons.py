"""Four things that the scatter hides. Each is a frame, with a caption that reads its panel."""

import numpy as np

from app.labs.minimum_ratio.common import TOLERANCES, Fifths, RunsView, sign_colours
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.minimum_ratio.results import FLAT, GROUPS, NEGATIVE, LongerTraining, Runs

SWEEP = np.geomspace(*TOLERANCES, 89)
TITLES = {
    "signs": N_("1. Negative, or only flat?"),
    "scale": N_("2. Does the start decide the ratio?"),
    "longer": N_("3. Does the way down last?"),
    "tolerance": N_("4. What counts as flat"),
}


class ReasonsView(RunsView):
    name, title, needs = "reasons", N_("Behind the ratio"), ("runs",)

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.signs = Chart(_("fifths of the runs, by loss"), _("eigenvalues per run"))
        self.scale = Chart(_("starting scale s"), _("minimum ratio"), log_x=True)
        self.longer = Chart(_("steps"), _("−λ, lowest"), log_x=True, log_y=True)
        self.tolerance = Chart(_("flat tolerance"), _("minimum ratio"), log_x=True)
        for place, (name, title) in enumerate(TITLES.items()):
            hint = _("drag the line") if name == "tolerance" else ""
            stage.add(name, _(title), getattr(self, name), *divmod(place, 2), hint=hint)
        self.equation = Equation(20, height=40, centred=True, card=True)
        stage.add("equation", "", self.equation, 2, 0, columns=2, pinned=True)
        stage.share((1, 1, 0), (1, 1))
        self.signs.set_ticks(x={1: _("lowest"), 2: "2", 3: "3", 4: "4", GROUPS: _("highest")})
        self.tolerance.dragged.connect(lambda x, _y: self.edit({"flat_tolerance": float(f"{x:.2g}")}))
        self.add_experiment(inspector)

    def frames(self) -> int:
        return len(TITLES)

    def opening_frame(self) -> int:
        return 0

    def frames_per_second(self) -> float:
        return 0.2

    def frame_label(self) -> str:
        return _("panel {number} / {total}").format(number=self.frame + 1, total=len(TITLES))

    def draw(self) -> None:
        runs, tolerance = self.shown_runs(), self.scene.flat_tolerance
        formula = _("minimum ratio = eigenvalues λ above {tolerance} ÷ all {count}")
        count = runs.eigenvalues.shape[1]
        self.equation.set_lines([Plain(formula.format(tolerance=shown(tolerance), count=count))])
        painters = (self._draw_signs, self._draw_scale, self._draw_longer, self._draw_tolerance)
        for place, (name, paint) in enumerate(zip(TITLES, painters, strict=True)):
            chart, hidden = getattr(self, name), self.concealed and place > self.frame
            chart.getViewBox().setBorder(
                theme.now.pen(theme.now.ink, 2) if place == self.frame else theme.now.pen(theme.now.border, 1)
            )
            if hidden:
                self.fresh(name, None)
                with chart.drawing():
                    pass
            else:
                paint(runs, tolerance)

    def _draw_signs(self, runs: Runs, tolerance: float) -> None:
        fifths, total = Fifths.of(runs, tolerance), runs.eigenvalues.shape[1]
        labels, symbols = (_("negative"), _("flat"), _("positive")), ("t", "s", "t1")
        with self.signs.drawing(x=(0.6, GROUPS + 2.1), y=(0, total)):
            if fifths is None:
                return
            for kind, colour in enumerate(sign_colours()):
                places, counts = np.arange(GROUPS) + 1, fifths.counts[:, kind]
                self.signs.line(f"line {kind}", places, counts, colour)
                self.signs.points(
                    f"dots {kind}", places, counts, colour, 12, symbols[kind], label=labels[kind]
                )

    def _ends(self, runs: Runs) -> list[tuple[np.ndarray, str, str]]:
        """The fifths with the lowest and the highest losses, each with its colour and name."""
        groups, look = runs.fifths(), theme.now
        if not groups:
            return []
        return [
            (groups[0], look.series[2], _("lowest loss")),
            (groups[-1], look.series[3], _("highest loss")),
        ]

    def _draw_scale(self, runs: Runs, tolerance: float) -> None:
        ratios, low, high = runs.ratios(tolerance), runs.scales.min() / 1.2, runs.scales.max() * 1.2
        ticks = {at: shown(at) for at in (0.3, 1, 3, 10, 30) if low <= at <= high}
        self.scale.set_ticks(x=ticks if len(ticks) > 2 else None)
        with self.scale.drawing(x=(low, high), y=(0, 1.04)):
            self.scale.points("all", runs.scales, ratios, theme.now.faint, 6)
            for (group, colour, label), symbol in zip(self._ends(runs), "os", strict=False):
                self.scale.points(symbol, runs.scales[group], ratios[group], colour, 8, symbol, label=label)

    def _draw_longer(self, _runs: Runs, _tolerance: float) -> None:
        longer: LongerTraining | None = self.result("longer")
        if not self.fresh("longer", longer):
            return
        with self.longer.drawing(legend="bottom left"):
            if longer is not None:
                for index, lowest in enumerate(longer.lowest):
                    # Past the smallest tolerance lies only rounding.
                    sizes = np.where(lowest < -TOLERANCES[0], -lowest, np.nan)
                    self.longer.line(f"run {index}", longer.steps, sizes, theme.now.faint, 1)
                label = _("median of {count}").format(count=len(longer.lowest))
                typical = np.where(longer.typical() < -TOLERANCES[0], -longer.typical(), np.nan)
                self.longer.line("median", longer.steps, typical, sign_colours()[NEGATIVE], 3.5, label=label)

    def _draw_tolerance(self, runs: Runs, tolerance: float) -> None:
        with self.tolerance.drawing(x=TOLERANCES, y=(0, 1.04)):
            for (group, colour, label), style in zip(self._ends(runs), (SOLID, DASHED), strict=False):
                ordered = np.sort(runs.eigenvalues[group], axis=None)
                above = 1 - np.searchsorted(ordered, SWEEP, side="right") / len(ordered)
                self.tolerance.line(label, SWEEP, above, colour, style=style, label=label)
            self.tolerance.rule(
                "now", x=float(np.clip(tolerance, *TOLERANCES)), colour=theme.now.ink, width=3
            )

    def caption(self) -> str:
        runs = self.shown_runs()
        fifths = Fifths.of(runs, self.scene.flat_tolerance)
        if fifths is None:
            return _("Too few runs have ended without diverging to compare them.")
        readers = (self._read_signs, self._read_scale, self._read_longer, self._read_tolerance)
        return readers[self.frame](runs, fifths)

    def _read_signs(self, _runs: Runs, fifths: Fifths) -> str:
        best, worst = fifths.counts[[0, -1]]
        if worst[FLAT] >= best[FLAT] + 1 and worst[NEGATIVE] <= best[NEGATIVE]:
            sentence = _(
                "The worst runs have more flat directions than the best ({flat} against {best_flat}), "
                "not more negative ones ({negative} against {best_negative})."
            )
        else:
            sentence = _(
                "The worst runs have {flat} flat and {negative} negative directions; "
                "the best have {best_flat} and {best_negative}."
            )
        return sentence.format(
            flat=f"{worst[FLAT]:.1f}",
            negative=f"{worst[NEGATIVE]:.1f}",
            best_flat=f"{best[FLAT]:.1f}",
            best_negative=f"{best[NEGATIVE]:.1f}",
        )

    def _read_scale(self, runs: Runs, fifths: Fifths) -> str:
        if np.ptp(runs.scales) == 0:
            sentence = _(
                "With every network started at s = {s}, the best fifth averages {best} and the worst {worst}."
            )
            best, worst = (f"{ratio:.2f}" for ratio in fifths.ratios[[0, -1]])
            return sentence.format(s=shown(runs.scales[0]), best=best, worst=worst)
        ratios = runs.ratios(self.scene.flat_tolerance)[~runs.diverged]
        groups = np.array_split(ratios[np.argsort(runs.scales[~runs.diverged])], GROUPS)
        small, large = groups[0].mean(), groups[-1].mean()
        sentence = _(
            "The fifth with the smallest starts averages a ratio of {small}, and the largest {large}."
        )
        return sentence.format(small=f"{small:.2f}", large=f"{large:.2f}")

    def _read_longer(self, runs: Runs, _fifths: Fifths) -> str:
        longer: LongerTraining | None = self.result("longer")
        if longer is None:
            return _("Training a few of the networks for longer…")
        early, late = longer.typical()[[0, -1]]
        if np.isnan(late):
            return _("With longer training these networks diverge.")
        if early < -TOLERANCES[0] and abs(late) < abs(early) / 2:
            sentence = _(
                "The way down fades: the lowest eigenvalue shrinks from {early} at step {first} "
                "to {late} at step {last}, while the highest is about {highest}."
            )
        else:
            sentence = _(
                "The lowest eigenvalue is {early} at step {first} and {late} at step {last}, "
                "while the highest is about {highest}."
            )
        return sentence.format(
            early=shown(early, 2),
            late=shown(late, 2),
            first=f"{longer.steps[0]:,}",
            last=f"{longer.steps[-1]:,}",
            highest=shown(np.nanmedian(runs.eigenvalues[:, -1]), 2),
        )

    def _read_tolerance(self, runs: Runs, fifths: Fifths) -> str:
        sentence = _(
            "At a tolerance of {tolerance} the best fifth averages a ratio of {ratio}, "
            "and {count} of the {total} runs have no negative eigenvalue."
        )
        return sentence.format(
            tolerance=shown(self.scene.flat_tolerance),
            ratio=f"{fifths.ratios[0]:.2f}",
            count=self._without_negative(runs),
            total=int((~runs.diverged).sum()),
        )

    def _without_negative(self, runs: Runs) -> int:
        return int((runs.eigenvalues[:, 0] >= -self.scene.flat_tolerance).sum())

    def facts(self) -> dict[str, Fact]:
        count = self._without_negative(self.shown_runs())
        facts = super().facts() | {"no_negative": Fact(_("the runs with no negative eigenvalue"), count)}
        if (longer := self.result("longer")) is not None:
            early, late = longer.typical()[[0, -1]].tolist()
            facts |= {
                "early_steps": Fact(_("the steps of the short training"), int(longer.steps[0])),
                "late_steps": Fact(_("the steps of the long training"), int(longer.steps[-1])),
                "early_lowest": Fact(_("the typical lowest eigenvalue after the short training"), early),
                "late_lowest": Fact(_("the typical lowest eigenvalue after the long training"), late),
            }
        return facts
