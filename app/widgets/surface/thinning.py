"""Long paths cut down to the segments that can be told apart on a screen.

Coordinates here are shares of the domain, 0 to 1. Segments are arrays of (n, 2 ends, 2 coordinates).
"""

from typing import ClassVar
from weakref import WeakValueDictionary

import numpy as np

from app.widgets.segments import clipped, joined
from app.widgets.surface.overlays import memory_of
from compute.surfaces.grid import Bounds

EXACT = 2000  # Points at each end of a path that are all looked at.
BLOCKS = 400
RECENT = 12  # Steps behind the head that are drawn as they were taken.
INK_CELLS = 320  # Along a side of the domain; a cell is narrower than a line.
BUDGET = 900  # Segments in a path.
TOLERANCE = 4e-4
FAR = 1e6


def shares(points: np.ndarray, domain: Bounds) -> np.ndarray:
    """Points that have blown up are pulled in along their direction, so that nothing overflows."""
    low, high = np.transpose(domain)
    with np.errstate(all="ignore"):
        unit = (np.asarray(points, dtype=float) - low) / (high - low)
        return unit / np.maximum(np.maximum(abs(unit[..., :1]), abs(unit[..., 1:])) / FAR, 1)


def extremes(points: np.ndarray) -> np.ndarray:
    """The indices of both ends of a path, and between them of each stretch's farthest points.

    Stretches grow with time, since a path changes fastest at first. A burst is always some stretch's extreme.
    """
    finite = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
    end = len(points) - int(finite[::-1].argmax()) if len(points) else 0
    if end <= 2 * EXACT:
        return np.arange(end)
    breaks = np.flatnonzero(finite[: end - 1] != finite[1:end])[:EXACT]
    chosen, start, stop = [np.arange(EXACT), breaks, breaks + 1], EXACT, end - EXACT
    while stop - start >= BLOCKS:
        size = (min(4 * start, stop) - start) // BLOCKS
        firsts = start + size * np.arange(BLOCKS)
        for axis in (0, 1):
            blocks = np.ascontiguousarray(points[start : start + size * BLOCKS, axis]).reshape(BLOCKS, size)
            chosen += [firsts + blocks.argmin(axis=1), firsts + blocks.argmax(axis=1)]
        start += size * BLOCKS
    kept = np.sort(np.concatenate([*chosen, np.arange(start, end)]))
    return kept[np.diff(kept, prepend=-1) > 0]


def _cells(unit: np.ndarray, size: float) -> np.ndarray:
    """A number for each point's cell on a grid; cells far outside the domain run together."""
    cell = (np.clip(np.nan_to_num(unit, nan=-9), -2, 3) / size + 2 / size).astype(np.int64)
    return cell[:, 0] << 15 | cell[:, 1]


def _moved(cells: np.ndarray) -> np.ndarray:
    keep = np.ones(len(cells), dtype=bool)
    keep[1:-1] = cells[1:-1] != cells[:-2]
    return keep


def _corners(unit: np.ndarray) -> np.ndarray:
    """Indices left after dropping, round by round, every other point that lies between its neighbours."""
    kept, z = np.arange(len(unit)), unit[:, 0] + 1j * unit[:, 1]
    for turn in range(10):
        first = turn % 2
        before, here, after = z[first:-2:2], z[first + 1 : -1 : 2], z[first + 2 :: 2]
        with np.errstate(all="ignore"):
            along = np.clip(((here - before) / (after - before)).real, 0, 1)
        keep = np.ones(len(z), dtype=bool)
        keep[first + 1 : -1 : 2] = ~(abs(before + along * (after - before) - here) < TOLERANCE)
        kept, z = kept[keep], z[keep]
    return kept


