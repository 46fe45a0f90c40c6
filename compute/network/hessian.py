"""The exact Hessian, by differentiating backpropagation itself (Pearlmutter, 1994).

Nudge one parameter, and follow how every number of both passes changes. The change in the gradient is a
row of H. Here `d_x` is the change in x, with all the nudges side by side: (parameter, neuron, example).
"""

import math
from collections.abc import Generator

import numpy as np
from numpy.typing import ArrayLike

from compute.network.backpropagation import Layer
from compute.network.model import Network, Trace, checked, trace

Array = np.ndarray

MOST_PRODUCTS = 60
NUMBERS_AT_ONCE = 1_000_000  # Examples are taken in groups, so that memory does not grow with them.


def hessian(network: Network, theta: ArrayLike, inputs: ArrayLike, targets: ArrayLike) -> Array:
    """Of the loss summed over the examples."""
    theta, inputs, targets = checked(network, theta, inputs, targets)
    group = max(1, NUMBERS_AT_ONCE // (theta.size * sum(network.sizes)))
    total = np.zeros((theta.size, theta.size))
    with np.errstate(all="ignore"):
        for first in range(0, len(inputs), group):
            chosen = slice(first, first + group)
            passes = trace(network, theta, inputs[chosen], targets[chosen])
            _add_products(network, passes, np.eye(len(total)), total)
        return (total + total.T) / 2


def sharpness(
    network: Network, theta: ArrayLike, inputs: ArrayLike, targets: ArrayLike
) -> Generator[None, None, float]:
    """The largest eigenvalue of the mean loss's Hessian, by Lanczos's method. It pauses often."""
    passes = trace(network, theta, inputs, targets)
    size, count = len(passes.gradient), len(passes.inputs)
    basis, reduced = np.zeros((min(size, MOST_PRODUCTS), size)), np.zeros((MOST_PRODUCTS + 1,) * 2)
    vector = np.cos(np.arange(size) ** 2.0)  # Any start does that is not special.
    for k in range(len(basis)):
        basis[k], product = vector / np.linalg.norm(vector), np.zeros((1, size))
        with np.errstate(all="ignore"):
            _add_products(network, passes, basis[k : k + 1], product)
            vector = product[0] / count
            if not np.isfinite(vector @ vector):
                return math.nan
        reduced[k, k] = basis[k] @ vector
        for _twice in range(2):  # Once leaves rounding errors that grow.
            vector -= (basis[: k + 1] @ vector) @ basis[: k + 1]
        reduced[k + 1, k] = np.linalg.norm(vector)
        values, vectors = np.linalg.eigh(reduced[: k + 1, : k + 1])
        # The error of the value is about the square of this residual.
        if reduced[k + 1, k] * abs(vectors[-1, -1]) <= 1e-4 * abs(values).max():
            break
        yield
    return float(values[-1])


def _add_products(network: Network, passes: Trace, nudges: Array, total: Array) -> None:
    """Adds Hv to a row of `total` for each row v of `nudges`."""
    layers = passes.layers
    d_W, d_b = network.split(nudges)
    d_dL_dW, d_dL_db = network.split(total)

    d_z: list[Array] = []
    d_a: list[Array] = []
    for i, layer in enumerate(layers):
        d_z.append(d_W[i] @ layer.entering + d_b[i][..., None] + (layer.W @ d_a[-1] if i else 0))
        d_a.append(layer.slope * d_z[i])

    d_dC_dz = _output_change(network, passes, d_z[-1])
    for i, layer in reversed(list(enumerate(layers))):
        d_dL_dW[i] += d_dC_dz @ layer.entering.T
        d_dL_db[i] += d_dC_dz.sum(axis=-1)
        if i > 0:
            d_dL_dW[i] += layer.dC_dz @ d_a[i - 1].mT
            before, d_dC_da = layers[i - 1], d_W[i].mT @ layer.dC_dz + layer.W.T @ d_dC_dz
            d_dC_dz = before.slope * d_dC_da + _bend(before) * before.dC_da * d_z[i - 1]


def _bend(layer: Layer) -> Array | float:
    """σ″(z)."""
    if layer.activation == "sigmoid":
        return layer.slope * (1 - 2 * layer.a)
    return -2 * layer.a * layer.slope if layer.activation == "tanh" else 0.0


def _output_change(network: Network, passes: Trace, d_z: Array) -> Array:
    """The change in the output layer's ∂C/∂z."""
    output = passes.layers[-1]
    y, slope, dC_dz = output.a, output.slope, output.dC_dz
    if network.output != "softmax":
        if network.loss == "cross_entropy":
            return slope * d_z
        return (2 * slope**2 + _bend(output) * output.dC_da) * d_z

    def centred(values: Array) -> Array:
        """Less their mean under y. Measuring from the likeliest class keeps it exact when y is near 1."""
        values = values - np.take_along_axis(values, y.argmax(axis=0)[None, None], axis=1)
        return values - (y * values).sum(axis=1, keepdims=True)

    d_log_y = centred(d_z)
    d_y = y * d_log_y
    if network.loss == "cross_entropy":
        return d_y * passes.targets.sum(axis=1)
    return dC_dz * d_log_y + y * (centred(2 * d_y) - (dC_dz * d_log_y).sum(axis=1, keepdims=True))
