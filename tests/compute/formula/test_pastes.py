"""The standard test functions as other tools write them. SymPy gives the value of each."""

# ruff: noqa: E501 (a paste is kept on one line, as it came)

import numpy as np
import pytest
import sympy
import ziamath
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.formula import parse
from compute.formula.reading import read

X, Y = sympy.symbols("x y", real=True)
AT = {X: 0.7, Y: 1.3}

SPELLINGS = {
    "100*(y - x**2)**2 + (1 - x)**2": [
        r"{\displaystyle f(x,y)=(1-x)^{2}+100(y-x^{2})^{2}}",
        r"f ( x , y ) = ( 1 − x ) 2 + 100 ( y − x 2 ) 2 {\displaystyle f(x,y)=(1-x)^{2}+100(y-x^{2})^{2}}",
        r"f(x,y)=(a-x)^{2}+b(y-x^{2})^{2}, \quad \text{where } a=1 \text{ and } b=100.",
        r"f({\boldsymbol {x}})=\sum _{i=1}^{n-1}\left[100\left(x_{i+1}-x_{i}^{2}\right)^{2}+\left(1-x_{i}\right)^{2}\right]",
        r"z=\left(1-x\right)^{2}+100\left(y-x^{2}\right)^{2}",
        "\\begin{align*}\n f(x, y) &= (1 - x)^2 \\\\\n &\\quad + 100\\,(y - x^2)^2 \\label{eq:r}\n\\end{align*}",
        r"\[ \mathcal{L}(\theta) = (1-\theta_1)^2 + 100\bigl(\theta_2 - \theta^2_1\bigr)^2 \qquad (4) \]",
        "(1 - x[0])**2 + 100*(x[1] - x[0]**2)**2",
        "(1 - params[0])**2 + 100*(params[1] - params[0]**2)**2",
        "(1 - x[1])^2 + 100 * (x[2] - x[1]^2)^2",
        "fun = lambda p: (1 - p[0])**2 + 100*(p[-1] - p[0]**2)**2",
        'def rosen(x):\n    """The Rosenbrock function"""\n    return sum(100.0*(x[1:]-x[:-1]**2.0)**2.0 + (1-x[:-1])**2.0)',
        ">>> def rosen(x):\n...     return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()",
        "def f(x: np.ndarray, a: float = 1.0, b: float = 100.0) -> float:\r\n\t# a = 2\r\n\treturn (a - x[0])**2 + b*(x[1] - x[0]**2)**2\r\n",
        "import numpy as np\n\nA = 1\nB = 100\n\n@jit\ndef f(xs):\n    x, y = xs\n    return (A - x) ** 2 + B * (y - x * x) ** 2",
        "def f(X):\n    x = X[0]\n    y = X[1]\n    a = 1. - x\n    b = y - x*x\n    return a*a + b*b*100.",
        "def f(self, x, *args):\n    x1, x2 = x[..., 0], x[..., 1]\n    loss = (1 - x1).pow(2)\n    loss += 100 * (x2 - x1.square())**2\n    return loss",
        "```python\ndef f(x, y):\n    return (1 - x)**2 + \\\n        100*(y - x**2)**2  # 香蕉函数\n```",
        "x = np.linspace(-2, 2, 50)\nX, Y = np.meshgrid(x, x)\nZ = (1 - X)**2 + 100*(Y - X**2)**2",
        "fun = @(x)100*(x(2) - x(1)^2)^2 + (1 - x(1))^2;",
        "f = @(x,y) 100*(y - x.^2).^2 + ...\n (1 - x).^2; % banana",
        "function y = banana(xx)\n% Rosenbrock\nx1 = xx(:,1);\nx2 = xx(:,2);\ny = 100*(x2 - x1.^2).^2 + (1 - x1).^2;\nend",
        "function [f, g] = banana(x)\nf = 100*(x(2) - x(1)^2)^2 + (1 - x(1))^2;\ng = [1, 2];\nend",
        "y = 100*(x(2) - x(1)^2)^2 + (1 - x(1))^2",
        "f[x_, y_] := (1 - x)^2 + 100 (y - x^2)^2",
        "100 (x[[2]] - x[[1]]^2)^2 + (1 - x[[1]])^2",
        "(x, y) => Math.pow(1 - x, 2) + 100 * Math.pow(y - x * x, 2);",
        "损失（x，y）＝（1－x）……2＋100【y－x……2】……2。",
        "𝑓(𝑥, 𝑦) = (1 − 𝑥)² + 100(𝑦 − 𝑥²)²",
        "a = 1\nb = 100\n(a - x)^2 + b(y - x^2)^2",
        "z = (a - x)^2 + b(y - x^2)^2; a = 1; b = 1e2",
        "L = u^2 + 100v^2 where u = 1 - x, v = y - x^2",
        r'"(1-x)^2 + 100\\left(y-x^2\\right)^2"',
    ],
    "-20*exp(-0.2*sqrt((x**2 + y**2)/2)) - exp((cos(2*pi*x) + cos(2*pi*y))/2) + E + 20": [
        r"{\displaystyle f(x,y)=-20\exp \left[-0.2{\sqrt {0.5\left(x^{2}+y^{2}\right)}}\right]} {\displaystyle -\exp \left[0.5\left(\cos 2\pi x+\cos 2\pi y\right)\right]+e+20}",
        r"$$ f(x,y) = -20\exp{ [ -0.2 \sqrt{ 0.5( x^2 + y^2 ) } ] } -\exp{ [ 0.5( \cos{ 2\pi x} + \cos{2 \pi y} ) ] } + \exp{ (1) } + 20 $$",
        r"-20\exp\Big(-0.2\sqrt{\tfrac1d\sum_{i=1}^d x_i^2}\Big) - \exp\Big(\frac{1}{d}\sum\limits_{i=1}^d\cos(2\pi x_i)\Big) + 20 + \mathrm{e}",
        "def ackley(x, a=20, b=0.2, c=2 * np.pi):\n    x = np.asarray(x)\n    n = len(x)\n    s1 = np.sum(x**2, axis=0)\n    s2 = np.mean(np.cos(c * x))\n    return (-a * np.exp(-b * np.sqrt(s1 / n))\n            - np.exp(s2) + a + np.e)",
        "-20*torch.exp(-0.2*torch.hypot(x, y)/math.sqrt(2)) - torch.exp(0.5*(torch.cos(2*torch.pi*x) + torch.cos(2*torch.pi*y))) + torch.exp(torch.tensor(1.0)) + 20",
        "-20 Exp[-0.2 Sqrt[(x^2 + y^2)/2]] - E^((Cos[2 Pi x] + Cos[2 Pi y])/2) + E + 20",
    ],
    "20 + x**2 + y**2 - 10*cos(2*pi*x) - 10*cos(2*pi*y)": [
        r"f(\mathbf {x} )=An+\sum _{i=1}^{n}\left[x_{i}^{2}-A\cos(2\pi x_{i})\right] \text{ where } A=10",
        "10 * len(x) + np.sum(x**2 - 10 * np.cos(2 * np.pi * x))",
        "f = @(x) 10*numel(x) + sum(x.^2 - 10*cos(2*pi*x))",
        "20+x²+y²-10cos2πx-10cos2πy",
    ],
    "1 + (x**2 + y**2)/4000 - cos(x)*cos(y/sqrt(2))": [
        r"1+{\frac {1}{4000}}\sum _{i=1}^{n}x_{i}^{2}-\prod _{i=1}^{n}\cos \left({\frac {x_{i}}{\sqrt {i}}}\right)",
        r"\frac{x^2+y^2}{4000} - \cos x \cos(y/\sqrt{2}) + 1",
        r"{\lVert \mathbf{w} \rVert_2^2 \over 4000} - \cos w_1 \cdot \cos\frac{w_2}{\sqrt2} + 1",
    ],
    "sin(3*pi*x)**2 + (x - 1)**2*(1 + sin(3*pi*y)**2)": [
        r"\sin ^{2}3\pi x+\left(x-1\right)^{2}\left(1+\sin ^{2}3\pi y\right)",
        r"\sin^23\pi x + (x-1)^2(1 + \sin²3πy)",
    ],
    "-(y + 47)*sin(sqrt(Abs(x/2 + y + 47))) - x*sin(sqrt(Abs(x - y - 47)))": [
        r"-\left(y+47\right)\sin {\sqrt {\left|{\frac {x}{2}}+\left(y+47\right)\right|}}-x\sin {\sqrt {\left|x-\left(y+47\right)\right|}}",
        "-(y + 47) * torch.sin((x / 2 + y + 47).abs().sqrt()) - x * (x - y - 47).abs().sqrt().sin()",
    ],
    "-0.0001*(Abs(sin(x)*sin(y)*exp(Abs(100 - sqrt(x**2 + y**2)/pi))) + 1)**0.1": [
        r"-0.0001\left[\left|\sin x\sin y\exp \left(\left|100-{\frac {\sqrt {x^{2}+y^{2}}}{\pi }}\right|\right)\right|+1\right]^{0.1}",
        r"-10^{-4}\Big[\Big|\sin(x)\sin(y)\exp\Big(\Big\lvert 100-\frac{\sqrt{x^2+y^2}}\pi\Big\rvert\Big)\Big|+1\Big]^{0.1}",
    ],
    "(cos(2*x + 1) + 2*cos(3*x + 2))*(cos(2*y + 1) + 2*cos(3*y + 2))": [
        r"\left(\sum_{i=1}^2 i\cos((i+1)x + i)\right)\left(\sum_{i=1}^2 i\cos((i+1)y + i)\right)",
    ],
    "-log(1/(1 + exp(-2*x - y)))": [
        r"\ell(w, b) = -\log \sigma(2w + b)",
        r"-\ln\operatorname{sigmoid}\left(2x+y\right)",
        "-torch.log(torch.nn.functional.sigmoid(2*w + b))",
        "np.log1p(np.exp(-2*theta[0] - theta[1]))",
        "ln(1 + e⁻²ˣ⁻ʸ)",
    ],
    "log(x, 2) + log(y, 10) + log(x*y, 3)": [
        r"\log_2 x + \log_{10} y + \log_3(xy)",
        "log₂x + log₁₀y + log₃xy",
        "np.log2(x) + np.log10(y) + math.log(x*y, 3)",
        "Log2[x] + Log[10, y] + Log[3, x y]",
    ],
    "exp(-x**2)*y": ["e⁻ˣ²y", r"ye^{-x^2}", r"\mathrm e^{-x^{2}}\times y"],
    "-(y - x)**(1/3) + sqrt(sqrt(y))": [r"\sqrt[3]{x - y} + \sqrt[4]y", "np.cbrt(x - y) + y**.25"],
    "x/2 + 1/y + sin(x*y)/cos(y) + y*log(x)": [r"\frac12x + \frac1y + \sin xy / \cos y + \ln|-x|y", "½x + 1./y + sinxy secy + ylnx"],
    "3*x + 2*y + x*(y + 1)": ["x(3) + y(2) + x[y + 1]"],
    "2**x + 3**y": ["2.**x + 3.**y", "2.^x + 3.^y", "2^x_1 + 3^x₂", "2ˣ + 3ʸ", "np.exp2(x) + Power[3, y]"],
    "asinh(x) + acosh(y) + atanh(x) + log(exp(x) + exp(y))": ["np.arcsinh(x) + acosh(y) + ArcTanh[x] + np.logaddexp(x, y)"],
    "1/sqrt(x) + 1/y - x + y**(1/5)": ["x.rsqrt() + np.reciprocal(y) + np.negative(x) + nthroot(y, 5)"],
    "(x - 1)**2 + E*y": ["def f(x, y):\n  e = x - 1\n  return e**2 + np.e*y"],
    "x*y": ["(x)\n(y)", "f(x, y) =\n x\n * y", "f(t) = w1 w2", "z = f(x, y) = xy", "np.prod([x, y])"],
}  # fmt: skip


