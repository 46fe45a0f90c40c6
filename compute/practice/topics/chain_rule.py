"""The chain rule along one path, along two, and through a neuron."""

from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.formula import parse
from compute.formula.latex import latex
from compute.formula.tidy import tidy
from compute.network.model import Network, trace
from compute.practice.problem import (
    GAP,
    Flow,
    Given,
    Line,
    Problem,
    equal,
    factor,
    key_of,
    product,
    signed,
    tex,
)

HINTS = {
    "inner": N_("It looks as if you stopped at dz/dy. Multiply it by the inner slope dy/dx."),
    "added": N_("It looks as if you added the slopes along a path. Along a path they multiply."),
    "place": N_("It looks as if you put the value of x into dz/dy. That slope needs the value of y."),
    "value": N_("That is the value of z. The question asks for its slope."),
    "through_x": N_("It looks as if you followed only the path through x. Add the path through y."),
    "through_y": N_("It looks as if you followed only the path through y. Add the path through x."),
    "multiplied": N_("It looks as if you multiplied the two paths. Separate paths add up."),
    "crossed": N_("It looks as if you mixed up the paths. ∂z/∂x goes with dx/ds, and ∂z/∂y with dy/ds."),
    "slope": N_("It looks as if you left out the slope σ′(z)."),
    "half": N_("It looks as if you lost the 2 that comes from the square in the cost."),
    "weight": N_("It looks as if you multiplied by the weight. Multiply by the value that enters it."),
    "input": N_("That is ∂C/∂z. Multiply it by ∂z/∂w, which is the input x."),
}


class _Link:
    """A variable as a formula in x and y, which stand for its one or two `inputs`."""

    def __init__(self, name: str, text: str, **inputs: float) -> None:
        self.name, self.inputs, self.formula = name, inputs, parse(text)
        self.symbols, at = [*inputs, ""], [*inputs.values(), 0.0][:2]
        self.value, self.slopes = float(self.formula.value(*at)), self.formula.gradient(*at).tolist()

    def given(self, meaning: str) -> Given:
        return Given(self.name, self.formula.text, meaning, latex(self.formula.tree, self.symbols))

    def forward(self) -> Line:
        return equal(
            self.name, latex(self.formula.tree, [*map(factor, self.inputs.values()), ""]), self.value
        )

    def backward(self, place: int = 0) -> Line:
        d, slope = r"\partial " if len(self.inputs) > 1 else "d", tidy(self.formula.gradient_trees[place])
        rule = [latex(slope, self.symbols)] * slope.varies
        return equal(f"{d}{self.name}/{d}{self.symbols[place]}", *rule, self.slopes[place])


def _inner(random: Random) -> str:
    a, b = random.randint(2, 4), random.randint(1, 5)
    return random.choice((f"{a}x + {b}", f"{b} - {a}x", f"x^2 + {b}", f"{a}x^2 - {b}", f"x^2 - {a}x"))


def one_path(random: Random) -> Problem | None:
    x, c = signed(random, 1, 2, 3), random.randint(2, 5)
    y = _Link("y", _inner(random), x=x)
    outer = random.choice((f"{c}x^2", "x^3", f"x^2 + {c}x", f"{c}/x", f"{c}ln(x)"))
    if not 0 < abs(y.value) <= 10 or ("ln" in outer and min(x, y.value) < 0):
        return None
    z = _Link("z", outer, y=y.value)
    inside, outside = y.slopes[0], z.slopes[0]
    misplaced = _Link("z", outer, y=x).slopes[0] * inside
    return Problem(
        _("A change in $x$ changes $y$, and that changes $z$. Find the slope $dz/dx$ at the given $x$."),
        [
            y.given(_("the inner function")),
            z.given(_("the outer function")),
            Given("x", x, _("where to find the slope")),
        ],
        [r"\frac{dz}{dx} = \frac{dz}{dy}\,\frac{dy}{dx}"],
        "dz/dx",
        key_of(
            outside * inside, HINTS, inner=outside, added=outside + inside, place=misplaced, value=z.value
        ),
        [y.forward(), y.backward(), z.backward(), equal("dz/dx", product(outside, inside), outside * inside)],
        _("Find the values going forward. Then multiply the slopes along the path."),
        Flow(["x", "y", "z"], {("x", "y"): inside, ("y", "z"): outside}),
    )


