"""The loss on a small ring, which tells points apart when the Hessian cannot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.critical.base import CriticalView, with_headroom
from app.labs.critical.blocks import stack
from app.labs.critical.marks import NAMES
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.surface.overlays import Curve, Handle
from app.widgets.text.equation import Plain
from compute.core.facts import Fact
from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown
from compute.labs.critical.results import Ring

_SHAPES = {
    "minimum": (N_("minimum"), N_("The whole ring is higher than its centre: a minimum.")),
    "maximum": (N_("maximum"), N_("The whole ring is lower than its centre: a maximum.")),
    "saddle": (N_("saddle"), ""),
    "valley": (
        N_("minimum"),
        N_("The ring is nowhere lower than its centre, and level where a valley crosses it: a minimum."),
    ),
    "ridge": (
        N_("maximum"),
        N_("The ring is nowhere higher than its centre, and level where a ridge crosses it: a maximum."),
    ),
    "slope": (
        N_("slope"),
        N_("One side of the ring is higher than its centre and the other is lower: a slope."),
    ),
    "level": (N_("level"), N_("The whole ring is level with its centre, to the last digit.")),
    "undefined": (N_("not defined"), N_("The loss is not defined on all of the ring. Move it or shrink it.")),
}
_HANDLE = np.array([np.cos(0.4), np.sin(0.4)])


class RingView(CriticalView):
    name, title = "ring", N_("Ring")
    opens_on = "monkey-saddle"
    local: Ring

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.chart = Chart(_("angle round the ring"), _("L on the ring − L at the centre"))
        self.chart.set_ticks(x={angle: f"{angle}°" for angle in range(0, 361, 90)})
        stage.add("ring", _("Once round the ring"), self.chart, 0, 1)
        self.add_card(stage, 88, 20)
        stage.share(rows=(1, 0), columns=(6, 5))
        self.add_controls(inspector)
        inspector.slider(
            "radius", _("ring's radius"), 0.01, 2.0, log=True, read=lambda scene: scene.radius_used
        )
        self.add_probe_controls(inspector)

    def draw_results(self) -> None:
        ring, look = self.local, theme.now
        curves = [Curve(ring.points, look.ink, 2)]
        with self.chart.drawing(x=(0, 360), y=None if self.concealed else with_headroom(ring.rises, 0)):
            self.chart.rule("centre", y=0)
            sides = (_("higher"), 1, look.accent, SOLID), (_("lower"), -1, look.bad, DASHED)
            for name, sign, colour, style in sides:
                if (own := sign * ring.rises > 0).any() and not self.concealed:
                    own = own | np.roll(own, 1) | np.roll(own, -1)
                    self.chart.band(
                        f"{sign} band",
                        ring.angles,
                        0 * ring.angles,
                        sign * np.fmax(sign * ring.rises, 0),
                        colour,
                    )
                    self.chart.line(
                        str(sign), ring.angles, np.where(own, ring.rises, np.nan), colour, 3.5, style, name
                    )
                    curves.append(
                        Curve(np.where(own[:, None], ring.points, np.nan), colour, 4, dashed=sign < 0)
                    )
        handle = Handle("radius", self.reading.at + ring.radius * _HANDLE, look.ink, shape="circle")
        self.draw_surface(curves[1:] or curves, [handle])
        self._write()

    def _write(self) -> None:
        ring, reading = self.local, self.reading
        by_hessian = _(NAMES[reading.kind]) if reading.is_critical else _("does not apply")
        extremes = (
            Plain(self.hidden(shown(value, 3)), colour)
            for value, colour in ((ring.rises.max(), theme.now.accent), (ring.rises.min(), theme.now.bad))
        )
        self.card.set_lines(
            self.loss_line(),
            [
                *self.derivative_blocks(),
                stack(Plain(by_hessian), heading=_("the Hessian says"), least_width=8),
                stack(*extremes, heading=_("ring's highest and lowest"), least_width=9),
                stack(
                    Plain(self.hidden(_(_SHAPES[ring.shape][0]))), heading=_("the ring says"), least_width=7
                ),
            ],
        )

    def caption(self) -> str:
        ring, kind = self.local, self.reading.kind
        if (kind == "slope" and ring.shape not in ("slope", "undefined")) or (
            kind in ("minimum", "maximum", "saddle") and ring.shape not in (kind, "undefined")
        ):
            return _(
                "This ring is too wide to speak for its centre: it disagrees with g and H there. Shrink it."
            )
        if ring.shape == "saddle":
            verdict = ngettext(
                "The ring is partly higher than its centre and partly lower: a saddle with {count} way down.",
                "The ring is partly higher than its centre and partly lower: a saddle with {count} "
                "ways down.",
                ring.ways_down,
            ).format(count=ring.ways_down)
        else:
            verdict = _(_SHAPES[ring.shape][1])
        if kind != "degenerate":
            return verdict
        doubt = _("With eigenvalues {low} and {high} the Hessian cannot decide.")
        caption = f"{doubt.format(**self.eigenvalue_texts())} {verdict}"
        return self.with_hint(caption, _("Shrink the ring to be sure."))

    def facts(self) -> dict[str, Fact]:
        ring = self.local
        return super().facts() | {
            "radius": Fact(_("the ring's radius"), ring.radius),
            "ring_shape": Fact(_("what the ring shows"), ring.shape),
            "ways_down": Fact(_("the number of ways down"), ring.ways_down + (ring.shape == "maximum")),
            "highest": Fact(_("the ring's greatest rise"), float(ring.rises.max())),
            "lowest": Fact(_("the ring's least rise"), float(ring.rises.min())),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, Any] = {_("angle in degrees"): self.local.angles}
        columns |= {_("L on the ring − L at the centre"): self.local.rises}
        return columns
