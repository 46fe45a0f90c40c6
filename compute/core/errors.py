"""How bad input is turned away."""

from collections.abc import Iterable
from difflib import get_close_matches

from compute.core.i18n import _


class Refusal(ValueError):
    """Input that cannot be used. The message is for the user and names the cause."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message, key)
        self.message = message
        self.key = key  # The setting at fault as a dotted path, so that its control can be marked.

    def __str__(self) -> str:
        return f"{self.key}: {self.message}" if self.key else self.message


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence with the nearest right word, or with all of them when none is near."""
    choices = list(choices)
    if nearest := get_close_matches(word[:100].lower(), choices, n=1):
        return _("Did you mean “{word}”?").format(word=nearest[0])
    return _("Choose from: {words}.").format(words=", ".join(choices))


def internal_error(traceback: str) -> Refusal:
    """Its last line, in place of the result that could not be had."""
    cause = traceback.strip().rpartition("\n")[2][:300]
    return Refusal(_("Something went wrong inside Slopewise: {cause}").format(cause=cause))
