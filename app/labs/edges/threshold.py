"""The two histograms with a threshold to drag, and the gallery that shows what it decides."""

from app.labs.edges.base import EdgesView
from app.labs.edges.plots import DragChart, Histograms, bin_width, class_colour, curve_points, span
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from compute.core.i18n import N_, _
from compute.labs.edges.facts import GalleryReadout, ThresholdReadout


class ThresholdView(EdgesView):
    now: ThresholdReadout
    title = N_("Choose the threshold")
    words = {
        "overlap": N_(
            "The best threshold is h = {h:,}. It still misclassifies {errors:,} of {size:,} "
            "({loss:.1%}), because the two classes overlap."
        ),
        "opposite_is_better": N_(
            "The best threshold is h = {h:,} ({loss:.1%} wrong). Counts of h or more go to the "
            "class with the larger mean, but here the opposite rule would do better."
        ),
        "separates": N_(
            "h = {h:,} separates the two classes: all {size:,} examples are classified correctly."
        ),
        "not_the_best": N_(
            "h = {h:,} misclassifies {errors:,} of {size:,} ({loss:.1%}). The best threshold, "
            "{best:,}, misclassifies {least:.1%}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.histogram = DragChart(_("edge count e(x)"), _("pictures"), self._move, self._nudge)
        self.curve = DragChart(_("threshold h"), _("error rate L"), self._move, self._nudge)
        self.histogram.y_axis.whole = True
        for chart in (self.histogram, self.curve):
            chart.x_axis.whole = True
            chart.y_axis.setWidth(theme.now.px(62))  # The same for both, so that h lines up.
        stage.add("histogram", _("The two classes"), self.histogram, hint=_("drag the threshold"))
        stage.add("curve", _("The error rate of every threshold"), self.curve, 1, 0)
        self.add_gallery(stage, column=1, rows=2)
        stage.share((11, 9), (13, 7))
        self.add_controls(inspector)

    def _move(self, h: float) -> None:
        self.edit({"threshold": min(max(1, round(h)), self.now.classes.top)})

    def _nudge(self, steps: int) -> None:
        self._move(self.now.h + steps * bin_width(span(self.now.classes), 10_000))

    def draw(self) -> None:
        super().draw()
        classes, h, look = self.now.classes, self.now.h, theme.now
        ends = span(classes)
        if not ends[0] <= h <= ends[1]:
            ends = span(classes, h)
        histograms = Histograms(classes, ends, 50)
        top = 1.45 * histograms.tallest
        with self.histogram.drawing(x=ends, y=(0, top)):
            histograms.draw(self.histogram, (self.now.class_name(0), self.now.class_name(1)))
            self.histogram.rule("h", x=h, colour=look.ink, width=2.5)
            self.histogram.points("handle", [h], [0.76 * top], look.ink, 18, "d")
            self._name_sides(ends, 0.76 * top)
        self._draw_curve(ends)

    def _name_sides(self, ends: tuple[float, float], height: float) -> None:
        busy, h, width = self.now.classes.busy, self.now.h, ends[1] - ends[0]
        sides = (1 - busy, _("← says {name}"), -1, h - ends[0]), (busy, _("says {name} →"), 1, ends[1] - h)
        for label, text, side, room in sides:
            if room > 0.36 * width:
                words, anchor = text.format(name=self.now.class_name(label)), (float(side < 0), 0.5)
                x = h + 0.02 * side * width
                self.histogram.text(f"side {side}", x, height, words, class_colour(label), anchor, 15)

    def _draw_curve(self, ends: tuple[float, float]) -> None:
        classes, h, look, chart = self.now.classes, self.now.h, theme.now, self.curve
        best = classes.best()
        points = curve_points(classes, best)
        losses, least = classes.loss(points), classes.loss(best)
        top = min(1.03, losses.max() + 0.1)
        with chart.drawing(x=ends, y=(0, 1) if self.concealed else (min(0, least - 0.24 * top), top)):
            chart.rule("h", x=h, colour=look.ink, width=2.5)
            if not self.concealed:
                chart.line("loss", points, losses, look.accent, 3)
                chart.points("best", [best], [least], look.accent, 20, hollow=True)
                chart.points("here", [h], [classes.loss(h)], look.ink, 11)
                words = _("best: h = {h:,}, L = {loss:.3f}").format(h=best, loss=least)
                anchor = float(best - ends[0] > 0.55 * (ends[1] - ends[0])), 0.0
                chart.text("best label", best, least - 0.05 * top, f" {words} ", look.accent, anchor, 15)

    def check(self) -> tuple[str, bool]:
        classes = self.now.classes
        least = classes.loss(classes.best())
        text = _("the best threshold on {size:,} creatures has the error rate {loss:.3f}")
        return text.format(size=classes.size, loss=least), classes.size == 1800 and 0.2 < least < 0.3


class GalleryView(EdgesView):
    now: GalleryReadout
    title = N_("Browse the pictures")
    words = {
        "means": N_(
            "On average, “{busy}” has {more:,.0f} edge pixels and “{plain}” has {fewer:,.0f}. A "
            "cross marks each picture that the threshold {h:,} misclassifies."
        )
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_gallery(stage)
        stage.share((1,), (1,))
        self.add_controls(inspector)
