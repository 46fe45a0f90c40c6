"""A network's layers and its loss, in PyTorch's words."""

from itertools import pairwise

from compute.network.model import Network

_MODULES = {
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "relu": "nn.ReLU()",
    "softmax": "nn.Softmax(dim=1)",
}


def module_lines(network: Network, dropout: float = 0.0) -> list[str]:
    """The arguments of `nn.Sequential`, with a line for each layer."""
    lines = []
    for layer, (entering, neurons) in enumerate(pairwise(network.sizes)):
        is_output, module = layer == len(network.sizes) - 2, _MODULES.get(network.activations[layer])
        parts = [f"nn.Linear({entering}, {neurons})"]
        if module and not (is_output and network.loss == "cross_entropy"):
            parts.append(module)
        if dropout and not is_output:
            parts.append(f"nn.Dropout({dropout})")
        lines.append(", ".join(parts) + ",")
    return lines


def loss_code(network: Network, outputs: str) -> list[str]:
    """Any comment, and then the loss summed over the examples."""
    if network.loss == "squared":
        return [f"(({outputs} - targets) ** 2).sum()"]
    name = "cross_entropy" if network.output == "softmax" else "binary_cross_entropy_with_logits"
    return [
        f"# This loss applies the {network.output} itself.",
        f'nn.functional.{name}({outputs}, targets, reduction="sum")',
    ]
