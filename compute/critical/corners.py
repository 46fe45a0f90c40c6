"""Minima and maxima at a kink, such as the tip of |x| + |y|. They have no gradient, so Newton misses them."""

from collections.abc import Generator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from compute.core.jobs import Update
from compute.critical.classify import Places, bottoms, slopes
from compute.critical.findings import Corner
from compute.critical.ground import Ground
from compute.critical.grouping import grouped
from compute.critical.judge import Judge

Array = np.ndarray

_MOST_SEEDS = 4000


def _dips(values: Array) -> Array:
    """The inner points of a grid that have no lower neighbour, and higher ones on two opposite sides."""
    blocks = sliding_window_view(values, (3, 3))
    middle = blocks[..., 1, 1]
    lowest = np.logical_and.reduce([middle <= blocks[..., i, j] for i, j in np.ndindex(3, 3)])
    across, up = (
        np.minimum(blocks[..., 1, 0], blocks[..., 1, 2]),
        np.minimum(blocks[..., 0, 1], blocks[..., 2, 1]),
    )
    return lowest & (middle < np.maximum(across, up))


def _rounded(judge: Judge, tips: Array, sign: int) -> Array:
    """Rounder numbers where they are as low, so that the tip of |x| + |y| is exactly 0."""
    for digits in (10, 6, 3):
        rounded = judge.rounded(tips, digits)
        better = sign * judge.formula.value(*rounded) <= sign * judge.formula.value(*tips)
        tips = np.where(better | (judge.rises(tips, rounded) == 0), rounded, tips)
    return tips


def _tips(judge: Judge, seeds: Array, cell: float, sign: int, batch: int) -> Generator[Update, None, Places]:
    found = slopes(seeds)
    for first in range(0, seeds.shape[1], batch):
        part = np.arange(first, min(first + batch, seeds.shape[1]))
        found.put(part, bottoms(judge, seeds[:, part], 2 * cell * judge.span, 1 / cell, sign))
        yield Update(progress=0.97)
    found = found.where(found.ground == (Ground.MINIMUM if sign > 0 else Ground.MAXIMUM))
    found.at[:, ~found.on_curve] = _rounded(judge, found.at[:, ~found.on_curve], sign)
    return found.where(judge.inside(found.at) & ~judge.is_smooth(found.at))


def _listed(judge: Judge, points: Array, kind: str) -> list[Corner]:
    losses = judge.formula.value(*points).tolist()
    return [Corner((x, y), loss, kind) for (x, y), loss in zip(points.T.tolist(), losses, strict=True)]


def corners(
    judge: Judge, grid: Array, cell: float, batch: int
) -> Generator[Update, None, tuple[list[Corner], list[Corner], bool]]:
    """Follows the grid's dips and peaks. Returns tips, points on level kinks, and whether it gave up."""
    if not judge.has_kinks:
        return [], [], False
    values, tips, creases, crowded = judge.formula.value(*grid), [], [], False
    for sign, kind in ((1, "minimum"), (-1, "maximum")):
        seeds = grid[:, 1:-1, 1:-1][:, _dips(sign * values)]
        crowded |= seeds.shape[1] > _MOST_SEEDS
        found = yield from _tips(judge, seeds[:, :_MOST_SEEDS], cell, sign, batch)
        alone = found.where(~found.on_curve)
        tips += _listed(judge, alone.at[:, np.unique(grouped(judge, alone), return_index=True)[1]], kind)
        creases += _listed(judge, found.at[:, found.on_curve], kind)
    return tips, creases, crowded
