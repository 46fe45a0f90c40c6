"""Verdicts and map marks, held against SymPy's exact formulas and SciPy's search."""

from functools import cached_property

import mpmath
import numpy as np
import pytest
import sympy
from scipy.optimize import minimize

from compute.critical.ground import Ground
from compute.labs.race.jobs import report
from compute.labs.race.scene import RaceScene
from compute.optimizers.catalogue import OPTIMIZERS
from compute.runs.results import VERDICT_WORDS
from compute.surfaces.gallery import GALLERY

X, Y = sympy.symbols("x y", real=True)
exp, Abs = sympy.exp, sympy.Abs


def wells(u, v, draw):
    return (u**2 + v**2) * draw(0, 0.05) - sum(
        draw(0.5, 2) * exp(-((u - draw(-2, 2)) ** 2 + (v - draw(-2, 2)) ** 2) * draw(0.5, 6))
        for _ in range(3)
    )


# Each takes the two coordinates, turned and moved at random, and a source of random coefficients.
SURFACES = {
    "wells": wells,
    "trench": lambda u, v, draw: v**2 - exp(-draw(2, 9) * u**2),
    "saturated sigmoid": lambda u, v, draw: (1 / (1 + exp(-draw(5, 30) * u)) - 1) ** 2 + v**2,
    "saturated tanh": lambda u, v, draw: (sympy.tanh(draw(3, 12) * u) - 1) ** 2 + v**2,
    "no bottom": lambda u, v, draw: exp(draw(1, 3) * u) + v**2 + draw(0, 2),
    "tip": lambda u, v, draw: draw(0.3, 2) * Abs(u) + Abs(v),
    "curved kink": lambda u, v, draw: draw(2, 9) * Abs(v - draw(0.2, 0.6) * u**2) + Abs(u - 1),
    "kinked ridge": lambda u, v, draw: u**2 + v**2 - draw(0.5, 2) * Abs(u),
    "kinked saddle": lambda u, v, draw: Abs(v) - u**2 + draw(0.1, 0.5) * u**4,
    "flat bowl": lambda u, v, draw: u**4 / 20 + draw(0.5, 2) * v**2,
    "flat saddle": lambda u, v, draw: v**2 - u**4 / 9 + draw(0.01, 0.05) * u**6,
    "shelf": lambda u, v, draw: v**2 + u**3 / 9 + draw(0.02, 0.1) * u**4,
    "bent way down": lambda u, v, draw: (v - u**2 / 4) * (v - u**2 / 2) + draw(0.001, 0.01) * u**6,
    "curve of minima": lambda u, v, draw: (draw(0.5, 2) - u * v) ** 2 / 9,
}
BOTTOMLESS = ("saturated sigmoid", "saturated tanh", "no bottom")


