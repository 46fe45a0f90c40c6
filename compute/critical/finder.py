"""The search for every critical point in a domain."""

from collections.abc import Generator, Iterator

import numpy as np

from compute.core.jobs import Update
from compute.critical import newton
from compute.critical.corners import corners
from compute.critical.curvature import kinds, spectrum
from compute.critical.curves import MARGIN, Cloud
from compute.critical.findings import Findings
from compute.critical.grouping import same_points
from compute.critical.judge import Judge, directions, judge_of
from compute.surfaces.grid import Bounds

Array = np.ndarray

_CELLS = 256  # A side of the grid of seeds; twice that for a busy formula.
_BUSY = 0.05  # The share of cells in which both slopes change sign.
_MOST_REVISITED = 500
_LENS = 1e-6
_WORK_PER_SLICE = 3_000_000  # Seeds times operations, between two reports of progress.


def _grid(judge: Judge, cells: int) -> Array:
    """Set off from round numbers, where kinks and poles like to be."""
    shares = [(np.arange(-MARGIN, cells + MARGIN) + offset) / cells for offset in (0.4142, 0.5773)]
    return judge.low[:, :, None] + judge.span[:, :, None] * np.array(np.meshgrid(*shares))


def _sign_changes(judge: Judge, grid: Array) -> Array:
    """The cells whose corners disagree on the sign of both slopes."""
    # In strips, since a long formula holds a whole array for each term that the two slopes share.
    slopes = np.hstack([judge.formula.gradient(*strip) for strip in np.array_split(grid, 16, axis=1)])
    around = [slopes[:, i : i + grid.shape[1] - 1, j : j + grid.shape[2] - 1] for i, j in np.ndindex(2, 2)]
    return ((np.minimum.reduce(around) < 0) & (np.maximum.reduce(around) > 0)).all(axis=0)


class _Search:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.slice = max(256, _WORK_PER_SLICE // (20 + len(judge.formula.program(*range(6)).operations)))
        self.regular, self.doubts, self.degenerate = np.empty((3, 2, 0))

    def keep(self, points: Array) -> None:
        points = points[:, self.judge.is_level(points)]
        if not points.size:
            return
        singular, doubts = self.judge.singularity(points)
        self.degenerate = np.hstack([self.degenerate, points[:, singular]])
        points = np.hstack([self.regular, points[:, ~singular]])
        doubts = np.hstack([self.doubts, doubts[:, ~singular]])
        new = np.unique(same_points(points, doubts))
        self.regular, self.doubts = points[:, new], doubts[:, new]

    def sow(
        self,
        seeds: Array,
        stride: float,
        reach: float,
        progress: tuple[float, float],
        way: int = newton.STRAIGHT,
    ) -> Generator[Update[Findings], None, int]:
        """Keep what the seeds lead to, and return how many of them fell on flat ground."""
        seeds, flat = seeds.reshape(2, -1), 0
        for first in range(0, seeds.shape[1], self.slice):
            points, ends = newton.settled(
                self.judge, seeds[:, first : first + self.slice], stride, reach, way
            )
            points = points[:, ends < newton.LOST]
            self.keep(points[:, np.unique(points[0] + 1j * points[1], return_index=True)[1]])
            flat += int((ends == newton.FLAT).sum())
            yield Update(progress=progress[0] + (progress[1] - progress[0]) * first / seeds.shape[1])
        return flat


def _hold_close_up(judge: Judge, points: Array) -> Array:
    """Whether degenerate points are still there under a lens. A vast domain blurs several points into one."""
    if not points.size:
        return np.zeros(0, bool)
    width, height = (_LENS * judge.span).ravel().tolist()
    lens = Judge(judge.formula, ((0.0, width), (0.0, height)))
    settled = np.where(lens.is_level(points), points, newton.settled(lens, points, 1, 1, newton.STRAIGHT)[0])
    return lens.is_level(settled) & lens.singularity(settled)[0]


def find(formula: str, domain: Bounds) -> Iterator[Update[Findings]]:
    judge = judge_of(formula, domain)
    search = _Search(judge)
    for cells in (_CELLS, 2 * _CELLS):
        yield Update(progress=0.05)
        grid, cell = _grid(judge, cells), 1 / cells
        changes = _sign_changes(judge, grid)
        if changes.mean() < _BUSY:
            break
    centres = (grid[:, :-1, :-1] + grid[:, 1:, 1:]) / 2
    # Sideways first: points that slide along a curve would sample it unevenly.
    yield from search.sow(grid, np.inf, 1.2 * cell, (0.1, 0.3), newton.ACROSS)
    flat = yield from search.sow(grid, np.inf, 2 * cell, (0.3, 0.5))
    yield from search.sow(grid[:, ::2, ::2], np.inf, 4 * cell, (0.5, 0.6), newton.ALONG)
    yield from search.sow(centres[:, changes], 0.3 * cell, 6 * cell, (0.6, 0.7))
    yield from search.sow(grid[:, ::16, ::16], 0.1, 1.0, (0.7, 0.8))
    # Points may huddle inside one cell, so look again around each, nearer and nearer.
    known = search.regular[:, :_MOST_REVISITED, None]
    radii = cell * 0.5 ** np.arange(14 if known.shape[1] > 60 else 42)
    rings = (directions(5)[:, None] * radii[:, None]).reshape(2, 1, -1)
    yield from search.sow(known + judge.span[:, :, None] * rings, cell, 2 * cell, (0.8, 0.9))

    cloud = Cloud(judge, cell, lambda points: newton.settled(judge, points, cell, 2 * cell, newton.ACROSS)[0])
    isolated, isolated_doubts, curves, blurred = cloud.sorted(search.degenerate)
    yield Update(progress=0.95)
    points = judge.tidied(np.hstack([search.regular, isolated]), np.hstack([search.doubts, isolated_doubts]))
    singular = np.arange(points.shape[1]) >= search.regular.shape[1]
    sizes = np.abs(judge.formula.derivatives(*points).hessian).max(axis=(0, 1))
    fading = judge.has_tails & (sizes > 0) & (sizes < 1e-280)  # The last ripples before a tail underflows.
    kept = np.flatnonzero(judge.inside(points) & judge.is_smooth(points) & ~fading)
    kept = kept[np.lexsort(np.round(judge.unit(points[:, kept]), 9)[::-1])]
    # Tidying can bring two finds of one point together.
    kept = kept[np.abs(np.diff(judge.unit(points[:, kept]), prepend=np.inf)).max(axis=0) > 1e-12]
    disputed = kept[singular[kept]][~_hold_close_up(judge, points[:, kept[singular[kept]]])]
    kept = kept[~np.isin(kept, disputed)]
    points, singular = points[:, kept], singular[kept]
    tips, creases, many_tips = yield from corners(judge, grid, cell, max(8, search.slice // 200))
    hessians, singular = judge.hessians(points, singular)
    eigenvalues, eigenvectors = spectrum(hessians, singular)
    yield Update(
        Findings(
            formula,
            domain,
            at=points.T,
            values=judge.formula.value(*points),
            kinds=kinds(eigenvalues, singular),
            hessians=np.moveaxis(hessians, -1, 0),
            eigenvalues=eigenvalues.T,
            escapes=eigenvectors[0].T,
            curves=tuple(curves),
            corners=tuple(tips),
            creases=tuple(creases),
            flat_share=flat / grid[0].size,
            crowded=bool(changes.mean() >= 2 * _BUSY or many_tips or blurred or disputed.size),
        )
    )
