"""What each view of the Batches lab shows at a frame: its facts, and what its caption claims."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from compute.core.errors import Refusal
from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import N_, _
from compute.core.numbers import percent, shown
from compute.data.examples import Coding
from compute.data.tables.preview import TableReadout
from compute.labs.batches.claims import CLAIMS, SAME_FIT, duration, findings
from compute.labs.batches.line_facts import LineReadout
from compute.labs.batches.results import FLAT, LEVEL, POOR, QUOTED, SHARP, SHUFFLES, Array, FitRun
from compute.labs.batches.scene import CROWD, FIT, SWEEP, WELLS, BatchesScene
from compute.surfaces.scene import SURFACE

PLACES = ("sharp", "flat", "elsewhere")
PLACE_NAMES = (N_("sharp"), N_("flat"), N_("neither"))
EQUALLY_SHARP = 1.1  # Curvatures within this factor.
SIMILAR_COST = 2.0  # Equally sharp minima should have costs within this factor.


class TwentyReadout(Readout[BatchesScene]):
    """Each frame is an update of the small batches."""

    name, needs = "twenty", (FIT,)

    @cached_property
    def epoch(self) -> int:
        """How many epochs are complete, which is also how many updates the full batch has made."""
        return self.frame // self[FIT].small.per_epoch

    @property
    def batch(self) -> Array | None:
        """The examples of the next update."""
        return self[FIT].small.batch(self.frame) if self.frame < self[FIT].small.updates else None

    @property
    def gradient_norms(self) -> tuple[float, float]:
        """Of the next update: this batch's, and the full batch's."""
        own, whole = self[FIT].small.gradients[self.frame], self[FIT].full.gradients[self.epoch]
        return float(np.hypot(*own)), float(np.hypot(*whole))

    def frames(self) -> int:
        return self[FIT].small.updates + 1

    def opening_frame(self) -> int:
        return self[FIT].small.per_epoch * 29 // 20

    def situations(self) -> Iterator[Situation]:
        fit, frame = self[FIT], self.frame
        ended = self.batch is None or not np.isfinite(fit.small.losses[frame])
        said = Situation(self._ending(), escapes=fit.escapes, shuffles=SHUFFLES) if ended else self._update()
        yield Situation(
            said.name,
            size=fit.small.batch_size,
            full=shown(fit.full.losses[self.epoch], 3),
            small=shown(fit.small.losses[frame], 3),
            first=shown(fit.full.losses[0], 3),
            last=shown(fit.full.losses[-1], 3),
            updates=f"{frame:,}",
            **said.evidence,
        )

    def _has_climbed(self, run: FitRun) -> bool:
        """By more than noise would explain, even from a start at the best fit."""
        return bool(run.losses[-1] > 2 * max(run.losses[0], self[FIT].examples.true_loss) + POOR)

    def _ending(self) -> str:
        fit = self[FIT]
        if fit.full.diverged or self._has_climbed(fit.full):
            return "full_diverged" if fit.full.diverged else "full_climbs"
        if fit.outcome not in ("small_lower", "full_lower"):
            return fit.outcome if fit.escapes is None else f"{fit.outcome}_counted"
        if self._has_climbed(fit.small):
            return "small_climbs"
        level = math.isclose(fit.small.losses[-1], fit.full.losses[-1], rel_tol=0.005, abs_tol=1e-20)
        return "same_loss" if level else fit.outcome

    def _update(self) -> Situation:
        fit, small, frame, (own, whole) = self[FIT], self[FIT].small, self.frame, self.gradient_norms
        if frame == 0:
            return Situation("start", count=small.per_epoch)
        if fit.stuck and whole < 5 * LEVEL and small.per_epoch > 1:
            name = "out_of_dip" if fit.is_out(small.losses[frame]) else "in_dip"
            return Situation(name, whole=shown(whole, 2), own=shown(own, 2))
        if small.losses[frame + 1] > small.losses[frame] and small.per_epoch > 1:
            plain = fit.racer.is_plain_descent
            return Situation(
                "uphill_for_batch" if plain else "uphill", next=shown(small.losses[frame + 1], 3)
            )
        if frame % small.per_epoch == 0:
            return Situation("after_epoch", epoch=self.epoch)
        before, after = fit.examples.loss(small.points[frame : frame + 2].T, small.batch(frame))
        return Situation("no_gain" if after >= before else "steps_down", loss=shown(before, 3))

    def facts(self) -> dict[str, Fact]:
        fit, full, small, frame, epoch = self[FIT], self[FIT].full, self[FIT].small, self.frame, self.epoch
        uphill = int((small.losses[1:] > small.losses[:-1]).sum())
        facts = {
            "examples": Fact(_("the number of examples"), len(fit.examples.x)),
            "batch_size": Fact(_("the batch size"), small.batch_size),
            "updates_per_epoch": Fact(_("the small batches' updates in one epoch"), small.per_epoch),
            "epochs": Fact(_("the number of epochs"), full.updates),
            "updates": Fact(_("the small batches' updates in all"), small.updates),
            "update": Fact(_("the small batches' updates so far"), frame),
            "epoch": Fact(_("the epochs complete so far"), epoch),
            "true_loss": Fact(
                _("the loss of the parameters that generated the examples"), fit.examples.true_loss
            ),
            "full_loss": Fact(_("the full batch's loss now"), float(full.losses[epoch])),
            "small_loss": Fact(_("the small batches' loss on all examples now"), float(small.losses[frame])),
            "full_point": Fact(_("the full batch's (w, b) now"), tuple(full.points[epoch].tolist())),
            "small_point": Fact(_("the small batches' (w, b) now"), tuple(small.points[frame].tolist())),
            "full_final_loss": Fact(_("the full batch's final loss"), float(full.losses[-1])),
            "small_final_loss": Fact(_("the small batches' final loss"), float(small.losses[-1])),
            "full_final_point": Fact(_("the full batch's final (w, b)"), tuple(full.points[-1].tolist())),
            "small_final_point": Fact(_("the small batches' final (w, b)"), tuple(small.points[-1].tolist())),
            "uphill_updates": Fact(_("the small-batch updates that raise the loss on all examples"), uphill),
            "outcome": Fact(_("how the two runs end"), fit.outcome),
        }
        if self.batch is not None:
            loss, (own, whole) = fit.examples.loss(small.points[frame], self.batch), self.gradient_norms
            facts["batch_loss"] = Fact(_("the loss on this batch"), float(loss))
            facts["batch_gradient_norm"] = Fact(_("the size of this batch's gradient"), own)
            facts["full_gradient_norm"] = Fact(_("the size of the full batch's gradient"), whole)
        if fit.escapes is not None:
            facts["escapes"] = Fact(_("the shuffles with which small batches escape"), fit.escapes)
            facts["shuffles"] = Fact(_("the shuffles tried"), SHUFFLES)
        if fit.escape_update is not None:
            facts["escape_update"] = Fact(_("the update at which small batches escape"), fit.escape_update)
        return facts


class TrainingReadout(Readout[BatchesScene]):
    """Each frame is a stop at which every network was evaluated."""

    name, needs = "training", (SWEEP,)

    def frames(self) -> int:
        return self[SWEEP].last + 1

    def situations(self) -> Iterator[Situation]:
        runs, budget, frame = self[SWEEP].runs, self[SWEEP].budget, self.frame
        small, large = runs[0], runs[-1]
        if budget.compare == "epochs":  # As in the table of claims, any size that does better will serve.
            beating = large.at(frame).train_accuracy + SAME_FIT
            small = next((run for run in runs if run.at(frame).train_accuracy > beating), small)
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
        if frame == 0:
            name = "untrained"
        elif lost := [run for run in runs if not math.isfinite(run.at(frame).loss)]:
            name, numbers["small"] = "overflowed", f"{lost[0].batch_size:,}"
        elif small is large:
            name = "one_size"
        elif budget.goal is not None:
            behind = [f"{run.batch_size:,}" for run in runs if run.at(frame).train_accuracy < budget.goal]
            numbers |= {"goal": percent(budget.goal), "sizes": " · ".join(behind)}
            name = "short_of_goal" if behind else "at_goal"
        elif budget.compare == "updates":
            name = "equal_updates"
        else:
            lead = one.train_accuracy - other.train_accuracy
            name = "large_behind" if lead > SAME_FIT else "small_behind" if -lead > SAME_FIT else "keeps_up"
        yield Situation(name, **numbers)

    def facts(self) -> dict[str, Fact]:
        sweep, frame = self[SWEEP], self.frame
        best = max(sweep.runs, key=lambda run: run.at(frame).test_accuracy)
        quickest = min(sweep.runs, key=lambda run: run.seconds_per_epoch)
        small, large, gpu = sweep.runs[0], sweep.runs[-1], QUOTED.seconds_per_epoch
        per_update = large.seconds_per_update / small.seconds_per_update
        per_epoch = small.seconds_per_epoch / large.seconds_per_epoch
        facts = {
            "train_examples": Fact(_("the number of training examples"), sweep.train_examples),
            "test_examples": Fact(_("the number of test examples"), sweep.test_examples),
            "parameters": Fact(_("the number of parameters"), sweep.network.parameter_count),
            "stop": Fact(_("the epochs or updates so far"), sweep.stops[frame]),
            "best_test_accuracy": Fact(_("the best test accuracy"), best.at(frame).test_accuracy),
            "best_test_size": Fact(_("the batch size with the best test accuracy"), best.batch_size),
            "quickest_epoch_size": Fact(_("the batch size with the quickest epoch"), quickest.batch_size),
            "update_time_ratio": Fact(
                _("the largest batch's time per update divided by the smallest's"), per_update
            ),
            "epoch_time_ratio": Fact(
                _("the smallest batch's time per epoch divided by the largest's"), per_epoch
            ),
            "quoted_slowest_epoch": Fact(_("Hung-yi Lee's seconds per epoch at batch size 1"), gpu[0]),
            "quoted_quickest_epoch": Fact(_("Hung-yi Lee's seconds per epoch with the full batch"), gpu[-1]),
        }
        for key, finding in findings(sweep, frame).items():
            label = _("the verdict on “{claim}”").format(claim=_(CLAIMS[key]))
            facts[f"claim_{key}"] = Fact(label, finding.verdict)
        for number, run in enumerate(sweep.runs, 1):
            now, last, size = run.at(frame), run.evaluations[-1], f"{run.batch_size:,}"
            update_ms, epoch_ms = 1000 * run.seconds_per_update, 1000 * run.seconds_per_epoch
            own: dict[str, tuple[str, float]] = {
                "batch_size": (_("the batch size of run {number}"), run.batch_size),
                "updates_per_epoch": (_("the updates in one epoch at size {size}"), run.per_epoch),
                "updates": (_("the updates so far at size {size}"), now.updates),
                "ms_per_update": (_("the milliseconds per update at size {size}"), update_ms),
                "ms_per_epoch": (_("the milliseconds per epoch at size {size}"), epoch_ms),
                "loss": (_("the training loss now at size {size}"), now.loss),
                "train_accuracy": (_("the training accuracy now at size {size}"), now.train_accuracy),
                "test_accuracy": (_("the test accuracy now at size {size}"), now.test_accuracy),
                "final_updates": (_("the updates in all at size {size}"), last.updates),
                "final_train_accuracy": (
                    _("the final training accuracy at size {size}"),
                    last.train_accuracy,
                ),
                "final_test_accuracy": (_("the final test accuracy at size {size}"), last.test_accuracy),
            }
            for key, (label, value) in own.items():
                facts[f"run{number}_{key}"] = Fact(label.format(number=number, size=size), value)
        return facts


class WellsReadout(Readout[BatchesScene]):
    name, needs = "wells", (SURFACE, WELLS, CROWD)

    @property
    def equally_sharp(self) -> bool:
        curvatures = [minimum.curvature for minimum in self[WELLS].minima]
        return bool(curvatures) and curvatures[SHARP] <= EQUALLY_SHARP * curvatures[FLAT]

    @property
    def tally(self) -> Array:
        """How many runs are in each place, at each stop."""
        return self.memo("tally", lambda: self[WELLS].tally(self[CROWD].places), self[WELLS], self[CROWD])

    def frames(self) -> int:
        return len(self[CROWD].stops)

    def situations(self) -> Iterator[Situation]:
        wells, shift = self[WELLS], self.scene.wells.shift
        if not wells.minima:
            yield Situation("no_minima")
            return
        sharp, flat = wells.cost(SHARP, shift), wells.cost(FLAT, shift)
        costs = {"shift": shown(shift, 3), "sharp": shown(sharp, 2, True), "flat": shown(flat, 2, True)}
        rounding = 1e-12 * max(1, *(abs(minimum.loss) for minimum in wells.minima))
        differ = abs(flat - sharp) > rounding and costs["flat"] != costs["sharp"]
        if not self.equally_sharp:
            name = "flat_costs_more" if differ and flat > sharp else "costs" if shift else "no_shift"
            yield from (Situation(name, **costs), self._runs())
        elif differ and max(sharp, flat) > SIMILAR_COST * min(sharp, flat):
            yield Situation("unequal_costs", **costs)
        else:
            most, least = (shown(minimum.curvature, 3) for minimum in wells.minima)
            yield Situation("equally_sharp", most=most, least=least)

    def _runs(self) -> Situation:
        crowd, (sharp, flat, elsewhere) = self[CROWD], self.tally[:, self.frame]
        runs, began = len(crowd.places), self.tally[:, 0].argmax()
        if began == SHARP and sharp == runs:
            name = "all_stay"
        elif began == SHARP and flat >= elsewhere and self[WELLS].basin_of(crowd.calm[self.frame]) == SHARP:
            name = "carried_out"
        else:
            name = "some_elsewhere" if elsewhere else "in_basins"
        step = f"{crowd.stops[self.frame]:,}"
        return Situation(name, step=step, runs=runs, sharp=sharp, flat=flat, elsewhere=elsewhere)

    def facts(self) -> dict[str, Fact]:
        wells, crowd, shift, tally = self[WELLS], self[CROWD], self.scene.wells.shift, self.tally
        facts = {
            "shift": Fact(_("the shift of the test loss"), shift),
            "noise": Fact(_("the standard deviation of the noise"), crowd.noise),
            "runs": Fact(_("the number of runs"), len(crowd.places)),
            "step": Fact(_("the current step"), int(crowd.stops[self.frame])),
            "steps": Fact(_("the steps of each run"), int(crowd.stops[-1])),
            "calm_end": Fact(_("where a run without noise ends"), PLACES[wells.basin_of(crowd.calm[-1])]),
            "most_end": Fact(_("where most runs end"), PLACES[tally[:, -1].argmax()]),
        }
        shares = tally[:, -1] / len(crowd.places)
        for place, key in enumerate(PLACES):
            own: dict[str, tuple[str, Any]] = {
                "runs": (_("the runs now counted as “{place}”"), int(tally[place, self.frame])),
                "final_runs": (_("the runs counted as “{place}” at the end"), int(tally[place, -1])),
                "final_share": (_("the share of runs counted as “{place}” at the end"), shares[place]),
            }
            if place < len(wells.minima):
                minimum, cost = wells.minima[place], wells.cost(place, shift)
                curvature = minimum.curvature
                own |= {
                    "at": (_("where the {place} minimum is"), tuple(minimum.at.tolist())),
                    "loss": (_("the training loss at the {place} minimum"), minimum.loss),
                    "test_loss": (_("the test loss at the {place} minimum"), minimum.loss + cost),
                    "cost": (_("the change in loss that the shift causes at the {place} minimum"), cost),
                    "curvature": (_("the Hessian's larger eigenvalue at the {place} minimum"), curvature),
                }
            for name, (label, value) in own.items():
                facts[f"{key}_{name}"] = Fact(label.format(place=_(PLACE_NAMES[place])), value)
        if wells.minima:
            better = np.argmin([facts[f"{key}_test_loss"].value for key in PLACES[:2]])
            facts["better_on_test"] = Fact(_("the minimum with the lower test loss"), PLACES[better])
        return facts


class BatchesTableReadout(TableReadout[BatchesScene]):
    def check(self, coding: Coding) -> None:
        if not coding.shape.classes:
            raise Refusal(_("Comparing batch sizes needs classes, but you can fit a line."), "data.target")
        self.scene.check_shape(coding.shape)


READOUTS = TwentyReadout, TrainingReadout, WellsReadout, LineReadout, BatchesTableReadout
