"""What a network has learnt: its first layer as pictures, and its signals and gradients layer by layer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.networks.base import RunsView, class_names
from app.labs.networks.pictures import Cell, PictureGrid, signed_picture
from app.view.inspector import Inspector
from app.view.racer_looks import SYMBOLS, colour_of
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import Chart
from compute.core.i18n import N_, _
from compute.labs.networks.facts import InsideReadout
from compute.labs.networks.results import Layers
from compute.labs.networks.scene import LAYERS


class InsideView(RunsView):
    now: InsideReadout
    title, opens_on = N_("Inside"), "templates"
    words = {
        "no_gradient": N_("No gradient reaches the first layer of “{name}”."),
        "signal_fades": N_(
            "In “{name}” the signal fades: the last hidden layer has {factor} times the first's."
        ),
        "signal_grows": N_(
            "In “{name}” the signal grows: the last hidden layer has {factor} times the first's."
        ),
        "signal_holds": N_("In “{name}” the last hidden layer has {factor} times the signal of the first."),
        "gradient_fades": N_(
            "In “{name}” the gradient vanishes: the first layer has {factor} times the last's."
        ),
        "loss_now": N_("The training loss is {train}."),
        "dead": N_("ReLU neurons that give 0 for every example looked at: {count}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.tiles = PictureGrid()
        stage.add("weights", " ", self.tiles, 0, 0, 2, 1)
        self.spreads, self.gradients = (
            Chart(_("hidden layer"), self.in_figures(_("spread")), log_y=True),
            Chart(_("layer of weights"), self.in_figures(_("size")), log_y=True),
        )
        self.spreads.x_axis.whole = self.gradients.x_axis.whole = True
        stage.add("signals", _("Signal: the activations' spread (log scale)"), self.spreads, 0, 1)
        stage.add("gradients", _("Gradient: the size of ∂L/∂w (log scale)"), self.gradients, 1, 1)
        self.add_legend(stage, 2)
        stage.share(rows=(1, 1, 0), columns=(11, 9))
        inspector.note(
            _("Blue is positive and orange negative. The charts look at the first 500 training examples.")
        )
        yield from self.add_controls(inspector)

    def draw(self) -> None:
        if (found := self.now.current(LAYERS)) and self.fresh("layers", found):
            self._show_tiles(found)
            for chart, rows in ((self.spreads, found.spreads), (self.gradients, found.gradients)):
                values = np.concatenate([*rows, []])
                known = values[np.isfinite(values) & (values > 0)]
                y = (known.min() / 4, known.max() * 4) if known.size else None
                with chart.drawing(x=(0.6, max(1, *map(len, rows)) + 0.4), y=y):
                    for racer, row in enumerate(rows):
                        layers = np.arange(len(row)) + 1
                        chart.line(f"racer {racer}", layers, row, colour_of(racer))
                        chart.points(f"layers {racer}", layers, row, colour_of(racer), 11, SYMBOLS[racer])
        self.legend.show_texts(self.now.names)
        self.show_inspector()

    def _show_tiles(self, found: Layers) -> None:
        now, chosen = self.now, self.now.scene_of(LAYERS).chosen
        run, count = now.runs[chosen], len(found.tiles)
        if len(run.about.features) == 2:
            title = _("Activations of {count} first-layer neurons over the plane")
        elif run.about.side:
            title = _("Weights of {count} first-layer neurons, as pictures")
        else:
            title = _("Weights of {count} first-layer neurons, a square for each input")
        self.stage.panels["weights"].set_title(title.format(count=count))
        names = class_names(now.scene_of(LAYERS), run.about) if len(run.network.sizes) == 2 else []
        lines: list[Any] = [((name, theme.now.ink),) for name in names] or [()] * count
        self.tiles.show_cells(
            [Cell(signed_picture(tile), own) for tile, own in zip(found.tiles, lines, strict=False)]
        )

    def table(self) -> Mapping[str, Sequence[Any]]:
        if not (found := self.now.current(LAYERS)):
            return super().table()
        count = max(map(len, found.gradients))
        columns: dict[str, Sequence[Any]] = {_("layer"): range(1, count + 1)}
        for name, *rows in zip(self.now.names, found.spreads, found.gradients, strict=True):
            for heading, row in zip((_("signal"), _("gradient")), rows, strict=True):
                columns[f"{name}: {heading}"] = [*row.tolist(), *[None] * (count - len(row))]
        return columns
