import mpmath
import numba
import numpy as np
import pytest

from compute.fast.blocks import evaluate_block
from compute.formula import parse
from compute.formula.compiled import COMPILED, VALUE, block_function
from compute.formula.functions import FUNCTIONS


@numba.njit
def fill(address, points, out, count):
    evaluate_block(address, points, out, count)


def compiled(text, x, y=0.0, rows=3, width=16):
    points = np.array(np.broadcast_arrays(x, y), float)
    out = np.empty((rows, points.shape[1]))
    fill(block_function(parse(text), rows, width), points, out, points.shape[1])
    return out


def doubles(seed, count=100_000):
    """Every exponent alike, the everyday ranges, and the places where a method changes or fails."""
    random = np.random.default_rng(seed)
    anywhere = random.integers(0, 0x7FF0 << 48, count).view(float)
    usual = [random.uniform(0, top, count) for top in (1, 3, 40, 760, 1e6, 3e12)]
    turns = np.pi / 2 * np.round(10 ** random.uniform(0, 13, count))
    near_one = 1 + random.normal(size=count) * 10 ** random.uniform(-16, -1, count)
    edges = [
        0,
        5e-324,
        2.0**-1022,
        0.5,
        1,
        2,
        709.78,
        709.79,
        710.47,
        745.1,
        745.2,
        np.finfo(float).max,
        np.inf,
    ]
    sizes = np.concatenate([anywhere, *usual, turns, near_one, edges, [np.nan]])
    return random.permutation(np.concatenate([sizes, -sizes]))


def assert_within_ulps(found, expected, ulps):
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(found[~finite], expected[~finite])
    ulp = np.maximum(np.abs(expected[finite]) * 2.0**-52, 5e-324)
    assert np.max(np.abs(found[finite] - expected[finite]) / ulp) <= ulps


@pytest.mark.parametrize(
    "name",
    "sin cos tan asin acos atan sinh cosh tanh asinh".split()  # noqa: SIM905
    + "exp expm1 log log1p sqrt sigmoid softplus abs relu".split(),  # noqa: SIM905
)
def test_functions_are_within_a_few_ulp_of_numpy_over_all_doubles(name):
    x = doubles(1)
    assert_within_ulps(compiled(f"{name}(x)", x)[VALUE], parse(f"{name}(x)").value(x, 0), 4)


def test_the_slope_of_tanh_is_within_a_few_ulp():
    x = doubles(2)
    assert_within_ulps(compiled("tanh(x)", x)[0], parse("tanh(x)").gradient(x, 0)[0], 5)


@pytest.mark.parametrize("text", ["x^y", "max(x, y)", "min(x, y)"])
def test_functions_of_two_arguments(text):
    x, y = doubles(3), doubles(4)
    assert_within_ulps(compiled(text, x, y)[VALUE], parse(text).value(x, y), 4)


@pytest.mark.parametrize("x", [1e22, 6381956970095103 * 2.0**797, 355.0, 2.0**40])
def test_huge_angles_are_exact(x):
    with mpmath.workprec(1200):
        expected = [float(mpmath.cos(x)), 0, float(mpmath.sin(x))]
    np.testing.assert_allclose(compiled("sin(x)", [x])[:, 0], expected, rtol=3e-15)


@pytest.mark.parametrize(
    "text",
    [
        "4",
        "y",
        "log(x) y^1.5 + sqrt(relu(x y)) + abs(x - y) + max(x, 1)",
        "sigmoid(x y) tanh(x - y) + 2^x cos(3y)",
        " + ".join(f"exp(-(x - {i}/50)^2) sin({i}y)" for i in range(100)),
    ],
    ids=["constant", "plane", "kinks", "smooth", "long"],
)
def test_a_block_agrees_with_numpy_and_a_point_rounds_alike_anywhere_in_it(text):
    x, y = np.random.default_rng(5).uniform(-1, 3, (2, 53))
    x[7], y[20] = 0, np.nan
    block = compiled(text, x, y, rows=6)
    np.testing.assert_allclose(block, parse(text).program(*range(6))(x, y), rtol=1e-10, atol=1e-11)
    singly = np.hstack([compiled(text, [a], [b], rows=6) for a, b in zip(x, y, strict=True)])
    np.testing.assert_array_equal(block, singly)
    np.testing.assert_array_equal(block[:2], compiled(text, x, y, rows=2))
    for width in (1, 32):
        np.testing.assert_array_equal(block[:2], compiled(text, x, y, rows=2, width=width))


def test_only_the_asked_part_of_a_wider_array_is_written():
    out = np.full((3, 40), -1.0)
    fill(block_function(parse("x y"), 2), np.full((2, 64), 2.0)[:, 3:], out[:, 5:], 19)
    assert (out[:2, 5:24] == 2).all()
    assert (out == -1).sum() == 120 - 38


@pytest.mark.parametrize("width", [1, 16])
def test_an_interpreted_program_gives_the_same_bits_as_a_traced_one(width, monkeypatch):
    calls = [f"{name}(x y)" for name in sorted({*FUNCTIONS.values()} - {"min", "max", "pow"})]
    text = " + ".join([*calls, "min(x, 0.3) - max(x, y) + x^y / -y"])
    x, y = np.random.default_rng(6).uniform(0, 1, (2, 53))
    x[7], y[20], x[30] = 0, np.nan, 1e22
    found = []
    for most in 10**6, 0:
        monkeypatch.setattr("compute.formula.compiled.COMPILED", {})
        monkeypatch.setattr("compute.fast.blocks.MOST_TRACED_STEPS", most)
        found.append(compiled(text, x, y, rows=6, width=width))
    assert np.isfinite(found[0]).mean() > 0.9
    np.testing.assert_array_equal(*found)


def test_the_machine_code_of_a_long_formula_does_not_grow_with_it():
    lines = []
    for powers in 300, 3000:
        formula = parse("x^" * powers + "x")
        block_function(formula, 6)
        lines.append(COMPILED[formula.program(*range(6)).source, 16].inspect_llvm().count("\n"))
    assert lines[1] < 1.1 * lines[0]
    # The tower converges to the t with t = xᵗ, which for x = √2 is 2.
    assert compiled(formula.text, [2**0.5], rows=6)[VALUE] == pytest.approx(2)
