"""The elementary functions for many points at once, to a few ulp over all doubles.

The C library takes one number at a time, and would be most of the cost of a basin map. Each function
here brings its argument into a small range, sums a series there, and leaves only rare cases to the library.
Those that a network needs also work in single precision.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from math import factorial, inf, nan
from typing import Any

import numpy as np

from compute.fast.lanes import DOUBLE, Lanes, unless, where
from compute.fast.processor import has_fused_multiply_add

# Constants as sums of doubles, for more digits than one holds.
_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)
# All but the last have 33 bits, so that their multiples up to 2²⁰ are exact without a fused multiply-add.
_HALF_PI_SHORT = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32)
_LN2_HIGH = math.floor(math.log(2) * 2**32) / 2**32  # Short, so that its multiples are exact.
_LN2_HIGH_SINGLE = math.floor(math.log(2) * 2**16) / 2**16
_LN2_LOW = (math.log(2) - _LN2_HIGH) + 2.3190468138462996e-17

_ROUNDER = 1.5 * 2.0**52  # Adding it rounds to a whole number and leaves that in the lowest bits.
_BIAS, _MANTISSA_BITS, _SIGN_BIT = 1023, 52, 63
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_SMALLEST_NORMAL = 2.0**-1022


def _mul_add(a: Lanes, b: Any, c: Any) -> Lanes:
    return a.intrinsic("fmuladd", b, c)


def _remainder(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a · b + c where the two nearly cancel, so the product must not be rounded first."""
    if has_fused_multiply_add():
        return a.intrinsic("fma", b, c)
    a_high, b_high = ((x.bits() & -(1 << 27)).from_bits() for x in (a, b))  # Dekker's halves.
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high + c + a_high * b_low + a_low * b_high + a_low * b_low


