"""Why classes are one-hot vectors, and how a regression network grows an output for each."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from app.labs.softmax.drawings import Drawing, draw_codes, draw_network
from app.labs.softmax.symbols import SYMBOLS
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from app.widgets.text.equation import Equation, Plain, Tex
from app.widgets.text.labels import tooltip
from compute.core.i18n import N_, _
from compute.labs.softmax.facts import AS_NUMBERS, AS_VECTORS, CLASSES, OneHotReadout
from compute.labs.softmax.scene import SoftmaxScene

_REGRESSION = r"y = b + c^{T} a"
_EQUATIONS = (
    _REGRESSION,
    _REGRESSION,
    r"y_1 = b_1 + c_1^{T} a, \quad y_2 = b_2 + c_2^{T} a",
    r"y = b' + W' a",
    r"y = b' + W' a, \quad y' = \operatorname{softmax}(y)",
)


class OneHotView(View[SoftmaxScene]):
    now: OneHotReadout
    title = N_("One-hot targets")
    words = {
        "numbers": N_(
            "With class numbers, {first} is {near} from {middle} but {far} from {last}. This "
            "suggests that some classes are more alike, only because of the order that we chose."
        ),
        "one_hot": N_(
            "With one-hot vectors, any two classes are {apart} apart, whatever their order. But "
            "each target is now three numbers."
        ),
        "second_output": N_("A second output uses the same hidden values a, with its own weights and bias."),
        "third_output": N_(
            "With a third output, the network has one for each number in the target. Their weights "
            "form a matrix W′."
        ),
        "softmax": N_(
            "The outputs y can be any numbers, "
            "so softmax turns them into probabilities y′ to compare with the target ŷ."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.codes, self.network = Drawing(380, 420), Drawing(580, 380)
        self.network.setToolTip(tooltip(_(SYMBOLS)))
        self.equation = Equation(26, height=56, centred=True, card=True)
        stage.add("codes", _("How far apart are the targets?"), self.codes, 0, 0)
        stage.add("network", _("The network"), self.network, 0, 1)
        stage.add("equation", "", self.equation, 1, 0, columns=2, pinned=True)
        stage.share(rows=(1, 0), columns=(4, 6))
        names = {number: _(name) for number, name in enumerate(CLASSES, 1)}
        inspector.choice("view.middle", _("class number 2 is"), names)
        inspector.note(_("Renumber the classes, and see which distances change."))

    def frames_per_second(self) -> float:
        return 0.4

    def draw(self) -> None:
        self.codes.show_drawing(partial(draw_codes, self.now))
        self.network.show_drawing(partial(draw_network, self.now))
        tip = _("x is the input, a the hidden values, σ the sigmoid, W and c weights, and b biases.")
        output = Tex(_EQUATIONS[self.frame], "", f"{tip} {_(SYMBOLS)}")
        self.equation.set_lines([Tex(r"a = \sigma(b_0 + W x),", "", tip), Plain(" "), output])

    def table(self) -> Mapping[str, Sequence[Any]]:
        names = [_(CLASSES[i]) for i in self.now.order]
        return {
            _("class"): [names[i] for i, _j in AS_NUMBERS],
            _("other class"): [names[j] for _i, j in AS_NUMBERS],
            _("distance as numbers"): list(AS_NUMBERS.values()),
            _("distance as one-hot vectors"): list(AS_VECTORS.values()),
        }
