"""A rule as one vectorised loop over the parameters."""

from functools import lru_cache

from compute.fast.update_loop import compile_update
from compute.formula.compiled import COMPILED
from compute.formula.program import Program, lowered
from compute.formula.tree import ONE, Node, in_order, named
from compute.optimizers.rule import ETA, THETA, G, K, Rule, T


def _cheaper(node: Node, shared: set[Node]) -> Node:
    """The same value, to rounding, in fewer or faster instructions. Adds any new shared node to `shared`."""
    match node.op, node.args:
        case "sub", (one, power) if node in shared and one is ONE and power.op == "pow":
            node = Node("one_less_power", *power.args)
            shared.add(node)
        case _ if node in shared:
            pass
        case "div", (top, bottom) if bottom in shared:
            shared.add(inverse := _folded(Node("div", ONE, bottom)))
            return _cheaper(Node("mul", inverse, top), shared)
        case "mul", (first, second) if first in shared and second.op == "mul" and second.args[0] in shared:
            shared.add(factor := _folded(Node("mul", first, second.args[0])))
            return Node("mul", factor, second.args[1])
        case "add", (product, other) | (other, product) if _is_product(product, shared):
            return Node("fma", *product.args, other)
        case "sub", (other, product) if _is_product(product, shared):
            return Node("fma", Node("neg", product.args[0]), product.args[1], other)
    return node


def _folded(node: Node) -> Node:
    """`Program` would fold a constant itself, and then no longer know the inputs that contain it."""
    return lowered([node])[0]


def _is_product(node: Node, shared: set[Node]) -> bool:
    return node.op == "mul" and node not in shared


def programs(rule: Rule) -> tuple[Program, Program]:
    """One works out what all parameters share, once a step. The other then steps each parameter."""
    roots, shared = lowered([rule.theta, *rule.state.values()]), set[Node]()
    new: dict[Node, Node] = {}
    for old in in_order(roots):
        node = Node(old.op, *(new[arg] for arg in old.args)) if old.args else old
        if rule.is_shared_leaf(node) or (node.args and shared.issuperset(node.args)):
            shared.add(node)
        new[old] = _cheaper(node, shared)
    roots = [new[root] for root in roots]
    read = [*roots, *(arg for node in in_order(roots) if node not in shared for arg in node.args)]
    once = list(dict.fromkeys(node for node in read if node in shared and node.varies))
    each = Program(roots, [THETA, G, *map(named, rule.state), *once])
    return Program(once, [ETA, T, K, *map(named, rule.settings)]), each


@lru_cache(maxsize=128)
def rule_function(rule: Rule, bits: int, keep: bool) -> int:
    """The address for `call_update`, on floats of that many bits. With `keep`, it is cached on disk."""
    once, each = programs(rule)
    if (key := (once.source + each.source, bits)) not in COMPILED:
        # A movement that is part of the state is flushed to 0 itself, and θ then stops shrinking.
        moved = rule.theta.op == "add" and any({THETA, m} == {*rule.theta.args} for m in rule.state.values())
        COMPILED[key] = compile_update(once, each, bits, keep, not moved)
    return COMPILED[key].address
