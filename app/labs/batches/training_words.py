"""What Real training says about a frame: its equation, caption and facts."""

import math

from app.widgets.text.equation import Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import _
from compute.labs.batches.claims import CLAIMS, SAME_FIT, duration, findings, percent
from compute.labs.batches.results import QUOTED, Sweep


def equation(sweep: Sweep) -> list[Plain]:
    shape = "-".join(map(str, sweep.network.sizes))
    counts = _("{shape} network, {train:,} examples to train on and {test:,} to test")
    loss = r"g = \nabla \tfrac{1}{|B|} \Sigma_{n \in B} (-\hat y_n \cdot \ln y'_n)"
    tip = _(
        "The gradient of the mean cross-entropy on the batch B. ŷ is the one-hot target, and y′ the softmax."
    )
    pieces = [
        Plain(counts.format(shape=shape, train=sweep.train_examples, test=sweep.test_examples)),
        Plain("  "),
        Tex(loss, tip=tip),
    ]
    tip = _("θ is all weights and biases, and η is the learning rate.") + " " + _(sweep.racer.entry.summary)
    return [*pieces, Plain("  "), *(Tex(line, tip=tip) for line in sweep.racer.entry.equations(sweep.racer))]


def accuracy_title(sweep: Sweep, frame: int) -> str:
    text = {
        "epochs": _("Accuracy after epoch {stop}"),
        "updates": _("Accuracy after update {stop}"),
        "accuracy": _("Accuracy by update {stop}"),
    }
    return text[sweep.course.compare].format(stop=f"{sweep.stops[frame]:,}")


def caption(sweep: Sweep, frame: int) -> str:
    small, large = sweep.runs[0], sweep.runs[-1]
    if sweep.course.compare == "epochs":  # As in the table of claims, any size that does better will serve.
        beating = large.at(frame).train_accuracy + SAME_FIT
        small = next((run for run in sweep.runs if run.at(frame).train_accuracy > beating), small)
    one, other = small.at(frame), large.at(frame)
    numbers = {
        "small": f"{small.batch_size:,}",
        "large": f"{large.batch_size:,}",
        "one": percent(one.train_accuracy),
        "other": percent(other.train_accuracy),
        "many": f"{one.updates:,}",
        "few": f"{other.updates:,}",
        "quick": duration(one.updates * small.seconds_per_update),
        "slow": duration(other.updates * large.seconds_per_update),
        "test": percent(one.test_accuracy),
    }
    goal = sweep.course.goal
    if frame == 0:
        text = _(
            "Every batch size starts from the same random weights, which get {one} of the training set right."
        )
    elif lost := [run for run in sweep.runs if not math.isfinite(run.at(frame).loss)]:
        numbers["small"] = f"{lost[0].batch_size:,}"
        text = _("With batch size {small} the numbers have overflowed: the learning rate is too large.")
    elif small is large:
        text = _(
            "After update {many}, size {small} gets {one} of the training set right "
            "and {test} of the test set."
        )
    elif goal is not None:
        numbers["goal"] = percent(goal)
        if behind := [run for run in sweep.runs if run.at(frame).train_accuracy < goal]:
            numbers["sizes"] = " · ".join(f"{run.batch_size:,}" for run in behind)
            text = _("Each size stops at a training accuracy of {goal}. Short of it so far: {sizes}.")
        else:
            text = _(
                "To fit {goal} of the training set, size {small} needs {many} updates in {quick}, "
                "and size {large} needs {few} in {slow}."
            )
    elif sweep.course.compare == "updates":
        text = _(
            "After update {many}, size {small} fits {one} of the training set in {quick}, "
            "and size {large} fits {other} in {slow}."
        )
    elif one.train_accuracy - other.train_accuracy > SAME_FIT:
        text = _(
            "Size {large} gets only {other} of its own training set right: "
            "poor optimization, not overfitting. "
            "It is at update {few}, and size {small} at update {many}."
        )
    elif other.train_accuracy - one.train_accuracy > SAME_FIT:
        text = _(
            "In equal epochs it is size {small} that falls behind here, "
            "with {one} of the training set right against {other} for size {large}."
        )
    else:
        text = _(
            "In equal epochs size {large} keeps up here, "
            "with {other} of the training set right against {one} for size {small}."
        )
    return text.format(**numbers)


def facts(sweep: Sweep, frame: int) -> dict[str, Fact]:
    best = max(sweep.runs, key=lambda run: run.at(frame).test_accuracy)
    quickest = min(sweep.runs, key=lambda run: run.seconds_per_epoch)
    small, large = sweep.runs[0], sweep.runs[-1]
    found = {
        "train_examples": Fact(_("the number of training examples"), sweep.train_examples),
        "test_examples": Fact(_("the number of test examples"), sweep.test_examples),
        "parameters": Fact(_("the number of parameters"), sweep.network.parameter_count),
        "stop": Fact(_("the epochs or updates so far"), sweep.stops[frame]),
        "best_test_accuracy": Fact(_("the best test accuracy"), best.at(frame).test_accuracy),
        "best_test_size": Fact(_("the batch size with the best test accuracy"), best.batch_size),
        "quickest_epoch_size": Fact(_("the batch size with the quickest epoch"), quickest.batch_size),
        "update_time_ratio": Fact(
            _("the largest batch's time per update over the smallest's"),
            large.seconds_per_update / small.seconds_per_update,
        ),
        "epoch_time_ratio": Fact(
            _("the smallest batch's time per epoch over the largest's"),
            small.seconds_per_epoch / large.seconds_per_epoch,
        ),
        "quoted_slowest_epoch": Fact(
            _("the lecture's seconds per epoch at size 1"), QUOTED.seconds_per_epoch[0]
        ),
        "quoted_quickest_epoch": Fact(
            _("the lecture's seconds per epoch with the full batch"), QUOTED.seconds_per_epoch[-1]
        ),
    }
    for key, finding in findings(sweep, frame).items():
        found[f"claim_{key}"] = Fact(
            _("the verdict on “{claim}”").format(claim=_(CLAIMS[key])), finding.verdict
        )
    for number, run in enumerate(sweep.runs, 1):
        now, last = run.at(frame), run.looks[-1]
        own: dict[str, tuple[str, float]] = {
            "batch_size": (_("the batch size of run {number}"), run.batch_size),
            "updates_per_epoch": (_("the updates in one epoch at size {size}"), run.per_epoch),
            "updates": (_("the updates so far at size {size}"), now.updates),
            "ms_per_update": (_("the milliseconds per update at size {size}"), 1000 * run.seconds_per_update),
            "ms_per_epoch": (_("the milliseconds per epoch at size {size}"), 1000 * run.seconds_per_epoch),
            "loss": (_("the training loss now at size {size}"), now.loss),
            "train_accuracy": (_("the training accuracy now at size {size}"), now.train_accuracy),
            "test_accuracy": (_("the test accuracy now at size {size}"), now.test_accuracy),
            "final_updates": (_("the updates in all at size {size}"), last.updates),
            "final_train_accuracy": (_("the final training accuracy at size {size}"), last.train_accuracy),
            "final_test_accuracy": (_("the final test accuracy at size {size}"), last.test_accuracy),
        }
        for key, (label, value) in own.items():
            found[f"run{number}_{key}"] = Fact(label.format(number=number, size=f"{run.batch_size:,}"), value)
    return found
