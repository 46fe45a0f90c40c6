"""Forty steps on one awkward gradient, by our kernels and by optax."""

import jax
import numpy as np

from compute.optimizers.racer import Racer
from compute.optimizers.update import make_plan, update

jax.config.update("jax_enable_x64", True)

START = np.array([1.5, -0.7, 0.2, 2.0, -1.1])


def gradient(theta):
    return np.arange(1, 6) * theta + np.sin(3 * theta) + 0.3 * np.roll(theta, 1)


def ours(steps=40, **table):
    plan, theta = make_plan(Racer.parse(table), steps), START.copy()
    state = np.zeros((plan.rows, START.size))
    for t in range(steps):
        update(plan, t, theta, gradient(theta), state, 1)
    return theta, state


def with_optax(rule):
    theta, state = START, rule.init(START)
    for _step in range(40):
        change, state = rule.update(gradient(theta), state, theta)
        theta = np.asarray(theta + change)
    return theta
