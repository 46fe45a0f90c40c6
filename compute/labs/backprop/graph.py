"""The graph of a typed formula, with the values and derivatives on it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Vertex:
    """A variable or an operation. Constants are part of the operation that uses them."""

    key: str  # As the facts of a lesson name it.
    name: str
    symbol: str  # The name as LaTeX.
    operation: str  # Such as "v₁ − 1"; empty for a variable.
    latex: str  # The operation in symbols,
    filled_in: str  # and with its arguments' values.
    value: float
    gradient: float  # ∂L/∂(this).


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    slope_latex: str
    slope: float  # ∂target/∂source, through this argument alone.
    share: float  # What it carries back: the slope times the target's gradient.


@dataclass(frozen=True)
class Step:
    kind: Literal["inputs", "forward", "seed", "edge", "sum", "done"]
    vertex: int  # The one that is worked out.
    edge: int | None = None


@dataclass(frozen=True, eq=False)
class Graph:
    formula: str
    vertices: tuple[Vertex, ...]  # Each after its arguments; the last is the whole formula.
    edges: tuple[Edge, ...]
    steps: tuple[Step, ...]
    variables: dict[int, int]  # The vertex of each variable that occurs, by its place in the point.
    nudged: tuple[float, ...]  # The gradient by central differences, as a check.
    is_kink: bool  # Central differences cannot tell: at the tip of |x| they give 0.

    def leaving(self, vertex: int) -> list[int]:
        return [index for index, edge in enumerate(self.edges) if edge.source == vertex]
