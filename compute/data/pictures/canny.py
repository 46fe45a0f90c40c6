"""Canny's edge detector with σ = 1: blur, gradient, thinning, hysteresis.

On a hard straight edge two neighbours have the same gradient, and rounding decides which of them
survives the thinning. So the sums here run in scikit-image's order, with no fused multiply-add.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from compute.data.pictures.collection import SIDE, STRONG, WEAK, Stages
from compute.fast.kernels import kernel

Grid = NDArray[np.float64]
Bytes = NDArray[np.uint8]

exact_kernel = partial(kernel, fastmath=False)

REACH = 4  # The bell is cut off at four σ.
_BELL = np.exp(-0.5 * np.arange(-REACH, REACH + 1) ** 2)
B0, B1, B2, B3, B4 = (_BELL / _BELL.sum())[REACH:].tolist()
NONE, CANDIDATE, SEED, EDGE = range(4)


@exact_kernel
def _blur_row(rows: Grid, y: int, line: Grid, out: Grid) -> None:
    """Down the columns, then along the row. `rows` is a ring of the last sixteen rows of the picture."""
    middle, up1, up2, up3, up4 = (
        rows[y & 15],
        rows[y - 1 & 15],
        rows[y - 2 & 15],
        rows[y - 3 & 15],
        rows[y - 4 & 15],
    )
    down1, down2, down3, down4 = rows[y + 1 & 15], rows[y + 2 & 15], rows[y + 3 & 15], rows[y + 4 & 15]
    for x in range(SIDE):
        total = middle[x] * B0 + (up4[x] + down4[x]) * B4 + (up3[x] + down3[x]) * B3
        line[x + REACH] = total + (up2[x] + down2[x]) * B2 + (up1[x] + down1[x]) * B1
    for x in range(SIDE):
        total = line[x + 4] * B0 + (line[x] + line[x + 8]) * B4 + (line[x + 1] + line[x + 7]) * B3
        out[x] = total + (line[x + 2] + line[x + 6]) * B2 + (line[x + 3] + line[x + 5]) * B1


@exact_kernel
def _gradient_row(above: Grid, here: Grid, below: Grid, across: Grid, down: Grid, size: Grid) -> None:
    """Sobel's differences. The blurred rows have one extra pixel at each end."""
    for x in range(SIDE):
        across[x] = 2 * (here[x + 2] - here[x]) + ((above[x + 2] - above[x]) + (below[x + 2] - below[x]))
    for x in range(SIDE):
        down[x] = 2 * (below[x + 1] - above[x + 1]) + ((below[x] - above[x]) + (below[x + 2] - above[x + 2]))
    for x in range(SIDE):
        size[x] = np.sqrt(down[x] * down[x] + across[x] * across[x])


@exact_kernel
def _thin_row(above: Grid, here: Grid, below: Grid, across: Grid, down: Grid, marks: Bytes) -> None:
    """Keep a pixel only if the gradient is no larger one step ahead or behind, in its own direction."""
    for x in range(SIDE - 2):
        north_west, north, north_east = above[x], above[x + 1], above[x + 2]
        west, size, east = here[x], here[x + 1], here[x + 2]
        south_west, south, south_east = below[x], below[x + 1], below[x + 2]
        dx, dy = abs(across[x + 1]), abs(down[x + 1])
        steep = dy > dx
        falling = across[x + 1] * down[x + 1] >= 0
        slant = (dx if steep else dy) / (dy if steep else dx)
        corner_ahead = south_east if falling else (south_west if steep else north_east)
        corner_behind = north_west if falling else (north_east if steep else south_west)
        ahead = corner_ahead * slant + (south if steep else east) * (1 - slant)
        behind = corner_behind * slant + (north if steep else west) * (1 - slant)
        ridge = (size >= WEAK) & (ahead <= size) & (behind <= size)
        marks[x + 1] = (SEED if size >= STRONG else CANDIDATE) if ridge else NONE


