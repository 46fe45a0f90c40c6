"""Choosing or dropping a file of one's own, in any lab that takes one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack

from PySide6.QtWidgets import QFileDialog

from app.view.controls import Binding, ChoiceControl
from app.view.host import SceneEditor
from app.view.view import View
from app.widgets.controls.file_dialogs import last_folder
from app.widgets.controls.notice import Action
from compute.core.errors import Refusal
from compute.core.facts import S
from compute.core.i18n import _
from compute.data.examples import SOURCE_TITLES, TrainingData
from compute.data.tables.preview import PREVIEW, READING, table_or_sample
from compute.labs.registry import LABS

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xls", ".ods")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def ask_for_file(view: SceneEditor[Any], title: str, kinds: str = "") -> Path | None:
    name = QFileDialog.getOpenFileName(view.tab.window(), title, str(last_folder()), kinds)[0]
    return Path(name) if name else None


def ask_for_table(view: SceneEditor[Any], title: str) -> Path | None:
    return ask_for_file(view, title, f"{_('Tables')} (*{' *'.join(TABLE_SUFFIXES)});;{_('All files')} (*)")


def use_files(view: SceneEditor[Any], changes: Mapping[str, Any]) -> None:
    """The same files, chosen again, have probably been mended since, so they are read again."""
    if view.edit(changes):
        view.tab.compute_again()


class TableTaker(View[S]):
    """The base of a lab's views if its `data` may be a table. The lab also has a `TableView`."""

    @property
    def data(self) -> TrainingData | None:
        return self.scene.get("data")

    @property
    def has_table(self) -> bool:
        return bool(self.data and self.data.file)

    def with_table(self, source: str, path: Path | None = None) -> dict[str, Any]:
        """The changes that take up the user's table, or the penguins."""
        return {"data": {"source": source, "table": path}}

    def with_other_columns(self) -> dict[str, Any]:
        """What else must change when a column gets another role."""
        return {}

    @staticmethod
    def going_to(view: str) -> dict[str, Any]:
        return {"view.name": view, "view.frame": None, "view.panel": ""}

    def drop(self, paths: list[Path]) -> bool:
        if taken := is_table(paths[0]):
            self.use_table(paths[0])
        return taken

    def choose_table(self) -> None:
        if path := ask_for_table(self, _("A table to learn from")):
            self.use_table(path)

    def use_table(self, path: Path) -> None:
        """The table that is in use already keeps its columns' roles."""
        same = self.data is not None and self.data.file == path
        use_files(self, ({} if same else self.with_table("table", path)) | self.going_to("table"))

    def open_table_in(self, lab: str, view: str = "") -> None:
        if lab == self.tab.lab.name:
            self.edit(self.going_to(view))
            return
        data = {key: getattr(table_or_sample(self.data), key) for key in READING}
        data["standardize"] = self.data is None or self.data.standardize
        self.tab.offer(LABS[lab].scene_type().parse({"data": data, "view": {"name": view} if view else {}}))

    def remedy(self, refusal: Refusal) -> Action | None:
        if self.has_table and refusal.key.startswith("data"):
            return _("Show the table"), lambda: self.edit(self.going_to("table"))
        return None

    def banner(self) -> str:
        preview = self.now.get(PREVIEW)
        if preview is None or (coding := preview.coding) is None or self.data is None:
            return ""
        named = _("{file}: predicting “{target}”.").format(
            file=preview.file[:30], target=coding.target.title[:30]
        )
        scaled = [_("The network sees standardized numbers.")] * self.data.standardize
        return " ".join([named, self.rows_used(coding.examples, coding.rows_left_out), *scaled])

    @staticmethod
    def rows_used(used: int, left_out: int) -> str:
        text = _("Rows used: {used:,} of {count:,}.") if left_out else _("Rows used: {used:,}.")
        return text.format(used=used, count=used + left_out)


class SourceMenu(ChoiceControl):
    """Data sets for a network to learn, and last a table, which is asked for and given to `use_table`."""

    def __init__(
        self,
        view: SceneEditor[Any],
        key: str,
        title: str,
        sources: tuple[str | None, ...],
        use_table: Callable[[Path], None],
        titles: Mapping[str, str] = SOURCE_TITLES,
        **binding: Unpack[Binding],
    ) -> None:
        """The source None stands for examples that are typed."""
        options = {name: _(titles[name]) if name else _("Typed examples") for name in sources}
        super().__init__(view, key, title, options | {"table": _("Your own table…")}, **binding)
        self.menu.setAccessibleName(_("Training data"))
        self._use_table = use_table

    def _choose(self, index: int) -> None:
        if self._values[index] != "table":
            super()._choose(index)
            return
        self.show_scene()  # The dialog may be cancelled.
        if path := ask_for_table(self.view, _("A table to learn from")):
            self._use_table(path)
