import math
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.formula import parse
from compute.formula.grammar import MAX_BRACKET_DEPTH
from compute.formula.latex import MAX_LENGTH
from compute.formula.tree import in_order

x, y = 0.6, 1.7


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5xy - 4y", 5 * x * y - 4 * y),
        ("-y^2", -(y**2)),
        ("3^y^2", 3 ** (y**2)),
        ("y**-x", y**-x),
        ("x^2y", x**2 * y),
        ("1/2x", x / 2),
        ("x - -y", x + y),
        ("x - y - 1", x - y - 1),
        ("x / y / 4", x / y / 4),
        ("2(x - 1)(y + 3)4", 8 * (x - 1) * (y + 3)),
        ("x¹⁰y⁻²", x**10 / y**2),
        ("w₁w₂ − 3·w₂ ÷ 2", x * y - 1.5 * y),
        ("w_1 + w_{2}^2", x + y**2),
        ("x1x2^2", x * y**2),
        ("Loss(W, B) = 2wb + b", 2 * x * y + y),
        ("z = y", y),
        ("Ｚ＝３ｘ……２＋０。５【ｙ－１】", 3 * x**2 + 0.5 * (y - 1)),
        ("\u200b½x\u00a0+\n.5y", x / 2 + y / 2),
        ("2e-1x + 2e - x + 2e^x + 2exp(y)", 0.2 * x + 2 * math.e - x + 2 * math.e**x + 2 * math.exp(y)),
        ("xsin(y) + 2pix + Πy", x * math.sin(y) + 2 * math.pi * x + math.pi * y),
        ("torch.tanh(x) + np.pi + np.maximum(x, y)", math.tanh(x) + math.pi + y),
        ("sin²(x) + cos^2(y)", math.sin(x) ** 2 + math.cos(y) ** 2),
        ("||x - 3| - y| + 2|x||y|", abs(abs(x - 3) - y) + 2 * x * y),
        ("√(x + y) + √y", math.sqrt(x + y) + math.sqrt(y)),
        ("min(3, y, x) + arctan(x) + pow(y, x)", x + math.atan(x) + y**x),
        ("7", 7),
    ],
)
def test_reads_what_people_type(text, value):
    assert parse(text).value(x, y) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "labels"), [("y", "xy"), ("3", "xy"), ("b^2", "wb"), ("w2", ("w₁", "w₂")), ("x_1", ("x₁", "x₂"))]
)
def test_names_its_variables(text, labels):
    assert parse(text).labels == tuple(labels)


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("2(x + (y)", "never closed", "2▸(x"),
        ("(x + y]", "closes nothing", "y▸]"),
        ("x² + tanhh(y)", "“tanh”", "+ ▸tanhh"),
        ("cose(x)", "“cose” is not known", "▸cose"),
        ("x + z", "name the variables first", "+ ▸z"),
        ("x2 + y2", "y^2", "▸y2"),
        ("x + w", "together with x and y", "+ ▸w"),
        ("sin -x", "sin(x)", "sin ▸-x"),
        ("sin⁻¹(x)", "asin", "▸sin"),
        ("sin^-1(x)", "asin(x) or 1/sin(x)", "▸sin"),
        ("0,5x", "decimal mark", "0▸,"),
        ("exp(0,5x)", "decimal mark", "▸exp"),
        ("1½x", "mixed number", "1▸½"),
        ("1 000 x", "operator", "1 ▸000"),
        ("max(x)", "two arguments", "▸max"),
        ("x *", "at the end", "*▸"),
        ("x */ y", "missing here", "*▸/"),
        ("y = x^2", "cannot name the loss", "▸y ="),
        ("x / (1 - 1)", "divides by zero", "x ▸/"),
        ("x + 7^8^9^9", "too large", "8▸^"),
        ("1e999x", "too large", "▸1e999"),
        ("y + sqrt(-2)", "not a real number", "▸sqrt"),
        ("__import__('os')", "no meaning", "▸__"),
    ],
)
def test_a_refusal_gives_the_cause_and_the_place(text, cause, place):
    with pytest.raises(Refusal, match="formula") as caught:
        parse(text)
    assert cause in caught.value.message
    assert place in caught.value.message


def test_keeps_the_operations_as_typed():
    assert [node.op for node in in_order([parse("1x + 0").tree])] == ["number", "x", "mul", "number", "add"]


def test_crosses_a_pipe():
    assert pickle.loads(pickle.dumps(parse("x^3 y"))).gradient(2, 1).tolist() == [12, 8]


def test_a_sum_of_hundreds_of_terms_works():
    k = np.arange(1, 601)
    formula = parse(" + ".join(f"sin({i}x + y)/{i}" for i in k))
    assert formula.derivatives(x, y).hessian[0, 1] == pytest.approx(-np.sin(k * x + y).sum())
    assert formula.latex.endswith(r"\cdots")
    assert max(map(len, formula.hessian_latex)) <= MAX_LENGTH


@pytest.mark.parametrize(
    "text",
    [
        "+".join(["x"] * 3000),
        "-" * 3000 + "x",
        "x^" * 1000 + "x",
        "sin(" * MAX_BRACKET_DEPTH + "xy" + ")" * MAX_BRACKET_DEPTH,
        "".join(f"(x - {i}e-3 y)" for i in range(300)),
    ],
    ids=["sum", "signs", "tower", "nest", "product"],
)
def test_deep_formulas_do_not_recurse(text):
    formula = parse(text)
    assert np.isfinite(formula.derivatives(0.9, 0.5).hessian).all()
    assert all(formula.hessian_latex)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(" * 5000 + "x" + ")" * 5000, "deep"),
        ("x+" * 9000 + "x", "operations"),
        ("x+" * 10**6, "characters"),
    ],
    ids=["brackets", "terms", "length"],
)
def test_thousands_are_refused(text, limit):
    with pytest.raises(Refusal, match=limit):
        parse(text)


PIECES = [*"xywbe012.+-*/^()|,²⁻½√π= _{}", "sin(", "max(", "log(", "1e300", "1e-300", "w1", "np.", "xy", "^0"]


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("(1e300x)^2 1e300")
@example("x/(y-y)^2")
def test_any_text_is_read_or_refused(text):
    try:
        formula = parse(text)
    except Refusal as refusal:
        assert "formula" in refusal.message
    else:
        assert formula.derivatives(np.ones(3), 2.0).hessian.shape == (2, 2, 3)
        assert all([formula.latex, *formula.gradient_latex, *formula.hessian_latex])
