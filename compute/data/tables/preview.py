"""What the window shows of a table, and the changes that give a column another role."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from compute.core.errors import Refusal
from compute.core.facts import Fact, Readout, S, Situation
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle
from compute.data.examples import Coding, TrainingData
from compute.data.tables.cells import Cells, Kind, folded

Role = Literal["input", "target", "left_out"]
READING = "source", "table", "sheet", "header", "target", "ignore", "use", "task"


class ColumnPreview(NamedTuple):
    title: str
    key: str  # What a scene calls it.
    role: Role
    useful: bool  # Whether it is learned from if the scene does not name it.
    kind: Kind
    categories: int
    missing: int
    slip: str  # What is wrong with one of its numbers, if anything is.
    cells: Cells  # Of the first rows.
    gaps: tuple[bool, ...]  # Which of those are missing.


@dataclass(frozen=True, eq=False)
class Preview:
    """As much as could be read. There is a `coding` or else a `problem`."""

    data: TrainingData
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    has_header: bool = False
    rows: int = 0
    row_numbers: tuple[int, ...] = ()  # Of the first rows, as in the file.
    columns: tuple[ColumnPreview, ...] = ()
    candidates: tuple[int, ...] = ()  # If the target is not clear.
    unknown: tuple[str, ...] = ()  # Names in the scene that fit no column.
    coding: Coding | None = None
    problem: str = ""

    @property
    def file(self) -> str:
        return self.data.file.name if self.data.file else ""


PREVIEW = JobHandle[Preview]("preview", "compute.data.tables.jobs:preview")


def table_or_sample(data: TrainingData | None) -> TrainingData:
    """Only the settings that decide how its table is read. With no table, the penguins stand in."""
    if data is None or data.file is None:
        return TrainingData(source="penguins")
    return TrainingData.parse({key: getattr(data, key) for key in READING})


def preview_jobs(data: TrainingData | None, sample: bool = False) -> list[Job[Preview]]:
    """One job if there is a table, or if the `sample` is wanted in its place."""
    return [PREVIEW(data=table_or_sample(data))] if sample or (data and data.file) else []


def with_role(data: TrainingData, preview: Preview, place: int, role: Role) -> dict[str, Any]:
    """Dotted keys. A guessed target is named too, so that no later choice can move it."""
    column = preview.columns[place]
    dropped = {folded(name).strip() for name in (column.key, column.title, *preview.unknown)}

    def others(*names: str) -> list[str]:
        return [name for name in names if name and folded(name).strip() not in dropped]

    guessed = (each.key for each in preview.columns if each.role == "target")
    target = column.key if role == "target" else next(iter(others(data.target, *guessed)), "")
    insists = role == "input" and (not column.useful or not target)
    changes = {
        "data.target": target,
        "data.ignore": others(*data.ignore) + [column.key] * (role == "left_out"),
        "data.use": others(*data.use) + [column.key] * insists,
    }
    return changes | ({"data.task": "auto"} if role == "target" != column.role else {})


class TableReadout(Readout[S]):
    """A lab's subclass says in `check` what it cannot train on."""

    name, needs = "table", (PREVIEW,)

    def check(self, coding: Coding) -> None:
        """Raise the `Refusal` that training would."""

    @property
    def obstacle(self) -> Refusal | None:
        try:
            if coding := self[PREVIEW].coding:
                self.check(coding)
        except Refusal as refusal:
            return refusal
        return None

    def situations(self) -> Iterator[Situation]:
        preview = self[PREVIEW]
        if (coding := preview.coding) is None:
            yield Situation("unclear") if preview.candidates else Situation("problem", text=preview.problem)
            return
        shape, target = coding.shape, coding.target.title[:40]
        name = "classes" if shape.classes else "number"
        yield Situation(name, target=target, classes=shape.classes, count=len(coding.inputs))
        if obstacle := self.obstacle:
            yield Situation("problem", text=obstacle.message)
        elif coding.rows_left_out:
            yield Situation("rows_left_out", count=coding.rows_left_out, used=coding.examples)
        else:
            yield Situation("every_row", count=coding.examples)

    def facts(self) -> dict[str, Fact]:
        preview = self[PREVIEW]
        facts = {
            "rows": Fact(_("the number of rows in the table"), preview.rows),
            "columns": Fact(_("the number of columns in the table"), len(preview.columns)),
        }
        if coding := preview.coding:
            facts |= {
                "examples": Fact(_("the number of examples"), coding.examples),
                "rows_left_out": Fact(_("the number of rows that are left out"), coding.rows_left_out),
                "inputs": Fact(_("the number of inputs after one-hot coding"), coding.shape.features),
                "classes": Fact(_("the number of classes"), coding.shape.classes),
            }
        return facts
