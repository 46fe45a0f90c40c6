"""The controls and the table that both views share."""

from typing import Any

import numpy as np

from app.view.inspector import Inspector
from app.view.network_controls import add_layer_controls
from app.view.optimizer_controls import OptimizerControls
from app.view.view import View
from app.widgets import theme
from compute.core.i18n import _
from compute.labs.minimum_ratio.facts import ROUNDING, RunsReadout
from compute.labs.minimum_ratio.scene import MinimumRatioScene

TOLERANCES = (ROUNDING, 0.1)


def sign_colours() -> tuple[str, str, str]:
    """Negative, flat and positive."""
    return theme.now.bad, theme.now.faint, theme.now.accent


class RunsView(View[MinimumRatioScene]):
    now: RunsReadout

    def add_experiment(self, inspector: Inspector) -> None:
        tip = _("Eigenvalues this close to zero count as flat: neither positive nor negative.")
        inspector.slider("flat_tolerance", _("flat tolerance"), *TOLERANCES, log=True, tip=tip)

        start = inspector.fold(_("The networks"))
        start.slider("networks", _("networks"), 10, 1000, log=True)
        tip = _(
            "The initial parameters are drawn from N(0, s²). Each network draws its scale s from this range."
        )
        # One end pushes the other, so that a fixed s is a single drag away.
        ends = (
            (_("smallest starting scale s"), lambda s: {"scale": (s, max(s, self.scene.scale[1]))}),
            (_("largest starting scale s"), lambda s: {"scale": (min(s, self.scene.scale[0]), s)}),
        )
        for end, (title, write) in enumerate(ends):
            start.slider(f"scale.{end}", title, 0.3, 30.0, log=True, tip=tip, write=write)
        add_layer_controls(start, _("The neurons in each hidden layer, such as 16 or 8, 8."))
        start.slider("examples", _("examples"), 2, 64)
        start.number("seed", _("seed"))

        training = inspector.fold(_("Their training"))
        training.add(OptimizerControls(self, "train", rates=(1e-4, 0.3)))
        training.slider("train.steps", _("limit on steps"), 100, 100_000, log=True)
        tip = _("A run stops once the length of its gradient is below this.")
        training.slider("train.gradient_tolerance", _("stop at ‖g‖ below"), 1e-5, 0.1, log=True, tip=tip)

    def table(self) -> dict[str, Any]:
        runs, (negative, flat, positive) = self.now.runs, self.now.counts.T
        columns = {
            _("network"): np.arange(len(runs)) + 1,
            _("starting scale s"): runs.scales,
            _("steps"): runs.steps,
            _("loss L"): runs.losses,
            _("gradient norm ‖g‖"): runs.gradient_norms,
            _("minimum ratio"): self.now.ratios,
            _("negative"): negative,
            _("flat (≈ 0)"): flat,
            _("positive"): positive,
            _("lowest eigenvalue"): runs.eigenvalues[:, 0],
        }
        return {heading: column.tolist() for heading, column in columns.items()}

    def stated(self) -> tuple[str, ...]:
        return "networks", "hidden", "activation", "examples", "train", "flat_tolerance"
