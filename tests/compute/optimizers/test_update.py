import math

import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.descent import learning_rates
from compute.optimizers.dials import DECAYS, DIALS
from compute.optimizers.newton import newton_direction
from compute.optimizers.racer import NetworkRacer, Racer
from compute.optimizers.schedule import Decay
from compute.optimizers.swats import SGD_RATE
from compute.optimizers.update import make_plan, update
from tests.compute.optimizers.stepping import START, gradient, ours, with_optax

ON_SURFACES = [name for name, entry in OPTIMIZERS.items() if entry.for_surfaces and name != "custom"]


@pytest.mark.parametrize(
    ("table", "rule"),
    [
        ({"optimizer": "gd"}, optax.sgd(0.01)),
        ({"optimizer": "momentum", "momentum": 0.7}, optax.sgd(0.01, 0.7)),
        ({"optimizer": "nesterov"}, optax.sgd(0.01, 0.9, nesterov=True)),
        ({"optimizer": "adagrad"}, optax.adagrad(0.01, 0.0, eps=0.0)),
        ({"optimizer": "rmsprop", "alpha": 0.8}, optax.rmsprop(0.01, 0.8, eps_in_sqrt=False)),
        ({"optimizer": "adadelta", "lr": 1.0, "rho": 0.8}, optax.adadelta(1.0, 0.8)),
        ({"optimizer": "adam", "beta1": 0.6, "beta2": 0.95}, optax.adam(0.01, 0.6, 0.95)),
        ({"optimizer": "adam", "beta1": 0.0, "beta2": 0.0}, optax.adam(0.01, 0.0, 0.0)),
        ({"optimizer": "adamw", "weight_decay": 0.3}, optax.adamw(0.01, weight_decay=0.3)),
        ({"optimizer": "radam"}, optax.radam(0.01)),
        ({"optimizer": "lion"}, optax.lion(0.01, weight_decay=0)),
    ],
)
def test_rules_agree_with_optax(table, rule):
    assert ours(**table)[0] == pytest.approx(with_optax(rule), abs=1e-7)


def naive(name, steps, eta, b1=0.9, b2=0.9, tolerance=0.02):
    """The rules that optax lacks, or defines differently."""
    theta, gs, m, v, top, mean, sgd = START, [], 0, 0, 0, 0, None
    for k in range(1, steps + 1):
        gs.append(g := gradient(theta))
        if sgd:
            m = b1 * m + g
            theta = theta - (1 - b1) * sgd * m
            continue
        m, v = (
            b1 * m + (1 - b1) * g,
            g**2 if (name, k) == ("rmsprop_lecture", 1) else b2 * v + (1 - b2) * g**2,
        )
        top = np.maximum(top, v)
        p = (
            -eta
            * {
                "adagrad_lecture": g / (np.sqrt(np.mean(np.square(gs), axis=0)) + 1e-8),
                "rmsprop_lecture": g / (np.sqrt(v) + 1e-8),
                "adam": m / (np.sqrt(v) + 1e-8),
                "amsgrad": m / (1 - b1**k) / (np.sqrt(top / (1 - b2**k)) + 1e-8),
                "swats": math.sqrt(1 - b2**k) / (1 - b1**k) * m / (np.sqrt(v) + 1e-8),
            }[name]
        )
        theta = theta + p
        if name == "swats":
            gamma = p @ p / -(p @ g)
            mean = b2 * mean + (1 - b2) * gamma
            if k > 1 and abs(mean / (1 - b2**k) - gamma) < tolerance * mean / (1 - b2**k):
                sgd, m = mean / (1 - b2**k), 0
    return theta


@pytest.mark.parametrize("name", ["adagrad_lecture", "rmsprop_lecture", "adam", "amsgrad", "swats"])
def test_rules_agree_with_a_naive_version(name):
    table = {"alpha": 0.9, "beta2": 0.9, "switch_tolerance": 0.02, "bias_correction": name != "adam"}
    steps = 120 if name == "swats" else 40  # Later, RMSProp's jitter magnifies rounding.
    theta, state = ours(steps, optimizer=name, lr=0.02, **table)
    assert theta == pytest.approx(naive(name, steps, 0.02), abs=1e-9)
    assert name != "swats" or state[SGD_RATE, 0] > 0


def test_lookahead_moves_the_slow_weights_and_keeps_the_inner_state():
    fast, slow, m = START, START, 0
    for k in range(1, 41):
        m = 0.9 * m - 0.01 * gradient(fast)
        fast = fast + m
        if k % 3 == 0:
            fast = slow = slow + 0.4 * (fast - slow)
    assert ours(optimizer="momentum", lookahead={"k": 3, "alpha": 0.4})[0] == pytest.approx(fast)


