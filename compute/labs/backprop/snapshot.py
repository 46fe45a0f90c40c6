"""What can be read off a network part of the way through its training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from compute.data.examples import UNSCALED, Scaling
from compute.labs.backprop.results import Problem, with_bias_column
from compute.surfaces.grid import Point, points_across, window_around


def real_units(problem: Problem) -> Scaling:
    """What leads back from the network's numbers to those of the user's table."""
    return (problem.dataset and problem.dataset.scaling) or Scaling(UNSCALED, UNSCALED)


def real_window(problem: Problem) -> list[Point]:
    corners = real_units(problem).inputs.undone(np.transpose(window_around(problem.inputs)))
    return [(low, high) for low, high in corners.T.tolist()]


def grid(problem: Problem, size: int) -> np.ndarray:
    """One or two inputs across the window, row by row."""
    return points_across(window_around(problem.inputs), size)


def class_scores(outputs: np.ndarray) -> np.ndarray:
    """A column for each class. A lone output stands for the second of two."""
    return np.column_stack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs


def labels(problem: Problem) -> np.ndarray | None:
    """Each example's class, or None if the targets are not classes."""
    if problem.dataset is not None:
        return problem.dataset.labels if problem.dataset.classes else None
    scores = class_scores(problem.targets)
    one_hot = np.isin(scores, (0, 1)).all() and (scores.sum(axis=1) == 1).all()
    return scores.argmax(axis=1) if one_hot else None


@dataclass(frozen=True)
class Snapshot:
    problem: Problem
    theta: np.ndarray

    @cached_property
    def activations(self) -> list[np.ndarray]:
        return self.problem.network.responses(self.theta, self.problem.inputs)

    def responses(self, size: int) -> list[np.ndarray]:
        """The inputs and every layer, a column per neuron, over a grid of the inputs if there are one or two.

        With more, each row is the mean of a group of examples, in the order of their targets.
        """
        problem = self.problem
        if problem.inputs.shape[1] <= 2:
            points = grid(problem, size)
            return [points, *problem.network.responses(self.theta, points)]
        classes = labels(problem)
        order = np.argsort(problem.targets[:, 0] if classes is None else classes, kind="stable")
        groups = np.array_split(order, min(size, len(order)))
        with np.errstate(all="ignore"):
            return [
                np.array([a[rows].mean(axis=0) for rows in groups])
                for a in (problem.inputs, *self.activations)
            ]

    @cached_property
    def right(self) -> int | None:
        """How many examples are put in their own class."""
        wanted, found = labels(self.problem), class_scores(self.activations[-1]).argmax(axis=1)
        return None if wanted is None else int((found == wanted).sum())

    @cached_property
    def dead(self) -> list[np.ndarray]:
        """For each layer, the ReLU neurons that give 0 for every example."""
        functions = self.problem.network.activations
        return [
            (a == 0).all(axis=0) & (name == "relu")
            for a, name in zip(self.activations, functions, strict=True)
        ]

    @property
    def dead_count(self) -> int:
        return sum(int(layer.sum()) for layer in self.dead)

    @property
    def twins(self) -> bool:
        """Whether each hidden layer is one neuron many times over."""
        rows = with_bias_column(self.problem.network, self.theta)[:-1]
        return any(len(layer) > 1 for layer in rows) and all(
            np.allclose(layer, layer[0], 1e-9, 0) for layer in rows
        )
