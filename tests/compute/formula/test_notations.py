"""Random trees, printed in each notation with as few brackets as it needs, are read as SymPy has them."""

import operator
import random

import numpy as np
import pytest
import sympy

from compute.formula import parse

X, Y = sympy.symbols("x y", positive=True)
AT = {X: 0.7, Y: 1.3}
SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
FUNCTIONS = {
    **{"sin": sympy.sin, "cos": sympy.cos, "tanh": sympy.tanh, "exp": sympy.exp, "abs": sympy.Abs},
    **{"sqrt": sympy.sqrt, "log": sympy.log, "log10": lambda u: sympy.log(u, 10)},
}


def grown(dice, depth):
    if depth == 0:
        return dice.choice([0, 1, 0, 1, "2", "0.5", "12", "pi"])
    op = dice.choice([*OPERATORS, *OPERATORS, "^", "^", "neg", *dice.sample(list(FUNCTIONS), 3)])
    first = grown(dice, depth - 1)
    if op == "^":
        return op, first, dice.choice(["2", "3", ("neg", "2"), 1, ("neg", 0)])
    return (op, first, grown(dice, dice.randrange(depth))) if op in OPERATORS else (op, first)


def meaning(tree):
    if not isinstance(tree, tuple):
        return (X, Y)[tree] if isinstance(tree, int) else sympy.sympify(tree)
    return (OPERATORS | FUNCTIONS | {"^": operator.pow, "neg": operator.neg})[tree[0]](
        *map(meaning, tree[1:])
    )


def stays_moderate(tree):
    """Each part is real, and neither huge nor on a kink."""
    if isinstance(tree, tuple) and not all(map(stays_moderate, tree[1:])):
        return False
    value = meaning(tree).subs(AT).evalf()
    return bool(value.is_real and 1e-4 < abs(value) < 1e3)


class Python:
    frames = (
        ("{}", "x", "y"),
        ("lambda w: {}", "w[0]", "w[1]"),
        ("def loss(theta):\n    return {}", "theta[0]", "theta[1]"),
        ("def f(p):\n    u, v = p\n    return {}", "u", "v"),
    )
    pi = "np.pi"

    def __init__(self, dice):
        self.dice = dice
        self.frame, *self.variables = dice.choice(self.frames)

    def whole(self, tree):
        return self.frame.replace("{}", self.text(tree))

    def text(self, tree, at_least=SUM):
        if isinstance(tree, int):
            return self.variables[tree]
        if isinstance(tree, str):
            return self.pi if tree == "pi" else tree
        text, binding = self.operation(*tree)
        return text if binding >= at_least else self.bracketed(text)

    def bracketed(self, text):
        return f"({text})"

    def operation(self, op, first, second=None):
        if op in "+-":
            return f"{self.text(first)} {op} {self.text(second, PRODUCT)}", SUM
        if op in "*/":
            return self.text(first, PRODUCT) + self.sign(op) + self.text(second, SIGN), PRODUCT
        if op == "^":
            return self.text(first, ATOM) + self.sign(op) + self.text(second, SIGN), POWER
        if op == "neg":
            return "-" + self.text(first, POWER), SIGN
        return self.call(op, first), ATOM

    def sign(self, op):
        return op.replace("^", "**")

    def call(self, name, argument):
        return f"{self.dice.choice(['np.', 'torch.', 'jnp.', ''])}{name}({self.text(argument)})"


class Matlab(Python):
    frames = (
        ("z = {};", "x", "y"),
        ("f = @(x) {};", "x(1)", "x(2)"),
        ("function J = cost(a, c)\n  J = {};\nend", "a", "c"),
    )
    pi = "pi"

    def sign(self, op):
        return self.dice.choice([".", ""]) + op

    def call(self, name, argument):
        return f"{name}({self.text(argument)})"


class Latex(Python):
    frames = (
        ("${}$", "x", "y"),
        (r"\[ J(\theta_0, \theta_1) = {} \]", r"\theta_0", r"\theta_{1}"),
        (r"{\displaystyle E(u,v)={}}", "u", "v"),
        (r"\mathcal{L}(\alpha, \beta) = {}.", r"\alpha ", r"\beta "),
    )
    pi = r"\pi "

    def bracketed(self, text):
        left, right = self.dice.choice(["()", (r"\left(", r"\right)"), (r"\Bigl[", r"\Bigr]")])
        return left + text + right

    def operation(self, op, first, second=None):
        if op == "/":
            return rf"\frac{{{self.text(first)}}}{{{self.text(second)}}}", POWER
        if op == "^":
            return f"{self.text(first, ATOM)}^{{{self.text(second)}}}", POWER
        if op == "exp":
            return f"e^{{{self.text(first)}}}", POWER
        if op == "*":
            left, right = self.text(first, PRODUCT), self.text(second, POWER)
            signs = [r" \cdot ", r"\times "] + [" ", r"\,"] * (not right.startswith((*"012", r"\frac")))
            return left + self.dice.choice(signs) + right, PRODUCT
        return super().operation(op, first, second)

    def call(self, name, argument):
        if name == "sqrt":
            return rf"\sqrt{{{self.text(argument)}}}"
        if name == "abs":
            return rf"\left|{self.text(argument)}\right|"
        command = {"log": r"\ln", "log10": r"\log_{10}"}.get(name, "\\" + name)
        return rf"{command}\left({self.text(argument)}\right)"


@pytest.mark.parametrize("seed", range(4))
def test_each_notation_gives_the_value_and_the_gradient_of_its_tree(seed):
    dice = random.Random(seed)
    trees = list(filter(stays_moderate, (grown(dice, dice.randint(2, 4)) for _tree in range(60))))
    assert len(trees) > 20
    for tree in trees:
        whole = meaning(tree)
        expected = [float(each.subs(AT)) for each in (whole, whole.diff(X), whole.diff(Y))]
        for notation in (Python, Matlab, Latex) * 2:
            formula = parse(text := notation(dice).whole(tree))
            found = [formula.value(*AT.values()), *formula.gradient(*AT.values())]
            np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-8, err_msg=text)
