"""The exact Hessian, by differentiating backpropagation itself (Pearlmutter, 1994).

Nudge one parameter, and follow how every number of both passes changes. The change in the gradient is a
row of H. Here `d_x` is the change in x, with all the nudges side by side: (parameter, neuron, example).
"""

import numpy as np
from numpy.typing import ArrayLike

from compute.network.model import Network, Output, Trace
from compute.network.passes import checked, trace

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
            _add_rows(network, theta, trace(network, theta, inputs[chosen], targets[chosen]), total)
        return (total + total.T) / 2


def _add_rows(network: Network, theta: Array, passes: Trace, total: Array) -> None:
    weights = network.split(theta)[0]
    d_weights, d_biases = network.split(np.eye(theta.size))
    d_dL_dw, d_dL_db = network.split(total)
    entering = [passes.inputs, *passes.a]

    d_z: list[Array] = []
    d_entering = [np.zeros((theta.size, *passes.inputs.T.shape))]
    for layer, w in enumerate(weights):
        d_z.append(d_weights[layer] @ entering[layer].T + w @ d_entering[layer] + d_biases[layer][..., None])
        d_entering.append(passes.slope[layer].T * d_z[layer])

    d_dC_dz = _output_change(network, passes, d_z[-1])
    for layer in reversed(range(len(weights))):
        dC_dz = passes.dC_dz[layer].T
        d_dL_dw[layer] += d_dC_dz @ entering[layer] + dC_dz @ d_entering[layer].mT
        d_dL_db[layer] += d_dC_dz.sum(axis=-1)
        if layer > 0:
            d_dC_da = d_weights[layer].mT @ dC_dz + weights[layer].T @ d_dC_dz
            a, slope, dC_da = (page[layer - 1].T for page in (passes.a, passes.slope, passes.dC_da))
            d_dC_dz = slope * d_dC_da + _bend(network.activation, a, slope) * dC_da * d_z[layer - 1]


def _bend(name: Output, a: Array, slope: Array) -> Array | float:
    """σ″(z)."""
    if name == "sigmoid":
        return slope * (1 - 2 * a)
    return -2 * a * slope if name == "tanh" else 0.0


def _output_change(network: Network, passes: Trace, d_z: Array) -> Array:
    """The change in the output layer's ∂C/∂z."""
    y, slope, dC_dy, dC_dz = (page[-1].T for page in (passes.a, passes.slope, passes.dC_da, passes.dC_dz))
    if network.output != "softmax":
        if network.loss == "cross_entropy":
            return slope * d_z
        return (2 * slope**2 + _bend(network.output, y, slope) * dC_dy) * d_z

    def centred(values: Array) -> Array:
        """Less their mean under y. Measuring from the likeliest class keeps it exact when y is near 1."""
        values = values - np.take_along_axis(values, y.argmax(axis=0)[None, None], axis=1)
        return values - (y * values).sum(axis=1, keepdims=True)

    d_log_y = centred(d_z)
    d_y = y * d_log_y
    if network.loss == "cross_entropy":
        return d_y * passes.targets.sum(axis=1)
    return dC_dz * d_log_y + y * (centred(2 * d_y) - (dC_dz * d_log_y).sum(axis=1, keepdims=True))
