"""The job that reads a table for the window. What is wrong with the table is part of its result."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compute.core.errors import Refusal
from compute.core.jobs import Update
from compute.data.examples import TrainingData
from compute.data.tables.coding import coding_of
from compute.data.tables.preview import ColumnPreview, Preview
from compute.data.tables.roles import Roles, is_useful, roles_of
from compute.data.tables.sheets import Sheet, Unreadable, load_sheet


def preview(data: TrainingData) -> Iterator[Update[Preview]]:
    try:
        sheet = load_sheet(data)
    except Refusal as refusal:
        sheets = refusal.sheets if isinstance(refusal, Unreadable) else ()
        yield Update(Preview(data, sheets, data.sheet, bool(data.header), problem=refusal.message))
        return
    unknown = _unknown_names(sheet, data)
    known = {key: [name for name in getattr(data, key) if name not in unknown] for key in ("ignore", "use")}
    roles = roles_of(sheet, data.edit(known | {"target": "" if data.target in unknown else data.target}))
    numbers = tuple(number for number, _cells in sheet.first_rows)
    shown = Preview(data, sheet.sheets, sheet.name, any(sheet.headings.names), sheet.rows, numbers)
    shown = replace(shown, columns=tuple(_columns(sheet, roles)), unknown=tuple(unknown))
    if unknown:
        yield Update(replace(shown, problem=next(iter(unknown.values()))))
        return
    try:
        coding = coding_of(sheet, roles, data.task)
        for place in roles.inputs:
            sheet.columns[place].checked()
    except Refusal as refusal:
        yield Update(replace(shown, candidates=roles.candidates, problem=refusal.message))
    else:
        yield Update(replace(shown, coding=coding))


def _unknown_names(sheet: Sheet, data: TrainingData) -> dict[str, str]:
    """Each with its refusal."""
    unknown = {}
    for name in (*filter(str.strip, [data.target]), *data.ignore, *data.use):
        try:
            sheet.headings.index(name)
        except Refusal as refusal:
            unknown[name] = refusal.message
    return unknown


def _columns(sheet: Sheet, roles: Roles) -> Iterator[ColumnPreview]:
    inputs, first = set(roles.inputs), zip(*(cells for _number, cells in sheet.first_rows), strict=True)
    for place, (column, cells) in enumerate(zip(sheet.columns, first, strict=True)):
        yield ColumnPreview(
            sheet.headings.title(place)[:200],
            sheet.headings.keys[place],
            "target" if place == roles.target else "input" if place in inputs else "left_out",
            is_useful(sheet, place),
            column.kind,
            len(column.categories or ()),
            column.missing,
            column.not_numbers.message if column.not_numbers and column.categories is None else "",
            cells,
            tuple(np.isnan(column.values[: len(cells)]).tolist()),
        )
