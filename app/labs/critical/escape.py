"""Five ways of meeting a saddle, from one start."""

from typing import Any, NamedTuple

from PySide6.QtCore import Qt

from app.labs.critical.base import TIPS, CriticalView
from app.labs.critical.blocks import stack
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.overlays import Shape, Trail
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.critical.facts import EscapeReadout
from compute.labs.critical.results import METHODS
from compute.labs.critical.scene import ESCAPE
from compute.runs.results import Run

NOISE = N_("ξ is a fresh random vector at each step, like the error in a small batch's gradient.")
MOMENTUM = N_("Each step keeps the fraction λ of the previous movement m. This λ is not an eigenvalue.")
NEWTON = N_("Newton's method moves towards a point where g = 0, of any kind. It has its own learning rate η.")
SLIDE = N_(
    "Where an eigenvalue is negative, this method also tries a step of length s in both "
    "directions along its eigenvector u. It takes the step with the lowest loss."
)


class Style(NamedTuple):
    rule: str
    tip: str
    colour: int
    head: Shape
    sign: str
    line: Qt.PenStyle = SOLID


STYLES = {
    "gd": Style(r"\theta - \eta g", TIPS["lr"], 0, "circle", "●"),
    "noise": Style(r"\theta - \eta (g + \xi)", NOISE, 3, "square", "■"),
    "momentum": Style(r"\theta + m, \; m \leftarrow \lambda m - \eta g", MOMENTUM, 4, "triangle", "▲"),
    "eigenvector": Style(r"\arg\min L \{\theta - \eta g, \theta \pm s u\}", SLIDE, 5, "star", "★"),
    "newton": Style(r"\theta - \eta H^{+} g", NEWTON, 6, "plus", "✚", DASHED),
}


def _colour(method: str) -> str:
    return theme.now.series[STYLES[method].colour]


class EscapeView(CriticalView):
    now: EscapeReadout
    title, opens_on, prefers_map = N_("Escape a saddle"), "near-saddle", True
    words = {
        "no_saddle": N_(
            "No method meets a saddle from this start. Put the probe on a saddle, or on the ridge "
            "that leads to one."
        ),
        "none_out": N_("By step {step}, no method has gone clearly below {point} and stayed there."),
        "first_out": N_(
            "{name} is the first to go clearly below {point}, at step {step}. So far {count} of "
            "the 5 methods have escaped."
        ),
        "diverged": N_("Methods that have diverged: {count}."),
        "momentum_held": N_("Exactly at this point g = 0, so even momentum never starts to move."),
        "newton_held": N_(
            "Newton's method moves to this point and stays, because it seeks any point where g = 0."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage, rows=2)
        self.chart = Chart(_("step"), _("loss L"))
        stage.add("loss", _("The loss of each method"), self.chart, 0, 1)
        self.card = Equation(19, 150, tabular=True, card=True)
        stage.add("equation", "", self.card, 1, 1, pinned=True)
        stage.share(rows=(1, 0), columns=(4, 5))
        self.add_controls(inspector)
        inspector.slider("noise", _("size of the noise ξ"), 0.001, 10.0, log=True, tip=_(NOISE))
        inspector.slider("momentum", _("momentum λ"), 0.0, 0.99, tip=_(MOMENTUM))
        self.add_probe_controls(inspector)
        more = inspector.fold(_("Learning rates and steps"))
        self.add_descent_controls(more)
        more.slider("newton_lr", _("Newton's rate η"), 0.01, 1.0, log=True, tip=_(NEWTON))
        more.number("seed", _("seed of the noise"))

    def _line(self, name: str, run: Run) -> Line:
        style, outcome = STYLES[name], run.verdict.label if self.frame >= run.last else ""
        if name in self.now.out_by(self.frame):
            outcome = _("escaped at step {step}").format(step=f"{self.now[ESCAPE].escaped[name]:,}")
        return [
            Plain(f"{style.sign} {_(METHODS[name])} ", _colour(name), _(style.tip)),
            Tex(rf"\theta \leftarrow {style.rule}", tip=_(style.tip)),
            stack(Plain("" if self.concealed else outcome, _colour(name)), least_width=7, depth=1),
        ]

    def draw_results(self) -> None:
        descents, future = self.now[ESCAPE], not self.concealed
        self.draw_surface(
            Trail(run.points, _colour(name), min(self.frame, run.last), 2.5, STYLES[name].head)
            for name, run in descents.runs.items()
        )
        with self.chart.drawing(x=(0, self.frames() - 1), y=descents.loss_range if future else None):
            if descents.saddle is not None and future:
                label = _("the loss at {point}").format(point=self.now.point)
                self.chart.rule("saddle", y=descents.saddle_loss, style=DOTTED, label=label)
            for name, run in descents.runs.items():
                losses = run.losses if future else run.losses[: self.frame + 1]
                self.chart.line(name, None, losses, _colour(name), style=STYLES[name].line, upto=self.frame)
        self.card.set_lines(*(self._line(name, run) for name, run in descents.runs.items()))

    def marks(self) -> list[Mark]:
        text = _("{name} escapes from {point}")
        return [
            Mark(step, text.format(name=_(METHODS[name]), point=self.now.point), _colour(name))
            for name, step in self.now[ESCAPE].escaped.items()
        ]

    def table(self) -> dict[str, Any]:
        columns: dict[str, Any] = {_("step"): range(self.frames())}
        symbols = *parse(self.now.reading.formula).labels, "L"
        for name, run in self.now[ESCAPE].runs.items():
            missing = [None] * (self.frames() - 1 - run.last)
            for symbol, values in zip(symbols, (*run.points.T, run.losses), strict=True):
                columns[f"{_(METHODS[name])} {symbol}"] = [*values.tolist(), *missing]
        return columns

    def stated(self) -> tuple[str, ...]:
        return "lr", "noise", "momentum", "stride", "newton_lr"
