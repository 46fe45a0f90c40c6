"""Lines as arrays of segments, (n, 2, 2), for charts and surfaces alike."""

import math

import numpy as np
from PySide6.QtCore import QRectF

_BOTH_ENDS = np.array([[0], [1]])


def joined(points: np.ndarray) -> np.ndarray:
    return np.stack([points[:-1], points[1:]], axis=1)


def as_complex(segments: np.ndarray) -> np.ndarray:
    """(n, 2 ends). NumPy is several times quicker with these than along a last axis of two."""
    return np.ascontiguousarray(segments, float).view(complex)[..., 0]


def dashes(segments: np.ndarray, length: float, period: float, offset: float, most: int) -> np.ndarray:
    """Pieces of a line, `length` long in each `period` along it. There are `most` at the most."""
    first, last = as_complex(segments).T
    step = last - first
    lengths = abs(step)
    ends = lengths.cumsum()
    if not (len(ends) and offset < (total := float(ends[-1])) < math.inf):
        return segments[:0]
    period *= 2 ** max(0, math.ceil(math.log2(total / period / most)))  # So that they stay in their places.
    starts = np.arange(offset, total, period)
    cuts = np.sort(np.concatenate([ends, starts, np.minimum(starts + length, total)]))
    low, high = cuts[:-1], cuts[1:]
    middles = (low + high) / 2
    wanted = np.flatnonzero((high > low) & (middles > offset) & ((middles - offset) % period < length))
    owners = ends.searchsorted(middles[wanted])
    short_of_end = ends[owners] - cuts[wanted + _BOTH_ENDS]
    pieces = last[owners] - short_of_end * (step[owners] / lengths[owners])
    return np.ascontiguousarray(pieces.T).view(float).reshape(-1, 2, 2)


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
    left, top, right, bottom = rectangle.left(), rectangle.top(), rectangle.right(), rectangle.bottom()
    x0, y0, x1, y1 = segments.reshape(-1, 4).T
    near = (np.maximum(x0, x1) >= left) & (np.minimum(x0, x1) <= right)
    near &= (np.maximum(y0, y1) >= top) & (np.minimum(y0, y1) <= bottom)
    if not near.any():
        return False
    return bool(clipped((segments[near] - (left, top)) / (right - left, bottom - top))[1].any())
