"""Second derivatives, eigenvalues, and what they say about a point."""

from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.critical.curvature import kinds, spectrum
from compute.formula import parse
from compute.practice.marking import Key
from compute.practice.problem import (
    GAP,
    Given,
    Line,
    Mark,
    Plot,
    Problem,
    equal,
    factor,
    key_of,
    product,
    signed,
    tex,
)

Matrix = tuple[tuple[int, int], tuple[int, int]]

HINTS = {
    "once": N_("That is a first derivative. Differentiate once more."),
    "twice_first": N_("It looks as if you differentiated by w₁ twice. The second time, use w₂."),
    "twice_second": N_("It looks as if you differentiated by w₂ twice. Use w₁ once and w₂ once."),
    "point": N_("It looks as if you swapped the values of w₁ and w₂."),
    "larger": N_("That is the larger eigenvalue. Take the minus sign in front of the root."),
    "entry": N_(
        "That is an entry of H. The diagonal gives the eigenvalues only when the other entries are 0."
    ),
    "determinant": N_("That is the determinant, which is the product of the two eigenvalues."),
    "root": N_("It looks as if you left out the square root."),
    "half": N_("It looks as if you left out the ½."),
    "diagonal_only": N_("It looks as if you used only the diagonal of H. The other two entries count too."),
    "cross_once": N_("It looks as if you counted the entry off the diagonal once. H has two of them."),
    "change": N_("That is the change in the loss. Add the loss at the critical point."),
    "gradient": N_("Look at the gradient first. The Hessian decides only where the gradient is zero."),
    "critical": N_("Both parts of the gradient are 0, so this is a critical point. Now look at H."),
    "diagonal": N_("It looks as if you read the signs on the diagonal. Use the signs of the eigenvalues."),
    "entries": N_("The entries of H have both signs, but it is the signs of its eigenvalues that decide."),
    "reversed": N_("It is the other way round: a positive eigenvalue means that the loss curves upward."),
    "zero": N_("Work out the determinant of H. What does it tell you about the eigenvalues?"),
    "not_zero": N_("The Hessian fails to decide only when an eigenvalue is 0. Here neither is."),
    "signs": N_("Work out both eigenvalues, and compare their signs."),
}
CHOICES = {
    "minimum": N_("Local minimum"),
    "maximum": N_("Local maximum"),
    "saddle": N_("Saddle point"),
    "degenerate": N_("H cannot tell"),
    "slope": N_("Not a critical point"),
}
_EIGENVALUES = (
    r"H = \begin{bmatrix} a & b \\ b & c \end{bmatrix}",
    r"\lambda = \frac{a + c}{2} \pm \sqrt{\left(\frac{a - c}{2}\right)^2 + b^2}",
)


def _matrix(random: Random) -> Matrix:
    a, b, c = (int(signed(random, *range(1, most))) for most in (7, 5, 7))
    return (a, b), (b, c)


def _hessian(matrix: Matrix) -> Given:
    return Given("H", matrix, _("the Hessian: the second derivatives of the loss"))


def _eigenvalue_working(matrix: Matrix) -> list[Line]:
    ((a, b), (_b, c)), (low, high) = matrix, spectrum(np.array(matrix))[0].round(12)
    middle, half = (a + c) / 2, (a - c) / 2
    return [
        (*equal("(a + c)/2", middle), GAP, *equal("(a - c)/2", half)),
        equal(
            r"\lambda",
            rf"{tex(middle)} \pm \sqrt{{{factor(half)}^2 + {factor(b)}^2}}",
            rf"{tex(middle)} \pm {tex(high - middle)}",
        ),
        (*equal(r"\lambda_2", high), GAP, *equal(r"\lambda_1", low)),
    ]


