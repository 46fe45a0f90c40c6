"""The chosen network's training as a PyTorch script."""

from collections.abc import Iterator

from compute.core.jobs import Update
from compute.labs.minimum_ratio.jobs import curve, start, trained
from compute.labs.minimum_ratio.scene import MinimumRatioScene
from compute.pytorch.networks import NetworkRun, network_script
from compute.pytorch.script import Script


def script(scene: MinimumRatioScene) -> Iterator[Update[Script]]:
    experiment, train, index = scene.experiment, scene.train, min(scene.view.run, scene.networks) - 1
    made = (yield from trained(experiment, index)).steps
    _scale, theta = start(experiment, index)
    run = NetworkRun(train.title, scene.network, theta, curve(scene.examples), train, train.steps, made)
    about = f"Network {index + 1} is fitted to sin 3x, for as many updates as it made in Slopewise."
    yield Update(network_script(about, [run]))
