"""Newton's step for two parameters, for the optimizer and for the search for critical points."""

import math

from compute.fast.kernels import inlined

EPSILON = 2.0**-52


@inlined
def newton_direction(
    gx: float, gy: float, a: float, b: float, c: float, cutoff: float
) -> tuple[float, float]:
    """H⁺g for H = [[a, b], [b, c]].

    The smaller eigenvalue counts as 0 if it is only rounding error, or about `cutoff` times the larger.
    """
    size = max(abs(a), abs(b), abs(c))
    if size == 0:
        return 0 * gx, 0 * gy  # Where g is not a number, neither is the step.
    gx, gy, a, b, c = gx / size, gy / size, a / size, b / size, c / size
    determinant = a * c - b * b
    if abs(determinant) > cutoff * (a + c) ** 2 and abs(determinant) > 64 * EPSILON * (abs(a * c) + b * b):
        return (c * gx - b * gy) / determinant, (a * gy - b * gx) / determinant
    # Only the part along u, the eigenvector of the larger eigenvalue.
    larger = (a + c) / 2 + math.copysign(math.sqrt((a - c) ** 2 / 4 + b * b), a + c)
    ux, uy = (larger - c, b) if abs(larger - c) > abs(larger - a) else (b, larger - a)
    if ux == 0 and uy == 0:
        return gx / larger, gy / larger
    along = (gx * ux + gy * uy) / (larger * (ux * ux + uy * uy))
    return along * ux, along * uy
