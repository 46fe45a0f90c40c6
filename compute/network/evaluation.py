"""The forward pass alone, for many θ on the same examples."""

from typing import Any

import numpy as np
from numba import carray
from numpy.typing import ArrayLike

from compute.fast.kernels import inlined, kernel, summing_kernel
from compute.fast.vectors import aligned_zeros, borrowed, pointer
from compute.network import rules
from compute.network.model import Network, checked, precision_of
from compute.network.passes import (
    BLOCK,
    COSTS,
    DC_DA,
    DC_DZ,
    LOG_Y,
    PAGES,
    SLOPE,
    TARGETS,
    A,
    Z,
    activate,
    find_costs,
    layers_of,
    of_layer,
    of_layer_after,
    start_tape,
    tape_rows,
    weigh,
)
from compute.network.rules import Cost, Kind

Array = np.ndarray


@summing_kernel
def _total(values: Array) -> float:
    total = values.dtype.type(0)
    for n in range(len(values)):
        total += values[n]
    return total


@kernel
def _onwards(layers: Array, theta: Array, tape: Array) -> None:
    """From the first layer's z to each example's cost."""
    for index in range(1, len(layers)):
        before = layers[index - 1]
        if before.kind == Kind.relu:  # It is so cheap that finding its slope too would double the time.
            rules.relu_alone((of_layer(tape, Z, before), of_layer(tape, A, before)))
        else:
            activate(before, tape)
        weigh(layers[index], theta, tape)
    last = layers[-1]
    if last.kind == Kind.softmax and last.cost == Cost.cross_entropy:
        pages = (
            of_layer(tape, Z, last),
            of_layer_after(tape, TARGETS, last),
            of_layer_after(tape, LOG_Y, last),
        )
        rules.cross_entropy_alone(*pages, (tape[SLOPE, 0], tape[DC_DA, 0], tape[DC_DZ, 0]), tape[COSTS, 0])
        return
    if last.kind != Kind.softmax:
        activate(last, tape)
    find_costs(layers, tape)


@inlined
def _choose(z: Array, highest: Array, chosen: Array) -> None:
    """Each example's highest output."""
    for n in range(len(highest)):
        highest[n], chosen[n] = z[0, n], 0
    for i in range(len(z)):
        for n in range(len(highest)):
            chosen[n], highest[n] = (
                (np.uint8(i), z[i, n]) if z[i, n] > highest[n] else (chosen[n], highest[n])
            )


@kernel
def _evaluate(
    layers: Array, thetas: Array, memory: Array, examples: tuple, costs: Array, classes: Array
) -> None:
    layers, thetas, (inputs, targets, order) = borrowed(layers), borrowed(thetas), examples
    costs, classes = borrowed(costs), borrowed(classes)
    for first in range(0, len(order), BLOCK):
        tape = start_tape(layers, memory, inputs, targets, order[first : first + BLOCK])
        for row in range(len(thetas)):
            weigh(layers[0], thetas[row], tape)
            _onwards(layers, thetas[row], tape)
            costs[row] += _total(tape[COSTS, 0])
            _choose(of_layer(tape, Z, layers[-1]), tape[SLOPE, 0], classes[row, first : first + BLOCK])


@kernel
def _on_plane(
    layers: Array, plane: Array, points: tuple, memory: Array, examples: tuple, costs: Array
) -> None:
    """The first layer's z is linear in θ, so three products give it at every point of the plane."""
    (places, thetas), (inputs, targets, order) = points, examples
    layers, places, thetas = borrowed(layers), borrowed(places), borrowed(thetas)
    parts = borrowed(memory)[1:]
    for first in range(0, len(order), BLOCK):
        tape = start_tape(layers, borrowed(memory)[0], inputs, targets, order[first : first + BLOCK])
        z, count = pointer(of_layer(tape, Z, layers[0]), 0), layers[0].neurons * tape.shape[2]
        for part in range(3):
            weigh(layers[0], plane[part], tape)
            for i in range(count):
                parts[part, i] = z[i]
        for point in range(len(places)):
            a, b = places[point, 0], places[point, 1]
            for i in range(count):
                z[i] = parts[0, i] + a * parts[1, i] + b * parts[2, i]
            _onwards(layers, _shifted(thetas, point, layers), tape)
            costs[point] += _total(tape[COSTS, 0])


@inlined
def _shifted(later: Array, row: int, layers: Array) -> Any:
    """A row of the later layers' parameters, placed as if the first layer's came before it."""
    skipped = (layers[0].inputs + 1) * layers[0].neurons
    return carray(pointer(later, row * later.shape[1] - skipped), skipped + later.shape[1])


def _tapes(network: Network, count: int, dtype: Any) -> Array:
    return aligned_zeros(count, PAGES * tape_rows(network) * BLOCK, dtype)


def evaluate(
    network: Network, thetas: ArrayLike, inputs: ArrayLike, targets: ArrayLike
) -> tuple[Array, Array]:
    """At each row of `thetas`: the summed cost, and the class that each example is given."""
    dtype = precision_of(inputs)
    thetas = np.require(thetas, dtype, ["C", "W"])
    _first, inputs, targets = checked(network, thetas[0], inputs, targets, dtype)
    costs, classes = np.zeros(len(thetas)), np.empty((len(thetas), len(inputs)), np.uint8)
    examples = inputs, targets, np.arange(len(inputs))
    _evaluate(layers_of(network), thetas, _tapes(network, 1, dtype)[0], examples, costs, classes)
    return costs, classes


def mean_losses(network: Network, thetas: Array, inputs: Array, targets: Array) -> Array:
    return evaluate(network, thetas, inputs, targets)[0] / len(inputs)


def costs_on_plane(network: Network, plane: Array, places: Array, inputs: Array, targets: Array) -> Array:
    """The summed cost at θ⁰ + a·u + b·v for each row (a, b) of `places`. `plane` holds θ⁰, u and v."""
    dtype = precision_of(inputs)
    plane, places = (np.require(each, dtype, ["C", "W"]) for each in (plane, places))
    _first, inputs, targets = checked(network, plane[0], inputs, targets, dtype)
    later = plane[:, (network.sizes[0] + 1) * network.sizes[1] :]
    points, costs = (places, later[0] + places @ later[1:]), np.zeros(len(places))
    examples = inputs, targets, np.arange(len(inputs))
    _on_plane(layers_of(network), plane, points, _tapes(network, 4, dtype), examples, costs)
    return costs
