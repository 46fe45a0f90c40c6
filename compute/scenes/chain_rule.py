"""The chain rule on the graph of a typed formula."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, field_validator

from compute.errors import Refusal
from compute.formula import FormulaText, parse
from compute.formula.tree import in_order
from compute.i18n import _
from compute.jobs import Job
from compute.scenes.base import Settings

MAX_OPERATIONS = 200

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]


class ChainRule(Settings):
    """The formula of the chain-rule view."""

    formula: FormulaText = Field(
        default="(x y - 1)^2 + sin(x)", description=f"A formula of at most {MAX_OPERATIONS} operations."
    )
    at: tuple[Coordinate, Coordinate] = Field(
        default=(2.0, 1.5), description="Its two variables, within ±10¹²."
    )

    @field_validator("formula")
    @classmethod
    def _can_be_drawn(cls, text: str) -> str:
        count = sum(node.varies and bool(node.args) for node in in_order([parse(text).tree]))
        if count > MAX_OPERATIONS:
            message = _("The formula has {count:,} operations; its graph can show {limit}.")
            raise Refusal(message.format(count=count, limit=MAX_OPERATIONS))
        return text

    def job(self) -> Job:
        return Job("compute.labs.chain_rule:graph", formula=self.formula, at=self.at)


@dataclass(frozen=True)
class Vertex:
    """A variable or an operation. Constants are part of the operation that uses them."""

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
    at: tuple[float, float]
    vertices: tuple[Vertex, ...]  # Each after its arguments; the last is the whole formula.
    edges: tuple[Edge, ...]
    steps: tuple[Step, ...]
    variables: dict[int, int]  # The vertex of the first (0) and the second (1) variable, if it occurs.
    nudged: tuple[float, float]  # The gradient by central differences, as a check.
    is_kink: bool  # Central differences cannot tell: at the tip of |x| they give 0.

    def leaving(self, vertex: int) -> list[int]:
        return [index for index, edge in enumerate(self.edges) if edge.source == vertex]
