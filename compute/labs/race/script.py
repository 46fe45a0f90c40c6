"""The race as a PyTorch script."""

from collections.abc import Iterator

from compute.core.jobs import Update
from compute.labs.race.scene import RaceScene
from compute.pytorch.script import Script
from compute.pytorch.surfaces import SurfaceRun, surface_script


def script(scene: RaceScene) -> Iterator[Update[Script]]:
    runs = [
        SurfaceRun(racer.title, scene.formula, scene.start, racer, scene.steps, scene.noise, scene.seed)
        for racer in scene.racers
    ]
    yield Update(surface_script("Optimizers race on a loss of two parameters.", runs))
