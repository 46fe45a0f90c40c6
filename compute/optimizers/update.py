"""One step of any optimizer: its schedule, its rule, and Lookahead."""

import ctypes
from functools import cache
from math import sqrt
from typing import Any

import numpy as np

from compute.fast.kernels import borrowing_kernel, inlined
from compute.fast.update_loop import PythonUpdate, call_update
from compute.optimizers import muon, swats
from compute.optimizers.catalogue import DESCENT
from compute.optimizers.compiled import rule_function
from compute.optimizers.racer import Racer
from compute.optimizers.rule import MAX_SETTINGS, read_rule
from compute.optimizers.schedule import Decay
from compute.optimizers.schedule import learning_rate as plain_learning_rate

Array = np.ndarray

SWATS = 0  # In place of a rule's address.

_FIELDS = [
    *((name, np.float64) for name in ("lr", "gamma", "lookahead_alpha", "sam_radius")),
    *(
        (name, np.int64)
        for name in ("rule", "newton", "rows", "steps", "decay", "warmup", "every", "lookahead_k")
    ),
    ("settings", np.float64, (MAX_SETTINGS,)),
]
PLAN = np.dtype((np.record, _FIELDS), align=True)


@cache
def _muon(sizes: tuple[int, ...], bits: int) -> Any:
    """Its matrix products are NumPy's, so the kernel calls back into Python."""
    step, number = muon.stepper(sizes), ctypes.c_double if bits == 64 else ctypes.c_float

    def at(address: int, count: int, kind: Any = number) -> Array:
        return np.frombuffer((kind * count).from_address(address), kind)

    def call(
        theta: int, g: int, state: int, stride: int, count: int, settings: int, eta: float, t: float
    ) -> None:
        rows = at(state, 2 * stride).reshape(2, stride)[:, :count]
        step(
            at(theta, count), at(g, count), rows, at(settings, MAX_SETTINGS, ctypes.c_double), eta, int(t) + 1
        )

    return PythonUpdate(call)


def _address(racer: Racer, sizes: tuple[int, ...], bits: int) -> int:
    if racer.optimizer == "swats":
        return SWATS
    if racer.optimizer == "muon":
        return int(ctypes.cast(_muon(sizes, bits), ctypes.c_void_p).value or 0)
    # Newton's method is gradient descent on H⁺g, which its caller puts in place of g.
    return rule_function(racer.update_rule or read_rule(DESCENT), bits, keep=racer.optimizer != "custom")


def make_plan(racer: Racer, steps: int, sizes: tuple[int, ...] = (), bits: int = 64) -> np.record:
    """A racer as a record that kernels can read. A network also gives its layers' sizes and its precision."""
    schedule, lookahead, settings = racer.schedule, racer.lookahead, racer.values
    fields = {
        "lr": racer.lr,
        "rule": _address(racer, sizes, bits),
        "newton": racer.optimizer == "newton",
        "rows": racer.state_rows + 1,  # The last is for Lookahead's slow weights.
        "steps": steps,
        "decay": Decay[schedule.decay],
        "warmup": schedule.warmup,
        "gamma": schedule.gamma,
        "every": schedule.every,
        "lookahead_k": lookahead.k if lookahead else 0,
        "lookahead_alpha": lookahead.alpha if lookahead else 0,
        "sam_radius": racer.sam.radius if racer.sam else 0,
        "settings": [*settings.values(), *[0] * (MAX_SETTINGS - len(settings))],
    }
    return np.array([tuple(fields[name] for name in PLAN.names or ())], PLAN)[0]


def column_of(plans: Array, racer: Racer, key: str) -> Array:
    """Where an array of the racer's plans holds the setting at a dotted key."""
    if key in (keys := list(racer.setting_keys.values())):
        return plans["settings"][:, keys.index(key)]
    return plans[key.removeprefix("schedule.").replace(".", "_")]


learning_rate = inlined(plain_learning_rate)
_swats_step = inlined(swats.step)


@borrowing_kernel
def update(plan: np.record, t: int, theta: Array, g: Array, state: Array, runs: Any) -> None:
    """Take step t in place. Parameter p of run r is `theta[p * runs + r]`; a network is one run."""
    eta, k, slow = learning_rate(plan, t), t + 1, state[plan.rows - 1]
    if plan.lookahead_k and t == 0:
        for i in range(theta.size):
            slow[i] = theta[i]
    if plan.rule == SWATS:
        _swats_step(theta, g, state, plan.settings, eta, k, runs)
    else:
        call_update(plan.rule, theta, g, state, plan.settings, eta, t)
    if plan.lookahead_k and k % plan.lookahead_k == 0:
        alpha = plan.lookahead_alpha
        for i in range(theta.size):
            theta[i] = slow[i] = slow[i] + alpha * (theta[i] - slow[i])


@borrowing_kernel
def climb(plan: np.record, theta: Array, g: Array, uphill: Array, runs: Any) -> None:
    """Where SAM takes its gradient: `uphill` = θ + radius · g / ‖g‖, for each run."""
    for run in range(runs):
        squares = 0.0
        for i in range(run, theta.size, runs):
            squares += g[i] * g[i]
        factor = plan.sam_radius / sqrt(squares) if squares > 0 else 0.0
        for i in range(run, theta.size, runs):
            uphill[i] = theta[i] + factor * g[i]
