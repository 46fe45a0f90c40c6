"""The file that a student hands in. It holds answers and no marks."""

import codecs
import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from compute.core.errors import Refusal
from compute.core.files import parse_toml, write_toml
from compute.core.i18n import _
from compute.core.scene import lowered
from compute.data.tables.text_files import decoded
from compute.homework.variants import plain
from compute.labs.storage import is_lesson
from compute.lessons.lesson import Lesson

SUFFIX = ".toml"
MAX_BYTES = 1_000_000
MAX_NAME = 100
UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class HandIn:
    id: str
    name: str
    lesson: str
    answers: Mapping[int, Any]  # As they were given, by step number from 1.
    edition: str = ""
    saved: datetime = UNDATED
    oddities: tuple[str, ...] = field(default=(), compare=False)  # What was passed over in reading it.

    def is_for(self, lesson: Lesson) -> bool:
        return plain(self.lesson) == plain(lesson.title)


def edition(lesson: Lesson) -> str:
    """Changes if the questions move, or if their choices or ranges change. Both copies have the same."""
    questions = [
        (index, each.kind, [choice.text for choice in each.choices if each.kind == "choice"], step.vary)
        for index, step in enumerate(lesson.steps)
        if (each := step.question)
    ]
    return hashlib.sha256(json.dumps(questions, sort_keys=True).encode()).hexdigest()[:8]


def one_line(text: str) -> str:
    printable = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text)
    return " ".join(printable.split())


def whole_number(value: Any) -> int | None:
    """As people type one: 2, 2.0 or "2"."""
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def _text(value: Any) -> str:
    """An id may have been typed without its quotes."""
    if isinstance(value, str):
        return one_line(value)
    return "" if (number := whole_number(value)) is None else str(number)


def parse_hand_in(table: Mapping[str, Any]) -> HandIn:
    if not (table := lowered(table)):
        raise Refusal(_("It is empty."))
    if is_lesson(table) or "lab" in table:
        raise Refusal(_("It is a lesson or a scene, not a hand-in."))
    student, entries = _text(table.get("id")), table.get("answers", [])
    if not plain(student):
        raise Refusal(_("It gives no student id."))
    if len(student) > MAX_NAME:
        raise Refusal(_("A student id has at most {limit} characters.").format(limit=MAX_NAME))
    if not isinstance(entries, list):
        raise Refusal(_("Its answers are not a list."))
    answers, oddities = {}, []
    for entry in (lowered(each) if isinstance(each, dict) else {} for each in entries):
        if (step := whole_number(entry.get("step"))) is None:
            oddities.append(_("An answer names no step, and was passed over."))
        elif "given" in entry:
            if step in answers:
                oddities.append(
                    _("Step {number} is answered twice. The last answer counts.").format(number=step)
                )
            answers[step] = entry["given"]
    saved = table.get("saved")
    return HandIn(
        id=student,
        name=_text(table.get("name"))[:MAX_NAME],
        lesson=_text(table.get("lesson")),
        answers=answers,
        edition=_text(table.get("edition")),
        saved=saved.replace(tzinfo=saved.tzinfo or UTC) if isinstance(saved, datetime) else UNDATED,
        oddities=tuple(dict.fromkeys(oddities)),
    )


def read_hand_in(data: bytes, file: str) -> HandIn:
    text = None
    if b"\0" not in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Not a picture.
        with suppress(Refusal):
            text = decoded(data, file)
    if text is None:
        raise Refusal(_("It is not a hand-in that Slopewise saved."))
    try:
        table = parse_toml(text.encode(), file)
    except Refusal as refusal:
        advice = _("It is damaged or is not a hand-in, so ask the student to save it again. ({reason})")
        raise Refusal(advice.format(reason=refusal)) from None
    return parse_hand_in(table)


def save_hand_in(hand_in: HandIn, path: Path) -> None:
    table = {key: getattr(hand_in, key) for key in ("id", "name", "lesson", "edition", "saved")}
    table["answers"] = [{"step": step, "given": given} for step, given in sorted(hand_in.answers.items())]
    write_toml(path, table, parse_hand_in)


def file_name(*parts: str) -> str:
    """Letters and digits of any script are kept. Every system allows the name, and none hides the file."""
    words = (re.findall(r"[^\W_]+", unicodedata.normalize("NFC", part)) for part in parts)
    stem = "_".join(filter(None, ("-".join(each)[:18] for each in words)))  # A letter takes up to 4 bytes.
    return stem if "_" in stem else f"{stem}_homework".lstrip("_")  # Windows reserves names such as "con".