def _slices(matrix: Matrix, gradient: tuple[float, float] = (0, 0)) -> Plot:
    """The axes can both curve up at a saddle, which the eigenvectors then show."""
    hessian, along = np.array(matrix), np.linspace(-1, 1, 41)
    values, vectors = spectrum(hessian)

    def rise(direction: np.ndarray) -> np.ndarray:
        return along * (direction @ gradient) + along**2 * (direction @ hessian @ direction) / 2

    marks = [
        Mark("line", along, rise(np.array([1, 0])), "first", _("along {name}").format(name="w₁")),
        Mark("line", along, rise(np.array([0, 1])), "second", _("along {name}").format(name="w₂")),
    ]
    for vector, value in zip(vectors, values.round(12), strict=True):
        label = _("along eigenvector, λ = {value}").format(value=shown(value, 3))
        marks.append(
            Mark("dashes", along, rise(vector), "answer" if len(marks) == 2 else "background", label, True)
        )
    return Plot(_("distance from the point"), _("change in the loss"), marks)


def second_derivative(random: Random) -> Problem:
    a, b, c = (random.randint(2, 5) for _each in range(3))
    mixed = random.choice(("w1^2*w2", "w1*w2^2", "w1^2*w2^2"))
    loss = parse(f"{a}*w1^{random.randint(2, 3)} {random.choice('+-')} {b}*{mixed} + {c}*w2^2")
    at = signed(random, 1, 2, 3), signed(random, 1, 2, 3)
    _value, gradient, hessian = loss.derivatives(*at)
    slips = {"once": gradient[0], "twice_first": hessian[0, 0], "twice_second": hessian[1, 1]}
    if mixed != "w1^2*w2^2":
        slips["point"] = loss.derivatives(*at[::-1]).hessian[0, 1]
    across = at[1] + np.linspace(-1, 1, 41)
    tangent = gradient[0] + hessian[0, 1] * (across - at[1])
    return Problem(
        _("The Hessian $H$ holds the second derivatives of the loss. Find its entry $H_{12}$ at this point."),
        [
            Given("L", loss.text, _("the loss"), loss.latex),
            Given("(w_1, w_2)", at, _("the two parameters")),
        ],
        [r"H_{12} = \frac{\partial}{\partial w_2}\left(\frac{\partial L}{\partial w_1}\right)"],
        "H_{12}",
        key_of(hessian[0, 1], HINTS, False, **slips),
        [
            equal(r"\partial L/\partial w_1", loss.gradient_latex[0]),
            equal("H_{12}", loss.hessian_latex[1], hessian[0, 1]),
        ],
        _("This entry says how fast the slope along w₁ changes when w₂ moves."),
        Plot(
            "w₂",
            "∂L/∂w₁",
            [
                Mark("line", across, loss.gradient(at[0], across)[0]),
                Mark("dashes", across, tangent, "answer", _("the tangent, whose slope is H₁₂"), True),
                Mark("dots", [at[1]], [gradient[0]], "second", _("this point")),
            ],
        ),
    )


def eigenvalue(random: Random) -> Problem | None:
    (a, b), (_b, c) = matrix = _matrix(random)
    low, high = spectrum(np.array(matrix))[0]
    if abs(low) < 0.5:
        return None
    unrooted = (a + c) / 2 - ((high - low) / 2) ** 2
    return Problem(
        _("Find the smaller eigenvalue $\\lambda_1$ of the Hessian at this critical point."),
        [_hessian(matrix)],
        _EIGENVALUES,
        r"\lambda_1",
        key_of(low, HINTS, larger=high, entry=min(a, c), determinant=a * c - b * b, root=unrooted),
        _eigenvalue_working(matrix),
        _("This eigenvalue is negative, so the loss falls along its eigenvector.")
        if low < 0
        else _("Even the smaller eigenvalue is positive, so the loss rises in every direction."),
        _slices(matrix),
    )


def _kind_of(matrix: Matrix) -> str:
    (a, b), (_b, c) = matrix
    return str(kinds(spectrum(np.array(matrix))[0], np.array(a * c == b * b)))


