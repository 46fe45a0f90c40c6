import math
import tracemalloc
from collections import Counter

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.critical import finder
from compute.critical.curvature import spectrum
from compute.critical.judge import judge_of
from compute.formula import parse
from compute.labs.critical.jobs import report
from compute.labs.critical.scene import CriticalScene
from compute.labs.storage import presets

SQUARE = ((-2.0, 2.0), (-2.0, 2.0))
LOPSIDED = ((-1.9, 2.3), (-2.4, 1.8))


def scene(**settings):
    return CriticalScene.parse(settings)


def find(formula, domain=SQUARE):
    return scene(formula=formula, domain=domain).points_job().result()


def summary(found):
    return Counter([*found.kinds.tolist(), *(f"{curve.kind} curve" for curve in found.curves)])


def local(name="", view="probe", **changes):
    base = presets("critical")[name] if name else scene(view={"name": view})
    return base.edit(changes).local_job().result()


@pytest.mark.parametrize("domain", [SQUARE, LOPSIDED])
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x exp(-x^2 - y^2)", {"minimum": 1, "maximum": 1}),
        ("1e-12x^2 + 1e6y^2", {"minimum": 1}),
        ("x log(x) + y log(y)", {"minimum": 1}),
        # Huddled far inside one cell of the search, or just failing to exist.
        ("x^4 - 1e-6x^2 + y^4 - 1e-6y^2", {"minimum": 4, "saddle": 4, "maximum": 1}),
        ("x^3 + 1e-9x + y^2", {}),
        ("(x^2 + y^2 - 1)^2 + 1e-6x", {"minimum": 1, "saddle": 1, "maximum": 1}),
        # Degenerate, and so flat that rounding blurs them.
        ("x^20 + y^20", {"degenerate": 1}),
        ("(x + y)^2 + (x - y)^8", {"degenerate": 1}),
        ("x^4 - 4x^3 + 6x^2 - 4x + y^2", {"degenerate": 1}),
        ("cos(x) + x^2/2 + y^2", {"degenerate": 1}),
        ("(y - x^2)(y - 2x^2)", {"degenerate": 1}),
        ("(y - sin(x))^2 + (x - 0.4)^4", {"degenerate": 1}),
        ("sin(sqrt(x^2 + y^2)) / sqrt(x^2 + y^2)", {"maximum": 1}),
        ("cos(sqrt(x^2 + y^2) / 2)", {"maximum": 1}),
        # Curves.
        ("x^4 - 4x^3 y + 6x^2 y^2 - 4x y^3 + y^4", {"minimum curve": 1}),
        ("-(0.1x - 0.3y)^2", {"maximum curve": 1}),
        ("x^2 y^2", {"minimum curve": 1}),
        ("x^2 y", {"degenerate curve": 1}),
        ("(x y - 1)^4", {"saddle": 1, "minimum curve": 2}),
        ("(x y - 0.001)^2", {"saddle": 1, "minimum curve": 2}),
        ("(y^2 - x^3)^2", {"minimum curve": 1}),
        ("cos(x y)", {"minimum curve": 4, "maximum curve": 1}),
        ("(1 - x relu(y))^2", {"minimum curve": 1}),
        # Tails, poles and flat ground.
        ("-exp(-900(x^2 + y^2))", {"minimum": 1}),
        ("x^2 - exp(-1000y^2)", {"minimum": 1}),
        ("(x + y)^2 + exp(-30(x - y))", {}),
        ("(sigmoid(20(x + y)) - 1)^2", {}),
        ("1/(x^2 + y^2)", {}),
        ("1/x^2 + y^2", {}),
        ("log(x^2 + y^2)", {}),
        ("tan(x)^2 + y^2", {"minimum": 1}),
        ("relu(x)^2 + relu(y)^2", {}),
        ("3", {}),
    ],
)
def test_finds_what_is_there_and_nothing_else(formula, domain, expected):
    assert summary(find(formula, domain)) == expected


def exact_points(polynomial, x, y):
    """The real roots of the gradient, through resultants."""
    slopes = polynomial.diff(x), polynomial.diff(y)
    xs, ys = (
        [float(root) for root in sympy.Poly(sympy.resultant(*slopes, other), own).real_roots()]
        for own, other in ((x, y), (y, x))
    )
    gradient = sympy.lambdify((x, y), slopes)
    return sorted(
        {(a, b) for a in xs for b in ys if max(abs(a), abs(b)) < 2 and math.hypot(*gradient(a, b)) < 1e-8}
    )


