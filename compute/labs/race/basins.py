"""What the runs of a map end near. There are many, so the judge looks at one for each small cell."""

from collections.abc import Generator

import numpy as np

from compute.core.jobs import Update
from compute.critical import newton
from compute.critical.classify import Places, locate, slopes
from compute.critical.ground import Ground
from compute.critical.grouping import grouped
from compute.critical.judge import judge_of
from compute.formula import Formula
from compute.labs.race.scene import NEAR
from compute.surfaces.grid import Bounds

Array = np.ndarray

_CELL = NEAR / 8
_SAME = 1e-14  # As a share of the domain.
_BATCH = 2048  # Cells that are judged between two chances to cancel.


class Basins:
    def __init__(self, formula: Formula, domain: Bounds) -> None:
        self._judge = judge_of(formula.text, domain)
        lost = slopes(np.zeros((2, 1)))
        lost.ground[0] = Ground.LOST
        self._found, self._index = [lost], {complex(np.inf): 0}

    def add(self, ends: Array, progress: float) -> Generator[Update, None, Array]:
        """An index for each column, into the arrays that `numbered` gives."""
        judge = self._judge
        with np.errstate(all="ignore"):
            # Neighbours mostly end on the same point, to rounding.
            differs = np.r_[True, ~(abs(np.diff(ends)) <= _SAME * judge.span).all(axis=0)]
            ends = ends[:, differs]
            # Ends that Newton's method draws to one point need only one verdict.
            settled, how = newton.settled(judge, ends, NEAR, NEAR, newton.STRAIGHT)
            drawn = (how == newton.SETTLED) & (np.hypot(*(settled - ends) / judge.span) <= NEAR)
            places = np.where(drawn, settled, ends)
            x, y = np.floor(judge.unit(places) / _CELL + 0.3819) + 0.5 * drawn
            keys = np.where(np.isfinite(judge.formula.value(*ends) + x + y), x + 1j * y, np.inf)
        cells, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        known = len(self._index)
        indices = np.array([self._index.setdefault(cell, len(self._index)) for cell in cells.tolist()])
        new = firsts[indices >= known]
        for first in range(0, new.size, _BATCH):
            self._found.append(locate(judge, places[:, new[first : first + _BATCH]], NEAR * judge.span))
            yield Update(progress=progress)
        return indices[which][differs.cumsum() - 1]

    def numbered(self) -> tuple[Array, Array, Array]:
        """Each index's `Ground` and basin (or −1), and the rows of `RunMap.minima`, from left to right."""
        judge, found = self._judge, Places(*map(np.hstack, zip(*self._found, strict=True)))
        is_minimum = found.ground == Ground.MINIMUM
        minima = found.where(is_minimum)
        groups = grouped(judge, minima)
        # A curve is marked at its point nearest the middle, whatever the order in which it was found.
        nearest = np.lexsort((np.hypot(*judge.unit(minima.at) - 0.5), groups))
        chosen = minima.where(nearest[np.unique(groups[nearest], return_index=True)[1]])
        marked = chosen.at
        order = np.lexsort(np.round(judge.unit(marked) / NEAR + 0.01)[::-1])
        basins = np.full(is_minimum.size, -1, np.int32)
        basins[is_minimum] = np.argsort(order)[groups]
        return (
            found.ground,
            basins,
            np.vstack([marked, judge.formula.value(*marked), chosen.on_curve]).T[order],
        )
