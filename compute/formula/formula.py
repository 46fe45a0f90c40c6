"""A loss of two variables with its exact derivatives."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator

from compute.formula.derivative_table import LOGARITHMS, derivative
from compute.formula.latex import latex
from compute.formula.names import symbol, symbol_latex
from compute.formula.program import Program
from compute.formula.reading import read
from compute.formula.tidy import tidy
from compute.formula.tree import ZERO, Node, X, Y, in_order, named, replaced

GX, GY, VALUE, HXX, HXY, HYY = range(6)  # The rows of a program's output.


class Derivatives(NamedTuple):
    value: np.ndarray
    gradient: np.ndarray  # 2 × the shape of the points
    hessian: np.ndarray  # 2 × 2 × the shape of the points


@dataclass(frozen=True, eq=False)
class Formula:
    """Made by `parse`. Every value is NaN where the formula is not defined."""

    text: str
    tree: Node  # As typed. Its leaves X and Y stand for the first and the second variable.
    variables: tuple[str, str]
    _programs: dict[tuple[int, ...], Program] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return parse, (self.text,)

    @property
    def labels(self) -> tuple[str, str]:
        """The variables as plain text, such as w₁."""
        first, second = self.variables
        return symbol(first), symbol(second)

    @property
    def symbols(self) -> tuple[str, str]:
        """The variables as LaTeX."""
        first, second = self.variables
        return symbol_latex(first), symbol_latex(second)

    @cached_property
    def gradient_trees(self) -> tuple[Node, Node]:
        return derivative(self.tree, X), derivative(self.tree, Y)

    @cached_property
    def hessian_trees(self) -> tuple[Node, Node, Node]:
        along_x, along_y = self.gradient_trees
        return derivative(along_x, X), derivative(along_x, Y), derivative(along_y, Y)

    @cached_property
    def latex(self) -> str:
        return latex(self.tree, self.symbols)

    @cached_property
    def gradient_latex(self) -> tuple[str, ...]:
        return tuple(latex(tidy(tree), self.symbols) for tree in self.gradient_trees)

    @cached_property
    def hessian_latex(self) -> tuple[str, ...]:
        """The entries xx, xy and yy."""
        return tuple(latex(tidy(tree), self.symbols) for tree in self.hessian_trees)

    def _row(self, row: int) -> Node:
        if row == VALUE:
            return self.tree
        slope = self.gradient_trees[row] if row < VALUE else self.hessian_trees[row - HXX]
        # 1/u, the slope of log u, would go on where log u does not exist.
        varying = [node for node in in_order([self.tree]) if node.varies]
        under_logs = [node.args[0] for node in varying if node.op in LOGARITHMS]
        under_logs += [1 + node.args[0] for node in varying if node.op == "log1p"]
        return slope + sum((Node("nan_if_negative", u) for u in under_logs), ZERO)

    def program(self, *rows: int) -> Program:
        if rows not in self._programs:
            self._programs[rows] = Program([self._row(row) for row in rows])
        return self._programs[rows]

    def value(self, x: Any, y: Any) -> np.ndarray:
        return self.program(VALUE)(x, y)[0]

    def gradient(self, x: Any, y: Any) -> np.ndarray:
        return self.program(GX, GY)(x, y)

    def derivatives(self, x: Any, y: Any) -> Derivatives:
        rows = self.program(GX, GY, VALUE, HXX, HXY, HYY)(x, y)
        return Derivatives(rows[VALUE], rows[:VALUE], rows[[[HXX, HXY], [HXY, HYY]],])


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    """Read a formula, or raise a `Refusal` that points at the fault."""
    tree, (first, second) = read(text, 2)
    return Formula(text, replaced(tree, {named(first): X, named(second): Y}), (first, second))


FormulaText = Annotated[str, AfterValidator(lambda text: parse(text).text)]
