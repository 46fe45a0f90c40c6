"""From a scene's `[data]` to its edge counts. Every job that needs them shares one count."""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.recent import Recent
from compute.data.pictures import folders, opening, reading
from compute.data.pictures.canny import edge_count
from compute.data.pictures.collection import (
    FAMILIES,
    MAX_COUNT,
    MAX_EXAMPLES,
    UNKNOWN,
    Collection,
    NewCounts,
    PictureData,
    Skipped,
    check_classes,
    legible,
)
from compute.data.pictures.creatures import drawing
from compute.data.tables.cells import class_key
from compute.data.tables.reader import read_table

SLICE = 0.012  # Seconds between two updates.

Progress = tuple[Collection | None, float]
Outcome = int | Refusal


def _listed(data: PictureData, counts: dict[str, Any]) -> Collection:
    (first, first_counts), (second, second_counts) = counts.items()
    labels = np.repeat(np.array([0, 1], np.int8), [len(first_counts), len(second_counts)])
    return Collection(
        data, (first, second), labels, np.concatenate([first_counts, second_counts], dtype=np.int64)
    )


def _table_counts(path: Path) -> dict[str, NDArray[np.int64]]:
    table = read_table(path, needs=("label", "count"))
    labels, column = table.texts(table.index("label")), table.index("count")
    counts = table.numbers(column, table.texts(column), whole=True)
    if (outside := (counts < 0) | (counts > MAX_COUNT)).any():
        problem = _("A count must lie between 0 and {limit:,}.").format(limit=MAX_COUNT)
        raise table.refusal(int(outside.argmax()), column, problem)
    spelling: dict[str, str] = {}
    names = [spelling.setdefault(class_key(label), label) for label in labels]
    sizes = Counter(names)
    if len(sizes) > 2:
        first, second, stray = (name for name, _size in sizes.most_common(3))
        problem = _("There must be exactly two classes, but “{name}” is neither “{first}” nor “{second}”.")
        problem = problem.format(name=stray[:40], first=first[:40], second=second[:40])
        raise table.refusal(names.index(stray), table.index("label"), problem)
    check_classes(sizes, "")
    return {name: counts[[label == name for label in names]].astype(np.int64) for name in sizes}


@lru_cache(maxsize=MAX_EXAMPLES)
def _count_of_version(path: str, version: tuple[int, int] | None) -> int:
    return edge_count(reading.grey_square(path))


