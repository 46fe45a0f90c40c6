import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.formula import parse
from compute.optimizers import descent
from compute.optimizers.racer import Racer
from compute.optimizers.settling import NEVER, heavy_ball
from compute.optimizers.update import make_plan
from compute.surfaces.grid import grid

SPAN = np.array([8.0, 8.0])
STARTS = np.reshape(grid(((-4, 4), (-4, 4)), 21), (2, -1))
WELLS = "0.03(x^2 + y^2) - exp(-((x-2)^2 + (y-2)^2)/2) - 2exp(-3((x-1)^2 + (y+2)^2))"
FORMULAS = [
    WELLS,
    "-exp(-9((x-1)^2 + y^2)) - exp(-4((x+2)^2 + (y-1)^2))",  # Plateaus.
    "(1 - x y)^2",  # Curves of minima, and starts on the ridge of a saddle.
    "x^2 + 30y^2 + 9x y",
    "abs(x - 1) + relu(y)^2 + 0.3y^2",  # Kinks at the minimum.
    "x^2 + y^2 + 0.00000001 sin(20000x)",  # Minima that lie very close together.
    "x^4 + (y - 1)^2",
    "x^3 - 3x + y^2 + log(y + 3)",  # Runs that diverge, and a hole.
]


def run(formula, racer, steps, early, starts=STARTS):
    ball = heavy_ball(racer, 0.0, SPAN) if early else NEVER
    address, plans = descent.gradient_function(parse(formula), racer), np.array([make_plan(racer, steps)])
    _parts, places, arrivals = zip(
        *descent.ends(address, plans, starts, 0.0, 0, SPAN / 50, ball), strict=True
    )
    return np.hstack(places), np.hstack(arrivals)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    formula=st.sampled_from(FORMULAS),
    optimizer=st.sampled_from(["gd", "momentum", "nesterov", "adagrad", "adam", "amsgrad"]),
    lr=st.integers(-30, 2).map(lambda tenths: 10 ** (tenths / 10)),
    momentum=st.sampled_from([0, 0.5, 0.9, 0.97]),
    beta2=st.sampled_from([0.9, 0.99, 0.999, 0.9999]),
    bias_correction=st.booleans(),
    warmup=st.sampled_from([0, 300]),
    steps=st.sampled_from([200, 900, 2000, 5000]),
)
def test_ending_early_changes_nothing_but_rounding(formula, momentum, warmup, steps, **table):
    racer = Racer.parse(table | {"momentum": momentum, "beta1": momentum, "schedule": {"warmup": warmup}})
    (places, arrivals), (plain, plain_arrivals) = (
        run(formula, racer, steps, early) for early in (True, False)
    )
    # Plain steps stall where η g is too small to change a digit, which is a little short of the minimum.
    np.testing.assert_allclose(places, plain, rtol=0, atol=1e-12)
    np.testing.assert_allclose(arrivals, plain_arrivals, rtol=1e-9)


@pytest.mark.parametrize(
    ("optimizer", "lr"),
    [
        ("gd", 0.1),
        ("momentum", 0.02),
        ("nesterov", 0.02),
        ("adagrad", 0.5),
        ("adam", 0.05),
        ("amsgrad", 0.05),
    ],
)
def test_most_runs_do_end_early(optimizer, lr):
    """Plain steps only approach the minimum at 0, so a run that was cut short differs a little."""
    racer, formula = Racer(optimizer=optimizer, lr=lr), "x^2 + 2y^2"
    early, plain = (run(formula, racer, 1500, early)[0] for early in (True, False))
    assert (early != plain).any(axis=0).mean() > 0.7


def test_packed_runs_match_numpy_when_their_neighbours_leave():
    racer, starts = Racer(optimizer="momentum", lr=0.01), np.random.default_rng(0).uniform(-4, 4, (2, 999))
    formula, theta, m = f"{WELLS} + 0.001 sqrt(x + 2)", starts, 0
    for _step in range(1500):
        m = 0.9 * m - 0.01 * parse(formula).gradient(*theta)
        theta = theta + m
    places, lost = run(formula, racer, 1500, True, starts)[0], np.isnan(theta).any(axis=0)
    assert 0.2 < lost.mean() < 0.4
    np.testing.assert_array_equal(np.isnan(places).any(axis=0), lost)
    np.testing.assert_allclose(places[:, ~lost], theta[:, ~lost], atol=1e-11)


def test_only_steady_runs_of_known_rules_end_early():
    typed = {"rule": "u = b u - eta g\ntheta = theta + u", "settings": {"b": 0.7}}
    built_in = Racer(optimizer="momentum", momentum=0.7)
    assert heavy_ball(Racer.parse(typed), 0, SPAN) == heavy_ball(built_in, 0, SPAN) != NEVER
    assert heavy_ball(built_in, 0.1, SPAN) == NEVER
    for table in (
        {"rule": "theta = theta - eta g + where(t > 900, 1, 0)"},
        typed | {"settings": {"b": -0.5}},
        {"optimizer": "adamw"},
        {"optimizer": "newton"},
        {"lookahead": {}},
        {"sam": {}},
        {"schedule": {"decay": "cosine"}},
    ):
        assert heavy_ball(Racer.parse(table), 0, SPAN) == NEVER
