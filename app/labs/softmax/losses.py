"""Squared error and cross-entropy as twin surfaces, descended from one start."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.labs.softmax.common import SYMBOLS
from app.system import opengl
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls
from app.view.stage import Stage
from app.view.surface_pair import follow_scene, show_surface
from app.view.view import Mark, View
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Curve, Handle, Overlay, Trail
from app.widgets.surface.view3d import SurfaceView3D
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown
from compute.labs.softmax.results import LossRun
from compute.labs.softmax.scene import LOSSES, SoftmaxScene
from compute.network.model import Loss
from compute.runs.results import VERDICT_WORDS

TITLES = {"squared": N_("Squared error"), "cross_entropy": N_("Cross-entropy")}
LATEX = {
    "squared": r"L = \Sigma_i\, (\hat{y}_i - y'_i)^2",
    "cross_entropy": r"L = {-}\Sigma_i\, \hat{y}_i \ln y'_i",
}


def colour_of(loss: Loss) -> str:
    return theme.now.series[3 if loss == "squared" else 2]


class Twin(QWidget):
    """One loss: its formula over its surface, in 3D or from above."""

    def __init__(self) -> None:
        super().__init__()
        self.equation = Equation(19, height=30)
        self.map = ContourMap()
        self.solid = SurfaceView3D() if opengl.available() else None
        self.canvases: list[Canvas] = [self.solid, self.map] if self.solid else [self.map]
        self.canvas = self.canvases[0]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.equation, *self.canvases):
            column.addWidget(widget, int(widget is not self.equation))

    def look(self, from_above: bool) -> None:
        self.canvas = self.canvases[-1 if from_above else 0]
        for canvas in self.canvases:
            canvas.setVisible(canvas is self.canvas)


class LossesView(View[SoftmaxScene]):
    name, title, needs = "losses", N_("Two losses"), ("surfaces", "duel")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.twins = {loss: Twin() for loss in LOSSES}
        for column, (loss, twin) in enumerate(self.twins.items()):
            stage.add(loss, _(TITLES[loss]), twin, 0, column)
            for canvas in twin.canvases:
                canvas.click_moves = "start"
                canvas.dragged.connect(lambda _name, x, y: self.edit({"start": (x, y)}))
                follow_scene(self, canvas)
        first, second = (twin.solid for twin in self.twins.values())
        if first and second:
            first.link(second)
        self.probability = Chart(_("step"), "y′₁", log_x=True)
        self.gradient = Chart(_("step"), "‖g‖", log_x=True, log_y=True)
        stage.add("probability", _("Probability of the right class"), self.probability, 1, 0)
        stage.add("gradient", _("Size of the gradient"), self.gradient, 1, 1)
        stage.share(rows=(2, 1), columns=(1, 1))
        inspector.add(OptimizerControls(self, "racer", rates=(1e-3, 100.0)))
        inspector.slider("steps", _("steps"), 10, 100_000, log=True)
        if opengl.available():
            inspector.toggle("view.from_above", _("see from above"))
        more = inspector.fold(_("Start and third class"))
        more.number("start.0", _("start y₁"), tip=_(SYMBOLS))
        more.number("start.1", _("start y₂"), tip=_(SYMBOLS))
        more.number("third_logit", _("fixed logit y₃"), tip=_(SYMBOLS))
        more.note(_("The right class is the first: the target ŷ is (1, 0, 0)."))

    def arrange(self) -> None:
        for twin in self.twins.values():
            twin.look(self.scene.view.from_above)

    @property
    def descents(self) -> dict[Loss, LossRun]:
        return self.result("duel").descents

    @property
    def steps(self) -> tuple[int, ...]:
        return self.result("duel").timeline

    @property
    def step(self) -> int:
        return self.steps[self.frame]

    def frames(self) -> int:
        return len(self.steps)

    def opening_frame(self) -> int:
        """The moment at which the quicker of the two gets there."""
        return min((mark.frame for mark in self.marks()), default=self.frames() - 1)

    def frames_per_second(self) -> float:
        return 20

    def frame_label(self) -> str:
        return _("step {step} / {steps}").format(step=f"{self.step:,}", steps=f"{self.steps[-1]:,}")

    def marks(self) -> Sequence[Mark]:
        text = _("{loss}: the right class passes ½")
        return [
            Mark(self.steps.index(each.crossing), text.format(loss=_(TITLES[loss])), colour_of(loss))
            for loss, each in self.descents.items()
            if each.crossing is not None
        ]

    def draw(self) -> None:
        scene, surfaces = self.scene, self.result("surfaces")
        if self.fresh("border", surfaces):
            bottom, top = surfaces["squared"].domain[1]
            second = np.linspace(bottom, top, 60)
            self._border = np.column_stack(
                [np.logaddexp(second, self.scene_of("surfaces").third_logit), second]
            )
        for loss, twin in self.twins.items():
            run, colour = self.descents[loss], colour_of(loss)
            at = run.row(self.step)
            overlays: list[Overlay] = [
                Curve(self._border, theme.now.muted, 1.5, dashed=True, label="y′₁ = ½"),
                Trail(run.points, colour, at, width=4, future=not self.concealed),
                Handle("start", scene.start, theme.now.ink, _("start")),
            ]
            show_surface(self, twin.canvas, surfaces[loss])
            twin.canvas.set_overlays("run", overlays)
            norm = "?" if self.concealed else shown(run.gradient_norms[at], 3, steady=True)
            twin.equation.set_lines(
                [
                    Tex(LATEX[loss], colour, _(SYMBOLS)),
                    Plain(f"= {shown(run.losses[at], 3, steady=True)}", colour),
                    Plain(f"  ‖g‖ = {norm}", "", _("The length of the gradient with respect to y₁ and y₂.")),
                ]
            )
        if self.fresh("charts", self.descents, self.step):
            self._draw_charts()

    def _draw_charts(self) -> None:
        span = 1, max(self.steps[-1], 10)
        with self.probability.drawing(x=span, y=(-0.05, 1.05)):
            self.probability.rule("half", y=0.5, style=DOTTED)
            for loss, run in self.descents.items():
                self._line(self.probability, loss, run.probabilities)
                crossing = run.crossing
                if crossing and not self.concealed:
                    text = ngettext("{count} step", "{count} steps", crossing).format(count=f"{crossing:,}")
                    left = crossing**4 > span[1] if loss == "squared" else crossing**4 > span[1] ** 3
                    anchor = 1.08 if left else -0.12, 0.95 if loss == "squared" else 0.05
                    self.probability.points(f"{loss} crossing", [crossing], [0.5], colour_of(loss))
                    self.probability.text(f"{loss} text", crossing, 0.5, text, colour_of(loss), anchor, 16)
            self.probability.rule("now", x=max(self.step, 1))
        with self.gradient.drawing(x=span):
            for loss, run in self.descents.items():
                self._line(self.gradient, loss, run.gradient_norms)
            self.gradient.rule("now", x=max(self.step, 1))

    def _line(self, chart: Chart, loss: Loss, values: np.ndarray) -> None:
        """From step 1, since a log axis has no 0."""
        run, style = self.descents[loss], DASHED if loss == "squared" else SOLID
        rows = slice(1, run.row(self.step) + 1 if self.concealed else None)
        chart.line(loss, run.steps[rows], values[rows], colour_of(loss), style=style)

    def caption(self) -> str:
        for loss, descent in self.descents.items():
            if descent.verdict.status == "diverged":
                return _(VERDICT_WORDS[(said := descent.verdict.situation(_(TITLES[loss]))).name]).format(
                    **said.evidence
                )
        squared, cross = (self.descents[loss] for loss in LOSSES)
        numbers = {
            "squared": f"{squared.crossing or 0:,}",
            "cross": f"{cross.crossing or 0:,}",
            "steps": f"{self.steps[-1]:,}",
            "flat": shown(squared.gradient_norms[0], 2),
            "steep": shown(cross.gradient_norms[0], 2),
        }
        if squared.crossing == 0:
            text = _(
                "The right class starts above ½, so neither loss has far to go. "
                "Try a start at the upper left."
            )
        elif squared.crossing is None and cross.crossing is None:
            text = _("By step {steps} neither loss has brought the right class above ½.")
        elif squared.crossing is None:
            text = _(
                "The right class passes ½ at step {cross} on cross-entropy, but not by step {steps} "
                "on squared error, whose gradient at the start is {flat} against {steep}."
            )
        elif cross.crossing is None:
            text = _(
                "The right class passes ½ at step {squared} on squared error, "
                "but not by step {steps} on cross-entropy."
            )
        elif squared.crossing > 2 * cross.crossing:
            text = _(
                "The right class passes ½ at step {cross} on cross-entropy and at step {squared} "
                "on squared error, whose gradient at the start is only {flat} against {steep}."
            )
        else:
            text = _(
                "Here squared error keeps up: the right class passes ½ at step {squared} on it, "
                "and at step {cross} on cross-entropy."
            )
        return text.format(**numbers)

    def facts(self) -> dict[str, Fact]:
        facts = {"step": Fact(_("the step"), self.step)}
        for loss, each in self.descents.items():
            at = each.row(self.step)
            found: dict[str, tuple[str, Any]] = {
                "steps": (
                    _("{loss}: steps until the right class passes ½"),
                    np.inf if each.crossing is None else each.crossing,
                ),
                "point": (_("{loss}: the logits y₁ and y₂ now"), tuple(each.points[at].tolist())),
                "loss": (_("{loss}: the loss now"), float(each.losses[at])),
                "probability": (
                    _("{loss}: the probability of the right class now"),
                    float(each.probabilities[at]),
                ),
                "gradient_norm": (_("{loss}: the size of the gradient now"), float(each.gradient_norms[at])),
                "start_loss": (_("{loss}: the loss at the start"), float(each.losses[0])),
                "start_gradient_norm": (
                    _("{loss}: the size of the gradient at the start"),
                    float(each.gradient_norms[0]),
                ),
                "final_probability": (
                    _("{loss}: the final probability of the right class"),
                    float(each.probabilities[-1]),
                ),
            }
            for name, (label, value) in found.items():
                facts[f"{loss}_{name}"] = Fact(label.format(loss=_(TITLES[loss])), value)
        crossed = {loss: each.crossing for loss, each in self.descents.items() if each.crossing is not None}
        quickest = [loss for loss, step in crossed.items() if step == min(crossed.values())]
        facts["quicker"] = Fact(
            _("the loss that gets there first"), quickest[0] if len(quickest) == 1 else "neither"
        )
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, Any] = {_("step"): self.steps}
        for loss, each in self.descents.items():
            rows, reached = [each.row(step) for step in self.steps], np.array(self.steps) <= each.steps[-1]
            values = (*each.points.T, each.probabilities, each.losses, each.gradient_norms)
            for symbol, column in zip(("y₁", "y₂", "y′₁", "L", "‖g‖"), values, strict=True):
                columns[f"{_(TITLES[loss])} {symbol}"] = np.where(reached, column[rows], np.nan)
        return columns

    def check(self) -> tuple[str, bool]:
        crossings = tuple(each.crossing for each in self.descents.values())
        return _("cross-entropy takes 7 steps and squared error 24,859"), crossings == (24_859, 7)