@pytest.mark.parametrize("seed", range(8))
def test_random_polynomials_agree_with_exact_algebra(seed):
    x, y = sympy.symbols("x y")
    random = np.random.default_rng(seed)
    polynomial = sum(int(random.integers(-99, 100)) * x**i * y**j for i in range(6) for j in range(6 - i))
    found = find(str(polynomial))
    np.testing.assert_allclose(found.at, np.reshape(exact_points(polynomial, x, y), (-1, 2)), atol=1e-10)
    hessian = sympy.lambdify((x, y), sympy.hessian(polynomial, (x, y)))
    for at, eigenvalues in zip(found.at, found.eigenvalues, strict=True):
        np.testing.assert_allclose(eigenvalues, np.linalg.eigvalsh(hessian(*at)), rtol=1e-9)


@pytest.mark.parametrize("formula", ["(1 - X Y)^2", "X^3 - 3X Y^2 + (X^2 + Y^2)^2", "sin(2X) sin(3Y) + X/5"])
@pytest.mark.parametrize(
    ("gain", "lift", "zoom", "shift"),
    [(1e-40, 0, 1, 0), (1e30, 0, 1e-5, 0), (1, 1e9, 1, 0), (3, -7, 40, 1e6)],
)
def test_scaling_and_moving_change_no_verdict(formula, gain, lift, zoom, shift):
    moved = formula.replace("X", f"((x - {shift})/{zoom})").replace("Y", f"((y + {shift})/{zoom})")
    domain = (shift - 2 * zoom, shift + 2 * zoom), (-shift - 2 * zoom, -shift + 2 * zoom)
    assert summary(find(f"{gain}({moved}) + {lift}", domain)) == summary(find(formula))


def test_a_curve_is_one_ordered_line_of_critical_points():
    (curve,) = find("(x^2 + 4y^2 - 1)^2 + 3", LOPSIDED).curves
    x, y = curve.points.T
    np.testing.assert_allclose(x**2 + 4 * y**2, 1, atol=1e-12)
    turns = np.diff(np.unwrap(np.arctan2(y, x)))
    assert abs(turns.sum()) == pytest.approx(2 * np.pi)
    assert np.abs(turns).sum() == pytest.approx(2 * np.pi)
    assert curve.value == 3


def test_ripples_at_the_edge_of_underflow_are_not_called_inconclusive():
    assert find("cos(x) cos(y) exp(-(x - 3)^2 - y^2)", ((-30, 30), (-30, 30))).count("degenerate") == 0


def test_points_on_the_edge_count():
    assert summary(find("sin(x) sin(y)", ((0, math.pi), (0, math.pi)))) == {"saddle": 4, "maximum": 1}


@pytest.mark.parametrize(
    ("formula", "corners"),
    [
        ("abs(x - 0.3) + y^2", [((0.3, 0), "minimum")]),
        ("-sqrt(x^2 + y^2)", [((0, 0), "maximum")]),
        ("abs(x^2 - y - 1) + 0 abs(y)", []),
        ("1/sqrt(x^2 + y^2)", []),
    ],
)
def test_the_tip_of_a_kink_is_listed_apart(formula, corners):
    found = find(formula, LOPSIDED)
    assert [(corner.at, corner.kind) for corner in found.corners] == corners
    assert not summary(found)


@pytest.mark.parametrize(
    ("formula", "tips"),
    [
        ("|1 - x y| + 0.1(x^2 + y^2)", [(-1, -1), (1, 1)]),
        ("100|y - x^2| + |1 - x|", [(1, 1)]),
        ("20 sqrt(|y - 0.5x^2|) + 0.1|x - 1|", [(1, 0.5)]),
        ("9|x^2 + y^2 - 1| + 0.6x + 0.8y", [(-0.6, -0.8)]),
        ("sqrt(|x|) + sqrt(|y|)", [(0, 0)]),
        ("log(|x| + |y|)", []),
        ("|x|/x + x^2 + y^2", []),
    ],
)
def test_a_minimum_on_a_curved_kink_is_found_once(formula, tips):
    minima = sorted(corner.at for corner in find(formula, LOPSIDED).corners if corner.kind == "minimum")
    np.testing.assert_allclose(minima, tips, atol=1e-5)


def test_a_level_kink_is_shown_by_some_of_its_points():
    x, y = np.transpose([each.at for each in find("|1 - x y|").creases])
    assert (x < 0).sum() > 10 < (x > 0).sum()
    np.testing.assert_allclose(x * y, 1)


