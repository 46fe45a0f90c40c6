"""The same steps in matrix form, where the backward pass is a product with Wᵀ."""

import numpy as np

from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Kind, Step
from compute.labs.backprop.working import (
    EQUALS,
    MINUS,
    PLUS,
    TIMES,
    Grid,
    Piece,
    Role,
    Term,
    Working,
    derivative,
    input_symbol,
    number,
    softmax_slopes,
    total_formula,
    update_formula,
    working,
)

EACH_TIMES = Term("⊙")


@np.errstate(all="ignore")
def matrix_working(state: Pass, step: Step, most: int) -> Working:
    """Matrices show at most `most` rows and columns. What a step by neuron uses is in bold."""
    if step.kind in (Kind.START, Kind.COST):
        return working(state, step)
    return _Writer(state, step, most).written()


class _Writer:
    def __init__(self, state: Pass, step: Step, most: int) -> None:
        self.state, self.step, self.most = state, step, most
        self.layer, self._about_bias = step.layer, state.symbol(step) == "b"

    def written(self) -> Working:
        return {
            Kind.WEIGHTED_SUM: self._weighted_sum,
            Kind.ACTIVATION: self._activation,
            Kind.BACKWARD: self._output if self.layer == self.state.last else self._hidden,
            Kind.GRADIENT: self._gradient,
            Kind.TOTAL: self._total,
            Kind.UPDATE: self._update,
        }[self.step.kind]()

    def _grid(self, values: np.ndarray, role: Role, symbol: str, row: int | None, column: int | None) -> Grid:
        """`row` and `column` are those in use; None means all of them."""
        values = values.reshape(len(values), -1)

        def kept(count: int, wanted: int | None) -> list[int | None]:
            if count <= self.most:
                return list(range(count))
            first = list(range(self.most - 2))
            return [*first, None, count - 1 if wanted is None or wanted in first else wanted]

        def cell(i: int | None, j: int | None) -> Term:
            if i is None or j is None:
                return Term("⋮" if j is not None else "⋯" if i is not None else "⋱")
            in_use = self.step.neuron is not None and row in (None, i) and column in (None, j)
            return Term(shown(values[i, j], 4 if len(columns) <= 4 else 3), role, bold=in_use)

        columns = kept(values.shape[1], column)
        return Grid(tuple(tuple(cell(i, j) for j in columns) for i in kept(len(values), row)), symbol)

    def _rows(self, values: np.ndarray, role: Role, symbol: str) -> Grid:
        """Something with a row for each neuron of this layer."""
        return self._grid(values, role, symbol, self.step.neuron, None)

    def _whole(self, values: np.ndarray, role: Role, symbol: str) -> Grid:
        return self._grid(values, role, symbol, None, None)

    def _entries(self, values: np.ndarray, role: Role, symbol: str) -> Grid:
        """Something shaped like the layer's weights, or like its biases if the step is about one."""
        if self._about_bias:
            return self._rows(values[:, -1], role, symbol.replace("W", "b"))
        return self._grid(values[:, :-1], role, symbol, self.step.neuron, self.step.source)

    def _weighted_sum(self) -> Working:
        parameters, entering = self.state.parameters[self.layer], input_symbol(self.layer)
        pieces: list[Piece] = [
            self._rows(parameters[:, :-1], "plain", "W"),
            self._whole(self.state.entering(self.layer), "forward", entering),
            PLUS,
            self._rows(parameters[:, -1], "plain", "b"),
            EQUALS,
            self._rows(self.state.z(self.layer), "forward", "z"),
        ]
        return Working(f"z = W{entering} + b", pieces)

    def _activation(self) -> Working:
        symbol = self.state.activation_symbol(self.layer)
        z = self.state.z(self.layer)
        after: list[Piece] = [EQUALS, self._rows(self.state.a(self.layer), "forward", symbol)]
        if self.state.function(self.layer) == "softmax":
            every_z = self._whole(z, "forward", "z")
            return Working(r"y = \mathrm{softmax}(z)", [Term("softmax"), every_z, *after])
        return Working(rf"{symbol} = \sigma(z)", [Term("σ"), self._rows(z, "forward", "z"), *after])

    def _delta(self) -> list[Piece]:
        return [EQUALS, self._rows(self.state.dC_dz(self.layer), "backward", "δ")]

    def _gains(self) -> list[Piece]:
        return [self._rows(self.state.slope(self.layer), "backward", "σ′(z)"), EACH_TIMES]

    def _hidden(self) -> Working:
        pieces: list[Piece] = [
            *self._gains(),
            Term("("),
            self._rows(self.state.parameters[self.layer + 1][:, :-1].T, "plain", "Wᵀ"),
            self._whole(self.state.dC_dz(self.layer + 1), "backward", "δ′"),
            Term(")"),
            *self._delta(),
        ]
        return Working(r"\delta = \sigma'(z) \odot (W^{T} \delta')", pieces)

    def _output(self) -> Working:
        y, target, network = self.state.a(self.layer), self.state.target, self.state.network
        if network.loss == "cross_entropy":
            formula = r"\delta = y - \hat{y}"
            pieces: list[Piece] = [self._rows(y, "forward", "y"), MINUS, self._rows(target, "plain", "ŷ")]
            if self.state.targets_miss_one:
                formula = r"\delta = y \sum_k \hat{y}_k - \hat{y}"
                pieces[1:1] = [TIMES, number(target.sum(), symbol="Σŷ")]
        elif network.output == "softmax":
            formula = r"\delta = \frac{\partial y}{\partial z}\,2\,(y - \hat{y})"
            slopes = self._rows(softmax_slopes(y), "backward", "∂y/∂z")
            pieces = [slopes, self._whole(2 * (y - target), "backward", "2(y − ŷ)")]
        else:
            formula = r"\delta = \sigma'(z) \odot 2\,(y - \hat{y})"
            pieces = [*self._gains(), self._rows(2 * (y - target), "backward", "2(y − ŷ)")]
        return Working(formula, [*pieces, *self._delta()])

    def _gradient(self) -> Working:
        entering = input_symbol(self.layer)
        pieces: list[Piece] = [self._rows(self.state.dC_dz(self.layer), "backward", "δ")]
        if not self._about_bias:
            row = self.state.entering(self.layer)[np.newaxis]
            pieces.append(self._grid(row, "forward", f"{entering}ᵀ", None, self.step.source))
        pieces += [EQUALS, self._entries(self.state.gradient(self.layer), "backward", "∂C/∂W")]
        formula = rf"{derivative('C', 'W')} = \delta\,{entering}^{{T}}, \quad{derivative('C', 'b')} = \delta"
        return Working(formula, pieces)

    def _total(self) -> Working:
        own, total = self.state.gradient(self.layer), self.state.totals[self.layer]
        pieces: list[Piece] = [
            self._entries(own, "backward", _("this example")),
            PLUS,
            self._entries(total - own, "backward", _("the other examples")),
            EQUALS,
            self._entries(total, "backward", "∂L/∂W"),
        ]
        return Working(total_formula("b" if self._about_bias else "W"), pieces)

    def _update(self) -> Working:
        old, new = self.state.parameters[self.layer], self.state.updated[self.layer]
        name = "b" if self._about_bias else "W"
        if self.state.train.is_plain_descent:
            gradient = self._entries(self.state.totals[self.layer], "backward", "∂L/∂W")
            change: list[Piece] = [MINUS, number(self.state.train.lr, symbol="η"), gradient]
        else:
            change = [PLUS, self._entries(new - old, "backward", "ΔW")]
        after = self._entries(new, "plain", _("new {symbol}").format(symbol=name))
        before = self._entries(old, "plain", "W")
        return Working(update_formula(self.state, name), [before, *change, EQUALS, after])
