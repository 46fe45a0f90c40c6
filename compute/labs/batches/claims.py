"""Which of the lecture's claims about batch size a sweep supports, and on what evidence."""

import math
from dataclasses import dataclass

from compute.core.i18n import N_, _
from compute.core.numbers import percent, shown
from compute.labs.batches.results import Evaluation, Run, Sweep

SAME_COST = 2.0  # Times per update within this factor are "about the same".
SLOWER = 1.25  # A smaller factor between two timings may be noise.
SAME_FIT = 0.01  # Training accuracies within this of each other are the same.

CLAIMS = {
    "update_cost": N_("An update takes about the same time unless the batch is very large"),
    "epoch_time": N_("Small batches take longer per epoch"),
    "training": N_("Large batches fit the training set worse"),
    "generalization": N_("Small batches generalize better"),
}
VERDICTS = {"supported": N_("Supported"), "unsupported": N_("Not here"), "untested": N_("Not tested")}


@dataclass(frozen=True)
class Finding:
    verdict: str  # A key of `VERDICTS`.
    evidence: str


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return _("{time} µs").format(time=shown(seconds * 1e6, 3))
    if seconds < 1:
        return _("{time} ms").format(time=shown(seconds * 1e3, 3))
    return _("{time} s").format(time=shown(seconds, 3))


def _finding(holds: bool, evidence: str, small: Run, large: Run, **numbers: str) -> Finding:
    text = evidence.format(small=f"{small.batch_size:,}", large=f"{large.batch_size:,}", **numbers)
    return Finding("supported" if holds else "unsupported", text)


def _update_cost(sweep: Sweep) -> Finding:
    """The smallest batch against one that is at least ten times larger, but not yet very large."""
    small = sweep.runs[0]
    larger = [run for run in sweep.runs if run.batch_size >= 10 * small.batch_size]
    if not larger:
        return Finding("untested", _("This needs one batch size at least ten times another."))
    large = [larger[0], *(run for run in larger if run.batch_size <= sweep.train_examples / 10)][-1]
    factor = large.seconds_per_update / small.seconds_per_update
    evidence = _("An update takes {factor} times as long at size {large} as at size {small}.")
    if factor > SAME_COST:
        evidence += " " + _("The claim needs a GPU's many cores.")
    return _finding(factor <= SAME_COST, evidence, small, large, factor=shown(factor, 2))


def _epoch_time(sweep: Sweep) -> Finding:
    small, large = sweep.runs[0], sweep.runs[-1]
    factor = small.seconds_per_epoch / large.seconds_per_epoch
    evidence = _("An epoch takes {factor} times as long at size {small} as at size {large}.")
    return _finding(factor >= SLOWER, evidence, small, large, factor=shown(factor, 2))


def _training(sweep: Sweep, stop: int) -> Finding:
    if sweep.budget.compare == "accuracy":
        return Finding("untested", _("All sizes stop at the same accuracy. Compare at equal epochs."))
    large = sweep.runs[-1]
    small = max(sweep.runs[:-1], key=lambda run: run.at(stop).train_accuracy)
    best, last = small.at(stop).train_accuracy, large.at(stop).train_accuracy
    if sweep.budget.compare == "epochs":
        evidence = _("In equal epochs: {last} at size {large}, {best} at size {small}.")
    else:
        evidence = _("In equal updates: {last} at size {large}, {best} at size {small}.")
    return _finding(best - last > SAME_FIT, evidence, small, large, best=percent(best), last=percent(last))


def beats(one: Evaluation, other: Evaluation) -> bool:
    """Whether `one` is better on the test set by more than chance: McNemar's test, two standard errors."""
    wins = (one.test_right & ~other.test_right).bit_count()
    losses = (other.test_right & ~one.test_right).bit_count()
    return wins - losses > 2 * math.sqrt(wins + losses)


def _generalization(sweep: Sweep, stop: int) -> Finding:
    """A network that fits the training set worse will test worse too, which says nothing of this claim."""
    small, large = sweep.runs[0], sweep.runs[-1]
    one, other = small.at(stop), large.at(stop)
    if sweep.budget.goal is not None:
        if min(one.train_accuracy, other.train_accuracy) < sweep.budget.goal:
            return Finding("untested", _("The smallest and the largest size have not both reached the goal."))
    elif abs(one.train_accuracy - other.train_accuracy) > SAME_FIT:
        return Finding("untested", _("The training accuracies differ: compare at equal accuracy."))
    if beats(one, other) or beats(other, one):
        evidence = _("At equal fit, test accuracy is {one} at size {small} and {other} at size {large}.")
    else:
        evidence = _(
            "Test accuracy is {one} at size {small} and {other} at size {large}; the gap may be chance."
        )
    numbers = {"one": percent(one.test_accuracy), "other": percent(other.test_accuracy)}
    return _finding(beats(one, other), evidence, small, large, **numbers)


def findings(sweep: Sweep, stop: int) -> dict[str, Finding]:
    """By the keys of `CLAIMS`. Accuracies are those at a stop; timings are the best so far."""
    if len(sweep.runs) < 2:
        return dict.fromkeys(CLAIMS, Finding("untested", _("This needs two different batch sizes.")))
    timings = {"update_cost": _update_cost(sweep), "epoch_time": _epoch_time(sweep)}
    lost = [run for run in sweep.runs if not math.isfinite(run.at(stop).loss)]
    if lost:
        reason = _("Size {size} diverged: lower the learning rate.").format(size=f"{lost[0].batch_size:,}")
    elif stop == 0:
        reason = _("Nothing has been learnt yet.")
    else:
        return timings | {"training": _training(sweep, stop), "generalization": _generalization(sweep, stop)}
    return timings | dict.fromkeys(("training", "generalization"), Finding("untested", reason))