@pytest.mark.parametrize(
    ("decay", "schedule"),
    [
        ("constant", optax.constant_schedule(0.5)),
        ("exponential", optax.exponential_decay(0.5, 1, 0.9)),
        ("step", optax.exponential_decay(0.5, 7, 0.9, staircase=True)),
        ("inverse_sqrt", lambda s: 0.5 / math.sqrt(1 + s)),
        ("linear", optax.linear_schedule(0.5, 0, 26)),
        ("cosine", optax.cosine_decay_schedule(0.5, 26)),
    ],
)
def test_schedules(decay, schedule):
    racer = Racer.parse({"lr": 0.5, "schedule": {"decay": decay, "warmup": 4, "gamma": 0.9, "every": 7}})
    expected = [0.125, 0.25, 0.375, 0.5, *(float(schedule(s)) for s in range(26))]
    assert learning_rates(make_plan(racer, 30), 30) == pytest.approx(expected)


@pytest.mark.parametrize("name", ON_SURFACES)
def test_runs_in_a_block_do_not_touch_each_other(name):
    racer = Racer.parse({"optimizer": name, "switch_tolerance": 0.05, "lookahead": {}})
    plan, starts = make_plan(racer, 60), np.random.default_rng(0).normal(size=(5, 19))
    block, state = starts.copy(), np.zeros((plan.rows, starts.size))
    for t in range(60):
        update(plan, t, block.reshape(-1), np.apply_along_axis(gradient, 0, block).ravel(), state, 19)
    theta, state = starts[:, 11].copy(), np.zeros((plan.rows, 5))
    for t in range(60):
        update(plan, t, theta, gradient(theta), state, 1)
    assert block[:, 11] == pytest.approx(theta, rel=1e-12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.integers(-3, 3), min_size=5, max_size=5), st.sampled_from([1e-170, 1.0, 1e170]))
def test_newton_uses_the_pseudo_inverse(numbers, scale):
    gx, gy, a, b, c = numbers
    expected = np.linalg.pinv([[a, b], [b, c]]) @ (gx, gy)
    assert newton_direction(*(scale * number for number in numbers), 1e-15) == pytest.approx(
        expected, abs=1e-9
    )


def test_fading_state_reaches_zero_without_becoming_subnormal():
    plan, theta, state = make_plan(Racer(optimizer="adam", beta2=0.9), 8000), np.ones(1), np.zeros((3, 1))
    for t in range(8000):
        update(plan, t, theta, np.full(1, float(t == 0)), state, 1)
        assert not 0 < state[0, 0] < np.finfo(float).tiny
    assert not state.any()


def test_the_catalogue_and_the_kernel_name_the_same_things():
    assert set(DECAYS) == set(Decay.__members__)
    keys = {key for name in ON_SURFACES for key in Racer(optimizer=name).keys_read}
    assert keys - set(DIALS) == {"bias_correction"}


def test_a_setting_at_its_default_follows_the_optimizer():
    lion = Racer(optimizer="adam").edit({"optimizer": "lion"})
    assert (lion.beta2, lion.edit({"optimizer": "adam"}).beta2) == (0.99, 0.999)
    assert Racer(optimizer="adam", beta2=0.5).edit({"optimizer": "lion"}).beta2 == 0.5


def test_muon_agrees_with_optax():
    random, shapes = np.random.default_rng(0), [(5, 3), (5,), (2, 5), (2,)]
    parts = [random.normal(size=shape) for shape in shapes]
    theta = np.concatenate([part.ravel() for part in parts])
    plan, peer = (
        make_plan(NetworkRacer(optimizer="muon"), 9, (3, 5, 2)),
        optax.contrib.muon(0.01, nesterov=True),
    )
    # Optax keeps one column for each neuron.
    state, parts = np.zeros((plan.rows, theta.size)), [part.T for part in parts]
    adam = optax.adam(0.01)
    peers = [peer if part.ndim == 2 else adam for part in parts]
    states = [each.init(part) for each, part in zip(peers, parts, strict=True)]
    for t in range(9):
        update(plan, t, theta, np.sin(3 * theta), state, 1)
        for i, each in enumerate(peers):
            change, states[i] = each.update(np.sin(3 * parts[i]), states[i], parts[i])
            parts[i] = np.asarray(parts[i] + change)
    # Optax corrects the bias of its momentum, which changes the mix of g and m a little.
    assert theta == pytest.approx(np.concatenate([part.T.ravel() for part in parts]), abs=1e-3)


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({"beta2": 1.0}, "beta2"),
        ({"lr": 0}, "lr"),
        ({"lr": math.nan}, "lr"),
        ({"optimizer": "adamm"}, "optimizer"),
        ({"optimizer": "Newton"}, "optimizer"),
        ({"schedule": {"every": 0}}, "schedule.every"),
        ({"lookahead": {"k": 0}}, "lookahead.k"),
    ],
)
def test_settings_past_their_edges_are_refused_by_name(table, key):
    with pytest.raises(Refusal) as refusal:
        NetworkRacer.parse(table)
    assert refusal.value.key == key
