"""The descents from the probe as a PyTorch script."""

from collections.abc import Iterator

from compute.core.i18n import _
from compute.core.jobs import Update
from compute.labs.critical.escape import racer_for
from compute.labs.critical.results import METHODS
from compute.labs.critical.scene import CriticalScene
from compute.pytorch.script import Script
from compute.pytorch.surfaces import SurfaceRun, surface_script


def script(scene: CriticalScene) -> Iterator[Update[Script]]:
    runs = [
        SurfaceRun(
            _(METHODS[method]),
            scene.formula,
            scene.probe,
            racer_for(method, scene.lr, scene.momentum, scene.newton_lr),
            scene.steps,
            scene.noise * (method == "noise"),
            scene.seed,
            scene.stride_used * (method == "eigenvector"),
        )
        for method in scene.methods
    ]
    yield Update(surface_script("Descents from one point on a loss of two parameters.", runs))