def _slip(chosen: str, truth: str, matrix: Matrix) -> str:
    (a, b), (_b, c) = matrix
    if "slope" in (truth, chosen):
        return "gradient" if truth == "slope" else "critical"
    if chosen == _kind_of(((a, 0), (0, c))):
        return "diagonal"
    if "degenerate" in (truth, chosen):
        return "zero" if truth == "degenerate" else "not_zero"
    if "saddle" not in (truth, chosen):
        return "reversed"
    return "entries" if chosen == "saddle" and a * b < 0 else "signs"


def kind_of_point(random: Random) -> Problem:
    truth, matrix = random.choice([*CHOICES, "saddle"]), _matrix(random)
    while truth not in ("slope", _kind_of(matrix)):
        matrix = _matrix(random)
    gradient = (random.randint(0, 1), signed(random, 1, 2)) if truth == "slope" else (0, 0)
    points = {
        "minimum": _("The gradient is zero and both eigenvalues are positive, so the loss rises all round."),
        "maximum": _("The gradient is zero and both eigenvalues are negative, so the loss falls all round."),
        "saddle": _("The gradient is zero and the eigenvalues have both signs, so there is a way down."),
        "degenerate": _("One eigenvalue is 0, so higher derivatives decide what happens in its direction."),
        "slope": _("The gradient is not zero, so the point lies on a slope, whatever H is."),
    }
    slips = tuple((_slip(each, truth, matrix), i) for i, each in enumerate(CHOICES) if each != truth)
    return Problem(
        _("What kind of point is this? Use the gradient $g$, and the eigenvalues $\\lambda$ of $H$."),
        [Given("g", gradient, _("the slopes of the loss along w₁ and w₂")), _hessian(matrix)],
        _EIGENVALUES,
        "",
        Key(([*CHOICES].index(truth),), slips, HINTS, exact=True),
        [(rf"g = {tex(gradient)} \neq (0,\, 0)",)] if truth == "slope" else _eigenvalue_working(matrix),
        points[truth],
        _slices(matrix, gradient),
        [_(title) for title in CHOICES.values()],
    )


def nearby_loss(random: Random) -> Problem | None:
    (a, b), (_b, c) = matrix = _matrix(random)
    loss, (p, q) = random.choice((1, 1.5, 2, 3)), (signed(random, 0.2, 0.5, 1), signed(random, 0.2, 0.5, 1))
    straight, cross = a * p * p + c * q * q, b * p * q
    change = straight / 2 + cross
    if loss + change < 0.1:
        return None
    along = np.linspace(-1.2, 1.2, 41)
    slips = {"diagonal_only": loss + straight / 2, "cross_once": loss + (straight + cross) / 2}
    terms = (
        rf"{factor(a)} \cdot {factor(p)}^2",
        f"+ {product(2, b, p, q)}",
        rf"+ {factor(c)} \cdot {factor(q)}^2",
    )
    return Problem(
        _("You move by $v$ from a critical point, where the gradient is zero. Estimate the new loss $L$."),
        [
            Given("L_0", loss, _("the loss at the critical point")),
            _hessian(matrix),
            Given("v", (p, q), _("the movement")),
        ],
        [r"L \approx L_0 + \frac{1}{2}\, v^T H v"],
        "L",
        key_of(loss + change, HINTS, False, **slips, half=loss + 2 * change, change=change),
        [
            ("v^T H v", "= H_{11} v_1^2 + 2 H_{12} v_1 v_2 + H_{22} v_2^2"),
            ("= " + terms[0], *terms[1:], f"= {tex(round(2 * change, 12))}"),
            ("L", rf"\approx {tex(loss)} + {factor(2 * change)}/2", f"= {tex(loss + change)}"),
        ],
        _("At a critical point the gradient adds nothing, so the estimated change comes from the Hessian."),
        Plot(
            _("movement, as a multiple of v"),
            _("loss L"),
            [
                Mark("upright", 1, 0, "background"),
                Mark("line", along, loss + change * along**2),
                Mark("dots", [0], [loss], "second", _("the critical point")),
                Mark("squares", [1], [loss + change], "answer", _("after the move")),
            ],
            y_ticks={loss: "L₀"},
        ),
    )


KINDS = second_derivative, eigenvalue, kind_of_point, nearby_loss, kind_of_point
