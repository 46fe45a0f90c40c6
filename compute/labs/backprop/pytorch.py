"""The network on screen as a PyTorch script that prints the same gradients."""

import numpy as np

from compute.labs.backprop.results import Pass
from compute.pytorch.modules import loss_code, module_lines

SCRIPT = """\
import torch
from torch import nn

torch.set_default_dtype(torch.float64)
torch.set_printoptions(precision=10)

weights = {weights}
biases = {biases}
inputs = torch.tensor({inputs})
targets = torch.tensor({targets})

network = nn.Sequential(
{modules})
layers = [module for module in network if isinstance(module, nn.Linear)]
for layer, weight, bias in zip(layers, weights, biases):
    layer.weight.data = torch.tensor(weight)
    layer.bias.data = torch.tensor(bias)

{loss}
loss.backward()

print("loss", loss.item())
for number, layer in enumerate(layers, 1):
    print(f"layer {{number}}: dL/dW", layer.weight.grad, "dL/db", layer.bias.grad, sep="\\n")
"""


def _listed(rows: list[np.ndarray] | np.ndarray) -> str:
    text = "[\n" + "".join(f"    {row.tolist()},\n" for row in rows) + "]"
    return text.replace("nan", "torch.nan").replace("inf", "torch.inf")


def pytorch_script(state: Pass) -> str:
    *comment, loss = loss_code(state.network, "network(inputs)")
    return SCRIPT.format(
        weights=_listed([layer[:, :-1] for layer in state.parameters]),
        biases=_listed([layer[:, -1] for layer in state.parameters]),
        inputs=_listed(state.trace.inputs),
        targets=_listed(state.trace.targets),
        modules="".join(f"    {line}\n" for line in module_lines(state.network)),
        loss="\n".join([*comment, f"loss = {loss}"]),
    )
