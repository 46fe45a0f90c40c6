import math

import numpy as np
import pytest
import sympy
import ziamath
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.formula import parse
from compute.formula.program import Program
from compute.formula.tidy import tidy

X, Y = sympy.symbols("x y", real=True)
NAMES = {
    "x": X,
    "y": Y,
    "e": sympy.E,
    "sigmoid": lambda u: 1 / (1 + sympy.exp(-u)),
    "log1p": lambda u: sympy.log(1 + u),
    "expm1": lambda u: sympy.exp(u) - 1,
    "softplus": lambda u: sympy.log(1 + sympy.exp(u)),
}
SMOOTH = "sin cos tan asin acos atan sinh cosh tanh exp log sqrt sigmoid softplus asinh log1p expm1".split()  # noqa: SIM905
POINT = (0.37, 0.81)


def by_sympy(text):
    f = sympy.sympify(text, locals=NAMES)
    entries = [f, f.diff(X), f.diff(Y), f.diff(X, X), f.diff(X, Y), f.diff(Y, Y)]
    return np.array([complex(entry.evalf(30, subs={X: POINT[0], Y: POINT[1]})) for entry in entries])


def ours(formula):
    value, gradient, hessian = formula.derivatives(*POINT)
    assert hessian[0, 1] == hessian[1, 0]
    return np.array([value, *gradient, *hessian[0], hessian[1, 1]])


@pytest.mark.parametrize(
    "text",
    [f"{name}(x*y^2 + x/3)" for name in SMOOTH]
    + ["x^y", "2^(x*y)", "e^(x*y)", "(x+y)^-2.5", "(x-y)^7", "(x+y)^(1/3)", "(x+y)^100", "x/y/(pi - x*y)"],
)
def test_each_rule_agrees_with_sympy(text):
    formula = parse(text)
    np.testing.assert_allclose(ours(formula), by_sympy(text).real, rtol=1e-12, atol=1e-14)
    for equation in (formula.latex, *formula.gradient_latex, *formula.hessian_latex):
        assert "<path" in ziamath.Latex(equation).svg()


formulas = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "2", "0.3", "pi", "(x*y)", "(x-1)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})^({})".format, inner, st.sampled_from(["2", "3", "-1", "1.5", "y"]))
        | st.builds("{}({})".format, st.sampled_from([*SMOOTH, "-"]), inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(formulas)
def test_random_formulas_and_their_tidy_forms_agree_with_sympy(text):
    try:
        formula = parse(text)
    except Refusal:
        assume(False)
    assume(np.abs(formula.derivatives(*POINT).hessian).max() < 1e6 and abs(formula.value(*POINT)) < 1e6)
    expected = by_sympy(text).real
    assume(np.isfinite(expected).all())
    np.testing.assert_allclose(ours(formula), expected, rtol=1e-9, atol=1e-9)
    shown = [tidy(tree) for tree in (*formula.gradient_trees, *formula.hessian_trees)]
    np.testing.assert_allclose(Program(shown)(*POINT), expected[1:], rtol=1e-9, atol=1e-9)


def test_the_lectures_example_reads_as_on_the_board():
    formula = parse("(1 − w₁w₂)²")
    assert formula.gradient_latex == ("-2 w_2 (1 - w_1 w_2)", "-2 w_1 (1 - w_1 w_2)")
    assert formula.hessian_latex == ("2 w_2^{2}", "4 w_1 w_2 - 2", "2 w_1^{2}")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("x - (y - 1)", "x - (y - 1)"),
        ("(-x)^2 - -y", "(-x)^{2} - (-y)"),
        ("(x^2)^3 * 2", r"(x^{2})^{3} \cdot 2"),
        ("exp(x)^2 / 1e-9", r"\frac{(e^{x})^{2}}{10^{-9}}"),
    ],
)
def test_latex_keeps_the_meaning(text, written):
    assert parse(text).latex == written


@pytest.mark.parametrize(
    ("text", "at", "gradient"),
    [
        ("abs(x) + relu(y)", (0, 0), [0, 0]),
        ("max(x, y)", (1, 1), [0.5, 0.5]),
        ("min(x, 2y)", (3, 1), [0, 2]),
        ("sqrt(x^2 + y^2)", (0, 0), [0, 0]),
        ("sqrt(max(0, 1 - x^2 - y^2))", (2, 2), [0, 0]),
        ("1/(1 + exp(-x)) + y", (-2000, 0), [0, 1]),
        ("sigmoid(x) + tanh(y)", (100, -100), [math.exp(-100), 4 * math.exp(-200)]),
        ("softplus(x) + softplus(y)", (1e300, -700), [1, math.exp(-700)]),
        ("log(x) + y", (-1, 1), [math.nan, math.nan]),
    ],
)
def test_kinks_tails_and_holes(text, at, gradient):
    np.testing.assert_allclose(parse(text).gradient(*at), gradient, rtol=1e-14)


def test_log1p_has_no_slope_where_it_has_no_value():
    np.testing.assert_array_equal(parse("log1p(x)").gradient(np.array([-2, -0.5]), 0)[0], [np.nan, 2])


def test_log1p_and_expm1_are_typeset_as_mathematics():
    assert parse("log1p(x^2) - expm1(y)").latex == parse("ln(1 + x^2) - (exp(y) - 1)").latex
