"""The forward and the backward pass in plain NumPy. `passes.py` does the same, faster, for training.

Arrays have a row per neuron and a column per example. y is the network's output, and ŷ is its target.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

Array = np.ndarray

NEURONS = -2  # The axis. It counts from the end, so that a stack of networks can go forward at once.


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def softmax(z: Array) -> Array:
    powers = np.exp(z - z.max(NEURONS, keepdims=True))  # The shift changes nothing, and prevents overflow.
    return powers / powers.sum(NEURONS, keepdims=True)


def log_sigmoid(z: Array) -> Array:
    return -np.logaddexp(0, -z)


def log_softmax(z: Array) -> Array:
    shifted = z - z.max(NEURONS, keepdims=True)
    return shifted - np.logaddexp.reduce(shifted, NEURONS, keepdims=True)


def others(values: Array) -> Array:
    """For each neuron, the sum over the rest of its layer."""
    return (1 - np.eye(values.shape[NEURONS])) @ values


class Function(NamedTuple):
    value: Callable[[Array], Array]  # a = σ(z)
    slope: Callable[[Array, Array], Array]  # σ′(z), from z and a; for softmax, ∂aᵢ/∂zᵢ.


# 1 − a is never found by subtracting, so that a saturated neuron's slope keeps its digits.
ACTIVATIONS = {
    "sigmoid": Function(sigmoid, lambda z, a: a * sigmoid(-z)),  # a (1 − a)
    "tanh": Function(np.tanh, lambda z, a: 1 / np.cosh(z) ** 2),  # 1 − a²
    "relu": Function(lambda z: np.maximum(z, 0), lambda z, a: np.where(z > 0, 1.0, 0.0)),
    "linear": Function(lambda z: z, lambda z, a: np.ones_like(z)),
    "softmax": Function(softmax, lambda z, a: a * others(a)),  # a (1 − a)
}


@dataclass(eq=False)
class Layer:
    W: Array
    b: Array  # A column.
    activation: str
    # The forward pass fills these in,
    entering: Array = field(init=False)
    z: Array = field(init=False)
    a: Array = field(init=False)
    # and the backward pass these.
    dC_da: Array = field(init=False)
    dC_dz: Array = field(init=False)
    dL_dW: Array = field(init=False)
    dL_db: Array = field(init=False)

    @cached_property
    def slope(self) -> Array:
        return ACTIVATIONS[self.activation].slope(self.z, self.a)


def error(output: Layer, target: Array) -> Array:
    """y − ŷ. A y near ±1 has lost the digits of its distance from there, but its slope still has them."""
    y, limit = output.a, np.sign(output.a)
    if output.activation in ("relu", "linear"):
        return y - target
    distance = output.slope / (limit + y if output.activation == "tanh" else y)
    return np.where(abs(y) > 0.5, (limit - target) - distance, y - target)


def squared_error(output: Layer, target: Array) -> tuple[Array, Array, Array]:
    """C = Σ (y − ŷ)², with ∂C/∂y and ∂C/∂z."""
    y, miss = output.a, error(output, target)
    dC_dy = 2 * miss
    dC_dz = output.slope * dC_dy
    if output.activation == "softmax":  # Each zᵢ moves the other outputs too: ∂yⱼ/∂zᵢ = −yᵢ yⱼ.
        dC_dz -= y * others(y * dC_dy)
    return (miss**2).sum(NEURONS), dC_dy, dC_dz


def cross_entropy(output: Layer, target: Array) -> tuple[Array, Array, Array]:
    """C = −Σ ŷ ln y, with ∂C/∂y and ∂C/∂z = y − ŷ. A y may round to 0, so ln y is found from z."""
    z, y, miss = output.z, output.a, error(output, target)
    if output.activation == "softmax":
        excess = target.sum(NEURONS) - 1  # 0 for a one-hot target.
        return (-target * log_softmax(z)).sum(NEURONS), -target / y, miss + excess * y
    # Each sigmoid stands for two classes, with the probabilities y and 1 − y.
    terms = -target * log_sigmoid(z) - (1 - target) * log_sigmoid(-z)
    return terms.sum(NEURONS), miss / output.slope, miss


LOSSES = {"squared": squared_error, "cross_entropy": cross_entropy}


@np.errstate(all="ignore")  # Overflow gives ∞ or NaN, which the labs look for and report.
def forward(layers: list[Layer], x: Array) -> None:
    """From left to right: z = Wa + b, and a = σ(z)."""
    a = x
    for layer in layers:
        layer.entering = a
        layer.z = layer.W @ a + layer.b
        layer.a = a = ACTIVATIONS[layer.activation].value(layer.z)


@np.errstate(all="ignore")
def backward(layers: list[Layer], loss: str, target: Array) -> Array:
    """The same network from right to left, with each neuron an amplifier. Returns each example's cost C."""
    output = layers[-1]
    C, output.dC_da, output.dC_dz = LOSSES[loss](output, target)
    for after, layer in pairwise(reversed(layers)):
        layer.dC_da = after.W.T @ after.dC_dz
        layer.dC_dz = layer.slope * layer.dC_da
    # ∂C/∂w = (∂z/∂w)(∂C/∂z), where ∂z/∂w is the value that enters the weight. L sums C over the examples.
    for layer in layers:
        layer.dL_dW = layer.dC_dz @ layer.entering.T
        layer.dL_db = layer.dC_dz.sum(axis=1)
    return C
