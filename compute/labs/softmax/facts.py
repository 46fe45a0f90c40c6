"""What each view of the Softmax lab shows at a frame: its facts, and what its caption claims."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import N_, _
from compute.core.numbers import raised, shown
from compute.labs.softmax.results import LossRun
from compute.labs.softmax.scene import DUEL, LOSSES, SHARES, SURFACES, SoftmaxScene, one_hot
from compute.network.model import Loss

LOSS_TITLES = {"squared": N_("Squared error"), "cross_entropy": N_("Cross-entropy")}
CLASSES = (N_("cat"), N_("dog"), N_("bird"))
# The distance between the targets of each pair of classes, written as numbers and as one-hot vectors.
AS_NUMBERS = {(i, j): float(j - i) for i, j in combinations(range(3), 2)}
AS_VECTORS = {(i, j): math.dist(one_hot(i, 3), one_hot(j, 3)) for i, j in AS_NUMBERS}
LARGEST_EXPONENT = 700  # Not far beyond it, exp is too large for a number.


def shown_exp(logarithm: float, figures: int = 4) -> str:
    """exp(logarithm), also where that is too large or too small for a number."""
    if abs(logarithm) < LARGEST_EXPONENT:
        return shown(math.exp(logarithm), figures)
    if abs(logarithm) > 1e9:  # Too few digits are left for the figures.
        return f"exp({shown(logarithm)})"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{shown(10**rest, figures)}×10{raised(int(exponent))}"


class LossesReadout(Readout[SoftmaxScene]):
    name, needs = "losses", (SURFACES, DUEL)

    @property
    def step(self) -> int:
        return self[DUEL].timeline[self.frame]

    @cached_property
    def crossings(self) -> dict[Loss, int]:
        """The step at which the right class passes ½, for each loss on which it does."""
        return {loss: run.crossing for loss, run in self[DUEL].descents.items() if run.crossing is not None}

    def frames(self) -> int:
        return len(self[DUEL].timeline)

    def opening_frame(self) -> int:
        """The moment at which the quicker of the two gets there."""
        return min(map(self[DUEL].timeline.index, self.crossings.values()), default=self.frames() - 1)

    def situations(self) -> Iterator[Situation]:
        duel = self[DUEL]
        for loss, run in duel.descents.items():
            if run.verdict.status == "diverged":
                yield run.verdict.situation(_(LOSS_TITLES[loss]))
                return
        squared, cross = (self.crossings.get(loss) for loss in LOSSES)
        if squared == 0:
            name = "starts_above"
        elif squared is None:
            name = "neither_passes" if cross is None else "only_cross_entropy"
        elif cross is None:
            name = "only_squared"
        elif squared <= cross:
            name = "squared_no_slower"
        else:
            name = "squared_lags" if squared > 2 * cross else "squared_keeps_up"
        flat, steep = (shown(duel.descents[loss].gradient_norms[0], 2) for loss in LOSSES)
        steps = f"{duel.timeline[-1]:,}"
        passes = {"squared": f"{squared or 0:,}", "cross": f"{cross or 0:,}"}
        yield Situation(name, flat=flat, steep=steep, steps=steps, **passes)

    def facts(self) -> dict[str, Fact]:
        facts = {"step": Fact(_("the step"), self.step)}
        for loss, run in self[DUEL].descents.items():
            for key, fact in _run_facts(run, run.row(self.step)).items():
                facts[f"{loss}_{key}"] = Fact(fact.label.format(loss=_(LOSS_TITLES[loss])), fact.value)
        first = [loss for loss, step in self.crossings.items() if step == min(self.crossings.values())]
        quicker = first[0] if len(first) == 1 else "neither"
        return facts | {"quicker": Fact(_("the loss that gets there first"), quicker)}


def _run_facts(run: LossRun, row: int) -> dict[str, Fact]:
    steps = np.inf if run.crossing is None else run.crossing
    norms, shares = run.gradient_norms, run.probabilities
    return {
        "steps": Fact(_("{loss}: steps until the right class passes ½"), steps),
        "point": Fact(_("{loss}: the logits y₁ and y₂ now"), tuple(run.points[row].tolist())),
        "loss": Fact(_("{loss}: the loss now"), float(run.losses[row])),
        "probability": Fact(_("{loss}: the probability of the right class now"), float(shares[row])),
        "gradient_norm": Fact(_("{loss}: the size of the gradient now"), float(norms[row])),
        "start_loss": Fact(_("{loss}: the loss at the start"), float(run.losses[0])),
        "start_gradient_norm": Fact(_("{loss}: the size of the gradient at the start"), float(norms[0])),
        "final_probability": Fact(_("{loss}: the final probability of the right class"), float(shares[-1])),
    }


class OneHotReadout(Readout[SoftmaxScene]):
    name = "one_hot"
    STAGES = "numbers", "one_hot", "second_output", "third_output", "softmax"

    @property
    def order(self) -> list[int]:
        """The class that has each of the numbers 1, 2 and 3."""
        middle = self.scene.view.middle - 1
        first, last = (i for i in range(3) if i != middle)
        return [first, middle, last]

    @property
    def stage(self) -> str:
        return self.STAGES[self.frame]

    @property
    def outputs(self) -> int:
        return (1, 1, 2, 3, 3)[self.frame]

    def frames(self) -> int:
        return len(self.STAGES)

    def situations(self) -> Iterator[Situation]:
        first, middle, last = (_(CLASSES[i]) for i in self.order)
        near, far, apart = shown(AS_NUMBERS[0, 1]), shown(AS_NUMBERS[0, 2]), shown(AS_VECTORS[0, 1], 3)
        yield Situation(self.stage, first=first, middle=middle, last=last, near=near, far=far, apart=apart)

    def facts(self) -> dict[str, Fact]:
        near, far = AS_VECTORS[0, 1], AS_VECTORS[0, 2]
        return {
            "number_distance_12": Fact(_("the distance between the class numbers 1 and 2"), AS_NUMBERS[0, 1]),
            "number_distance_13": Fact(_("the distance between the class numbers 1 and 3"), AS_NUMBERS[0, 2]),
            "one_hot_distance_12": Fact(_("the distance between the first two one-hot vectors"), near),
            "one_hot_distance_13": Fact(_("the distance between the first and last one-hot vectors"), far),
            "outputs": Fact(_("the number of outputs"), self.outputs),
        }


class LogitsReadout(Readout[SoftmaxScene]):
    needs = (SHARES,)

    def facts(self) -> dict[str, Fact]:
        shares, probabilities = self[SHARES], self[SHARES].probabilities
        facts = {
            "probability": Fact(_("the probability of the right class"), shares.probability),
            "predicted_class": Fact(_("the likeliest class"), int(shares.logits.argmax()) + 1),
            "sum_of_probabilities": Fact(_("the sum of the probabilities"), float(probabilities.sum())),
            "squared": Fact(_("the squared error"), shares.losses["squared"]),
            "cross_entropy": Fact(_("the cross-entropy"), shares.losses["cross_entropy"]),
        }
        for i, (logit, p) in enumerate(zip(shares.logits.tolist(), probabilities.tolist(), strict=True), 1):
            facts[f"logit{i}"] = Fact(_("the logit of class {number}").format(number=i), logit)
            facts[f"probability{i}"] = Fact(_("the probability of class {number}").format(number=i), p)
        return facts


class SharesReadout(LogitsReadout):
    name = "shares"

    def situations(self) -> Iterator[Situation]:
        shares, share = self[SHARES], shown(self[SHARES].probability, 3)
        if shift := self.scene_of(SHARES).shift:
            yield Situation("shifted", shift=shown(shift), factor=shown_exp(shift, 3), share=share)
        elif len(shares.logits) == 2:
            yield Situation("two_classes", lead=shown(shares.lead), share=share)
        else:
            yield Situation("many_classes", number=shares.right_class + 1, share=share)

    def facts(self) -> dict[str, Fact]:
        shares, facts = self[SHARES], super().facts()
        facts["lead"] = Fact(_("the right class's logit minus the combined logit of the others"), shares.lead)
        if shares.log_sum < LARGEST_EXPONENT:
            facts["sum"] = Fact(_("the sum of the exponentials"), math.exp(shares.log_sum))
        return facts


class LikelihoodReadout(LogitsReadout):
    name = "likelihood"

    @cached_property
    def costs(self) -> np.ndarray:
        """−ln p for each example. The first comes from the logits, so it is exact even where p underflows."""
        return np.array([self[SHARES].losses["cross_entropy"], *-np.log(self.scene.other_examples)]) + 0.0

    def situations(self) -> Iterator[Situation]:
        loss = float(self.costs.sum())
        yield Situation("likelihood", likelihood=shown_exp(-loss, 3), loss=shown(loss, 3))

    def facts(self) -> dict[str, Fact]:
        return super().facts() | {
            "likelihood": Fact(_("the likelihood of all the right answers"), math.exp(-self.costs.sum())),
            "loss": Fact(_("the cross-entropy of all the examples"), float(self.costs.sum())),
            "costliest": Fact(_("the example with the highest cost"), int(self.costs.argmax()) + 1),
        }


READOUTS = LossesReadout, OneHotReadout, SharesReadout, LikelihoodReadout
