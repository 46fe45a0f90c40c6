"""What the Backprop lab's jobs give to its views."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from compute.core.jobs import Increment
from compute.data.examples import Dataset
from compute.labs.backprop.setup import Train
from compute.labs.backprop.steps import Step
from compute.network.model import Network, Trace


def with_bias_column(network: Network, theta: np.ndarray) -> list[np.ndarray]:
    """For each layer, one row per neuron: its weights, then its bias."""
    return [np.column_stack(pair) for pair in zip(*network.split(theta), strict=True)]


@dataclass(frozen=True)
class Problem:
    """A network at its starting weights, and its examples."""

    network: Network
    theta: np.ndarray
    inputs: np.ndarray
    targets: np.ndarray
    dataset: Dataset | None = None


@dataclass(frozen=True)
class Pass:
    """One update, seen from one example. Layers count from 0 at the first one with weights."""

    network: Network
    trace: Trace
    example: int
    update: int  # How many came before.
    train: Train
    parameters: list[np.ndarray]  # The lists are as `with_bias_column` lays them out.
    updated: list[np.ndarray]
    updated_loss: float
    nudges: list[np.ndarray]  # How far each weight is moved, either way, to check its gradient.
    nudged: list[np.ndarray] | None = None  # This example's ΔC/Δw, from forward passes alone.

    @property
    def last(self) -> int:
        return len(self.parameters) - 1

    @property
    def examples(self) -> int:
        return len(self.trace.costs)

    @property
    def target(self) -> np.ndarray:
        return self.trace.targets[self.example]

    @property
    def cost(self) -> float:
        return float(self.trace.costs[self.example])

    @property
    def targets_miss_one(self) -> bool:
        """Then softmax with cross-entropy does not come down to y − ŷ."""
        return self.network.output == "softmax" and abs(self.target.sum() - 1) > 1e-12

    @property
    def overflowed(self) -> bool:
        return not np.isfinite(np.append(self.trace.gradient, self.trace.loss + self.updated_loss)).all()

    @property
    def weights(self) -> list[tuple[int, int, int]]:
        """The layer, row and column of every weight and bias."""
        return [
            (layer, i, j) for layer, rows in enumerate(self.parameters) for i, j in np.ndindex(rows.shape)
        ]

    @cached_property
    def totals(self) -> list[np.ndarray]:
        """∂L/∂w, over all the examples."""
        return with_bias_column(self.network, self.trace.gradient)

    def function(self, layer: int) -> str:
        return self.network.activations[layer]

    def symbol(self, step: Step) -> str:
        return "b" if step.source == self.network.sizes[step.layer] else "w"

    def activation_symbol(self, layer: int) -> str:
        return "y" if layer == self.last else "a"

    def entering(self, layer: int) -> np.ndarray:
        return self.trace.layers[layer].entering[:, self.example]

    def z(self, layer: int) -> np.ndarray:
        return self.trace.layers[layer].z[:, self.example]

    def a(self, layer: int) -> np.ndarray:
        return self.trace.layers[layer].a[:, self.example]

    def slope(self, layer: int) -> np.ndarray:
        return self.trace.layers[layer].slope[:, self.example]

    def dC_dz(self, layer: int) -> np.ndarray:
        return self.trace.layers[layer].dC_dz[:, self.example]

    def gradient(self, layer: int) -> np.ndarray:
        """This example's ∂C/∂w: backward value × forward value."""
        with np.errstate(all="ignore"):
            return np.outer(self.dC_dz(layer), np.append(self.entering(layer), 1))

    def forward_values(self, step: Step) -> np.ndarray:
        """What enters one weight, in every example."""
        if self.symbol(step) == "b":
            return np.ones(self.examples)
        return self.trace.layers[step.layer].entering[step.source]

    def forward_value(self, step: Step) -> float:
        return float(self.forward_values(step)[self.example])

    def shares(self, step: Step) -> np.ndarray:
        """One weight's ∂C/∂w, in every example."""
        with np.errstate(all="ignore"):
            return self.forward_values(step) * self.trace.layers[step.layer].dC_dz[step.row]

    def path_count(self, step: Step) -> int:
        """From one weight to the cost."""
        return prod(self.network.sizes[step.layer + 2 :])


class Check(NamedTuple):
    exact: float
    nudged: float
    nudge: float
    agrees: bool


def nudge_check(state: Pass, step: Step) -> Check:
    """They agree if they differ by no more than rounding the cost can explain."""
    place = step.place
    exact, nudge = float(state.gradient(step.layer)[place]), float(state.nudges[step.layer][place])
    nudged = float(state.nudged[step.layer][place]) if state.nudged else np.nan
    rounding = 1e-14 * max(1.0, abs(state.cost)) / nudge
    return Check(exact, nudged, nudge, abs(exact - nudged) <= 1e-5 * abs(exact) + rounding)


@dataclass(frozen=True)
class Training:
    """The loss before every update and after the last, and the network itself at the `kept` updates."""

    problem: Problem
    train: Train
    losses: np.ndarray
    kept: np.ndarray
    thetas: np.ndarray
    gradients: np.ndarray

    @cached_property
    def layer_gradients(self) -> np.ndarray:
        """The root mean square of each layer's ∂L/∂w, as [kept update, layer]."""
        with np.errstate(all="ignore"):
            layers = self.problem.network.split(self.gradients)[0]
            return np.column_stack([np.sqrt(np.mean(layer**2, axis=(1, 2))) for layer in layers])


@dataclass(frozen=True)
class MoreTraining(Increment[Training]):
    losses: np.ndarray
    kept: np.ndarray
    thetas: np.ndarray
    gradients: np.ndarray

    def added_to(self, result: Training) -> Training:
        longer = {name: _extended(getattr(result, name), more) for name, more in vars(self).items()}
        return replace(result, **longer)  # type: ignore[arg-type]


def _extended(old: np.ndarray, more: np.ndarray) -> np.ndarray:
    """Grows into spare room where there is some, so that a long run is not copied at every step."""
    room, length = old.base, len(old) + len(more)
    if not (isinstance(room, np.ndarray) and room.flags.owndata and len(room) >= length):
        room = np.empty((2 * length, *old.shape[1:]), old.dtype)
        room[: len(old)] = old
    room[len(old) : length] = more
    return room[:length]


@dataclass(frozen=True)
class Work:
    """Multiplications for one example's whole gradient, as the hidden layers grow wider."""

    shapes: list[tuple[int, ...]]
    parameters: np.ndarray
    forward: np.ndarray
    backward: np.ndarray
    own: int  # Which of them is the scene's network.

    @property
    def backpropagation(self) -> np.ndarray:
        return self.forward + self.backward

    @property
    def nudging(self) -> np.ndarray:
        """One forward pass as it is, and one for each nudged weight or bias."""
        return (self.parameters + 1) * self.forward

    def ratios(self, index: int) -> tuple[float, float]:
        """Nudging over backpropagation, and backpropagation over a forward pass."""
        own = self.backpropagation[index]
        return float(self.nudging[index] / own), float(own / self.forward[index])
