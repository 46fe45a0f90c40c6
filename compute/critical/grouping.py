"""Which of many finds are the same point, or lie on the same curve."""

import numpy as np

from compute.critical import rings
from compute.critical.classify import Places
from compute.critical.judge import Judge
from compute.fast.kernels import kernel

Array = np.ndarray

_CURVE_CELL = 0.01  # Finds on a curve are thinned to one in each cell of this share of the span.
_FARTHEST = 300  # In cells from the middle of the domain; finds beyond share the cells at this distance.


@kernel
def _first_finds(points: Array, doubt: Array) -> Array:
    count = points.shape[1]
    firsts, kept, kept_count = np.arange(count), np.empty(count, np.int64), 0
    for i in range(count):
        for k in range(kept_count - 1, -1, -1):
            j = kept[k]
            if points[0, i] - points[0, j] > 2 * doubt[0, i]:
                break
            if abs(points[1, i] - points[1, j]) <= 2 * doubt[1, i]:
                firsts[i] = j
                break
        if firsts[i] == i:
            kept[kept_count] = i
            kept_count += 1
    return firsts


def same_points(points: Array, doubt: Array) -> Array:
    """For each point, the index of the one that stands for all that lie within their `doubt` of it."""
    order = np.argsort(points[0], kind="stable")
    return order[_first_finds(points.take(order, axis=1), doubt.take(order, axis=1))][np.argsort(order)]


def _spanning_tree(points: Array) -> tuple[Array, Array]:
    """Prim's algorithm: the order in which points are joined, and the earlier point that each joins."""
    places, order = points[0] + 1j * points[1], [0]
    distances, parents = np.full(len(places), np.inf), np.zeros(len(places), int)
    waiting = np.ones(len(places), bool)
    for _join in range(len(places) - 1):
        waiting[order[-1]] = False
        fresh = np.abs(places - places[order[-1]])
        nearer = waiting & (fresh < distances)
        distances[nearer], parents[nearer] = fresh[nearer], order[-1]
        order.append(int(np.where(waiting, distances, np.inf).argmin()))
    return np.array(order), parents[order]


def _same_curves(judge: Judge, points: Array) -> Array:
    """Neighbours share a curve if the floor between them stays at their height."""
    cells = np.clip(np.round((judge.unit(points) - 0.5) / _CURVE_CELL), -_FARTHEST, _FARTHEST)
    _cells, firsts, cell_of = np.unique(cells[0] + 1j * cells[1], return_index=True, return_inverse=True)
    order, parents = _spanning_tree(judge.unit(points[:, firsts]))
    starts, ends = points[:, firsts[parents], None], points[:, firsts[order], None]
    between = (starts + (ends - starts) * [0.27, 0.5, 0.73]).reshape(2, -1)
    gaps = np.repeat(np.hypot(*(ends - starts)[..., 0] / judge.span), 3) + 1e-9
    floors = rings.lowest_points(judge.address, between, 0.2 * gaps * judge.span).reshape(2, -1, 3)
    joined = (judge.rises(starts, np.concatenate([floors, ends], axis=2)) == 0).all(axis=1)
    roots = np.arange(len(firsts))
    for child, parent in zip(order[joined], parents[joined], strict=True):
        roots[child] = roots[parent]
    return firsts[roots[cell_of]]


@np.errstate(all="ignore")
def grouped(judge: Judge, found: Places) -> Array:
    """A number for each minimum, shared by all finds of one point or curve."""
    groups = np.arange(len(found.ground))
    alone, along = groups[~found.on_curve], groups[found.on_curve]
    groups[alone] = alone[same_points(found.at[:, alone], np.fmax(found.doubt[:, alone], 1e-6 * judge.span))]
    if along.size:
        groups[along] = along[_same_curves(judge, found.at[:, along])]
    return np.unique(groups, return_inverse=True)[1]
