"""Why classes are one-hot vectors, and how a regression network grows an output for each."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from app.labs.softmax.common import SYMBOLS
from app.labs.softmax.drawings import CLASSES, CodesDrawing, NetworkDrawing
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.softmax.scene import SoftmaxScene

NUMBERS, ONE_HOT, TWO_OUTPUTS, THREE_OUTPUTS, SOFTMAX = range(5)
_REGRESSION = r"y = b + c^{T} a"
_EQUATIONS = (
    _REGRESSION,
    _REGRESSION,
    r"y_1 = b_1 + c_1^{T} a, \quad y_2 = b_2 + c_2^{T} a",
    r"y = b' + W' a",
    r"y = b' + W' a, \quad y' = \operatorname{softmax}(y)",
)
_CAPTIONS = (
    N_(
        "As numbers, {first} is {near} from {middle} but {far} from {last}: "
        "the targets claim a likeness that comes only from the order we chose."
    ),
    N_(
        "As one-hot vectors, every two classes are {apart} apart, in any order. "
        "But now the target is three numbers."
    ),
    N_("A second output reads the same hidden values a, through weights and a bias of its own."),
    N_(
        "With a third, the network has an output for each number of the target: the weights form a matrix W′."
    ),
    N_(
        "The outputs y can be any numbers, "
        "so softmax turns them into probabilities y′ to compare with the target ŷ."
    ),
)


class OneHotView(View[SoftmaxScene]):
    name, title = "one_hot", N_("One-hot")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.codes, self.network = CodesDrawing(), NetworkDrawing()
        self.equation = Equation(26, height=56, centred=True, card=True)
        stage.add("codes", _("How far apart are the targets?"), self.codes, 0, 0)
        stage.add("network", _("The network"), self.network, 0, 1)
        stage.add("equation", "", self.equation, 1, 0, columns=2, pinned=True)
        stage.share(rows=(1, 0), columns=(4, 6))
        inspector.choice(
            "view.middle", _("number 2 goes to"), {i + 1: _(name) for i, name in enumerate(CLASSES)}
        )
        inspector.note(_("Renumber the classes, and see which distances change."))

    def order(self) -> list[int]:
        """The class that has each of the numbers 1, 2 and 3."""
        middle = self.scene.view.middle - 1
        first, last = (i for i in range(3) if i != middle)
        return [first, middle, last]

    def distances(self, one_hot: bool) -> dict[tuple[int, int], float]:
        """Between the targets in each pair of places."""
        codes = np.eye(3) if one_hot else np.array([[1], [2], [3]])
        return {(i, j): float(np.linalg.norm(codes[i] - codes[j])) for i, j in combinations(range(3), 2)}

    def frames(self) -> int:
        return len(_CAPTIONS)

    def frames_per_second(self) -> float:
        return 0.4

    def outputs(self) -> int:
        return {TWO_OUTPUTS: 2, THREE_OUTPUTS: 3, SOFTMAX: 3}.get(self.frame, 1)

    def draw(self) -> None:
        frame = self.frame
        numbers, vectors = (
            {
                pair: "?" if self.concealed else shown(apart, 3)
                for pair, apart in self.distances(one_hot).items()
            }
            for one_hot in (False, True)
        )
        self.codes.show_codes(self.order(), numbers, vectors if frame >= ONE_HOT else None)
        self.network.show_network(self.order(), self.outputs(), frame >= ONE_HOT, frame == SOFTMAX)
        hidden = _("x is the input, a the hidden values, σ the sigmoid, W and c weights, and b biases.")
        self.equation.set_lines(
            [
                Tex(r"a = \sigma(b_0 + W x),", "", hidden),
                Plain(" "),
                Tex(_EQUATIONS[frame], "", f"{hidden} {_(SYMBOLS)}"),
            ]
        )

    def caption(self) -> str:
        first, middle, last = (_(CLASSES[i]) for i in self.order())
        numbers = self.distances(False)
        return _(_CAPTIONS[self.frame]).format(
            first=first,
            middle=middle,
            last=last,
            near=shown(numbers[0, 1]),
            far=shown(numbers[0, 2]),
            apart=shown(self.distances(True)[0, 1], 3),
        )

    def facts(self) -> dict[str, Fact]:
        numbers, vectors = self.distances(False), self.distances(True)
        return {
            "number_distance_12": Fact(_("the distance between the class numbers 1 and 2"), numbers[0, 1]),
            "number_distance_13": Fact(_("the distance between the class numbers 1 and 3"), numbers[0, 2]),
            "one_hot_distance_12": Fact(
                _("the distance between the first two one-hot vectors"), vectors[0, 1]
            ),
            "one_hot_distance_13": Fact(
                _("the distance between the first and last one-hot vectors"), vectors[0, 2]
            ),
            "outputs": Fact(_("the number of outputs"), self.outputs()),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        names, numbers = [_(CLASSES[i]) for i in self.order()], self.distances(False)
        return {
            _("class"): [names[i] for i, _j in numbers],
            _("other class"): [names[j] for _i, j in numbers],
            _("distance as numbers"): list(numbers.values()),
            _("distance as one-hot vectors"): list(self.distances(True).values()),
        }
