import numpy as np
import pytest

from compute.formula import parse
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.explain import GRADIENT, STATE
from compute.optimizers.racer import Racer
from compute.runs.results import steps_to
from compute.runs.scene import paths_job

RIPPLES = "x^2/4 + y^2/2 + sin(2x) cos(y)"


def run(formula, start, steps, noise=0.0, goals=False, **table):
    return paths_job(formula, start, [Racer.parse(table)], steps, noise, 3, 0, goals).result().runs[0]


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize("name", [name for name, entry in OPTIMIZERS.items() if entry.for_surfaces])
def test_the_terms_on_show_make_the_step_that_was_taken(name, corrected):
    schedule = {"decay": "cosine", "warmup": 5}
    table = {"optimizer": name, "schedule": schedule, "switch_tolerance": 0.05, "bias_correction": corrected}
    typed = {"rule": "m ← 0.8 m + g\nv ← max(v, g²)\nθ ← θ − η m / (√v + 1)"}  # Read only by `custom`.
    found = run(RIPPLES, (2.4, 0.3), 80, noise=0.1, **table, **typed)
    account = found.account(0, 80)
    assert account.step == pytest.approx(np.diff(found.points, axis=0), abs=1e-13)
    np.testing.assert_equal(found.scaling(), (account.rate, account.sigma))
    for step in (0, 1, 79):
        one = found.account(step, step + 1)
        arrows = {term.role: term.value for term in one.terms}
        assert one.step[0] == pytest.approx(account.step[step])
        if "past" in arrows:
            assert arrows["past"] + arrows["push"] == pytest.approx(arrows.get("sum", one.step))


@pytest.mark.parametrize("name", ["momentum", "adagrad", "rmsprop", "rmsprop_lecture", "adadelta", "adam"])
def test_the_bars_are_the_weights_that_past_gradients_have(name):
    found = run(RIPPLES, (2.4, 1.3), 31, optimizer=name, alpha=0.8)
    account, g = found.account(29, 30), found.trace[GRADIENT, :30]
    after = dict(zip(found.racer.update_rule.state, found.trace[STATE:, 30], strict=False))
    assert account.m_memory or account.sigma_memory
    sums = after.get("m"), after.get("v", after.get("sigma"))
    for memory, summed, kept in zip((account.m_memory, account.sigma_memory), (g, g**2), sums, strict=True):
        if memory:
            ratio = kept / (memory() @ summed)
            assert ratio[0] == pytest.approx(ratio[1])
            assert memory().sum() == pytest.approx(1)


def test_bars_of_a_long_memory_are_shares_of_all_of_it():
    account = run(RIPPLES, (2.4, 1.3), 1000, optimizer="adagrad").account(999, 1000)
    assert account.sigma_memory() == pytest.approx(np.full(60, 0.001))


def test_sam_hands_the_optimizer_the_gradient_from_uphill():
    def gradient(x, y):
        return np.array([x / 2 + 2 * np.cos(2 * x) * np.cos(y), y - np.sin(2 * x) * np.sin(y)])

    theta, m = np.array([2.4, 1.3]), 0
    for _step in range(30):
        g = gradient(*theta)
        m = 0.9 * m - 0.01 * gradient(*(theta + 0.3 * g / np.linalg.norm(g)))
        theta = theta + m
    found = run(RIPPLES, (2.4, 1.3), 30, optimizer="momentum", sam={"radius": 0.3})
    assert found.points[-1] == pytest.approx(theta, rel=1e-10)
    assert found.gradient_norms[-1] == pytest.approx(np.linalg.norm(gradient(*theta)))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e7, 1e4)])
