"""How large a sweep of batch sizes may be."""

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import Shape
from compute.labs.batches.results import Budget
from compute.network.model import Network

MAX_PARAMETERS = 500_000
MAX_BATCH_WORK = 2_000_000_000  # Parameters × batch size: one update cannot be cancelled.
MAX_UPDATES = 100_000_000


def training_count(examples: int, share: float) -> int:
    """At least one example is trained on, and at least one is left to test on."""
    return max(min(round(share * examples), examples - 1), 1)


def check_limits(
    data: Shape, train_share: float, hidden: tuple[int, ...], batch_sizes: tuple[int, ...], budget: Budget
) -> None:
    network = Network((data.features, *hidden, data.classes))
    examples = training_count(data.examples, train_share)
    if network.parameter_count > MAX_PARAMETERS:
        message = _("This network has {count:,} parameters; the limit is {limit:,}.")
        raise Refusal(message.format(count=network.parameter_count, limit=MAX_PARAMETERS), "hidden")
    sizes = [min(size, examples) for size in batch_sizes]
    if max(sizes) > (largest := MAX_BATCH_WORK // network.parameter_count):
        message = _("With this network a batch may hold at most {limit:,} examples.")
        raise Refusal(message.format(limit=largest), "batch_sizes")
    if (most := budget.updates(examples, min(sizes), budget.length)) > MAX_UPDATES:
        message = _("Batch size {size:,} would need {count:,} updates; the limit is {limit:,}.")
        raise Refusal(message.format(size=min(sizes), count=most, limit=MAX_UPDATES), "epochs")
