"""The training loop of a script, with only the lines that its runs need, and a call of it for each run."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from compute.pytorch.optimizers import Optimizers
from compute.pytorch.script import call

_CLIMB = '''
@torch.no_grad()
def climb(parameters, radius):
    """SAM takes the gradient a short way uphill. Moves there, and returns the place to go back to."""
    here, g = parameters_to_vector(parameters), parameters_to_vector(p.grad for p in parameters)
    if g.norm() > 0:
        vector_to_parameters(here + radius * g / g.norm(), parameters)
    return here
'''

# What stands before a loop, and in it. The loop has a variable t and a list of `parameters`.
_SETUP = """\
optimizer = make_optimizer(parameters)
[schedule]scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule)
[lookahead]slow = parameters_to_vector(parameters).detach()"""
_UPDATE = """\
optimizer.zero_grad()
LOSS.backward()
[noise]theta.grad += noise[t]
[sam]if sam:
[sam]    here = climb(parameters, sam)
[sam]    optimizer.zero_grad()
[sam]    LOSS.backward()
[sam noise]    theta.grad += noise[t]
[newton]if newton:
[newton]    hessian = torch.autograd.functional.hessian(loss_at, theta).nan_to_num()
[newton]    theta.grad = torch.linalg.pinv(hessian, rtol=1e-15) @ theta.grad
[sam newton]if sam:
[sam]    vector_to_parameters(here, parameters)
[l2]for p in parameters:
[l2]    p.grad += l2 * p.detach()
optimizer.step()
[schedule]scheduler.step()
[lookahead]if lookahead and (t + 1) % lookahead["k"] == 0:
[lookahead]    slow = slow.lerp(parameters_to_vector(parameters).detach(), lookahead["alpha"])
[lookahead]    vector_to_parameters(slow.clone(), parameters)"""
_DEFAULTS = {"schedule": "lambda t: 1", "sam": "0", "lookahead": "None", "newton": "False", "l2": "0"}


class Entry(NamedTuple):
    name: str
    settings: Mapping[str, object]  # The code for each of the loop's variables.
    optimizer: list[str]  # From `Optimizers.arguments`.


def _chosen_lines(template: str, features: Container[str]) -> list[str]:
    """A line that starts with [a b] is kept only with both features, and one with [!a] only without a."""
    lines = []
    for line in template.splitlines():
        tag = re.match(r"\[([a-z2! _]+)\]", line)
        if not tag or all((each.lstrip("!") in features) != (each[0] == "!") for each in tag[1].split()):
            lines.append(line[tag.end() :] if tag else line)
    return lines


def _body(template: str, loss: str, features: Container[str]) -> str:
    pieces, lines = {"SETUP": _SETUP, "UPDATE": _UPDATE.replace("LOSS", loss)}, []
    for line in _chosen_lines(template, features):
        indent = line[: -len(line.lstrip())]
        piece = pieces.get(line.strip())
        lines += [indent + each for each in _chosen_lines(piece, features)] if piece else [line]
    return "\n".join(lines)


def loop_blocks(
    function: str, template: str, loss: str, entries: Sequence[Entry], optimizers: Optimizers
) -> list[str]:
    """The lines SETUP and UPDATE of the `template` are written out, to descend the expression `loss`."""
    features = optimizers.features
    first = {key: str(value) for key, value in entries[0].settings.items()}
    own = [key for key in first if any(str(entry.settings[key]) != first[key] for entry in entries)]
    shared = [f"{key} = {value}" for key, value in first.items() if key not in own and key != value]
    options = [f"{key}={value}" for key, value in _DEFAULTS.items() if key in features]
    calls = []
    for number, (name, settings, optimizer) in enumerate(entries, 1):
        title = json.dumps(f"{number}. {name}", ensure_ascii=False)  # A JSON string is a Python string too.
        arguments = [title, *optimizer, *(f"{key}={settings[key]}" for key in own)]
        calls.append(call(function, arguments, "    ") + ",")
    head = call(f"def {function}", ["name", "make_optimizer", *own, *options])
    return [
        "\n".join(shared),
        *optimizers.definitions,
        _CLIMB * ("sam" in features),
        f"{head}:{_body(template, loss, features)}",
        "\n".join(["losses = [", *calls, "]", 'print(json.dumps({"losses": losses}))']),
    ]
