"""Every critical point in view, and a probe that reads the gradient and the Hessian."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.labs.critical.base import TIPS, CriticalView
from app.labs.critical.blocks import stack
from app.labs.critical.marks import NAMES, across, bend_colour, eigenvector_arrows
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.surface.overlays import Arrow, Overlay, Trail
from app.widgets.text.equation import Plain, Tex
from app.widgets.text.labels import tooltip
from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_pair
from compute.formula import parse
from compute.labs.critical.facts import ProbeReadout
from compute.runs.results import VERDICT_WORDS


class ProbeView(CriticalView):
    now: ProbeReadout
    title, side_by_side = N_("Classify a point"), True
    words = {
        **VERDICT_WORDS,
        "minimum": N_(
            "This is a minimum: g = 0 and both eigenvalues, {low} and {high}, are positive, so the "
            "loss rises in every direction."
        ),
        "maximum": N_(
            "This is a maximum: g = 0 and both eigenvalues, {low} and {high}, are negative, so the "
            "loss falls in every direction."
        ),
        "saddle": N_("This is a saddle: g = 0, and the eigenvalues {low} and {high} have opposite signs."),
        "degenerate": N_(
            "Here g = 0, but with eigenvalues {low} and {high} the Hessian cannot tell the kind of "
            "point. Try the view “Loss around a point”."
        ),
        "slope": N_("This is not a critical point: ‖g‖ = {norm}."),
        "play_hint": N_("Press Play to run gradient descent from here."),
        "sliding": N_(
            "The surface curves down along u₁. Moving in that direction has lowered the loss to {loss}."
        ),
        "after_slide": N_(
            "After the move along u₁, gradient descent continues. The loss is {loss} at step {step}."
        ),
        "descending": N_("Gradient descent from here has a loss of {loss} at step {step}."),
        "stuck": N_("Gradient descent has not moved by step {step}. A step along u₁ would let it escape."),
        "stuck_on_maximum": N_("Gradient descent has still not moved by step {step}."),
        "stride_too_long": N_(
            "Gradient descent has not moved by step {step}. The step s along u₁ is too long to "
            "lower the loss."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.add_card(stage, (1, 1))
        self.slide_button = push_button(_("Slide down u₁"), "primary")
        self.slide_button.setToolTip(tooltip(_("Step along the eigenvector whose eigenvalue is negative.")))
        self.slide_button.clicked.connect(self._slide)
        stage.panels["map"].add_tool(self.slide_button)
        self.add_controls(inspector)
        inspector.toggle("view.hessian", _("show the Hessian"))
        self.add_probe_controls(inspector)
        descent = inspector.fold(_("Descent from the probe"))
        self.add_descent_controls(descent)
        descent.toggle("slide", _("step along u₁ when that is better"))

    def _slide(self) -> None:
        self.edit({"slide": True, "view.frame": 0})
        self.tab.playback.play()

    def _on_mark(self) -> bool:
        """Whether the run's dot would hide the shape that marks a critical point."""
        found, points = self.now.found, self.now.run.points
        if found is None:
            return False
        gaps = abs(found.at - points[min(self.now.step, len(points) - 1)]) / np.ptp(self.scene.domain, axis=1)
        return bool((gaps < 0.01).all(axis=1).any())

    def _overlays(self) -> Iterator[Overlay]:
        reading, domain = self.now.reading, self.scene.domain
        if self.concealed:
            return
        if not self.now.stuck:
            yield Trail(
                self.now.run.points, theme.now.ink, self.now.step, head="" if self._on_mark() else "circle"
            )
        if self.scene.view.hessian:
            yield from eigenvector_arrows(reading, domain)
        if reading.kind == "slope":
            downhill = -reading.gradient / np.abs(reading.gradient).max()
            yield Arrow(reading.at, reading.at + across(downhill, domain, 0.11), theme.now.ink, "−g")

    def draw_results(self) -> None:
        reading = self.now.reading
        self.draw_surface(self._overlays())
        self.slide_button.setEnabled(reading.can_escape and not self.concealed)
        self.slide_button.setVisible(self.scene.view.hessian)
        values, vectors = [], []
        for index, value, vector in zip(
            "₁₂", reading.eigenvalues, reading.eigenvectors.round(2), strict=True
        ):
            colour = "" if self.concealed else bend_colour(value)
            values.append(Plain(f"λ{index} = {self.hidden(shown(value, 3))}", colour))
            vectors.append(Plain(f"u{index} = {self.hidden(shown_pair(vector, 2))}", colour))
        rule, tip = (r"\pm s u_1", "stride") if self.now.sliding else (r"- \eta g", "lr")
        update = Tex(rf"\theta \leftarrow \theta {rule}")
        place = Plain(f"θ′ = {shown_pair(reading.at, 3)}"), Plain(f"L = {shown(reading.value, 3)}")
        gradient, hessian = self.derivative_blocks()
        curvature = (
            hessian,
            stack(*values, heading=_("eigenvalues λ"), tip=_(TIPS["eigenvalue"]), least_width=5.6),
            stack(*vectors, heading=_("eigenvectors u"), tip=_(TIPS["eigenvector"]), least_width=8.2),
        )
        self.write_card(
            stack(*place, heading=_("probe"), tip=_(TIPS["probe"]), least_width=8),
            gradient,
            *(curvature if self.scene.view.hessian else ()),
            stack(update, heading=_("descent"), tip=_(TIPS[tip]), least_width=6.2),
        )

    def table(self) -> dict[str, Any]:
        if (found := self.now.found) is None:
            return {}
        x, y = parse(found.formula).labels
        columns: dict[str, Any] = {x: found.at[:, 0], y: found.at[:, 1], "L": found.values}
        columns[_("kind")] = [_(NAMES[kind]) for kind in found.kinds.tolist()]
        return columns | {"λ₁": found.eigenvalues[:, 0], "λ₂": found.eigenvalues[:, 1]}

    def check(self) -> tuple[str, bool]:
        found = self.now.found
        holds = found is not None and found.eigenvalues.tolist() == [[-2, 2]] and len(found.curves) == 2
        return _("one saddle with eigenvalues −2 and 2, and two curves of minima"), holds

    def stated(self) -> tuple[str, ...]:
        return "lr", "steps"