def assert_agrees(text, expression):
    entries = [expression, expression.diff(X), expression.diff(Y)]
    formula = parse(text)
    found = [formula.value(*AT.values()), *formula.gradient(*AT.values())]
    np.testing.assert_allclose(found, [float(each.subs(AT)) for each in entries], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("meaning", "text"), [(key, text) for key, texts in SPELLINGS.items() for text in texts]
)
def test_a_paste_means_what_it_meant(meaning, text):
    assert_agrees(text, sympy.sympify(meaning, locals={"x": X, "y": Y}))


expressions = st.recursive(
    st.sampled_from([X, Y, X, Y, sympy.pi, sympy.Integer(3), sympy.Rational(1, 2), X * Y]),
    lambda inner: (
        st.builds(lambda u, v, op: op(u, v), inner, inner, st.sampled_from([sympy.Add, sympy.Mul]))
        | st.builds(lambda u, v: u / (1 + v**2) - v, inner, inner)
        | st.builds(lambda u, v: (2 + sympy.cos(u)) ** v, inner, st.sampled_from([2, -1, sympy.S.Half, Y]))
        | st.builds(lambda u, f: f(u), inner, st.sampled_from([sympy.sin, sympy.tanh, sympy.atan]))
        | st.builds(lambda u: sympy.log(1 + u**2) * sympy.exp(-(u**2)), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(expressions)
def test_what_sympy_prints_in_each_language_is_read_back(expression):
    for printer in (sympy.latex, sympy.pycode, sympy.octave_code, sympy.mathematica_code, sympy.jscode):
        text = printer(expression)
        assume("Math.SQRT" not in text and "Math.LN" not in text)
        assert_agrees(text, expression)
    assert_agrees(parse(sympy.pycode(expression)).latex, expression)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("E(u, v) = v", "u v"),
        ("f(v, u) = u v", "v u"),
        ("f(y, x) = x y", "x y"),
        ("def f(b, w): return b", "w b"),
        ("f(t) = t^2", "t y"),
        ("f(x, y, z) = y", "x y"),
        (r"L(\mu, \sigma) = \sigma(\mu - 1)", "μ σ"),
        (r"f(\sigma_x, \omega) = \sin\omega\sigma_x", "σ_x ω"),
        ("def loss(slope, bias): return slope*bias", "slope bias"),
        ("θ^2", "θ y"),
        ("θ0 θ1", "θ₀ θ₁"),
        ("theta_2 + θ₁", "θ₁ θ₂"),
        ("β0 + β1", "β₀ β₁"),
        ("x[1]", "x₀ x₁"),
        ("x(1)", "x₁ x₂"),
        ("def f(p):\n  u, v = p\n  return v", "u v"),
        ("def f(x):\n  x1 = x[0]; x2 = x[1]\n  return x1 - x2", "x₁ x₂"),
        ("x = 3\ndef f(x, y): return x", "x y"),
    ],
)
def test_the_variables_have_their_own_names_and_order(text, labels):
    formula = parse(text)
    assert formula.labels == tuple(labels.split())
    assert formula.gradient(0.7, 1.3).any()
    assert "<path" in ziamath.Latex(formula.latex + " ".join(formula.symbols)).svg()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("(x + y)z", "x y z"),
        ("wx + b", "w x b"),
        ("(a + b)(b + 1)", "a b"),
        ("a(b + c) + abc", "a b c"),
        ("σ(w[0]*x[0] + w[1]*x[1] + w[2])", "w0 x0 w1 x1 w2"),
        ("x3 + x1 x2", "x1 x2 x3"),
        ("f(z, y, x) = xyz", "z y x"),
        ("q = x + y; f = q z", "x y z"),
        ("def f(p):\n a, b, c = p\n return c*b + a", "a b c"),
        ("y = sin(x^2)", "x y"),
        ("t^2", "t"),
    ],
)
def test_up_to_six_variables_need_no_head(text, names):
    assert read(text, 6).variables == tuple(names.split())


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("sin x/2", "sin(x)/2", "sin(x/2)"),
        ("sin 2*x", "sin(2)*x", "sin(2*x)"),
        ("sin x y", "sin(x) y", "sin(x y)"),
        (r"\cos x (y + 1)", r"\cos(x) (y + 1)", r"\cos(x (y + 1))"),
        ("ln sin x cos y", "ln(sin x) cos y", "ln(sin x cos y)"),
        (r"\sin{x}^2", r"\sin(x)^2", r"\sin(x^2)"),
        (r"\cos {\frac {\pi }{2}}x", r"{2})x", r"{2}x)"),
        (r"\tan^{-1} x", "atan(x)", "1/tan(x)"),
        ("x.^2.^y", "(x.^2).^y", "x.^(2.^y)"),
        ("@(x, y) x^2^y", "(x^2)^y", "x^(2^y)"),
        ("sin2 x + y", "sin(x)^2", "sin(2x)"),
        ("x(2) + y", "x₂", "x*2"),
        ("x[0] + x", "x₀", "x*0"),
        ("(x - 1)2 + (y - 1)2", "(…)^2", "(…)*2"),
        (r"2\frac{1}{2}x", "(2 + 1/2)", "2*1/2"),
        ("lg x", "log10", "log2"),
        ("log2x", "log2(x)", "log(2x)"),
        ("log(2, x)", "log(a)/log(b)", "log(b)/log(a)"),
        ("f(a, x) = asin(x)", "arcsin", "a*sin"),
        ("x——1", "x_1", "x - 1"),
        ("sqrt 2x", "sqrt(2)x", "sqrt(2x)"),
        ("x^{(1)}", "x_1", "x^1"),
        ("x + y\nx - y", "factor", "second formula"),
        ("x % 2", "comment", "remainder"),
    ],
)
def test_what_could_be_read_two_ways_is_refused_with_both(text, first, second):
    with pytest.raises(Refusal) as caught:
        parse(text)
    assert first in caught.value.reason
    assert second in caught.value.reason


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("x[0] + x[1] + x[2]", "two variables", "+ ▸x[2]"),
        ("x[0]**2 + y", "together with x₀ and x₁", "▸y"),
        ("x[0][0] + x[1][0]", "only one", "x[0]▸[0]"),
        ("x[i]**2", "whole number", "▸x[i]"),
        ("f(x, y, z) = xyz", "3 variables", "xy▸z"),
        ("f(x,y) = (a - x)^2 + b y", "a = 1", "(▸a"),
        ("lambda w: b*w", "“b” is not known", "▸b*w"),
        ("def f(x):\n  return sum(v**2 for v in x)", "loops", "▸for"),
        ("def f(x):\n  return x[1:] - x[:-1] + x", "differ in length", "▸+ x"),
        ("def f(p):\n  x, y = p\n  return p**2", "several numbers", "▸return"),
        ("def f(x, y):\n  z = x y", "no result", "▸def"),
        ("def f(x, y):\n  return x\ndef g(x, y):\n  return y", "second formula", "▸def g"),
        ("f = x^2; g = y^2", "second formula", "▸g"),
        (r"\sum_i \sum_j x_i x_j", "inside another", r"▸\sum_j"),
        (r"\sum_{k=1}^{1000000} x^k", "from 1 to 100", r"▸\sum"),
        ("Σ(x)", "counter i", "▸Σ"),
        (r"w^T x", "matrices", "^▸T"),
        (r"\begin{cases} x \end{cases}", r"“\begin” is not known", r"▸\begin"),
        (r"\left| x \right)", "closes nothing", "▸)"),
        ("np.sign(x) y", "function sign is not available", "np.▸sign"),
        ("\frac{x}{2}", "single quotes", "▸ rac"),
        ("2\times x", "single quotes", "2▸ imes"),
        ("σ x", "“σ” is not known", "▸σ"),
        ("x、2", "Chinese keyboard", "x▸、"),
        ("log(x + 0,5)", "decimal mark", "▸log"),
        ("f(R, r) = R r", "same name", "▸f"),
        ("# x^2", "nothing here", "▸#"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause, place):
    with pytest.raises(Refusal) as caught:
        parse(text)
    assert cause in caught.value.reason
    assert place in caught.value.message


