"""Lines as arrays of segments, (n, 2, 2), for charts and surfaces alike."""

import numpy as np
from PySide6.QtCore import QRectF


def joined(points: np.ndarray) -> np.ndarray:
    return np.stack([points[:-1], points[1:]], axis=1)


def dashes(segments: np.ndarray, length: float, period: float, offset: float, most: int) -> np.ndarray:
    """Pieces of a line, `length` long in each `period` along it. There are `most` at the most."""
    ends = np.r_[0, np.hypot(*(segments[:, 1] - segments[:, 0]).T).cumsum()]
    if not offset < ends[-1] < np.inf:
        return segments[:0]
    period *= 2 ** max(0, np.ceil(np.log2(ends[-1] / period / most)))  # So that they stay in their places.
    starts = np.arange(offset, ends[-1], period)
    cuts = np.sort(np.r_[ends, starts, np.minimum(starts + length, ends[-1])])
    pieces = joined(cuts)
    middles = pieces.mean(axis=1)
    wanted = (pieces[:, 1] > pieces[:, 0]) & (middles > offset) & ((middles - offset) % period < length)
    owners = np.searchsorted(ends, middles[wanted]) - 1
    shares = (pieces[wanted] - ends[owners, None]) / np.diff(ends)[owners, None]
    first, last = segments[owners, :1], segments[owners, 1:]
    return first + shares[..., None] * (last - first)


def clipped(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parts inside the unit square, and which segments have one."""
    if len(segments) == 0 or (segments.min() >= 0 and segments.max() <= 1):
        return segments, np.ones(len(segments), dtype=bool)
    start, step = segments[:, 0], segments[:, 1] - segments[:, 0]
    with np.errstate(all="ignore"):
        at_zero, at_one = -start / step, (1 - start) / step
    # A segment that runs along an edge gives 0/0, which the edge's own limit replaces.
    at_zero[(start == 0) & (step == 0)], at_one[(start == 1) & (step == 0)] = -np.inf, np.inf
    enter = np.maximum(np.minimum(at_zero, at_one).max(axis=1), 0)
    leave = np.minimum(np.maximum(at_zero, at_one).min(axis=1), 1)
    inside = enter <= leave
    times = np.stack([enter[inside], leave[inside]], axis=1)
    return start[inside, None] + times[..., None] * step[inside, None], inside


@np.errstate(all="ignore")
def crosses(segments: np.ndarray, rectangle: QRectF) -> bool:
    """Whether any of the segments passes through the rectangle."""
    starts, ends = segments[:, 0], segments[:, 1]
    low, high = np.array(rectangle.getCoords()).reshape(2, 2)
    near = ((np.maximum(starts, ends) >= low) & (np.minimum(starts, ends) <= high)).all(axis=1)
    return bool(near.any() and clipped((segments[near] - low) / (high - low))[1].any())
