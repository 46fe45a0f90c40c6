"""The Table view of any lab that trains on tables: how the file was read, and each column's role."""

from collections.abc import Mapping
from typing import Any, ClassVar

from app.view.inspector import Inspector
from app.view.own_data import TableTaker
from app.view.stage import Stage
from app.view.table_grid import TableGrid
from compute.core.facts import S
from compute.core.i18n import N_, _, plural_forms
from compute.data.tables.preview import PREVIEW, Preview, Role, TableReadout, table_or_sample, with_role


class TableView(TableTaker[S]):
    """A lab's subclass names its `TableReadout` as `now`, and its scene gives `preview_jobs`."""

    now: TableReadout
    trains_in: ClassVar[str]  # The lab's view that the main button leads to.
    title = N_("Table")
    words: Mapping[str, str | tuple[str, str]] = {
        "classes": plural_forms(
            "The target is “{target}”, with {classes} classes. It is predicted from {count:,} column.",
            "The target is “{target}”, with {classes} classes. It is predicted from {count:,} columns.",
        ),
        "number": plural_forms(
            "The target is the number in “{target}”. It is predicted from {count:,} column.",
            "The target is the number in “{target}”. It is predicted from {count:,} columns.",
        ),
        "every_row": plural_forms("The only row is used.", "All {count:,} rows are used."),
        "rows_left_out": plural_forms(
            "{count:,} row has a missing cell and is left out, which leaves {used:,}.",
            "{count:,} rows have a missing cell and are left out, which leaves {used:,}.",
        ),
        "unclear": N_(
            "Which column do you want to predict? Click its circle in the Target row, "
            "where the likely ones are highlighted."
        ),
        "problem": "{text}",
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.grid = TableGrid()
        self.grid.role_chosen.connect(self._give_role)
        self.grid.moved.connect(self.redraw)
        stage.add("table", _("Table"), self.grid)
        self._sample = inspector.note(_("This is a sample. Drop a table on the window to use your own."))
        inspector.button(_("Choose a table…"), self.choose_table, _("A CSV file, a text file or a workbook."))
        self._add_reading_controls(inspector)
        self._train = inspector.button(_("Train on this table"), self._go_to_training, role="primary")
        self.add_offers(inspector)
        self._line = inspector.button(
            _("Fit a line to two columns"), lambda: self.open_table_in("batches", "line")
        )

    def add_offers(self, inspector: Inspector) -> None:
        """More buttons that lead on from here."""

    def _add_reading_controls(self, inspector: Inspector) -> None:
        def shown(name: str) -> Any:
            return lambda _scene: getattr(self.now.get(PREVIEW), name, None)

        self._sheet = inspector.choice(
            "data.sheet", _("Sheet"), {}, read=shown("sheet"), write=lambda sheet: self._afresh(sheet, None)
        )
        self._sheet.hide()
        self._header = inspector.toggle(
            "data.header",
            _("The first row holds headings"),
            read=shown("has_header"),
            write=lambda header: self._afresh(table_or_sample(self.data).sheet, header),
        )
        inspector.choice(
            "data.task",
            _("Kind of target"),
            {"auto": _("Decide from its values"), "classes": _("Classes"), "numbers": _("Numbers")},
            read=lambda _scene: table_or_sample(self.data).task,
            write=lambda task: self._adopting({"data.task": task}),
        )
        inspector.toggle(
            "data.standardize",
            _("Standardize the numbers"),
            tip=_("For training, shift and scale each column of numbers to mean 0 and s.d. 1."),
            read=lambda _scene: self.data is None or self.data.standardize,
            write=lambda on: self._adopting({"data.standardize": on}),
        )

    def _afresh(self, sheet: str, header: bool | None) -> dict[str, Any]:
        """The columns will have other names, so all choices among them are dropped."""
        data = table_or_sample(self.data)
        return self.with_table(data.source, data.table) | {"data.sheet": sheet, "data.header": header}

    def _adopting(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """A change to the sample makes it the scene's data."""
        return {**(self.with_other_columns() if self.has_table else self.with_table("penguins")), **changes}

    def _give_role(self, place: int, role: Role) -> None:
        preview, data = self.now[PREVIEW], table_or_sample(self.data)
        read_alike = all(
            getattr(preview.data, key) == getattr(data, key) for key in ("file", "sheet", "header")
        )
        if read_alike and preview is self.grid.preview:
            self.edit(self._adopting(with_role(data, preview, place, role)))

    def _go_to_training(self) -> None:
        self.edit(({} if self.has_table else self.with_table("penguins")) | self.going_to(self.trains_in))

    def banner(self) -> str:
        return ""

    def arrange(self) -> None:
        self._sample.setVisible(not self.has_table)

    def draw(self) -> None:
        preview, obstacle = self.now[PREVIEW], self.now.obstacle
        self.grid.show_preview(preview)
        hint = _("click a circle to change a role") if preview.columns else ""
        self.stage.panels["table"].set_title(self._title(preview), hint)
        if self.fresh("sheets", preview.sheets):
            self._sheet.set_options({name: name for name in preview.sheets})
        self._sheet.setVisible(bool(preview.sheets))
        self._sheet.show_scene()
        self._header.show_scene()
        # Any other obstacle can be removed with the controls of the view that trains.
        self._train.setEnabled(bool(preview.coding) and not (obstacle and obstacle.key.startswith("data")))
        self._line.setEnabled(sum(not column.categories for column in preview.columns) > 1)

    def _title(self, preview: Preview) -> str:
        file, count = preview.file[:40], len(preview.columns)
        if not (spans := self.grid.spans()):
            return file
        text = _("{file} (rows: {rows:,}; columns: {count:,})")
        if len(spans) < count:
            text = _("{file} (rows: {rows:,}; columns {first:,} to {last:,} of {count:,})")
        first, last = min(spans) + 1, max(spans) + 1
        return text.format(file=file, rows=preview.rows, count=count, first=first, last=last)

    def table(self) -> dict[str, list[Any]]:
        columns = self.now[PREVIEW].columns
        return {
            _("column"): [column.title for column in columns],
            _("role"): [column.role for column in columns],
            _("kind"): [column.kind for column in columns],
            _("missing cells"): [column.missing for column in columns],
        }
