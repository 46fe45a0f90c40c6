"""From a picture to its edge count, one stage at a time."""

from app.labs.edges.base import EdgesView
from app.labs.edges.pipeline import STAGES, Pipeline
from app.labs.edges.plots import class_colour
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.data.pictures.collection import SIDE, STRONG, WEAK
from compute.labs.edges.results import Specimen

LAST = len(STAGES) - 1


def _count_symbol() -> Tex:
    return Tex("e(x)", tip=_("The number of edge pixels of the picture x."))


class CountingView(EdgesView):
    name, title, needs = "counting", N_("Count the edges"), ("counts", "specimen")

    @property
    def specimen(self) -> Specimen:
        return self.result("specimen")

    @property
    def said(self) -> int:
        """The class that the picture is given."""
        return int(self.collection.classes.predicted(self.specimen.count, self.h))

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.pipeline = Pipeline()
        self.pipeline.chosen.connect(self.tab.playback.go_to)
        self.equation = Equation(23, height=52, centred=True, card=True)
        self._panel = stage.add("pipeline", _("From a picture to its edge count"), self.pipeline)
        stage.add("equation", "", self.equation, 1, 0, pinned=True)
        self.add_gallery(stage, column=1, rows=2)
        stage.share((1, 0), (13, 7))
        self.add_controls(inspector)

    def frames(self) -> int:
        return len(STAGES) if self.specimen.stages else 1

    def frames_per_second(self) -> float:
        return 0.7

    def frame_label(self) -> str:
        return _(STAGES[self.frame])

    def draw(self) -> None:
        specimen = self.specimen
        self.draw_shared(specimen.index)
        self._panel.set_title(_("From {name} to its edge count").format(name=specimen.name))
        self.pipeline.show_stage(specimen, self.frame, self.frame if self.concealed else LAST)
        self.equation.set_lines(self._formula() if self.frame < self.frames() - 1 else self._verdict())

    def _formula(self) -> Line:
        grey = _("I is the grey of a pixel, from 0 for black to 1 for white; R, G and B are its colours.")
        blur = _(
            "Ī is the grey picture I, averaged with the weights of a bell curve G whose width σ is one pixel."
        )
        slope = _("Sobel’s differences S of the blurred picture, across and down. M is the gradient’s size.")
        if self.frame == 0:
            return [_count_symbol(), Plain("= ?")]
        if self.frame == 1:
            return [Tex(r"I = 0.299\,R + 0.587\,G + 0.114\,B", tip=grey)]
        if self.frame == 2:
            return [Tex(r"\bar{I} = G_\sigma * I,", tip=blur), Plain(_("blur width σ = 1"), tip=blur)]
        if self.frame == 3:
            return [Tex(r"M = \sqrt{(S_x * \bar{I})^2 + (S_y * \bar{I})^2}", tip=slope)]
        return [
            Plain(_("strong:")),
            Tex(rf"M \geq {STRONG}", tip=slope),
            Plain("   " + _("weak:"), theme.now.backward),
            Tex(rf"{WEAK} \leq M < {STRONG}", theme.now.backward, slope),
        ]

    def _verdict(self) -> Line:
        count, h = self.specimen.count, self.h
        if self.concealed:
            return [_count_symbol(), Plain("= ?")]
        comparison = Plain(f"= {count:,} {'≥' if count >= h else '<'} {h:,} =")
        return [
            _count_symbol(),
            comparison,
            Tex("h", tip=_("The threshold.")),
            Plain(f" → {self.class_name(self.said)}", class_colour(self.said)),
        ]

    def caption(self) -> str:
        steps = self.specimen.stages
        if steps is None or self.frame == LAST:
            return self._last_caption()
        captions = (
            _(
                "The picture is turned upright and laid on white; the classifier will see only one number "
                "from it."
            ),
            _(
                "It is made grey and fitted into a {side} × {side} square, so that its size cannot decide "
                "its class."
            ),
            _("A slight blur smooths away specks of noise that would otherwise count as edges."),
            _("The gradient is large where the grey changes quickly from one pixel to the next."),
            _(
                "Thinning keeps only the crest of each ridge: {strong:,} strong pixels and {weak:,} weak "
                "ones."
            ),
        )
        return captions[self.frame].format(side=SIDE, strong=steps.strong.sum(), weak=steps.weak.sum())

    def _last_caption(self) -> str:
        specimen, said = self.specimen, self.said
        if specimen.label is None:
            verdict = _("The classifier says {said}.")
        elif said == specimen.label:
            verdict = _("The classifier says {said}, which is right.")
        else:
            verdict = _("The classifier says {said}, but it is {truth}.")
        text = _(
            "Hysteresis keeps the weak pixels that are linked to strong ones, which leaves {count:,} edge "
            "pixels."
        )
        if specimen.stages is None:
            text = _("This example has {count:,} edge pixels.")
        return (
            text.format(count=specimen.count)
            + " "
            + verdict.format(said=self.class_name(said), truth=self.class_name(1 - said))
        )

    def facts(self) -> dict[str, Fact]:
        specimen, said = self.specimen, self.said
        facts = super().facts() | {
            "count": Fact(_("The picture’s edge count"), specimen.count),
            "predicted": Fact(_("The class that the picture is given"), self.collection.names[said]),
        }
        if specimen.label is not None:
            facts["verdict"] = Fact(
                _("Whether the picture is classified rightly"), "right" if said == specimen.label else "wrong"
            )
        if specimen.stages is not None:
            facts["strong"] = Fact(_("The number of strong pixels"), int(specimen.stages.strong.sum()))
            facts["weak"] = Fact(_("The number of weak pixels"), int(specimen.stages.weak.sum()))
        return facts
