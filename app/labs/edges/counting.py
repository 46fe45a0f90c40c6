"""From a picture to its edge count, one stage at a time."""

from app.labs.edges.base import EdgesView
from app.labs.edges.plots import class_colour
from app.labs.edges.stage_pictures import StagePictures
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.data.pictures.collection import STRONG, WEAK
from compute.labs.edges.facts import STAGES, CountingReadout
from compute.labs.edges.scene import SPECIMEN


class CountingView(EdgesView):
    now: CountingReadout
    title = N_("Count the edges")
    words = {
        "picture": N_(
            "The picture is turned upright and placed on a white background. The classifier will "
            "use only one number from it."
        ),
        "grey": N_(
            "The picture is made grey and resized to fit a {side} × {side} square, so that its "
            "size cannot affect its class."
        ),
        "blur": N_("A slight blur removes small spots of noise that would otherwise count as edges."),
        "gradient": N_("The gradient is large where the grey changes quickly from one pixel to the next."),
        "thinning": N_(
            "Thinning keeps a pixel only where the gradient is largest across the edge. This "
            "leaves {strong:,} strong pixels and {weak:,} weak ones."
        ),
        "hysteresis": N_(
            "A weak pixel is kept only if it is connected to a strong one (hysteresis). This "
            "leaves {count:,} edge pixels."
        ),
        "only_a_count": N_("This example has {count:,} edge pixels."),
        "unlabelled": N_("The classifier says {said}."),
        "right": N_("The classifier says {said}, which is right."),
        "wrong": N_("The classifier says {said}, but it is {truth}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.pipeline = StagePictures()
        self.pipeline.chosen.connect(self.tab.playback.go_to)
        self.equation = Equation(23, height=52, centred=True, card=True)
        self._panel = stage.add("pipeline", _("From a picture to its edge count"), self.pipeline)
        stage.add("equation", "", self.equation, 1, 0, pinned=True)
        self.add_gallery(stage, column=1, rows=2)
        stage.share((1, 0), (13, 7))
        self.add_controls(inspector)

    def frames_per_second(self) -> float:
        return 0.7

    def frame_label(self) -> str:
        return _(STAGES[self.frame])

    def draw(self) -> None:
        specimen, frame, last = self.now[SPECIMEN], self.frame, self.frames() - 1
        super().draw()
        self._panel.set_title(_("From {name} to its edge count").format(name=specimen.name))
        self.pipeline.show_stage(specimen, frame, frame if self.concealed else last)
        self.equation.set_lines(self._formula() if 0 < frame < last else self._count(known=frame == last))

    def _formula(self) -> Line:
        grey = _("I is the grey of a pixel, from 0 for black to 1 for white; R, G and B are its colours.")
        blur = _(
            "Ī is the grey picture I, averaged with the weights of a bell curve G whose width σ is one pixel."
        )
        slope = _(
            "S are the Sobel filters, which take horizontal and vertical differences of the "
            "blurred picture. M is the gradient’s size."
        )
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

    def _count(self, known: bool) -> Line:
        symbol = Tex("e(x)", tip=_("The number of edge pixels of the picture x."))
        if self.concealed or not known:
            return [symbol, Plain("= ?")]
        count, h, said = self.now[SPECIMEN].count, self.now.h, self.now.said
        comparison = Plain(f"= {count:,} {'≥' if count >= h else '<'} {h:,} =")
        verdict = Plain(f" → {self.now.class_name(said)}", class_colour(said))
        return [symbol, comparison, Tex("h", tip=_("The threshold.")), verdict]
