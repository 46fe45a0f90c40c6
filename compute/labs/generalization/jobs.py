"""The Generalization lab's jobs: one training set, many of them, and sets of hypotheses of every size."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from compute.core.jobs import Update
from compute.core.pace import Pace
from compute.data.pictures.collection import COUNTS, Collection, Page, PictureData
from compute.data.pictures.counting import awaited
from compute.data.pictures.thumbnails import page_of
from compute.fast.random import permutation
from compute.labs.generalization.results import Draws, Floats, Ints, Overlap, Sample, Sweep, TradeOff
from compute.labs.generalization.scene import GLANCE, MAX_N, GeneralizationScene
from compute.statistics.bounds import bound, confidence_interval, largest_good_gap, samples_needed
from compute.statistics.sampling import LANES, crossings, grow_hypotheses, run_trials, training_set

SLICE_WORK = 12_000_000  # Examples drawn between two updates.
SWEEP_WORK = 6 * 10**9  # The sweep makes fewer draws than asked if it would draw more examples than this.
SWEEP_POINTS = 12
BINS = 60
PICTURES_EACH = 4
GRID_DRAWS, GRID_THRESHOLDS = 80, 30
SET_SIZES = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 3000, 10_000])
RANDOM_SETS = 20_000
MAX_POOL = 2**20  # Where h has more values than this, random thresholds come from an even grid of them.


@dataclass(frozen=True)
class _Urn:
    """D_all and H, as the kernels take them."""

    thresholds: Ints
    errors: Ints
    crossing: np.ndarray

    @classmethod
    def of(cls, collection: Collection, thresholds: Ints) -> Self:
        known, classes = collection.known, collection.classes
        crossing = crossings(collection.counts[known], collection.labels[known] == classes.busy, thresholds)
        return cls(thresholds, classes.errors(thresholds), crossing)

    def trials(self, seed: int, n: int, first: int, end: int) -> Iterator[tuple[int, Floats, Ints]]:
        """Stretches of trials: where each starts, the widest gaps, and the index of each h_train."""
        stretch = 2 * LANES * max(1, SLICE_WORK // (2 * LANES * (n + len(self.thresholds) // 3)))
        for start in range(first, end, stretch):
            yield start, *run_trials(seed, start, min(stretch, end - start), n, self.crossing, self.errors)


def checkpoints(trials: int) -> Ints:
    """1, 2, … 9, 10, 12, 15, 20, …: the numbers of draws after which the tallies are kept."""
    round_numbers = np.outer(10 ** np.arange(8), [10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]) // 10
    return np.unique(np.minimum(round_numbers, trials))


def _chosen_draw(
    collection: Collection, n: int, hypotheses: int, seed: int, draw: int, among: int
) -> Generator[Update[Any], None, int]:
    """`draw`, or else the first of `among` trials whose h_train makes the most errors on D_all."""
    urn, most = _Urn.of(collection, collection.classes.evenly_spaced(hypotheses)), -1
    for start, _gaps, chosen in urn.trials(seed, n, 0, among):
        errors = urn.errors[chosen]
        if errors.max() > most:
            most, draw = errors.max(), start + int(errors.argmax())
        yield Update(progress=start / among)
    return draw


def _drawn(collection: Collection, seed: int, draw: int, n: int) -> Ints:
    return collection.known[training_set(seed, draw, n, len(collection.known))]


def sample(
    data: PictureData, seed: int, n: int, hypotheses: int, draw: int, test: int, among: int
) -> Iterator[Update[Sample]]:
    collection = yield from awaited(data)
    draw = yield from _chosen_draw(collection, n, hypotheses, seed, draw, among)
    train, whole = _drawn(collection, seed, draw, n), collection.classes
    unseen = np.setdiff1d(collection.known, train) if test else train[:0]
    held_out = (
        collection.part(unseen[permutation(seed, -1 - draw, len(unseen))[:test]]) if len(unseen) else None
    )
    titles = collection.title(0), collection.title(1)
    yield Update(
        Sample(titles, draw, among, collection.part(train), whole, held_out, whole.evenly_spaced(hypotheses))
    )


def sample_pictures(
    data: PictureData, seed: int, n: int, hypotheses: int, draw: int, among: int
) -> Iterator[Update[Page]]:
    collection = yield from awaited(data)
    draw = yield from _chosen_draw(collection, n, hypotheses, seed, draw, among)
    first = _drawn(collection, seed, draw, min(n, GLANCE))
    shown = [first[collection.labels[first] == label][:PICTURES_EACH] for label in (0, 1)]
    yield from page_of(collection, np.concatenate(shown).tolist(), PICTURES_EACH)


def draws(
    data: PictureData, seed: int, n: int, epsilon: float, hypotheses: int, trials: int
) -> Iterator[Update[Draws]]:
    collection = yield from awaited(data)
    urn, size = _Urn.of(collection, collection.classes.evenly_spaced(hypotheses)), collection.classes.size
    limit, best_loss = largest_good_gap(epsilon, n, size), float(urn.errors.min() / size)
    # Hoeffding's inequality puts next to nothing beyond this reach. ε falls between two bins if it can.
    reach = min(1.0, 3.2 / math.sqrt(n))
    # One threshold's gaps are 1/N apart, so narrower bins would be empty in turn.
    below_epsilon = min(round(epsilon * BINS / reach), max(1, int(epsilon * n + 1e-9)))
    bin_width = epsilon / below_epsilon if epsilon * BINS > reach else reach / BINS
    bins = math.ceil(reach / bin_width)
    ends = checkpoints(trials)
    bad, histograms = np.zeros(len(ends), np.int64), np.zeros((len(ends), bins), np.int64)

    def tallies(rows: int) -> Draws:
        totals = bad[:rows].cumsum(), histograms[:rows].cumsum(axis=0)
        return Draws(n, epsilon, hypotheses, best_loss, bin_width, ends[:rows], *totals)

    pace = Pace(eager=True)
    for row, end in enumerate(ends.tolist()):
        for start, gaps, _chosen in urn.trials(seed, n, int(ends[row - 1]) if row else 0, end):
            bad[row] += np.count_nonzero(gaps > limit)
            places = (gaps / (bin_width * n * size) - 1e-9).astype(np.intp)
            histograms[row] += np.bincount(np.minimum(places, bins - 1), minlength=bins)
            if pace.due():
                yield Update(tallies(row) if row else None, start / trials)
    yield Update(tallies(len(ends)))


def sweep(
    data: PictureData, seed: int, epsilon: float, hypotheses: int, trials: int
) -> Iterator[Update[Sweep]]:
    """P(bad) at sizes up to that at which the union bound has fallen to a tenth."""
    collection = yield from awaited(data)
    urn, size = _Urn.of(collection, collection.classes.evenly_spaced(hypotheses)), collection.classes.size
    rough = max(1, min(MAX_N, 1.15 * samples_needed(epsilon, 0.1, hypotheses)) / SWEEP_POINTS)
    step = int(float(f"{rough:.1g}"))
    sizes = np.unique([max(1, step // 3), *(step * np.arange(1, math.ceil(SWEEP_POINTS * rough / step) + 1))])
    ends = checkpoints(min(trials, SWEEP_WORK // int(sizes.sum())))
    bad, pace = np.zeros((len(ends), len(sizes)), np.int64), Pace(eager=True)
    for row, end in enumerate(ends.tolist()):
        for column, n in enumerate(sizes.tolist()):
            for _start, gaps, _chosen in urn.trials(seed, n, int(ends[row - 1]) if row else 0, end):
                bad[row, column] += np.count_nonzero(gaps > largest_good_gap(epsilon, n, size))
                if pace.due():
                    partial = Sweep(epsilon, hypotheses, sizes, ends[:row], bad[:row].cumsum(axis=0))
                    yield Update(partial if row else None, float(ends[row - 1] / ends[-1]) if row else 0.0)
    yield Update(Sweep(epsilon, hypotheses, sizes, ends, bad.cumsum(axis=0)))


def overlap(
    data: PictureData, seed: int, n: int, epsilon: float, hypotheses: int
) -> Iterator[Update[Overlap]]:
    """Which of the first draws are bad due to which of a few hypotheses, spread evenly over the data."""
    collection = yield from awaited(data)
    whole = collection.classes
    thresholds = whole.evenly_spaced(hypotheses)
    columns = np.linspace(0, len(thresholds) - 1, GRID_THRESHOLDS).round().astype(int)
    thresholds = thresholds[np.unique(columns)]
    bad, pace = np.empty((GRID_DRAWS, len(thresholds)), bool), Pace(eager=True)
    expected, limit = whole.errors(thresholds) * n, largest_good_gap(epsilon, n, whole.size)
    for draw in range(GRID_DRAWS):
        train = collection.part(_drawn(collection, seed, draw, n))
        bad[draw] = np.abs(train.errors(thresholds) * whole.size - expected) > limit
        if pace.due():
            yield Update(progress=draw / GRID_DRAWS)
    yield Update(Overlap(thresholds, bad))


def trade_off(data: PictureData, seed: int, n: int) -> Iterator[Update[TradeOff]]:
    collection = yield from awaited(data)
    whole = collection.classes
    urn = _Urn.of(collection, whole.steps)
    every_h = np.linspace(1, whole.top, min(whole.top, MAX_POOL)).round()
    pool = (np.searchsorted(whole.steps, every_h, side="right") - 1).astype(np.uint32)
    stretch = max(2, SLICE_WORK // (int(SET_SIZES[-1]) + n + len(whole.steps)))
    totals = np.zeros((3, len(SET_SIZES)))
    for first, end in pairwise([0, *range(max(2, stretch // 12), RANDOM_SETS, stretch), RANDOM_SETS]):
        notes = np.empty((end - first, *totals.shape))
        grow_hypotheses(seed, first, n, urn.crossing, urn.errors / whole.size, pool, SET_SIZES, notes)
        totals += notes.sum(axis=0)
        yield Update(TradeOff(n, end, SET_SIZES, *(totals / end)), end / RANDOM_SETS)


def report(scene: GeneralizationScene) -> dict[str, Any]:
    COUNTS(data=scene.data).result()  # Notices files that have changed since an earlier scene.
    tally: Draws = scene.draws_job().result()
    return {
        "bound": bound(scene.n, scene.epsilon, scene.hypotheses),
        "samples_needed": samples_needed(scene.epsilon, scene.delta, scene.hypotheses),
        "best_error_rate": tally.best_loss,
        "p_bad": tally.bad[-1] / scene.trials,
        "p_bad_interval": [float(end) for end in confidence_interval(tally.bad[-1], scene.trials)],
    }
