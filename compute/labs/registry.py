"""The labs, in the order of the lecture.

A lab called `name` keeps its mathematics in `compute.labs.name`, its `VIEWS` in `app.labs.name` and its
presets in `resources/presets/name`. Each is imported when it is first needed.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from compute.core.errors import Refusal
from compute.core.facts import Readout, Slot
from compute.core.i18n import N_, _
from compute.core.jobs import Job
from compute.core.scene import Scene

if TYPE_CHECKING:
    from compute.pytorch.script import Script


@dataclass(frozen=True)
class Lab:
    name: str
    title: str
    scene_class: str
    host: str = ""  # The lab whose tab this one shares.
    trains: bool = True  # If so, its `script.py` writes its runs for PyTorch.

    def scene_type(self) -> type[Scene]:
        return resolve_name(f"compute.labs.{self.name}.scene:{self.scene_class}")

    def default_scene(self) -> Scene:
        return self.scene_type().parse({})

    def report(self, scene: Scene) -> dict[str, Any]:
        """What `slopewise run` prints. It may hold arrays."""
        scene.check_run()  # Before Numba is loaded.
        return resolve_name(f"compute.labs.{self.name}.jobs:report")(scene)

    def script_job(self, scene: Scene) -> "Job[Script]":
        if not self.trains:
            raise Refusal(_("This lab has no race or training run to write as a script."))
        scene.check_run()
        return Job("script", f"compute.labs.{self.name}.script:script", {"scene": scene})

    def readout_type(self, view: str) -> type[Readout]:
        return {kind.name: kind for kind in resolve_name(f"compute.labs.{self.name}.facts:READOUTS")}[view]

    def readout(self, scene: Scene) -> Readout:
        """What the scene's view would show, with every job run to its end."""
        slots = {name: Slot(job, job.result(), scene, 1, True) for name, job in scene.jobs().items()}
        return self.readout_type(scene.view.name)(scene, slots)


BOARD = Lab("board", N_("Text and picture"), "BoardScene", trains=False)


class _Labs(dict[str, Lab]):
    """The board is found by name, like a lab, but is not listed: it has no tab and no presets."""

    def __missing__(self, name: str) -> Lab:
        return {BOARD.name: BOARD}[name]


LABS = _Labs(
    (lab.name, lab)
    for lab in (
        Lab("backprop", N_("Backpropagation"), "BackpropScene"),
        Lab("critical", N_("Critical points"), "CriticalScene"),
        Lab("minimum_ratio", N_("Minimum ratio"), "MinimumRatioScene", host="critical"),
        Lab("batches", N_("Batches"), "BatchesScene"),
        Lab("race", N_("Optimizers"), "RaceScene"),
        Lab("softmax", N_("Softmax"), "SoftmaxScene"),
        Lab("edges", N_("Classifier"), "EdgesScene", trains=False),
        Lab("generalization", N_("Generalization"), "GeneralizationScene", trains=False),
        Lab("networks", N_("Networks"), "NetworksScene"),
    )
)
