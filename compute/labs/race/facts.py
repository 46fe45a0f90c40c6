"""What each view of the race shows at a frame: its facts, and what its caption claims."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import N_, _
from compute.core.jobs import JobHandle
from compute.core.numbers import rounded_up, shown
from compute.critical.ground import Ground
from compute.labs.race.results import OTHER_ENDS, RunMap, usual_target
from compute.labs.race.scene import BASINS, SETTINGS, RaceScene
from compute.labs.race.stability import steeper_parameter
from compute.optimizers.dials import dial
from compute.optimizers.explain import GRADIENT, Account
from compute.optimizers.names import names_of
from compute.runs.results import Paths, Run
from compute.runs.scene import PATHS
from compute.surfaces.scene import SURFACE


def percent(share: float) -> str:
    """Never rounded to none or all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


class RaceReadout(Readout[RaceScene]):
    name = "race"
    needs = SURFACE, PATHS

    @cached_property
    def paths(self) -> Paths:
        """Runs that have not changed keep their arrays, and so whatever has been drawn from them."""
        newest, latest = self[PATHS], self.memo("latest paths", lambda: [self[PATHS]])
        latest[0] = self.memo("paths", lambda: newest.sharing_with(latest[0]), newest)
        return latest[0]

    @property
    def chosen(self) -> int:
        return min(self.scene.chosen, len(self.paths.runs) - 1)

    @property
    def run(self) -> Run:
        return self.paths.runs[self.chosen]

    @cached_property
    def names(self) -> list[str]:
        return names_of([run.racer for run in self.paths.runs])

    @property
    def target(self) -> float:
        return usual_target(self.paths) if self.scene.target is None else self.scene.target

    @cached_property
    def step(self) -> tuple[int, Account] | None:
        """The step that leaves the point on show, or at the end the one that led to it."""
        if self.run.trace is None or self.run.last == 0:
            return None
        step = min(self.frame, self.run.last - 1)
        return step, self.run.account(step, step + 1)

    def frames(self) -> int:
        return self.paths.steps + 1

    def leader(self, frame: int) -> int | None:
        losses = np.array([run.loss_at(frame) for run in self.paths.runs])
        return int(np.nanargmin(losses)) if np.isfinite(losses).any() else None

    def situations(self) -> Iterator[Situation]:
        frame, runs = self.frame, self.paths.runs
        yield self._doing(self.run, self.names[self.chosen], frame)
        if (first := self.leader(frame)) is None or frame == 0 or len(runs) == 1:
            return
        lowest = runs[first].loss_at(frame)
        # Too little to see beside the whole descent, and beside the loss itself unless that has all but gone.
        margin = min(1e-6 * abs(runs[first].losses[0] - lowest), max(1e-3 * abs(lowest), 1e-6))
        losses = [run.loss_at(frame) for run in runs]
        level = [loss for loss in losses if loss <= lowest + margin or shown(loss, 3) == shown(lowest, 3)]
        if len(level) > 1:
            bound = rounded_up(max(level), 3)
            count = sum(loss <= bound for loss in losses)
            name = "all_level" if len(level) == len(runs) else "some_level"
            yield Situation(name, count=count, all=len(runs), loss=shown(bound, 3))
        else:
            name = "leads" if first == self.chosen else "another_leads"
            yield Situation(name, name=self.names[first], loss=shown(lowest, 3))

    @np.errstate(all="ignore")
    def _doing(self, run: Run, name: str, frame: int) -> Situation:
        if frame >= run.last:
            return run.verdict.situation(name)
        if frame and (event := next((event for event in run.events if frame in event.steps), None)):
            return Situation("event", name=name, step=f"{frame:,}", event=event.label)
        moves, slow = np.diff(run.points[frame - 1 : frame + 2], axis=0), run.racer.lookahead
        if frame == 0:
            doing = "starts"
        elif not moves.any() or run.losses[frame] == run.losses[frame - 1]:
            doing = "stays"
        elif moves[0] @ moves[1] < 0:
            pushed = self.paths.noise > 0 or (slow and frame % slow.k in (0, slow.k - 1))
            doing = "turns" if pushed else "overshoots"  # Noise or Lookahead's pull may be the cause.
            if not pushed and run.losses[frame] > max(run.losses[0], run.losses[frame - 1]):
                doing = "swings_higher"
        else:
            doing = "rises" if run.losses[frame] > run.losses[frame - 1] else "falls"
        loss, norm = shown(run.losses[frame], 3), shown(run.gradient_norms[frame], 3)
        return Situation(doing, name=name, loss=loss, norm=norm)

    def facts(self) -> dict[str, Fact]:
        frame, names, target = self.frame, self.names, self.target
        facts = {
            "step": Fact(_("the current step"), frame),
            "steps": Fact(_("the number of steps"), self.paths.steps),
            "start": Fact(_("the start"), self.paths.start),
            "start_loss": Fact(_("the loss at the start"), float(self.run.losses[0])),
            "target": Fact(_("the target loss"), target),
        }
        for key, label, at in (
            ("leader", _("the number of the optimizer with the lowest loss now"), frame),
            ("winner", _("the number of the optimizer with the lowest final loss"), self.paths.steps),
        ):
            if (index := self.leader(at)) is not None:
                facts[key] = Fact(label, index + 1)
        for number, (name, run) in enumerate(zip(names, self.paths.runs, strict=True), 1):
            now, arrival = min(frame, run.last), run.steps_to(target)
            (x, y), (end_x, end_y) = run.points[now].tolist(), run.points[-1].tolist()
            own: dict[str, tuple[str, Any]] = {
                "lr": (_("{name}: learning rate"), run.racer.lr),
                "loss": (_("{name}: loss now"), run.loss_at(frame)),
                "point": (_("{name}: position now"), (x, y)),
                "x": (_("{name}: first parameter now"), x),
                "y": (_("{name}: second parameter now"), y),
                "gradient_norm": (_("{name}: gradient norm now"), float(run.gradient_norms[now])),
                "final_loss": (_("{name}: final loss"), run.loss_at(self.paths.steps)),
                "final_point": (_("{name}: final position"), (end_x, end_y)),
                "final_x": (_("{name}: final first parameter"), end_x),
                "final_y": (_("{name}: final second parameter"), end_y),
                "final_gradient_norm": (_("{name}: final gradient norm"), float(run.gradient_norms[-1])),
                "status": (_("{name}: outcome"), run.verdict.status),
                "steps_to_target": (
                    _("{name}: steps to the target loss"),
                    np.inf if arrival is None else arrival,
                ),
            }
            if "momentum" in run.racer.keys_read:
                own["momentum"] = _("{name}: momentum λ"), run.racer.momentum
            for key, (label, value) in own.items():
                facts[f"racer{number}_{key}"] = Fact(label.format(name=name), value)
            for event in run.events:
                label = _("{name}: the first step marked “{event}”").format(name=name, event=event.label)
                facts[f"racer{number}_{event.kind}_step"] = Fact(label, event.steps[0])
        if "limit" in self.scene.view.charts and (steep := steeper_parameter(self.paths.formula, self.run)):
            limit, highest = float(steep.limits[-1]), float(steep.rates.max())
            facts["rate_limit"] = Fact(_("the final limit on the steeper parameter's effective rate"), limit)
            facts["highest_rate"] = Fact(_("the steeper parameter's highest effective rate"), highest)
        return facts


