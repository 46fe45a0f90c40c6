"""Where a run will end, once it is caught by a minimum. A map then need not take its remaining steps.

Very near a minimum the gradient is linear, and the common optimizers all become one method: a heavy ball with
a rate for each parameter. Linear theory says whether it will be at rest, to rounding, by the last step.
A run for which that is in any doubt goes on step by step.
"""

from functools import cache
from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from compute.fast.blocks import WIDE, evaluate_block
from compute.fast.kernels import inlined, inner_kernel
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.compiled import programs
from compute.optimizers.racer import Racer
from compute.optimizers.rule import Rule, read_rule

Array = np.ndarray

# The last rows of a block's lanes: where each run was at the last look, and the step for its next trial.
NOTES = 3
WAS_X, WAS_Y, RETRY = range(-NOTES, 0)
ENDED = -1  # In place of a lane's run.

_SLOW = 1e-4  # A run is tried once it moves less than this share of the domain between two looks.
_SHRINKAGE = (
    30.0  # Its distance must shrink by e to this power, which leaves less than the domain's rounding.
)
_BENT = 0.02  # How far the gradient may be from linear around it.
_MARGIN = 1.1  # On the curvature, which is known to no better than that.
_NEWTON_STEPS = 5
_CORNERS = ((0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


class HeavyBall(NamedTuple):
    """The movement becomes `momentum` times itself, less η g, or less η (1 − momentum) g / σ with a σ²."""

    width: float  # Of the domain. With none, no run ends early.
    height: float
    momentum: float = 0.0
    ahead: float = 0.0  # 1 for Nesterov's.
    m_unit: float = 0.0  # The movement for each unit of the state's first row, leaving σ aside.
    square_row: int = -1  # The row of the state that holds σ², if any.
    square_decay: float = 1.0
    square_bias: float = 0.0  # σ² may be divided by 1 less this to the power k.
    epsilon: float = 0.0


NEVER = HeavyBall(0.0, 0.0)


def _code(rule: Rule) -> tuple[str, ...]:
    """The same for rules that differ only in their names."""
    return tuple(program.source for program in programs(rule))


@cache
def _known() -> dict[tuple[str, ...], tuple[str, Rule]]:
    texts = [
        (name, text)
        for name in ("gd", "momentum", "nesterov", "adagrad", "adam", "amsgrad")
        for text in (OPTIMIZERS[name].rule, OPTIMIZERS[name].uncorrected)
    ]
    rules = [(name, read_rule(text)) for name, text in texts if text and isinstance(text, str)]
    return {_code(rule): (name, rule) for name, rule in rules}


def heavy_ball(racer: Racer, noise: float, span: Array) -> HeavyBall:
    """A typed rule counts too, if it computes just what a known one does."""
    rule = racer.update_rule
    steady = racer.schedule.decay == "constant" and not (noise or racer.lookahead or racer.sam)
    if not (steady and rule and (found := _known().get(_code(rule)))):
        return NEVER
    name, known = found
    values = dict(zip(known.settings, map(float, racer.values.values()), strict=True))
    if not all(0 <= value < 1 for value in values.values()):
        return NEVER
    ball, last_row = HeavyBall(float(span[0]), float(span[1])), len(known.state) - 1
    match name:
        case "momentum":
            return ball._replace(momentum=values["lambda"], m_unit=1.0)
        case "nesterov":
            return ball._replace(momentum=values["lambda"], m_unit=float(racer.lr), ahead=1.0)
        case "adagrad":
            return ball._replace(square_row=last_row, epsilon=values["epsilon"])
        case "adam" | "amsgrad":
            decay = values["beta2"] if name == "adam" else 1.0
            moments = values["beta1"], 0.0, float(racer.lr), last_row, decay, values["beta2"]
            return HeavyBall(ball.width, ball.height, *moments, values["epsilon"])
    return ball


@inlined
def _gains(ball: HeavyBall, lanes: Array, lane: int, p: int, factors: tuple, steepest: float) -> tuple:
    """The least and the most that multiply η g from now on, and the farthest that m can still carry θ."""
    least = most = per_m = 1.0
    if ball.square_row >= 0:
        left, decayed, now, later, m_correction = factors
        square = lanes[2 + 2 * ball.square_row + p, lane]
        per_m = m_correction / (sqrt(square * decayed) + ball.epsilon)
        sigma = sqrt(square + left * steepest**2)
        least = (1 - ball.momentum) * (
            0.5 / (sigma * now + ball.epsilon) + 0.5 / (sigma * later + ball.epsilon)
        )
        most = (1 - ball.momentum) * per_m
    return least, most, abs(ball.m_unit * per_m * lanes[2 + p, lane]) / (1 - ball.momentum)


@inlined
def _is_positive_definite(xx: float, xy: float, yy: float) -> bool:
    return (xx > 0) & (xx * yy > xy * xy)


@inlined
def _differences(g: Array, i: int, n: int) -> tuple[float, float, float]:
    """Of one component at a box's corners: its rise over half of each side, and how far it is from linear."""
    centre, a, b, c, d = g[i], g[n + i], g[2 * n + i], g[3 * n + i], g[4 * n + i]
    bend = abs((a + b + c + d) / 4 - centre) + abs(a - b - c + d) / 4
    return (a + b - c - d) / 4, (a - b + c - d) / 4, bend


@inner_kernel
def settle(
    address: int, ball: HeavyBall, plan: np.record, t: int, lanes: Array, runs: Array, ends: Array
) -> None:
    """Look at a block after step t. A run that is caught gets its column of `ends`, and its lane is `ENDED`.

    `lanes` has a column for each of `runs`, with rows for θ, the state and the `NOTES`.
    """
    left, beta = float(plan.steps - t), ball.momentum
    radius = exp(-_SHRINKAGE / left)
    if beta >= radius * radius or t < plan.warmup:
        return
    # Jury's test: between these values of η · gain · curvature, each step shrinks the error by `radius`.
    pull, lag = (1 + ball.ahead * beta) * radius, ball.ahead * beta
    lowest = (1 - radius) * (radius - beta) / (pull - lag) * _MARGIN / plan.lr
    highest = (1 + radius) * (radius + beta) / (pull + lag) / _MARGIN / plan.lr
    # Adam's σ keeps falling. That counts for the later half of the steps, if that half alone could do.
    k, half = float(t + 1), left / 2 if beta < radius**4 else 0.0
    now = sqrt(1 / (1 - ball.square_bias**k))
    later = sqrt(ball.square_decay**half / (1 - ball.square_bias ** (k + half)))
    factors = left, ball.square_decay**left, now, later, 1 / (1 - beta**k)

    tried, boxes, count = np.empty(runs.size, np.int64), np.empty((4, runs.size)), 0
    for lane in range(runs.size):
        x, y = lanes[0, lane], lanes[1, lane]
        moved = max(
            abs(x - lanes[WAS_X, lane]) * (1 / ball.width), abs(y - lanes[WAS_Y, lane]) * (1 / ball.height)
        )
        lanes[WAS_X, lane], lanes[WAS_Y, lane] = x, y
        tried[count], boxes[0, count] = lane, max(8 * moved, 1e-7)
        count += (moved < _SLOW) & (t >= lanes[RETRY, lane]) & (runs[lane] != ENDED)
    if count == 0:
        return

    n = count + -count % WIDE
    points, g = np.empty((2, 5 * n)), np.empty((2, 5 * n))
    for corner in range(5):
        right, up = _CORNERS[corner]
        for i in range(n):
            lane, size = tried[min(i, count - 1)], boxes[0, min(i, count - 1)]
            points[0, corner * n + i] = lanes[0, lane] + right * size * ball.width
            points[1, corner * n + i] = lanes[1, lane] + up * size * ball.height
    evaluate_block(address, points, g, 5 * n)

    caught = 0
    for i in range(count):
        lane, half_x, half_y = tried[i], boxes[0, i] * ball.width, boxes[0, i] * ball.height
        x, y, gx, gy = lanes[0, lane], lanes[1, lane], g[0, i], g[1, i]
        (xx, xy, bend_x), (yx, yy, bend_y) = _differences(g[0], i, n), _differences(g[1], i, n)
        least_x, most_x, coast_x = _gains(ball, lanes, lane, 0, factors, abs(xx) + abs(xy))
        least_y, most_y, coast_y = _gains(ball, lanes, lane, 1, factors, abs(yx) + abs(yy))
        lanes[RETRY, lane] = 1.5 * t
        # On a plateau, no step will be long enough to change a digit.
        farthest = 2.0**56 * plan.lr / (1 - beta)
        if (farthest * most_x * abs(gx) + 2.0**56 * coast_x <= abs(x)) & (
            farthest * most_y * abs(gy) + 2.0**56 * coast_y <= abs(y)
        ):
            ends[0, runs[lane]], ends[1, runs[lane]], runs[lane] = x, y, ENDED
            continue
        xx, xy, yy = xx / half_x, xy / half_y, yy / half_y
        scale = 1 / (xx * yy - xy * xy)
        a, b, c = yy * scale, -xy * scale, xx * scale  # The Hessian's inverse.
        if (
            _is_positive_definite(xx - lowest / least_x, xy, yy - lowest / least_y)
            & _is_positive_definite(highest / most_x - xx, xy, highest / most_y - yy)
            & (a * bend_x + abs(b) * bend_y < _BENT * half_x)
            & (abs(b) * bend_x + c * bend_y < _BENT * half_y)
            & (abs(a * gx + b * gy) + coast_x < half_x)
            & (abs(b * gx + c * gy) + coast_y < half_y)
        ):
            tried[caught], points[0, caught], points[1, caught] = lane, x, y
            boxes[1, caught], boxes[2, caught], boxes[3, caught] = a, b, c
            caught += 1

    for turn in range(_NEWTON_STEPS):
        evaluate_block(address, points, g, caught + -caught % WIDE)
        for i in range(caught):
            dx = boxes[1, i] * g[0, i] + boxes[2, i] * g[1, i]
            dy = boxes[2, i] * g[0, i] + boxes[3, i] * g[1, i]
            points[0, i] -= dx
            points[1, i] -= dy
            if turn == _NEWTON_STEPS - 1 and abs(dx) < 1e-14 * ball.width and abs(dy) < 1e-14 * ball.height:
                run, runs[tried[i]] = runs[tried[i]], ENDED
                ends[0, run], ends[1, run] = points[0, i], points[1, i]
