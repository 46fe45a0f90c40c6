"""What the views of the Networks lab say, and the facts that lessons can use."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.jobs import JobHandle, T
from compute.core.numbers import percent, shown
from compute.labs.networks.claims import Comparison, compare_accuracies, compare_sizes, hoeffding_gap
from compute.labs.networks.limits import stops_until
from compute.labs.networks.names import names_of
from compute.labs.networks.results import (
    SHARPNESS,
    SHARPNESS_EXAMPLES,
    TEST_ACCURACY,
    TEST_LOSS,
    TRAIN_ACCURACY,
    TRAIN_LOSS,
    About,
    Curves,
    Terrain,
)
from compute.labs.networks.scene import (
    ANSWERS,
    LAYERS,
    LINE,
    REPEATS,
    RUNS,
    SHARPENING,
    SWEEP,
    TERRAIN,
    NetworksScene,
)
from compute.labs.networks.table_facts import NetworksTableReadout

PARTED = 1.1  # The test loss has turned up once it is this many times its lowest.
AT_THE_EDGE = 0.2  # It hovers within this share of the limit, mostly a little above it.
ON_THE_PLANE = 0.005  # Its distance from the plane, over that from its start.
MISSED = 1.5  # The height drawn under a point of the plane, over its true loss.
FADING = 30  # A signal that changes by this factor across the layers vanishes or explodes.


def _short(value: float) -> str:
    return shown(value, 3)


class RunsReadout(Readout[NetworksScene]):
    needs = (RUNS,)

    @property
    def runs(self) -> tuple[Curves, ...]:
        return self[RUNS]

    @cached_property
    def names(self) -> list[str]:
        racers = self.scene_of(RUNS).racers
        return self.memo("names", lambda: names_of(racers), racers)

    @property
    def chosen(self) -> int:
        return min(self.scene.chosen, len(self.runs) - 1)

    @property
    def run(self) -> Curves:
        return self.runs[self.chosen]

    @property
    def about(self) -> About:
        return self.run.about

    @cached_property
    def stops(self) -> tuple[int, ...]:
        return stops_until(max(run.last for run in self.runs))

    @cached_property
    def epoch(self) -> int:
        return self.stops[self.frame]

    @property
    def at_end(self) -> bool:
        return self.epoch == self.stops[-1] and all(run.finished for run in self.runs)

    def frames(self) -> int:
        return len(self.stops)

    def current(self, job: JobHandle[T]) -> T | None:
        """Its result, if that is about the runs on show."""
        if (result := self.get(job)) is None:
            return None
        own, other = self.scene_of(job), self.scene_of(RUNS)
        same = self.memo(
            f"same {job.name}", lambda: own.recipes == other.recipes, id(own), id(other), result, self.runs
        )
        return result if same else None

    @property
    def outcomes(self) -> np.ndarray | None:
        """By racer, seed and measure."""
        return self.current(REPEATS) if self.finished(REPEATS) else None

    def tests(self, racer: int, other: int) -> Comparison:
        """By accuracy or, where the target is a number, by loss."""
        assert self.outcomes is not None
        own, rival = self.outcomes[[racer, other]]
        if self.about.classes:
            return compare_accuracies(
                own[:, TEST_ACCURACY], rival[:, TEST_ACCURACY], self.about.test_examples
            )
        found = compare_sizes(rival[:, TEST_LOSS], own[:, TEST_LOSS])
        return Comparison(found.verdict, found.other, found.own)

    def scores(self, found: Comparison) -> dict[str, object]:
        text = percent if self.about.classes else lambda loss: f"L = {_short(loss)}"
        return {"own": text(found.own), "other": text(found.other), "count": self.scene.seeds}

    def _trouble(self) -> Iterator[Situation]:
        if not all(run.finished for run in self.runs):
            yield Situation("training", epoch=f"{min(run.last for run in self.runs if not run.finished):,}")
        elif self.run.diverged and self.epoch >= self.run.last:
            yield Situation("diverged", name=self.names[self.chosen])

    def facts(self) -> dict[str, Fact]:
        facts = {
            "epoch": Fact(_("the epoch on show"), self.epoch),
            "train_examples": Fact(_("the number of training examples"), self.runs[0].about.train_examples),
            "test_examples": Fact(_("the number of test examples"), self.about.test_examples),
            "seeds": Fact(_("the number of seeds"), self.scene.seeds),
        }
        if self.about.edge_count_accuracy is not None:
            label = _("the test accuracy of one threshold on the edge count")
            facts["edge_count_accuracy"] = Fact(label, self.about.edge_count_accuracy)
        for number, (name, run) in enumerate(zip(self.names, self.runs, strict=True), 1):
            own = {
                "train_loss": (_("{name}: the training loss now"), run.at(self.epoch, TRAIN_LOSS)),
                "test_loss": (_("{name}: the test loss now"), run.at(self.epoch, TEST_LOSS)),
                "parameters": (_("{name}: the number of parameters"), run.network.parameter_count),
                "epochs": (_("{name}: the epoch at which it ends"), run.last),
                "best_epoch": (_("{name}: the epoch of its lowest test loss"), run.best_epoch),
                "best_test_loss": (_("{name}: its lowest test loss"), run.at(run.best_epoch, TEST_LOSS)),
            }
            if run.about.classes:
                own["train_accuracy"] = (
                    _("{name}: the training accuracy now"),
                    run.at(self.epoch, TRAIN_ACCURACY),
                )
                own["test_accuracy"] = _("{name}: the test accuracy now"), run.at(self.epoch, TEST_ACCURACY)
            for key, (label, value) in own.items():
                facts[f"racer{number}_{key}"] = Fact(label.format(name=name), value)
        return facts


class RaceReadout(RunsReadout):
    name = "race"

    def _ranked(self, values: list[float]) -> list[int]:
        return sorted((i for i, value in enumerate(values) if math.isfinite(value)), key=values.__getitem__)

    @property
    def by_training(self) -> list[int]:
        gone = [run.diverged and self.epoch >= run.last for run in self.runs]
        losses = [
            math.nan if out else run.at(self.epoch, TRAIN_LOSS)
            for run, out in zip(self.runs, gone, strict=True)
        ]
        return self._ranked(losses)

    @property
    def by_testing(self) -> list[int]:
        assert self.outcomes is not None
        means = self.outcomes.mean(axis=1)
        return self._ranked(
            (-means[:, TEST_ACCURACY] if self.about.classes else means[:, TEST_LOSS]).tolist()
        )

    def place_of(self, racer: int, terrain: Terrain, measure: int) -> str:
        """Where it is beside the plane, whose grid may be too coarse to show its loss."""
        track = terrain.tracks[racer]
        if (off := track.share_off_plane(self.epoch)) >= ON_THE_PLANE:
            return "off" if off < 1 else "far"
        height = float(terrain.surface.value_at(*track.points[track.place_at(self.epoch)]))
        return "unseen" if height > MISSED * self.runs[racer].at(self.epoch, measure) else "on"

    def _on_the_test_set(self) -> Iterator[Situation]:
        if (by_edges := self.about.edge_count_accuracy) is not None:
            own = self.run.at(self.epoch, TEST_ACCURACY)
            yield Situation(
                "against_edges", name=self.names[self.chosen], own=percent(own), other=percent(by_edges)
            )
        elif self.outcomes is not None and len(order := self.by_testing) > 1:
            pairs = [(order[0], racer, self.tests(order[0], racer)) for racer in reversed(order[1:])]
            best, worst, found = next((pair for pair in pairs if pair[2].verdict == "higher"), pairs[0])
            kind = "tests_best" if found.verdict == "higher" else "test_alike"
            yield Situation(kind, best=self.names[best], worst=self.names[worst], **self.scores(found))

    def situations(self) -> Iterator[Situation]:
        trouble, order = [*self._trouble()], self.by_training
        yield from trouble
        if not order or (trouble and trouble[0].name == "training"):
            return
        low, high = (self.runs[racer].at(self.epoch, TRAIN_LOSS) for racer in (order[0], order[-1]))
        if len(order) == 1:
            test = _short(self.runs[order[0]].at(self.epoch, TEST_LOSS))
            yield Situation("alone", name=self.names[order[0]], train=_short(low), test=test)
        elif _short(low) == _short(high):
            yield Situation("level", loss=_short(low))
        else:
            yield Situation(
                "lowest",
                first=self.names[order[0]],
                low=_short(low),
                last=self.names[order[-1]],
                high=_short(high),
            )
        if self.at_end and not trouble:
            yield from self._on_the_test_set()

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        if order := self.by_training:
            facts["lowest_racer"] = Fact(
                _("the number of the network with the lowest training loss"), order[0] + 1
            )
        if self.outcomes is not None and self.about.classes and (order := self.by_testing):
            found = self.tests(order[0], order[-1])
            facts["best_accuracy"] = Fact(_("the highest mean test accuracy"), found.own)
            facts["worst_accuracy"] = Fact(_("the lowest mean test accuracy"), found.other)
            facts["accuracy_range"] = Fact(
                _("the range of the mean test accuracies"), found.own - found.other
            )
        if (terrain := self.current(TERRAIN)) is None:
            return facts
        for racer, track in terrain.tracks.items():
            name, point = self.names[racer], track.points[track.place_at(self.epoch)]
            label = _("{name}: its distance from the plane, as a share of its distance from the start")
            facts[f"racer{racer + 1}_off_plane"] = Fact(
                label.format(name=name), track.share_off_plane(self.epoch)
            )
            label = _("{name}: the height of the plane under it").format(name=name)
            facts[f"racer{racer + 1}_height"] = Fact(label, float(terrain.surface.value_at(*point)))
        return facts


class OverfittingReadout(RunsReadout):
    name = "overfitting"
    only_drawn = (ANSWERS,)

    @property
    def lowest_so_far(self) -> int:
        return int(np.nan_to_num(self.run.measures[: self.epoch + 1, TEST_LOSS], nan=np.inf).argmin())

    @property
    def overfits(self) -> bool:
        run, best = self.run, self.lowest_so_far
        turned = run.at(self.epoch, TEST_LOSS) > PARTED * run.at(best, TEST_LOSS)
        return turned and run.at(self.epoch, TRAIN_LOSS) < run.at(best, TRAIN_LOSS)

    def cure(self, racer: int) -> Comparison:
        assert self.outcomes is not None
        return compare_sizes(*self.outcomes[[racer, 0], :, TEST_LOSS])

    def situations(self) -> Iterator[Situation]:
        if trouble := [*self._trouble()]:
            yield from trouble
            return
        run, best, name = self.run, self.lowest_so_far, self.names[self.chosen]
        numbers = {
            "test": _short(run.at(self.epoch, TEST_LOSS)),
            "train": _short(run.at(self.epoch, TRAIN_LOSS)),
        }
        if run.recipe.racer.early_stopping and self.epoch >= run.last:
            kind, best = "stopped", run.last
        else:
            kind = "overfits" if self.overfits else "not_overfitting"
        yield Situation(kind, name=name, epoch=f"{best:,}", best=_short(run.at(best, TEST_LOSS)), **numbers)
        if self.at_end and self.outcomes is not None and self.chosen:
            found = self.cure(self.chosen)
            evidence = {"own": _short(found.own), "other": _short(found.other), "count": self.scene.seeds}
            yield Situation(f"cure_{found.verdict}", first=self.names[0], **evidence)

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        facts["overfits"] = Fact(_("whether the chosen network overfits"), "yes" if self.overfits else "no")
        for racer in range(1, len(self.runs)) if self.outcomes is not None else ():
            label = _("{name}: its test loss beside the first network's").format(name=self.names[racer])
            facts[f"racer{racer + 1}_cure"] = Fact(label, self.cure(racer).verdict)
        return facts


class FlatReadout(RunsReadout):
    name = "flat"

    def frames(self) -> int:
        return 1

    @cached_property
    def epoch(self) -> int:
        return self.stops[-1]

    @property
    def pair(self) -> tuple[int, int]:
        """The one with the smaller batches first."""
        first, second = (min(racer, len(self.runs) - 1) for racer in self.scene.pair)
        return (
            (first, second)
            if self.runs[first].batch_size <= self.runs[second].batch_size
            else (second, first)
        )

    @property
    def sharpness(self) -> Comparison:
        assert self.outcomes is not None
        return compare_sizes(*self.outcomes[list(self.pair), :, SHARPNESS])

    def situations(self) -> Iterator[Situation]:
        (small, large), line = self.pair, self.current(LINE)
        if trouble := [*self._trouble()]:
            yield from trouble
        elif small == large:
            yield Situation("needs_two")
        elif self.outcomes is None:
            yield Situation("measuring")
        else:
            found, names = self.sharpness, {"first": self.names[small], "second": self.names[large]}
            batches = self.runs[small].batch_size < self.runs[large].batch_size
            kind = f"{'batch' if batches and found.verdict != 'diverged' else 'sharpness'}_{found.verdict}"
            yield Situation(
                kind, own=_short(found.own), other=_short(found.other), count=self.scene.seeds, **names
            )
            if line and self.runs[small].recipe.seed != self.runs[large].recipe.seed:
                ends = max(self.runs[racer].at(self.epoch, TRAIN_LOSS) for racer in self.pair)
                yield Situation("ridge" if line.ridge > 1.5 * ends else "no_ridge", ridge=_short(line.ridge))
            elif found.verdict != "diverged":
                tested = self.tests(small, large)
                yield Situation(f"tests_{tested.verdict}", **names, **self.scores(tested))

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        if self.outcomes is not None:
            for number, (name, rows) in enumerate(zip(self.names, self.outcomes, strict=True), 1):
                label = _("{name}: the mean sharpness at its end").format(name=name)
                facts[f"racer{number}_sharpness"] = Fact(label, float(rows[:, SHARPNESS].mean()))
            facts["small_batch_sharpness"] = Fact(
                _("the smaller batches' sharpness, beside the larger's"), self.sharpness.verdict
            )
            facts["small_batch_test"] = Fact(
                _("the smaller batches' test score, beside the larger's"), self.tests(*self.pair).verdict
            )
        if line := self.current(LINE):
            facts["ridge"] = Fact(_("the highest training loss between the two ends"), line.ridge)
        return facts


class EdgeReadout(RunsReadout):
    name = "edge"

    @cached_property
    def stops(self) -> tuple[int, ...]:
        return stops_until(self.run.last)

    @property
    def limit(self) -> float | None:
        """The sharpness above which the racer's steps would grow on a quadratic, where theory gives one."""
        racer, run = self.run.recipe.racer, self.run
        whole = run.batch_size == run.about.train_examples <= SHARPNESS_EXAMPLES
        steady = racer.schedule.decay == "constant" and not (racer.lookahead or racer.sam or racer.dropout)
        bound = racer.entry.stable_below
        return bound(racer.momentum) / racer.lr - racer.l2 if bound and whole and steady else None

    @property
    def so_far(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Epochs and sharpnesses up to the frame."""
        found = self.current(SHARPENING)
        if found is None or self.scene_of(SHARPENING).chosen != self.chosen or not len(found.epochs):
            return None
        count = int(np.searchsorted(found.epochs, self.epoch, "right"))
        return found.epochs[:count], found.sharpness[:count]

    @property
    def arrival(self) -> int | None:
        """When the sharpness reached the limit, if it has stayed near it for three measurements or more."""
        if self.so_far is None or not self.limit:
            return None
        epochs, values = self.so_far
        away = np.flatnonzero(~(abs(values / self.limit - 1) < AT_THE_EDGE))
        first = away[-1] + 1 if away.size else 0
        first += np.append(values[first:] >= 0.99 * self.limit, True).argmax()
        return int(epochs[first]) if first + 3 <= len(epochs) else None

    def situations(self) -> Iterator[Situation]:
        if trouble := [*self._trouble()]:
            yield from trouble
        elif self.so_far is None or not self.finished(SHARPENING):
            yield Situation("measuring")
        else:
            epoch, value = int(self.so_far[0][-1]), float(self.so_far[1][-1])
            numbers = {"sharpness": _short(value), "limit": _short(self.limit or 0), "epoch": f"{epoch:,}"}
            if self.limit is None:
                yield Situation("no_limit", **numbers)
            elif (since := self.arrival) is None:
                yield Situation("below_limit" if value < self.limit else "above_limit", **numbers)
            else:
                before, now = self.run.at(since, TRAIN_LOSS), self.run.at(self.epoch, TRAIN_LOSS)
                later = self.so_far[1][self.so_far[0] >= since]
                band = {"low": _short(later.min()), "high": _short(later.max())}
                yield Situation("at_edge", since=f"{since:,}", **numbers, **band)
                norms = self.run.gradient_norms[since : self.epoch]
                kind = "falls_bouncing" if now < before else "stuck_bouncing"
                if norms.max() > 3 * norms.min():
                    yield Situation(kind, low=shown(norms.min(), 2), high=shown(norms.max(), 2))

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        if self.limit is not None:
            facts["limit"] = Fact(_("the largest sharpness that is stable"), self.limit)
        if self.so_far is not None:
            facts["sharpness"] = Fact(_("the sharpness now"), float(self.so_far[1][-1]))
            facts["at_edge"] = Fact(
                _("whether the sharpness stays at its limit"), "no" if self.arrival is None else "yes"
            )
        return facts


class SizeReadout(Readout[NetworksScene]):
    name = "size"
    needs = (SWEEP,)

    def frames(self) -> int:
        return len(self[SWEEP].networks[0])

    @cached_property
    def errors(self) -> np.ndarray:
        """By shape, width and set (training, then test): the mean over the seeds that are done."""
        accuracies = self[SWEEP].outcomes[..., [TRAIN_ACCURACY, TEST_ACCURACY]]
        with np.errstate(all="ignore"):
            return 1 - np.nansum(accuracies, axis=2) / np.isfinite(accuracies).sum(axis=2)

    def bound(self, place: int) -> float:
        sweep, bits = self[SWEEP], 32 if self.scene_of(SWEEP).precision == "single" else 64
        return hoeffding_gap(sweep.networks[0][place].parameter_count, bits, sweep.about.train_examples)

    def _against(self, own: tuple[int, int], other: tuple[int, int]) -> Comparison:
        accuracies = self[SWEEP].outcomes[..., TEST_ACCURACY]
        return compare_accuracies(accuracies[own], accuracies[other], self[SWEEP].about.test_examples)

    @property
    def depth(self) -> Comparison:
        return self._against((1, self.frame), (0, self.frame))

    @property
    def growth(self) -> Comparison:
        """The wide network on show against the best of the narrower ones."""
        best = int(np.nan_to_num(self.errors[0, : max(1, self.frame), 1], nan=2).argmin())
        return self._against((0, self.frame), (0, best))

    def situations(self) -> Iterator[Situation]:
        if not self[SWEEP].finished:
            yield Situation("sweeping")
            return
        depth, count = self.depth, self[SWEEP].outcomes.shape[2]
        wide, (train, test) = self[SWEEP].networks[0][self.frame], self.errors[0, self.frame].tolist()
        if depth.verdict == "higher" or not self.frame or depth.verdict == "diverged":
            kind, found = "deep", depth
        else:
            kind, found = "larger", self.growth
        numbers = {"own": percent(1 - found.own), "other": percent(1 - found.other), "count": count}
        yield Situation(f"{kind}_{found.verdict}", parameters=f"{wide.parameter_count:,}", **numbers)
        if math.isfinite(test):
            bound = self.bound(self.frame)
            yield Situation(
                "bound_empty" if bound >= 1 else "bound",
                bound=shown(bound, 2),
                gap=f"{shown(abs(test - train), 2)} ({percent(abs(test - train))})",
            )

    def facts(self) -> dict[str, Fact]:
        (wide, deep), errors = (
            (row[self.frame] for row in self[SWEEP].networks),
            self.errors[:, self.frame].tolist(),
        )
        return {
            "width": Fact(_("the width of the wide network"), wide.sizes[1]),
            "deep_width": Fact(_("the width of the deep network"), deep.sizes[1]),
            "depth": Fact(_("the deep network's hidden layers"), len(deep.sizes) - 2),
            "wide_parameters": Fact(_("the wide network's parameters"), wide.parameter_count),
            "deep_parameters": Fact(_("the deep network's parameters"), deep.parameter_count),
            "wide_train_error": Fact(_("the wide network's training error"), errors[0][0]),
            "wide_test_error": Fact(_("the wide network's test error"), errors[0][1]),
            "deep_train_error": Fact(_("the deep network's training error"), errors[1][0]),
            "deep_test_error": Fact(_("the deep network's test error"), errors[1][1]),
            "train_examples": Fact(_("the number of training examples"), self[SWEEP].about.train_examples),
            "bound": Fact(_("the gap that Hoeffding's bound allows"), self.bound(self.frame)),
            "deep_accuracy": Fact(
                _("the deep network's test accuracy, beside the wide one's"), self.depth.verdict
            ),
            "larger_accuracy": Fact(
                _("the wide network's test accuracy, beside narrower ones'"), self.growth.verdict
            ),
        }


class InsideReadout(RunsReadout):
    name = "inside"

    @property
    def changes(self) -> tuple[float, float] | None:
        """The last hidden layer's signal over the first's, and the first layer's gradient over the last's."""
        found = self.current(LAYERS)
        if found is None or len(spreads := found.spreads[self.chosen]) < 2:
            return None
        gradients = found.gradients[self.chosen]
        with np.errstate(all="ignore"):
            return float(spreads[-1] / spreads[0]), float(gradients[0] / gradients[-1])

    def situations(self) -> Iterator[Situation]:
        found, name = self.current(LAYERS), self.names[self.chosen]
        if trouble := [*self._trouble()]:
            yield from trouble
            return
        if found and not found.gradients[self.chosen][0] > 0:
            yield Situation("no_gradient", name=name)
        elif self.changes:
            signal, gradient = self.changes
            if not 1 / FADING < signal < FADING:
                yield Situation(
                    "signal_grows" if signal > 1 else "signal_fades", name=name, factor=shown(signal, 2)
                )
            else:
                kind = "gradient_fades" if gradient < 1 / FADING else "signal_holds"
                yield Situation(
                    kind, name=name, factor=shown(gradient if gradient < 1 / FADING else signal, 2)
                )
        yield Situation("loss_now", name=name, train=_short(self.run.at(self.epoch, TRAIN_LOSS)))
        if found and found.dead[self.chosen]:
            yield Situation("dead", count=found.dead[self.chosen])

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        if self.changes:
            facts["signal_factor"] = Fact(
                _("the last hidden layer's signal over the first's"), self.changes[0]
            )
            facts["gradient_factor"] = Fact(_("the first layer's gradient over the last's"), self.changes[1])
        return facts


READOUTS = (
    RaceReadout,
    OverfittingReadout,
    FlatReadout,
    EdgeReadout,
    SizeReadout,
    InsideReadout,
    NetworksTableReadout,
)
