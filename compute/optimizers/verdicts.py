"""How each run ended, and the evidence. No test depends on the scale or the level of the loss."""

from collections.abc import Sequence

import numpy as np

from compute.formula import Formula
from compute.optimizers.survey import Ground, survey
from compute.scenes.paths import Verdict

Array = np.ndarray

NEAR = 1e-3  # A run has arrived within this share of the way that it came.

_AT_REST = {
    Ground.MINIMUM: "minimum",
    Ground.SADDLE: "saddle",
    Ground.MAXIMUM: "maximum",
    Ground.FLAT: "flat",
}


def reach(points: Array) -> float:
    """How near to a critical point counts as on it."""
    way = float(np.hypot(*(points[-1] - points[0])))
    return max(NEAR * way, 1e-9 * float(abs(points[-1]).max())) if way else 1e-4 * (1 + abs(points[0]).max())


@np.errstate(all="ignore")
def judge(formula: Formula, runs: Sequence[tuple[Array, Array, Array, int]], noisy: bool) -> list[Verdict]:
    """A verdict on each finite run, from its points, losses, gradient norms, and Lookahead's k or 1."""
    ends = np.array([points[-1] for points, *_rest in runs]).reshape(-1, 2).T
    radii = np.array([reach(points) for points, *_rest in runs])
    grounds, _places = survey(formula, ends, radii)
    verdicts = []
    for (points, losses, norms, period), ground, radius in zip(runs, grounds, radii, strict=True):
        last = len(points) - 1
        window = min(last, max(20, last // 10))
        tail = points[-window - 1 :]
        travelled, net = _distances(tail)
        at_rest = np.hypot(*(tail[-min(5, 1 + last // 2) :] - tail[-1]).T).max() <= radius
        if 1 < period <= last:  # Lookahead always goes out and is pulled back, so its slow weights decide.
            slow = points[::period][-max(window // period, 4) - 1 :]
            slow_travelled, slow_net = _distances(slow)
            to_and_fro = slow_net < slow_travelled / 2 or _zigzags(slow)
        else:
            to_and_fro = net < travelled / 2
        if ground in _AT_REST and at_rest:
            reason = _AT_REST[ground]
        elif to_and_fro or _zigzags(tail):
            swelling = np.ptp(tail, axis=0).max() / np.ptp(points[: min(window, 5) + 1], axis=0).max()
            growing = losses[-1] > losses[0] and swelling > (1000 if noisy else 10) and _widens(tail)
            steep = max(norms[-window:].mean(), norms[-1]) > 0.02 * norms[: window + 1].max()
            reason = "growing" if growing else "shaken" if noisy else "bouncing" if steep else "jittering"
        elif net > max(radius / NEAR / 3, 100 * (1 + abs(points[0]).max())) and losses[-1] < losses[0]:
            reason = "escaping"
        else:
            # At its present pace it would need ten more races to come as far again, or to move by 0.1.
            reason = "crawling" if 10 * net * last <= window * max(radius / NEAR, 0.1) else "descending"
        verdicts.append(Verdict(reason, last, losses[-1], norms[-1], travelled / max(window, 1)))
    return verdicts


def _distances(points: Array) -> tuple[float, float]:
    """Along the path, and straight from its first point to its last."""
    return np.hypot(*np.diff(points, axis=0).T).sum(), np.hypot(*(points[-1] - points[0]))


def _widens(points: Array) -> bool:
    half = len(points) // 2
    return bool(np.ptp(points[half:], axis=0).max() > 1.05 * np.ptp(points[: half + 1], axis=0).max())


def _zigzags(points: Array) -> bool:
    moves = np.diff(points[-21:], axis=0)
    return len(moves) > 2 and bool(((moves[1:] * moves[:-1]).sum(axis=1) < 0).all())


def diverged(step: int, point: Array, losses: Array, norms: Array, previous: Array) -> Verdict:
    """`point` is the first without a finite loss; the rest describes the run before it."""
    huge = max(abs(losses[-1]), norms[-1], abs(previous).max()) > 1e30
    overflow = (huge and np.isfinite(norms[-1])) or abs(point).max() > 1e30 or abs(losses[-1]) > 1e100
    return Verdict("overflow" if overflow else "undefined", step, losses[-1], norms[-1], np.nan)
