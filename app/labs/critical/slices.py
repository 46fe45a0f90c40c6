"""Slices through the probe: the bottom of one slice may be the top of another."""

from typing import Any

import numpy as np

from app.labs.critical.base import TIPS, CriticalView, with_headroom
from app.labs.critical.blocks import stack
from app.labs.critical.marks import bend_colour
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.surface.overlays import Curve, Handle, Marker, Overlay
from app.widgets.text.equation import Plain
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.critical.facts import SLICE_NAMES, SlicesReadout
from compute.labs.critical.scene import SLICES

_STYLES = (DASHED, DOTTED, SOLID)
_SHAPES = {
    "minimum": N_("a minimum of this slice"),
    "maximum": N_("a maximum of this slice"),
    "level": N_("this slice is level"),
    "slope": N_("on a slope of this slice"),
}


class SlicesView(CriticalView):
    now: SlicesReadout
    title, opens_on = N_("Cross-sections"), "slices"
    words = {
        "none_along_v": N_("In the slice along v, the probe is not at a minimum."),
        "minimum_along_v": N_("In the slice along v, the probe is at a minimum."),
        "turn_hint": N_("Drag v to other directions. Is the probe at a minimum in every slice?"),
        "saddle_like_minimum": N_(
            "Along v the probe looks like a minimum, but along u₁ the loss falls (λ₁ = {low}). A "
            "minimum of one slice can be a saddle of the surface."
        ),
        "saddle": N_(
            "A saddle is a maximum along u₁ and a minimum along u₂. The curvature of every other "
            "slice is between {low} and {high}."
        ),
        "same_bend": N_(
            "Every slice curves the same way here. Its curvature is between the eigenvalues {low} and {high}."
        ),
        "slope_like_minimum": N_(
            "The probe is at the bottom of the slice along v, but it is not a critical point, "
            "because other slices have a slope there."
        ),
        "slope": N_(
            "The probe is on a slope. "
            "The curvature of every slice lies between the eigenvalues {low} and {high}."
        ),
        "zero_eigenvalue": N_(
            "An eigenvalue is zero, so straight slices may miss a curved way down. The view “Loss "
            "around a point” checks all around."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.chart = Chart(_("distance from the probe"), _("loss L"))
        stage.add("slices", _("The loss along each slice"), self.chart, 0, 1)
        self.add_card(stage, (6, 5))
        self.add_controls(inspector)
        inspector.toggle("view.eigenvector_slices", _("slice along the eigenvectors too"))
        self.add_probe_controls(inspector)
        self.add_offset_controls(inspector, _("The direction v"))

    def draw_results(self) -> None:
        local, at = self.now[SLICES], np.array(self.now.reading.at)
        colours = *map(bend_colour, self.now.reading.eigenvalues), theme.now.ink
        headings = _("along the eigenvector u₁"), _("along the eigenvector u₂"), _("along your direction v")
        on_show = (0, 1, 2) if self.scene.view.eigenvector_slices and not self.concealed else (2,)
        curves: list[Overlay] = []
        pieces, tip = [], _(TIPS["eigenvalue"])
        with self.chart.drawing(y=with_headroom(*(local.slices[index].losses for index in on_show))):
            for index in on_show:
                each, name, colour = local.slices[index], SLICE_NAMES[index], colours[index]
                ends = at + np.outer(local.distances[[0, -1]], each.direction)
                curves += [Curve(ends, colour, 3, dashed=index < 2)]
                if index < 2:
                    curves += [Marker(ends[1], colour, label=name, size=3)]
                self.chart.line(name, local.distances, each.losses, colour, 3.5, _STYLES[index], name)
                symbol = f"{name}ᵀH{name}" + (f" = λ{name[1]}" if index < 2 else "")
                bend = Plain(f"{symbol} = {shown(each.curvature, 3)}", colour)
                shape = Plain(_(_SHAPES[each.shape]), colour)
                pieces.append(stack(bend, shape, heading=headings[index], tip=tip, least_width=13))
            self.chart.points("probe", [0], [self.now.reading.value], theme.now.ink, 13, hollow=True)
        handle = Handle("offset", at + local.offset, theme.now.ink, "v", "circle")
        self.draw_surface(curves, [handle])
        self.write_card(*pieces)

    def table(self) -> dict[str, Any]:
        losses = {name: each.losses for name, each in zip(SLICE_NAMES, self.now[SLICES].slices, strict=True)}
        return {_("distance"): self.now[SLICES].distances, **losses}
