"""Lines as arrays of segments, (n, 2, 2), for charts and surfaces alike."""

import numpy as np
from PySide6.QtCore import QRectF


def joined(points: np.ndarray) -> np.ndarray:
    return np.stack([points[:-1], points[1:]], axis=1)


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
