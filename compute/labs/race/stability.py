"""A racer's effective rate along its steeper parameter, beside the most that gradient descent can bear."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from compute.formula import parse
from compute.formula.formula import HXX, HYY
from compute.runs.results import Run


class SteeperParameter(NamedTuple):
    axis: int
    rates: np.ndarray  # One for each step.
    limits: np.ndarray  # Above this, a step without momentum overshoots by more than it corrects.


@lru_cache(maxsize=1)  # The chart and the facts both ask, and a long run takes tens of milliseconds.
@np.errstate(all="ignore")
def steeper_parameter(formula: str, run: Run) -> SteeperParameter | None:
    """The one with the larger second derivative at the start. Only a traced run has effective rates."""
    if run.trace is None or not run.last:
        return None
    curvatures = parse(formula).program(HXX, HYY)(*run.points[: run.last].T).T
    axis = int(curvatures[0].argmax())
    rates = np.broadcast_to(run.scaling()[0], (run.last, 2))[:, axis].copy()
    return SteeperParameter(axis, rates, np.where(curvatures[:, axis] > 0, 2 / curvatures[:, axis], np.nan))
