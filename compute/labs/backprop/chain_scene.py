"""The chain rule on the graph of a typed formula."""

from typing import Annotated

from pydantic import Field, field_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings
from compute.formula import FormulaText, parse
from compute.formula.tree import in_order

MAX_OPERATIONS = 200

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]


class ChainRule(Settings):
    """The formula of the chain-rule view."""

    formula: FormulaText = Field(
        default="(x y - 1)^2 + sin(x)", description=f"A formula of at most {MAX_OPERATIONS} operations."
    )
    at: tuple[Coordinate, Coordinate] = Field(
        default=(2.0, 1.5), description="Its two variables, within ±10¹²."
    )

    @field_validator("formula")
    @classmethod
    def _can_be_drawn(cls, text: str) -> str:
        count = sum(node.varies and bool(node.args) for node in in_order([parse(text).tree]))
        if count > MAX_OPERATIONS:
            message = _("The formula has {count:,} operations; its graph can show {limit}.")
            raise Refusal(message.format(count=count, limit=MAX_OPERATIONS))
        return text