@pytest.mark.parametrize(
    ("formula", "reach"),
    [("x^3 - 3x + y^2", 1e15), ("x^4 - 2x^2 + y^2", 1e15), ("(x-y)^2 - 1e-13(x+y)^2", 5)],
)
def test_points_that_rounding_blurs_are_not_listed_and_the_search_says_so(formula, reach):
    found = find(formula, ((-reach, reach),) * 2)
    assert (found.crowded, summary(found)) == (True, {})


def test_points_are_told_apart_in_a_vast_domain():
    assert find("x^4 - 2x^2 + y^2", ((-1e8, 1e8),) * 2).at.tolist() == [[-1, 0], [0, 0], [1, 0]]


def test_a_valley_whose_slope_has_underflowed_is_not_a_curve_of_minima():
    assert summary(find("y^2 - exp(-4(x - 30)^2)")) == {"degenerate curve": 1}


def test_escape_takes_a_flat_saddle_for_one_but_not_a_flat_minimum():
    assert local(view="escape", formula="x^4 - y^4", probe=(0, 0)).saddle == (0, 0)
    assert local(view="escape", formula="x^4 + y^4", probe=(0, 0)).saddle is None


def test_says_when_it_cannot_list_them_all():
    assert find("sin(150x) sin(150y)").crowded
    assert not find("sin(20x) sin(20y)").crowded
    assert find("relu(x)^2 + relu(y)^2").flat_share == pytest.approx(0.25, abs=0.01)


def test_the_report_gives_an_escape_only_where_there_is_one():
    points = report(scene(formula="x^3 - 3x + 2(y + x)^2"))["points"]
    assert [(point["kind"], "escape" in point) for point in points] == [("saddle", True), ("minimum", False)]
    saddle = points[0]
    np.testing.assert_allclose(
        saddle["hessian"] @ saddle["escape"], saddle["eigenvalues"][0] * saddle["escape"]
    )
    assert saddle["escape"][0] > 0


entries = st.sampled_from([0.0, 1.0, -1.0]) | st.floats(1e-6, 1e6) | st.floats(-1e6, -1e-6)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(entries, entries, entries)
def test_the_spectrum_agrees_with_numpy(a, b, c):
    hessian = np.array([[a, b], [b, c]])
    values, vectors = (part[..., 0] for part in spectrum(hessian[..., None], np.array([False])))
    error = 1e-13 * np.abs(hessian).max()
    np.testing.assert_allclose(values, np.linalg.eigvalsh(hessian), atol=error)
    np.testing.assert_allclose(vectors @ hessian, values[:, None] * vectors, atol=error)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(2), atol=1e-13)
    assert (vectors[:, 0] >= 0).all()


@pytest.mark.parametrize(
    ("formula", "at", "kind"),
    [
        ("x^2 - y^2", (1e-9, 0), "slope"),
        ("-exp(-x^2 - y^2)", (9, 9), "slope"),
        ("abs(x) + y^2", (0, 0), "kink"),
        ("relu(x + y)", (-1, -1), "flat"),
        ("log(x)", (-1, 0), "undefined"),
        ("1/(x^2 + y^2)", (0, 0), "undefined"),
        ("cos(sqrt(x^2 + y^2))", (0, 0), "maximum"),
        ("(1 - x y)^2", (3, 1 / 3), "degenerate"),
    ],
)
@pytest.mark.parametrize("view", ["probe", "taylor", "slices", "hand", "ring", "escape"])
def test_every_view_reads_awkward_places(view, formula, at, kind):
    assert local(view=view, formula=formula, probe=at).reading.kind == kind


def test_the_probe_agrees_with_the_search_at_each_point():
    base = presets("critical")["himmelblau"]
    found = base.points_job().result()
    assert summary(found) == {"minimum": 4, "saddle": 4, "maximum": 1}
    assert [local("himmelblau", probe=at).reading.kind for at in found.at] == found.kinds.tolist()


def test_gradient_descent_is_stuck_on_the_saddle_and_a_slide_gets_out():
    assert not local("lecture").runs["gd"].points.any()
    slid = local("lecture", slide=True)
    run = slid.runs["eigenvector"]
    assert slid.slides[0]
    assert not slid.slides[-1]
    np.testing.assert_allclose(run.points[1], 0.1 / math.sqrt(2))
    np.testing.assert_allclose(run.points[-1], 1, atol=1e-5)


