"""What Twenty examples says about a frame: its equation, caption and facts."""

import math

import numpy as np

from app.widgets.text.equation import Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import _, ngettext
from compute.core.numbers import shown, shown_pair
from compute.labs.batches.results import LEVEL, POOR, SHUFFLES, Fit, FitRun

PREDICTIONS = {"line": "w x_n + b", "wave": r"\sin(w x_n + b)"}


def equation(fit: Fit, frame: int, colour: str, concealed: bool) -> list[Plain]:
    loss = rf"L_B = \tfrac{{1}}{{|B|}} \Sigma_{{n \in B}} ({PREDICTIONS[fit.examples.model]} - \hat y_n)^2"
    pieces: list[Plain] = [
        Tex(loss, tip=_("The mean squared error on the batch B. x is an example's input, and ŷ its target.")),
    ]
    tip = _("θ is (w, b), and η is the learning rate.") + " " + _(fit.racer.entry.summary)
    for line in fit.racer.entry.equations(fit.racer):
        pieces += [Plain("   "), Tex(line, tip=tip)]
    tip = _("The gradient of the batch's loss with respect to (w, b).")
    pieces += [Plain("   "), Tex(r"g = \nabla L_B", colour, tip)]
    if frame < fit.small.updates and not concealed:
        pieces.append(Plain(f"= {shown_pair(fit.small.gradients[frame], 3, steady=True)}", colour))
    return pieces


def _has_climbed(fit: Fit, run: FitRun) -> bool:
    """By more than noise would explain, even from a start at the best fit."""
    return bool(run.losses[-1] > 2 * max(run.losses[0], fit.examples.true_loss) + POOR)


def _ending(fit: Fit) -> str:
    outcome = fit.outcome
    if fit.full.diverged:
        return _("Even the full batch diverges: the learning rate is too large.")
    if _has_climbed(fit, fit.full):
        return _(
            "Even the full batch climbs, from a loss of {first} to {last}: the learning rate is too large."
        )
    if outcome == "diverged":
        return _(
            "Size {size} diverges, while the full batch goes from a loss of {first} to {last}: "
            "some batches are much steeper."
        )
    if outcome == "same":
        return _(
            "A batch of {size} is the full batch, so both runs are the same and end at a loss of {full}."
        )
    if outcome == "escaped":
        if fit.escapes is None:
            return _("The full batch is stuck at a loss of {full}; size {size} got out and reached {small}.")
        return _(
            "The full batch is stuck at a loss of {full}; size {size} got out and reached {small}. "
            "It ends outside the trap with {escapes} of {shuffles} shuffles."
        )
    if outcome == "stuck":
        if fit.escapes is None:
            return _(
                "The full batch is stuck at a loss of {full}, and size {size} ends no better, at {small}."
            )
        return _(
            "The full batch is stuck at a loss of {full}, and size {size} ends at {small}, still a poor fit. "
            "It ends outside the trap with {escapes} of {shuffles} shuffles."
        )
    if _has_climbed(fit, fit.small):
        return _(
            "Size {size} climbs from a loss of {first} to {small}, while the full batch ends at {full}: "
            "the learning rate is too large for such batches."
        )
    if math.isclose(fit.small.losses[-1], fit.full.losses[-1], rel_tol=0.005, abs_tol=1e-20):
        return _("Both runs end at about the same loss, {full}.")
    if outcome == "small_lower":
        return _(
            "In the same epochs, {updates} noisy updates reach a loss of {small}; "
            "the full batch is still at {full}."
        )
    return _(
        "The full batch ends lower, at {full}: size {size} keeps being jostled by its batches, at {small}."
    )