def _fresh_ink(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cuts off each end that runs over cells inked before, and says which segments are left.

    A zigzag that widens adds only its tips, and one that dies down adds nothing.
    """
    start, step = segments[:, 0], segments[:, 1] - segments[:, 0]
    counts = (abs(step).max(axis=1, initial=0) * INK_CELLS).astype(int) + 1
    if len(segments) < 60 or counts.sum() < 8 * INK_CELLS:
        return segments, np.ones(len(segments), dtype=bool)
    firsts, samples = counts.cumsum() - counts, np.arange(counts.sum(), dtype=np.int32)
    piece = (samples - np.repeat(firsts, counts)).astype(np.float32) + 0.5
    x, y = (
        (np.repeat(np.float32(INK_CELLS) * origin, counts) + piece * np.repeat(pace, counts)).astype(np.int32)
        for origin, pace in zip(
            start.T.astype(np.float32), (INK_CELLS * step.T / counts).astype(np.float32), strict=True
        )
    )
    cells = x * (INK_CELLS + 1) + y
    earliest = np.full((INK_CELLS + 1) ** 2, len(samples), dtype=np.int32)
    np.minimum.at(earliest, cells, samples)
    fresh = np.sort(earliest[earliest < len(samples)])
    begin, end = np.searchsorted(fresh, firsts), np.searchsorted(fresh, firsts + counts)
    left = begin < end
    # A sample to spare at each end joins what is left to the older ink.
    reach = np.stack([fresh[begin[left]] - 1, fresh[end[left] - 1] + 2], axis=1)
    times = ((reach - firsts[left, None]) / counts[left, None]).clip(0, 1)
    return start[left, None] + times[..., None] * step[left, None], left


class Thinned:
    def __init__(self, points: np.ndarray, domain: Bounds, candidates: np.ndarray) -> None:
        self.points, self.domain, self.candidates = points, domain, candidates
        kept, unit, size = candidates, shares(points[candidates], domain), TOLERANCE
        moved = np.flatnonzero(_moved(_cells(unit, size)))
        corners = moved[_corners(unit[moved])]
        kept, unit = kept[corners], unit[corners]
        firsts = np.arange(max(len(kept) - 1, 0))
        while len(firsts) > BUDGET:
            # A path that keeps retracing itself needs each stroke only the first time.
            size *= 2
            cells = _cells(unit, size)
            moved = _moved(cells)
            kept, unit, cells = kept[moved], unit[moved], cells[moved]
            strokes = np.minimum(cells[:-1], cells[1:]) << 30 | np.maximum(cells[:-1], cells[1:])
            firsts = np.sort(np.unique(strokes, return_index=True)[1])
        self.kept = kept
        segments, inside = clipped(joined(unit)[firsts])
        self.segments, left = _fresh_ink(segments)
        self.drawn_at = kept[firsts + 1][inside][left]
        self.length = float(np.hypot(*(self.segments[:, 1] - self.segments[:, 0]).T).sum())

    def upto(self, last: int) -> np.ndarray:
        """The segments of the path as far as the point with this index."""
        if last >= len(self.points) - 1:
            return self.segments
        recent = max(last - RECENT, 0)
        anchor = self.kept[max(np.searchsorted(self.kept, recent, side="right") - 1, 0)]
        tail = clipped(joined(shares(self.points[[anchor, *range(recent, last + 1)]], self.domain)))[0]
        return np.concatenate([self.segments[: np.searchsorted(self.drawn_at, anchor, side="right")], tail])


class Thinner:
    """Remembers paths by their memory, so that a fresh view of the same array costs nothing."""

    _in_use: ClassVar[WeakValueDictionary[tuple, Thinned]] = WeakValueDictionary()  # By any canvas.

    def __init__(self) -> None:
        self._paths: dict[tuple, Thinned] = {}

    def __call__(self, points: np.ndarray, domain: Bounds) -> Thinned:
        key = memory_of(points)
        path = self._paths.get(key)
        if path is None or path.domain != domain:
            twin = self._in_use.get((key, domain))
            path = twin or Thinned(points, domain, path.candidates if path else extremes(points))
            self._paths[key] = self._in_use[key, domain] = path
        return path

    def keep_only(self, paths: list[np.ndarray]) -> None:
        self._paths = {key: self._paths[key] for key in map(memory_of, paths) if key in self._paths}
