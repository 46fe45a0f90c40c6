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
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.labs.generalization.results import Overlap


class UnionView(DataView):
    name, title, needs = "union", N_("The union bound"), ("overlap",)
    opens_on = "union-bound"

    @property
    def overlap(self) -> Overlap:
        return self.result("overlap")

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

    def frames(self) -> int:
        return len(self.overlap.thresholds)

    def frames_per_second(self) -> float:
        return 4.0

    def frame_label(self) -> str:
        return _("thresholds: {count} / {total}").format(count=self.frame + 1, total=self.frames())

    def _tallies(self) -> tuple[np.ndarray, np.ndarray]:
        """After each threshold: the bad cells, and the draws that have one."""
        bad = self.overlap.bad
        return bad.sum(axis=0).cumsum(), np.logical_or.accumulate(bad, axis=1).sum(axis=0)

    def draw(self) -> None:
        self.source.draw()
        look, draws, frame = theme.now, len(self.overlap.bad), self.frame
        cells, rows = self._tallies()
        self._draw_grid()
        counts = np.arange(len(cells) + 1)
        sums, unions = np.pad(cells, (1, 0)) / draws, np.pad(rows, (1, 0)) / draws
        top = 1.3 * max(0.1, sums[frame + 1 if self.concealed else -1])
        with self.areas.drawing(x=(0, len(cells)), y=(0, top), legend="top left"):
            playing: dict[str, Any] = {"upto": frame + 1, "future": not self.concealed}
            self.areas.rule("certain", y=1.0, colour=look.faint)
            self.areas.line(
                "sum", counts, sums, look.series[3], 3, DASHED, _("sum of the columns"), **playing
            )
            self.areas.line(
                "union", counts, unions, look.accent, 3, label=_("union: bad due to any h"), **playing
            )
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
        overlap, look, chart = self.overlap, theme.now, self.grid
        draws, columns = overlap.bad.shape
        bad, wide = overlap.bad[:, : self.frame + 1], max(1.0, columns / 12)
        start = columns + 0.4 * wide  # Of the column for the union.
        named = np.unique(np.linspace(0, 0.85 * columns, 5).astype(int))
        chart.set_ticks(
            x={column + 0.5: f"{overlap.thresholds[column]:,}" for column in named}
            | {start + wide / 2: _("any h")}
        )
        with chart.drawing(x=(0, start + wide), y=(0.5, draws + 0.5)):
            rows = np.flatnonzero(bad.any(axis=1)).tolist()
            layers: dict[str, tuple[QColor, list[tuple[float, int, float]]]] = {
                "rows": (look.tint(look.accent, 0.14), [(0, row, start) for row in rows]),
                "cells": (
                    QColor(look.series[3]),
                    [(column + 0.04, row, 0.92) for row, column in np.argwhere(bad).tolist()],
                ),
                "union": (QColor(look.accent), [(start, row, wide) for row in rows]),
            }
            for name, (colour, boxes) in layers.items():
                item, path = chart.item(name, pg.QtWidgets.QGraphicsPathItem), QPainterPath()
                for left, row, width in boxes:
                    path.addRect(left, row + 0.55, width, 0.9)
                item.setPath(path)
                item.setPen(pg.mkPen(None))
                item.setBrush(colour)
            chart.rule("so far", x=self.frame + 1, colour=look.muted)

    def caption(self) -> str:
        cells, rows = (int(tally[self.frame]) for tally in self._tallies())
        if not cells:
            text = _(
                "None of these {draws} draws is bad due to the thresholds so far. A smaller N or ε makes "
                "bad draws common."
            )
        elif cells == rows:
            text = _(
                "{rows} of {draws} draws are bad so far, each due to only one threshold, so the sum is exact."
            )
        else:
            text = _(
                "{rows} of {draws} draws are bad due to one of these {count} thresholds, but the sum counts "
                "{cells} cells: it counts a bad draw once for every h that it fails."
            )
        return text.format(rows=rows, cells=cells, draws=len(self.overlap.bad), count=self.frame + 1)

    def facts(self) -> dict[str, Fact]:
        (cells, rows), draws = self._tallies(), len(self.overlap.bad)
        return {
            "draws": Fact(_("The number of draws"), draws),
            "thresholds": Fact(_("The number of thresholds so far"), self.frame + 1),
            "bad_cells": Fact(_("The number of bad cells"), int(cells[self.frame])),
            "bad": Fact(_("The number of bad draws"), int(rows[self.frame])),
            "union": Fact(_("The share of bad draws"), float(rows[self.frame] / draws)),
            "sum": Fact(
                _("The sum of each threshold’s share of bad draws"), float(cells[self.frame] / draws)
            ),
            "final_union": Fact(_("The share of bad draws in the end"), float(rows[-1] / draws)),
            "final_sum": Fact(_("The sum of the shares in the end"), float(cells[-1] / draws)),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        overlap = self.overlap
        columns = {
            f"h = {h}": bad.astype(int).tolist()
            for h, bad in zip(overlap.thresholds, overlap.bad.T, strict=True)
        }
        return {_("draw"): range(1, len(overlap.bad) + 1), **columns}
