"""What each view of the Generalization lab shows at a frame: its facts, and what its caption claims."""

from collections.abc import Iterator
from functools import cached_property

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.generalization.scene import DRAWS, OVERLAP, SAMPLE, TRADE_OFF, GeneralizationScene
from compute.statistics.bounds import bound, confidence_interval, samples_needed, shown_bound

TRAIN, COMPARE, BAND, FIRST, SECOND, THIRD, CONCLUSION = range(7)  # The frames of one draw.
# The chain of the proof, as (threshold, data): each inequality leads from one to the next.
CHAIN = (("train", "all"), ("train", "train"), ("all", "train"), ("all", "all"))
VISIBLE = 0.003  # A smaller rise in the trade-off could be the noise of the averages.


def _setting_facts(**settings: float) -> dict[str, Fact]:
    labels = {
        "n": _("The size of the training set"),
        "epsilon": _("The allowed gap ε"),
        "delta": _("The allowed probability δ"),
        "hypotheses": _("The number of thresholds, |H|"),
    }
    return {key: Fact(labels[key], value) for key, value in settings.items()}


def _bound_facts(n: int, epsilon: float, hypotheses: int) -> dict[str, Fact]:
    return {
        "bound": Fact(_("The union bound on P(bad)"), float(bound(n, epsilon, hypotheses))),
        "hoeffding": Fact(_("Hoeffding’s bound for one threshold"), float(bound(n, epsilon))),
    }


class DrawReadout(Readout[GeneralizationScene]):
    name, needs = "draw", (SAMPLE,)

    @cached_property
    def bad(self) -> bool:
        return self[SAMPLE].is_bad(self.scene.epsilon)

    @property
    def inequality(self) -> tuple[tuple[str, str], tuple[str, str], int]:
        """The two losses that this step of the proof compares, and how many ε it adds to the second."""
        if self.frame == CONCLUSION:
            return CHAIN[0], CHAIN[3], 2
        return CHAIN[self.frame - FIRST], CHAIN[self.frame - FIRST + 1], int(self.frame != SECOND)

    @property
    def holds(self) -> bool:
        """Whether this step's inequality is true of this draw."""
        left, right, slack = self.inequality
        return self[SAMPLE].loss(*left) <= self[SAMPLE].loss(*right) + slack * self.scene.epsilon + 1e-12

    def frames(self) -> int:
        return CONCLUSION + 1

    def opening_frame(self) -> int:
        return BAND

    def situations(self) -> Iterator[Situation]:
        sample, loss, frame = self[SAMPLE], self[SAMPLE].loss, self.frame
        seen, true, best = loss("train", "train"), loss("train", "all"), loss("all", "all")
        if frame == TRAIN:
            yield Situation("trained", n=sample.train.size, seen=seen)
        elif frame <= BAND and sample.test is not None:
            yield Situation("tested", seen=seen, test=loss("train", "test"), held=sample.test.size, true=true)
        elif frame <= BAND and self.scene_of(SAMPLE).test:
            yield Situation("none_left_to_test")
        elif frame <= BAND:
            name = "compared" if frame == COMPARE else "bad_draw" if self.bad else "good_draw"
            yield Situation(name, seen=seen, true=true, best=best)
        elif frame == SECOND:
            yield Situation("second_holds")
        elif frame < CONCLUSION:
            name = "first_holds" if frame == FIRST else "third_holds"
            yield Situation(name if self.holds else "step_fails")
        else:
            name = "promise_kept" if not self.bad else "bad_but_close" if self.holds else "bad_and_far"
            yield Situation(name, excess=sample.excess)

    def facts(self) -> dict[str, Fact]:
        sample, loss = self[SAMPLE], self[SAMPLE].loss
        facts = _setting_facts(n=sample.train.size, epsilon=self.scene.epsilon) | {
            "examples": Fact(_("The number of examples in all the data"), sample.whole.size),
            "among": Fact(_("The number of draws searched"), sample.among),
            "h_train": Fact(_("The best threshold on the training set"), sample.h_train),
            "h_all": Fact(_("The best threshold on all the data"), sample.h_all),
            "train_loss": Fact(_("The learnt threshold's training loss"), loss("train", "train")),
            "true_loss": Fact(_("The learnt threshold's loss on all the data"), loss("train", "all")),
            "best_loss": Fact(_("The best threshold's loss on all the data"), loss("all", "all")),
            "h_all_train_loss": Fact(_("The best threshold's training loss"), loss("all", "train")),
            "excess_loss": Fact(_("The learnt threshold's true loss minus the best possible"), sample.excess),
            "widest_gap": Fact(_("The widest gap of any threshold"), sample.widest_gap),
            "verdict": Fact(_("Whether the draw is good or bad"), "bad" if self.bad else "good"),
        }
        if outside := sample.outside(self.scene.epsilon).tolist():
            facts["first_outside"] = Fact(_("The first threshold outside the ε band"), outside[0])
            facts["last_outside"] = Fact(_("The last threshold outside the ε band"), outside[-1])
        if sample.test is not None:
            facts["test_loss"] = Fact(_("The learnt threshold's test loss"), loss("train", "test"))
        return facts