def caption(fit: Fit, frame: int) -> str:
    full, small = fit.full, fit.small
    epoch = frame // small.per_epoch
    numbers = {
        "size": small.batch_size,
        "full": shown(full.losses[epoch], 3),
        "small": shown(small.losses[frame], 3),
        "first": shown(full.losses[0], 3),
        "last": shown(full.losses[-1], 3),
        "updates": f"{frame:,}",
        "epoch": epoch,
        "escapes": fit.escapes,
        "shuffles": SHUFFLES,
    }
    if frame == small.updates or not np.isfinite(small.losses[frame]):
        return _ending(fit).format(**numbers)
    slope, whole_slope = np.hypot(*small.gradients[frame]), np.hypot(*full.gradients[epoch])
    if frame == 0:
        text = ngettext(
            "Both start here. In each epoch the full batch makes one update, and size {size} makes {count}.",
            "Both start here. In each epoch the full batch makes one update, and size {size} makes {count}, "
            "each on another surface.",
            small.per_epoch,
        )
        return text.format(count=small.per_epoch, **numbers)
    if fit.stuck and whole_slope < 5 * LEVEL and small.per_epoch > 1:
        if fit.is_out(small.losses[frame]):
            text = _(
                "The full batch sits in a dip at a loss of {full}; size {size} is out of it, at {small}."
            )
        else:
            text = _(
                "The full batch sits in a dip, where ‖g‖ = {whole}. "
                "Size {size} is on this batch's surface, where ‖g‖ = {own}."
            )
        return text.format(whole=shown(whole_slope, 2), own=shown(slope, 2), **numbers)
    if small.losses[frame + 1] > small.losses[frame] and small.per_epoch > 1:
        if fit.racer.optimizer == "gd" and fit.racer.lookahead is None:
            text = _(
                "The next update is made for this batch alone, "
                "and raises the loss on all examples from {small} to {next}."
            )
        else:
            text = _("The next update raises the loss on all examples from {small} to {next}.")
        return text.format(next=shown(small.losses[frame + 1], 3), **numbers)
    if frame % small.per_epoch == 0:
        return _(
            "After epoch {epoch}, size {size} has made update {updates} and is at a loss of {small}; "
            "the full batch has made update {epoch} and is at {full}."
        ).format(**numbers)
    before, after = fit.examples.loss(small.points[frame : frame + 2].T, small.batch(frame))
    if after >= before:
        text = _("The next update does not lower even this batch's own loss, {loss}.")
        return text.format(loss=shown(before, 3))
    return _(
        "Size {size} steps down this batch's own surface, and its loss on all examples is {small}; "
        "the full batch, at {full}, must see all examples before it moves."
    ).format(**numbers)


def facts(fit: Fit, frame: int) -> dict[str, Fact]:
    full, small = fit.full, fit.small
    epoch = frame // small.per_epoch
    found = {
        "examples": Fact(_("the number of examples"), len(fit.examples.x)),
        "batch_size": Fact(_("the batch size"), small.batch_size),
        "updates_per_epoch": Fact(_("the small batches' updates in one epoch"), small.per_epoch),
        "epochs": Fact(_("the number of epochs"), full.updates),
        "updates": Fact(_("the small batches' updates in all"), small.updates),
        "update": Fact(_("the small batches' updates so far"), frame),
        "epoch": Fact(_("the epochs complete so far"), epoch),
        "true_loss": Fact(_("the loss of the parameters that drew the examples"), fit.examples.true_loss),
        "full_loss": Fact(_("the full batch's loss now"), float(full.losses[epoch])),
        "small_loss": Fact(_("the small batches' loss on all examples now"), float(small.losses[frame])),
        "full_point": Fact(_("the full batch's (w, b) now"), tuple(full.points[epoch].tolist())),
        "small_point": Fact(_("the small batches' (w, b) now"), tuple(small.points[frame].tolist())),
        "full_final_loss": Fact(_("the full batch's final loss"), float(full.losses[-1])),
        "small_final_loss": Fact(_("the small batches' final loss"), float(small.losses[-1])),
        "full_final_point": Fact(_("the full batch's final (w, b)"), tuple(full.points[-1].tolist())),
        "small_final_point": Fact(_("the small batches' final (w, b)"), tuple(small.points[-1].tolist())),
        "uphill_updates": Fact(
            _("the small-batch updates that raise the loss on all examples"),
            int((small.losses[1:] > small.losses[:-1]).sum()),
        ),
        "outcome": Fact(_("how the two runs end"), fit.outcome),
    }
    if frame < small.updates:
        own = float(fit.examples.loss(small.points[frame], small.batch(frame)))
        found |= {
            "batch_loss": Fact(_("the loss on this batch"), own),
            "batch_gradient_norm": Fact(
                _("the size of this batch's gradient"), float(np.hypot(*small.gradients[frame]))
            ),
            "full_gradient_norm": Fact(
                _("the size of the full batch's gradient"), float(np.hypot(*full.gradients[epoch]))
            ),
        }
    if fit.escapes is not None:
        found["escapes"] = Fact(_("the shuffles with which small batches get out"), fit.escapes)
        found["shuffles"] = Fact(_("the shuffles tried"), SHUFFLES)
    if fit.escape_update is not None:
        found["escape_update"] = Fact(_("the update with which small batches get out"), fit.escape_update)
    return found
