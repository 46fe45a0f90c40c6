"""The race itself: the surface in 3D and from above, and two charts."""

import math
from collections.abc import Iterator
from functools import partial

from PySide6.QtGui import QAction

from app.labs.race import rule
from app.labs.race.base import RacingView
from app.labs.race.charts import RaceChart
from app.system import opengl
from app.view.inspector import Inspector
from app.view.racer_legend import Legend
from app.view.stage import Stage
from app.view.surface_pair import SurfacePair
from app.widgets.text.equation import Equation
from app.widgets.text.labels import label
from compute.core.i18n import N_, _
from compute.optimizers.names import differences
from compute.surfaces.scene import SURFACE


class RaceView(RacingView):
    title = N_("Race")

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        # With no 3D view, the map takes the left half and the charts share the right.
        flat = not opengl.available()
        self.pair = SurfacePair(self, stage, rows=1 + flat, spans=(1, 1 - flat), click_moves="start")
        self.pair.dragged.connect(self.move_start)
        self.charts = [
            RaceChart(self, stage, f"chart{n + 1}", *((n, 1) if flat else (1, n))) for n in range(2)
        ]
        for column, chart in enumerate(self.charts):
            chart.offer_choice().triggered.connect(partial(self._choose_chart, column))
        self.legend = Legend()
        stage.add("legend", "", self.legend, 2, 0, 1, 2, pinned=True)
        low = 38 if self.tab.mode.bare else 28  # In a figure the charts name their axes.
        stage.share(rows=(1, 1, 0) if flat else (100 - low, low, 0), columns=(11, 9) if flat else (1, 1))
        yield
        stage.share_when_low({"surface": 1, "map": 1, "chart1 chart2": 1})
        self.add_racers(inspector)
        card = self.add_rule(inspector)
        self.step_title = card.add(label(role="muted"))
        self.terms = card.add(Equation(16, tabular=True))
        if not self.presenting:
            card.toggle("view.arrows", _("Draw these as arrows"))
        yield
        self.add_setup(inspector)

    def _choose_chart(self, column: int, action: QAction) -> None:
        self.edit({f"view.charts.{column}": action.data()})

    @property
    def can_draw_early(self) -> bool:
        return self.now.get(SURFACE) is not None

    def draw_early(self) -> None:
        self.pair.set_surface(self.now[SURFACE])

    def draw(self) -> None:
        if self.unchanged():
            return
        view, step = self.scene.view, self.this_step()
        self.pair.set_surface(self.now[SURFACE])
        for canvas in self.pair.canvases:
            canvas.set_overlays("race", self.trails(named=canvas is self.pair.map and not view.arrows))
        shown = rule.StepArrows(self.now.run, *step) if step and view.arrows else None
        arrows, note = shown.drawn(self.scene.domain) if shown else ([], "")
        self.pair.map.set_overlays("arrows", arrows)
        if note:
            self.stage.panels["map"].set_title(_("From above: {note}").format(note=note))
        else:
            self.stage.panels["map"].set_title(_("From above"), _("click to move the start"))
        for chart, kind in zip(self.charts, view.charts, strict=True):
            chart.show_race(kind)
        if self.fresh("legend", racers := [run.racer for run in self.now.paths.runs]):
            named = zip(self.now.names, racers, strict=True)
            self.legend.show_texts([", ".join([name, *differences(racer, racers)]) for name, racer in named])
        self.show_readings()
        self.show_rule()
        title = (
            _("From step {step} to {next}").format(step=f"{step[0]:,}", next=f"{step[0] + 1:,}")
            if step
            else ""
        )
        self.step_title.setText(title)
        self.terms.set_lines(*rule.term_lines(self.now.run.terms(*step), 3) if step else ())

    def caption(self) -> str:
        return super().caption().replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")

    def check(self) -> tuple[str, bool]:
        # Himmelblau's function has a minimum at (−3.779310, −3.283186).
        distance = math.dist(self.now.paths.runs[1].points[-1], (-3.779310, -3.283186))
        return _("Momentum ends at a known minimum of Himmelblau's function"), distance < 0.01
