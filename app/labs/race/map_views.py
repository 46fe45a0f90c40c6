"""Every start at once, and every pair of settings at once."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app import theme
from app.labs.race.base import RacingView
from app.labs.race.looks import colour_of, names_of
from app.labs.race.map_pictures import (
    LETTERED,
    MARKED,
    OTHER_ENDS,
    MapKey,
    letter,
    map_image,
    percent,
    share_of,
)
from app.view import Fact
from app.widgets.inspector import Inspector
from app.widgets.stage import Stage
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Curve, Dots, Handle, Marker, Overlay
from app.widgets.surface.pair import show_surface
from compute.critical.ground import Ground
from compute.formula import parse
from compute.i18n import N_, _
from compute.numbers import shown
from compute.optimizers.dials import DIALS
from compute.scenes.optimizers import MAX_STEPS
from compute.scenes.race import RunMap, Sweep
from compute.scenes.surface import Bounds, grid


class MapView(RacingView):
    @property
    def found(self) -> RunMap | None:
        """Nothing while a question is open: the map is its answer."""
        return None if self.concealed else self.result(self.name)

    def facts(self) -> dict[str, Fact]:
        facts, found = super().facts(), self.result(self.name)
        if found is None:
            return facts
        facts["minima"] = Fact(_("the number of minima that are reached"), len(found.minima))
        ends = {"minimum": (N_("near a minimum"), (Ground.MINIMUM,))} | OTHER_ENDS
        for racer, prefix in zip(range(len(found.racers)), ("map", "rival"), strict=False):
            name = found.racers[racer].title
            for end, (words, kinds) in ends.items():
                label = _("{name}: the share of runs that end “{end}”").format(name=name, end=_(words))
                facts[f"{prefix}_{end}_share"] = Fact(label, float(share_of(found, *kinds)[racer]))
            if (arrived := found.basin[racer] >= 0).any():
                label = _("{name}: the median number of steps to a minimum").format(name=name)
                facts[f"{prefix}_median_steps"] = Fact(
                    label, round(np.median(found.arrivals[racer][arrived]))
                )
                label = _("{name}: the share of runs that end at the lowest minimum").format(name=name)
                lowest = found.basin[racer] == found.minima[:, 2].argmin()
                facts[f"{prefix}_lowest_share"] = Fact(label, float(lowest.mean()))
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        if (found := self.result(self.name)) is None:
            return {}
        size = found.losses.shape[1]
        if found.sweeps:
            axes = np.meshgrid(*(sweep.values(size) for sweep in found.sweeps))
            headings = [_(DIALS[sweep.key].title) for sweep in found.sweeps]
        else:
            axes, headings = grid(found.domain, size), list(parse(self.scene.formula).labels)
        columns = dict(zip(headings, axes, strict=True))
        for racer, name in enumerate(names_of(found.racers)):
            columns[_("{name}: final loss").format(name=name)] = found.losses[racer]
            steps = np.where(found.basin[racer] >= 0, found.arrivals[racer].round(), np.nan)
            columns[_("{name}: steps to a minimum").format(name=name)] = steps
        return {heading: values.ravel().tolist() for heading, values in columns.items()}

    def with_doubt(self, caption: str) -> str:
        doubt = _("With noise, arrival depends on where the last kicks leave a run.")
        return f"{caption} {doubt}" if self.scene.noise else caption


class BasinsView(MapView):
    name, title = "basins", N_("Every start")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.maps, self.keys = [self.start_map(), self.start_map()], [MapKey(), MapKey()]
        stage.add("map", " ", self.maps[0], 0, 0)
        stage.add("rival", " ", self.maps[1], 0, 1)
        stage.add("key", _("Where the runs end"), self.keys[0], 0, 2)
        stage.add("keys", _("Where the runs end, left | right"), self.keys[1], 1, 0, 1, 2)
        self.add_racers(inspector)
        colours = {"minimum": _("Colour by the minimum reached"), "steps": _("Colour by the steps taken")}
        inspector.choice("view.colour_by", "", colours).menu.setAccessibleName(_("Colouring"))
        self._rival = inspector.choice("view.rival", "", {})
        self._rival.menu.setAccessibleName(_("The racer to compare with"))
        self._rivals: list[str] = []
        self.add_rule(inspector)
        self.add_setup(inspector)

    def arrange(self) -> None:
        super().arrange()
        if (names := names_of(self.scene.racers)) != self._rivals:
            self._rivals = names
            beside = {index: _("Beside {name}").format(name=name) for index, name in enumerate(names)}
            self._rival.set_options({None: _("One racer alone"), **beside})
        two = len(self.scene.mapped) == 2
        for panel, wanted in (("rival", two), ("keys", two), ("key", not two)):
            self.tab.stage.set_wanted(panel, wanted)
        self.tab.stage.share(rows=(79, 21) if two else (1, 0), columns=(1, 1, 0) if two else (68, 0, 32))

    def draw(self) -> None:
        if self.unchanged():
            return
        found, scene, look = self.found, self.scene, theme.now
        by_steps = scene.view.colour_by == "steps"
        new = self.fresh("map", found, by_steps)
        minima: list[Overlay] = []
        if found and found.minima is not None:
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
            show_surface(self, canvas, self.result("surface"))
            if new and found and place < len(found.racers):
                canvas.set_image(map_image(found, place, by_steps), found.domain)
            canvas.set_overlays("race", [*minima, *self.trails([racer], named=False)])
            self.tab.stage.panels[panel].set_title(names[racer], _("click any start"))
        self.show_readings()
        self.show_rule()

    def caption(self) -> str:
        found = self.found
        if found is None or found.basin is None:
            return super().caption()
        if self.fresh("caption", found):
            names, shares = names_of(found.racers), share_of(found, Ground.MINIMUM)
            numbers = {"name": names[0], "share": percent(shares[0]), "steps": f"{found.steps:,}"}
            arrived = found.basin >= 0
            if len(names) == 2:
                words = _(
                    "{name} ends near a minimum from {share} of the starts, and {rival} from {rival_share}. "
                    "From {differ} they end near different minima."
                )
                differ = (arrived.all(axis=0) & (found.basin[0] != found.basin[1])).mean()
                numbers |= {"rival": names[1], "rival_share": percent(shares[1]), "differ": percent(differ)}
            elif arrived.any() and found.arrivals is not None:
                words = _(
                    "After {steps} steps, {name} is near a minimum from {share} of the starts. "
                    "Half of those runs arrive by step {median}."
                )
                numbers["median"] = f"{math.ceil(np.median(found.arrivals[arrived])):,}"
            else:
                words = _("After {steps} steps, {name} is near a minimum from none of the starts.")
            self._caption = words.format(**numbers)
        return self.with_doubt(self._caption)


def _placed(sweep: Sweep, value: Any) -> Any:
    return np.log10(np.maximum(value, 1e-300)) if sweep.log else value


def _axes(sweeps: Sequence[Sweep]) -> Bounds:
    x, y = ((float(_placed(sweep, sweep.low)), float(_placed(sweep, sweep.high))) for sweep in sweeps)
    return x, y


def _setting(sweep: Sweep, place: float, figures: int) -> float:
    """The nearest value that the scene takes."""
    if sweep.log:
        return float(f"{10 ** min(max(place, -12), 6):.{figures}g}")
    dial = DIALS[sweep.key]
    if sweep.whole:
        return min(max(round(place), dial.low), MAX_STEPS)
    return round(min(max(place, dial.low), max(dial.high, 0.9999)), figures + 1)


class SettingsView(MapView):
    name, title = "settings", N_("Every setting")

    @property
    def sweeps(self) -> tuple[Sweep, Sweep]:
        return self.scene.map_settings.sweeps(self.scene.racers[self.scene.chosen])

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.chart, self.map, self.key = ContourMap(), self.start_map(), MapKey()
        self.chart.click_moves = "settings"
        self.chart.dragged.connect(self._load)
        self.chart.domain_changed.connect(self._zoom)
        stage.add("settings", " ", self.chart, 0, 0, 2)
        stage.add("map", _("The run with the ringed settings"), self.map, 0, 1)
        stage.add("key", _("Where the runs end"), self.key, 1, 1)
        stage.share(rows=(63, 37), columns=(60, 40))
        self.add_racers(inspector)
        self._menus = [
            inspector.choice(
                f"map.{'xy'[axis]}",
                title,
                {},
                read=lambda _scene, axis=axis: self.sweeps[axis].key,  # type: ignore[misc]
                write=lambda key, axis=axis: self._with_axis(axis, key),  # type: ignore[misc]
            )
            for axis, title in enumerate((_("across"), _("up")))
        ]
        inspector.row(*self._menus)
        self._whole = inspector.button(
            _("Show the usual ranges"), lambda: self.edit({"map.x_range": None, "map.y_range": None})
        )
        self._offered: tuple[str, ...] = ()
        self.add_rule(inspector)
        self.add_setup(inspector)

    def arrange(self) -> None:
        super().arrange()
        scene = self.scene
        if (keys := scene.racers[scene.chosen].keys_read) != self._offered:
            self._offered = keys
            for menu in self._menus:
                menu.set_options({key: _(DIALS[key].title) for key in keys if key in DIALS})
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
        titles = [_(DIALS[sweep.key].title) for sweep in sweeps]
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
        self.tab.stage.panels["settings"].set_title(name, _("click any settings"))
        show_surface(self, self.map, self.result("surface"))
        self.map.set_overlays("race", self.trails([self.chosen], named=False))
        self.show_readings()
        self.show_rule()

    def _quickest(self, found: RunMap) -> tuple[list[float], int] | None:
        assert found.arrivals is not None
        steps = np.where(found.ground == Ground.MINIMUM, found.arrivals, np.inf)[0]
        row, column = np.unravel_index(steps.argmin(), steps.shape)
        values = [float(s.values(len(steps))[i]) for s, i in zip(found.sweeps, (column, row), strict=True)]
        return (values, math.ceil(steps.min())) if np.isfinite(steps.min()) else None

    def caption(self) -> str:
        if (found := self.found) is None:
            return super().caption()
        numbers = {"name": found.racers[0].title, "lost": percent(share_of(found, Ground.LOST)[0])}
        if (best := self._quickest(found)) is None:
            words = _("{name} ends near a minimum with none of these settings, and diverges with {lost}.")
        else:
            x, y = (
                f"{_(DIALS[s.key].title)} = {shown(v, 2)}" for s, v in zip(found.sweeps, best[0], strict=True)
            )
            numbers |= {"x": x, "y": y, "step": f"{best[1]:,}"}
            words = _(
                "{name} arrives first with {x} and {y}, at step {step}; {lost} of the settings diverge."
            )
        climbing = ((found.losses > self.run.losses[0]) & (found.ground != int(Ground.LOST))).mean()
        if climbing > 0.005:
            numbers["climbing"] = percent(climbing)
            words += " " + _("Another {climbing} end higher than they began.")
        return self.with_doubt(words.format(**numbers))

    def facts(self) -> dict[str, Fact]:
        facts, found = super().facts(), self.result(self.name)
        if found and (best := self._quickest(found)):
            facts["quickest_settings"] = Fact(_("the quickest pair of settings"), (best[0][0], best[0][1]))
            facts["quickest_steps"] = Fact(_("the steps to a minimum with the quickest settings"), best[1])
        return facts
