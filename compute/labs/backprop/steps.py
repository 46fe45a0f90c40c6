"""The order in which one update is worked out, and what is known after each step."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Kind(Enum):
    START = auto()
    WEIGHTED_SUM = auto()  # z
    ACTIVATION = auto()  # a
    COST = auto()  # C
    BACKWARD = auto()  # ∂C/∂z
    GRADIENT = auto()  # ∂C/∂w
    TOTAL = auto()  # ∂L/∂w, over the examples
    UPDATE = auto()


class Step(NamedTuple):
    """Layers count from 0 at the first one with weights. With no neuron, the step does the whole layer."""

    kind: Kind
    layer: int = 0
    neuron: int | None = None
    source: int | None = None  # What the weight multiplies; one past the last neuron is the bias.

    @property
    def row(self) -> int:
        """The neuron, or the first of a whole layer."""
        return self.neuron or 0

    @property
    def place(self) -> tuple[int, int]:
        """The weight's row and column."""
        return self.row, self.source or 0

    @property
    def counted(self) -> dict[str, int]:
        """Its place as people count, from 1."""
        return {"layer": self.layer + 1, "neuron": self.row + 1, "source": self.place[1] + 1}


class StepOrder:
    """The steps for a network with these layer `sizes`, the inputs first."""

    def __init__(self, sizes: tuple[int, ...], softmax: bool, by_layer: bool, several_examples: bool) -> None:
        self.sizes = sizes
        self.steps = tuple(_steps(sizes, softmax, by_layer, several_examples))
        shapes = list(zip(sizes[1:], np.add(sizes[:-1], 1), strict=True))
        self._found_at = {kind: [np.full(shape, len(self.steps)) for shape in shapes] for kind in Kind}
        for frame, step in enumerate(self.steps):
            place = tuple(slice(None) if part is None else part for part in (step.neuron, step.source))
            self._found_at[step.kind][step.layer][place] = frame

    def __len__(self) -> int:
        return len(self.steps)

    def frame_of(self, kind: Kind, layer: int = 0, neuron: int = 0, source: int = 0) -> int:
        """The frame at which this number is worked out."""
        return int(self._found_at[kind][layer][neuron, source])


step_order = lru_cache(maxsize=8)(StepOrder)


def _steps(sizes: tuple[int, ...], softmax: bool, by_layer: bool, several_examples: bool) -> Iterator[Step]:
    layers = range(len(sizes) - 1)

    def neurons(layer: int) -> list[int | None]:
        return [None] if by_layer else list(range(sizes[layer + 1]))

    yield Step(Kind.START)
    for layer in layers:
        kinds = (Kind.WEIGHTED_SUM, Kind.ACTIVATION)
        if softmax and layer == layers[-1]:  # Each of its outputs needs every z.
            yield from (Step(kind, layer, neuron) for kind in kinds for neuron in neurons(layer))
        else:
            yield from (Step(kind, layer, neuron) for neuron in neurons(layer) for kind in kinds)
    yield Step(Kind.COST)
    for layer in reversed(layers):
        yield from (Step(Kind.BACKWARD, layer, neuron) for neuron in neurons(layer))
    for layer in layers:
        for neuron in neurons(layer):
            for source in [None] if by_layer else range(sizes[layer] + 1):
                yield Step(Kind.GRADIENT, layer, neuron, source)
    if several_examples:
        yield Step(Kind.TOTAL)
    yield Step(Kind.UPDATE)
