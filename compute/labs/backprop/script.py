"""The training run as a PyTorch script."""

from collections.abc import Iterator

from compute.core.jobs import Update
from compute.labs.backprop.jobs import prepare
from compute.labs.backprop.scene import BackpropScene
from compute.pytorch.networks import NetworkRun, network_script
from compute.pytorch.script import Script


def script(scene: BackpropScene) -> Iterator[Update[Script]]:
    problem, train = prepare(scene.setup), scene.train
    examples = problem.inputs, problem.targets
    run = NetworkRun(train.title, problem.network, problem.theta, examples, train, train.steps)
    about = "A small network is trained on the full batch, with the loss summed over the examples."
    yield Update(network_script(about, [run], mean=False))
