"""What the Networks lab keeps of a run, and the sizes that it can afford."""

from bisect import bisect_left
from collections.abc import Sequence

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import MAX_INPUTS, Shape
from compute.labs.networks.settings import MAX_EPOCHS, Recipe
from compute.network.model import Network

MAX_PARAMETERS = 1_000_000
MAX_WORK = 10**13  # Parameters × examples × epochs of all runs together: about ten minutes on two cores.
MAX_UPDATE_WORK = 10**10  # Parameters × batch size, since one update cannot be interrupted.
MAX_KEPT = 100_000_000  # Parameters × kept epochs of all racers together.
FINE_EPOCHS, FINE_POINTS, FINE_PARAMETERS = (
    10,
    8,
    50_000,
)  # Early epochs of a small network are kept in parts.

# The epochs at which θ is kept, which are the frames of a view.
_STRIDES = ((0, 50, 1), (50, 100, 2), (100, 250, 5), (250, 500, 10), (500, 1000, 20), (1000, 2500, 50))
STOPS = (*(epoch for part in _STRIDES for epoch in range(*part)), *range(2500, MAX_EPOCHS + 1, 100))


def stops_until(last: int) -> tuple[int, ...]:
    return *STOPS[: bisect_left(STOPS, last)], last


def kept_numbers(recipe: Recipe, network: Network) -> int:
    count = network.parameter_count
    if recipe.brief:
        return count
    fine = min(recipe.epochs, FINE_EPOCHS) * FINE_POINTS * (count <= FINE_PARAMETERS)
    return count * (len(stops_until(recipe.epochs)) + fine)


def _check(amount: int, limit: int, message: str, key: str) -> None:
    if amount > limit:
        raise Refusal(message.format(amount=f"{amount:,}", limit=f"{limit:,}"), key)


def check_limits(recipes: Sequence[Recipe], shapes: Sequence[Shape]) -> None:
    work = kept = 0
    for recipe, shape in zip(recipes, shapes, strict=True):
        _check(shape.features, MAX_INPUTS, _("This data has {amount} inputs; the limit is {limit}."), "data")
        network = recipe.network(shape)
        count, batch = network.parameter_count, min(recipe.racer.batch_size or 1, shape.examples)
        _check(
            count, MAX_PARAMETERS, _("This network has {amount} parameters; the limit is {limit}."), "hidden"
        )
        message = _("Parameters × batch size is {amount}; the limit is {limit}.")
        _check(count * batch, MAX_UPDATE_WORK, message, "batch_size")
        work += count * shape.examples * recipe.epochs
        kept += kept_numbers(recipe, network)
    message = _("Parameters × examples × epochs is {amount} for all runs together; the limit is {limit}.")
    _check(work, MAX_WORK, message, "epochs")
    message = _(
        "These networks would keep {amount} numbers; the limit is {limit}. Use fewer epochs or neurons."
    )
    _check(kept, MAX_KEPT, message, "epochs")


def equal_width(shape: Shape, width: int, depth: int) -> int:
    """The width of `depth` hidden layers that comes nearest to the parameters of one layer of `width`."""

    def count(*hidden: int) -> int:
        return Network((shape.features, *hidden, shape.classes or 1)).parameter_count

    return min(range(1, width + 1), key=lambda narrow: abs(count(*[narrow] * depth) - count(width)))