@pytest.mark.parametrize(
    ("formula", "start", "lr", "reason"),
    [
        ("x^2 + 3y^2", (2, -1), 0.05, "minimum"),
        ("(1 - x y)^2", (1.5, 0.2), 0.05, "minimum"),
        ("(x + y)^2", (1.5, 0.2), 0.05, "minimum"),
        ("x^4 + y^4", (0, 0), 0.05, "minimum"),
        ("x^2 - y^2", (1, 0), 0.1, "saddle"),
        ("x^3 - 3x y^2", (0, 0), 0.1, "saddle"),
        ("x^2 - y^4", (1, 0), 0.1, "saddle"),
        ("-x^2 - y^2", (0, 0), 0.1, "maximum"),
        ("x^2 + 4y^2", (2, 1), 0.25, "bouncing"),
        ("abs(x) + abs(y)", (1.03, 0.52), 0.1, "bouncing"),
        ("x^2 + y^2", (1, 1), 1.01, "growing"),
        ("x^2 + y^2", (1, 1), 2, "overflow"),
        ("sqrt(x) + y^2", (1, 1), 0.1, "undefined"),
        ("log(x) + y^2", (-1, 1), 0.1, "undefined"),
        ("x^2 + y^2", (1, 1), 1e-9, "crawling"),
        ("exp(-x) + y^2", (12, 0), 0.1, "plateau"),
        ("x^2 - y^2", (1, 0.01), 0.05, "escaping"),
        ("x + y", (0, 0), 0.1, "descending"),
        ("0x + 5", (1, 1), 0.1, "flat"),
    ],
)
def test_verdicts_do_not_depend_on_scale(formula, start, lr, reason, scale, offset):
    found = run(f"{scale}({formula}) + {offset}", start, 1000, lr=lr / scale)
    assert found.verdict.reason == reason
    assert np.isfinite(found.points).all()
    assert (len(found.points) == 1001) == (not found.verdict.cut_short)


def test_a_minimum_at_a_kink_counts_once_the_rate_has_decayed():
    schedule = {"decay": "exponential", "gamma": 0.98}
    assert run("abs(x) + 2abs(y)", (1, 0.7), 1000, lr=0.1, schedule=schedule).verdict.status == "minimum"


def test_passing_through_a_minimum_is_not_arriving():
    found = run("x^2 + y^2", (1, 0), 1, optimizer="momentum", lr=0.5)
    assert found.losses[-1] == 0
    assert run("x^2 + y^2", (1, 0), 2, optimizer="momentum", lr=0.5).verdict.status != "minimum"
    assert steps_to(np.array([5, 0, 3, 1, 0.5]), 1) == 3
    assert steps_to(np.array([5, 0, 3.0]), 1) is None


def test_noise_that_carries_a_racer_to_a_wider_well_is_not_called_growth():
    wells = "0.05(x^2+y^2) - 1.2exp(-((x+1.5)^2+y^2)/0.05) - exp(-((x-1)^2+y^2)/3)"
    assert run(wells, (-1.5, 0), 4000, noise=2.5, lr=0.04).verdict.reason == "shaken"


def test_a_faint_slope_still_moves_a_racer():
    found = run("1e-200 x + 0y", (0, 0), 10, lr=1)
    assert found.points[-1, 0] / -1e-199 == pytest.approx(1)
    assert found.gradient_norms[0] == 1e-200


def test_events():
    extras = {"schedule": {"warmup": 9}, "lookahead": {"k": 7}}
    events = run(RIPPLES, (2.4, 1.3), 20, optimizer="radam", **extras).events
    assert {event.kind: list(event.steps) for event in events} == {
        "warmup": [9],
        "rectify": [6],
        "pull": [7, 14],
    }


def test_all_racers_get_the_same_seeded_noise():
    def noise(name, seed):
        found = paths_job(RIPPLES, (1, 1), [Racer(optimizer=name)], 4000, 0.5, seed, 0).result().runs[0]
        return found.trace[GRADIENT] - parse(RIPPLES).gradient(*found.points[:-1].T).T

    assert noise("gd", 1) == pytest.approx(noise("adam", 1), abs=1e-12)
    assert noise("gd", 1).std() == pytest.approx(0.5, rel=0.05)
    assert abs(noise("gd", 1) - noise("gd", 2)).mean() > 0.3


def test_the_goal_is_the_minimum_downhill_even_if_it_is_not_reached():
    assert run("(1 - x)^2 + 100(y - x^2)^2", (-1.2, 1), 50, goals=True, lr=1e-4).goal == pytest.approx([1, 1])
    assert run("x + y^2", (0, 1), 50, goals=True).goal is None


@pytest.mark.parametrize(
    "change",
    [
        {"formula": "x^2 + 3y^2"},
        {"start": (1.0, 0.5)},
        {"steps": 31},
        {"noise": 0.2},
        {"seed": 1},
        {"traced": 0},
    ],
)
def test_a_racer_is_run_again_whenever_anything_that_it_reads_changes(change):
    usual = {"formula": "x^2 + y^2", "start": (1.0, 1.0), "racers": [Racer()], "steps": 30, "noise": 0.1}
    (first,) = paths_job(**usual).result().runs
    again, _other = paths_job(**usual | {"racers": [Racer(), Racer(lr=0.3)]}).result().runs
    (changed,) = paths_job(**usual | change).result().runs
    assert again.points is first.points
    assert (
        changed.trace is not None if "traced" in change else not np.array_equal(changed.points, first.points)
    )