def file_count(path: str) -> int:
    """e(x) of a picture file, remembered until the file changes."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return _count_of_version(path, None)  # Reading it names the cause.
    return _count_of_version(path, (status.st_mtime_ns, status.st_size))


def mixed_order(labels: NDArray[np.int8]) -> NDArray[np.intp]:
    """The two classes in turn, so that both grow together."""
    rank = np.where(labels == 0, np.cumsum(labels == 0), np.cumsum(labels == 1))
    return np.argsort(rank, kind="stable")


def _in_parallel(count: Callable[[int], int], order: list[int]) -> Iterator[dict[int, Outcome]]:
    """Decoders and kernels release the GIL, so plain threads use every core."""

    def attempt(index: int) -> Outcome:
        try:
            return count(index)
        except Refusal as refusal:
            return type(refusal)(refusal.message)  # Without its traceback, which holds the pixels.

    def work() -> None:
        until = time.perf_counter() + SLICE
        while time.perf_counter() < until:
            try:
                index = waiting.popleft()
            except IndexError:
                return
            finished.append((index, attempt(index)))

    # Once it has freed a block this large, glibc keeps each picture's memory for the next.
    np.empty(2**24, np.uint8)
    waiting = deque(order)
    finished: deque[tuple[int, Outcome]] = deque()
    threads = numba.config.NUMBA_NUM_THREADS
    pool = ThreadPoolExecutor(threads)
    running: set[Future[None]] = set()
    try:
        while waiting or running:
            # Shifts end by themselves, so a job that is set aside stops taking the cores.
            while waiting and len(running) < 2 * threads:
                running.add(pool.submit(work))
            ended, running = wait(running, SLICE)
            for shift in ended:
                shift.result()
            yield dict(finished.popleft() for _item in range(len(finished)))
    finally:
        waiting.clear()
        pool.shutdown(wait=False)


def _counted(
    blank: Collection, count: Callable[[int], int]
) -> Generator[Progress, None, tuple[NDArray[np.int64], dict[int, Refusal]]]:
    counts, failures, done = blank.counts, {}, 0
    for outcomes in _in_parallel(count, mixed_order(blank.labels).tolist()):
        counts = counts.copy()
        for index, outcome in outcomes.items():
            if isinstance(outcome, Refusal):
                failures[index] = outcome
            else:
                counts[index] = outcome
        done += len(outcomes)
        yield replace(blank, counts=counts), done / (len(counts) + 1)
    return counts, failures


def _of_creatures(data: PictureData) -> Iterator[Progress]:
    blank = replace(_listed(data, dict.fromkeys(FAMILIES, [UNKNOWN] * data.creatures.each)), complete=False)
    counts, _failures = yield from _counted(
        blank, lambda index: edge_count(drawing.grey_square(data.creatures, index))
    )
    yield replace(blank, counts=counts, complete=True), 1.0


def _of_folders(data: PictureData, roots: tuple[Path, ...]) -> Iterator[Progress]:
    names = folders.class_names(roots)
    skipped: list[Skipped] = []
    files: list[list[str]] = []
    for root, other in (roots, roots[::-1]):
        for _pause in folders.find_files(root, other, files, skipped):
            yield None, 0.0
    sizes = dict(zip(names, map(len, files), strict=True))
    blank = _listed(data, {name: np.full(size, UNKNOWN) for name, size in sizes.items()})
    _check_not_empty(blank.labels, roots, skipped)
    check_classes(sizes, folders.KEY)
    paths = tuple(path for found in files for path in folders.in_order(found))
    blank = replace(blank, paths=paths, complete=False)
    counts, failures = yield from _counted(blank, lambda index: file_count(paths[index]))
    for index, failure in sorted(failures.items()):
        if not isinstance(failure, opening.NotAPicture):
            skipped.append(Skipped(legible(paths[index]), failure.message))
    whole = replace(blank, counts=counts, skipped=tuple(skipped), complete=True)
    _check_not_empty(whole.labels[whole.known], roots, skipped)
    yield whole, 1.0


def _check_not_empty(labels: NDArray[np.int8], roots: tuple[Path, ...], skipped: list[Skipped]) -> None:
    for label, root in enumerate(roots):
        if label not in labels:
            message = _("There are no readable pictures in {folder}.").format(folder=root)
            causes = [
                f"{Path(item.path).name}: {item.reason}"
                for item in skipped
                if Path(item.path).is_relative_to(root)
            ]
            raise Refusal(" ".join([message, *causes[:1]]), folders.KEY)


def _gathered(data: PictureData) -> Iterator[Progress]:
    if data.folders is not None:
        yield from _of_folders(data, data.folders)
    elif data.table is not None:
        try:
            yield _listed(data, _table_counts(data.table)), 1.0
        except Refusal as refusal:
            raise Refusal(refusal.message, "data.table") from None
    elif data.counts is not None:
        yield _listed(data, data.counts), 1.0
    else:
        yield from _of_creatures(data)


class _Count:
    """One count of one data set. Whichever job is running takes it a step further."""

    def __init__(self, data: PictureData) -> None:
        self.steps = _gathered(data)
        self.collection: Collection | None = None
        self.progress = 0.0
        self.failure: Exception | None = None

    def follow(self) -> Iterator[Progress]:
        while self.progress < 1:
            if self.failure:
                raise self.failure
            try:
                self.collection, self.progress = next(self.steps)
            except Exception as failure:
                self.failure = failure
                raise
            if self.progress < 1:
                yield self.collection, self.progress
        yield self.collection, 1.0


_creature_counts, _own_counts = Recent[_Count](), Recent[_Count]()


def follow(data: PictureData, look_again: bool = False) -> Iterator[Progress]:
    """The collection as it grows. `look_again` notices files that have changed since the last count."""
    recent = _creature_counts if data.is_creatures else _own_counts
    count = recent.get(data)
    stale = count is not None and count.progress == 1 and look_again and not data.is_creatures
    if count is None or count.failure or stale:
        count = recent.keep(data, _Count(data))
    return count.follow()


def counts(data: PictureData) -> Iterator[Update[Collection]]:
    sent: Collection | None = None
    for collection, progress in follow(data, look_again=True):
        if collection is None or sent is None or collection.complete:
            yield Update(collection, progress)
        else:
            new = np.flatnonzero(collection.counts != sent.counts)
            yield Update(NewCounts(new, collection.counts[new]), progress)
        sent = collection


def awaited(data: PictureData, complete: bool = True) -> Generator[Update[Any], None, Collection]:
    """For other jobs: `collection = yield from awaited(data)`. It is at least listed, or else complete."""
    for collection, progress in follow(data):
        if collection is not None and (collection.complete or not complete):
            return collection
        yield Update(progress=progress)
    raise AssertionError("A count ends complete or refused.")


def look_again(data: PictureData) -> Iterator[Update[None]]:
    """Makes the next job count afresh."""
    follow(data, look_again=True)
    yield Update()
