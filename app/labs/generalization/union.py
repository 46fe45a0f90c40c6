"""The union bound as areas: a grid of draws and hypotheses, whose bad cells overlap row by row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QPainterPath

from app.labs.generalization.base import TIPS, DataView, add_sliders, explained
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from app.widgets.text.equation import Equation, Plain
from compute.core.i18n import N_, _
from compute.labs.generalization.facts import UnionReadout
from compute.labs.generalization.scene import OVERLAP


class UnionView(DataView):
    now: UnionReadout
    title, opens_on = N_("The union bound"), "union-bound"
    words = {
        "none_bad": N_(
            "The thresholds so far make none of these {draws} draws bad. A smaller N or ε makes "
            "bad draws more common."
        ),
        "sum_is_exact": N_(
            "{rows} of {draws} draws are bad so far, each due to only one threshold, so the sum is exact."
        ),
        "sum_overcounts": N_(
            "These {count} thresholds make {rows} of {draws} draws bad, but the sum counts {cells} "
            "cells. It counts a bad draw once for every h whose gap is above ε."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.grid = Chart(_("threshold h"), _("draw"))
        self.areas = Chart(_("thresholds so far"), _("share of the draws"))
        self.grid.y_axis.whole = self.areas.x_axis.whole = True
        self.equation = Equation(23, height=50, centred=True, card=True)
        stage.add("grid", _("Which draw is bad due to which h"), self.grid)
        stage.add("areas", _("Their sum, and their union"), self.areas, 0, 1)
        stage.add("equation", "", self.equation, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), (3, 2))
        inspector.button(_("Draw again"), lambda: self.edit(self.next_seed()), role="primary")
        add_sliders(inspector, "n", "epsilon", "hypotheses")
        self.add_more(inspector)

    def frames_per_second(self) -> float:
        return 4.0

    def frame_label(self) -> str:
        return _("thresholds: {count} / {total}").format(count=self.frame + 1, total=self.frames())

    def draw(self) -> None:
        self.source.draw()
        overlap, look, frame = self.now[OVERLAP], theme.now, self.frame
        cells, rows, draws = overlap.cells, overlap.rows, len(overlap.bad)
        self._draw_grid()
        sums, unions = np.pad(cells, (1, 0)) / draws, np.pad(rows, (1, 0)) / draws
        top = 1.3 * max(0.1, sums[frame + 1 if self.concealed else -1])
        with self.areas.drawing(x=(0, len(cells)), y=(0, top), legend="top left"):
            playing: dict[str, Any] = {"upto": frame + 1, "future": not self.concealed}
            self.areas.rule("certain", y=1.0, colour=look.faint)
            self.areas.line("sum", None, sums, look.series[3], 3, DASHED, _("sum of the columns"), **playing)
            label = _("union: bad due to any h")
            self.areas.line("union", None, unions, look.accent, 3, label=label, **playing)
        self.equation.set_lines(
            [
                explained(r"P(\mathrm{bad})", "epsilon", colour=look.accent),
                Plain("≤"),
                explained(r"\Sigma_h", "hypotheses", colour=look.series[3]),
                Plain(_("P(bad due to h)"), look.series[3], _(TIPS["epsilon"])),
                Plain(f"     {rows[frame]} / {draws}", look.accent),
                Plain("≤"),
                Plain(f"{cells[frame]} / {draws}", look.series[3]),
            ]
        )

    def _draw_grid(self) -> None:
        overlap, look, chart = self.now[OVERLAP], theme.now, self.grid
        draws, columns = overlap.bad.shape
        bad, wide = overlap.bad[:, : self.frame + 1], max(1.0, columns / 12)
        start = columns + 0.4 * wide  # Of the column for the union.
        named = np.unique(np.linspace(0, 0.85 * columns, 5).astype(int))
        ticks = {column + 0.5: f"{overlap.thresholds[column]:,}" for column in named}
        chart.set_ticks(x=ticks | {start + wide / 2: _("any h")})
        with chart.drawing(x=(0, start + wide), y=(0.5, draws + 0.5)):
            rows = np.flatnonzero(bad.any(axis=1)).tolist()
            cells = [(column + 0.04, row, 0.92) for row, column in np.argwhere(bad).tolist()]
            for name, colour, boxes in (
                ("rows", look.tint(look.accent, 0.14), [(0, row, start) for row in rows]),
                ("cells", QColor(look.series[3]), cells),
                ("union", QColor(look.accent), [(start, row, wide) for row in rows]),
            ):
                item, path = chart.item(name, pg.QtWidgets.QGraphicsPathItem), QPainterPath()
                for left, row, width in boxes:
                    path.addRect(left, row + 0.55, width, 0.9)
                item.setPath(path)
                item.setPen(pg.mkPen(None))
                item.setBrush(colour)
            chart.rule("so far", x=self.frame + 1, colour=look.muted)

    def table(self) -> Mapping[str, Sequence[Any]]:
        overlap = self.now[OVERLAP]
        columns = {
            f"h = {h}": bad.astype(int).tolist()
            for h, bad in zip(overlap.thresholds, overlap.bad.T, strict=True)
        }
        return {_("draw"): range(1, len(overlap.bad) + 1), **columns}

    def stated(self) -> tuple[str, ...]:
        return "n", "epsilon"
