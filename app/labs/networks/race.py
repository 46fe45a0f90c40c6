"""The race on a real network: its loss landscape in 3D and from above, and the curves of both losses."""

from collections.abc import Iterator

import numpy as np

from app.labs.networks.base import RunsView, data_name
from app.system import opengl
from app.view.inspector import Inspector
from app.view.racer_looks import colour_of, shape_of
from app.view.stage import Stage
from app.view.surface_pair import SurfacePair
from app.widgets import theme
from app.widgets.charts.chart import DASHED
from app.widgets.controls.inputs import push_button
from app.widgets.surface.overlays import Marker, Overlay, Trail
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.networks.facts import RaceReadout
from compute.labs.networks.names import layers_text
from compute.labs.networks.results import TEST_ACCURACY, TEST_LOSS, TRAIN_LOSS, Terrain
from compute.labs.networks.scene import TERRAIN

PLANES = {
    "ends": N_("Through two ends"),
    "principal": N_("Principal directions"),
    "random": N_("Random directions"),
}
PLACES = {
    "on": N_("{name}: L = {loss}, on the plane"),
    "unseen": N_("{name}: L = {loss}, in a dip that the grid misses"),
    "off": N_("{name}: L = {loss}, {off:.0%} off the plane"),
    "far": N_("{name}: L = {loss}, far off the plane"),
}


