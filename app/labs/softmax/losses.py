"""Squared error and cross-entropy as twin surfaces, descended from one start."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.labs.softmax.symbols import SYMBOLS
from app.system import opengl
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls
from app.view.racer_legend import Entry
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
from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown
from compute.labs.softmax.facts import LOSS_TITLES, LossesReadout
from compute.labs.softmax.results import Duel
from compute.labs.softmax.scene import DUEL, LOSSES, SURFACES, SoftmaxScene
from compute.network.model import Loss
from compute.runs.results import VERDICT_WORDS

LATEX = {
    "squared": r"L = \Sigma_i\, (\hat{y}_i - y'_i)^2",
    "cross_entropy": r"L = {-}\Sigma_i\, \hat{y}_i \ln y'_i",
}


def colour_of(loss: Loss) -> str:
    return theme.now.series[3 if loss == "squared" else 2]


class LossPanel(QWidget):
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
    now: LossesReadout
    title = N_("Compare two losses")
    words = {
        **VERDICT_WORDS,
        "starts_above": N_(
            "The probability of the right class is already above ½ at the start. Try a start at "
            "the upper left."
        ),
        "neither_passes": N_(
            "By step {steps}, neither loss has raised the probability of the right class above ½."
        ),
        "only_cross_entropy": N_(
            "The right class's probability passes ½ at step {cross} with cross-entropy, but not by "
            "step {steps} with squared error. Their gradients at the start are {steep} and {flat}."
        ),
        "only_squared": N_(
            "The right class's probability passes ½ at step {squared} with squared error, but not "
            "by step {steps} with cross-entropy."
        ),
        "squared_lags": N_(
            "The right class's probability passes ½ at step {cross} with cross-entropy, and at "
            "step {squared} with squared error. Their gradients at the start are {steep} and only "
            "{flat}."
        ),
        "squared_no_slower": N_(
            "Here squared error is no slower. The right class's probability passes ½ at step "
            "{squared} with it, and at step {cross} with cross-entropy."
        ),
        "squared_keeps_up": N_(
            "Here squared error is not far behind. The right class's probability passes ½ at step "
            "{squared} with it, and at step {cross} with cross-entropy."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.twins = {loss: LossPanel() for loss in LOSSES}
        for column, (loss, twin) in enumerate(self.twins.items()):
            stage.add(loss, _(LOSS_TITLES[loss]), twin, 0, column)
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
        stage.share_when_low(dict.fromkeys([*LOSS_TITLES, "probability gradient"], 1))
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

    def frames_per_second(self) -> float:
        return 20

    def frame_label(self) -> str:
        last = self.now[DUEL].timeline[-1]
        return _("step {step} / {steps}").format(step=f"{self.now.step:,}", steps=f"{last:,}")

    def marks(self) -> Sequence[Mark]:
        text, timeline = _("{loss}: the right class passes ½"), self.now[DUEL].timeline
        return [
            Mark(timeline.index(step), text.format(loss=_(LOSS_TITLES[loss])), colour_of(loss))
            for loss, step in self.now.crossings.items()
        ]

    def draw(self) -> None:
        surfaces, duel, step = self.now[SURFACES], self.now[DUEL], self.now.step
        if self.fresh("border", surfaces):
            second = np.linspace(*surfaces["squared"].domain[1], 60)
            first = np.logaddexp(second, self.now.scene_of(SURFACES).third_logit)
            self._border = np.column_stack([first, second])
        for loss, twin in self.twins.items():
            run, colour = duel.descents[loss], colour_of(loss)
            at = run.row(step)
            overlays: list[Overlay] = [
                Curve(self._border, theme.now.muted, 1.5, dashed=True, label="y′₁ = ½"),
                Trail(run.points, colour, at, width=4, future=not self.concealed),
                Handle("start", self.scene.start, theme.now.ink, _("start")),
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
        if self.fresh("charts", duel, step, self._needs_legend):
            self._draw_charts(duel, step)

    @property
    def _needs_legend(self) -> bool:
        """Beside the surfaces, their titles name the two colours."""
        return self.stage.panels["squared"].isHidden()

    def _draw_charts(self, duel: Duel, step: int) -> None:
        span = 1, max(duel.timeline[-1], 10)
        with self.probability.drawing(x=span, y=(-0.05, 1.05), legend="top left"):
            self.probability.rule("half", y=0.5, style=DOTTED)
            for loss, run in duel.descents.items():
                self._line(self.probability, loss, run.probabilities)
                crossing = run.crossing
                if crossing and not self.concealed:
                    text = ngettext("{count} step", "{count} steps", crossing).format(count=f"{crossing:,}")
                    left = crossing**4 > span[1] if loss == "squared" else crossing**4 > span[1] ** 3
                    anchor = 1.08 if left else -0.12, 0.95 if loss == "squared" else 0.05
                    self.probability.points(f"{loss} crossing", [crossing], [0.5], colour_of(loss))
                    self.probability.text(f"{loss} text", crossing, 0.5, text, colour_of(loss), anchor, 16)
            self.probability.rule("now", x=max(step, 1))
        with self.gradient.drawing(x=span):
            for loss, run in duel.descents.items():
                self._line(self.gradient, loss, run.gradient_norms)
            self.gradient.rule("now", x=max(step, 1))

    def _line(self, chart: Chart, loss: Loss, values: np.ndarray) -> None:
        """From step 1, since a log axis has no 0."""
        run, style = self.now[DUEL].descents[loss], DASHED if loss == "squared" else SOLID
        rows = slice(1, run.row(self.now.step) + 1 if self.concealed else None)
        label = _(LOSS_TITLES[loss]) if self._needs_legend else ""
        chart.line(loss, run.steps[rows], values[rows], colour_of(loss), style=style, label=label)

    def table(self) -> Mapping[str, Sequence[Any]]:
        steps = self.now[DUEL].timeline
        columns: dict[str, Any] = {_("step"): steps}
        for loss, each in self.now[DUEL].descents.items():
            rows, reached = [each.row(step) for step in steps], np.array(steps) <= each.steps[-1]
            values = (*each.points.T, each.probabilities, each.losses, each.gradient_norms)
            for symbol, column in zip(("y₁", "y₂", "y′₁", "L", "‖g‖"), values, strict=True):
                columns[f"{_(LOSS_TITLES[loss])} {symbol}"] = np.where(reached, column[rows], np.nan)
        return columns

    def check(self) -> tuple[str, bool]:
        crossings = tuple(self.now.crossings.values())
        return _("cross-entropy takes 7 steps and squared error 24,859"), crossings == (24_859, 7)

    def stated(self) -> tuple[str, ...]:
        return "racer", "start.0", "start.1", "third_logit"

    def figure_legend(self) -> list[Entry]:
        return [Entry("line", colour_of(loss), _(LOSS_TITLES[loss])) for loss in LOSSES]
