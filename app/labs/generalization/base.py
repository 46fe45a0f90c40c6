"""What the Generalization views share: their controls, and the meaning of each symbol."""

from pathlib import Path

from app.labs.edges.data_controls import DataControls
from app.view.inspector import Section
from app.view.view import View
from app.widgets.text.equation import Tex
from compute.core.i18n import N_, _
from compute.labs.generalization.scene import GeneralizationScene

TIPS = {
    "n": N_(
        "N is the number of examples in a training set. They are drawn from all the data, with replacement."
    ),
    "epsilon": N_(
        "The gap of a threshold h is the difference between its losses on the training set and "
        "on all the data. A training set is bad if some h has a gap above ε."
    ),
    "delta": N_("δ is the probability of a bad training set that we accept. It is not the allowed gap."),
    "hypotheses": N_("H is the set of evenly spaced thresholds to choose from, and |H| is their number."),
    "trials": N_("How many training sets are drawn."),
}
SLIDERS: dict[str, tuple[str, float, float]] = {
    "n": (N_("examples N"), 5, 5000),
    "epsilon": (N_("allowed gap ε"), 0.01, 0.5),
    "delta": (N_("allowed probability δ"), 0.001, 0.5),
    "hypotheses": (N_("hypotheses |H|"), 1, 1_000_000),
    "trials": (N_("draws"), 100, 1_000_000),
}
LOSS_TIP = N_(
    "L(h, D) is the error rate of the threshold h on the data D. The label “train” "
    "marks the training set and the threshold learnt from it. The label “all” marks "
    "all the data and the best threshold for it."
)


def loss(h: str, data: str, colour: str = "") -> Tex:
    return Tex(rf"L(h^{{\mathrm{{{h}}}}}, D_{{\mathrm{{{data}}}}})", colour, _(LOSS_TIP))


def explained(source: str, *keys: str, colour: str = "") -> Tex:
    return Tex(source, colour, " ".join(_(TIPS[key]) for key in keys))


def add_sliders(section: Section, *keys: str) -> None:
    for key in keys:
        title, low, high = SLIDERS[key]
        section.slider(key, _(title), low, high, log=True, tip=_(TIPS[key]))


class DataView(View[GeneralizationScene]):
    """A view that works on D_all."""

    def add_more(self, inspector: Section, *keys: str) -> Section:
        more = inspector.fold(_("More settings"))
        add_sliders(more, *keys)
        more.number("seed", _("random seed"))
        self.source = DataControls(self, inspector)
        return more

    def arrange(self) -> None:
        self.source.arrange()

    def drop(self, paths: list[Path]) -> bool:
        return self.source.drop(paths)
