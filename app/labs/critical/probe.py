"""Every critical point in view, and a probe that reads the gradient and the Hessian."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.critical.base import NO_DERIVATIVES, TIPS, PlayingView
from app.labs.critical.blocks import stack
from app.labs.critical.marks import NAMES, across, bend_colour, eigenvector_arrows
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.surface.overlays import Arrow, Overlay, Trail
from app.widgets.text.equation import Plain, Tex
from app.widgets.text.labels import tooltip
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_pair
from compute.formula import parse
from compute.runs.results import VERDICT_WORDS, Run

_VERDICTS = {
    "minimum": N_(
        "A minimum: g = 0 and both eigenvalues, {low} and {high}, are positive, so every way leads up."
    ),
    "maximum": N_(
        "A maximum: g = 0 and both eigenvalues, {low} and {high}, are negative, so every way leads down."
    ),
    "saddle": N_("A saddle: g = 0, and the eigenvalues {low} and {high} have opposite signs."),
    "degenerate": N_(
        "Inconclusive: g = 0, but with eigenvalues {low} and {high} the Hessian cannot tell what "
        "kind of point "
        "this is. The Ring view can."
    ),
    "flat": N_("Flat ground: the gradient is zero here and all around, to the last digit."),
    "slope": N_("Not a critical point: ‖g‖ = {norm}."),
    **NO_DERIVATIVES,
}


class ProbeView(PlayingView):
    name, title = "probe", N_("Probe")
    side_by_side = True

    def build(self, stage: Stage, inspector: Inspector) -> None:
        panel = self.add_surface(stage)
        self.add_card(stage, 88, 20)
        stage.share(rows=(1, 0), columns=(1, 1))
        self.slide_button = push_button(_("Slide down u₁"), "primary")
        self.slide_button.setToolTip(tooltip(_("Step along the eigenvector whose eigenvalue is negative.")))
        self.slide_button.clicked.connect(self._slide)
        panel.add_tool(self.slide_button)
        self.add_controls(inspector)
        self.add_probe_controls(inspector)
        descent = inspector.fold(_("Descent from the probe"))
        self.add_descent_controls(descent)
        descent.toggle("slide", _("step along u₁ where that falls further"))

    def _slide(self) -> None:
        self.edit({"slide": True, "view.frame": 0})
        self.tab.playback.play()

    @property
    def run(self) -> Run:
        return next(iter(self.local.runs.values()))

    @property
    def step(self) -> int:
        return min(self.frame, self.run.last)

    @property
    def sliding(self) -> bool:
        """Whether the step that led to this frame, or the first, went along u₁."""
        return bool(self.local.slides[max(self.step - 1, 0) :][:1].any())

    @property
    def stuck(self) -> bool:
        moved = np.abs(self.run.points[self.step] - self.run.points[0]) / np.ptp(self.scene.domain, axis=1)
        return bool(moved.max() < 1e-6)

    def _overlays(self) -> Iterator[Overlay]:
        reading, domain = self.reading, self.scene.domain
        if self.concealed:
            return
        if not self.stuck:
            yield Trail(self.run.points, theme.now.ink, self.step)
        yield from eigenvector_arrows(reading, domain)
        if reading.kind == "slope":
            downhill = -reading.gradient / np.abs(reading.gradient).max()
            yield Arrow(reading.at, reading.at + across(downhill, domain, 0.11), theme.now.ink, "−g")

    def draw_results(self) -> None:
        reading = self.reading
        self.draw_surface(self._overlays())
        self.slide_button.setEnabled(reading.can_escape and not self.concealed)
        colours = ["" if self.concealed else bend_colour(value) for value in reading.eigenvalues]
        values, vectors = (
            [
                Plain(f"{letter}{index} = {self.hidden(text)}", colour)
                for index, text, colour in zip("₁₂", texts, colours, strict=True)
            ]
            for letter, texts in (
                ("λ", [shown(value, 3) for value in reading.eigenvalues]),
                ("u", [shown_pair(vector, 2) for vector in reading.eigenvectors.round(2)]),
            )
        )
        rule = r"\theta \leftarrow \theta \pm s u_1" if self.sliding else r"\theta \leftarrow \theta - \eta g"
        place = Plain(f"θ′ = {shown_pair(reading.at, 3)}"), Plain(f"L = {shown(reading.value, 3)}")
        self.card.set_lines(
            self.loss_line(),
            [
                stack(*place, heading=_("probe"), tip=_(TIPS["probe"]), least_width=8),
                *self.derivative_blocks(),
                stack(*values, heading=_("eigenvalues λ"), tip=_(TIPS["eigenvalue"]), least_width=5.6),
                stack(*vectors, heading=_("eigenvectors u"), tip=_(TIPS["eigenvector"]), least_width=8.2),
                stack(
                    Tex(rule),
                    heading=_("descent"),
                    tip=_(TIPS["stride" if self.sliding else "lr"]),
                    least_width=6.2,
                ),
            ],
        )

    def _descent_sentence(self) -> str:
        if self.step == self.run.last and self.run.verdict.status == "diverged":
            return _(VERDICT_WORDS[(said := self.run.verdict.situation(_("Gradient descent"))).name]).format(
                **said.evidence
            )
        if self.sliding:
            text = _("Sliding along u₁, where the surface bends down, has brought the loss to {loss}.")
        elif self.local.slides[: self.step].any():
            text = _(
                "After the slide along u₁, gradient descent takes over: the loss is {loss} at step {step}."
            )
        elif self.stuck and self.reading.kind != "slope":
            text = _("Gradient descent has not moved by step {step}. A step along u₁ would get it out.")
            if self.scene.slide and self.reading.can_escape:
                text = _(
                    "Gradient descent has not moved by step {step}: this step along u₁ is too long to help."
                )
            elif self.reading.kind == "maximum":
                text = _("Gradient descent has still not moved by step {step}.")
        else:
            text = _("Gradient descent from here has a loss of {loss} at step {step}.")
        return text.format(loss=shown(self.run.losses[self.step], 3), step=f"{self.step:,}")

    def caption(self) -> str:
        kind = self.reading.kind
        verdict = _(_VERDICTS[kind]).format(
            norm=shown(np.hypot(*self.reading.gradient), 3), **self.eigenvalue_texts()
        )
        moves = kind in ("saddle", "maximum", "slope") or self.local.slides.any()
        if moves and self.step == 0 and self.run.last and not self.sliding:
            return self.with_hint(verdict, _("Press Play to run gradient descent from here."))
        return f"{verdict} {self._descent_sentence()}" if moves else verdict

    def facts(self) -> dict[str, Fact]:
        run = self.run
        return super().facts() | {
            "step": Fact(_("the step"), self.step),
            "descent_loss": Fact(_("the descent's loss now"), float(run.losses[self.step])),
            "final_loss": Fact(_("the descent's final loss"), float(run.losses[-1])),
            "end": Fact(_("where the descent ends"), tuple(run.points[-1].tolist())),
            "status": Fact(_("how the descent ends"), run.verdict.status),
            "distance": Fact(
                _("how far the descent moves"), float(np.hypot(*(run.points[-1] - run.points[0])))
            ),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        if (found := self.found) is None:
            return {}
        x, y = parse(found.formula).labels
        columns: dict[str, Any] = {x: found.at[:, 0], y: found.at[:, 1], "L": found.values}
        columns[_("kind")] = [_(NAMES[kind]) for kind in found.kinds.tolist()]
        columns |= {"λ₁": found.eigenvalues[:, 0], "λ₂": found.eigenvalues[:, 1]}
        return columns

    def check(self) -> tuple[str, bool]:
        found = self.found
        holds = found is not None and found.eigenvalues.tolist() == [[-2, 2]] and len(found.curves) == 2
        return _("one saddle with eigenvalues −2 and 2, and two curves of minima"), holds
