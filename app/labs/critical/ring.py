"""The loss on a small ring, which tells points apart when the Hessian cannot."""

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
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.critical.facts import RingReadout
from compute.labs.critical.scene import RING

_VERDICTS = NAMES | {
    "valley": N_("minimum"),
    "ridge": N_("maximum"),
    "slope": N_("slope"),
    "level": N_("level"),
    "too_flat": N_("too flat to judge"),
    "undefined": N_("not defined"),
}
_HANDLE = np.array([np.cos(0.4), np.sin(0.4)])


class RingView(CriticalView):
    now: RingReadout
    title, opens_on = N_("Loss around a point"), "monkey-saddle"
    words = {
        "minimum": N_("The loss is higher on the whole ring than at its centre, so this is a minimum."),
        "maximum": N_("The loss is lower on the whole ring than at its centre, so this is a maximum."),
        "saddle": plural_forms(
            "The ring is partly higher than its centre and partly lower, so this is a saddle with "
            "{count} way down.",
            "The ring is partly higher than its centre and partly lower, so this is a saddle with "
            "{count} ways down.",
        ),
        "valley": N_(
            "The ring is nowhere lower than its centre, so this is a minimum. It is equally low "
            "where a valley crosses it."
        ),
        "ridge": N_(
            "The ring is nowhere higher than its centre, so this is a maximum. It is equally high "
            "where a ridge crosses it."
        ),
        "slope": N_(
            "One side of the ring is higher than its centre and the other is lower, so this "
            "point is on a slope."
        ),
        "level": N_("The computed loss is exactly the same on the whole ring as at its centre."),
        "undefined": N_("The loss is undefined on part of the ring. Move the ring or make it smaller."),
        "too_flat": N_(
            "The loss is too flat here for the ring to judge: rounding error may hide a rise or a fall."
        ),
        "not_critical": N_("This is not a critical point: ‖g‖ = {norm}."),
        "too_wide": N_(
            "This ring is too large to tell the kind of point at its centre: it disagrees with g "
            "and H there. Make it smaller."
        ),
        "undecided": N_("With eigenvalues {low} and {high} the Hessian cannot decide."),
        "shrink_hint": N_("Shrink the ring to be sure."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.add_surface(stage)
        self.chart = Chart(_("angle around the ring"), _("L on the ring − L at the centre"))
        self.chart.set_ticks(x={angle: f"{angle}°" for angle in range(0, 361, 90)})
        stage.add("ring", _("The loss around the ring"), self.chart, 0, 1)
        self.add_card(stage, (6, 5))
        self.add_controls(inspector)
        inspector.slider(
            "radius", _("ring's radius"), 0.01, 2.0, log=True, read=lambda scene: scene.radius_used
        )
        self.add_probe_controls(inspector)

    def draw_results(self) -> None:
        ring, reading, look, arcs = self.now[RING], self.now.reading, theme.now, []
        with self.chart.drawing(x=(0, 360), y=None if self.concealed else with_headroom(ring.rises, 0)):
            self.chart.rule("centre", y=0)
            sides = (_("higher"), 1, look.accent, SOLID), (_("lower"), -1, look.bad, DASHED)
            for name, sign, colour, style in sides:
                if (own := sign * ring.rises > 0).any() and not self.concealed:
                    own = own | np.roll(own, 1) | np.roll(own, -1)
                    area, edge = sign * np.fmax(sign * ring.rises, 0), np.where(own, ring.rises, np.nan)
                    self.chart.band(f"{sign} band", ring.angles, 0 * ring.angles, area, colour)
                    self.chart.line(str(sign), ring.angles, edge, colour, 3.5, style, name)
                    arcs.append(
                        Curve(np.where(own[:, None], ring.points, np.nan), colour, 4, dashed=sign < 0)
                    )
        handle = Handle("radius", reading.at + ring.radius * _HANDLE, look.ink, shape="circle")
        self.draw_surface(arcs or [Curve(ring.points, look.ink, 2)], [handle])
        by_hessian = _(NAMES[reading.kind]) if reading.is_critical else _("does not apply")
        highest = Plain(self.hidden(shown(ring.rises.max(), 3)), look.accent)
        lowest = Plain(self.hidden(shown(ring.rises.min(), 3)), look.bad)
        self.write_card(
            *self.derivative_blocks(),
            stack(Plain(by_hessian), heading=_("the Hessian says"), least_width=8),
            stack(highest, lowest, heading=_("ring's highest and lowest"), least_width=9),
            stack(Plain(self.hidden(_(_VERDICTS[ring.shape]))), heading=_("the ring says"), least_width=7),
        )

    def table(self) -> dict[str, Any]:
        ring = self.now[RING]
        return {_("angle in degrees"): ring.angles, _("L on the ring − L at the centre"): ring.rises}

    def stated(self) -> tuple[str, ...]:
        return *super().stated(), "radius"
