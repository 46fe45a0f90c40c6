"""The activations and losses of `backpropagation.py` as vector code, for the fast passes.

Arrays have a row per neuron and a column per example. Nothing is found as 1 − y where y is near 1, so
saturated neurons keep all their digits.
"""

from enum import IntEnum

import numpy as np

from compute.fast import elementary
from compute.fast.kernels import kernel
from compute.fast.lanes import Lanes, where
from compute.fast.random import bits
from compute.fast.vectors import elementwise, pointer

Array = np.ndarray
Pages = tuple[Array, Array, Array, Array]  # The output layer’s y, slope, ∂C/∂y and ∂C/∂z.


class Kind(IntEnum):
    sigmoid, tanh, relu, linear, softmax = range(5)


class Cost(IntEnum):
    squared, cross_entropy = range(2)


@elementwise(reads=1)
def sigmoid(z: Lanes) -> tuple[Lanes, Lanes]:
    """σ(z), and σ′(z) = σ(z) (1 − σ(z)) = σ(z) σ(−z)."""
    return elementary.sigmoid(z), elementary.sigmoid(z) * elementary.sigmoid(-z)


@elementwise(reads=1)
def tanh(z: Lanes) -> tuple[Lanes, Lanes]:
    """tanh z, and 1 − tanh² z = sech² z."""
    return elementary.tanh(z), elementary.sech_squared(z)


@elementwise(reads=1)
def relu(z: Lanes) -> tuple[Lanes, Lanes]:
    """The slope at the kink is 0, as in PyTorch."""
    return elementary.relu(z), where(z > 0, 1, 0)


@elementwise(reads=1)
def relu_alone(z: Lanes) -> tuple[Lanes]:
    return (elementary.relu(z),)


@elementwise(reads=1)
def linear(z: Lanes) -> tuple[Lanes, Lanes]:
    return z, z.like(1)


@elementwise(reads=1)
def exponential(z: Lanes) -> tuple[Lanes]:
    return (elementary.exp(z),)


@elementwise(reads=1)
def log_one_plus(x: Lanes) -> tuple[Lanes]:
    return (elementary.log1p(x),)


@elementwise(reads=2)
def amplify(slope: Lanes, dC_da: Lanes) -> tuple[Lanes]:
    """∂C/∂z = σ′(z) ∂C/∂a."""
    return (slope * dC_da,)


@kernel
def activate(kind: int, z: Array, a: Array, slope: Array) -> None:
    """Fill in a = σ(z) and slope = σ′(z)."""
    if kind == Kind.sigmoid:
        sigmoid((z, a, slope))
    elif kind == Kind.tanh:
        tanh((z, a, slope))
    elif kind == Kind.relu:
        relu((z, a, slope))
    else:
        linear((z, a, slope))


