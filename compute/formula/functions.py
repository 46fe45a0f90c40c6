"""The names of functions in mathematics, NumPy, PyTorch, MATLAB and Mathematica, all in lower case."""

from collections.abc import Callable

from compute.core.i18n import _
from compute.formula.tree import ONE, Node, number

_TYPED_AS_THEY_ARE = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "log2", "log10"),
    *("sqrt", "abs", "min", "max", "sigmoid", "relu", "softplus", "pow", "asinh", "log1p", "expm1"),
)
# Each name, and its row in the table of derivatives.
FUNCTIONS = {name: name for name in _TYPED_AS_THEY_ARE} | {
    **{"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh"},
    **{"minimum": "min", "maximum": "max", "fmin": "min", "fmax": "max", "power": "pow"},
    **{"fabs": "abs", "absolute": "abs", "expit": "sigmoid", "logisticsigmoid": "sigmoid"},
}
# Only an update rule may jump, since nothing takes its derivative.
RULE_FUNCTIONS = {"sign": "sign", "sgn": "sign", "where": "where"}

_TWO, _THREE = number(2), number(3)


def root(op: Callable[..., Node], u: Node, degree: Node) -> Node:
    """A negative number has no fractional power, but it does have an odd root."""
    exponent = op("div", ONE, degree)
    if degree.value % 2 != 1:
        return op("pow", u, exponent)
    return op("mul", op("sign", u), op("pow", op("abs", u), exponent))


def _acosh(op: Callable[..., Node], u: Node) -> Node:
    return op("log", op("add", u, op("sqrt", op("sub", op("pow", u, _TWO), ONE))))


def _atanh(op: Callable[..., Node], u: Node) -> Node:
    return op("div", op("log", op("div", op("add", ONE, u), op("sub", ONE, u))), _TWO)


# Functions that are written out in terms of the others. `op` makes one operation.
SHORTHANDS: dict[str, Callable[..., Node]] = {
    "square": lambda op, u: op("pow", u, _TWO),
    "rsqrt": lambda op, u: op("div", ONE, op("sqrt", u)),
    "reciprocal": lambda op, u: op("div", ONE, u),
    "negative": lambda op, u: op("neg", u),
    "nthroot": root,
    "cbrt": lambda op, u: root(op, u, _THREE),
    "hypot": lambda op, u, v: op("sqrt", op("add", op("pow", u, _TWO), op("pow", v, _TWO))),
    "exp2": lambda op, u: op("pow", _TWO, u),
    "logaddexp": lambda op, u, v: op("add", u, op("softplus", op("sub", v, u))),
    **dict.fromkeys(["acosh", "arccosh"], _acosh),
    **dict.fromkeys(["atanh", "arctanh"], _atanh),
    "cot": lambda op, u: op("div", op("cos", u), op("sin", u)),
    "sec": lambda op, u: op("div", ONE, op("cos", u)),
    "csc": lambda op, u: op("div", ONE, op("sin", u)),
    "sech": lambda op, u: op("div", ONE, op("cosh", u)),
    "add": lambda op, u, v: op("add", u, v),
    "subtract": lambda op, u, v: op("sub", u, v),
    "multiply": lambda op, u, v: op("mul", u, v),
    **dict.fromkeys(["divide", "rational"], lambda op, u, v: op("div", u, v)),
    **dict.fromkeys(["clip", "clamp"], lambda op, u, low, high: op("min", op("max", u, low), high)),
    **dict.fromkeys(["array", "asarray", "tensor", "float"], lambda op, u: u),
}
# Functions of a whole vector.
REDUCTIONS = ("sum", "mean", "prod", "norm", "dot", "len", "length", "numel", "size")
FUNCTION_NAMES = {*FUNCTIONS, *SHORTHANDS, *REDUCTIONS}
# Well known elsewhere. Before a bracket they are refused by name, where another name would be a factor.
UNAVAILABLE = {
    *("sign", "sgn", "signum", "floor", "ceil", "round", "trunc", "mod", "fmod", "rem", "heaviside"),
    *("atan2", "arctan2", "sinc", "sind", "cosd", "tand", "erf", "erfc", "lgamma", "factorial"),
    *("elu", "selu", "gelu", "silu", "swish", "leaky_relu", "hardtanh", "softsign", "softmax", "logit"),
    *("std", "var", "rms", "median", "average", "avg", "amax", "amin", "argmax", "argmin", "cumsum"),
    *("normalize", "normalise", "clip_by_norm", "clip_by_value", "clamp_min", "clamp_max", "lerp"),
    *("diag", "trace", "det", "inv", "outer", "matmul", "svd", "proj", "prox", "grad", "copysign"),
    *("rand", "randn", "random", "normal", "uniform", "zeros", "ones", "zeros_like", "ones_like"),
}


def unavailable(name: str) -> str:
    return _("The function {name} is not available here.").format(name=name[:40])