@exact_kernel
def _mark_ridges(grey: Bytes, coverage: Grid, blurred: Grid, size: Grid, marks: Bytes) -> None:
    """One sweep down the picture, each stage a row behind the last, so that all stays in the cache.

    `blurred` and `size` are rings of any power of two rows: four to count, or all of them to look at.
    """
    ring = len(size) - 1
    rows, line = np.zeros((16, SIDE)), np.zeros(SIDE + 2 * REACH)
    across, down = np.empty((2, SIDE)), np.empty((2, SIDE))
    for step in range(SIDE + REACH + 1):
        newest, source = rows[step & 15], grey[min(step, SIDE - 1)]
        white = 255.0 if step < SIDE else np.inf
        for x in range(SIDE):
            newest[x] = source[x] / white
        y = step - REACH
        if 0 <= y < SIDE:
            row, share = blurred[y & ring], coverage[y]
            _blur_row(rows, y, line, row[1:])
            for x in range(SIDE):
                row[x + 1] /= share[x]
            row[0], row[SIDE + 1] = row[1], row[SIDE]
        y -= 1
        if y >= 0:
            above, below = blurred[max(y - 1, 0) & ring], blurred[min(y + 1, SIDE - 1) & ring]
            _gradient_row(above, blurred[y & ring], below, across[y & 1], down[y & 1], size[y & ring])
        y -= 1
        if y >= 1:
            _thin_row(
                size[y - 1 & ring], size[y & ring], size[y + 1 & ring], across[y & 1], down[y & 1], marks[y]
            )


@exact_kernel
def _follow_edges(marks: Bytes) -> int:
    """Hysteresis: a strong ridge pixel is an edge, and so is any weak one that touches an edge."""
    waiting = np.empty(len(marks), np.int32)
    found = 0
    for pixel in range(len(marks)):
        waiting[found] = pixel
        found += marks[pixel] == SEED
    visited = 0
    while visited < found:
        pixel = waiting[visited]
        visited += 1
        for row in range(pixel - SIDE, pixel + 2 * SIDE, SIDE):
            for neighbour in range(row - 1, row + 2):
                if marks[np.uint32(neighbour)] == CANDIDATE:
                    marks[neighbour] = EDGE
                    waiting[found] = neighbour
                    found += 1
    return found


def _coverage() -> Grid:
    """How much of the bell lies on the picture. Dividing by it stops the border from darkening."""
    down = np.pad(np.ones(SIDE), REACH)

    def blurred(padded: Grid) -> Grid:
        total = padded[REACH:-REACH] * B0
        for gap, weight in ((4, B4), (3, B3), (2, B2), (1, B1)):
            total = total + (padded[REACH - gap :][:SIDE] + padded[REACH + gap :][:SIDE]) * weight
        return total

    return np.ascontiguousarray(blurred(np.outer(down, blurred(down))).T) + np.finfo(float).eps


_COVERAGE = _coverage()


def _detect(grey: Bytes, rows: int) -> tuple[Grid, Grid, Bytes, int]:
    blurred, size = np.empty((rows, SIDE + 2)), np.empty((rows, SIDE))
    marks = np.zeros((SIDE, SIDE), np.uint8)
    _mark_ridges(np.require(grey, requirements=["C", "W"]), _COVERAGE, blurred, size, marks)
    return blurred[:, 1:-1], size, marks, _follow_edges(marks.ravel())


def edge_count(grey: Bytes) -> int:
    """e(x) of a grey square of SIDE × SIDE pixels."""
    return _detect(grey, 4)[-1]


def stages(grey: Bytes) -> Stages:
    blurred, size, marks, count = _detect(grey, SIDE)
    return Stages(
        grey=grey,
        blurred=np.rint(255 * blurred).astype(np.uint8),
        gradient=size.astype(np.float32),
        weak=(marks == CANDIDATE) | (marks == EDGE),
        strong=marks == SEED,
        edges=marks >= SEED,
        count=count,
    )
