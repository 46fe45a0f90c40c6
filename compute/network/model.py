"""What the labs that train networks share: a network's shape, one pass through it, and its data."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from compute.core.errors import Refusal
from compute.core.i18n import N_, _

Array = np.ndarray
Activation = Literal["sigmoid", "tanh", "relu", "linear"]
Output = Literal["sigmoid", "tanh", "relu", "linear", "softmax"]
Loss = Literal["squared", "cross_entropy"]


ACTIVATION_TITLES = {"sigmoid": N_("Sigmoid"), "tanh": N_("tanh"), "relu": N_("ReLU"), "linear": N_("Linear")}


@dataclass(frozen=True)
class Network:
    """A network without its parameters θ. They are one flat array: for each layer, W by rows, then b."""

    sizes: tuple[int, ...]  # The inputs, then each layer's neurons.
    activation: Activation = "sigmoid"
    output: Output = "sigmoid"
    loss: Loss = "squared"

    def __post_init__(self) -> None:
        if self.loss == "cross_entropy" and self.output not in ("sigmoid", "softmax"):
            raise Refusal(_("Cross-entropy needs probabilities: choose a sigmoid or softmax output."), "loss")

    @property
    def activations(self) -> tuple[Output, ...]:
        return (*[self.activation] * (len(self.sizes) - 2), self.output)

    @property
    def parameter_count(self) -> int:
        return sum((inputs + 1) * neurons for inputs, neurons in pairwise(self.sizes))

    def join(self, weights: Any, biases: Any) -> Array:
        parts = [np.ravel(part) for layer in zip(weights, biases, strict=True) for part in layer]
        return np.concatenate(parts, dtype=float)

    def split(self, theta: Array) -> tuple[list[Array], list[Array]]:
        """Views of each layer's weights and biases, from the last axis of `theta`."""
        weights, biases, start = [], [], 0
        for inputs, neurons in pairwise(self.sizes):
            middle = start + neurons * inputs
            weights.append(theta[..., start:middle].reshape(*theta.shape[:-1], neurons, inputs))
            biases.append(theta[..., middle : middle + neurons])
            start = middle + neurons
        return weights, biases

    def responses(self, theta: Array, inputs: ArrayLike) -> list[Array]:
        """Each layer's activations, a row per input: for the window to draw any frame without a job."""
        layers = [np.asarray(inputs, float).T]
        with np.errstate(all="ignore"):
            for weights, biases, name in zip(*self.split(theta), self.activations, strict=True):
                layers.append(_activated(name, weights @ layers[-1] + biases[:, None]))
        return [layer.T for layer in layers[1:]]


def _activated(name: Output, z: Array) -> Array:
    match name:
        case "sigmoid":
            return 1 / (1 + np.exp(-z))
        case "tanh":
            return np.tanh(z)
        case "relu":
            return np.maximum(z, 0)
        case "linear":
            return z
        case "softmax":
            powers = np.exp(z - z.max(axis=0))
            return powers / powers.sum(axis=0)


@dataclass(frozen=True)
class Trace:
    """Every number of a forward and a backward pass. Lists go by layer, and arrays have a row per example."""

    inputs: Array
    targets: Array
    z: list[Array]
    a: list[Array]
    slope: list[Array]  # σ′(z); for softmax, the diagonal of its Jacobian.
    dC_da: list[Array]
    dC_dz: list[Array]
    costs: Array
    gradient: Array  # Of the summed loss, laid out like θ.

    @property
    def loss(self) -> float:
        return float(self.costs.sum())
