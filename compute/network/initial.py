"""Random starting parameters."""

from math import sqrt
from typing import Literal

import numpy as np

from compute.fast.random import normals
from compute.network.model import Network


def suited_scheme(activation: str) -> Literal["he", "glorot"]:
    return "he" if activation == "relu" else "glorot"


def initial_parameters(
    network: Network,
    seed: int,
    scheme: Literal["he", "glorot", "normal"] = "he",
    scale: float = 1.0,
    index: int = 0,
) -> np.ndarray:
    """`normal` draws every parameter from N(0, scale²). The others start the biases at 0, and shrink each
    layer's weights so that signals keep their size: He's rule suits ReLU, and Glorot's tanh and sigmoid.
    """
    theta = scale * normals(seed, index, network.parameter_count)
    if scheme != "normal":
        for weights, biases in zip(*network.split(theta), strict=True):
            neurons, inputs = weights.shape
            weights *= sqrt(2 / (inputs if scheme == "he" else inputs + neurons))
            biases[:] = 0
    return theta