class StepReadout(RaceReadout):
    name = "step"

    def opening_frame(self) -> int:
        return 13  # Late enough for a past to have built up.

    @np.errstate(all="ignore")
    def situations(self) -> Iterator[Situation]:
        if self.step is None or self.frame > self.run.last or not np.isfinite(self.step[1].step).all():
            yield from super().situations()
            return
        assert self.run.trace is not None
        account, by_role = self.step[1], {term.role: term.value[0] for term in self.run.terms(*self.step)}
        step, plain = (
            by_role["step"],
            -self.run.learning_rates(self.step[0], self.step[0] + 1) * self.run.trace[GRADIENT, self.step[0]],
        )
        adds_up = "past" in by_role and np.allclose(
            by_role["past"] + by_role["push"], step, rtol=1e-6, atol=0
        )
        if "pull" in by_role:
            why = "pulled_back"
        elif account.divides:
            why = "own_rates" if account.rate[0].min() != account.rate[0].max() else "same_rate"
        elif adds_up and by_role["past"].any():
            why = (
                "pushed_on"
                if by_role["past"] @ by_role["push"] >= 0
                else "braked"
                if by_role["past"] @ step > 0
                else "turned"
            )
        else:
            why = "plain_step" if np.allclose(step, plain, rtol=1e-9, atol=0) else "other_step"
        by_role["plain"] = plain
        lengths = {role: shown(float(np.hypot(*value)), 3) for role, value in by_role.items()}
        first, second = (shown(rate, 3) for rate in np.broadcast_to(account.rate[0], 2))
        yield Situation(why, name=self.names[self.chosen], first=first, second=second, **lengths)

    def facts(self) -> dict[str, Fact]:
        facts, run = super().facts(), self.run
        if self.step is None or run.trace is None:
            return facts
        step, account = self.step
        pairs = {
            "g": (_("the gradient at this step"), run.trace[GRADIENT, step]),
            "move": (_("this step's change to θ"), account.step[0]),
            "effective_rate": (
                _("the effective learning rate of each parameter"),
                np.broadcast_to(account.rate[0], 2),
            ),
        }
        pairs |= {t.role: (_(t.meaning), t.value[0]) for t in account.terms if t.role != "number"}
        if account.sigma is not None:
            pairs["sigma"] = _("σ of each parameter"), account.sigma[0]
        facts |= {key: Fact(label, (float(pair[0]), float(pair[1]))) for key, (label, pair) in pairs.items()}
        facts["move_length"] = Fact(_("the length of this step"), float(np.hypot(*account.step[0])))
        facts["eta"] = Fact(_("the learning rate at this step"), float(run.learning_rates(step, step + 1)[0]))
        for key, memory, label in (
            ("newest_in_m", account.m_memory, _("the newest gradient's share of m")),
            ("newest_in_sigma", account.sigma_memory, _("the newest gradient's share of σ²")),
        ):
            if memory:
                facts[key] = Fact(label, float(memory()[-1]))
        return facts


