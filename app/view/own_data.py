"""Choosing or dropping a file of one's own, in any lab that takes one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack

from PySide6.QtWidgets import QFileDialog

from app.view.controls import Binding, ChoiceControl
from app.view.host import SceneEditor
from app.widgets.controls.file_dialogs import last_folder
from compute.core.i18n import _
from compute.data.examples import SOURCE_TITLES

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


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


class SourceMenu(ChoiceControl):
    """Data sets for a network to learn, and last a table, which is asked for and given to `use_table`."""

    def __init__(
        self,
        view: SceneEditor[Any],
        key: str,
        title: str,
        sources: tuple[str | None, ...],
        use_table: Callable[[Path], None],
        **binding: Unpack[Binding],
    ) -> None:
        """The source None stands for examples that are typed."""
        options = {name: _(SOURCE_TITLES[name]) if name else _("Typed examples") for name in sources}
        super().__init__(view, key, title, options | {"table": _("A CSV file…")}, **binding)
        self.menu.setAccessibleName(_("Examples to learn from"))
        self._use_table = use_table

    def _choose(self, index: int) -> None:
        if self._values[index] != "table":
            super()._choose(index)
            return
        self.show_scene()  # The dialog may be cancelled.
        if path := ask_for_table(self.view, _("A table to learn from")):
            self._use_table(path)