@kernel
def drop(a: Array, slope: Array, share: float, key: np.uint64) -> None:
    """Dropout: silence that share of the activations at random, and scale up the rest to keep their mean."""
    limit, kept, count = round(share * 2**16), a.dtype.type(1 / (1 - share)), a.size
    values, slopes, words = pointer(a, 0), pointer(slope, 0), np.empty(count // 4 + 1, np.uint64)
    for i in range(len(words)):
        words[i] = bits(key, i)
    dice = words.view(np.uint16)
    for i in range(count):
        factor = kept if dice[i] >= limit else a.dtype.type(0)
        values[i] *= factor
        slopes[i] *= factor


@kernel
def softmax(z: Array, y: Array, slope: Array, log_y: Array, spare: tuple[Array, Array, Array]) -> None:
    """yᵢ = exp(zᵢ) / Σ exp(zⱼ), and ∂yᵢ/∂zᵢ = yᵢ (1 − yᵢ).

    Taking off the highest z prevents overflow. It also makes the sum 1 + others, so that the top class's
    1 − y is others / (1 + others), with no cancellation.
    """
    classes, examples = z.shape
    (highest, top, others), number = spare, z.dtype.type
    for n in range(examples):
        highest[n], top[n], others[n] = z[0, n], 0.0, 0.0
    for i in range(classes):
        for n in range(examples):
            top[n], highest[n] = (number(i), z[i, n]) if z[i, n] > highest[n] else (top[n], highest[n])
    for i in range(classes):
        for n in range(examples):
            log_y[i, n] = z[i, n] - highest[n]
    exponential((log_y, y))
    for i in range(classes):
        for n in range(examples):
            others[n] += number(0) if number(i) == top[n] else y[i, n]
    log_sum = highest
    log_one_plus((others, log_sum))
    for i in range(classes):
        for n in range(examples):
            share = number(1) / (number(1) + others[n])
            value, rest = y[i, n] * share, others[n] * share
            y[i, n], slope[i, n] = value, value * (rest if number(i) == top[n] else number(1) - value)
            log_y[i, n] -= log_sum[n]


@kernel
def sum_rows(values: Array, sums: Array) -> None:
    """Each example's sum over the neurons."""
    for i in range(len(values)):
        for n in range(len(sums)):
            sums[n] = values[i, n] + sums[n] if i else values[i, n]


def squared_terms(error: Lanes, slope: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """C = (y − ŷ)², ∂C/∂y = 2 (y − ŷ), and ∂C/∂z = σ′(z) ∂C/∂y."""
    return error * error, 2 * error, slope * 2 * error


@elementwise(reads=3)
def squared_plain(y: Lanes, slope: Lanes, target: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    return squared_terms(y - target, slope)


@elementwise(reads=3)
def squared_probability(y: Lanes, slope: Lanes, target: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Near 1, y has lost the digits of 1 − y, but the slope y (1 − y) still has them."""
    return squared_terms(where(y > 0.5, (1 - target) - slope / y, y - target), slope)


@elementwise(reads=3)
def squared_tanh(y: Lanes, slope: Lanes, target: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Likewise near ±1, from the slope 1 − y²."""
    limit = where(y > 0, 1, -1)
    return squared_terms(where(abs(y) > 0.5, (limit - target) - slope / (limit + y), y - target), slope)


@kernel
def squared_error(kind: int, output: Pages, targets: Array, terms: Array) -> None:
    y, slope, dC_dy, dC_dz = output
    outputs, examples = y.shape
    arrays = (y, slope, targets, terms, dC_dy, dC_dz)
    if kind == Kind.sigmoid or kind == Kind.softmax:
        squared_probability(arrays)
    elif kind == Kind.tanh:
        squared_tanh(arrays)
    else:
        squared_plain(arrays)
    if kind == Kind.softmax:
        # Every y depends on every z: ∂C/∂zᵢ = yᵢ (∂C/∂yᵢ − Σ yⱼ ∂C/∂yⱼ).
        for n in range(examples):
            mean, top = 0.0, 0
            for i in range(outputs):
                mean += y[i, n] * dC_dy[i, n]
                top = i if y[i, n] > y[top, n] else top
            # Softmax ignores a shift of all z, so these sum to 0. That gives the top class's exactly.
            dC_dz[top, n] = 0.0
            for i in range(outputs):
                if i != top:
                    dC_dz[i, n] = y[i, n] * (dC_dy[i, n] - mean)
                    dC_dz[top, n] -= dC_dz[i, n]


@elementwise(reads=5)
def cross_entropy(y: Lanes, slope: Lanes, log_y: Lanes, target: Lanes, total: Lanes) -> tuple[Lanes, ...]:
    """After softmax: C = −ŷ ln y, and ∂C/∂z = y Σŷ − ŷ, which is y − ŷ for a one-hot target."""
    dC_dz = where(y > 0.5, (total - target) - total * slope / y, y * total - target)
    return 0 - target * log_y, dC_dz


@elementwise(reads=2)
def binary_cross_entropy(z: Lanes, target: Lanes) -> tuple[Lanes, Lanes]:
    """After a sigmoid: C = −ŷ ln y − (1 − ŷ) ln(1 − y), and ∂C/∂z = y − ŷ."""
    y, not_y, not_target = elementary.sigmoid(z), elementary.sigmoid(-z), 1 - target
    cost = target * elementary.softplus(-z) + not_target * elementary.softplus(z)
    return cost, not_target * y - target * not_y


@kernel
def cross_entropy_alone(z: Array, targets: Array, powers: Array, spare: tuple, costs: Array) -> None:
    """C = Σ ŷ (ln Σ exp z − z), without the softmax and the derivatives that training needs."""
    (classes, examples), (highest, total, weight), number = z.shape, spare, z.dtype.type
    for n in range(examples):
        highest[n], total[n], weight[n], costs[n] = z[0, n], 0, 0, 0
    for i in range(classes):
        for n in range(examples):
            highest[n] = z[i, n] if z[i, n] > highest[n] else highest[n]
    for i in range(classes):
        for n in range(examples):
            powers[i, n] = z[i, n] - highest[n]
            costs[n] -= targets[i, n] * powers[i, n]
            weight[n] += targets[i, n]
    exponential((powers, powers))
    for i in range(classes):
        for n in range(examples):
            # The first highest gives exactly 1. It is left out, so that tiny others keep their digits.
            top = z[i, n] == highest[n]
            total[n] += number(0) if top else powers[i, n]
            highest[n] = number(np.inf) if top else highest[n]
    log_one_plus((total, total))
    for n in range(examples):
        costs[n] += weight[n] * total[n]
