"""What the race's views share: the inspector, the trails, the timeline and the facts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.view.formula_field import FormulaField
from app.view.inspector import Inspector, Section
from app.view.optimizer_controls import on_one_line
from app.view.racer_legend import Entry, racer_entry
from app.view.racer_list import RacerList
from app.view.racer_looks import colour_of, shape_of
from app.view.rule_lines import rule_lines
from app.view.surface_pair import follow_scene
from app.view.view import Mark, View
from app.widgets import theme
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Dots, Handle, Marker, Overlay, Trail
from app.widgets.text.equation import Equation
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.formula import parse
from compute.labs.race.facts import RaceReadout
from compute.labs.race.scene import GHOSTS, MAX_GHOSTS, Ghost, RaceScene
from compute.optimizers.explain import Account
from compute.optimizers.names import rules_of, summary
from compute.runs.results import VERDICT_WORDS
from compute.surfaces.gallery import Landscape

QUICK = 50_000  # Up to this many steps, new paths come before the hand notices.
MOST_PULLS = 60  # More of Lookahead's marks than this would run together.


class RacingView(View[RaceScene]):
    now: RaceReadout
    words = {
        **VERDICT_WORDS,
        "starts": N_("{name} is at the start, where L = {loss} and ‖g‖ = {norm}."),
        "event": N_("{name} at step {step}: {event}."),
        "stays": N_("{name} stays at L = {loss}, with ‖g‖ = {norm}."),
        "turns": N_("{name} is turning back, at L = {loss}."),
        "overshoots": N_("{name} has overshot and is turning back, at L = {loss}."),
        "swings_higher": N_("{name} has overshot, to L = {loss}. That is higher than at the start."),
        "rises": N_("The loss of {name} has risen, to L = {loss}."),
        "falls": N_("The loss of {name} is falling, and is now L = {loss}."),
        "all_level": N_("All have about the same loss."),
        "some_level": N_("Of the {all} optimizers, {count} have a loss of at most {loss}."),
        "leads": N_("It has the lowest loss."),
        "another_leads": N_("{name} has the lowest loss, L = {loss}."),
    }

    def unchanged(self) -> bool:
        """Whether the last drawing still stands. One for each edit would be wasted: results follow."""
        scene = self.scene
        results = [slot.value for slot in self.tab.results.slots.values()]
        slow = len(scene.racers) * scene.steps > QUICK
        return not self.fresh(
            "drawing", results, scene.view, scene.domain, scene.target, slow and scene.start
        )

    def this_step(self) -> tuple[int, Account] | None:
        return None if self.concealed else self.now.step

    # The inspector.

    def add_racers(self, inspector: Inspector) -> None:
        self._kept: dict[int, int] = {}
        inspector.add(FormulaField(self, picked=self._moved_to), presented=True)
        self.racer_list = inspector.add(RacerList(self), presented=True)

    def add_rule(self, inspector: Inspector) -> Section:
        card = inspector.card(presented=True)
        card.column.setSpacing(theme.now.px(3))
        self.rule_title = card.heading("")
        self.rule = card.add(Equation(18))
        return card

    def add_setup(self, inspector: Inspector) -> None:
        steps = inspector.slider(
            "steps",
            _("steps"),
            10,
            100_000,
            log=True,
            tip=_("The number of steps that each optimizer takes."),
        )
        on_one_line(steps).field.setFixedWidth(theme.now.px(80))
        restart = inspector.button(
            _("Restart here"),
            self._restart,
            _("Restart every optimizer from the current position of the chosen one."),
        )
        self._pin = inspector.button(
            _("Pin path"),
            self._pin_path,
            _("Keep a faint copy of the chosen optimizer's path, for comparison."),
        )
        self._unpin = inspector.button(
            _("Unpin"), lambda: self.edit({"ghosts": ()}), _("Remove the pinned paths.")
        )
        inspector.row(restart, self._pin, self._unpin)
        fold = inspector.fold(_("Start, noise and chart range"))
        self._start = [fold.number(f"start.{axis}", " ") for axis in range(2)]
        tip = _(
            "The standard deviation of the random noise added to every gradient. All optimizers "
            "get the same noise."
        )
        fold.slider("noise", _("gradient noise"), 0.0, 10.0, tip=tip)
        fold.number("seed", _("seed of the noise"))
        for end, title in enumerate((_("first step in charts"), _("last step in charts"))):
            fold.number(
                f"view.span.{end}",
                title,
                read=lambda scene, end=end: (scene.view.span or (0, scene.steps))[end],  # type: ignore[misc]
                write=lambda step, end=end: self._span_with(end, step),  # type: ignore[misc]
            )

    def arrange(self) -> None:
        scene = self.scene
        self.racer_list.arrange()
        self._pin.setEnabled(len(scene.ghosts) < MAX_GHOSTS)
        self._unpin.setVisible(bool(scene.ghosts))
        for control, name in zip(self._start, parse(scene.formula).labels, strict=True):
            control.title.setText(_("start {variable}").format(variable=name))
            control.named(control.field)

    def _span_with(self, end: int, step: int) -> dict[str, Any]:
        span = list(self.scene.view.span or (0, self.scene.steps))
        span[end] = step
        return {"view.span": span}

    def _moved_to(self, landscape: Landscape) -> dict[str, Any]:
        """Rates that suited the last surface might diverge or crawl on this one."""
        size = float(np.ptp(landscape.domain, axis=1).mean()) / 10
        racers = []
        for racer in self.scene.racers:
            rate = (
                (0.1 if racer.optimizer == "custom" else racer.entry.lr) * size
                if racer.is_adaptive
                else landscape.lr
            )
            racers.append(racer.edit({"lr": float(f"{rate:.2g}")}))
        place = {"formula": landscape.formula, "domain": landscape.domain, "start": landscape.start}
        return place | {"racers": racers, "target": None, "ghosts": ()}

    def _restart(self) -> None:
        if self.tab.ready:
            self.edit({"start": self.now.run.points[min(self.frame, self.now.run.last)], "view.frame": None})

    def _pin_path(self) -> None:
        scene = self.scene
        ghost = Ghost(racer=scene.racers[scene.chosen], start=scene.start, steps=max(scene.steps, 1))
        self.edit({"ghosts": (*scene.ghosts, ghost)})

    # Drawing.

    def show_readings(self) -> None:
        for row, run in zip(self.racer_list.rows, self.now.paths.runs, strict=False):
            lost = self.frame > run.last
            row.show_reading(_("diverged") if lost else f"L = {self.reading(run.losses[self.frame])}")

    def show_rule(self) -> None:
        if self.fresh("rule", self.now.run.racer, self.now.names[self.now.chosen]):
            self.rule_title.setText(_("Update rule of {name}").format(name=self.now.names[self.now.chosen]))
            self.rule.set_lines(*rule_lines(self.now.run.racer))

    def trails(self, only: Sequence[int] | None = None, named: bool = True) -> list[Overlay]:
        """Ghosts, paths with the chosen one on top, events, and the start."""
        look, frame, runs = theme.now, self.frame, self.now.paths.runs
        overlays: list[Overlay] = []
        for handle in GHOSTS[: len(self.scene.ghosts)]:
            if ghost := self.now.get(handle):
                racer = ghost.runs[0].racer
                label = _("pinned: {name}, η = {rate}").format(name=racer.title, rate=shown(racer.lr))
                overlays.append(Trail(ghost.runs[0].points, look.muted, ghost=True, label=label * named))
        indices = range(len(runs)) if only is None else [index for index in only if index < len(runs)]
        for index in sorted(indices, key=lambda index: index == self.now.chosen):
            run, colour, chosen = runs[index], colour_of(index), index == self.now.chosen
            width = 3.2 if chosen and only is None else 2.4
            overlays.append(Trail(self._drawn_points(index), colour, frame, width, shape_of(index)))
            for event in run.events:
                past = [step for step in event.steps[: 4 * MOST_PULLS] if step <= frame]
                if event.kind == "pull" and past:
                    overlays.append(Dots(run.points[past], colour, 3))
                elif past:
                    label = event.label * (named and chosen)
                    overlays.append(Marker(run.points[past[0]], colour, "ring", label, 5))
        return [*overlays, Handle("start", self.scene.start, look.accent, _("start") * named)]

    def _drawn_points(self, index: int) -> np.ndarray:
        """A racer that blows up is followed only until it is far away, or it would scribble over the rest."""
        run, domain = self.now.paths.runs[index], self.scene.domain
        if not run.verdict.wild:
            return run.points
        if self.fresh(f"far {index}", run, domain):
            far = (abs(run.points - np.mean(domain, axis=1)) > 100 * np.ptp(domain, axis=1)).any(axis=1)
            self._kept[index] = far.argmax() + 1 if far.any() else len(far)
        return run.points[: self._kept[index]]

    def start_map(self) -> ContourMap:
        canvas = ContourMap()
        canvas.click_moves = "start"
        canvas.dragged.connect(self.move_start)
        follow_scene(self, canvas)
        return canvas

    def move_start(self, _name: str, x: float, y: float) -> None:
        self.edit({"start": (x, y)})

    # What the frame asks.

    def frames_per_second(self) -> float:
        return max(4.0, self.frames() / 10)

    def marks(self) -> Sequence[Mark]:
        if self.fresh("marks", self.now.paths):
            self._marks = [
                Mark(
                    step,
                    _("{name} at step {step}: {event}.").format(name=name, step=step, event=event.label),
                    colour,
                )
                for index, (name, run) in enumerate(zip(self.now.names, self.now.paths.runs, strict=True))
                for colour in [colour_of(index)]
                for event in run.events
                for step in event.steps[:MOST_PULLS]
            ]
        return self._marks

    def racers_drawn(self) -> Sequence[int]:
        return range(len(self.now.paths.runs))

    def stated(self) -> tuple[str, ...]:
        return "start.0", "start.1", "steps", *["noise"] * bool(self.scene.noise)

    def figure_notes(self) -> list[str]:
        return rules_of(self.scene.racers)

    def figure_legend(self) -> list[Entry]:
        names, runs = self.now.names, self.now.paths.runs
        racers = [racer_entry(each, summary(names[each], runs[each].racer)) for each in self.racers_drawn()]
        maps = (canvas for canvas in self.stage.findChildren(Canvas) if canvas.isVisible())
        if not any(canvas.overlays(Trail) for canvas in maps):
            return racers
        pinned = (summary(ghost.racer.title, ghost.racer) for ghost in self.scene.ghosts)
        ghosts = [Entry("line", theme.now.muted, _("pinned: {name}").format(name=name)) for name in pinned]
        return [*racers, *ghosts, Entry("ring", theme.now.accent, _("start"))]

    def table(self) -> Mapping[str, Sequence[Any]]:
        count, labels = self.frames(), parse(self.now.paths.formula).labels
        columns: dict[str, Sequence[Any]] = {_("step"): range(count)}
        for name, run in zip(self.now.names, self.now.paths.runs, strict=True):
            parts = (*run.points.T, run.losses, run.gradient_norms)
            for heading, values in zip((*labels, "L", "‖g‖"), parts, strict=True):
                columns[f"{name} {heading}"] = [*values.tolist(), *[np.nan] * (count - len(values))]
        return columns
