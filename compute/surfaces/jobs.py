"""The job that samples a typed loss. It runs on NumPy, so a new formula needs no compiler."""

from collections.abc import Iterator

from compute.core.jobs import Update
from compute.formula import parse
from compute.surfaces.grid import GRID_SIZE, Bounds, Surface, grid


def surface(formula: str, domain: Bounds, size: int = GRID_SIZE) -> Iterator[Update[Surface]]:
    loss = parse(formula)
    values = loss.value(*grid(domain, size))
    yield Update(Surface.of(values, domain, loss.labels, formula))
