"""A step taken apart into the terms of its rule.

Most rules have the lecture's form θ ← θ − (η / σ) m: a *direction* m, which is a weighted sum of gradients,
and a *scale* for each parameter. Both are found in the rule's graph, so a typed rule is explained too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from compute.core.i18n import N_
from compute.formula.derivative_table import derivative
from compute.formula.names import symbol
from compute.formula.tree import MINUS_ONE, ONE, ZERO, Node, in_order, named
from compute.optimizers.rule import ETA, THETA, G, Rule

Array = np.ndarray
GRADIENT, NEWTON, STATE = range(3)  # The rows of a trace; the state's own rows follow on.
REMEMBERED = 60  # How many past gradients get a bar of their own.


@dataclass(frozen=True)
class History:
    """Some steps of one run. Arrays have a row for each step, and broadcast over the parameters."""

    settings: Mapping[str, float]
    first: int
    rates: Array  # Of every step from the start to the last of these.
    theta: Array
    g: Array
    state: Array  # Its rows before each step.
    newton: Array  # H⁺g, if the rule reads that in place of g.

    def clock(self, first: int) -> dict[str, Array | float]:
        t = np.arange(first, len(self.rates), dtype=float)[:, None]
        return {**self.settings, "eta": self.rates[first:, None], "t": t, "k": t + 1}


@dataclass(frozen=True)
class Term:
    symbol: str
    meaning: str
    value: Array
    role: str = "number"  # Or an arrow: "past" and "push" add up to "sum".


@dataclass(frozen=True)
class Account:
    """`step` is the movement. `rate` multiplies each parameter's gradient or direction, as η / σ does."""

    terms: tuple[Term, ...]
    step: Array
    rate: Array
    lines: Array  # The value of each line of the rule.
    sigma: Array | None = None
    # At the last step, each gives the share of the whole weight that the latest gradients have, oldest first.
    m_memory: Callable[[], Array] | None = None
    sigma_memory: Callable[[], Array] | None = None
    remembered: tuple[str, str] = "m", "σ²"  # What those two are the memories of.
    divides: bool = False  # Whether `rate` is η / σ.


class _Path(NamedTuple):
    """The step contains `factor` × `scale` × `direction`. All parameters share the factor."""

    direction: Node
    factor: Node = ONE
    scale: Node = ONE
    divisor: Node | None = None


class Anatomy:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        sums = set(rule.state)  # Narrowed to the names that hold a weighted sum of gradients.
        while (linear := self._linear(sums)) and (
            others := {name for name in sums if rule.state[name] not in linear}
        ):
            sums -= others
        self._is_linear = linear
        self.path = self._find(_Path(rule.theta))
        read = {node.name for node in in_order([self.path.direction])} if self.path else set()
        self.mean = next((name for name in rule.state if name in sums & read), None)
        self.sigma = self._sigma()

    def _linear(self, sums: set[str]) -> set[Node]:
        found, shared = {G, *map(named, sums)}, self.rule.shared
        for node in in_order(self.rule.values):
            kinds = "".join("l" if arg in found else "s" if arg in shared else "-" for arg in node.args)
            if f"{node.op} {kinds}" in (
                "add ll",
                "sub ll",
                "neg l",
                "mul ls",
                "mul sl",
                "div ls",
                "where sll",
            ):
                found.add(node)
        return found

    def _find(self, path: _Path) -> _Path | None:
        """Follow the operations that keep a sign, from the new θ down to a weighted sum of gradients."""
        node, shared = path.direction, self.rule.shared
        if node in self._is_linear:
            return path
        if node in shared or node.op not in ("add", "sub", "neg", "mul", "div", "sign", "tanh", "min", "max"):
            return None
        for place in reversed(range(1 if node.op == "div" else len(node.args))):
            inner, other = path._replace(direction=node.args[place]), node.args[place - 1]
            if node.op == "neg" or (node.op == "sub" and place):
                inner = inner._replace(factor=-path.factor)
            elif node.op in ("mul", "div") and other in shared:
                inner = inner._replace(
                    factor=path.factor * other if node.op == "mul" else path.factor / other
                )
            elif node.op == "div":
                inner = inner._replace(scale=path.scale / other, divisor=other)
            elif node.op not in ("add", "sub"):
                inner = inner._replace(
                    scale=path.scale * (other if node.op == "mul" else node / node.args[place])
                )
            if found := self._find(inner):
                return found
        return None

    def _sigma(self) -> Node | None:
        if self.path is None or self.path.scale is ONE:
            return None
        if (own := self.rule.final.get("sigma")) in in_order([self.path.scale]):
            return own
        divisor = self.path.divisor
        if divisor and divisor.op == "add" and divisor.args[1] in self.rule.shared:
            return divisor.args[0]  # Without its ε.
        return divisor

    @property
    def rate(self) -> Node:
        """What multiplies the gradient, or its running sum unless that sum is itself the movement."""
        if self.path is None:
            return (THETA - self.rule.theta) / G
        core, factor = self.path.direction, self.path.factor
        while core not in self.rule.values and core.op in ("neg", "mul", "div"):
            first, last = core.args[0], core.args[-1]
            if core.op == "neg":
                core = first
            elif last in self.rule.shared:
                core, factor = first, factor * last if core.op == "mul" else factor / last
            else:
                core, factor = last, factor * first
        if core is not G and (self.mean is None or not factor.varies):
            factor = factor * derivative(core, G)
        return factor * self.path.scale

    def memory(self, name: str | None, power: int, history: History) -> Callable[[], Array] | None:
        """For a name that becomes a × itself + b × gᵖ at each step, with a and b shared by all parameters."""
        if name is None:
            return None
        kept, added = derivative(self.rule.state[name], named(name)), self.rule.state[name]
        for _order in range(power):
            added = derivative(added, G)
        if added is ZERO or not all(
            node.args or self.rule.is_shared_leaf(node) for node in in_order([kept, added])
        ):
            return None

        @np.errstate(all="ignore")
        def shares() -> Array:
            shape = len(history.rates), 1
            a, b = (
                np.broadcast_to(row, shape)[:, 0]
                for row in self.rule.evaluate([kept, added], history.clock(0))
            )
            weights = np.abs(b * np.append(np.cumprod(a[:0:-1])[::-1], 1))
            return np.nan_to_num(weights[-REMEMBERED:] / weights.sum())

        return shares

    def _text(self, node: Node, sign: int = 1) -> str:
        """A product of names, such as −ηm̂, or nothing for anything longer."""
        lines = zip(self.rule.lines, self.rule.values, strict=True)
        names = {value: line.name for line, value in lines if not line.squared and line.name != THETA.name}

        def written(part: Node) -> str:
            if name := part.name or names.get(part):
                return symbol(name) if sum(map(str.isalpha, symbol(name))) == 1 else "?"
            if part.op == "neg":
                return "−" + written(part.args[0])
            return "".join(map(written, part.args)) if part.op == "mul" else "?"

        text = "−" * (sign < 0) + written(node)
        return "" if "?" in text or "−" in text[1:] else text

    def symbols(self, path: _Path) -> tuple[str, str, str]:
        """For the past, the push and their sum."""
        direction, sign = path.direction, -1 if path.factor is MINUS_ONE else 1
        bare = path.factor in (ONE, MINUS_ONE)
        whole = self._text(direction, sign) if bare else self._text(Node("mul", path.factor, direction))
        past, push = "", "" if self.mean else whole
        if bare and direction.op in ("add", "sub") and G not in in_order(direction.args[:1]):
            first, second = direction.args
            if not any(node.name in self.rule.state for node in in_order([second])):
                past, push = (
                    self._text(first, sign),
                    self._text(second, -sign if direction.op == "sub" else sign),
                )
        return past or N_("past"), push or N_("new"), whole or N_("together")


