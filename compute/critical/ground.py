"""The judge's answers. They stand apart so that the window can name them without loading Numba."""

from enum import IntEnum


class Ground(IntEnum):
    SLOPE = 0  # No critical point, and no tip of a kink.
    MINIMUM = 1
    SADDLE = 2  # A critical point or a kink, with a way down and a way up.
    MAXIMUM = 3
    FLAT = 4  # The numbers cannot show whether there is a way down.
    LOST = 5  # The loss is not finite there.