class OftenReadout(Readout[GeneralizationScene]):
    name, needs = "often", (DRAWS,)

    @property
    def tally(self) -> tuple[int, int]:
        """The bad draws so far, and all the draws so far."""
        return int(self[DRAWS].bad[self.frame]), int(self[DRAWS].trials[self.frame])

    def frames(self) -> int:
        return len(self[DRAWS].trials)

    def situations(self) -> Iterator[Situation]:
        draws, (bad, trials) = self[DRAWS], self.tally
        n, epsilon, hypotheses = draws.n, draws.epsilon, draws.hypotheses
        name = "bound_says_nothing" if bound(n, epsilon, hypotheses) >= 1 else "bound_promises"
        share, limit = shown(100 * bad / trials, 3), shown_bound(n, epsilon, hypotheses, 3)
        yield Situation(name, bad=bad, trials=trials, share=share, bound=limit)
        why = "few_labellings" if hypotheses > n + 1 else "overlapping" if hypotheses > 1 else "one_threshold"
        yield Situation(why, hypotheses=hypotheses, n=n, ways=n + 1)

    def facts(self) -> dict[str, Fact]:
        draws, (bad, trials) = self[DRAWS], self.tally
        (low, high), final = confidence_interval(bad, trials), float(draws.bad[-1] / draws.trials[-1])
        return _setting_facts(n=draws.n, epsilon=draws.epsilon, hypotheses=draws.hypotheses) | {
            "trials": Fact(_("The number of draws"), trials),
            "bad": Fact(_("The number of bad draws"), bad),
            "p_bad": Fact(_("The share of bad draws"), bad / trials),
            "p_bad_low": Fact(_("The low end of the 95% interval"), float(low)),
            "p_bad_high": Fact(_("The high end of the 95% interval"), float(high)),
            "final_p_bad": Fact(_("The share of bad draws in the end"), final),
            **_bound_facts(draws.n, draws.epsilon, draws.hypotheses),
            "labellings": Fact(_("The most ways in which thresholds label N examples"), draws.n + 1),
        }


class UnionReadout(Readout[GeneralizationScene]):
    name, needs = "union", (OVERLAP,)

    def frames(self) -> int:
        return len(self[OVERLAP].thresholds)

    def situations(self) -> Iterator[Situation]:
        overlap = self[OVERLAP]
        cells, rows = overlap.cells[self.frame], overlap.rows[self.frame]
        name = "none_bad" if not cells else "sum_is_exact" if cells == rows else "sum_overcounts"
        yield Situation(name, rows=rows, cells=cells, draws=len(overlap.bad), count=self.frame + 1)

    def facts(self) -> dict[str, Fact]:
        cells, rows, draws = self[OVERLAP].cells, self[OVERLAP].rows, len(self[OVERLAP].bad)
        scene, worst = self.scene_of(OVERLAP), float(self[OVERLAP].bad.mean(axis=0).max())
        return _setting_facts(n=scene.n, epsilon=scene.epsilon) | {
            **_bound_facts(scene.n, scene.epsilon, scene.hypotheses),
            "worst_column": Fact(_("The largest share of bad draws due to one threshold"), worst),
            "draws": Fact(_("The number of draws"), draws),
            "thresholds": Fact(_("The number of thresholds so far"), self.frame + 1),
            "bad_cells": Fact(_("The number of bad cells"), cells[self.frame]),
            "bad": Fact(_("The number of bad draws"), rows[self.frame]),
            "union": Fact(_("The share of bad draws"), rows[self.frame] / draws),
            "sum": Fact(_("The sum of each threshold’s share of bad draws"), cells[self.frame] / draws),
            "final_union": Fact(_("The share of bad draws in the end"), rows[-1] / draws),
            "final_sum": Fact(_("The sum of the shares in the end"), cells[-1] / draws),
        }


