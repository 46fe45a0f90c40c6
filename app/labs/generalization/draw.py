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
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.labs.generalization.results import Sample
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
TRAIN, COMPARE, BAND, FIRST, SECOND, THIRD, CONCLUSION = range(7)
# The chain of the proof, as (threshold, data): each inequality leads from one to the next.
CHAIN = (("train", "all"), ("train", "train"), ("all", "train"), ("all", "all"))
TEST_SIZE = 500


def _colour(data: str) -> str:
    return {"all": theme.now.ink, "train": theme.now.series[3], "test": theme.now.series[5]}[data]


class DrawView(DataView):
    name, title, needs = "draw", N_("Draw a training set"), ("sample",)

    @property
    def sample(self) -> Sample:
        return self.result("sample")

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
        again.setToolTip(_("Draw another training set from D_all."))
        add_sliders(inspector, "n", "epsilon")
        inspector.toggle(
            "worst", _("The worst of many draws"), tip=_("The draw whose h_train does worst on D_all.")
        )
        inspector.toggle(
            "test",
            _("A held-out test set"),
            tip=_("Pictures that are not in the training set, standing in for D_all."),
            write=lambda on: {"test": TEST_SIZE if on else 0},
        )
        self.losses = inspector.card(presented=True).add(Equation(19, tabular=True), presented=True)
        self.add_more(inspector, "hypotheses", "trials").number("test", _("size of the test set"))

    def frames(self) -> int:
        return len(STEPS)

    def opening_frame(self) -> int:
        return BAND

    def frames_per_second(self) -> float:
        return 0.4

    def frame_label(self) -> str:
        return _(STEPS[self.frame])

    def _h(self, which: str) -> int:
        return self.sample.h_train if which == "train" else self.sample.h_all

    def _loss(self, h: str, data: str) -> float:
        classes = {"train": self.sample.train, "all": self.sample.whole, "test": self.sample.test}[data]
        return float("nan") if classes is None else float(classes.loss(self._h(h)))

    def draw(self) -> None:
        sample = self.sample
        self.source.draw()
        title = _("The worst of {among:,} draws") if sample.among else _("Draw {draw:,}: {n:,} pictures")
        self._panel.set_title(title.format(among=sample.among, draw=sample.draw + 1, n=sample.train.size))
        if page := self.result("page"):
            first, second = (
                f"{name} ({len(counts):,})"
                for name, counts in zip(sample.titles, sample.train.counts, strict=True)
            )
            self.gallery.show_page(page, (first, second))
        ends = span(sample.whole, *([] if self.concealed else [sample.h_all]), sample.h_train)
        if self.fresh("histogram", sample):
            histograms = Histograms(sample.train, ends, 25)
            with self.histogram.drawing(x=ends, y=(0, 1.15 * histograms.tallest)):
                histograms.draw(self.histogram, ("", ""))
                self.histogram.rule("h", x=sample.h_train, colour=_colour("train"), width=2.5)
        self._draw_curves(ends)
        self.equation.set_lines(self._formula())
        compared = [("train", "train"), ("train", "all"), ("all", "all")] + [("train", "test")] * (
            sample.test is not None
        )
        # Until the curves are compared, the losses on all the data are not known.
        unknown = () if self.frame > TRAIN else ("all", "test") if self.concealed else ("all",)
        self.losses.set_lines(
            *(
                [
                    loss(h, data, _colour(data)),
                    Plain("= ?" if data in unknown else f"= {self._loss(h, data):.3f}"),
                ]
                for h, data in compared
            )
        )

    def _draw_curves(self, ends: tuple[float, float]) -> None:
        sample, frame, chart, epsilon = self.sample, self.frame, self.curves, self.scene.epsilon
        points = curve_points(sample.whole, sample.h_train, sample.h_all, sample.h_widest)
        whole, train = sample.whole.loss(points), sample.train.loss(points)
        reach = min(epsilon, 0.15)
        low = max(0, min(whole.min() - reach, train.min())) - 0.06
        high = min(1.02, max(whole.max() + reach, train.max()) + 0.03)
        with chart.drawing(
            x=ends, y=(0, 1) if self.concealed and frame == TRAIN else (low, high), legend="bottom right"
        ):
            if frame >= BAND:
                chart.band(
                    "band", points, whole - epsilon, whole + epsilon, theme.now.faint, _("within ε of D_all")
                )
            if frame >= COMPARE:
                chart.line("all", points, whole, _colour("all"), 3.5, label="D_all")
            chart.line("train", points, train, _colour("train"), 2, label="D_train")
            if sample.test is not None:
                sparse = np.union1d(points[:: 1 + len(points) // 120], [points[-1], sample.h_train])
                chart.line("test", sparse, sample.test.loss(sparse), _colour("test"), 2.5, DASHED, "D_test")
            if len(sample.thresholds) <= 40:
                chart.points(
                    "H",
                    sample.thresholds,
                    np.full(len(sample.thresholds), high - 0.015),
                    theme.now.muted,
                    10,
                    "t",
                    label=_("thresholds in H"),
                )
            self._draw_thresholds(ends, high - 0.03 * (high - low))
            self._draw_proof()

    def _draw_thresholds(self, ends: tuple[float, float], height: float) -> None:
        for which in ("train", "all")[: 1 + (self.frame >= COMPARE)]:
            h, other = self._h(which), self._h("all" if which == "train" else "train")
            on_the_left = h < other or (h == other and which == "train")
            # With no room on its own side, a name goes on the other, one line down.
            cramped = (h - ends[0] if on_the_left else ends[1] - h) < 0.38 * (ends[1] - ends[0])
            anchor = float(on_the_left != cramped), -1.0 * cramped
            self.curves.rule(f"rule {which}", x=h, colour=_colour(which), style=DOTTED)
            self.curves.text(
                f"name {which}",
                h,
                height,
                f"h_{which} = {h:,}",
                _colour(which),
                anchor,
                15,
            )

    def _draw_proof(self) -> None:
        sample, frame, chart, look = self.sample, self.frame, self.curves, theme.now
        if frame == BAND and not self.concealed:
            h, colour = sample.h_widest, look.bad if sample.is_bad(self.scene.epsilon) else look.good
            gap = [sample.whole.loss(h), sample.train.loss(h)]
            chart.line("widest", [h, h], gap, colour, 5, label=_("widest gap"))
        if frame >= FIRST:
            links = CHAIN if frame == CONCLUSION else CHAIN[frame - FIRST :][:2]
            xs, ys = [self._h(h) for h, _data in links], [self._loss(*link) for link in links]
            chart.line("link", xs, ys, look.accent, 5)
            chart.points("link ends", xs, ys, look.accent, 22, hollow=True)
        marked = {TRAIN: CHAIN[1:2], COMPARE: (*CHAIN[:2], CHAIN[3]), BAND: (*CHAIN[:2], CHAIN[3])}.get(
            frame, CHAIN
        )
        for which, data in marked:
            place, symbol = ([self._h(which)], [self._loss(which, data)]), "o" if which == "train" else "s"
            chart.points(f"loss {which} {data}", *place, _colour(data), 13, symbol)

    def _holds(self, frame: int) -> bool:
        """Whether this step's inequality is true of this draw."""
        left, right, slack = self._sides(frame)
        return self._loss(*left) <= self._loss(*right) + slack * self.scene.epsilon + 1e-12

    @staticmethod
    def _sides(frame: int) -> tuple[tuple[str, str], tuple[str, str], int]:
        """An inequality's two losses, and how many ε it adds to the second."""
        if frame == CONCLUSION:
            return CHAIN[0], CHAIN[3], 2
        return CHAIN[frame - FIRST], CHAIN[frame - FIRST + 1], int(frame != SECOND)

    def _formula(self) -> Line:
        frame, sample, look = self.frame, self.sample, theme.now
        if frame <= COMPARE:
            which = ("train", "all")[frame]
            chosen = rf"h^{{\mathrm{{{which}}}}} = \mathrm{{arg\,min}}_h\, L(h, D_{{\mathrm{{{which}}}}})"
            return [Tex(chosen, _colour(which), loss(which, which).tip), Plain(f"= {self._h(which):,}")]
        if frame == BAND:
            start = explained(
                r"\mathrm{max}_h\, |L(h, D_{\mathrm{train}}) - L(h, D_{\mathrm{all}})|", "epsilon"
            )
            bad = sample.is_bad(self.scene.epsilon)
            verdict = f"= {sample.widest_gap:.3f} {'>' if bad else '≤'} {self.scene.epsilon:g} ="
            ending = [Plain(verdict, look.bad if bad else look.good), explained(r"\varepsilon", "epsilon")]
            return [start, *([Plain("= ?")] if self.concealed else ending)]
        left, right, slack = self._sides(frame)
        line: list[Plain] = [loss(*left, _colour(left[1])), Plain("≤"), loss(*right, _colour(right[1]))]
        line += [explained(("", r"+\ \varepsilon", r"+\ 2\varepsilon")[slack], "epsilon")] if slack else []
        if self.concealed:
            return line
        holds, added = self._holds(frame), f" + {slack * self.scene.epsilon:g}" if slack else ""
        numbers = f"     {self._loss(*left):.3f} {'≤' if holds else '>'} {self._loss(*right):.3f}{added}"
        return [*line, Plain(numbers, look.good if holds else look.bad)]

    def caption(self) -> str:
        sample, frame = self.sample, self.frame
        bad = sample.is_bad(self.scene.epsilon)
        if frame == TRAIN:
            text = _(
                "Training picks h_train, the threshold with the least error on the {n:,} drawn pictures: "
                "{seen:.3f}."
            )
        elif frame <= BAND and sample.test is not None:
            text = _(
                "h_train scores {seen:.3f} on its own training set, but {test:.3f} on {held:,} held-out "
                "pictures, which estimates its true {true:.3f}."
            )
        elif frame <= BAND and self.scene_of("sample").test:
            text = _("The training set holds every picture, so none is left for a test set.")
        elif frame == COMPARE:
            text = _(
                "h_train scores {seen:.3f} on its training set, but what counts is its {true:.3f} on all "
                "the data, against the best possible {best:.3f}."
            )
        elif frame == BAND and bad:
            text = _(
                "This draw is bad: its curve leaves the ε band. h_train seems to score {seen:.3f} but "
                "really scores {true:.3f}, against the best {best:.3f}."
            )
        elif frame == BAND:
            text = _(
                "This draw is good: every h in H stays inside the ε band. h_train scores {true:.3f} on all "
                "the data, against the best {best:.3f}."
            )
        else:
            text = self._proof_caption(bad)
        return text.format(
            n=sample.train.size,
            held=sample.test.size if sample.test else 0,
            seen=self._loss("train", "train"),
            true=self._loss("train", "all"),
            best=self._loss("all", "all"),
            test=self._loss("train", "test"),
            excess=self._loss("train", "all") - self._loss("all", "all"),
        )

    def _proof_caption(self, bad: bool) -> str:
        frame, holds = self.frame, self._holds(self.frame)
        if frame == SECOND:
            return _(
                "Second, along the training curve: no threshold beats h_train there, not even h_all. This "
                "always holds."
            )
        if frame == CONCLUSION and not bad:
            return _(
                "Together: on a good draw h_train is at most 2ε worse than h_all on all the data. Here it "
                "is {excess:.3f} worse."
            )
        if frame == CONCLUSION:
            if holds:
                return _(
                    "This draw is bad, so nothing was promised, though h_train happens to be within 2ε: "
                    "{excess:.3f} worse than h_all."
                )
            return _(
                "This draw is bad, so nothing was promised, and h_train is {excess:.3f} worse than h_all: "
                "more than 2ε."
            )
        if not holds:
            return _(
                "This step fails: at this threshold the two curves are more than ε apart, which makes the "
                "draw bad."
            )
        if frame == FIRST:
            return _(
                "First, at h_train: the loss on all the data is at most ε above the loss on the training set."
            )
        return _("Third, at h_all: the loss on the training set is at most ε above the loss on all the data.")

    def facts(self) -> dict[str, Fact]:
        sample, epsilon = self.sample, self.scene.epsilon
        facts = {
            "n": Fact(_("The size of the training set"), sample.train.size),
            "epsilon": Fact(_("The allowed gap ε"), epsilon),
            "examples": Fact(_("The size of D_all"), sample.whole.size),
            "among": Fact(_("The number of draws searched"), sample.among),
            "h_train": Fact(_("The best threshold on the training set"), sample.h_train),
            "h_all": Fact(_("The best threshold on all the data"), sample.h_all),
            "train_loss": Fact(_("The loss of h_train on the training set"), self._loss("train", "train")),
            "true_loss": Fact(_("The loss of h_train on all the data"), self._loss("train", "all")),
            "best_loss": Fact(_("The loss of h_all on all the data"), self._loss("all", "all")),
            "h_all_train_loss": Fact(_("The loss of h_all on the training set"), self._loss("all", "train")),
            "excess_loss": Fact(
                _("How much worse h_train is than h_all"),
                self._loss("train", "all") - self._loss("all", "all"),
            ),
            "widest_gap": Fact(_("The widest gap of any threshold"), sample.widest_gap),
            "verdict": Fact(
                _("Whether the draw is good or bad"), "bad" if sample.is_bad(epsilon) else "good"
            ),
        }
        if sample.test is not None:
            facts["test_loss"] = Fact(_("The loss of h_train on the test set"), self._loss("train", "test"))
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        sample = self.sample
        sets = {"D_train": sample.train, "D_all": sample.whole, "D_test": sample.test}
        losses = {
            f"L(h, {name})": each.loss(sample.thresholds).tolist() for name, each in sets.items() if each
        }
        return {"h": sample.thresholds.tolist(), **losses}

    def check(self) -> tuple[str, bool]:
        needed = samples_needed(self.scene.epsilon, self.scene.delta, self.scene.hypotheses)
        excess = self._loss("train", "all") - self._loss("all", "all")
        text = _("{needed} examples are enough, and h_train is {excess:.3f} worse than h_all")
        return text.format(
            needed=needed, excess=excess
        ), needed == 611 and 0 <= excess <= 2 * self.sample.widest_gap
