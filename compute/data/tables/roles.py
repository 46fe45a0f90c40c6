"""Which column is predicted, and from which others."""

from dataclasses import dataclass

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import TrainingData
from compute.data.tables.cells import folded
from compute.data.tables.headers import TARGET_HEADINGS
from compute.data.tables.sheets import Sheet

# Such a column is often the target, but not always.
LIKELY_HEADINGS = ("y", "标签", "標籤", "类别", "類別", "目标", "目標")
# If too few columns are left, those of the first kinds come back first.
_SECOND_BEST = ("row_numbers", "ids", "mostly_empty", "text", "dates", "constant")


@dataclass(frozen=True)
class Roles:
    """Columns by their places. All that are not named here are left out."""

    inputs: tuple[int, ...]
    target: int | None  # None if the choice is not clear.
    candidates: tuple[int, ...] = ()  # Then these are the likely ones.


def roles_of(sheet: Sheet, data: TrainingData) -> Roles:
    headings = sheet.headings
    target = headings.index(data.target, "data.target") if data.target.strip() else None
    ignored = {headings.index(name, "data.ignore") for name in data.ignore}
    wanted = {headings.index(name, "data.use") for name in data.use}
    allowed = [at for at in range(len(sheet.columns)) if at not in ignored and at != target]
    useful = [at for at in allowed if at in wanted or is_useful(sheet, at)]
    if (lacking := (2 if target is None else 1) - len(useful)) > 0:
        spare = sorted(
            set(allowed) - set(useful), key=lambda at: (_SECOND_BEST.index(sheet.columns[at].kind), -at)
        )
        useful = sorted(useful + spare[:lacking])
    if target is not None or not useful:
        return Roles(tuple(useful), target)
    candidates = _candidates(sheet, useful)
    if len(candidates) > 1 or candidates[0] in wanted:  # What the scene calls an input is no target.
        likely = tuple(at for at in candidates if at not in wanted)
        return Roles(tuple(useful), None, likely or tuple(at for at in useful if at not in wanted))
    return Roles(tuple(at for at in useful if at != candidates[0]), candidates[0])


def is_useful(sheet: Sheet, at: int) -> bool:
    heading, kind = folded(sheet.headings.names[at]), sheet.columns[at].kind
    return (
        kind in ("numbers", "categories")
        or heading in TARGET_HEADINGS
        or (heading, kind) == ("y", "row_numbers")
    )


def _candidates(sheet: Sheet, columns: list[int]) -> tuple[int, ...]:
    headings = {at: folded(sheet.headings.names[at]) for at in columns}
    if named := tuple(at for at in columns if headings[at] in TARGET_HEADINGS):
        return named
    *others, last = columns
    if sheet.columns[last].categories is not None:
        return (last,)
    return *(at for at in others if sheet.columns[at].categories or headings[at] in LIKELY_HEADINGS), last


def settled_target(sheet: Sheet, roles: Roles) -> int:
    """The target, once there is one and an input to predict it from."""
    file = sheet.headings.file
    if roles.candidates:
        names = [f"“{sheet.headings.keys[at][:40]}”" for at in roles.candidates]
        listed = ", ".join(names if len(names) <= 12 else [*names[:11], "…", names[-1]])
        message = _(
            "It is not clear which column of {file} to predict. Choose the target: it may be {names}."
        )
        raise Refusal(message.format(file=file, names=listed), "data.target")
    if roles.target is None or not roles.inputs:
        message = _("{file} needs one column to predict, and at least one more to predict it from.")
        raise Refusal(message.format(file=file))
    return roles.target
