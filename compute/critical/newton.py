"""Newton's method on the gradient, from many seeds at once. It is drawn to every kind of critical point."""

from functools import partial

import numpy as np

from compute.critical.judge import Judge
from compute.fast.blocks import evaluate_block
from compute.fast.kernels import inlined, inner_kernel, kernel
from compute.fast.lanes import WIDTH
from compute.fast.side_by_side import in_shares
from compute.formula.compiled import GX, GY, HXX, HXY, HYY
from compute.optimizers.newton import EPSILON, newton_direction

Array = np.ndarray

MOVING, SETTLED, LOST, FLAT = range(4)
# Plain steps; only sideways, onto a valley's floor; or along a bent valley, back to its floor each time.
STRAIGHT, ACROSS, ALONG = range(3)
_ROUNDS = 120
_SHARE_SEEDS = 512  # Fewer do not repay waking a thread.
_PATIENCE = 24  # Rounds of plain Newton before a slow approach is hurried.


@inlined
def _hurried(step: float, memory: Array, hurry: bool) -> float:
    """At a degenerate point the steps shrink by a steady ratio, so all the rest can be added up at once."""
    ratio = step / memory[0]
    steady = 0.2 < ratio < 0.995 and abs(ratio - memory[1]) < 0.01 * (1 - ratio)
    memory[0], memory[1] = step, ratio
    return step / (1 - ratio) if hurry and steady else step


@inner_kernel
def _settle_block(
    address: int, points: Array, span: Array, stride: float, reach: float, way: int, ends: Array
) -> None:
    count = ends.size
    at, out = np.empty((2, WIDTH)), np.empty((6, WIDTH))
    for i in range(WIDTH):
        at[0, i], at[1, i] = points[0, min(i, count - 1)], points[1, min(i, count - 1)]
    memory, last, limits = np.zeros((WIDTH, 2, 2)), np.zeros((WIDTH, 2)), np.full(WIDTH, stride)
    w, h = span[0], span[1]
    moving = count
    for turn in range(_ROUNDS):
        evaluate_block(address, at, out, WIDTH)
        aside = way == ALONG and turn % 3 < 2
        for i in range(count):
            if ends[i] != MOVING:
                continue
            gx, gy = out[GX, i] * w, out[GY, i] * h
            a, b, c = out[HXX, i] * w * w, out[HXY, i] * w * h, out[HYY, i] * h * h
            if gx == 0 and gy == 0:
                ends[i] = FLAT if turn == 0 and a == 0 and b == 0 and c == 0 else SETTLED
                moving -= 1
                continue
            if a == 0 and b == 0 and c == 0:
                ends[i] = LOST
                moving -= 1
                continue
            dx, dy = newton_direction(-gx, -gy, a, b, c, np.inf if aside or way == ACROSS else 0.0)
            if not aside:
                dx = _hurried(dx, memory[i, 0], way == ACROSS or turn > _PATIENCE)
                dy = _hurried(dy, memory[i, 1], way == ACROSS or turn > _PATIENCE)
                length, before = max(abs(dx), abs(dy)), max(abs(last[i, 0]), abs(last[i, 1]))
                if dx * last[i, 0] + dy * last[i, 1] < 0 and length > 0.9 * before and turn > 4:
                    limits[i] = before / 2  # It is bouncing from side to side.
                if length > limits[i]:
                    dx, dy = dx * limits[i] / length, dy * limits[i] / length
                last[i, 0], last[i, 1] = dx, dy
            x, y = at[0, i] + dx * w, at[1, i] + dy * h
            at[0, i], at[1, i] = x, y
            if not (abs(x - points[0, i]) <= reach * w and abs(y - points[1, i]) <= reach * h):
                ends[i] = LOST
            elif not aside and max(abs(dx) / (1 + abs(x) / w), abs(dy) / (1 + abs(y) / h)) <= EPSILON / 2:
                ends[i] = SETTLED
            moving -= ends[i] != MOVING
        if moving == 0:
            break
    for i in range(count):
        points[0, i], points[1, i] = at[0, i], at[1, i]


@kernel
def _settle(
    address: int,
    points: Array,
    span: Array,
    stride: float,
    reach: float,
    way: int,
    ends: Array,
    share: int,
    shares: int,
) -> None:
    for block in range(share, (ends.size + WIDTH - 1) // WIDTH, shares):
        part = slice(block * WIDTH, (block + 1) * WIDTH)
        _settle_block(address, points[:, part], span, stride, reach, way, ends[part])


def settled(judge: Judge, seeds: Array, stride: float, reach: float, way: int) -> tuple[Array, Array]:
    """Where each column goes and how it ends. `stride` limits a step, and `reach` all, in spans."""
    points, ends = np.array(seeds, float, order="C"), np.zeros(seeds.shape[1], np.int8)
    work = partial(_settle, judge.address, points, judge.span.ravel(), float(stride), float(reach), way, ends)
    in_shares(work, ends.size // _SHARE_SEEDS)
    return points, ends
