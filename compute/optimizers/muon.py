"""Muon (Jordan and others, 2024): momentum, made nearly orthogonal for each weight matrix.

It works on whole matrices, so it cannot be written one parameter at a time. Biases follow Adam.
"""

from collections.abc import Callable
from itertools import pairwise
from math import sqrt

import numpy as np

from compute.optimizers.rule import EPSILON

Array = np.ndarray

SETTINGS = "lambda", "beta1", "beta2"
M, V = range(2)  # The rows of its state. Only the biases use V.
EQUATIONS = (
    r"m \leftarrow \lambda m + (1 - \lambda) g",
    r"X = \operatorname{orthogonalize}((1 - \lambda) g + \lambda m)",
    r"W \leftarrow W - \eta X \sqrt{\max(1, \mathrm{rows} / \mathrm{columns})}",
    r"b: \mathrm{Adam}",
)


def orthogonalized(X: Array) -> Array:
    """Five Newton–Schulz steps, which bring every singular value near to 1."""
    if X.shape[0] > X.shape[1]:
        return orthogonalized(X.T).T  # The same result from smaller products.
    X = X / max(float(np.linalg.norm(X)), 1e-7)
    for _round in range(5):
        A = X @ X.T
        X = 3.4445 * X + (-4.775 * A + 2.0315 * A @ A) @ X
    return X


def stepper(sizes: tuple[int, ...]) -> Callable[[Array, Array, Array, Array, float, int], None]:
    """For a network with layers of these sizes, whose θ holds each layer's W by rows, and then its b."""

    @np.errstate(all="ignore")
    def step(theta: Array, g: Array, state: Array, settings: Array, eta: float, k: int) -> None:
        (lam, beta1, beta2), m, v, end = settings[:3].tolist(), state[M], state[V], 0
        for columns, rows in pairwise(sizes):
            W = slice(end, end + rows * columns)
            b = slice(W.stop, end := W.stop + rows)
            m[W] = lam * m[W] + (1 - lam) * g[W]
            X = orthogonalized(((1 - lam) * g[W] + lam * m[W]).reshape(rows, columns))
            theta[W] -= eta * sqrt(max(1, rows / columns)) * X.ravel()
            m[b] = beta1 * m[b] + (1 - beta1) * g[b]
            v[b] = beta2 * v[b] + (1 - beta2) * g[b] ** 2
            theta[b] -= eta * m[b] / (1 - beta1**k) / (np.sqrt(v[b] / (1 - beta2**k)) + EPSILON)
        m[np.abs(m) < 1e-30] = 0  # Subnormal numbers are many times slower.

    return step