def test_the_eigenvector_run_follows_its_rule():
    base = presets("critical")["himmelblau"].edit({"slide": True, "probe": (0.1, 2.88), "steps": 30})
    loss, theta = parse(base.formula), np.array(base.probe)
    for _step in range(30):
        _value, gradient, hessian = loss.derivatives(*theta)
        values, vectors = np.linalg.eigh(hessian)
        moves = [-base.lr * gradient, *(sign * 0.25 * vectors[:, 0] for sign in (1, -1) if values[0] < 0)]
        theta = min((theta + move for move in moves), key=lambda place: loss.value(*place))
    np.testing.assert_allclose(base.local_job().result().runs["eigenvector"].points[-1], theta, rtol=1e-9)


def test_rastrigin_has_more_saddles_than_minima():
    found = presets("critical")["rastrigin"].points_job().result()
    assert summary(found) == {"minimum": 25, "saddle": 40, "maximum": 16}


def test_taylors_error_falls_eightfold():
    offset = np.array(presets("critical")["taylor"].offset)
    whole, half = (local("taylor", offset=share * offset) for share in (1, 0.5))
    assert whole.error / half.error == pytest.approx(8, rel=0.15)
    assert whole.sheet.value_at(*(whole.reading.at + offset)) == pytest.approx(whole.estimate, abs=1e-3)


def test_at_the_saddle_only_the_bend_is_left():
    assert local("taylor-saddle").terms == pytest.approx((1, 0, 2 * 0.55**2))
    assert local("taylor-saddle", order=1).terms == (1, 0, 0)


def test_a_minimum_of_one_slice_is_a_maximum_of_another():
    assert [each.shape for each in local("slices").slices] == ["maximum", "minimum", "minimum"]
    assert local("slices", offset=(1, 0)).slices[2].shape == "level"


def test_the_working_reaches_minus_four():
    working = local("by-hand")
    assert (working.u.tolist(), working.form, working.reading.eigenvalues.tolist()) == ([1, 1], -4, [-2, 2])
    assert (working.estimate, working.stepped_loss) == pytest.approx((0.98, 0.99**2))


@pytest.mark.parametrize(
    ("preset", "shape", "ways_down"),
    [
        ("quartic-bowl", "minimum", 0),
        ("quartic-saddle", "saddle", 2),
        ("monkey-saddle", "saddle", 3),
        ("valley", "valley", 0),
        ("bent-way-down", "saddle", 2),
    ],
)
@pytest.mark.parametrize("shrunk", [1, 1e-3])
def test_the_ring_tells_inconclusive_points_apart(preset, shape, ways_down, shrunk):
    ring = local(preset, radius=presets("critical")[preset].radius * shrunk)
    assert (ring.reading.kind, ring.shape, ring.ways_down) == ("degenerate", shape, ways_down)


def test_every_straight_slice_misses_the_bent_way_down():
    base = presets("critical")["bent-way-down"].edit({"view.name": "slices"})
    for angle in np.radians(np.arange(0, 180, 15)):
        slices = base.edit({"offset": (0.3 * np.cos(angle), 0.3 * np.sin(angle))}).local_job().result()
        assert slices.slices[2].shape == "minimum"


def test_near_the_saddle_gradient_descent_lingers_and_newton_is_drawn_in():
    result = local("near-saddle")
    assert result.saddle == (0, 0)
    assert max(result.escaped[name] for name in ("noise", "momentum", "eigenvector")) < result.escaped["gd"]
    assert (result.escaped.get("newton"), result.runs["newton"].verdict.status) == (None, "saddle")


def test_on_the_saddle_only_noise_and_the_eigenvector_get_out():
    assert {name for name, step in local("on-saddle").escaped.items() if step} == {"noise", "eigenvector"}


@pytest.mark.parametrize(
    ("key", "value"), [("steps", 10**9), ("radius", 0), ("probe", (1e300, 0)), ("lr", 0)]
)
def test_settings_out_of_range_are_refused_by_name(key, value):
    with pytest.raises(Refusal, match=key):
        scene(**{key: value})


def test_a_long_formula_is_searched_in_little_memory():
    judge = judge_of("+".join(f"sin({k}x)*y" for k in range(1, 100)), SQUARE)
    grid = finder._grid(judge, 256)
    tracemalloc.start()
    finder._sign_changes(judge, grid)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * grid.nbytes