class StandingsReadout(RaceReadout):
    name = "standings"

    @property
    def ranking(self) -> list[tuple[int, int | None]]:
        """Racers and their steps to the target: the quickest first, and then by final loss."""
        runs, target = self.paths.runs, self.target

        def place(each: tuple[int, int | None]) -> tuple[Any, ...]:
            run, steps = runs[each[0]], each[1]
            return steps is None, steps or 0, run.verdict.status == "diverged", run.losses[-1]

        arrivals = (run.steps_to(target) for run in runs)
        return self.memo("ranking", lambda: sorted(enumerate(arrivals), key=place), self.paths, target)

    def situations(self) -> Iterator[Situation]:
        racer, steps = self.ranking[0]
        if not steps:
            yield Situation("none_arrives" if steps is None else "start_meets_target")
        else:
            count = sum(arrival == steps for _racer, arrival in self.ranking)
            yield Situation(
                "tie" if count > 1 else "winner", name=self.names[racer], count=count, step=f"{steps:,}"
            )
        yield self.run.verdict.situation(self.names[self.chosen])


class MapReadout(RaceReadout):
    map_job: JobHandle[RunMap]

    @property
    def found(self) -> RunMap | None:
        return self.get(self.map_job)

    def about(self, found: RunMap) -> Iterator[Situation]:
        raise NotImplementedError

    def situations(self) -> Iterator[Situation]:
        if (found := self.found) is None:
            yield from super().situations()
            return
        yield from self.memo("about", lambda: list(self.about(found)), found)
        if (flat := found.share_of(Ground.FLAT)[0]) > 0.005:
            yield Situation("some_flat", flat=percent(flat), name=names_of(found.racers)[0])
        if self.scene.noise:
            yield Situation("noisy")

    def facts(self) -> dict[str, Fact]:
        facts, found = super().facts(), self.found
        if found is None:
            return facts
        facts["minima"] = Fact(_("the number of minima that are reached"), len(found.minima))
        ends = {"minimum": (N_("near a minimum"), (Ground.MINIMUM,))} | OTHER_ENDS
        for racer, prefix in zip(range(len(found.racers)), ("map", "rival"), strict=False):
            name = found.racers[racer].title
            for end, (words, kinds) in ends.items():
                label = _("{name}: the share of runs that end “{end}”").format(name=name, end=_(words))
                facts[f"{prefix}_{end}_share"] = Fact(label, float(found.share_of(*kinds)[racer]))
            if (arrived := found.basin[racer] >= 0).any():
                label = _("{name}: the median number of steps to a minimum").format(name=name)
                facts[f"{prefix}_median_steps"] = Fact(
                    label, round(np.median(found.arrivals[racer][arrived]))
                )
                label = _("{name}: the share of runs that end at the lowest minimum").format(name=name)
                lowest = found.basin[racer] == found.minima[:, 2].argmin()
                facts[f"{prefix}_lowest_share"] = Fact(label, float(lowest.mean()))
        return facts


