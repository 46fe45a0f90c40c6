"""What the labs that train networks share: a network's shape, and one pass through it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.network.backpropagation import LOSSES, Layer, backward, forward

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

    def forward(self, theta: Array, inputs: ArrayLike) -> list[Layer]:
        """The layers after a forward pass. Inputs and targets are always given as a row per example."""
        parts = zip(*self.split(theta), self.activations, strict=True)
        layers = [Layer(weights, biases[..., None], name) for weights, biases, name in parts]
        forward(layers, np.asarray(inputs, float).T)
        return layers

    def responses(self, theta: Array, inputs: ArrayLike) -> list[Array]:
        """Each layer's activations, a row per input: for the window to draw any frame without a job."""
        return [layer.a.T for layer in self.forward(theta, inputs)]

    @np.errstate(all="ignore")
    def costs(self, theta: Array, inputs: Array, targets: Array) -> Array:
        """Each example's cost, in a row for each θ if there are several."""
        return LOSSES[self.loss](self.forward(theta, inputs)[-1], targets.T)[0]


def checked(
    network: Network, theta: ArrayLike, inputs: ArrayLike, targets: ArrayLike, dtype: Any = float
) -> list[Array]:
    """Kernels check no bounds, and NumPy would broadcast, so shapes are checked here."""
    arrays = [np.require(array, dtype, ["C", "W"]) for array in (theta, inputs, targets)]
    count = len(arrays[1])
    shapes = [(network.parameter_count,), (count, network.sizes[0]), (count, network.sizes[-1])]
    if [array.shape for array in arrays] != shapes:
        raise ValueError(f"Expected the shapes {shapes}, not {[array.shape for array in arrays]}")
    return arrays


def precision_of(inputs: ArrayLike) -> type[np.floating]:
    """The fast passes work in single precision if the inputs come in it."""
    return np.float32 if getattr(inputs, "dtype", None) == np.float32 else np.float64


@dataclass(frozen=True)
class Trace:
    """Every number of a forward and a backward pass."""

    layers: list[Layer]
    inputs: Array
    targets: Array
    costs: Array
    gradient: Array  # Of the summed loss, laid out like θ.

    @property
    def loss(self) -> float:
        return float(self.costs.sum())


def trace(network: Network, theta: ArrayLike, inputs: ArrayLike, targets: ArrayLike) -> Trace:
    theta, inputs, targets = checked(network, theta, inputs, targets)
    layers = network.forward(theta, inputs)
    costs = backward(layers, network.loss, targets.T)
    gradient = network.join([layer.dL_dW for layer in layers], [layer.dL_db for layer in layers])
    return Trace(layers, inputs, targets, costs, gradient)
