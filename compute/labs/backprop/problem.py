"""From a scene's settings to a network with its examples."""

from typing import Literal

import numpy as np

from compute.data.datasets import load_dataset
from compute.labs.backprop.results import Problem
from compute.labs.backprop.setup import Setup
from compute.network.initial import initial_parameters


def prepare(setup: Setup) -> Problem:
    if setup.data is None:
        dataset, inputs, targets = None, np.array(setup.inputs), np.array(setup.targets)
        network = setup.network()
    else:
        dataset = load_dataset(setup.data, setup.network)
        network = setup.network(dataset.shape)
        inputs, targets = dataset.inputs, dataset.targets(network.sizes[-1])
    if setup.draw is None:
        theta = network.join(setup.weights, setup.biases)
    elif setup.draw.equal:
        theta = np.zeros(network.parameter_count)
        for weights in network.split(theta)[0]:
            weights[:] = setup.draw.scale / 2
    else:
        scheme: Literal["he", "glorot"] = "he" if setup.activation == "relu" else "glorot"
        theta = initial_parameters(network, setup.seed, scheme, setup.draw.scale)
    return Problem(network, theta, inputs, targets, dataset)