def two_paths(random: Random) -> Problem | None:
    s, c = signed(random, 1, 2, 3), random.randint(2, 4)
    x, y = _Link("x", _inner(random), s=s), _Link("y", _inner(random), s=s)
    if max(abs(x.value), abs(y.value)) > 8:
        return None
    z = _Link("z", random.choice(("x*y", f"x^2 + {c}y", f"x*y + {c}x", f"{c}x - y^2")), x=x.value, y=y.value)
    (dx, dy), (by_x, by_y) = (x.slopes[0], y.slopes[0]), z.slopes
    first, second = by_x * dx, by_y * dy
    slips = {"through_x": first, "through_y": second, "multiplied": first * second}
    return Problem(
        _("A change in $s$ reaches $z$ through both $x$ and $y$. Find the slope $dz/ds$ at the given $s$."),
        [
            x.given(_("the first path")),
            y.given(_("the second path")),
            z.given(_("where the paths meet")),
            Given("s", s, _("where to find the slope")),
        ],
        [
            r"\frac{dz}{ds} = \frac{\partial z}{\partial x}\,\frac{dx}{ds}"
            r" + \frac{\partial z}{\partial y}\,\frac{dy}{ds}"
        ],
        "dz/ds",
        key_of(first + second, HINTS, False, **slips, crossed=by_x * dy + by_y * dx),
        [
            (*x.forward(), GAP, *x.backward()),
            (*y.forward(), GAP, *y.backward()),
            (*z.backward(0), GAP, *z.backward(1)),
            equal("dz/ds", f"{product(by_x, dx)} + {product(by_y, dy)}", first + second),
        ],
        _("Multiply the slopes along each path. Then add the paths."),
        Flow(["s", "xy", "z"], {("s", "x"): dx, ("s", "y"): dy, ("x", "z"): by_x, ("y", "z"): by_y}, "z"),
    )


def neuron(random: Random) -> Problem | None:
    w, b, x = signed(random, 0.5, 1, 1.5, 2), signed(random, 0.5, 1, 2), signed(random, 0.5, 1.5, 2, 3)
    target = random.randint(0, 1)
    passed = trace(Network((1, 1)), [w, b], np.array([[x]]), np.array([[target]]))
    layer, gradient = passed.layers[0], passed.gradient[0]
    z, y, slope, by_z = (part.item() for part in (layer.z, layer.a, layer.slope, layer.dC_dz))
    if abs(z) > 2:
        return None
    by_y = by_z / slope
    return Problem(
        _(
            "One neuron has the weighted sum $z$, the output $y$ and the cost $C$. "
            "Find $\\partial C/\\partial w$."
        ),
        [
            Given("x", x, _("the input")),
            Given("w", w, _("the weight")),
            Given("b", b, _("the bias")),
            Given(r"\hat{y}", target, _("the target")),
        ],
        [
            "z = wx + b",
            r"y = \sigma(z) = 1/(1 + e^{\text{−}z})",
            r"\sigma'(z) = y(1 - y)",
            r"C = (y - \hat{y})^2",
        ],
        r"\partial C/\partial w",
        key_of(gradient, HINTS, slope=by_y * x, half=gradient / 2, weight=by_z * w, input=by_z),
        [
            (*equal("z", f"{product(w, x)} + {factor(b)}", z), GAP, *equal("y", r"\sigma(z)", y)),
            equal(r"\partial C/\partial y", r"2(y - \hat{y})", f"2({tex(y)} - {target})", by_y),
            equal(r"\partial y/\partial z", "y(1 - y)", slope),
            equal(r"\partial z/\partial w", "x", x),
            equal(r"\partial C/\partial w", product(by_y, slope, x), gradient),
        ],
        _("The gradient of a weight is the value that enters it, times ∂C/∂z."),
        Flow(["w", "z", "y", "C"], {("w", "z"): x, ("z", "y"): slope, ("y", "C"): by_y}, "zyC"),
    )


KINDS = one_path, two_paths, neuron