class BasinsReadout(MapReadout):
    name, map_job = "basins", BASINS

    def about(self, found: RunMap) -> Iterator[Situation]:
        names, shares, arrived = names_of(found.racers), found.share_of(Ground.MINIMUM), found.basin >= 0
        first = {"name": names[0], "share": percent(shares[0]), "steps": f"{found.steps:,}"}
        if len(names) == 2:
            differ = percent((arrived.all(axis=0) & (found.basin[0] != found.basin[1])).mean())
            yield Situation("rivals", **first, rival=names[1], rival_share=percent(shares[1]), differ=differ)
        elif arrived.any():
            yield Situation(
                "some_starts", **first, median=f"{math.ceil(np.median(found.arrivals[arrived])):,}"
            )
        else:
            yield Situation("no_starts", **first)


class SettingsReadout(MapReadout):
    name, map_job = "settings", SETTINGS

    def about(self, found: RunMap) -> Iterator[Situation]:
        name, lost = found.racers[0].title, percent(found.share_of(Ground.LOST)[0])
        if (best := _quickest(found)) and not best[1]:
            yield Situation("starts_near")
        elif best:
            x, y = (
                f"{_(dial(s.key).title)} = {shown(v, 2)}" for s, v in zip(found.sweeps, best[0], strict=True)
            )
            yield Situation("quickest", name=name, lost=lost, x=x, y=y, step=f"{best[1]:,}")
        else:
            yield Situation("no_settings", name=name, lost=lost)
        climbing = ((found.losses > self.run.losses[0]) & (found.ground != int(Ground.LOST))).mean()
        if climbing > 0.005:
            yield Situation("some_climb", climbing=percent(climbing))

    def facts(self) -> dict[str, Fact]:
        facts, found = super().facts(), self.found
        if found and (best := _quickest(found)):
            facts["quickest_settings"] = Fact(_("the quickest pair of settings"), (best[0][0], best[0][1]))
            facts["quickest_steps"] = Fact(_("the steps to a minimum with the quickest settings"), best[1])
        return facts


def _quickest(found: RunMap) -> tuple[list[float], int] | None:
    steps = np.where(found.ground == Ground.MINIMUM, found.arrivals, np.inf)[0]
    row, column = np.unravel_index(steps.argmin(), steps.shape)
    values = [float(s.values(len(steps))[i]) for s, i in zip(found.sweeps, (column, row), strict=True)]
    return (values, math.ceil(steps.min())) if np.isfinite(steps.min()) else None


READOUTS = RaceReadout, StepReadout, StandingsReadout, BasinsReadout, SettingsReadout