def _series(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Σ cᵢ xⁱ. Horner's rule on even and odd terms apart halves the chain that each point waits for."""
    square = x * x
    even, odd = (
        reduce(lambda total, c: _mul_add(total, square, c), map(x.like, reversed(coefficients[first::2])))
        for first in (0, 1)
    )
    return _mul_add(odd, x, even)


def _economized(taylor: Sequence[float], low: float, high: float, count: int) -> list[float]:
    """`count` coefficients that are nearly as good in that range, by taking off Chebyshev polynomials."""
    series = np.array(taylor)
    for degree in range(len(taylor) - 1, count - 1, -1):
        nodes = (low + high) / 2 + (high - low) / 2 * np.cos((np.arange(degree) + 0.5) * math.pi / degree)
        series = (series - series[-1] * np.poly(nodes)[::-1])[:-1]
    return series.tolist()


_EXP_TAYLOR = [1 / factorial(n) for n in range(2, 16)]
_EXP_SERIES = {count: _economized(_EXP_TAYLOR, -0.347, 0.347, count) for count in (5, 10)}
_LOG_SERIES = _economized([2 / n for n in range(3, 29, 2)], 0, 0.0295, 8)


def _at_most(x: Lanes, limit: float) -> Lanes:
    return where(x > limit, limit, x)


def _with_sign(size: Lanes, x: Lanes) -> Lanes:
    return size.intrinsic("copysign", x)


def _two_to(k: Lanes) -> Lanes:
    bias, shift = (127, 23) if k.single else (_BIAS, _MANTISSA_BITS)
    return ((k + bias) << shift).from_bits()


def _exp_parts(x: Lanes, correction: Lanes | None = None) -> tuple[Lanes, Lanes]:
    """k and p with exp(x) = 2ᵏ (1 + p)."""
    rounder, high, terms = (1.5 * 2.0**23, _LN2_HIGH_SINGLE, 5) if x.single else (_ROUNDER, _LN2_HIGH, 10)
    rounded = _mul_add(x, 1 / math.log(2), rounder)
    k = rounded - rounder
    r = _mul_add(k, -(_LN2_LOW + (_LN2_HIGH - high)), _mul_add(k, -high, x))
    if correction is not None:
        r += correction
    p = _mul_add(r * r, _series(r, _EXP_SERIES[terms]), r)
    return rounded.bits() - x.like(rounder).bits(), p


def _scaled(k: Lanes, p: Lanes) -> Lanes:
    """2ᵏ (1 + p) in two steps, so that it overflows and underflows only when the result does."""
    bias, shift = (127, 23) if k.single else (_BIAS, _MANTISSA_BITS)
    half = (k + 2 * bias) << (
        shift - 1
    )  # Only shifts to the left, since AVX2 has no signed one to the right.
    first = half & -(1 << shift)
    return _mul_add(p, first.from_bits(), first.from_bits()) * (half + half - first).from_bits()


def exp(x: Lanes) -> Lanes:
    """In single precision, a result under 10⁻³⁰ is 0, so that products with it do not underflow."""
    # At `nothing`, both factors of `_scaled` are exactly 0. Underflow is very slow on some processors.
    nothing, least, most = (-176.0, -69.0, 89.0) if x.single else (-1418.0, -746.0, 710.0)
    return _scaled(*_exp_parts(where(x < least, nothing, _at_most(x, most))))


def _log_parts(x: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """k, f, s and t with x = 2ᵏ (1 + f), s = f / (2 + f) and ln(1 + f) = 2s + st, for a normal x > 0."""
    shifted = x.bits() + ((_BIAS << _MANTISSA_BITS) - _ROOT_HALF_BITS)
    f = ((shifted & ((1 << _MANTISSA_BITS) - 1)) + _ROOT_HALF_BITS).from_bits() - 1
    s = f / (2 + f)
    k = ((shifted >> _MANTISSA_BITS) | x.like(_ROUNDER).bits()).from_bits() - (_ROUNDER + _BIAS)
    return k, f, s, s * s * _series(s * s, _LOG_SERIES)


def _is_normal(x: Lanes) -> Lanes:
    return (x >= _SMALLEST_NORMAL) & (x < inf)


def log(x: Lanes) -> Lanes:
    k, f, s, t = _log_parts(x)
    fast = _mul_add(k, _LN2_HIGH, _mul_add(k, _LN2_LOW, _mul_add(s, t - f, f)))
    return unless(~_is_normal(x), fast, "log", x)


def power(x: Lanes, y: Lanes) -> Lanes:
    """exp(y ln x), with the logarithm carried to more digits, because exp magnifies its error."""
    k, f, s, t = _log_parts(x)
    divisor = 2 + f
    s_low = (_remainder(-s, divisor, f) - s * (f - (divisor - 2))) * (0.5 - 0.5 * s)
    whole = k * _LN2_HIGH
    rough = whole + 2 * s
    rest = ((whole - rough) + 2 * s) + _mul_add(k, _LN2_LOW, _mul_add(s, t, s_low * (2 + 3 * t)))
    high = rough + rest
    low = (rough - high) + rest
    exponent = y * high
    fast = _scaled(*_exp_parts(exponent, _mul_add(y, low, _remainder(y, high, -exponent))))
    easy = _is_normal(x) & (abs(exponent) < 700) & (abs(y) < 100)
    return unless(~easy, fast, "pow", x, y)


def _sine(x: Lanes, quarter_turns: int) -> Lanes:
    """sin(x + quarter_turns · π/2). The sine and cosine of one angle share all but the last step."""
    rounded = _mul_add(x, 2 / math.pi, _ROUNDER)
    r = x
    if has_fused_multiply_add():
        for part in _HALF_PI:
            r = (rounded - _ROUNDER).intrinsic("fma", -part, r)
    else:
        for part in _HALF_PI_SHORT:
            r -= (rounded - _ROUNDER) * part
    square = r * r
    odd = _mul_add(r * square, _series(square, [(-1) ** n / factorial(2 * n + 1) for n in range(1, 9)]), r)
    even = _mul_add(square, _series(square, [(-1) ** n / factorial(2 * n) for n in range(1, 9)]), 1)
    quadrant = rounded.bits() + quarter_turns
    size = where((quadrant & 1).equals(0), odd, even)
    return (size.bits() ^ ((quadrant & 2) << (_SIGN_BIT - 1))).from_bits()


def _is_huge(x: Lanes) -> Lanes:
    return abs(x) > (2.0**40 if has_fused_multiply_add() else 2.0**20)


def atan(x: Lanes) -> Lanes:
    size = abs(x)
    large, middling = size > math.tan(3 * math.pi / 8), size > math.tan(math.pi / 8)
    above = where(large, -1, where(middling, size - 1, size))
    r = above / where(large, size, where(middling, size + 1, 1))
    share = where(large, 1, where(middling, 0.5, 0))
    tail = r * r * r * _series(r * r, [(-1) ** n / (2 * n + 1) for n in range(1, 21)])
    return _with_sign(_mul_add(share, _HALF_PI[0], r + _mul_add(share, _HALF_PI[1], tail)), x)


def sqrt(x: Lanes) -> Lanes:
    return x.intrinsic("sqrt")


def _half_exp(x: Lanes) -> Lanes:
    k, p = _exp_parts(_at_most(abs(x), 711))
    return _scaled(k - 1, p)


def sinh(x: Lanes) -> Lanes:
    half = _half_exp(x)
    near_zero = _mul_add(x * x * x, _series(x * x, [1 / factorial(n) for n in range(3, 21, 2)]), x)
    return where(abs(x) < 1, near_zero, _with_sign(half - 0.25 / half, x))


def cosh(x: Lanes) -> Lanes:
    half = _half_exp(x)
    return half + 0.25 / half


def _decay(x: Lanes) -> tuple[Lanes, Lanes]:
    """exp(−2|x|), and the same less one without the cancellation."""
    vanishes = abs(x) > (34 if x.single else 373)
    k, p = _exp_parts(-2 * where(vanishes, 40, abs(x)))
    lifted = _two_to(k + 64)  # As in `_scaled`, but here it can only underflow.
    small = where(vanishes, 0, _mul_add(p, lifted, lifted) * 2.0**-64)
    return small, where(k.equals(0), p, small - 1)


def tanh(x: Lanes) -> Lanes:
    small, less_one = _decay(x)
    return _with_sign(less_one / (1 + small), x)


def sech_squared(x: Lanes) -> Lanes:
    small = _decay(x)[0]
    return 4 * small / ((1 + small) * (1 + small))


def sigmoid(x: Lanes) -> Lanes:
    small = exp(-abs(x))
    return where(x >= 0, 1, small) * (1 / (1 + small))


def relu(x: Lanes) -> Lanes:
    return where(x < 0, 0, x)


def log1p(x: Lanes) -> Lanes:
    rounded = 1 + x
    lost = (x - (rounded - 1)) / rounded
    return log(rounded.converted(DOUBLE)).converted(x.floats.element) + where(lost.is_number(), lost, 0)


def expm1(x: Lanes) -> Lanes:
    k, p = _exp_parts(x)
    return where(abs(x) < 1, _mul_add(p, _two_to(k), _two_to(k) - 1), exp(x) - 1)


def asinh(x: Lanes) -> Lanes:
    size, huge = abs(x), abs(x) > 1e150  # Its square would overflow.
    beyond_one = where(huge, size, size + x * x / (1 + sqrt(1 + x * x)))
    return _with_sign(log1p(beyond_one) + where(huge, math.log(2), 0), x)


def softplus(x: Lanes) -> Lanes:
    return relu(x) + log1p(exp(-abs(x)))


def times(a: Lanes, b: Lanes) -> Lanes:
    plain = a * b
    return where(a.is_number() & b.is_number() & ~plain.is_number(), 0, plain)


def _one_less_power(x: Lanes, y: Lanes) -> Lanes:
    """1 − xʸ, as in Adam's 1 − βᵏ. Before long the power is too small to matter, and is not worked out."""
    return 1 - unless(~((y > 0) & (y * (1 - abs(x)) > 40)), x.like(0), "pow", x, y)


LONG_FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    "exp": exp,
    "expm1": expm1,
    "log": log,
    "log1p": log1p,
    "pow": power,
    "sin": lambda x: unless(_is_huge(x), _sine(x, 0), "sin", x),
    "cos": lambda x: unless(_is_huge(x), _sine(x, 1), "cos", x),
    "tan": lambda x: unless(_is_huge(x), _sine(x, 0) / _sine(x, 1), "tan", x),
    "asin": lambda x: atan(x / sqrt((1 - x) * (1 + x))),
    "acos": lambda x: 2 * atan(sqrt((1 - x) / (1 + x))),
    "atan": atan,
    "sinh": sinh,
    "asinh": asinh,
    "cosh": cosh,
    "tanh": tanh,
    "sech2": sech_squared,
    "sigmoid": sigmoid,
    "softplus": softplus,
}
SHORT_FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    "sqrt": sqrt,
    "abs": abs,
    "relu": relu,
    "max": lambda a, b: where((a >= b) | ~a.is_number(), a, b),
    "min": lambda a, b: where((a <= b) | ~a.is_number(), a, b),
    "sign": lambda x: where(x > 0, 1, where(x < 0, -1, abs(x))),
    "step": lambda x: where(x > 0, 1, where(x <= 0, 0, nan)),
    "times": times,
    "where": lambda condition, a, b: where(condition > 0, a, b),
    "above": lambda a, b: where(a > b, 1, 0),
    "at_least": lambda a, b: where(a >= b, 1, 0),
    "below": lambda a, b: where(a < b, 1, 0),
    "at_most": lambda a, b: where(a <= b, 1, 0),
    "fma": _mul_add,
    "one_less_power": _one_less_power,
    "nan_if_negative": lambda x: where(x >= 0, 0, nan),
}
