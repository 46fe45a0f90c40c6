"""The two passes of `backpropagation.py` as kernels, for training.

A pass writes its numbers on a *tape*, which has a row per neuron and a column per example, and a page for
each quantity. The backward pass then reads what the forward pass wrote.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numba import carray

from compute.fast.kernels import inlined, kernel
from compute.fast.product import multiply
from compute.fast.random import bits
from compute.fast.vectors import pointer, turn
from compute.network import rules
from compute.network.model import Network
from compute.network.rules import Cost, Kind

Array = np.ndarray

PAGES = 5
Z, A, SLOPE, DC_DA, DC_DZ = np.arange(PAGES)  # Numba would compile a function anew for each plain int.
# The tape's first row holds the constant input 1, whose weight is the bias, and the costs; the rest is spare.
ONES, COSTS = A, Z
# Its last rows hold the targets, their sum, ln y, and each output's share of the cost.
TARGETS, TARGET_SUM, LOG_Y, TERMS = A, DC_DA, SLOPE, Z

LAYER = np.dtype([(name, np.int64) for name in ("inputs", "neurons", "kind", "cost", "row", "start")])


@cache
def layers_of(network: Network) -> Array:
    """The network as kernels read it. `row` is a layer's place on the tape, and `start` its place in θ."""
    layers, row, start = [], 1, 0
    for (inputs, neurons), name in zip(pairwise(network.sizes), network.activations, strict=True):
        row += inputs
        layers.append((inputs, neurons, Kind[name], Cost[network.loss], row, start))
        start += (inputs + 1) * neurons
    return np.array(layers, LAYER)


def tape_rows(network: Network) -> int:
    return 1 + sum(network.sizes) + network.sizes[-1]


@inlined
def parameters(layer: np.record, theta: Array) -> tuple[Array, Array]:
    """A layer's W and its column b, or their gradients."""
    weights = carray(pointer(theta, layer.start), (layer.neurons, layer.inputs))
    return weights, carray(pointer(theta, layer.start + weights.size), (layer.neurons, 1))


@inlined
def page(tape: Array, quantity: np.intp, row: int, count: int) -> Array:
    """`count` rows of one page."""
    rows, examples = tape.shape[1:]
    return carray(pointer(tape, (quantity * rows + row) * examples), (count, examples))


@inlined
def of_layer(tape: Array, quantity: np.intp, layer: np.record) -> Array:
    return page(tape, quantity, layer.row, layer.neurons)


@inlined
def of_layer_before(tape: Array, quantity: np.intp, layer: np.record) -> Array:
    return page(tape, quantity, layer.row - layer.inputs, layer.inputs)


@inlined
def of_layer_after(tape: Array, quantity: np.intp, last: np.record) -> Array:
    return page(tape, quantity, last.row + last.neurons, last.neurons)


@inlined
def tape_in(layers: Array, memory: Array, examples: int | np.intp) -> Array:
    return carray(pointer(memory, 0), (PAGES, layers[-1].row + 2 * layers[-1].neurons, examples))


@kernel
def start_tape(layers: Array, memory: Array, inputs: Array, targets: Array, chosen: Array) -> Array:
    """A tape in `memory`, with the chosen examples written on it."""
    first, last = layers[0], layers[-1]
    tape = tape_in(layers, memory, len(chosen))
    x, wanted = of_layer_before(tape, A, first), of_layer_after(tape, TARGETS, last)
    totals = of_layer_after(tape, TARGET_SUM, last)
    turn(pointer(inputs, 0), first.inputs, chosen, first.inputs, pointer(x, 0), len(chosen))
    turn(pointer(targets, 0), last.neurons, chosen, last.neurons, pointer(wanted, 0), len(chosen))
    for n in range(len(chosen)):
        tape[ONES, 0, n] = 1.0
    rules.sum_rows(wanted, totals[0])
    for i in range(1, last.neurons):
        for n in range(len(chosen)):
            totals[i, n] = totals[0, n]
    return tape


@kernel
def weigh(layer: np.record, theta: Array, tape: Array) -> None:
    """z = Wa + b."""
    (weights, biases), z = parameters(layer, theta), of_layer(tape, Z, layer)
    multiply(weights, of_layer_before(tape, A, layer), z, False)
    multiply(biases, page(tape, ONES, 0, 1), z, True)


@inlined
def activate(layer: np.record, tape: Array) -> None:
    rules.activate(
        layer.kind, of_layer(tape, Z, layer), of_layer(tape, A, layer), of_layer(tape, SLOPE, layer)
    )


@kernel
def forward(layers: Array, theta: Array, tape: Array, dropout: float, key: np.uint64) -> None:
    """z = Wa + b and a = σ(z) from left to right, then each example's cost and the output's ∂C/∂z."""
    for index in range(len(layers)):
        layer = layers[index]
        weigh(layer, theta, tape)
        if layer.kind != Kind.softmax:
            activate(layer, tape)
        if dropout > 0 and index < len(layers) - 1:
            rules.drop(of_layer(tape, A, layer), of_layer(tape, SLOPE, layer), dropout, bits(key, index))
    find_costs(layers, tape)


@kernel
def find_costs(layers: Array, tape: Array) -> None:
    last = layers[-1]
    z, y, slope = of_layer(tape, Z, last), of_layer(tape, A, last), of_layer(tape, SLOPE, last)
    dC_dy, dC_dz = of_layer(tape, DC_DA, last), of_layer(tape, DC_DZ, last)
    targets, terms = of_layer_after(tape, TARGETS, last), of_layer_after(tape, TERMS, last)
    log_y = of_layer_after(tape, LOG_Y, last)
    if last.kind == Kind.softmax:
        rules.softmax(z, y, slope, log_y, (tape[SLOPE, 0], tape[DC_DA, 0], tape[DC_DZ, 0]))

    if last.cost == Cost.squared:
        rules.squared_error(last.kind, (y, slope, dC_dy, dC_dz), targets, terms)
    elif last.kind == Kind.softmax:
        totals = of_layer_after(tape, TARGET_SUM, last)
        rules.cross_entropy((y, slope, log_y, targets, totals, terms, dC_dz))
    else:
        rules.binary_cross_entropy((z, targets, terms, dC_dz))
    rules.sum_rows(terms, tape[COSTS, 0])


@kernel
def backward(layers: Array, theta: Array, tape: Array, gradient: Array, add: bool, factored: bool) -> None:
    """The same network from right to left. With `add`, the examples' gradient joins what is there.

    A layer's weights are read before its gradient is written, so `gradient` may be `theta` itself.
    With `factored`, the first layer's ∂C/∂w is left on the tape, as its two factors.
    """
    for index in range(len(layers) - 1, -1, -1):
        layer = layers[index]
        dC_dz = of_layer(tape, DC_DZ, layer)
        if index > 0:
            # ∂C/∂a = Wᵀ ∂C/∂z, and each neuron amplifies that by σ′(z).
            dC_da = of_layer_before(tape, DC_DA, layer)
            multiply(parameters(layer, theta)[0].T, dC_dz, dC_da, False)
            rules.amplify((of_layer_before(tape, SLOPE, layer), dC_da, of_layer_before(tape, DC_DZ, layer)))

        # ∂C/∂w = ∂C/∂z · (the value that enters the weight), summed over the examples.
        dL_dw, dL_db = parameters(layer, gradient)
        if index > 0 or not factored:
            multiply(dC_dz, of_layer_before(tape, A, layer).T, dL_dw, add)
        multiply(dC_dz, page(tape, ONES, 0, 1).T, dL_db, add)


BLOCK = 64  # Examples on one tape: few enough for it to stay in the cache.
