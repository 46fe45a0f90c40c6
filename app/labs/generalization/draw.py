"""One training set: its error curve over D_all's, and the three inequalities, step by step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.edges.gallery import Gallery
from app.labs.edges.plots import Histograms, curve_points, span
from app.labs.generalization.base import DataView, add_sliders, explained, loss
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, Chart
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.labs.generalization.facts import BAND, CHAIN, COMPARE, CONCLUSION, FIRST, TRAIN, DrawReadout
from compute.labs.generalization.scene import SAMPLE, SAMPLE_PAGE
from compute.statistics.bounds import samples_needed

STEPS = (
    N_("train"),
    N_("compare"),
    N_("ε band"),
    N_("inequality 1"),
    N_("inequality 2"),
    N_("inequality 3"),
    N_("conclusion"),
)
TEST_SIZE = 500


def _colour(data: str) -> str:
    return {"all": theme.now.ink, "train": theme.now.series[3], "test": theme.now.series[5]}[data]


class DrawView(DataView):
    now: DrawReadout
    title = N_("Draw a training set")
    words = {
        "trained": N_(
            "Training chooses the threshold with the lowest error rate on the {n:,} pictures that "
            "were drawn. Its training loss is {seen:.3f}."
        ),
        "tested": N_(
            "The learnt threshold has a training loss of {seen:.3f}. Its loss on {held:,} test "
            "pictures is {test:.3f}, which is an estimate of its true loss, {true:.3f}."
        ),
        "none_left_to_test": N_("The training set contains every picture, so none is left for a test set."),
        "compared": N_(
            "The learnt threshold has a training loss of {seen:.3f}. What matters is its true loss "
            "on all the data, {true:.3f}. The best possible loss is {best:.3f}."
        ),
        "bad_draw": N_(
            "This draw is bad: its curve leaves the ε band. The learnt threshold has a training "
            "loss of {seen:.3f} but a true loss of {true:.3f}. The best possible is {best:.3f}."
        ),
        "good_draw": N_(
            "This draw is good: its curve stays inside the ε band for every h in H. The learnt "
            "threshold has a true loss of {true:.3f}. The best possible is {best:.3f}."
        ),
        "first_holds": N_(
            "First, the true loss of the learnt threshold is at most ε above its training loss."
        ),
        "second_holds": N_(
            "Second, no threshold has a lower training loss than the learnt one, not even the best "
            "threshold for all the data. This always holds."
        ),
        "third_holds": N_(
            "Third, the training loss of the best threshold for all the data is at most ε above "
            "its true loss."
        ),
        "step_fails": N_(
            "This step fails: at this threshold the two curves are more than ε apart, which makes the "
            "draw bad."
        ),
        "promise_kept": N_(
            "So on a good draw, the learnt threshold's true loss is at most 2ε above the best "
            "possible. Here it is {excess:.3f} above."
        ),
        "bad_but_close": N_(
            "This draw is bad, so there is no guarantee. The learnt threshold's true loss happens "
            "to be within 2ε of the best possible: it is {excess:.3f} above."
        ),
        "bad_and_far": N_(
            "This draw is bad, so there is no guarantee. The learnt threshold's true loss is "
            "{excess:.3f} above the best possible, which is more than 2ε."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.gallery = Gallery(choosing=False)
        self.histogram = Chart(_("edge count e(x)"), _("pictures"))
        self.histogram.y_axis.whole = True
        self.curves = Chart(_("threshold h"), _("error rate L"))
        self.equation = Equation(23, height=50, centred=True, card=True)
        self._panel = stage.add("pictures", _("The training set"), self.gallery)
        stage.add("histogram", _("Its edge counts"), self.histogram, 1, 0)
        stage.add("curves", _("The error rate of every threshold"), self.curves, 0, 1, 2, 1)
        stage.add("equation", "", self.equation, 2, 0, 1, 2, pinned=True)
        stage.share((11, 9, 0), (1, 2))
        again = inspector.button(
            _("Draw again"), lambda: self.edit({"draw": self.scene.draw + 1, "worst": False}), role="primary"
        )
        again.setToolTip(_("Draw another training set from all the data."))
        add_sliders(inspector, "n", "epsilon")
        inspector.toggle(
            "worst",
            _("The worst of many draws"),
            tip=_("The draw whose learnt threshold has the highest true loss."),
        )
        inspector.toggle(
            "test",
            _("A held-out test set"),
            tip=_(
                "Pictures that are not in the training set. They are used to estimate the loss on all "
                "the data."
            ),
            write=lambda on: {"test": TEST_SIZE if on else 0},
        )
        self.losses = inspector.card(presented=True).add(Equation(19, tabular=True), presented=True)
        self.add_more(inspector, "hypotheses", "trials").number("test", _("size of the test set"))

    def frames_per_second(self) -> float:
        return 0.4

    def frame_label(self) -> str:
        return _(STEPS[self.frame])

    def draw(self) -> None:
        sample = self.now[SAMPLE]
        self.source.draw()
        title = _("The worst of {among:,} draws") if sample.among else _("Draw {draw:,}: {n:,} pictures")
        self._panel.set_title(title.format(among=sample.among, draw=sample.draw + 1, n=sample.train.size))
        if page := self.now.get(SAMPLE_PAGE):
            first, second = (f"{sample.titles[i]} ({len(sample.train.counts[i]):,})" for i in (0, 1))
            self.gallery.show_page(page, (first, second))
        ends = span(sample.whole, *([] if self.concealed else [sample.h_all]), sample.h_train)
        if self.fresh("histogram", sample):
            histograms = Histograms(sample.train, ends, 25)
            with self.histogram.drawing(x=ends, y=(0, 1.15 * histograms.tallest)):
                first, second = (self.in_figures(sample.titles[label][:20]) for label in (0, 1))
                histograms.draw(self.histogram, (first, second))
                self.histogram.rule("h", x=sample.h_train, colour=_colour("train"), width=2.5)
        self._draw_curves(ends)
        self.equation.set_lines(self._formula())
        compared = [("train", "train"), ("train", "all"), ("all", "all")]
        compared += [("train", "test")] if sample.test else []
        self.losses.set_lines(*(self._loss_line(h, data) for h, data in compared))

    def _loss_line(self, h: str, data: str) -> Line:
        # Until the curves are compared, the losses on all the data are not known.
        unknown = () if self.frame > TRAIN else ("all", "test") if self.concealed else ("all",)
        value = "?" if data in unknown else f"{self.now[SAMPLE].loss(h, data):.3f}"
        return [loss(h, data, _colour(data)), Plain(f"= {value}")]

    def _draw_curves(self, ends: tuple[float, float]) -> None:
        sample, frame, chart, epsilon = self.now[SAMPLE], self.frame, self.curves, self.scene.epsilon
        points = curve_points(sample.whole, sample.h_train, sample.h_all, sample.h_widest)
        whole, train = sample.whole.loss(points), sample.train.loss(points)
        reach = min(epsilon, 0.15)
        low = max(0, min(whole.min() - reach, train.min())) - 0.06
        high = min(1.02, max(whole.max() + reach, train.max()) + 0.03)
        heights = (0, 1) if self.concealed and frame == TRAIN else (low, high)
        with chart.drawing(x=ends, y=heights, legend="bottom right"):
            if frame >= BAND:
                band = whole - epsilon, whole + epsilon
                chart.band("band", points, *band, theme.now.faint, _("within ε of the true loss"))
            if frame >= COMPARE:
                chart.line("all", points, whole, _colour("all"), 3.5, label=_("all the data"))
            chart.line("train", points, train, _colour("train"), 2, label=_("training set"))
            if sample.test is not None:
                sparse = np.union1d(points[:: 1 + len(points) // 120], [points[-1], sample.h_train])
                losses = sample.test.loss(sparse)
                chart.line("test", sparse, losses, _colour("test"), 2.5, DASHED, _("test set"))
            if len(sample.thresholds) <= 40:
                row, muted = np.full(len(sample.thresholds), high - 0.015), theme.now.muted
                chart.points("H", sample.thresholds, row, muted, 10, "t", label=_("thresholds in H"))
            self._draw_thresholds(ends, high - 0.03 * (high - low))
            self._draw_proof()

    def _draw_thresholds(self, ends: tuple[float, float], height: float) -> None:
        sample = self.now[SAMPLE]
        for which in ("train", "all")[: 1 + (self.frame >= COMPARE)]:
            h, other = sample.h(which), sample.h("all" if which == "train" else "train")
            on_the_left = h < other or (h == other and which == "train")
            # With no room on its own side, a name goes on the other, one line down.
            cramped = (h - ends[0] if on_the_left else ends[1] - h) < 0.35 * (ends[1] - ends[0])
            anchor = float(on_the_left != cramped), -1.0 * cramped
            self.curves.rule(f"rule {which}", x=h, colour=_colour(which), style=DOTTED)
            name = _("learnt h = {h:,}") if which == "train" else _("best h = {h:,}")
            self.curves.text(f"name {which}", h, height, name.format(h=h), _colour(which), anchor, 15)

    def _draw_proof(self) -> None:
        sample, frame, chart, look = self.now[SAMPLE], self.frame, self.curves, theme.now
        if frame == BAND and not self.concealed:
            h, colour = sample.h_widest, look.bad if self.now.bad else look.good
            gap = [sample.whole.loss(h), sample.train.loss(h)]
            chart.line("widest", [h, h], gap, colour, 5, label=_("widest gap"))
        if frame >= FIRST:
            links = CHAIN if frame == CONCLUSION else CHAIN[frame - FIRST :][:2]
            xs, ys = [sample.h(h) for h, _data in links], [sample.loss(*link) for link in links]
            chart.line("link", xs, ys, look.accent, 5)
            chart.points("link ends", xs, ys, look.accent, 22, hollow=True)
        marked = CHAIN[1:2] if frame == TRAIN else (*CHAIN[:2], CHAIN[3]) if frame <= BAND else CHAIN
        for which, data in marked:
            place, symbol = ([sample.h(which)], [sample.loss(which, data)]), "o" if which == "train" else "s"
            chart.points(f"loss {which} {data}", *place, _colour(data), 13, symbol)

    def _formula(self) -> Line:
        frame, sample, look = self.frame, self.now[SAMPLE], theme.now
        if frame <= COMPARE:
            which = ("train", "all")[frame]
            chosen = rf"h^{{\mathrm{{{which}}}}} = \mathrm{{arg\,min}}_h\, L(h, D_{{\mathrm{{{which}}}}})"
            return [Tex(chosen, _colour(which), loss(which, which).tip), Plain(f"= {sample.h(which):,}")]
        if frame == BAND:
            widest = r"\mathrm{max}_h\, |L(h, D_{\mathrm{train}}) - L(h, D_{\mathrm{all}})|"
            start, bad = explained(widest, "epsilon"), self.now.bad
            verdict = f"= {sample.widest_gap:.3f} {'>' if bad else '≤'} {self.scene.epsilon:g} ="
            ending = [Plain(verdict, look.bad if bad else look.good), explained(r"\varepsilon", "epsilon")]
            return [start, *([Plain("= ?")] if self.concealed else ending)]
        left, right, slack = self.now.inequality
        line: list[Plain] = [loss(*left, _colour(left[1])), Plain("≤"), loss(*right, _colour(right[1]))]
        line += [explained(("", r"+\ \varepsilon", r"+\ 2\varepsilon")[slack], "epsilon")] if slack else []
        if self.concealed:
            return line
        holds, added = self.now.holds, f" + {slack * self.scene.epsilon:g}" if slack else ""
        numbers = f"     {sample.loss(*left):.3f} {'≤' if holds else '>'} {sample.loss(*right):.3f}{added}"
        return [*line, Plain(numbers, look.good if holds else look.bad)]

    def table(self) -> Mapping[str, Sequence[Any]]:
        sample = self.now[SAMPLE]
        sets = {"D_train": sample.train, "D_all": sample.whole, "D_test": sample.test}
        losses = {
            f"L(h, {name})": each.loss(sample.thresholds).tolist() for name, each in sets.items() if each
        }
        return {"h": sample.thresholds.tolist(), **losses}

    def check(self) -> tuple[str, bool]:
        needed = samples_needed(self.scene.epsilon, self.scene.delta, self.scene.hypotheses)
        excess, widest = self.now[SAMPLE].excess, self.now[SAMPLE].widest_gap
        text = _("{needed} examples are enough, and the learnt threshold is {excess:.3f} worse than the best")
        return text.format(needed=needed, excess=excess), needed == 611 and 0 <= excess <= 2 * widest

    def stated(self) -> tuple[str, ...]:
        return "n", "epsilon", "hypotheses"
