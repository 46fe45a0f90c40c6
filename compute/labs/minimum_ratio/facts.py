"""What each view of the Minimum ratio lab shows at a frame: its facts, and what its caption claims."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.minimum_ratio.results import FLAT, GROUPS, NEGATIVE, POSITIVE, Array, Runs, sign_counts
from compute.labs.minimum_ratio.scene import CHOSEN, LONGER, RUNS, MinimumRatioScene

CLEAR_GAP = 0.1  # Between the mean ratios of the lowest and the highest fifth, for a trend to be claimed.
ROUNDING = 1e-12  # An eigenvalue nearer to zero than this has no sign to speak of.


class Fifths(NamedTuple):
    """For each fifth of the runs, from the lowest losses to the highest: means, but the median loss."""

    ratios: Array
    counts: Array  # Negative, flat and positive.
    losses: Array  # Medians.

    @property
    def trend(self) -> str:
        gap = self.ratios[0] - self.ratios[-1]
        return "clear" if gap >= CLEAR_GAP else "reversed" if gap <= -CLEAR_GAP else "none"

    @property
    def extremes(self) -> dict[str, str]:
        return {"best": f"{self.ratios[0]:.2f}", "worst": f"{self.ratios[-1]:.2f}"}


class RunsReadout(Readout[MinimumRatioScene]):
    @cached_property
    def runs(self) -> Runs:
        return self[RUNS]

    @cached_property
    def ratios(self) -> Array:
        return self.runs.ratios(self.scene.flat_tolerance)

    @cached_property
    def counts(self) -> Array:
        return sign_counts(self.runs.eigenvalues, self.scene.flat_tolerance)

    @property
    def without_negative(self) -> int:
        return int((self.runs.eigenvalues[:, 0] >= -self.scene.flat_tolerance).sum())

    @cached_property
    def fifths(self) -> Fifths | None:
        if not (groups := self.runs.fifths()):
            return None
        counts = np.array([self.counts[group].mean(axis=0) for group in groups])
        losses = np.array([np.median(self.runs.losses[group]) for group in groups])
        return Fifths(counts[:, POSITIVE] / self.runs.eigenvalues.shape[1], counts, losses)

    def facts(self) -> dict[str, Fact]:
        runs, ratios = self.runs, self.ratios[~self.runs.diverged]
        facts = {
            "networks": Fact(_("the number of networks"), len(runs)),
            "parameters": Fact(_("the parameters in each network"), runs.eigenvalues.shape[1]),
            "flat_tolerance": Fact(_("the flat tolerance"), self.scene.flat_tolerance),
            "unsettled": Fact(_("the runs that never reached a small gradient"), int((~runs.settled).sum())),
            "diverged": Fact(_("the runs that diverged"), int(runs.diverged.sum())),
            "minima": Fact(_("the runs with a minimum ratio of 1"), int((ratios == 1).sum())),
            "no_negative": Fact(_("the runs with no negative eigenvalue"), self.without_negative),
        }
        if len(ratios):
            lowest, highest = np.nanmedian(runs.eigenvalues[:, [0, -1]], axis=0).tolist()
            facts |= {
                "smallest_ratio": Fact(_("the smallest minimum ratio"), float(ratios.min())),
                "largest_ratio": Fact(_("the largest minimum ratio"), float(ratios.max())),
                "lowest_eigenvalue": Fact(_("the median of the runs' lowest eigenvalues"), lowest),
                "highest_eigenvalue": Fact(_("the median of the runs' highest eigenvalues"), highest),
            }
        if fifths := self.fifths:
            ratio, (negative, flat, _positive) = fifths.ratios.tolist(), fifths.counts.T.tolist()
            facts |= {
                "trend": Fact(_("whether a lower loss goes with a higher ratio"), fifths.trend),
                "best_ratio": Fact(_("the mean ratio of the fifth with the lowest loss"), ratio[0]),
                "worst_ratio": Fact(_("the mean ratio of the fifth with the highest loss"), ratio[-1]),
                "best_flat": Fact(_("flat eigenvalues per run at the lowest losses"), flat[0]),
                "worst_flat": Fact(_("flat eigenvalues per run at the highest losses"), flat[-1]),
                "best_negative": Fact(_("negative eigenvalues per run at the lowest losses"), negative[0]),
                "worst_negative": Fact(_("negative eigenvalues per run at the highest losses"), negative[-1]),
            }
        return facts


class RatioReadout(RunsReadout):
    """Each frame adds a network."""

    name, needs = "ratio", (RUNS, CHOSEN)

    @cached_property
    def runs(self) -> Runs:
        return self[RUNS].first(self.frame + 1)

    def frames(self) -> int:
        return len(self[RUNS])

    def situations(self) -> Iterator[Situation]:
        ratios, fifths = self.ratios[~self.runs.diverged], self.fifths
        if not len(ratios):
            yield Situation("all_diverged")
            return
        yield Situation(f"trend_{fifths.trend}", **fifths.extremes) if fifths else Situation("too_few")
        minima = int((ratios == 1).sum())
        yield Situation("minima" if minima else "no_minimum", count=minima, ratio=f"{ratios.max():.2f}")
        if 2 * (settled := int(self.runs.settled.sum())) < len(ratios):
            yield Situation("unsettled", count=len(ratios) - settled, total=len(ratios))
        if lost := int(self.runs.diverged.sum()):
            yield Situation("some_diverged", count=lost)

    def facts(self) -> dict[str, Fact]:
        run, tolerance = self[CHOSEN].run, self.scene.flat_tolerance
        negative, flat, positive = sign_counts(run.eigenvalues[0], tolerance).tolist()
        status = "diverged" if run.diverged[0] else "settled" if run.settled[0] else "moving"
        return super().facts() | {
            "run": Fact(_("the chosen network"), self[CHOSEN].index + 1),
            "run_status": Fact(_("how the chosen run ended"), status),
            "run_loss": Fact(_("the chosen run's loss"), float(run.losses[0])),
            "run_gradient_norm": Fact(_("the chosen run's gradient norm"), float(run.gradient_norms[0])),
            "run_scale": Fact(_("the chosen run's starting scale"), float(run.scales[0])),
            "run_ratio": Fact(_("the chosen run's minimum ratio"), float(run.ratios(tolerance)[0])),
            "run_negative": Fact(_("the chosen run's negative eigenvalues"), negative),
            "run_flat": Fact(_("the chosen run's flat eigenvalues"), flat),
            "run_positive": Fact(_("the chosen run's positive eigenvalues"), positive),
            "run_lowest": Fact(_("the chosen run's lowest eigenvalue"), float(run.eigenvalues[0, 0])),
            "run_highest": Fact(_("the chosen run's highest eigenvalue"), float(run.eigenvalues[0, -1])),
        }


class ReasonsReadout(RunsReadout):
    """Each frame reads one of four panels."""

    name, needs = "reasons", (RUNS,)

    def frames(self) -> int:
        return 4

    def opening_frame(self) -> int:
        return 0

    def situations(self) -> Iterator[Situation]:
        read = (self._signs, self._scale, self._longer, self._tolerance)[self.frame]
        yield read(self.fifths) if self.fifths else Situation("too_few")

    def _signs(self, fifths: Fifths) -> Situation:
        (best_negative, best_flat), (negative, flat) = fifths.counts[[0, -1]][:, [NEGATIVE, FLAT]]
        name = "only_flatter" if flat >= best_flat + 1 and negative <= best_negative else "signs"
        best = {"best_flat": f"{best_flat:.1f}", "best_negative": f"{best_negative:.1f}"}
        return Situation(name, flat=f"{flat:.1f}", negative=f"{negative:.1f}", **best)

    def _scale(self, fifths: Fifths) -> Situation:
        scales, kept = self.runs.scales, ~self.runs.diverged
        if np.ptp(scales) == 0:
            return Situation("one_scale", s=shown(scales[0]), **fifths.extremes)
        groups = np.array_split(self.ratios[kept][np.argsort(scales[kept])], GROUPS)
        return Situation("scales", small=f"{groups[0].mean():.2f}", large=f"{groups[-1].mean():.2f}")

    def _longer(self, _fifths: Fifths) -> Situation:
        if (longer := self.get(LONGER)) is None:
            return Situation("waiting")
        early, late = longer.typical()[[0, -1]]
        if np.isnan(late):
            return Situation("longer_diverges")
        name = "fades" if early < -ROUNDING and abs(late) < abs(early) / 2 else "lasts"
        steps = {"first": f"{longer.steps[0]:,}", "last": f"{longer.steps[-1]:,}"}
        highest = shown(np.nanmedian(self.runs.eigenvalues[:, -1]), 2)
        return Situation(name, early=shown(early, 2), late=shown(late, 2), highest=highest, **steps)

    def _tolerance(self, fifths: Fifths) -> Situation:
        tolerance, ratio = shown(self.scene.flat_tolerance), fifths.extremes["best"]
        count, total = self.without_negative, int((~self.runs.diverged).sum())
        return Situation("tolerance", tolerance=tolerance, ratio=ratio, count=count, total=total)

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        if longer := self.get(LONGER):
            early, late = longer.typical()[[0, -1]].tolist()
            facts |= {
                "early_steps": Fact(_("the steps of the short training"), int(longer.steps[0])),
                "late_steps": Fact(_("the steps of the long training"), int(longer.steps[-1])),
                "early_lowest": Fact(_("the typical lowest eigenvalue after the short training"), early),
                "late_lowest": Fact(_("the typical lowest eigenvalue after the long training"), late),
            }
        return facts


READOUTS = RatioReadout, ReasonsReadout
