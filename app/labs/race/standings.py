"""Who reaches the target loss first, how each racer ends, and a search that makes the race fair."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.labs.race.base import RacingView
from app.labs.race.charts import RaceChart
from app.view.inspector import Inspector
from app.view.racer_looks import colour_of, shape_of
from app.view.stage import Stage
from app.view.surface_pair import show_surface
from app.widgets import theme
from app.widgets.surface import strokes
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.race.facts import StandingsReadout
from compute.labs.race.scene import SEARCH, SEARCH_BUDGET, SEARCH_RATES
from compute.runs.scene import PATHS
from compute.surfaces.scene import SURFACE

Cells = tuple[str, ...]


class StandingsTable(QWidget):
    """The first and last columns are words, and those between are numbers."""

    chosen = Signal(int)

    def __init__(self, headings: Cells) -> None:
        super().__init__()
        self.headings = headings
        self.rows: list[tuple[int, Cells]] = []
        self._chosen = 0

    def show_rows(self, rows: list[tuple[int, Cells]], chosen: int) -> None:
        self.rows, self._chosen = rows, chosen
        self.setAccessibleDescription("\n".join(", ".join(cells) for _racer, cells in rows))
        self.update()

    def row_box(self, row: int) -> QRectF:
        """Row −1 holds the headings."""
        height = min(self.height() / (len(self.rows) + 1), theme.now.px(40))
        return QRectF(0, (row + 1) * height, self.width(), height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row, (racer, _cells) in enumerate(self.rows):
            if self.row_box(row).contains(event.position()):
                self.chosen.emit(racer)

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px = theme.now, theme.now.px
        lines = [self.headings, *(cells for _racer, cells in self.rows)]
        for size in range(17, 7, -1):
            metrics = QFontMetricsF(look.font(size))
            widths = [max(map(metrics.horizontalAdvance, column)) for column in zip(*lines, strict=True)]
            gap = (self.width() - px(44) - sum(widths)) / (len(widths) - 1)
            if gap >= px(20) and metrics.height() <= self.row_box(0).height() + 1:
                break
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(size))
            for row, cells in enumerate(lines, -1):
                box, left = self.row_box(row), float(px(34))
                if row >= 0:
                    racer = self.rows[row][0]
                    if racer == self._chosen:
                        painter.fillRect(box, QColor(look.panel))
                    at = QPointF(px(16), box.center().y())
                    strokes.shape(painter, at, shape_of(racer), colour_of(racer), size * 0.4)
                painter.setPen(look.pen(look.border, 1))
                painter.drawLine(box.bottomLeft(), box.bottomRight())
                painter.setPen(QColor(look.ink if row >= 0 else look.muted))
                # Centred by itself, a cell with Chinese in it would sink out of a low row.
                baseline = box.center().y() + (metrics.ascent() - metrics.descent()) / 2
                for column, (text, width) in enumerate(zip(cells, widths, strict=True)):
                    indent = width - metrics.horizontalAdvance(text) if 0 < column < len(cells) - 1 else 0
                    painter.drawText(QPointF(left + indent, baseline), text)
                    left += width + gap


class StandingsView(RacingView):
    now: StandingsReadout
    title = N_("Results")
    words = {
        "none_arrives": N_("No optimizer reaches the target loss."),
        "start_meets_target": N_(
            "The loss at the start already meets the target, so the target cannot rank the optimizers."
        ),
        "tie": N_("{count} optimizers reach the target loss together, at step {step}."),
        "winner": N_("{name} reaches the target loss first, at step {step}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        headings = (
            _("optimizer"),
            _("rate η"),
            _("steps to target"),
            _("final L"),
            _("final ‖g‖"),
            _("outcome"),
        )
        self.standings = StandingsTable(headings)
        self.standings.chosen.connect(lambda racer: self.edit({"view.racer": racer}))
        stage.add("table", " ", self.standings, 0, 0, 1, 2)
        self.map = self.start_map()
        stage.add("map", _("From above"), self.map, 1, 0, hint=_("click to move the start"))
        self.chart = RaceChart(self, stage, "chart", 1, 1)
        stage.share(rows=(41, 59), columns=(4, 5))
        yield
        self.add_racers(inspector)
        card = inspector.card()
        self._target = card.number(
            "target",
            _("target loss"),
            tip=_("An optimizer has reached the target when its loss stays at or below this value."),
            read=lambda scene: self.now.target if self.now.get(PATHS) else scene.target,
        )
        self._search = card.button("", self._toggle_search, role="primary")
        low, high = map(shown, SEARCH_RATES)
        budget = _(
            "Each optimizer is run {runs} times, with learning rates from {low} to {high}, and "
            "keeps the fastest."
        )
        card.note(budget.format(runs=SEARCH_BUDGET, low=low, high=high))
        self.add_rule(inspector)
        yield
        self.add_setup(inspector)

    def arrange(self) -> None:
        super().arrange()
        if self.tab.mode.compact:
            table = min(50, 24 + 6 * len(self.scene.racers))
            self.stage.share(rows=(table, 100 - table), columns=(4, 5))
        searching = self.scene.view.searching
        self._search.setText(_("Stop searching") if searching else _("Find the best learning rates"))

    def _toggle_search(self) -> None:
        if self.scene.view.searching:
            self.edit({"view.searching": False})
        elif self.tab.ready:
            self.edit({"view.searching": True})

    def _cells(self, racer: int, arrival: int | None) -> Cells:
        run, name = self.now.paths.runs[racer], self.now.names[racer]
        rate = shown(run.racer.lr) if run.racer.uses_rate else "–"
        if self.concealed:
            return name, rate, "?", "?", "?", "?"
        if run.verdict.cut_short:
            verdict = _("diverged at step {step}").format(step=f"{run.verdict.step:,}")
            return (
                name,
                rate,
                _("never") if arrival is None else f"{arrival:,}",
                "–",
                "–",
                verdict,
            )
        steps = _("not reached") if arrival is None else f"{arrival:,}"
        ends = shown(run.losses[-1], 4, True), shown(run.gradient_norms[-1], 3, True)
        return name, rate, steps, *ends, run.verdict.label

    def draw(self) -> None:
        if self.scene.view.searching and self.now.finished(SEARCH):
            target, rates = self.now[SEARCH]
            found = {f"racers.{index}.lr": rate for index, rate in enumerate(rates)}
            self.edit({"view.searching": False})  # First, or undoing would start the search again.
            self.edit(found | {"target": target})
        if self.unchanged():
            return
        target = self.now.target
        if self.fresh("table", self.now.paths, target, self.now.chosen):
            order = sorted(self.now.ranking) if self.concealed else self.now.ranking
            self.standings.show_rows(
                [(racer, self._cells(racer, steps)) for racer, steps in order], self.now.chosen
            )
            title = _("Steps until the loss stays at or below {target}").format(target=shown(target))
            self.stage.panels["table"].set_title(title)
            self._target.show_scene()
        show_surface(self, self.map, self.now[SURFACE])
        self.map.set_overlays("race", self.trails(named=False))
        self.chart.show_race("loss", target)
        self.show_readings()
        self.show_rule()

    def table(self) -> Mapping[str, Sequence[Any]]:
        rows = [
            (
                self.now.names[racer],
                run.racer.lr,
                "" if steps is None else steps,
                run.loss_at(self.now.paths.steps),
                float(run.gradient_norms[-1]),
                run.verdict.label,
            )
            for racer, steps in self.now.ranking
            for run in [self.now.paths.runs[racer]]
        ]
        return dict(zip(self.standings.headings, zip(*rows, strict=True), strict=True))
