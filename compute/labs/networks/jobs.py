"""The jobs of the Networks lab."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.data.datasets import data_report
from compute.fast.side_by_side import THREADS, Task, side_by_side
from compute.labs.networks import limits, results
from compute.labs.networks.inspection import fit_of
from compute.labs.networks.landscape import losses_at
from compute.labs.networks.results import Curves, Line, Sharpening, Sweep
from compute.labs.networks.runs import Run, runs_of, trained, training
from compute.labs.networks.scene import RUNS, NetworksScene
from compute.labs.networks.sets import plain_data, sets_of
from compute.labs.networks.settings import Recipe, Sizes

Array = np.ndarray
LINE_POINTS = 81
MOST_SHARPNESSES = 64


def curves(recipes: tuple[Recipe, ...]) -> Iterator[Update[tuple[Curves, ...]]]:
    runs = yield from runs_of(recipes)
    for done in training(runs):
        started = all(run.last >= 0 for run in runs)
        yield Update(tuple(run.curves() for run in runs) if started else None, done)
    yield Update(tuple(run.curves() for run in runs))


def _find_sharpness(wanted: Sequence[tuple[Run, int]], out: Array) -> Iterator[None]:
    """Fills `out` in about the order asked for. Each is found afresh, so none depends on another."""

    def fill(places: range) -> Task:
        for place in places:
            run, epoch = wanted[place]
            out[place] = yield from run.sharpness_at(epoch)

    return side_by_side(fill(range(task, len(wanted), THREADS)) for task in range(THREADS))


def _reseeded(recipe: Recipe, offset: int, brief: bool) -> Recipe:
    return replace(recipe.changed(seed=(recipe.seed + offset) % 2**63), brief=brief)


def repeats(recipes: tuple[Recipe, ...], seeds: int, sharpness: bool) -> Iterator[Update[Array]]:
    """How each racer ends, by racer, seed and measure. The first seed's runs are those on show."""
    every = [_reseeded(recipe, offset, offset > 0) for recipe in recipes for offset in range(seeds)]
    runs = yield from trained(every, 0.7 if sharpness else 0.99)
    outcomes = np.array([[*run.outcome, math.nan] for run in runs])
    if sharpness:
        found = outcomes[:, results.SHARPNESS]
        for _pause in _find_sharpness([(run, run.last) for run in runs], found):
            yield Update(progress=0.7 + 0.29 * np.isfinite(found).mean())
        found[np.isnan(outcomes[:, 0])] = math.nan
    yield Update(outcomes.reshape(len(recipes), seeds, -1))


def line(recipes: tuple[Recipe, Recipe]) -> Iterator[Update[Line | Literal[False]]]:
    """False if there is no line, because the two differ in shape or one has diverged."""
    first, second = yield from trained(recipes)
    if first.network != second.network or math.isnan(first.outcome[0] + second.outcome[0]):
        yield Update(False)
        return
    start, end = (run.theta_at(run.last).astype(float) for run in (first, second))
    basis, places = np.array([start, end - start, 0 * start]), np.linspace(-0.5, 1.5, LINE_POINTS)
    losses, points = np.empty((2, LINE_POINTS)), np.column_stack([places, 0 * places])
    sets = zip((first.sets.train, first.sets.test), losses, strict=True)
    for _pause in side_by_side(
        task for each, out in sets for task in losses_at(first.network, basis, points, each, out)
    ):
        yield Update(progress=0.8)
    yield Update(Line(places, losses[0], losses[1]))


def sharpening(recipe: Recipe) -> Iterator[Update[Sharpening]]:
    (run,) = yield from trained([recipe], 0.3)
    stops = np.array(limits.stops_until(run.last))
    evenly = np.searchsorted(stops, np.linspace(0, run.last, MOST_SHARPNESSES))
    epochs = stops[np.unique(evenly)] if len(stops) > MOST_SHARPNESSES else stops
    found = np.full(len(epochs), -np.inf)
    for _pause in _find_sharpness([(run, int(epoch)) for epoch in epochs], found):
        count = int(np.append(found == -np.inf, True).argmax())
        yield Update(Sharpening(epochs[:count], found[:count].copy()), 0.3 + 0.7 * count / len(epochs))
    yield Update(Sharpening(epochs, found))


def sweep(recipe: Recipe, sizes: Sizes, seeds: int) -> Iterator[Update[Sweep]]:
    sets = yield from sets_of(recipe)
    if not sets.about.classes:
        raise Refusal(_("This view compares error rates, so it needs data with classes."), "data")
    widths = sorted(set(sizes.widths))
    deep = [(limits.equal_width(sets.shape, width, sizes.depth),) * sizes.depth for width in widths]
    shapes = [
        [recipe.changed(hidden=hidden) for hidden in row] for row in ([(width,) for width in widths], deep)
    ]
    every = [_reseeded(each, offset, True) for row in shapes for each in row for offset in range(seeds)]
    limits.check_limits(every, [sets.shape] * len(every))
    networks = tuple(tuple(each.network(sets.shape) for each in row) for row in shapes)
    result = Sweep(sets.about, networks, np.full((2, len(widths), seeds, 4), np.nan), {}, False)
    # The first seed of every width comes first, so that the whole picture is there early.
    for done, (offset, place) in enumerate(np.ndindex(seeds, len(widths)), 1):
        runs = yield from runs_of([_reseeded(row[place], offset, True) for row in shapes])
        for share in training(runs):
            yield Update(progress=(done - 1 + share) / (seeds * len(widths)))
        outcomes, fits = result.outcomes.copy(), dict(result.fits)
        outcomes[:, place, offset] = [run.outcome for run in runs]
        if offset == 0 and len(sets.about.features) == 2:
            fits |= {(row, place): fit_of(run, run.last) for row, run in enumerate(runs)}
        result = result._replace(outcomes=outcomes, fits=fits, finished=done == seeds * len(widths))
        yield Update(result, done / (seeds * len(widths)))


def report(scene: NetworksScene) -> dict[str, Any]:
    runs = RUNS(recipes=scene.recipes).result()
    names = "train_losses", "test_losses", "train_accuracies", "test_accuracies"
    found: dict[str, Any] = {
        "train_examples": runs[0].about.train_examples,
        "test_examples": runs[0].about.test_examples,
        "runs": [
            {"parameters": run.network.parameter_count, "diverged": run.diverged}
            | dict(zip(names[: 4 if run.about.classes else 2], run.measures.T.copy(), strict=False))
            for run in runs
        ],
    }
    if scene.sharpness:
        outcomes = scene.repeats_job(seeds=1, sharpness=True).result()
        for run, value in zip(found["runs"], outcomes[:, 0, results.SHARPNESS].tolist(), strict=True):
            run["sharpness"] = value
    if scene.landscape:
        terrain = scene.terrain_job().result()
        ends = {str(racer): track.points[-1] for racer, track in terrain.tracks.items()}
        found["landscape"] = {"losses": terrain.losses, "domain": terrain.surface.domain, "ends": ends}
    return found | data_report(plain_data(scene.data) if scene.data.file else None)