@pytest.mark.parametrize("text", ["bias + w x", "foo(x) z", "g(x) + z", "a b c d f g h"])
def test_a_word_is_not_taken_for_a_product_of_its_letters(text):
    with pytest.raises(Refusal, match=r"is not known|7 variables"):
        read(text, 6)


@pytest.mark.parametrize(("text", "cause"), [("a b + c d + e f", "exp"), ("A x + a", "same name")])
def test_a_letter_that_might_be_another_variable_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text, 6)


PIECES = [
    *"xyzaie012.+-*/^()[]{}|,;:=_ \n$#%@θσ²₁∑‖",
    *("\\frac", "\\sqrt", "\\left", "\\right", "\\sum_{i=1}^n", "\\sin", "\\over", "\\\\", "\\text{", "x_i"),
    *("sin", "log", "max", "sum(", "np.", ".abs()", ".^", "x[0]", "x(1)", "[1:]", "def f(x):", "return "),
    *("lambda x:", "f(u, v) =", "x, y =", "a =", " where ", "function y = f(x)"),
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), st.sampled_from([2, 6]))
def test_any_mixture_of_spellings_is_read_or_refused(text, most):
    try:
        reading = read(text, most)
    except Refusal as refusal:
        assert "formula" in refusal.message
    else:
        assert 1 <= len(reading.variables) <= most
