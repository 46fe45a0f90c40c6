"""Training runs of networks, as a script."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from compute.fast.random import permutation
from compute.network.model import Network
from compute.optimizers.racer import Racer
from compute.pytorch.loop import Entry, loop_blocks
from compute.pytorch.modules import loss_code, module_lines
from compute.pytorch.optimizers import Optimizers
from compute.pytorch.script import ROUNDING, Script

Array = np.ndarray
Examples = tuple[Array, Array]  # The inputs and the targets, with a row for each example.
MOST_ORDERED = 2_000_000  # Numbers in one run's stored shuffles.

_LOOP = """
    network = make_network()
    parameters = list(network.parameters())
    vector_to_parameters(start.clone(), parameters)
    SETUP
    losses = [measure(network, inputs, targets)]
[!batches]    for t in range(epochs):
[!batches]        UPDATE
[batches counted]    t = 0
[batches]    for epoch in range(epochs):
[dropout]        network.train()
[shuffled]        order = orders[epoch].long() if epoch < len(orders) else torch.randperm(len(inputs))
[batches !shuffled]        order = torch.arange(len(inputs))
[batches !updates]        for batch in order.split(batch_size):
[updates]        for batch in order.split(batch_size)[: updates - t]:
[batches]            UPDATE
[batches counted]            t += 1
        losses.append(measure(network, inputs, targets))
        if not math.isfinite(losses[-1]):
            break  # It has diverged.
    print(f"{name}: the training loss is {losses[-1]:.6g} after {len(losses) - 1} epochs")
[test]    print(f"   The test loss is {measure(network, test_inputs, test_targets):.6g}")
[accuracy]    right = network(test_inputs).argmax(dim=1) == test_targets.argmax(dim=1)
[accuracy]    print(f"   The test accuracy is {right.double().mean():.2%}")
    return [loss if math.isfinite(loss) else None for loss in losses]
"""
_MEASURE = """
@torch.no_grad()
def measure(network, inputs, targets):
    network.eval()
    return loss_of(network(inputs), targets).item()
"""
_SINE = """
class Sine(nn.Module):
    def forward(self, z):
        return torch.sin(z)
"""
_SHUFFLED = "The examples are shuffled for each epoch. `orders` holds the shuffles that Slopewise used."
_RESHUFFLED = (
    "Not all of those shuffles are stored. PyTorch draws the later ones itself, so the numbers from then on "
    "will be similar to those in Slopewise, but not the same."
)
_DROPOUT = (
    "PyTorch draws its own dropout, so a run with dropout will give numbers that are similar to those in "
    "Slopewise, but not the same."
)
_SINGLE = (
    "The numbers are in single precision, so the first losses agree to about six digits, but the later ones "
    "may differ by several percent. To compare them, set the precision to Double in Slopewise, under "
    "'Network and training', and write the script again."
)


@dataclass(frozen=True)
class NetworkRun:
    name: str
    network: Network
    start: Array
    train: Examples
    racer: Racer
    steps: int  # The updates that were planned, which a schedule spans.
    made: int | None = None  # The updates that were made, if it stopped before that.
    batch_size: int | None = None
    orders: Array | None = None  # A row for each of the first epochs, if the examples are shuffled.
    test: Examples | None = None
    dropout: float = 0.0
    l2: float = 0.0

    @property
    def updates(self) -> int:
        return self.steps if self.made is None else self.made

    @property
    def per_epoch(self) -> int:
        return -(-len(self.train[0]) // self.batch_size) if self.batch_size else 1

    @property
    def epochs(self) -> int:
        return -(-self.updates // self.per_epoch)


def _features(runs: Sequence[NetworkRun]) -> set[str]:
    used = {
        "batches": any(run.per_epoch > 1 or run.dropout for run in runs),
        "shuffled": any(run.per_epoch > 1 and run.orders is not None for run in runs),
        "updates": any(run.updates % run.per_epoch for run in runs),
        "counted": any(run.updates % run.per_epoch or run.racer.lookahead for run in runs),
        "dropout": any(run.dropout for run in runs),
        "test": runs[0].test is not None,
        "accuracy": runs[0].test is not None and runs[0].network.sizes[-1] > 1,
    }
    return {feature for feature, needed in used.items() if needed}


def _settings(run: NetworkRun, script: Script, features: set[str]) -> dict[str, object]:
    arrays = {"start": run.start, "inputs": run.train[0], "targets": run.train[1]}
    if run.test:
        arrays |= {"test_inputs": run.test[0], "test_targets": run.test[1]}
    settings: dict[str, object] = {key: script.name_of(key, array) for key, array in arrays.items()}
    settings["epochs"] = run.epochs
    if "batches" in features:
        settings["batch_size"] = min(run.batch_size or len(run.train[0]), len(run.train[0]))
    if "updates" in features:
        settings["updates"] = run.updates
    if "shuffled" in features:
        orders = run.orders if run.per_epoch > 1 else None  # The order within one batch changes nothing.
        settings["orders"] = script.name_of("orders", orders) if orders is not None and len(orders) else "[]"
    return settings


def network_script(about: str, runs: Sequence[NetworkRun], mean: bool = True, sine: bool = False) -> Script:
    """The runs share a kind of loss. With `sine`, the output is the sine of the last layer's."""
    about += " The last line of output holds each run's training loss at the start and after every epoch."
    script, optimizers = Script(about, runs[0].train[0].dtype.type), Optimizers()
    optimizers.features |= (features := _features(runs))
    shapes = list(dict.fromkeys((run.network, run.dropout) for run in runs))
    makers = {each: f"network_{n}" if len(shapes) > 1 else "make_network" for n, each in enumerate(shapes, 1)}
    script.blocks.append(_SINE * sine)
    for (network, dropout), name in makers.items():
        modules = [f"        {line}" for line in (*module_lines(network, dropout), *["Sine(),"] * sine)]
        script.blocks.append("\n".join([f"def {name}():", "    return nn.Sequential(", *modules, "    )"]))
    *comment, loss = loss_code(runs[0].network, "outputs")
    returned = f"return {loss}{' / len(targets)' * mean}"
    script.blocks += ["\n    ".join(["def loss_of(outputs, targets):", *comment, returned]), _MEASURE]
    entries = [
        Entry(
            run.name,
            {"make_network": makers[run.network, run.dropout]} | _settings(run, script, features),
            optimizers.arguments(run.racer, run.steps, run.l2),
        )
        for run in runs
    ]
    batch = "[batch]" * ("batches" in features)
    script.blocks += loop_blocks(
        "train", _LOOP, f"loss_of(network(inputs{batch}), targets{batch})", entries, optimizers
    )
    short = any(run.per_epoch > 1 and run.orders is not None and len(run.orders) < run.epochs for run in runs)
    script.cautions += [
        *[f"{_SHUFFLED} {_RESHUFFLED * short}"] * ("shuffled" in features),
        *[_DROPOUT] * ("dropout" in features),
        f"{ROUNDING} {_SINGLE * (script.dtype is np.float32)}",
    ]
    return script


def shuffles(seed: int, examples: int, epochs: int) -> Array:
    """The orders in which a `Trainer` with this seed takes its examples, for as many epochs as are stored."""
    stored = range(min(epochs, max(1, MOST_ORDERED // examples)))
    return np.array([permutation(seed, -1 - epoch, examples) for epoch in stored])
