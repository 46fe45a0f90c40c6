"""From logits to probabilities, to the two losses, and to the gradient of cross-entropy."""

import math
from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.network.model import Loss, Network, trace
from compute.practice.problem import Given, Line, Mark, Plot, Problem, equal, key_of, tex

HINTS = {
    "no_exp": N_("It looks as if you divided the logits themselves. Take exp of each one first."),
    "no_sum": N_("It looks as if you stopped after exp. Divide by the sum over all the classes."),
    "others": N_("It looks as if you left this class out of the sum. The sum is over all the classes."),
    "sigmoid": N_("That is the sigmoid of one logit. Softmax compares the logit with all the others."),
    "probability": N_("That is the probability of the class. There is one more step to take."),
    "base_ten": N_("It looks as if you used the logarithm to base 10. Use the natural logarithm, ln."),
    "base_two": N_("It looks as if you used the logarithm to base 2. Use the natural logarithm, ln."),
    "all_classes": N_("It looks as if you added −ln y′ for every class. The target is 0 for all but one."),
    "minus": N_("It looks as if you left out the minus sign. Cross-entropy is never negative."),
    "mean": N_("It looks as if you took the mean over the classes. This loss is their sum."),
    "one_class": N_("It looks as if you counted only the right class. Squared error counts every class."),
    "logits": N_("It looks as if you used the logits. Turn them into probabilities with softmax first."),
    "reversed": N_("It looks as if you subtracted the other way round. It is probability minus target."),
    "target": N_("Check the target of this class: it is 1 for the right class, and 0 for the others."),
}
_SOFTMAX = r"y'_i = \frac{\exp(y_i)}{\sum_j \exp(y_j)}"
_CROSS_ENTROPY = r"L = \text{−}\sum_i \hat{y}_i \ln y'_i"


class _Example:
    """Three logits and a one-hot target. A softmax layer whose weights are 0 has its biases as logits."""

    def __init__(self, random: Random, loss: Loss = "cross_entropy") -> None:
        self.logits = np.array(random.sample((-1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5), 3))
        self.right = random.randrange(3)
        self.target = np.eye(3)[self.right]
        network = Network((1, 3), "linear", "softmax", loss)
        passed = trace(network, [0, 0, 0, *self.logits], np.zeros((1, 1)), self.target[None])
        self.shares, self.gradient, self.loss = passed.layers[0].a[:, 0], passed.gradient[3:], passed.loss
        self.powers = np.exp(self.logits)
        self.givens = [
            Given("y", tuple(self.logits), _("the logits of classes 1, 2 and 3")),
            Given(r"\hat{y}", tuple(self.target), _("the target, which is 1 for the right class")),
        ]

    def working(self, index: int | None = None) -> list[Line]:
        """As far as one class's probability, or all of them."""
        total = self.powers.sum()
        last = (
            equal("y'", tex(tuple(self.shares)))
            if index is None
            else equal(f"y'_{index + 1}", f"{tex(self.powers[index])} / {tex(total)}", self.shares[index])
        )
        return [
            equal(r"\exp(y)", tex(tuple(self.powers))),
            equal(r"\sum_j \exp(y_j)", " + ".join(map(tex, self.powers)), total),
            last,
        ]

    def picture(self) -> Plot:
        places = np.arange(3)
        marks = [
            Mark("bars", 3 * places - 0.45, self.logits, "first", _("logit y")),
            Mark("bars", 3 * places + 0.45, self.shares, "answer", _("probability y′"), True),
            Mark("level", 0, 0, "background"),
        ]
        return Plot("", "", marks, {3 * i: _("class {number}").format(number=i + 1) for i in range(3)})


def probability(random: Random) -> Problem | None:
    example = _Example(random)
    index, logits, powers = example.right, example.logits, example.powers
    if not logits.sum():
        return None
    return Problem(
        _("Softmax turns the logits $y$ into probabilities $y'$. Find the probability of class $i$."),
        [example.givens[0], Given("i", index + 1, _("the class in question"))],
        [_SOFTMAX],
        f"y'_{index + 1}",
        key_of(
            example.shares[index],
            HINTS,
            no_exp=logits[index] / logits.sum(),
            no_sum=powers[index],
            others=powers[index] / (powers.sum() - powers[index]),
            sigmoid=powers[index] / (1 + powers[index]),
        ),
        example.working(index),
        _("Softmax keeps the order of the logits, and gives positive numbers that add up to 1."),
        example.picture(),
    )


def cross_entropy(random: Random) -> Problem:
    example = _Example(random)
    loss, share = example.loss, example.shares[example.right]
    return Problem(
        _("Softmax turns the logits $y$ into probabilities $y'$. Find the cross-entropy $L$."),
        example.givens,
        [_SOFTMAX, _CROSS_ENTROPY],
        "L",
        key_of(
            loss,
            HINTS | {"sign": HINTS["minus"]},
            probability=share,
            base_ten=loss / math.log(10),
            base_two=loss / math.log(2),
            all_classes=-np.log(example.shares).sum(),
            mean=loss / 3,
        ),
        [*example.working(example.right), equal("L", rf"\text{{−}}\ln {tex(share)}", loss)],
        _(
            "Cross-entropy depends only on the probability of the right class. "
            "The lower that is, the larger the loss."
        ),
        example.picture(),
    )


def squared_error(random: Random) -> Problem:
    example = _Example(random, "squared")
    loss, errors = example.loss, example.target - example.shares
    return Problem(
        _("Softmax turns the logits $y$ into probabilities $y'$. Find the squared error $L$."),
        example.givens,
        [_SOFTMAX, r"L = \sum_i (\hat{y}_i - y'_i)^2"],
        "L",
        key_of(
            loss,
            HINTS,
            one_class=errors[example.right] ** 2,
            mean=loss / 3,
            logits=((example.target - example.logits) ** 2).sum(),
        ),
        [*example.working(), equal("L", " + ".join(f"{tex(abs(each))}^2" for each in errors), loss)],
        _("Squared error never passes 2, however wrong the network is. Cross-entropy has no such limit."),
        example.picture(),
    )


def gradient(random: Random) -> Problem:
    example, index = _Example(random), random.randrange(3)
    slope, share, target = example.gradient[index], example.shares[index], example.target[index]
    unknown = rf"\partial L/\partial y_{index + 1}"
    return Problem(
        _(
            "Softmax turns the logits $y$ into probabilities $y'$, whose cross-entropy is $L$. "
            "Find its slope with respect to the logit $y_i$."
        ),
        [*example.givens, Given("i", index + 1, _("the class in question"))],
        [_SOFTMAX, r"\frac{\partial L}{\partial y_i} = y'_i - \hat{y}_i"],
        unknown,
        key_of(
            slope,
            HINTS | {"sign": HINTS["reversed"]},
            target=share - (1 - target),
            logits=example.logits[index] - target,
        ),
        [*example.working(index), equal(unknown, f"{tex(share)} - {tex(target)}", slope)],
        _("Gradient descent raises the logit of the right class, and lowers each of the others."),
        example.picture(),
    )


KINDS = probability, cross_entropy, gradient, squared_error
