"""Slices through the probe: the bottom of one slice may be the top of another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.critical.base import NO_DERIVATIVES, TIPS, CriticalView, with_headroom
from app.labs.critical.blocks import stack
from app.labs.critical.marks import bend_colour
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.overlays import Curve, Handle, Marker, Overlay
from app.widgets.text.equation import Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.critical.results import Slices

_NAMES = ("u₁", "u₂", "v")
_STYLES = (DASHED, DOTTED, SOLID)
_SHAPES = {
    "minimum": N_("a minimum of this slice"),
    "maximum": N_("a maximum of this slice"),
    "level": N_("this slice is level"),
    "slope": N_("on a slope of this slice"),
}


class SlicesView(CriticalView):
    name, title = "slices", N_("Slices")
    opens_on = "slices"
    local: Slices

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.chart = Chart(_("distance from the probe"), _("loss L"))
        stage.add("slices", _("The loss along each slice"), self.chart, 0, 1)
        self.add_card(stage, 88, 20)
        stage.share(rows=(1, 0), columns=(6, 5))
        self.add_controls(inspector)
        inspector.toggle("view.eigenvector_slices", _("slice along the eigenvectors too"))
        self.add_probe_controls(inspector)
        self.add_offset_controls(inspector, _("The direction v"))

    @property
    def on_show(self) -> Sequence[int]:
        return (0, 1, 2) if self.scene.view.eigenvector_slices and not self.concealed else (2,)

    def draw_results(self) -> None:
        local, at = self.local, np.array(self.reading.at)
        colours = *map(bend_colour, self.reading.eigenvalues), theme.now.ink
        headings = _("along the eigenvector u₁"), _("along the eigenvector u₂"), _("along your direction v")
        curves: list[Overlay] = []
        pieces = []
        with self.chart.drawing(y=with_headroom(*(local.slices[index].losses for index in self.on_show))):
            for index in self.on_show:
                each, name, colour = local.slices[index], _NAMES[index], colours[index]
                ends = at + np.outer(local.distances[[0, -1]], each.direction)
                curves += [Curve(ends, colour, 3, dashed=index < 2)]
                if index < 2:
                    curves += [Marker(ends[1], colour, label=name, size=3)]
                self.chart.line(name, local.distances, each.losses, colour, 3.5, _STYLES[index], name)
                symbol = f"{name}ᵀH{name}" + (f" = λ{name[1]}" if index < 2 else "")
                lines = (
                    Plain(f"{symbol} = {shown(each.curvature, 3)}", colour),
                    Plain(_(_SHAPES[each.shape]), colour),
                )
                pieces.append(
                    stack(*lines, heading=headings[index], tip=_(TIPS["eigenvalue"]), least_width=13)
                )
            self.chart.points("probe", [0], [self.reading.value], theme.now.ink, 13, hollow=True)
        handle = Handle("offset", at + local.offset, theme.now.ink, "v", "circle")
        self.draw_surface(curves, [handle])
        self.card.set_lines(self.loss_line(), pieces)

    def caption(self) -> str:
        kind, own = self.reading.kind, self.local.slices[2].shape
        if kind in NO_DERIVATIVES:
            return _(NO_DERIVATIVES[kind])
        if len(self.on_show) == 1:
            if own != "minimum":
                return _("Seen along v, the probe is not at a minimum.")
            hint = _("Drag v round: is it one in every slice?")
            return self.with_hint(_("Seen along v alone, the probe is at a minimum."), hint)
        if kind == "saddle" and own == "minimum":
            text = _(
                "Along v the probe looks like a minimum, but along u₁ the loss falls (λ₁ = {low}): "
                "the minimum of one slice is a saddle of the surface."
            )
        elif kind == "saddle":
            text = _(
                "A saddle is a maximum along u₁ and a minimum along u₂. Every other slice bends "
                "between {low} and {high}."
            )
        elif kind in ("minimum", "maximum"):
            text = _(
                "Every slice bends the same way here: its curvature lies between the eigenvalues "
                "{low} and {high}."
            )
        elif kind == "slope" and own == "minimum":
            text = _(
                "The probe is at the bottom of the slice along v, yet it is not even a critical "
                "point: other slices slope."
            )
        elif kind == "slope":
            text = _(
                "The probe is on a slope. The curvature of every slice lies between the eigenvalues "
                "{low} and {high}."
            )
        else:
            text = _(
                "An eigenvalue is zero, so straight slices may miss a way down that bends. The Ring "
                "view looks all round."
            )
        return text.format(**self.eigenvalue_texts())

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        for key, name, each in zip(("u1", "u2", "v"), _NAMES, self.local.slices, strict=True):
            facts[f"{key}_shape"] = Fact(
                _("what the probe is in the slice along {name}").format(name=name), each.shape
            )
            facts[f"{key}_curvature"] = Fact(
                _("the curvature along {name}").format(name=name), each.curvature
            )
            facts[f"{key}_slope"] = Fact(_("the slope along {name}").format(name=name), each.slope)
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, Any] = {_("distance"): self.local.distances}
        columns |= {name: each.losses for name, each in zip(_NAMES, self.local.slices, strict=True)}
        return columns
