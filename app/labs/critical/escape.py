"""Five ways of meeting a saddle, from one start."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt

from app.labs.critical.base import TIPS, PlayingView
from app.labs.critical.blocks import stack
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.overlays import Shape, Trail
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.critical.results import Descents

NOISE = N_("ξ is a fresh random vector at each step, like the error in a small batch's gradient.")
MOMENTUM = N_("The movement m keeps the share λ of itself at each step. This λ is not an eigenvalue.")
NEWTON = N_(
    "Newton's method heads for where g = 0, whatever kind of point that is. It has a rate η of its own."
)
SLIDE = N_(
    "Where an eigenvalue is negative, it tries a step s each way along the eigenvector u, and takes "
    "the lowest."
)


class Method(NamedTuple):
    title: str
    rule: str
    tip: str
    colour: int
    head: Shape
    sign: str
    style: Qt.PenStyle


METHODS = {
    "gd": Method(N_("Gradient descent"), r"\theta - \eta g", TIPS["lr"], 0, "circle", "●", SOLID),
    "noise": Method(N_("With noise"), r"\theta - \eta (g + \xi)", NOISE, 3, "square", "■", SOLID),
    "momentum": Method(
        N_("Momentum"), r"\theta + m, \; m \leftarrow \lambda m - \eta g", MOMENTUM, 4, "triangle", "▲", SOLID
    ),
    "eigenvector": Method(
        N_("Eigenvector step"),
        r"\arg\min L \{\theta - \eta g, \theta \pm s u\}",
        SLIDE,
        5,
        "star",
        "★",
        SOLID,
    ),
    "newton": Method(N_("Newton"), r"\theta - \eta H^{+} g", NEWTON, 6, "plus", "✚", DASHED),
}


class EscapeView(PlayingView):
    name, title = "escape", N_("Escape")
    opens_on, prefers_map = "near-saddle", True
    local: Descents

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage, rows=2)
        self.chart = Chart(_("step"), _("loss L"))
        stage.add("loss", _("The loss of each"), self.chart, 0, 1)
        self.card = Equation(19, 150, tabular=True, card=True)
        stage.add("equation", "", self.card, 1, 1, pinned=True)
        stage.share(rows=(1, 0), columns=(4, 5))
        self.add_controls(inspector)
        inspector.slider("noise", _("size of the noise ξ"), 0.001, 10.0, log=True, tip=_(NOISE))
        inspector.slider("momentum", _("momentum λ"), 0.0, 0.99, tip=_(MOMENTUM))
        self.add_probe_controls(inspector)
        more = inspector.fold(_("Rates and steps"))
        self.add_descent_controls(more)
        more.slider("newton_lr", _("Newton's rate η"), 0.01, 1.0, log=True, tip=_(NEWTON))
        more.number("seed", _("seed of the noise"))

    @property
    def _point(self) -> str:
        return _("the maximum") if self.local.is_maximum else _("the saddle")

    def _colour(self, name: str) -> str:
        return theme.now.series[METHODS[name].colour]

    def _escaped(self, frame: int) -> list[str]:
        """Those that are out by this frame, the first first."""
        steps = {
            name: step for name, step in self.local.escaped.items() if step is not None and step <= frame
        }
        return sorted(steps, key=steps.__getitem__)

    def _outcome(self, name: str) -> str:
        run = self.local.runs[name]
        if self.concealed:
            return ""
        if name in self._escaped(self.frame):
            return _("out at step {step}").format(step=f"{self.local.escaped[name]:,}")
        return run.verdict.label if self.frame >= run.last else ""

    def draw_results(self) -> None:
        runs, saddle, future = self.local.runs, self.local.saddle, not self.concealed
        self.draw_surface(
            Trail(run.points, self._colour(name), min(self.frame, run.last), 2.5, METHODS[name].head)
            for name, run in runs.items()
        )
        with self.chart.drawing(x=(0, self.frames() - 1), y=self.local.loss_range if future else None):
            if saddle is not None and future:
                self.chart.rule(
                    "saddle",
                    y=self.local.saddle_loss,
                    style=DOTTED,
                    label=_("the height of {point}").format(point=self._point),
                )
            for name, run in runs.items():
                losses = run.losses if future else run.losses[: self.frame + 1]
                self.chart.line(
                    name, None, losses, self._colour(name), style=METHODS[name].style, upto=self.frame
                )
        self.card.set_lines(
            *(
                [
                    Plain(f"{method.sign} {_(method.title)} ", self._colour(name), _(method.tip)),
                    Tex(rf"\theta \leftarrow {method.rule}", tip=_(method.tip)),
                    stack(Plain(self._outcome(name), self._colour(name)), least_width=7, depth=1),
                ]
                for name, method in METHODS.items()
            )
        )

    def marks(self) -> Sequence[Mark]:
        text = _("{name} is clear of {point}")
        return [
            Mark(step, text.format(name=_(METHODS[name].title), point=self._point), self._colour(name))
            for name, step in self.local.escaped.items()
            if step is not None
        ]

    def caption(self) -> str:
        local, out = self.local, self._escaped(self.frame)
        if local.saddle is None:
            return _(
                "No run meets a saddle from this start. Put the probe on one, or on the ridge that "
                "leads to one."
            )
        held = [
            name for name, run in local.runs.items() if name not in out and run.verdict.status == "saddle"
        ]
        if not out:
            verdict = _("By step {step}, none has got clearly below {point} to stay.").format(
                step=f"{self.frame:,}", point=self._point
            )
        else:
            text = _(
                "{name} is the first to get clearly below {point}, at step {step}; {count} of 5 "
                "are out by now."
            )
            verdict = text.format(
                name=_(METHODS[out[0]].title),
                point=self._point,
                step=f"{local.escaped[out[0]]:,}",
                count=len(out),
            )
        if self.frame < self.frames() - 1:
            return verdict
        if lost := sum(run.verdict.status == "diverged" for run in local.runs.values()):
            verdict += " " + _("Runs that have diverged: {count}.").format(count=lost)
        if "momentum" in held and local.reading.is_critical:
            reason = _("Exactly on it g = 0, so even momentum has nothing to build on.")
        elif "newton" in held and not local.reading.is_critical:
            reason = _("Newton's method is drawn in and stays, because it seeks any point where g = 0.")
        else:
            return verdict
        return f"{verdict} {reason}"

    def facts(self) -> dict[str, Fact]:
        facts, out = super().facts(), self._escaped(self.frames())
        facts["step"] = Fact(_("the step"), self.frame)
        facts["first_out"] = Fact(_("the first to escape"), out[0] if out else "none")
        facts["escaped_count"] = Fact(_("how many escape"), len(out))
        for name, run in self.local.runs.items():
            step = self.local.escaped.get(name)
            found: dict[str, tuple[str, Any]] = {
                "escape_step": (
                    _("{name}: the step at which it escapes"),
                    math.inf if step is None else step,
                ),
                "status": (_("{name}: how it ends"), run.verdict.status),
                "loss": (_("{name}: the loss now"), float(run.losses[min(self.frame, run.last)])),
                "final_loss": (_("{name}: the final loss"), float(run.losses[-1])),
                "end": (_("{name}: where it ends"), tuple(run.points[-1].tolist())),
            }
            for key, (label, value) in found.items():
                facts[f"{name}_{key}"] = Fact(label.format(name=_(METHODS[name].title)), value)
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, Any] = {_("step"): range(self.frames())}
        for name, run in self.local.runs.items():
            missing = [None] * (self.frames() - 1 - run.last)
            for symbol, values in zip(
                (*parse(self.reading.formula).labels, "L"), (*run.points.T, run.losses), strict=True
            ):
                columns[f"{_(METHODS[name].title)} {symbol}"] = [*values.tolist(), *missing]
        return columns
