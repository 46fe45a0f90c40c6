"""What Fit a line shows at a frame: its facts, and what its caption claims."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.batches.least_squares import LineRun
from compute.labs.batches.scene import LINE, BatchesScene
from compute.surfaces.grid import Point

ROUND = 1.5  # A bowl is nearly round up to this elongation.
FRAMES = 100


def equation_of(line: Point) -> str:
    w, b = line
    return f"y = {shown(w)}x {'−' if b < 0 else '+'} {shown(abs(b))}"


class LineReadout(Readout[BatchesScene]):
    """Frames are steps of the race: each of the first, where most happens, and then ever fewer."""

    name, needs = "line", (LINE,)

    @cached_property
    def steps(self) -> list[int]:
        if not (runs := self[LINE].raw):
            return [0]
        return [0, *np.unique(np.geomspace(1, len(runs[0].points) - 1, FRAMES).round()).astype(int).tolist()]

    @property
    def step(self) -> int:
        return self.steps[self.frame]

    def frames(self) -> int:
        return len(self.steps)

    def has_arrived(self, run: LineRun) -> bool:
        return run.arrival is not None and run.arrival <= self.step

    def _arrived(self, runs: Sequence[LineRun]) -> int:
        return sum(map(self.has_arrived, runs))

    def situations(self) -> Iterator[Situation]:
        fit, bowl = self[LINE], self[LINE].pair.bowl
        best = {"best": equation_of(bowl.best), "least": shown(bowl.least_loss)}
        if bowl.excess(*fit.start) <= bowl.tolerance:
            yield Situation("at_best", **best)
        elif not fit.raw:
            yield Situation("fit", own=equation_of(fit.start), loss=shown(bowl.loss(*fit.start)), **best)
            yield Situation("drag_hint")
        else:
            ratio = shown(float(f"{bowl.elongation:.2g}"))
            yield Situation("stretched", ratio=ratio) if bowl.elongation > ROUND else Situation("round")
            counts = {
                "raw": self._arrived(fit.raw),
                "scaled": self._arrived(fit.scaled),
                "count": len(fit.raw),
            }
            yield Situation("arrivals", step=self.step, **counts) if self.step else Situation("start")

    def facts(self) -> dict[str, Fact]:
        fit, bowl = self[LINE], self[LINE].pair.bowl
        facts = {
            "examples": Fact(_("the number of examples"), fit.pair.coding.examples),
            "best_point": Fact(_("the best line's (w, b)"), bowl.best),
            "least_loss": Fact(_("the best line's loss"), bowl.least_loss),
            "start_loss": Fact(_("the loss of your line"), float(bowl.loss(*fit.start))),
            "elongation": Fact(_("the bowl's length over its width"), bowl.elongation),
        }
        if fit.raw:
            facts |= {
                "step": Fact(_("the current step"), self.step),
                "arrived": Fact(_("the optimizers at the best line without scaling"), self._arrived(fit.raw)),
                "arrived_scaled": Fact(
                    _("the optimizers at the best line with scaling"), self._arrived(fit.scaled)
                ),
            }
        return facts
