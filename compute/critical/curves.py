"""From a cloud of degenerate critical points to the curves and the isolated points that it samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from compute.critical.classify import classify
from compute.critical.findings import CriticalCurve
from compute.critical.ground import Ground
from compute.critical.judge import Judge, directions
from compute.fast.kernels import kernel

Array = np.ndarray

MARGIN = 4  # Cells beyond the domain that are searched too, so that a curve is seen to leave it.
_NEARBY = [(i, j) for i in range(3) for j in range(-2, 3) if (i, j) > (0, 0)]
_MOST_LINKS = 4
_HOPS = 7
_JUDGED = 24  # Points of each curve.


@kernel
def _links(first: Array, second: Array, count: int) -> Array:
    """Take edges in order, except those that only cut a corner. Returns each point's neighbours, or −1."""
    links, degree = np.full((count, _MOST_LINKS), -1), np.zeros(count, np.int64)
    seen, queue = np.full(count, -1), np.empty(count, np.int64)
    for edge in range(first.size):
        a, b = first[edge], second[edge]
        queue[0], seen[a], head, tail = a, edge, 0, 1
        for _hop in range(_HOPS):
            for k in range(head, tail):
                head += 1
                for link in range(degree[queue[k]]):
                    other = links[queue[k], link]
                    if seen[other] != edge:
                        seen[other], queue[tail] = edge, other
                        tail += 1
        if seen[b] != edge and max(degree[a], degree[b]) < _MOST_LINKS:
            links[a, degree[a]], links[b, degree[b]] = b, a
            degree[a] += 1
            degree[b] += 1
    return links


def _walks(links: Array) -> Iterator[list[int]]:
    """For each connected part, one walk along all its links. It doubles back only where the part branches."""
    left = [[other for other in row if other >= 0] for row in links.tolist()]
    visited: set[int] = set()
    for start in sorted(range(len(left)), key=lambda index: len(left[index])):
        if start in visited:
            continue
        walk, way_back, useful = [start], [start], 1
        while way_back:
            here = way_back[-1]
            if left[here]:
                there = left[here].pop()
                left[there].remove(here)
                way_back.append(there)
                useful = len(walk) + 1
            else:
                way_back.pop()
            walk += way_back[-1:]
        visited.update(walk)
        yield walk[:useful]


def _stands_alone(taken: set[tuple[int, int]], cells: Array) -> bool:
    own = set(zip(*cells.tolist(), strict=True))
    near = {(i + di, j + dj) for i, j in own for di in range(-3, 4) for dj in range(-3, 4)}
    return near & taken == own


@dataclass(frozen=True)
class Cloud:
    """Sorts degenerate points. `across` moves points sideways onto the nearest valley or ridge."""

    judge: Judge
    cell: float
    across: Callable[[Array], Array]

    def _edges(self, points: Array, cells: Array) -> tuple[Array, Array]:
        """Pairs of near points that lie on one curve, the nearest first."""
        table = np.full(cells.max(axis=1) + 3, -1)
        table[cells[0], cells[1]] = np.arange(cells.shape[1])
        second = np.concatenate([table[cells[0] + i, cells[1] + j] for i, j in _NEARBY])
        first = np.tile(np.arange(cells.shape[1]), len(_NEARBY))[second >= 0]
        second = second[second >= 0]
        # The loss cannot change along a curve on which the gradient is zero.
        values, errors = self.judge.formula.value(*points), self.judge.value_error(points)
        alike = np.abs(values[first] - values[second]) <= 4 * (errors[first] + errors[second])
        first, second = first[alike], second[alike]
        gaps = points[:, second] - points[:, first]
        between = points[:, first] + 0.4 * gaps
        lengths = np.hypot(*gaps / self.judge.span)
        joined = np.hypot(*(self.across(between) - between) / self.judge.span) < 0.3 * self.cell
        joined |= self.judge.is_level(between)  # There the gradient is all rounding, and may throw it far.
        order = np.flatnonzero(joined)[np.argsort(lengths[joined], kind="stable")]
        return first[order], second[order]

    def _loose_ends(self, line: Array) -> int:
        """Ends in the midst of ordinary ground. A smooth formula's true curves have none."""
        ends = line[:, [0, -1]]
        around = ends[:, :, None] + 4 * self.cell * self.judge.span[:, :, None] * directions(16)[:, None]
        ordinary = np.isfinite(self.judge.formula.value(*around)).all(axis=1)
        within = (np.abs(self.judge.unit(ends) - 0.5) < 0.5).all(axis=0)
        return int((ordinary & within & ~self.judge.is_on_plateau(ends, 5 * self.cell)).sum())

    def sorted(self, cloud: Array) -> tuple[Array, Array, list[CriticalCurve], bool]:
        """The isolated points, how far off each may be, the curves, and whether some fit neither."""
        cells = np.floor(self.judge.unit(cloud) / self.cell + 0.3819).astype(np.int64) + 2 * MARGIN
        near = ((cells >= 0) & (cells < 1 / self.cell + 4 * MARGIN)).all(axis=0)
        cloud, cells = cloud[:, near], cells[:, near]
        _keys, chosen = np.unique(cells[0] * 2**20 + cells[1], return_index=True)
        points, cells = cloud[:, chosen], cells[:, chosen]
        kept = ~self.judge.is_on_plateau(points, 1.5 * self.cell) & self.judge.is_smooth(points)
        points, cells = points[:, kept], cells[:, kept]
        if not kept.any():
            return points, points, [], False
        links = _links(*self._edges(points, cells), kept.sum())
        isolated, doubts, on_curve = [], [], np.zeros(len(links), bool)
        taken, crumbs = set(zip(*cells.tolist(), strict=True)), []
        for walk in _walks(links):
            line = points[:, walk]
            size = np.ptp(self.judge.unit(line), axis=1).max()
            is_arc = size >= 2 * self.cell and len(set(walk)) == len(walk)
            loose = self._loose_ends(line) if is_arc and not self.judge.has_kinks else 0
            if size < 2 * self.cell or (loose == 2 and size < 0.2):
                # Around a very flat point, rounding makes a short stretch look level.
                if _stands_alone(taken, cells[:, walk]):
                    isolated.append(line[:, len(walk) // 2])
                    doubts.append((size + 0.25 * self.cell) * self.judge.span.ravel())
                else:
                    crumbs.append(walk[0])
            elif not (loose and self.judge.has_tails):  # Else it is a valley whose slope has underflowed.
                on_curve[walk] = True
        shown = on_curve & self.judge.inside(points)
        walks = _walks(np.where(shown[:, None] & shown[links], links, -1))
        curves = [self._curve(points[:, walk]) for walk in walks if len(walk) > 2]
        blurred = not curves and self.judge.inside(points[:, crumbs]).any() and not self.judge.has_tails
        return np.reshape(isolated, (-1, 2)).T, np.reshape(doubts, (-1, 2)).T, curves, bool(blurred)

    def _curve(self, line: Array) -> CriticalCurve:
        ground = classify(self.judge, line[:, :: 1 + line.shape[1] // _JUDGED]).ground
        ground = ground[ground != Ground.FLAT]
        kinds = {"minimum": Ground.MINIMUM, "maximum": Ground.MAXIMUM}
        kind = next(
            (name for name, own in kinds.items() if (ground == own).sum() > 0.9 * ground.size), "degenerate"
        )
        values = self.judge.formula.value(*line)
        is_zero = (np.abs(values) <= self.judge.value_error(line)).all()
        return CriticalCurve(line.T.copy(), 0.0 if is_zero else float(np.median(values)), kind)
