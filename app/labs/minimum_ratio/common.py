"""The controls, facts and table that both views share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.view.inspector import Inspector
from app.view.view import View
from app.widgets import theme
from compute.core.facts import Fact
from compute.core.i18n import _
from compute.core.numbers import shown_list, typed_widths
from compute.labs.minimum_ratio.results import FLAT, NEGATIVE, POSITIVE, Runs, sign_counts
from compute.labs.minimum_ratio.scene import MinimumRatioScene
from compute.network.model import ACTIVATION_TITLES
from compute.optimizers.catalogue import OPTIMIZERS

CLEAR_GAP = 0.1  # Between the mean ratios of the lowest and the highest fifth, for a trend to be claimed.
TOLERANCES = (1e-12, 0.1)


def sign_colours() -> tuple[str, str, str]:
    """Negative, flat and positive."""
    return theme.now.bad, theme.now.faint, theme.now.accent


@dataclass(frozen=True)
class Fifths:
    """Means over each fifth of the runs, from the lowest losses to the highest."""

    ratios: np.ndarray
    counts: np.ndarray  # Negative, flat and positive.
    losses: np.ndarray  # Medians.

    @classmethod
    def of(cls, runs: Runs, tolerance: float) -> "Fifths | None":
        groups = runs.fifths()
        if not groups:
            return None
        counts = np.array([sign_counts(runs.eigenvalues[group], tolerance).mean(axis=0) for group in groups])
        losses = np.array([np.median(runs.losses[group]) for group in groups])
        return cls(counts[:, POSITIVE] / runs.eigenvalues.shape[1], counts, losses)

    @property
    def trend(self) -> str:
        gap = self.ratios[0] - self.ratios[-1]
        return "clear" if gap >= CLEAR_GAP else "reversed" if gap <= -CLEAR_GAP else "none"


class RunsView(View[MinimumRatioScene]):
    def shown_runs(self) -> Runs:
        return self.result("runs")

    def add_experiment(self, inspector: Inspector) -> None:
        tip = _("Eigenvalues this near to zero count as flat: neither positive nor negative.")
        inspector.slider("flat_tolerance", _("flat tolerance"), *TOLERANCES, log=True, tip=tip)

        start = inspector.fold(_("The networks"))
        start.slider("networks", _("networks"), 10, 1000, log=True)
        tip = _("Parameters start from N(0, s²). Each network draws its scale s from this range.")
        # One end pushes the other, so that a fixed s is a single drag away.
        ends = (
            (_("smallest starting scale s"), lambda s: {"scale": (s, max(s, self.scene.scale[1]))}),
            (_("largest starting scale s"), lambda s: {"scale": (min(s, self.scene.scale[0]), s)}),
        )
        for end, (title, write) in enumerate(ends):
            start.slider(f"scale.{end}", title, 0.3, 30.0, log=True, tip=tip, write=write)
        start.text(
            "hidden",
            _("hidden layers"),
            tip=_("The neurons in each hidden layer, such as 16 or 8, 8."),
            read=lambda scene: shown_list(scene.hidden),
            write=lambda text: {"hidden": typed_widths(text)},
        )
        names = {name: _(title) for name, title in ACTIVATION_TITLES.items()}
        start.choice("activation", _("activation"), names)
        start.slider("examples", _("examples"), 2, 64)
        start.number("seed", _("seed"))

        training = inspector.fold(_("Their training"))
        optimizers = {name: _(entry.title) for name, entry in OPTIMIZERS.items() if entry.for_networks}
        training.choice("train.optimizer", _("optimizer"), optimizers)
        training.slider("train.lr", _("learning rate η"), 1e-4, 0.3, log=True)
        training.slider("train.steps", _("most steps"), 100, 100_000, log=True)
        tip = _("A run stops once the length of its gradient is below this.")
        training.slider("train.gradient_tolerance", _("stop at ‖g‖ below"), 1e-5, 0.1, log=True, tip=tip)

    def facts(self) -> dict[str, Fact]:
        runs, tolerance = self.shown_runs(), self.scene.flat_tolerance
        ratios = runs.ratios(tolerance)[~runs.diverged]
        facts = {
            "networks": Fact(_("the number of networks"), len(runs)),
            "parameters": Fact(_("the parameters in each network"), runs.eigenvalues.shape[1]),
            "flat_tolerance": Fact(_("the flat tolerance"), tolerance),
            "unsettled": Fact(_("the runs that never reached a small gradient"), int((~runs.settled).sum())),
            "diverged": Fact(_("the runs that diverged"), int(runs.diverged.sum())),
            "minima": Fact(_("the runs with a minimum ratio of 1"), int((ratios == 1).sum())),
        }
        if len(ratios):
            lowest = float(np.nanmedian(runs.eigenvalues[:, 0]))
            highest = float(np.nanmedian(runs.eigenvalues[:, -1]))
            facts |= {
                "smallest_ratio": Fact(_("the smallest minimum ratio"), float(ratios.min())),
                "largest_ratio": Fact(_("the largest minimum ratio"), float(ratios.max())),
                "lowest_eigenvalue": Fact(_("the median of the runs' lowest eigenvalues"), lowest),
                "highest_eigenvalue": Fact(_("the median of the runs' highest eigenvalues"), highest),
            }
        if fifths := Fifths.of(runs, tolerance):
            best, worst = fifths.counts[[0, -1]].tolist()
            best_ratio, worst_ratio = fifths.ratios[[0, -1]].tolist()
            facts |= {
                "trend": Fact(_("whether a lower loss goes with a higher ratio"), fifths.trend),
                "best_ratio": Fact(_("the mean ratio of the fifth with the lowest loss"), best_ratio),
                "worst_ratio": Fact(_("the mean ratio of the fifth with the highest loss"), worst_ratio),
                "best_flat": Fact(_("flat eigenvalues per run at the lowest losses"), best[FLAT]),
                "worst_flat": Fact(_("flat eigenvalues per run at the highest losses"), worst[FLAT]),
                "best_negative": Fact(_("negative eigenvalues per run at the lowest losses"), best[NEGATIVE]),
                "worst_negative": Fact(
                    _("negative eigenvalues per run at the highest losses"), worst[NEGATIVE]
                ),
            }
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        runs, tolerance = self.shown_runs(), self.scene.flat_tolerance
        negative, flat, positive = sign_counts(runs.eigenvalues, tolerance).T
        columns = {
            _("network"): np.arange(len(runs)) + 1,
            _("starting scale s"): runs.scales,
            _("steps"): runs.steps,
            _("loss L"): runs.losses,
            _("gradient norm ‖g‖"): runs.gradient_norms,
            _("minimum ratio"): runs.ratios(tolerance),
            _("negative"): negative,
            _("flat"): flat,
            _("positive"): positive,
            _("lowest eigenvalue"): runs.eigenvalues[:, 0],
        }
        return {heading: column.tolist() for heading, column in columns.items()}
