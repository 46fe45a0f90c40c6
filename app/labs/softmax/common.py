"""What the softmax views share: symbols, the controls of the logits, and their facts."""

import math
from typing import Any

from app.view.inspector import Section
from app.view.view import View
from app.widgets import theme
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import lowered, raised, shown
from compute.labs.softmax.results import Shares
from compute.labs.softmax.scene import SoftmaxScene, one_hot

SLIDERS = 10  # Classes that get a control each.
SYMBOLS = N_("y is a logit (an output before softmax), y′ its probability, and ŷ the one-hot target.")


def numbered(symbol: str, index: int) -> str:
    return symbol + lowered(index + 1)


def colour_of(index: int) -> str:
    """Blue, green, purple…, leaving the ink for sums."""
    return theme.now.series[(4, 2, 3, 5, 6, 7, 1)[index % 7]]


def power_of_ten(exponent: int) -> str:
    return "10" + raised(exponent)


def shown_exp(logarithm: float, figures: int = 4) -> str:
    """exp(logarithm), also where that is too large or too small for a number."""
    if abs(logarithm) < 700:
        return shown(math.exp(logarithm), figures)
    if abs(logarithm) > 1e9:  # Too few digits are left for the figures.
        return f"exp({shown(logarithm)})"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{shown(10**rest, figures)}×{power_of_ten(int(exponent))}"


class LogitControls:
    """The number of classes, the right one, and a slider for each logit."""

    def __init__(self, view: View[SoftmaxScene], section: Section) -> None:
        self._view = view
        section.slider(
            "logits", _("classes"), 2, SLIDERS, read=lambda scene: len(scene.logits), write=self._with_classes
        )
        self._group = section.group()

    def arrange(self) -> None:
        count = len(self._view.scene.logits)
        if not self._view.fresh("classes", count):
            return
        self._group.clear()
        self._group.choice(
            "target",
            _("right class (the target ŷ)"),
            {one_hot(i, count): _("class {number}").format(number=i + 1) for i in range(count)},
        )
        for i in range(min(count, SLIDERS)):
            title = _("logit {symbol}").format(symbol=numbered("y", i))
            self._group.slider(f"logits.{i}", title, -10.0, 10.0, tip=_(SYMBOLS))

    def _with_classes(self, count: float) -> dict[str, Any]:
        scene, count = self._view.scene, min(max(int(count), 0), 1000)
        logits = (*scene.logits, *[0.0] * count)[:count]
        return {"logits": logits, "target": one_hot(min(scene.right_class, count - 1), count)}


def facts_of(shares: Shares) -> dict[str, Fact]:
    right = shares.right_class
    facts = {
        "probability": Fact(_("the probability of the right class"), float(shares.probabilities[right])),
        "predicted_class": Fact(_("the likeliest class"), int(shares.logits.argmax()) + 1),
        "sum_of_probabilities": Fact(_("the sum of the probabilities"), float(shares.probabilities.sum())),
        "squared": Fact(_("the squared error"), shares.losses["squared"]),
        "cross_entropy": Fact(_("the cross-entropy"), shares.losses["cross_entropy"]),
    }
    for i, (logit, probability) in enumerate(
        zip(shares.logits.tolist(), shares.probabilities.tolist(), strict=True)
    ):
        facts[f"logit{i + 1}"] = Fact(_("the logit of class {number}").format(number=i + 1), logit)
        facts[f"probability{i + 1}"] = Fact(
            _("the probability of class {number}").format(number=i + 1), probability
        )
    return facts
