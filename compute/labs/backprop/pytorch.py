"""The network on screen as a PyTorch script that prints the same gradients."""

import numpy as np

from compute.labs.backprop.results import Pass

MODULES = {
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "relu": "nn.ReLU()",
    "softmax": "nn.Softmax(dim=1)",
}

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
    network = state.network
    functions = list(network.activations)
    if network.loss == "squared":
        loss = "loss = ((network(inputs) - targets) ** 2).sum()"
    else:
        name = "cross_entropy" if network.output == "softmax" else "binary_cross_entropy_with_logits"
        loss = (
            f"# This loss applies the {network.output} itself.\n"
            f'loss = nn.functional.{name}(network(inputs), targets, reduction="sum")'
        )
        functions[-1] = "linear"
    modules = ""
    for parameters, function in zip(state.parameters, functions, strict=True):
        neurons, entering = parameters[:, :-1].shape
        parts = [f"nn.Linear({entering}, {neurons})", *filter(None, [MODULES.get(function)])]
        modules += f"    {', '.join(parts)},\n"
    return SCRIPT.format(
        weights=_listed([layer[:, :-1] for layer in state.parameters]),
        biases=_listed([layer[:, -1] for layer in state.parameters]),
        inputs=_listed(state.trace.inputs),
        targets=_listed(state.trace.targets),
        modules=modules,
        loss=loss,
    )
