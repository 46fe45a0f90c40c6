"""Runs on a loss of two parameters, as a script."""

from collections.abc import Sequence
from typing import NamedTuple

from compute.fast.random import normals
from compute.formula import Formula, parse
from compute.formula.tree import ZERO, Node, X, Y, in_order
from compute.optimizers.racer import Racer
from compute.pytorch.expressions import Names, code_of, function
from compute.pytorch.loop import Entry, loop_blocks
from compute.pytorch.optimizers import Optimizers
from compute.pytorch.script import ROUNDING, Script
from compute.surfaces.grid import Point

_LOOP = """
    theta = torch.tensor(start, requires_grad=True)
    parameters = [theta]
    SETUP
    losses = [loss_at(theta).item()]
    for t in range(steps):
[stride]        before = theta.detach().clone()
        UPDATE
[stride]        if stride:
[stride]            theta.data = eigenvector_step(loss_at, before, theta.detach(), stride)
        loss = loss_at(theta)
        if not (loss.isfinite() and theta.isfinite().all()):
            break  # It has diverged.
        losses.append(loss.item())
    print(f"{name}: the loss is {losses[-1]:.6g} after {len(losses) - 1} steps")
    return losses
"""
_EIGENVECTOR_STEP = '''
def eigenvector_step(loss_at, before, after, stride):
    """Where an eigenvalue is negative, a stride along its eigenvector may beat the usual step."""
    hessian = torch.autograd.functional.hessian(loss_at, before).nan_to_num()
    values, vectors = torch.linalg.eigh(hessian)
    u = stride * vectors[:, 0]
    return min(after, before + u, before - u, key=loss_at) if values[0] < 0 else after
'''
_CORNER = (
    "At a corner such as that of sqrt(x**2 + y**2) at the origin, Slopewise takes the slope to be 0, "
    "where PyTorch gives NaN and the run ends."
)


class SurfaceRun(NamedTuple):
    name: str
    formula: str
    start: Point
    racer: Racer
    steps: int
    noise: float = 0.0
    seed: int = 0
    stride: float = 0.0  # Of the steps along an eigenvector, if it takes any.


def _loss_function(name: str, formula: Formula) -> str:
    names = Names(formula.variables)
    first, second = (names.of[variable] for variable in formula.variables)
    parts: list[str] = []
    # Autograd refuses a loss that does not depend on θ at all.
    tree = formula.tree if formula.tree.varies else Node("add", formula.tree, Node("mul", ZERO, X))
    value = code_of(tree, {X: first, Y: second}, names, parts)
    return function(name, ["point"], [f"{first}, {second} = point", *parts, f"return {value}"])


def _has_root(formula: Formula) -> bool:
    return any(
        node.varies and (node.op == "sqrt" or (node.op == "pow" and not _is_whole(node.args[1])))
        for node in in_order([formula.tree])
    )


def _is_whole(exponent: Node) -> bool:
    return exponent.op == "number" and exponent.value.is_integer()


def surface_script(about: str, runs: Sequence[SurfaceRun]) -> Script:
    about += " The last line of output holds each run's loss at the start and after every step."
    script, optimizers = Script(about, cautions=[ROUNDING]), Optimizers()
    formulas = list(dict.fromkeys(run.formula for run in runs))
    losses = {text: f"loss_{n}" if len(formulas) > 1 else "loss_at" for n, text in enumerate(formulas, 1)}
    script.blocks += [_loss_function(name, parse(text)) for text, name in losses.items()]
    script.cautions += [_CORNER] * any(_has_root(parse(text)) for text in formulas)
    if noisy := any(run.noise and run.steps for run in runs):
        optimizers.features.add("noise")
    if sliding := any(run.stride for run in runs):
        optimizers.features.add("stride")
        script.blocks.append(_EIGENVECTOR_STEP)
    entries = []
    for run in runs:
        settings = {"loss_at": losses[run.formula], "start": list(map(float, run.start)), "steps": run.steps}
        if noisy:
            draws = run.noise * normals(run.seed, 0, 2 * run.steps).reshape(-1, 2)
            settings["noise"] = (
                script.name_of("noise", draws) if run.noise else f"torch.zeros({run.steps}, 2)"
            )
        if sliding:
            settings["stride"] = run.stride
        entries.append(Entry(run.name, settings, optimizers.arguments(run.racer, run.steps)))
    script.blocks += loop_blocks("descend", _LOOP, "loss_at(theta)", entries, optimizers)
    return script
