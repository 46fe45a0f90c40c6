"""Named losses. Each is a formula like any other."""

from dataclasses import dataclass

from compute.core.i18n import N_
from compute.surfaces.grid import Bounds, Point


@dataclass(frozen=True)
class Landscape:
    title: str
    formula: str
    domain: Bounds
    start: Point
    lr: float  # A learning rate at which gradient descent from `start` is stable.


def _square(reach: float) -> Bounds:
    return (-reach, reach), (-reach, reach)


GALLERY = {
    "lecture": Landscape(N_("Hung-yi Lee's saddle"), "(1 - w1 w2)^2", _square(2.0), (-1.2, 1.5), 0.03),
    "bowl": Landscape(N_("Bowl"), "x^2 + y^2", _square(5.0), (-4.0, 3.0), 0.02),
    "ravine": Landscape(N_("Ravine"), "0.1x^2 + 5y^2", _square(5.0), (-4.5, 3.0), 0.05),
    "saddle": Landscape(N_("Saddle"), "x^2 - y^2", _square(2.0), (-1.7, 0.01), 0.01),
    "monkey_saddle": Landscape(N_("Monkey saddle"), "x^3 - 3x y^2", _square(1.5), (1.3, 0.02), 0.005),
    "plateau": Landscape(N_("Plateau"), "1 - exp(-(x^2 + y^2)/3)", _square(5.0), (-3.2, 2.4), 0.2),
    "rosenbrock": Landscape(
        N_("Rosenbrock"), "(1 - x)^2 + 100(y - x^2)^2", ((-2.0, 2.0), (-1.0, 3.0)), (-1.2, 2.2), 0.0005
    ),
    "beale": Landscape(
        N_("Beale"),
        "(1.5 - x + x y)^2 + (2.25 - x + x y^2)^2 + (2.625 - x + x y^3)^2",
        _square(4.0),
        (1.0, 1.6),
        0.003,
    ),
    "himmelblau": Landscape(
        N_("Himmelblau"), "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", _square(5.0), (-0.6, -0.7), 0.004
    ),
    "rastrigin": Landscape(
        N_("Rastrigin"), "20 + x^2 + y^2 - 10cos(2πx) - 10cos(2πy)", _square(3.2), (-2.4, 2.6), 0.001
    ),
    "ackley": Landscape(
        N_("Ackley"),
        "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2πx) + cos(2πy))/2)",
        _square(4.0),
        (-3.4, 2.6),
        0.01,
    ),
    "hills": Landscape(
        N_("Hills"), "0.08(x^2 + y^2) + sin(1.2x) cos(y) + 0.3sin(x + 2y)", _square(5.0), (1.6, 0.4), 0.05
    ),
}
