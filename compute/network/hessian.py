"""The exact Hessian, by differentiating backpropagation itself (Pearlmutter, 1994).

Nudge one parameter, and follow how every number of both passes changes. The change in the gradient is a
row of H. Here `d_x` is the change in x, with all the nudges side by side: (parameter, neuron, example).
"""

import numpy as np
from numpy.typing import ArrayLike

from compute.network.backpropagation import Layer
from compute.network.model import Network, Trace, checked, trace

Array = np.ndarray

NUMBERS_AT_ONCE = 1_000_000  # Examples are taken in groups, so that memory does not grow with them.


def hessian(network: Network, theta: ArrayLike, inputs: ArrayLike, targets: ArrayLike) -> Array:
    """Of the loss summed over the examples."""
    theta, inputs, targets = checked(network, theta, inputs, targets)
    group = max(1, NUMBERS_AT_ONCE // (theta.size * sum(network.sizes)))
    total = np.zeros((theta.size, theta.size))
    with np.errstate(all="ignore"):
        for first in range(0, len(inputs), group):
            chosen = slice(first, first + group)
            _add_rows(network, trace(network, theta, inputs[chosen], targets[chosen]), total)
        return (total + total.T) / 2


def _add_rows(network: Network, passes: Trace, total: Array) -> None:
    layers = passes.layers
    d_W, d_b = network.split(np.eye(len(total)))
    d_dL_dW, d_dL_db = network.split(total)

    d_z: list[Array] = []
    d_entering = [np.zeros((len(total), *layers[0].entering.shape))]
    for i, layer in enumerate(layers):
        d_z.append(d_W[i] @ layer.entering + layer.W @ d_entering[i] + d_b[i][..., None])
        d_entering.append(layer.slope * d_z[i])

    d_dC_dz = _output_change(network, passes, d_z[-1])
    for i, layer in reversed(list(enumerate(layers))):
        d_dL_dW[i] += d_dC_dz @ layer.entering.T + layer.dC_dz @ d_entering[i].mT
        d_dL_db[i] += d_dC_dz.sum(axis=-1)
        if i > 0:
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
