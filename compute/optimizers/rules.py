"""The update rules. Each takes one step in place, on every parameter of every run.

`eta` is this step's learning rate, `g` the gradient at `theta`, and `k` counts steps from 1.
A rule is one plain loop, so that it vectorises over a network's weights and a block of racers alike.
"""

from math import sqrt

import numpy as np

from compute.fast.kernels import inlined
from compute.optimizers.state import ADADELTA_EPSILON, EPSILON, EXTRA, SWITCHED, M, V

Array = np.ndarray


@inlined
def flushed(value: float) -> float:
    """What decays towards zero would become subnormal, and many times slower."""
    return 0.0 if abs(value) < 1e-290 else value


@inlined
def faded(beta: float, k: int) -> float:
    """βᵏ, or 0 once it is too small to change 1 − βᵏ."""
    return beta ** float(k) if k * (1 - beta) < 40 else 0.0


@inlined
def gradient_descent(theta: Array, g: Array, eta: float) -> None:
    for i in range(theta.size):
        theta[i] = flushed(theta[i] - eta * g[i])


@inlined
def momentum(theta: Array, g: Array, state: Array, eta: float, lam: float) -> None:
    """Here m is a movement, with −η inside; PyTorch's differs when η changes."""
    for i in range(theta.size):
        m = flushed(lam * state[M, i] - eta * g[i])
        theta[i] += m
        state[M, i] = m


@inlined
def nesterov(theta: Array, g: Array, state: Array, eta: float, lam: float) -> None:
    for i in range(theta.size):
        m = flushed(lam * state[M, i] + g[i])
        theta[i] = flushed(theta[i] - eta * (g[i] + lam * m))
        state[M, i] = m


@inlined
def adagrad(theta: Array, g: Array, state: Array, eta: float, share: float) -> None:
    """σ is the root of the sum of squares when `share` is 1, and of their mean when it is 1/k."""
    for i in range(theta.size):
        v = state[V, i] + g[i] * g[i]
        theta[i] = flushed(theta[i] - eta * g[i] / (sqrt(share * v) + EPSILON))
        state[V, i] = v


@inlined
def rmsprop(theta: Array, g: Array, state: Array, eta: float, alpha: float) -> None:
    for i in range(theta.size):
        v = flushed(alpha * state[V, i] + (1 - alpha) * g[i] * g[i])
        theta[i] = flushed(theta[i] - eta * g[i] / (sqrt(v) + EPSILON))
        state[V, i] = v


@inlined
def adadelta(theta: Array, g: Array, state: Array, eta: float, rho: float) -> None:
    for i in range(theta.size):
        v = flushed(rho * state[V, i] + (1 - rho) * g[i] * g[i])
        u = state[EXTRA, i]
        delta = sqrt((u + ADADELTA_EPSILON) / (v + ADADELTA_EPSILON)) * g[i]
        theta[i] = flushed(theta[i] - eta * delta)
        state[V, i] = v
        state[EXTRA, i] = flushed(rho * u + (1 - rho) * delta * delta)


@inlined
def averages(g: Array, state: Array, i: int, beta1: float, beta2: float) -> tuple[float, float]:
    """The running means of the gradient and of its square, which Adam's whole family shares."""
    m = flushed(beta1 * state[M, i] + (1 - beta1) * g[i])
    v = flushed(beta2 * state[V, i] + (1 - beta2) * g[i] * g[i])
    state[M, i] = m
    state[V, i] = v
    return m, v


@inlined
def corrections(plan: np.record, k: int) -> tuple[float, float]:
    """The factors that turn m and v into m̂ and v̂: they undo starting the means at zero."""
    if not plan.bias_correction:
        return 1.0, 1.0
    return 1 / (1 - faded(plan.beta1, k)), 1 / (1 - faded(plan.beta2, k))


@inlined
def adam(theta: Array, g: Array, state: Array, eta: float, plan: np.record, k: int, decay: float) -> None:
    """With `decay` above 0 this is AdamW, which shrinks the weights apart from the gradient."""
    beta1, beta2 = plan.beta1, plan.beta2
    m_hat, v_hat = corrections(plan, k)
    for i in range(theta.size):
        m, v = averages(g, state, i, beta1, beta2)
        theta[i] = (1 - eta * decay) * theta[i] - eta * m_hat * m / (sqrt(v_hat * v) + EPSILON)


@inlined
def amsgrad(theta: Array, g: Array, state: Array, eta: float, plan: np.record, k: int) -> None:
    """As in PyTorch, the maximum is taken before the correction; optax takes it after."""
    beta1, beta2 = plan.beta1, plan.beta2
    m_hat, v_hat = corrections(plan, k)
    for i in range(theta.size):
        m, v = averages(g, state, i, beta1, beta2)
        largest = max(state[EXTRA, i], v)
        theta[i] -= eta * m_hat * m / (sqrt(v_hat * largest) + EPSILON)
        state[EXTRA, i] = largest


@inlined
def rectifier(beta2: float, k: int) -> float:
    """RAdam's r, or 0 while too few gradients have been seen. PyTorch waits for ρ > 5, the paper for 4."""
    limit = 2 / (1 - beta2) - 1
    rho = limit - 2 * k * faded(beta2, k) / (1 - faded(beta2, k))
    if rho <= 5:
        return 0.0
    return sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))


@inlined
def radam(theta: Array, g: Array, state: Array, eta: float, beta1: float, beta2: float, k: int) -> None:
    r = rectifier(beta2, k)
    m_hat, root = 1 / (1 - faded(beta1, k)), sqrt(1 - faded(beta2, k))
    for i in range(theta.size):
        m, v = averages(g, state, i, beta1, beta2)
        theta[i] -= eta * m_hat * m * (r * root / (sqrt(v) + EPSILON) if r > 0 else 1.0)


@inlined
def swats(theta: Array, g: Array, state: Array, eta: float, plan: np.record, k: int, runs: int) -> None:
    """Adam until the SGD rate γ that would imitate its step has settled; then SGD at that rate.

    It takes dot products over a run's parameters, so unlike the others it goes run by run.
    """
    beta1, beta2 = plan.beta1, plan.beta2
    seen = 1 - faded(beta2, k)
    scale = eta * sqrt(seen) / (1 - faded(beta1, k))
    for run in range(runs):
        sgd_rate = state[SWITCHED, run]
        if sgd_rate > 0:
            for i in range(run, theta.size, runs):
                state[M, i] = flushed(beta1 * state[M, i] + g[i])
                theta[i] -= (1 - beta1) * sgd_rate * state[M, i]
            continue
        pp = pg = 0.0
        for i in range(run, theta.size, runs):
            m, v = averages(g, state, i, beta1, beta2)
            p = -scale * m / (sqrt(v) + EPSILON)
            theta[i] += p
            pp += p * p
            pg += p * g[i]
        if pg != 0:
            gamma = pp / -pg
            state[EXTRA, run] = beta2 * state[EXTRA, run] + (1 - beta2) * gamma
            estimate = state[EXTRA, run] / seen
            if k > 1 and estimate > 0 and abs(estimate - gamma) < plan.switch_tolerance * estimate:
                state[SWITCHED, run] = estimate
                for i in range(run, theta.size, runs):
                    state[M, i] = 0.0