class RaceView(RunsView):
    now: RaceReadout
    title = N_("Race")
    words = {
        "alone": N_("{name} has a training loss of {train} and a test loss of {test}."),
        "level": N_("All have a training loss of {loss}."),
        "lowest": N_("{first} has the lowest training loss, {low}, and {last} the highest, {high}."),
        "tests_best": plural_forms(
            "On this seed, {best} tests better than {worst}: {own} against {other}.",
            "On all {count} seeds, {best} tests better than {worst}: on average {own} against {other}.",
        ),
        "test_alike": plural_forms(
            "On the test set none is clearly better: they score from {other} to {own}.",
            "On the test set none is clearly better: over {count} seeds they score from {other} to {own}.",
        ),
        "against_edges": N_(
            "{name} has a test accuracy of {own}. One threshold on the edge count has {other}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        flat = not opengl.available()
        self.pair = SurfacePair(self, stage, 1 + flat, (1, 1 - flat), "", domain_key="landscape.domain")
        self._planes = [*stage.panels.values()]
        self.charts = [
            self.epoch_chart("", log=self.scene.view.measure == "loss", named=False) for _each in range(2)
        ]
        for n, (name, chart) in enumerate(zip(("train", "test"), self.charts, strict=True)):
            panel = stage.add(name, " ", chart, *((n, 1) if flat else (1, n)))
        self._switch = push_button(_("loss / accuracy"), "link")
        self._switch.clicked.connect(
            lambda: self.edit({"view.measure": "loss" if self._accuracies else "accuracy"})
        )
        panel.add_tool(self._switch)
        self._switch.setHidden(self.presenting)
        self.add_legend(stage, 2)
        low = 38 if self.tab.mode.bare else 31  # In a figure the charts name their axes.
        stage.share(rows=(1, 1, 0) if flat else (100 - low, low, 0), columns=(11, 9) if flat else (1, 1))
        stage.share_when_low({"surface": 1, "map": 1, "train test": 1})

        yield from self.add_controls(inspector)

    def add_own_controls(self, inspector: Inspector) -> None:
        fold = inspector.fold(_("The plane"))
        fold.note(_("The point (a, b) of the plane stands for the parameters θ⁰ + a·u + b·v."))
        planes = {key: _(title) for key, title in PLANES.items()}
        tip = _(
            "The parameters have thousands of directions. The picture shows the loss on one plane among them."
        )
        plane = fold.choice(
            "landscape.plane", "", planes, tip=tip, read=lambda scene: scene.plane.plane, write=self._replaned
        )
        plane.menu.setAccessibleName(_("Plane"))
        heights = {"train": _("Height: training loss"), "test": _("Height: test loss")}
        height = fold.choice("landscape.loss", "", heights, read=lambda scene: scene.plane.loss)
        height.menu.setAccessibleName(_("Height"))
        fold.button(
            _("Put the plane through this network"),
            self._through_chosen,
            _("The height under a path is its true loss only where it lies on the plane."),
        )

    @property
    def _accuracies(self) -> bool:
        return self.scene.view.measure == "accuracy" and bool(self.now.about.classes)

    def _replaned(self, plane: str) -> dict[str, object]:
        return {"landscape.plane": plane, "landscape.domain": None}

    def _through_chosen(self) -> None:
        chosen, plane = self.scene.chosen, self.scene.plane
        other = next(racer for racer in (*plane.racers, chosen + 1, 0) if racer != chosen)
        kind = "ends" if plane.plane == "principal" else plane.plane
        self.edit(self._replaned(kind) | {"landscape.racers": (chosen, other % 8)})

    def draw(self) -> None:
        self._draw_terrain()
        self._draw_charts()
        quantity = _("accuracy, %") if self._accuracies else _("loss L")
        for chart in self.charts:
            chart.y_axis.set_name(self.in_figures(quantity))
        self.show_inspector()

    def _draw_terrain(self) -> None:
        now, look, terrain = self.now, theme.now, self.now.get(TERRAIN)
        current, overlays = now.current(TERRAIN), list[Overlay]()
        if terrain:
            self.pair.set_surface(terrain.surface)
            self.pair.map.set_domain(self.scene.plane.domain or terrain.surface.domain, terrain.home)
            for racer, track in sorted(terrain.tracks.items(), key=lambda item: item[0] == now.chosen):
                place, width = (
                    track.place_at(now.epoch if current else np.inf),
                    3.2 if racer == now.chosen else 2.4,
                )
                overlays.append(
                    Trail(track.points, colour_of(racer), place, width, shape_of(racer), ghost=not current)
                )
            starts = {tuple(track.points[0].round(6)) for track in terrain.tracks.values()}
            if now.scene_of(TERRAIN).plane.plane != "random":  # There, every far point lands near the middle.
                overlays += [Marker(start, look.accent, "ring", _("start")) for start in sorted(starts)]
        for canvas in self.pair.canvases:
            canvas.set_overlays("race", overlays)
        self._name_the_plane(current)
        texts = [self._legend_text(racer, current) for racer in range(len(now.runs))]
        self.legend.show_texts(texts, keep_room=current is None)

    def _name_the_plane(self, terrain: Terrain | None) -> None:
        panels, names = self.stage.panels, self.now.names
        if terrain is None:
            height, plane = _("Loss landscape"), _("The plane follows when training ends")
        else:
            settings = self.now.scene_of(TERRAIN).plane
            height = (
                _("Training loss of {shape} on {data}")
                if settings.loss == "train"
                else _("Test loss of {shape} on {data}")
            )
            sizes = self.now.runs[(*terrain.through, *terrain.tracks)[0]].network.sizes
            shape = "-".join(map(str, sizes)) if len(sizes) < 6 else layers_text(sizes[1:-1])
            height = height.format(shape=shape, data=data_name(self.now.scene_of(TERRAIN)))
            ends = [names[racer] for racer in terrain.through]
            if settings.plane == "random" or all(self.now.runs[racer].diverged for racer in terrain.tracks):
                plane = _("A random plane around the end of {name}") if ends else _("A random plane")
            elif ends:
                plane = (
                    _("Plane through the ends of {name} and {other}")
                    if ends[1:]
                    else _("Plane through the end of {name}")
                )
            else:
                plane = _("Plane of the paths' principal directions")
            plane = plane.format(name=ends[0] if ends else "", other=ends[-1] if ends else "")
        if "surface" in panels:
            panels["surface"].set_title(height)
        panels["map"].set_title(
            plane if "surface" in panels else _("{height}. {plane}").format(height=height, plane=plane)
        )

    def _legend_text(self, racer: int, terrain: Terrain | None) -> str:
        now, name, run = self.now, self.now.names[racer], self.now.runs[racer]
        if run.diverged and now.epoch >= run.last:
            return _("{name}: diverged").format(name=name)
        if terrain is None or self.concealed or all(panel.isHidden() for panel in self._planes):
            return name
        if racer not in terrain.tracks:
            return _("{name}: another shape, so no path").format(name=name)
        measure = TRAIN_LOSS if now.scene_of(TERRAIN).plane.loss == "train" else TEST_LOSS
        text = _(PLACES[now.place_of(racer, terrain, measure)])
        off = terrain.tracks[racer].share_off_plane(now.epoch)
        return text.format(name=name, loss=shown(run.at(now.epoch, measure), 2, True), off=off)

    def _draw_charts(self) -> None:
        now, accuracies = self.now, self._accuracies
        titles = (
            (_("Training accuracy (%) by epoch"), _("Test accuracy (%) by epoch"))
            if accuracies
            else (_("Training loss (log scale) by epoch"), _("Test loss (log scale) by epoch"))
        )
        self._switch.setVisible(bool(now.about.classes) and not self.presenting)
        y = self._accuracy_range() if accuracies else self.loss_range(now.runs)
        for column, (chart, name) in enumerate(zip(self.charts, ("train", "test"), strict=True)):
            self.stage.panels[name].set_title(titles[column])
            chart.set_log_y(not accuracies)
            with chart.drawing(x=self.epoch_range(now.runs), y=y, legend="bottom right"):
                self.draw_curves(chart, measure := column + 2 * accuracies)
                if measure == TEST_ACCURACY and (by_edges := now.about.edge_count_accuracy) is not None:
                    chart.rule(
                        "edges", y=100 * by_edges, style=DASHED, label=_("one threshold on the edge count")
                    )

    def _accuracy_range(self) -> tuple[float, float]:
        """From the first epoch on, so that the guesses at the start do not squeeze the rest."""
        later = [
            run.measures[min(1, run.last) :, 2:].min(initial=1) for run in self.now.runs if not run.diverged
        ]
        lowest = min(*later, self.now.about.edge_count_accuracy or 1, 0.9)
        return 0 if self.concealed else max(0.0, 100 * lowest - 5), 101

    def check(self) -> tuple[str, bool]:
        terrain, run = self.now[TERRAIN], self.now.runs[0]
        height = float(terrain.surface.value_at(1, 0))
        agrees = abs(height / run.at(run.last, TRAIN_LOSS) - 1) < 0.05
        return _("Adam tests above 80% on the clothes, and ends on the landscape"), agrees and run.at(
            run.last, TEST_ACCURACY
        ) > 0.8