class Oracle:
    """Works to 400 digits, so that a slope that a double loses is still a slope."""

    def __init__(self, expression):
        self._loss = sympy.lambdify((X, Y), expression, "mpmath")
        self._expression = expression

    @cached_property
    def _derivatives(self):
        slopes = sympy.Matrix([self._expression]).jacobian((X, Y))
        return sympy.lambdify((X, Y), (slopes, slopes.jacobian((X, Y))))

    def bends_up_at(self, point):
        if np.hypot(*point) < 1e-6:
            return False  # Ackley's kink.
        gradient, hessian = self._derivatives(*point)
        return np.abs(gradient).max() < 1e-10 and np.linalg.eigvalsh(hessian)[0] > 1e-3

    def loss(self, point):
        with mpmath.workdps(400):
            return self._loss(*map(mpmath.mpf, point))

    def bottom(self, point, size):
        """Where SciPy's search ends, if that is within ten times `size`."""

        def rise(other):  # Its logarithm, so that a tiny fall does not underflow.
            with mpmath.workdps(400):
                change = self.loss(other) - first
                return float(mpmath.sign(change) * mpmath.log1p(abs(change) * mpmath.mpf(10) ** 380))

        first, best = self.loss(point), np.array(point, float)
        bounds = [(middle - 10 * size, middle + 10 * size) for middle in point]
        for turn in (0.3, 1.4, 4.1):
            simplex = best + size * np.array(
                [[0, 0], [np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
            )
            options = {"initial_simplex": simplex.clip(*np.transpose(bounds)), "xatol": 1e-9, "fatol": np.inf}
            best = minimize(rise, best, method="Nelder-Mead", bounds=bounds, options=options).x
        return best if np.abs(best - point).max() < 9 * size else None

    def is_minimum(self, point, size=1e-3):
        """On a curve of minima the search may wander, but it finds nothing lower."""
        bottom = self.bottom(point, size)
        if bottom is not None:
            return np.hypot(*(bottom - point)) <= size or self.loss(point) - self.loss(bottom) < 1e-20
        return False


def random_surface(kind, random, turned=True):
    def draw(low, high):
        return sympy.Rational(round(1000 * random.uniform(low, high)), 1000)

    cos, sin = (sympy.Rational(3, 5), sympy.Rational(4, 5)) if turned else (1, 0)
    x, y = (X - draw(-1, 1), Y - draw(-1, 1)) if turned else (X, Y)
    expression = SURFACES[kind](cos * x + sin * y, cos * y - sin * x, draw)
    return str(expression), Oracle(expression)


RACERS = [
    {"optimizer": "gd", "lr": 0.1},
    {"optimizer": "gd", "lr": 0.1, "schedule": {"decay": "exponential", "gamma": 0.97}},
    {"optimizer": "momentum", "lr": 0.02},
    {"optimizer": "adam", "lr": 0.1, "schedule": {"decay": "cosine"}},
    {"optimizer": "newton", "lr": 1.0},
]


def check_verdicts(kind, seed):
    random = np.random.default_rng([seed, *kind.encode()])
    formula, oracle = random_surface(kind, random, turned=seed % 2)
    for start in (random.uniform(-3, 3, 2), (0, random.uniform(1, 2))):
        scene = RaceScene.parse({"formula": formula, "start": tuple(start), "steps": 400, "racers": RACERS})
        for run in scene.paths_job().result().runs:
            end, verdict = run.points[-1], run.verdict
            reach = max(1e-3 * np.hypot(*(end - start)), 1e-6)
            story = formula, start, run.racer.optimizer, verdict
            if verdict.status == "diverged":
                assert verdict.cut_short or run.losses[-1] > run.losses[0], story
                continue
            bottom = oracle.bottom(end, reach)
            if kind in BOTTOMLESS:
                assert verdict.status not in ("minimum", "saddle"), story
            elif verdict.status == "minimum":
                assert kind == "curve of minima" or np.hypot(*(bottom - end)) <= 1.05 * reach, story
                assert kind != "curve of minima" or oracle.loss(end) < 100 * reach**2, story
            elif bottom is not None and np.hypot(*(run.points[-5:] - bottom).T).max() < reach / 3:
                assert not oracle.is_minimum(bottom), story
            if verdict.status == "saddle":
                assert bottom is None, story
                assert verdict.reason == "kink" or verdict.distance <= reach, story


def check_marks(kind, seed):
    random = np.random.default_rng([seed, *kind.encode()])
    formula, oracle = random_surface(kind, random, turned=seed % 2)
    table = {"formula": formula, "domain": [[-4, 4]] * 2, "racers": [RACERS[seed % 5]], "map": {"size": 24}}
    marks = np.reshape([each["at"] for each in report(RaceScene.parse(table))["map"]["minima"]], (-1, 2))
    for index, mark in enumerate(marks):
        on_curve = kind == "curve of minima" and oracle.loss(mark) < 1e-20
        assert on_curve or oracle.is_minimum(mark), (formula, mark)
        assert (np.hypot(*(marks[:index] - mark).T) > 0.01).all(), (formula, marks)
    return marks


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", SURFACES)
def test_every_verdict_on_a_random_surface_is_true(kind, seed):
    check_verdicts(kind, seed)


@pytest.mark.parametrize("seed", (2, 3))
@pytest.mark.parametrize("kind", SURFACES)
def test_every_mark_on_a_random_map_is_a_minimum(kind, seed):
    marks = check_marks(kind, seed)
    assert bool(len(marks)) == (kind not in BOTTOMLESS)


@pytest.mark.parametrize("name", GALLERY)
def test_no_optimizer_marks_a_false_minimum_in_the_gallery(name):
    landscape, marks = GALLERY[name], []
    for optimizer, entry in OPTIMIZERS.items():
        if optimizer in ("muon", "custom"):
            continue
        racer = {"optimizer": optimizer, "lr": landscape.lr if optimizer in ("gd", "momentum") else entry.lr}
        table = {"formula": landscape.formula, "domain": landscape.domain, "racers": [racer]}
        found = RaceScene.parse(table | {"map": {"size": 48}}).map_job("basins", (0,)).result()
        assert ((found.basin >= 0) == (found.ground == Ground.MINIMUM)).all()
        marks += found.minima[:, :2].tolist()
    oracle = Oracle(GALLERY_IN_SYMPY[name])
    marks = np.reshape(marks, (-1, 2))
    assert bool(len(marks)) == ("saddle" not in name)
    distinct = marks[np.unique(marks.round(5), axis=0, return_index=True)[1]]
    for mark in distinct:
        if len(distinct) > 20 and oracle.bends_up_at(mark):  # The search is slow for so many.
            continue
        assert oracle.loss(mark) < 1e-20 if name == "lecture" else oracle.is_minimum(mark), mark


_WAVES = sympy.cos(2 * sympy.pi * X) + sympy.cos(2 * sympy.pi * Y)
GALLERY_IN_SYMPY = {
    "lecture": (1 - X * Y) ** 2,
    "bowl": X**2 + Y**2,
    "ravine": X**2 / 10 + 5 * Y**2,
    "saddle": X**2 - Y**2,
    "monkey_saddle": X**3 - 3 * X * Y**2,
    "plateau": 1 - exp(-(X**2 + Y**2) / 3),
    "rosenbrock": (1 - X) ** 2 + 100 * (Y - X**2) ** 2,
    "beale": sum((c - X + X * Y**k) ** 2 for k, c in enumerate((1.5, 2.25, 2.625), 1)),
    "himmelblau": (X**2 + Y - 11) ** 2 + (X + Y**2 - 7) ** 2,
    "rastrigin": 20 + X**2 + Y**2 - 10 * _WAVES,
    "ackley": -20 * exp(-sympy.sqrt((X**2 + Y**2) / 2) / 5) - exp(_WAVES / 2),
    "hills": 0.08 * (X**2 + Y**2) + sympy.sin(1.2 * X) * sympy.cos(Y) + 0.3 * sympy.sin(X + 2 * Y),
}


def ending(formula, start, steps=150, **racer):
    scene = RaceScene.parse({"formula": formula, "start": start, "steps": steps, "racers": [racer]})
    return scene.paths_job().result().runs[0].verdict


@pytest.mark.parametrize(
    ("formula", "start", "steps", "lr", "reason"),
    [
        ("y^2 - exp(-4x^2)", (3.5, 2), 150, 0.1, "plateau"),
        ("y^2 - exp(-4x^2)", (30, 2), 400, 0.1, "flat"),
        ("(sigmoid(x) - 1)^2 + y^2", (-40, 1), 150, 0.1, "plateau"),
        ("(tanh(x) - 1)^2 + y^2", (30, 1), 400, 0.1, "flat"),
        ("(1/(1 + exp(-x)) - 1)^2 + y^2", (34, 1), 400, 0.1, "flat"),
        ("relu(x) + relu(y)", (-1, -1), 10, 0.1, "flat"),
        ("x^2 + y^2 - abs(x)", (0, 2), 400, 0.1, "saddle"),
        ("(y - x^2)(y - 2x^2)", (0, 1), 400, 0.1, "saddle"),
        ("1 + y^2 - x^12", (0, 1), 400, 0.1, "saddle"),
        ("1 + y^2 + x^12", (0, 1), 400, 0.1, "minimum"),
        ("x^2 + y^2", (1, 1), 40, 0.1, "near_minimum"),
        ("x^2 - y^2", (1, 0), 50, 0.1, "near_saddle"),
        ("(x - 1e7)^2 + y^2", (1e7 + 1, 1), 150, 0.001, "descending"),
        ("x^2 + y^2", (1, 1), 150, 2, "growing"),
        ("x^2 + y^2", (1, 1), 150, 1.001, "growing"),
        ("x^2 + y^2", (1, 1), 20, 0.95, "zigzagging"),
        ("0.1x^2 + 3y^2", (-4, -3), 20, 0.26, "descending"),
        ("1 - exp(-x^2 - y^2)", (1e-9, 0), 50, 1.25, "widening"),
    ],
)
def test_gradient_descent_gets_the_right_reason(formula, start, steps, lr, reason):
    assert ending(formula, start, steps, lr=lr).reason == reason


def test_a_rate_that_has_decayed_away_stops_a_racer_short_of_any_minimum():
    schedule = {"decay": "exponential", "gamma": 0.5}
    assert ending("x^2 + y^2", (3, 1), lr=0.05, schedule=schedule).reason == "stalled"
    assert ending("abs(x) + y", (1e-3, 1), lr=0.05, schedule=schedule).reason == "kink"


def test_a_bounded_loss_never_grows_without_bound():
    assert ending("sin(x) + sin(y)", (1, 1), 500, lr=1e6).status != "diverged"


def test_a_run_that_has_climbed_is_not_on_its_way():
    assert ending("-x^2 - y^2", (3, 1), 10, optimizer="newton", lr=0.1).reason == "climbing"


def test_no_sentence_denies_a_way_down_beside_a_gradient():
    sentences = [
        VERDICT_WORDS[run.verdict.situation("It").name] for run in RaceScene().paths_job().result().runs
    ]
    assert any("near a minimum" in sentence for sentence in sentences)
    assert not any("‖g‖" in sentence and "downhill" in sentence for sentence in sentences)


def test_a_map_gives_each_minimum_its_share_and_a_plateau_no_saddle():
    table = {"formula": "y^2 - exp(-x^2)", "racers": [{"lr": 0.1}], "map": {"size": 64}}
    found = RaceScene.parse(table).map_job("basins", (0,)).result()
    assert set(found.ground.flat) == {Ground.MINIMUM, Ground.SLOPE}
    (minimum,) = report(RaceScene.parse(table))["map"]["minima"]
    assert (*minimum["at"], minimum["loss"]) == pytest.approx((0, 0, -1))
    assert minimum["share"] == (found.ground == Ground.MINIMUM).mean()


def test_a_map_counts_a_run_that_has_flown_off_as_diverged():
    table = {"formula": "x^2 + y^2", "racers": [{"lr": 2}], "map": {"size": 4}}
    found = RaceScene.parse(table).map_job("basins", (0,)).result()
    assert np.isfinite(found.losses).all()
    assert (found.ground == Ground.LOST).all()