class CalculatorReadout(Readout[GeneralizationScene]):
    name = "calculator"

    @property
    def needed(self) -> int:
        return samples_needed(self.scene.epsilon, self.scene.delta, self.scene.hypotheses)

    def situations(self) -> Iterator[Situation]:
        n, epsilon, hypotheses = self.scene.n, self.scene.epsilon, self.scene.hypotheses
        if n >= self.needed:
            yield Situation("enough", n=n, gap=2 * epsilon, needed=self.needed)
        else:
            name = "bound_says_nothing" if bound(n, epsilon, hypotheses) >= 1 else "too_few"
            limit = shown_bound(n, epsilon, hypotheses, 3)
            yield Situation(name, n=n, bound=limit, delta=self.scene.delta, needed=self.needed)

    def facts(self) -> dict[str, Fact]:
        n, epsilon, hypotheses = self.scene.n, self.scene.epsilon, self.scene.hypotheses
        return _setting_facts(n=n, epsilon=epsilon, delta=self.scene.delta, hypotheses=hypotheses) | {
            **_bound_facts(n, epsilon, hypotheses),
            "samples_needed": Fact(_("The number of examples that is enough"), self.needed),
            "verdict": Fact(_("Whether N is enough"), "enough" if n >= self.needed else "short"),
        }


class TradeOffReadout(Readout[GeneralizationScene]):
    name, needs = "trade_off", (TRADE_OFF,)

    @property
    def shape(self) -> str:
        total = self[TRADE_OFF].guarantee
        falls, rises = (total[[0, -1]] - total.min() > VISIBLE).tolist()
        return "u" if falls and rises else "falling" if falls else "rising" if rises else "flat"

    def frames(self) -> int:
        return len(self[TRADE_OFF].sizes)

    def opening_frame(self) -> int:
        return 0 if self.concealed else self[TRADE_OFF].best

    def situations(self) -> Iterator[Situation]:
        means = self[TRADE_OFF]
        yield Situation(self.shape, n=means.n, size=means.sizes[means.best])
        rises = means.reached_loss[-1] - means.reached_loss.min() > VISIBLE
        yield Situation("true_loss_rises" if rises else "true_loss_stays")

    def facts(self) -> dict[str, Fact]:
        means, frame = self[TRADE_OFF], self.frame
        return _setting_facts(n=means.n, hypotheses=int(means.sizes[frame])) | {
            "best_loss": Fact(_("The best threshold's loss on all the data"), float(means.best_loss[frame])),
            "gap": Fact(_("The gap 2ε"), float(2 * means.widest_gap[frame])),
            "guarantee": Fact(_("The best loss plus the gap"), float(means.guarantee[frame])),
            "true_loss": Fact(
                _("The learnt threshold's loss on all the data"), float(means.reached_loss[frame])
            ),
            "best_hypotheses": Fact(_("The |H| with the best guarantee"), int(means.sizes[means.best])),
            "best_guarantee": Fact(_("The best guarantee"), float(means.guarantee.min())),
            "shape": Fact(_("The shape of the sum"), self.shape),
        }


READOUTS = DrawReadout, OftenReadout, UnionReadout, CalculatorReadout, TradeOffReadout
