import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.labs.backprop.scene import GRAPH
from compute.labs.backprop.setup import ChainRule
from compute.labs.storage import presets

FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "2", "pi"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("{}({})".format, st.sampled_from(["sin", "cos", "tanh", "atan", "-"]), inner)
        | st.builds("({} / (1 + ({})**2))".format, inner, inner)
    ),
    max_leaves=8,
)


def graph_of(formula, at=(0.7, -1.3)):
    return GRAPH(**dict(ChainRule.parse({"formula": formula, "at": at}))).result()


def gradient(graph):
    return [graph.vertices[graph.variables[i]].gradient if i in graph.variables else 0 for i in (0, 1)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(FORMULAS)
def test_the_backward_pass_agrees_with_sympy(formula):
    graph, expression, at = graph_of(formula), sympy.sympify(formula), {"x": 0.7, "y": -1.3}
    assert graph.vertices[-1].value == pytest.approx(float(expression.subs(at)), abs=1e-10)
    expected = [float(expression.diff(sympy.Symbol(name)).subs(at)) for name in at]
    assert gradient(graph) == pytest.approx(expected, abs=1e-10)
    assert graph.nudged == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("formula", "meaning", "names"),
    [
        ("(x + y)z", "(x + y)*z", "x y z"),
        ("f(c, b, a) = 3(a + bc)", "3*(a + b*c)", "c b a"),
        ("(σ(w1 x1 + w2 x2 + b) - y)^2", "(1/(1 + exp(-w1*x1 - w2*x2 - b)) - y)**2", "w1 x1 w2 x2 b y"),
    ],
)
def test_more_variables_agree_with_sympy(formula, meaning, names):
    at = dict(zip(sympy.symbols(names), (-2, 5, -4, -2.4, 0.3, 1), strict=False))
    graph = graph_of(formula, tuple(at.values()))
    expected = [float(sympy.sympify(meaning).diff(name).subs(at)) for name in at]
    assert [vertex.key for vertex in graph.vertices[: len(at)]] == names.split()
    assert [graph.vertices[i].gradient for i in graph.variables.values()] == pytest.approx(expected)
    assert graph.nudged == pytest.approx(expected, abs=1e-5)


def test_a_variable_with_no_value_gets_one_and_a_seventh_is_refused():
    assert ChainRule.parse({"formula": "a b c d", "at": [7, 8]}).at == (7, 8, 3, 0.5)
    with pytest.raises(Refusal, match="7 variables"):
        graph_of("a + b + c + p + q + r + s")


def test_no_operation_takes_a_variables_name():
    assert [vertex.name for vertex in graph_of("sin(v1) v2").vertices] == ["v₁", "v₂", "u₁", "L"]


def test_there_is_a_card_for_each_operation_as_typed():
    operations = [vertex.operation for vertex in graph_of("2w1 + 0 w2 - w1^2").vertices]
    assert operations == ["", "", "2 × w₁", "0 × w₂", "v₁ + v₂", "w₁²", "v₃ − v₄"]


def test_paths_that_meet_are_crossed_one_by_one_and_then_summed():
    graph = graph_of("x x", (3, 0))
    assert [step.kind for step in graph.steps] == ["inputs", "forward", "seed", "edge", "edge", "sum", "done"]
    assert [edge.share for edge in graph.edges] == [3, 3]
    assert gradient(graph) == [6, 0]


def test_a_slope_is_written_in_its_own_arguments():
    graph = graph_of("exp((2x)^2)")
    assert [edge.slope_latex for edge in graph.edges] == ["2", "2 v_{1}", "L"]


def test_flat_parts_stay_flat_and_holes_have_no_gradient():
    assert gradient(graph_of("sqrt(max(0, y))")) == [0, 0]
    assert math.isnan(gradient(graph_of("log(y)"))[1])


def test_a_graph_too_large_to_draw_is_refused():
    with pytest.raises(Refusal, match=r"formula.*299 operations"):
        graph_of(" + ".join(f"{k}x" for k in range(150)))


def test_the_presets_show_a_product_and_a_sum():
    one, two = (
        presets("backprop")[name].jobs()["graph"].result() for name in ("chain-one-path", "chain-two-paths")
    )
    assert gradient(one)[0] == math.prod(edge.slope for edge in one.edges) == pytest.approx(2 * math.cos(1))
    assert [two.edges[i].share for i in two.leaving(0)] == pytest.approx([6, math.cos(2)])
    assert gradient(two)[0] == pytest.approx(6 + math.cos(2))
