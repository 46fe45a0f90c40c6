"""What the jobs of the Race lab give."""

from dataclasses import dataclass, field

import numpy as np

from compute.core.i18n import N_
from compute.critical.ground import Ground
from compute.optimizers.dials import dial
from compute.optimizers.racer import Racer
from compute.runs.results import Paths
from compute.surfaces.grid import Bounds

OTHER_ENDS = {
    "moving": (N_("not near a minimum"), (Ground.SLOPE,)),
    "plateau": (N_("on a plateau"), (Ground.FLAT,)),
    "saddle": (N_("near a saddle or maximum"), (Ground.SADDLE, Ground.MAXIMUM)),
    "diverged": (N_("diverged"), (Ground.LOST,)),
}


@dataclass(frozen=True)
class Sweep:
    """One axis of a map over settings."""

    key: str
    low: float
    high: float

    @property
    def log(self) -> bool:
        return dial(self.key).log

    @property
    def whole(self) -> bool:
        return isinstance(dial(self.key).low, int)

    def values(self, count: int) -> np.ndarray:
        values = (np.geomspace if self.log else np.linspace)(self.low, self.high, count)
        return values.round() if self.whole else values


def usual_target(paths: Paths) -> float:
    """99.9% of the way from the starting loss down to the lowest that a racer ends with."""
    first = float(paths.runs[0].losses[0])
    ends = [
        float(run.losses[-1])
        for run in paths.runs
        if run.verdict.status != "diverged" and not run.verdict.wild
    ]
    best = min([first, *ends])
    return best + 1e-3 * (first - best)


def _not_yet() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class RunMap:
    """Arrays are racers × rows × columns, with rows ascending. An unfinished point copies a neighbour."""

    racers: tuple[Racer, ...]
    steps: int
    domain: Bounds
    losses: np.ndarray
    sweeps: tuple[Sweep, ...] = ()  # If settings vary, and not the start.
    ground: np.ndarray = field(default_factory=_not_yet)  # A `Ground`: what each run ended on.
    basin: np.ndarray = field(default_factory=_not_yet)  # An index into `minima`, or −1.
    arrivals: np.ndarray = field(default_factory=_not_yet)  # The steps after which a run stays near its end.
    minima: np.ndarray = field(default_factory=_not_yet)  # Rows of x, y, loss, and 1 for a whole curve.
    limit: np.ndarray | None = None  # Rows of the two settings where theory says that stability ends.

    def share_of(self, *kinds: Ground) -> np.ndarray:
        """For each racer."""
        return np.array(
            [sum(np.count_nonzero(each == int(kind)) for kind in kinds) / each.size for each in self.ground]
        )
