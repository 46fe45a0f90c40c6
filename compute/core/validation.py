"""Validation errors in the user's words and language."""

from pydantic import ValidationError

from compute.core.errors import Refusal
from compute.core.i18n import N_, _

_MESSAGES = {
    "greater_than": N_("It must be above {gt}, but is {given}."),
    "greater_than_equal": N_("It must be at least {ge}, but is {given}."),
    "less_than": N_("It must be below {lt}, but is {given}."),
    "less_than_equal": N_("It must be at most {le}, but is {given}."),
    "finite_number": N_("It must be a finite number, but is {given}."),
    "float_type": N_("It must be a number, but is {given}."),
    "int_type": N_("It must be a whole number, but is {given}."),
    "bool_type": N_("It must be true or false, but is {given}."),
    "string_type": N_("It must be text in quotes, but is {given}."),
    "is_instance_of": N_("It must be text in quotes, but is {given}."),
    "tuple_type": N_("It must be a list in square brackets, but is {given}."),
    "model_type": N_("It must be a table of settings, but is {given}."),
    "dict_type": N_("It must be a table of settings, but is {given}."),
    "literal_error": N_("It must be {expected}, but is {given}."),
    "too_short": N_("It needs at least {min_length} items, but has {actual_length}."),
    "too_long": N_("It may have at most {max_length} items."),
    "string_too_short": N_("It needs at least {min_length} characters."),
    "string_too_long": N_("It may have at most {max_length} characters."),
    "missing": N_("A value is missing."),
}


def refusal_for(error: ValidationError) -> Refusal:
    """The first fault, with the key that holds it."""
    fault = error.errors(include_url=False)[0]
    place = [str(part) for part in fault["loc"]]
    context = fault.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, Refusal):
        return Refusal(cause.message, ".".join(filter(None, [*place, cause.key])))
    if fault["type"] not in _MESSAGES:
        return Refusal(str(cause or fault["msg"]), ".".join(place))
    limits = {name: f"{value:.12g}" if isinstance(value, float) else value for name, value in context.items()}
    return Refusal(
        _(_MESSAGES[fault["type"]]).format(given=repr(fault["input"])[:60], **limits), ".".join(place)
    )