anatomy = lru_cache(maxsize=64)(Anatomy)


def descent_term(history: History) -> Term:
    """For a rule that has no direction of its own to draw."""
    push = -history.rates[history.first :, None] * history.g
    return Term("−ηg", N_("the step that gradient descent would take"), push, "push")


def _inputs(rule: Rule, history: History) -> dict[str, Array | float]:
    values = history.clock(history.first) | dict(zip(rule.state, history.state, strict=False))
    return values | {"theta": history.theta, "g": history.g}


def scaling(rule: Rule, history: History) -> tuple[Array, Array | None]:
    """An account's `rate` and `sigma` alone, which is far less work for a whole run."""
    parts, shape = anatomy(rule), history.theta.shape
    rate, *sigma = rule.evaluate(filter(None, (parts.rate, parts.sigma)), _inputs(rule, history))
    return np.broadcast_to(abs(rate), shape), np.broadcast_to(sigma[0], shape) if sigma else None


@np.errstate(all="ignore")
def account(rule: Rule, history: History) -> Account:
    parts, values = anatomy(rule), _inputs(rule, history)

    def of(*nodes: Node) -> Array:
        return rule.evaluate([*nodes, THETA], values)[:-1]  # θ gives every row its full shape.

    lines = of(*rule.values)
    # From θ = 0 where that is exact, since a difference would lose the digits of a tiny step.
    moves = derivative(rule.theta, THETA) is ONE
    step = (
        rule.evaluate([rule.theta], values | {"theta": 0 * history.theta})[0]
        if moves
        else of(rule.theta - THETA)[0]
    )
    if (path := parts.path) is None:
        return Account((descent_term(history),), step, abs(of(parts.rate)[0]), lines)
    whole, push = path.factor * path.direction, path.factor * derivative(path.direction, G) * G
    whole_value, push_value, rate, scale = of(whole, push, parts.rate, path.scale)
    past_symbol, push_symbol, sum_symbol = parts.symbols(path)
    terms = [Term(push_symbol, N_("the contribution of this step's gradient"), push_value, "push")]
    if parts.mean:
        # With g = 0, since a difference would lose it beside a huge gradient.
        past = rule.evaluate([whole, THETA], values | {"g": 0 * history.theta})[0]
        terms.insert(0, Term(past_symbol, N_("the contribution of earlier steps"), past, "past"))
        if path.scale is not ONE:
            terms.append(Term(sum_symbol, N_("the sum of the two, before scaling"), whole_value, "sum"))
    rest = step - whole_value * scale
    if (abs(rest) > 1e-9 * (abs(step) + abs(history.theta) * (not moves))).any():
        terms.append(Term(N_("other terms"), N_("what the rest of the rule adds to the step"), rest))
    found = Account(tuple(terms), step, abs(rate), lines, None, parts.memory(parts.mean, 1, history))
    found = replace(found, remembered=(symbol(parts.mean or "m"), ""))
    if parts.sigma is None:
        return found
    sigma, eta = of(parts.sigma, ETA)
    divides = bool(np.allclose(found.rate * sigma, eta, rtol=1e-3, atol=0))
    if divides and parts.sigma is not rule.final.get("sigma"):
        terms.append(Term("σ", N_("what the step is divided by, for each parameter"), sigma))
    sizes = [node.name for node in in_order([parts.sigma]) if node.name in rule.state]
    name = sizes[0] if len(sizes) == 1 else None
    squared = any(line.name == name and line.squared for line in rule.lines)
    return replace(
        found,
        terms=tuple(terms),
        sigma=sigma,
        sigma_memory=parts.memory(name, 2, history),
        remembered=(found.remembered[0], symbol(name or "v") + "²" * squared),
        divides=divides,
    )
