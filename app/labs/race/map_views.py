"""Every start at once, and every pair of settings at once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.race.base import RacingView
from app.labs.race.map_pictures import LETTERED, MARKED, MapKey, letter, map_image
from app.view.inspector import Inspector
from app.view.racer_looks import colour_of
from app.view.stage import Stage
from app.view.surface_pair import show_surface
from app.widgets import theme
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Curve, Dots, Handle, Marker, Overlay
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.race.facts import BasinsReadout, MapReadout, SettingsReadout, names_of
from compute.labs.race.results import RunMap, Sweep
from compute.optimizers.dials import dial, dial_of
from compute.optimizers.racer import MAX_STEPS
from compute.surfaces.grid import Bounds, grid
from compute.surfaces.scene import SURFACE


class MapView(RacingView):
    now: MapReadout
    words = {
        "some_flat": N_("For {name}, {flat} of the runs end on a plateau that is too flat to judge."),
        "noisy": N_("With noise, whether a run ends near a minimum depends on its last few random steps."),
    }

    @property
    def found(self) -> RunMap | None:
        """Nothing while a question is open: the map is its answer."""
        return None if self.concealed else self.now.found

    def table(self) -> Mapping[str, Sequence[Any]]:
        if (found := self.now.found) is None:
            return {}
        size = found.losses.shape[1]
        if found.sweeps:
            axes = np.meshgrid(*(sweep.values(size) for sweep in found.sweeps))
            headings = [_(dial(sweep.key).title) for sweep in found.sweeps]
        else:
            axes, headings = grid(found.domain, size), list(parse(self.scene.formula).labels)
        columns = dict(zip(headings, axes, strict=True))
        for racer, name in enumerate(names_of(found.racers)):
            columns[_("{name}: final loss").format(name=name)] = found.losses[racer]
            steps = np.where(found.basin[racer] >= 0, found.arrivals[racer].round(), np.nan)
            columns[_("{name}: steps to a minimum").format(name=name)] = steps
        return {heading: values.ravel().tolist() for heading, values in columns.items()}

    def racers_drawn(self) -> Sequence[int]:
        return self.scene.mapped


class BasinsView(MapView):
    now: BasinsReadout
    title = N_("Map of starts")
    explained_by = {"map": ("key", "keys"), "rival": ("keys",)}
    words = {
        "rivals": N_(
            "{name} ends near a minimum from {share} of the starts, and {rival} from "
            "{rival_share}. From {differ} of the starts, they end near different minima."
        ),
        "some_starts": N_(
            "After {steps} steps, {name} is near a minimum from {share} of the starts. "
            "Half of those runs arrive by step {median}."
        ),
        "no_starts": N_("After {steps} steps, {name} is not near a minimum from any start."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.maps, self.keys = [self.start_map(), self.start_map()], [MapKey(), MapKey()]
        stage.add("map", " ", self.maps[0], 0, 0)
        stage.add("rival", " ", self.maps[1], 0, 1)
        stage.add("key", _("Where the runs end"), self.keys[0], 0, 2)
        stage.add("keys", _("Where the runs end (left map | right map)"), self.keys[1], 1, 0, 1, 2)
        yield
        self.add_racers(inspector)
        colours = {"minimum": _("Colour by the minimum reached"), "steps": _("Colour by the steps taken")}
        inspector.choice("view.colour_by", "", colours).menu.setAccessibleName(_("Colouring"))
        self._rival = inspector.choice("view.rival", "", {})
        self._rival.menu.setAccessibleName(_("The optimizer to compare with"))
        self._rivals: list[str] = []
        self.add_rule(inspector)
        yield
        self.add_setup(inspector)

    def arrange(self) -> None:
        super().arrange()
        if (names := names_of(self.scene.racers)) != self._rivals:
            self._rivals = names
            beside = {index: _("Compare with {name}").format(name=name) for index, name in enumerate(names)}
            self._rival.set_options({None: _("No comparison"), **beside})
        two = len(self.scene.mapped) == 2
        for panel, wanted in (("rival", two), ("keys", two), ("key", not two)):
            self.stage.set_wanted(panel, wanted)
        self.stage.share(rows=(79, 21) if two else (1, 0), columns=(1, 1, 0) if two else (68, 0, 32))

    def draw(self) -> None:
        if self.unchanged():
            return
        found, scene, look = self.found, self.scene, theme.now
        by_steps = scene.view.colour_by == "steps"
        new = self.fresh("map", found, by_steps)
        minima: list[Overlay] = []
        if found:
            if len(found.minima) <= MARKED:
                minima = [Dots(found.minima[:, :2], look.ink, 2)]
            if len(found.minima) <= LETTERED:
                minima = [
                    Marker(at[:2], look.ink, "cross", letter(i), 5) for i, at in enumerate(found.minima)
                ]
            if new:
                self.keys[len(found.racers) - 1].show_key(found, by_steps)
        names = names_of(scene.racers)
        for place, (racer, panel) in enumerate(zip(scene.mapped, ("map", "rival"), strict=False)):
            canvas = self.maps[place]
            show_surface(self, canvas, self.now[SURFACE])
            if new and found and place < len(found.racers):
                canvas.set_image(map_image(found, place, by_steps), found.domain)
            canvas.set_overlays("race", [*minima, *self.trails([racer], named=False)])
            self.stage.panels[panel].set_title(names[racer], _("click any start"))
        self.show_readings()
        self.show_rule()


def _placed(sweep: Sweep, value: Any) -> Any:
    return np.log10(np.maximum(value, 1e-300)) if sweep.log else value


def _axes(sweeps: Sequence[Sweep]) -> Bounds:
    x, y = ((float(_placed(sweep, sweep.low)), float(_placed(sweep, sweep.high))) for sweep in sweeps)
    return x, y


def _setting(sweep: Sweep, place: float, figures: int) -> float:
    """The nearest value that the scene takes."""
    if sweep.log:
        return float(f"{10 ** min(max(place, -12), 6):.{figures}g}")
    ends = dial(sweep.key)
    if sweep.whole:
        return min(max(round(place), ends.low), MAX_STEPS)
    return round(min(max(place, ends.low), max(ends.high, 0.9999)), figures + 1)


class SettingsView(MapView):
    now: SettingsReadout
    title = N_("Map of settings")
    explained_by = {"settings": ("key",)}
    words = {
        "quickest": N_(
            "{name} reaches a minimum soonest with {x} and {y}, at step {step}. It diverges with "
            "{lost} of the settings."
        ),
        "starts_near": N_("The start is already near a minimum. Move it to compare these settings."),
        "no_settings": N_(
            "{name} does not end near a minimum with any of these settings, and diverges with {lost} of them."
        ),
        "some_climb": N_("With another {climbing}, the final loss is higher than at the start."),
    }

    @property
    def sweeps(self) -> tuple[Sweep, Sweep]:
        return self.scene.map_settings.sweeps(self.scene.racers[self.scene.chosen])

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.chart, self.map, self.key = ContourMap(), self.start_map(), MapKey()
        self.chart.click_moves = "settings"
        self.chart.dragged.connect(self._load)
        self.chart.domain_changed.connect(self._zoom)
        stage.add("settings", " ", self.chart, 0, 0, 2)
        stage.add("map", _("The run with the circled settings"), self.map, 0, 1)
        stage.add("key", _("Where the runs end"), self.key, 1, 1)
        stage.share(rows=(63, 37), columns=(60, 40))
        yield
        self.add_racers(inspector)
        self._menus = [
            inspector.choice(
                f"map.{'xy'[axis]}",
                title,
                {},
                read=lambda _scene, axis=axis: self.sweeps[axis].key,  # type: ignore[misc]
                write=lambda key, axis=axis: self._with_axis(axis, key),  # type: ignore[misc]
            )
            for axis, title in enumerate((_("horizontal"), _("vertical")))
        ]
        inspector.row(*self._menus)
        self._whole = inspector.button(
            _("Show the usual ranges"), lambda: self.edit({"map.x_range": None, "map.y_range": None})
        )
        self._offered: tuple[str, ...] = ()
        self.add_rule(inspector)
        yield
        self.add_setup(inspector)

    def arrange(self) -> None:
        super().arrange()
        scene = self.scene
        if (keys := scene.racers[scene.chosen].keys_read) != self._offered:
            self._offered = keys
            for menu in self._menus:
                menu.set_options({key: _(dial(key).title) for key in keys if dial_of(key)})
        self._whole.setVisible(bool(scene.map_settings.x_range or scene.map_settings.y_range))

    def _with_axis(self, axis: int, key: str) -> dict[str, Any]:
        keys = [sweep.key for sweep in self.sweeps]
        if key == keys[1 - axis]:
            keys.reverse()
        keys[axis] = key
        return {"map": {"kind": "settings", "x": keys[0], "y": keys[1]}}

    def _load(self, _name: str, *places: float) -> None:
        racer = f"racers.{self.scene.chosen}"
        pairs = zip(self.sweeps, places, strict=True)
        self.edit({f"{racer}.{sweep.key}": _setting(sweep, place, 3) for sweep, place in pairs})

    def _zoom(self, domain: Bounds) -> None:
        changes: dict[str, Any] = {}
        for axis, sweep, places in zip("xy", self.sweeps, domain, strict=True):
            low, high = (_setting(sweep, place, 6) for place in places)
            ends = (low, high) if low < high else (sweep.low, sweep.high)
            changes |= {f"map.{axis}": sweep.key, f"map.{axis}_range": ends}
        self.edit(changes)
        self.redraw()

    def draw(self) -> None:
        found, sweeps, scene, look = self.found, self.sweeps, self.scene, theme.now
        titles = [_(dial(sweep.key).title) for sweep in sweeps]
        x, y = (
            _("{axis} (log scale)").format(axis=t) if s.log else t
            for t, s in zip(titles, sweeps, strict=True)
        )
        self.chart.set_axes(_axes(sweeps), (x, y), (sweeps[0].log, sweeps[1].log))
        if found and [sweep.key for sweep in found.sweeps] != [sweep.key for sweep in sweeps]:
            found = None
        if self.fresh("map", found):
            self._limit: list[Overlay] = []
            self.chart.set_image(None)
            if found:
                self.chart.set_image(map_image(found, 0, True), _axes(found.sweeps))
                self.key.show_key(found, True)
            if found and found.limit is not None:
                curve = np.column_stack([_placed(s, v) for s, v in zip(sweeps, found.limit.T, strict=True)])
                self._limit = [Curve(curve, look.ink, 3, dashed=True, label=_("stability limit, in theory"))]
        racer = scene.racers[scene.chosen]
        at = np.array([_placed(sweep, racer.get(sweep.key)) for sweep in sweeps], float)
        self.chart.set_overlays("settings", [*self._limit, Handle("settings", at, colour_of(scene.chosen))])
        name = names_of(scene.racers)[scene.chosen]
        self.stage.panels["settings"].set_title(name, _("click to choose settings"))
        show_surface(self, self.map, self.now[SURFACE])
        self.map.set_overlays("race", self.trails([self.now.chosen], named=False))
        self.show_readings()
        self.show_rule()
