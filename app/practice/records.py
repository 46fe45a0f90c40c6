"""The student's record in each topic. The file is only ever added to, so two windows can share it."""

from contextlib import suppress
from pathlib import Path

from app.document import preferences
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.practice.catalogue import TOPICS
from compute.practice.record import Outcome, Record


def _path() -> Path:
    return preferences.home() / "practice.csv"


def records() -> dict[str, Record]:
    """For every topic, by its name. A line that cannot be read costs only itself."""
    outcomes: dict[str, dict[str, Outcome]] = {name: {} for name in TOPICS}
    with suppress(OSError):  # `keep` reports a file that cannot be used.
        for line in _path().read_text("utf-8", "replace").splitlines():
            with suppress(ValueError, KeyError):
                topic, question, outcome = line.split(",")
                if Record(outcomes[topic]).accepts(question, Outcome(outcome)):
                    outcomes[topic][question] = Outcome(outcome)
    return {name: Record(each) for name, each in outcomes.items()}


def keep(topic: str, question: int | str, outcome: Outcome) -> None:
    if not records()[topic].accepts(question, outcome):
        return
    preferences.make_home()
    try:
        with _path().open("a", encoding="utf-8") as file:
            # The line break comes first, so that a line cut short by a crash cannot spoil this one.
            file.write("topic,question,outcome" * (not file.tell()) + f"\n{topic},{question},{outcome}")
    except OSError as error:
        message = _("Your practice is not being recorded. Cannot save {file}: {reason}.")
        raise Refusal(message.format(file=_path(), reason=error.strerror)) from None
